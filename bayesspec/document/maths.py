"""A formula as a small tree, shaped like presentation MathML.

A label is always a `Words` leaf, so no writer can mistake it for markup.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Letter:
    """A symbol in italics: P, A, x, μ. A handout may attach the `meaning` that introduces it."""

    letter: str
    meaning: object = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Digits:
    """A numeral as it is to be printed: 0.03, 10,000, 3%."""

    digits: str


@dataclass(frozen=True, slots=True)
class Sign:
    """An operator, relation or mark, as one Unicode character: = ≈ + − × · | , ∩ ∪ ∈ ≤ ! … ∑."""

    sign: str


@dataclass(frozen=True, slots=True)
class Words:
    """Upright text, which may hold any character: a label, or a function's name."""

    words: str


@dataclass(frozen=True, slots=True)
class Row:
    parts: tuple["Maths", ...]


@dataclass(frozen=True, slots=True)
class Fenced:
    """Brackets that grow with their content: ( ), [ ], { } or | |."""

    body: "Maths"
    opening: str = "("
    closing: str = ")"


@dataclass(frozen=True, slots=True)
class Ratio:
    numerator: "Maths"
    denominator: "Maths"


@dataclass(frozen=True, slots=True)
class Binomial:
    """n over k, in brackets."""

    n: "Maths"
    k: "Maths"


@dataclass(frozen=True, slots=True)
class Scripted:
    base: "Maths"
    below: "Maths | None" = None
    above: "Maths | None" = None


@dataclass(frozen=True, slots=True)
class Root:
    radicand: "Maths"
    index: "Maths | None" = None


@dataclass(frozen=True, slots=True)
class Overline:
    negated: "Maths"


@dataclass(frozen=True, slots=True)
class Bold:
    """The final answer."""

    stressed: "Maths"


@dataclass(frozen=True, slots=True)
class Accented:
    """`accent` is a combining character: a hat, tilde, dot or arrow."""

    base: "Maths"
    accent: str


@dataclass(frozen=True, slots=True)
class Stacked:
    """Like `Scripted`, but directly under and over the base."""

    base: "Maths"
    below: "Maths | None" = None
    above: "Maths | None" = None


@dataclass(frozen=True, slots=True)
class Grid:
    """A matrix, cases or aligned lines. `align` has an l, c or r for each column."""

    rows: tuple[tuple["Maths", ...], ...]
    align: str


@dataclass(frozen=True, slots=True)
class Space:
    ems: float


Maths = (
    Letter
    | Digits
    | Sign
    | Words
    | Row
    | Fenced
    | Ratio
    | Binomial
    | Scripted
    | Root
    | Overline
    | Bold
    | Accented
    | Stacked
    | Grid
    | Space
)


def row(*parts: Maths) -> Maths:
    """The parts side by side, with nested rows flattened so that a line can break between them."""
    flat = tuple(p for part in parts for p in (part.parts if isinstance(part, Row) else (part,)))
    return flat[0] if len(flat) == 1 else Row(flat)
