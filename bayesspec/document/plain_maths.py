"""A formula as one line of Unicode text, for a terminal or a figure."""

from collections.abc import Sequence

from bayesspec.core.text import one_line
from bayesspec.document import line_breaking as f
from bayesspec.document import maths as m

_RAISED = dict(zip("0123456789+−-()nikxc", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿⁱᵏˣᶜ", strict=True))
_LOWERED = dict(zip("0123456789+−-=nikj", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌ₙᵢₖⱼ", strict=True))


def formula(maths: m.Maths) -> str:
    match maths:
        case m.Letter(text) | m.Digits(text) | m.Sign(text) | m.Words(text):
            return one_line(text)
        case m.Row():
            return _row(maths)
        case m.Fenced(body, opening, closing):
            return one_line(opening) + formula(body) + one_line(closing)
        case m.Ratio(numerator, denominator):
            above, below = _operand(numerator, product=True), _operand(denominator)
            return f"{above}{'/' if (above + below).isalnum() else ' / '}{below}"
        case m.Binomial(n, k):
            return f"C({formula(n)}, {formula(k)})"
        case m.Scripted(base, low, high) | m.Stacked(base, low, high):
            return _operand(base) + _script(low, _LOWERED, "_") + _script(high, _RAISED, "^")
        case m.Root(radicand, index):
            return f"{_script(index, _RAISED, '')}√{_operand(radicand)}"
        case m.Overline(m.Scripted(m.Letter() as base, low, None)):
            return formula(m.Overline(base)) + _script(low, _LOWERED, "_")
        case m.Overline(negated):
            return (
                f"¬{_operand(negated)}" if f.width(negated) > 0.8 else formula(negated) + "\u0304"
            )
        case m.Accented(base, accent):
            return _operand(base) + accent
        case m.Bold(stressed):
            return formula(stressed)
        case m.Grid(rows):
            return "; ".join("  ".join(map(formula, cells)) for cells in rows)
        case m.Space():
            return " "


def _row(row: m.Maths) -> str:
    parts = f.parts_of(row)
    written = []
    for position, part in enumerate(parts):
        text = formula(part)
        if isinstance(part, m.Sign):
            if text in f.RELATIONS or (
                (text in f.OPERATORS or part == f.BAR) and f.is_infix(parts, position)
            ):
                text = f" {text} "
            elif text in ",;":
                text += " "
        elif isinstance(part, m.Ratio) and _is_factor(parts, position):
            text = f"({text})"
        elif position and f.needs_gap(parts[position - 1], part):
            text = f" {text}"
        written.append(text)
    return " ".join("".join(written).split())


def _is_factor(parts: Sequence[m.Maths], position: int) -> bool:
    """Whether a fraction on one line could be misread as taking in its neighbour."""
    beside = [*parts[max(position - 1, 0) : position], *parts[position + 1 : position + 2]]
    return any(not isinstance(p, m.Sign | m.Space) or formula(p) in "/÷!" for p in beside)


def _operand(maths: m.Maths, product: bool = False) -> str:
    """A formula in brackets, unless it reads as one thing. A numerator may be a `product`."""
    if isinstance(maths, m.Bold):
        return _operand(maths.stressed, product)
    match parts := f.parts_of(maths):
        case [m.Ratio() | m.Grid()]:
            bare = False
        case [_] | [m.Letter() | m.Words(), m.Fenced()] | [_, m.Sign("!")]:
            bare = True
        case _:
            bare = product and not any(isinstance(part, m.Sign | m.Ratio) for part in parts)
    return formula(maths) if bare else f"({formula(maths)})"


def _script(maths: m.Maths | None, small: dict[str, str], mark: str) -> str:
    if maths is None:
        return ""
    text = formula(maths).replace(" ", "")
    return (
        "".join(map(small.__getitem__, text)) if set(text) <= set(small) else mark + _operand(maths)
    )
