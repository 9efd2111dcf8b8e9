"""Moodle XML."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from decimal import Decimal
from xml.etree.ElementTree import Element

from bayesspec.export.items import Blocks, Item, Numeric, Topic
from bayesspec.export.markup import element, file_name, name, xml
from bayesspec.report.choices import Choice
from bayesspec.report.document import Paragraph, Picture
from bayesspec.report.formats.html import portable
from bayesspec.report.phrases import Phrases

# Moodle widens every tolerance by up to 1e-14.
MOST_PLACES = 11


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
            yield _Writer(topic.say).question(item, pool.marks)


def _category(*titles: str) -> Element:
    # `//` is a slash within a name; a space keeps it apart from the one between two names.
    names = [name(title).replace("/", "//") for title in titles]
    padded = [f" {each} " if "/" in (each[:1], each[-1:]) else each for each in names]
    path = "/".join(["$course$", "bayesspec", *padded])
    return element("question", element("category", element("text", path)), type="category")


class _Writer:
    def __init__(self, say: Phrases) -> None:
        self.say = say

    def question(self, item: Item, marks: str) -> Element:
        response = item.response
        is_numeric = isinstance(response, Numeric)
        return element(
            "question",
            element("name", element("text", name(item.name))),
            self.rich("questiontext", item.text),
            self.rich("generalfeedback", item.solution),
            element("defaultgrade", marks),
            *(self.numbers(response) if isinstance(response, Numeric) else self.options(response)),
            type="numerical" if is_numeric else "multichoice",
        )

    def rich(self, tag: str, blocks: Blocks, *rest: Element, **attributes: str) -> Element:
        """Each element that shows a picture has its own copy."""
        files: dict[str, Picture] = {}

        def attached(picture: Picture) -> str:
            files[file := file_name(picture)] = picture
            return f"@@PLUGINFILE@@/{file}"

        text = element("text", portable(blocks, self.say.language, attached))
        copies = (
            element("file", b64encode(p.content).decode(), name=file, path="/", encoding="base64")
            for file, p in files.items()
        )
        return element(tag, text, *copies, *rest, **attributes, format="html")

    def said(self, key: str) -> Blocks:
        return [Paragraph(self.say(f"export.{key}"))]

    def numbers(self, numeric: Numeric) -> Iterator[Element]:
        """The first answer that matches wins."""
        yield self.number(f"{numeric.answer:f}", numeric.margin, "100", self.said("right"))
        for typed, feedback in numeric.mistakes:
            yield self.number(f"{typed:f}", numeric.margin, "0", feedback)
        yield self.number("*", Decimal(0), "0", self.said("not-right"))

    def number(self, text: str, margin: Decimal, fraction: str, feedback: Blocks) -> Element:
        return element(
            "answer",
            element("text", text),
            element("tolerance", f"{margin:f}"),
            self.rich("feedback", feedback),
            fraction=fraction,
        )

    def options(self, options: Sequence[Choice]) -> Iterator[Element]:
        yield element("single", "true")
        yield element("shuffleanswers", "true")
        yield element("answernumbering", "ABCD")
        for option in options:
            said = option.feedback or self.said("right" if option.is_right else "not-right")
            fraction = "100" if option.is_right else "0"
            text = [Paragraph(option.text)]
            yield self.rich("answer", text, self.rich("feedback", said), fraction=fraction)
