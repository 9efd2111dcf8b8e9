"""Moodle XML."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from decimal import Decimal
from xml.etree.ElementTree import Element

from bayesspec.document.nodes import Paragraph, Picture
from bayesspec.document.phrases import Phrases
from bayesspec.formats.banks.items import Blocks, Choice, Item, Numeric, QuizSite, Topic
from bayesspec.formats.banks.markup import element, file_name, name, xml
from bayesspec.formats.html import portable

# Moodle widens every tolerance by up to 1e-14.
MOST_PLACES = 11
_NO_UNITS_SHOWN = "3"
# Moodle's filters escape the tags after an open brace, look for maths even within a tag, and
# make pictures of `(n)`, `(y)`, `( )` and `:(`. None of them reads an entity.
_FILTERED = re.compile(r"\{(?=[^}]*[<>])|[\\$](?=[^<>]*>)|\((?=(?:[hny ]|heart)\))|(?<=:)[()]")


def bank(topics: Sequence[Topic]) -> bytes:
    return xml(element("quiz", *(question for topic in topics for question in _questions(topic))))


def _questions(topic: Topic) -> Iterator[Element]:
    """A random question is drawn from a category, so each question with variants has its own."""
    is_split = len(topic.pools) > 1 and len(topic.pools[0].items) > 1
    yield _category(topic.title)
    for pool in topic.pools:
        if is_split:
            yield _category(topic.title, pool.title)
        for item in pool.items:
            yield _MoodleWriter(topic.say).question(item, pool.marks)


def _name(title: str) -> str:
    """Moodle strips from a name whatever follows a `<`."""
    return name(title).replace("<", "＜")


def _category(*titles: str) -> Element:
    # `//` is a slash within a name; a space keeps it apart from the one between two names.
    names = [_name(title).replace("/", "//") for title in titles]
    padded = [f" {each} " if "/" in (each[:1], each[-1:]) else each for each in names]
    path = "/".join(["$course$", "bayesspec", *padded])
    return element("question", element("category", element("text", path)), type="category")


class _MoodleWriter:
    def __init__(self, say: Phrases) -> None:
        self.say = say

    def question(self, item: Item, marks: str) -> Element:
        response = item.response
        if not isinstance(response, Numeric):
            kind, answers = "multichoice", self.options(response)
        elif response.spellings:
            kind, answers = "shortanswer", self.spellings(response)
        else:
            kind, answers = "numerical", self.numbers(response)
        return element(
            "question",
            element("name", element("text", _name(item.name))),
            self.rich("questiontext", item.text),
            self.rich("generalfeedback", item.solution),
            element("defaultgrade", marks),
            *answers,
            type=kind,
        )

    def rich(self, tag: str, blocks: Blocks, *rest: Element, **attributes: str) -> Element:
        """Each element that shows a picture has its own copy."""
        files: dict[str, Picture] = {}

        def attached(picture: Picture) -> str:
            files[file := file_name(picture)] = picture
            return f"@@PLUGINFILE@@/{file}"

        html = portable(blocks, self.say.language, attached)
        text = element("text", _FILTERED.sub(lambda found: f"&#{ord(found[0])};", html))
        copies = (
            element("file", b64encode(p.content).decode(), name=file, path="/", encoding="base64")
            for file, p in files.items()
        )
        return element(tag, text, *copies, *rest, **attributes, format="html")

    def said(self, key: str) -> Blocks:
        return [Paragraph(self.say(f"export.{key}"))]

    def numbers(self, numeric: Numeric) -> Iterator[Element]:
        """The first answer that matches wins, whether with its unit applied or without.

        So `%` is a unit, and a hundredth of the answer is ruled out, or 0.38% would pass for 0.38.
        """
        answer, margin, mistakes, _ = numeric
        right, wrong = self.said("right"), self.said("not-right")
        yield self.answer(f"{answer / 100:f}", "0", wrong, margin / 100)
        yield self.answer(f"{answer:f}", "100", right, margin)
        for typed, feedback in mistakes:
            yield self.answer(f"{typed:f}", "0", feedback, margin)
        yield self.answer("*", "0", wrong, Decimal(0))
        percent = element("unit", element("multiplier", "100"), element("unit_name", "%"))
        yield element("units", percent)
        yield element("showunits", _NO_UNITS_SHOWN)

    def spellings(self, numeric: Numeric) -> Iterator[Element]:
        yield from (self.answer(each, "100", self.said("right")) for each in numeric.spellings)
        for typed, feedback in numeric.mistakes:
            for each in dict.fromkeys([f"{typed:f}", f"{typed.normalize():f}"]):
                yield self.answer(each, "0", feedback)
        yield self.answer("*", "0", self.said("not-right"))

    def answer(self, text: str, fraction: str, feedback: Blocks, *margin: Decimal) -> Element:
        tolerance = (element("tolerance", f"{each:f}") for each in margin)
        said = self.rich("feedback", feedback)
        return element("answer", element("text", text), *tolerance, said, fraction=fraction)

    def options(self, options: Sequence[Choice]) -> Iterator[Element]:
        yield element("single", "true")
        yield element("shuffleanswers", "true")
        yield element("answernumbering", "ABCD")
        for option in options:
            said = option.feedback or self.said("right" if option.is_right else "not-right")
            fraction = "100" if option.is_right else "0"
            text = [Paragraph(option.text)]
            yield self.rich("answer", text, self.rich("feedback", said), fraction=fraction)


SITE = QuizSite(bank, MOST_PLACES)
