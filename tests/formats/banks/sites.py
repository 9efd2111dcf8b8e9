"""Reads a bank and marks an answer as Moodle's and Canvas's importers do, in floating point."""

import re
from base64 import b64decode
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction as F
from functools import partial
from html import unescape
from urllib.parse import unquote
from xml.dom import minidom
from zipfile import ZipFile


def below(node, *path):
    found = [node]
    for tag in path:
        found = [child for each in found for child in each.childNodes if child.nodeName == tag]
    return found


def text(node, *path):
    (found,) = below(node, *path)
    return "".join(child.data for child in found.childNodes if child.nodeType == child.TEXT_NODE)


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


@dataclass
class Question:
    group: str
    name: str
    marks: float
    html: str
    solution: str
    # Each is (low, high, score, feedback); the first that holds the answer wins.
    ranges: list = field(default_factory=list)
    # Each is (html, score, feedback).
    options: list = field(default_factory=list)
    pictures: list = field(default_factory=list)
    # Each is (text, score, feedback), for an answer that is marked as text.
    texts: list = field(default_factory=list)
    # What a typed text may stand for: each reading is tried on each range.
    readings: object = None

    def mark(self, typed):
        typed = f"{Decimal(typed.numerator) / typed.denominator:f}" if type(typed) is F else typed
        found = [(s, f) for text, s, f in self.texts if text in ("*", str(typed).strip())]
        numbers = self.readings(str(typed))
        found += [(s, f) for low, high, s, f in self.ranges for n in numbers if low <= n <= high]
        return found[0] if found else (0, "")

    def right_options(self):
        return [words(html) for html, score, _ in self.options if score]


def moodle_reads(units, typed):
    """The number at the start; what follows is a unit, and an unknown one is ignored."""
    typed = typed.replace(" ", "")
    typed = typed.replace(",", "" if "." in typed or typed.count(",") > 1 else ".")
    if not (number := re.match(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", typed)):
        return []
    return [float(number[0]) / units.get(typed[number.end() :], 1), float(number[0])]


def canvas_reads(typed):
    """Commas are dropped, four places are kept, and what is no number is 0."""
    try:
        return [round(float(typed.replace(",", "")), 4)]
    except ValueError:
        return [0]


def moodle_name(name):
    assert len(name) < 252
    return re.sub(r"<(?!\s)[^>]*(>|$)", "", name).strip()


def moodle_filters(html):
    """What the MathJax and emoticon filters do to a text, less the spans round its formulas."""
    assert not re.search(r"<[^>]*(\\[(\[]|\$\$)", html), "a span would be put inside a tag"
    assert "\\[" not in html and "$$" not in html
    html = re.sub(r"\{[^}]+\}", lambda m: m[0].replace("<", "&lt;").replace(">", "&gt;"), html)
    parts = re.split(r"(\\\(.*?\\\))", html)
    parts[::2] = [re.sub(r"\(([hny ]|heart)\)|:[()]", "☺", part) for part in parts[::2]]
    return "".join(parts)


def moodle(path):
    questions, category = [], ""
    for node in below(minidom.parse(str(path)), "quiz", "question"):
        if node.getAttribute("type") == "category":
            parts = re.split("(?<!/)/(?!/)", text(node, "category", "text"))
            category = " > ".join(moodle_name(part.replace("//", "/")) for part in parts[2:])
            continue
        pictures = []
        units = {
            text(unit, "unit_name"): float(text(unit, "multiplier"))
            for unit in below(node, "units", "unit")
        }
        assert not units or text(node, "showunits") == "3"
        question = Question(
            category,
            moodle_name(text(node, "name", "text")),
            float(text(node, "defaultgrade")),
            _rich(below(node, "questiontext")[0], pictures),
            _rich(below(node, "generalfeedback")[0], pictures),
            pictures=pictures,
            readings=partial(moodle_reads, units),
        )
        for answer in below(node, "answer"):
            score = {"100": 1, "0": 0}[answer.getAttribute("fraction")]
            feedback = _rich(below(answer, "feedback")[0], pictures)
            if node.getAttribute("type") == "multichoice":
                assert text(node, "single") == "true"
                question.options.append((_rich(answer, pictures), score, feedback))
            elif node.getAttribute("type") == "shortanswer":
                question.texts.append((text(answer, "text"), score, feedback))
            elif text(answer, "text") == "*":
                question.ranges.append((-1e999, 1e999, score, feedback))
            else:
                centre, margin = float(text(answer, "text")), float(text(answer, "tolerance"))
                margin += 1e-14
                question.ranges.append((centre - margin, centre + margin, score, feedback))
        questions.append(question)
    return questions


def _rich(node, pictures):
    assert node.getAttribute("format") == "html"
    html = moodle_filters(text(node, "text"))
    files = {file.getAttribute("name"): b64decode(text(file)) for file in below(node, "file")}
    for source in re.findall('<img src="([^"]*)"', html):
        pictures.append(files[source.removeprefix("@@PLUGINFILE@@/")])
    return html


def canvas(path):
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    resources = below(minidom.parseString(files["imsmanifest.xml"]), "manifest", "resources")[0]
    listed = {
        below(each, "file")[0].getAttribute("href"): each.getAttribute("type")
        for each in below(resources, "resource")
    }
    assert listed.keys() == files.keys() - {"imsmanifest.xml"}
    (quiz,) = [name for name, kind in listed.items() if kind == "imsqti_xmlv1p2"]
    root = minidom.parseString(files[quiz])
    idents = [
        node.getAttribute("ident")
        for tag in ("section", "item", "response_label")
        for node in root.getElementsByTagName(tag)
    ]
    assert len(set(idents)) == len(idents) and not root.getElementsByTagName("vargt")
    groups = below(root, "questestinterop", "assessment", "section", "section")
    return [_item(group, item, files) for group in groups for item in below(group, "item")]


def _item(group, item, files):
    (selection,) = below(group, "selection_ordering", "selection")
    assert text(selection, "selection_number") == "1"
    feedback = {
        node.getAttribute("ident"): text(node, "flow_mat", "material", "mattext")
        for node in below(item, "itemfeedback")
    }
    shown = {
        node.getAttribute("linkrefid") for node in item.getElementsByTagName("displayfeedback")
    }
    assert shown == feedback.keys()
    question = Question(
        group.getAttribute("title"),
        item.getAttribute("title"),
        float(text(selection, "selection_extension", "points_per_item")),
        text(item, "presentation", "material", "mattext"),
        feedback["general_fb"],
        readings=canvas_reads,
    )
    html = question.html + question.solution
    assert "<svg" not in html and len(question.html) <= 16_384
    for each in feedback.values():
        # A lone paragraph is unwrapped, and then shown with its entities as plain text.
        assert len(each) <= 5_120 and not re.fullmatch("<p>[^<]*&[^<]*</p>", each)
    for source in re.findall('<img src="([^"]*)"', html):
        question.pictures.append(files[unquote(source).removeprefix("$IMS-CC-FILEBASE$/")])
    conditions = below(item, "resprocessing", "respcondition")
    # Any number in a condition is right, whatever its score; the margin is symmetric.
    for test in (t for each in conditions for t in below(each, "conditionvar", "or")):
        exact, high = float(text(test, "varequal")), float(text(test, "and", "varlte"))
        question.ranges.append((2 * exact - high, high, 1, ""))
    question.ranges.append((-1e999, 1e999, 0, feedback.get("general_incorrect_fb", "")))
    scored = [each for each in conditions if below(each, "setvar")]
    right = [text(t) for each in scored for t in below(each, "conditionvar", "varequal")]
    if "short_answer_question" in item.toxml():
        question.texts = [(each, 1, "") for each in right]
    for label in below(item, "presentation", "response_lid", "render_choice", "response_label"):
        ident = label.getAttribute("ident")
        assert not re.search("wrong|correct|solution|general|all|:", ident)
        option = text(label, "material", "mattext")
        question.options.append((option, int(ident in right), feedback.get(f"{ident}_fb", "")))
    return question
