"""A handout's content, decided once. Each output format only lays it out.

Every `str` here is plain text, whatever characters it holds, except where a field says otherwise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bayesspec.document.maths import Maths
from bayesspec.language import Language


@dataclass(frozen=True)
class Formula:
    """Inline maths of our own."""

    maths: Maths


@dataclass(frozen=True)
class TeX:
    """An author's `$maths$`, untrusted."""

    source: str
    display: bool = False


@dataclass(frozen=True)
class Styled:
    style: Literal["strong", "emphasis", "code"]
    text: "Text"


@dataclass(frozen=True)
class Link:
    target: str
    text: "Text"


@dataclass(frozen=True)
class Picture:
    """An author's image, already read."""

    content: bytes
    media_type: str
    description: str


@dataclass(frozen=True)
class LineBreak:
    pass


Inline = str | Formula | TeX | Styled | Link | Picture | LineBreak
Text = tuple[Inline, ...]


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Equation:
    """A displayed chain, `left = a = b ≈ c`. It may break before a relation, and at + − ×."""

    left: Maths
    chain: tuple[tuple[str, Maths], ...] = ()


@dataclass(frozen=True)
class Table:
    """`align` has an l, c or r for each column. `marked` rows are those that the answer uses."""

    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    align: str
    footer: tuple[Text, ...] = ()
    marked: frozenset[int] = frozenset()
    caption: Text = ()
    # Ruled all round, to be written in.
    is_grid: bool = False


@dataclass(frozen=True)
class Drawing:
    """A complete SVG document that we drew, with its size in CSS pixels.

    `style` (dark mode) and `script` (turning a view) are our own fixed CSS and JavaScript. An
    HTML page includes each once; the SVG is right without them.
    """

    svg: str
    width: float
    height: float
    style: str = ""
    script: str = ""


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    caption: str

    def as_picture(self) -> Picture:
        return Picture(self.drawing.svg.encode(), "image/svg+xml", self.caption)


@dataclass(frozen=True)
class Listing:
    """Bullets, a numbered list, or the options A, B, C… of a multiple-choice question."""

    items: tuple[tuple["Block", ...], ...]
    marker: Literal["bullet", "number", "letter"] = "bullet"
    start: int = 1


@dataclass(frozen=True)
class Verbatim:
    code: str


@dataclass(frozen=True)
class Heading:
    """A heading inside an author's statement."""

    text: Text


@dataclass(frozen=True)
class WritingSpace:
    """Ruled lines. With a `label`, one more for the answer ends them."""

    lines: int
    label: str = ""


@dataclass(frozen=True)
class Blanks:
    """Lines to fill in, side by side. Each has a label, and may be filled in already."""

    fields: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class SideBySide:
    """Sections in columns where there is room, and one after another where there is not."""

    columns: tuple["Section", ...]


Role = Literal[
    "problem",  # one spec within a worksheet, or one topic of the index; a heading
    "question",  # a heading, with the marks as its aside
    "item",  # a question of an exam: its number in the margin, and its marks at the side
    "part",  # a heading: the givens, the training data
    "step",  # a run-in title; kept on one page
    "answer",  # the result, set off
    "note",  # a remark: the whole-number reading, a zero count
    "mistake",  # a common mistake, or the flaw in a flawed problem
    "quote",  # an author's block quotation; no title
]


@dataclass(frozen=True)
class Section:
    role: Role
    title: Text
    blocks: tuple["Block", ...]
    aside: str = ""


@dataclass(frozen=True)
class PracticeForm(Section):
    """One of the variants of a practice page, which its `aside` names."""


@dataclass(frozen=True)
class Exercise(Section):
    """What a practice page keeps back about the question whose id is the `aside`.

    The `lookup` is JSON that leads from an answer of this `kind` to one of the `replies`. Only
    HTML shows any of it.
    """

    hint: tuple["Block", ...] = ()
    steps: tuple[tuple["Block", ...], ...] = ()
    replies: tuple[Section, ...] = ()
    lookup: str = ""
    kind: str = ""


Block = (
    Paragraph
    | Equation
    | Table
    | Figure
    | Listing
    | Verbatim
    | Heading
    | WritingSpace
    | Blanks
    | SideBySide
    | Section
)


@dataclass(frozen=True)
class Document:
    """`subtitle` is a small line under the title (edition, form code); `colophon` ends the page."""

    title: str
    language: Language
    blocks: tuple[Block, ...]
    subtitle: str = ""
    colophon: str = ""
    # A link to the folder's index, for the formats that are read on a screen.
    navigation: Text = ()
    # A line above the title, and one at the foot of each printed page.
    heading: str = ""
    running: str = ""
    paper: Literal["a4", "letter"] = "a4"
    # An exam paper has a centred head, and no colour.
    is_exam: bool = False


def pictures_in(part: object) -> Iterator[Picture]:
    """The images and figures in blocks, or in any tuples and lists of them."""
    if isinstance(part, Picture | Figure):
        yield part if isinstance(part, Picture) else part.as_picture()
    elif isinstance(part, tuple | list):
        for inner in part:
            yield from pictures_in(inner)
    elif isinstance(
        part, Paragraph | Heading | Styled | Link | Table | Listing | Section | SideBySide
    ):
        yield from pictures_in(list(vars(part).values()))
