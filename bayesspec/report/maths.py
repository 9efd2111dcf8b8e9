"""A formula as a small tree, shaped like presentation MathML.

A label is always a `Words` leaf, so no writer can mistake it for markup.
"""

from typing import NamedTuple


class Letter(NamedTuple):
    """A symbol in italics: P, A, x, μ."""

    letter: str


class Digits(NamedTuple):
    """A numeral as it is to be printed: 0.03, 10,000, 3%."""

    digits: str


class Sign(NamedTuple):
    """An operator, relation or mark, as one Unicode character: = ≈ + − × · | , ∩ ∪ ∈ ≤ ! … ∑."""

    sign: str


class Words(NamedTuple):
    """Upright text, which may hold any character: a label, or a function's name."""

    words: str


class Row(NamedTuple):
    parts: tuple["Maths", ...]


class Fenced(NamedTuple):
    """Brackets that grow with their content: ( ), [ ], { } or | |."""

    body: "Maths"
    opening: str = "("
    closing: str = ")"


class Ratio(NamedTuple):
    numerator: "Maths"
    denominator: "Maths"


class Binomial(NamedTuple):
    """n over k, in brackets."""

    n: "Maths"
    k: "Maths"


class Scripted(NamedTuple):
    base: "Maths"
    below: "Maths | None" = None
    above: "Maths | None" = None


class Root(NamedTuple):
    radicand: "Maths"


class Overline(NamedTuple):
    negated: "Maths"


class Bold(NamedTuple):
    """The final answer."""

    stressed: "Maths"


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
)


def row(*parts: Maths) -> Maths:
    """The parts side by side, with nested rows flattened so that a line can break between them."""
    flat = tuple(p for part in parts for p in (part.parts if isinstance(part, Row) else (part,)))
    return flat[0] if len(flat) == 1 else Row(flat)
