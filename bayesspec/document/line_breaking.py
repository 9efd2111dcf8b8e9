"""What every format needs to know about a formula: its spacing, its size, where it may break."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from bayesspec.document import maths as m
from bayesspec.document.nodes import Equation

RELATIONS = frozenset("=≈≠<>≤≥⩽⩾∈∉⊂⊄⊆⊃⊇∝∼≡→←↔⇒⇐⇔⟹⟺⊥")
OPERATORS = frozenset("+−×·⋅÷±∩∪∖∧∨∗")
BIG = frozenset("∑∏⋃⋂")
SHORT = 10  # ems
BAR = m.Sign("|")
_BREAKS = RELATIONS | frozenset("+−×")
_WORD = re.compile(r"[!-~]{1,16} *|.[，。、；：）]? *", re.DOTALL)
_NUMERAL = re.compile(r"(?:\d{1,3},){1,3}|.{1,10}")


def is_infix(parts: Sequence[m.Maths], position: int) -> bool:
    """Whether the sign at `position` stands between two things, unlike the − of (−1)."""
    before = parts[position - 1] if position else None
    if isinstance(before, m.Space):
        return is_infix(parts, position - 1)
    return before is not None and (not isinstance(before, m.Sign) or before.sign in "!%′…⋯∞∅)]}")


def needs_gap(before: m.Maths, after: m.Maths) -> bool:
    """Whether two factors side by side need a thin space: P(A) P(B), 2 red."""
    if isinstance(after, m.Scripted):
        after = after.base
    if not isinstance(after, m.Letter | m.Words | m.Digits):
        return False
    if isinstance(before, m.Words):
        return not isinstance(after, m.Words) and not before.words.endswith(" ")
    if isinstance(after, m.Words):
        return not isinstance(before, m.Sign | m.Space) and not after.words.startswith(" ")
    return isinstance(before, m.Fenced)


def children(maths: m.Maths) -> Sequence[m.Maths]:
    match maths:
        case m.Row():
            return maths.parts
        case m.Fenced():
            return (maths.body,)
        case m.Ratio():
            return (maths.numerator, maths.denominator)
        case m.Binomial():
            return (maths.n, maths.k)
        case m.Scripted() | m.Stacked():
            return [part for part in (maths.base, maths.below, maths.above) if part]
        case m.Root():
            return (maths.radicand, maths.index) if maths.index else (maths.radicand,)
        case m.Overline():
            return (maths.negated,)
        case m.Bold():
            return (maths.stressed,)
        case m.Accented():
            return (maths.base,)
        case m.Grid():
            return [cell for cells in maths.rows for cell in cells]
    return ()


def is_tall(maths: m.Maths) -> bool:
    kind = type(maths)
    if kind is m.Words or kind is m.Sign or kind is m.Digits or kind is m.Letter:
        return False
    return kind in (m.Ratio, m.Binomial, m.Grid, m.Stacked) or any(map(is_tall, children(maths)))


def width(maths: m.Maths) -> float:
    """A formula's width in ems, erring on the wide side."""
    if type(maths) is m.Digits:
        return 0.56 * len(maths.digits)
    if type(maths) is m.Sign:
        return 0.7 if maths.sign in "|,!/()" else 1.3
    if type(maths) is m.Letter:
        return 0.75
    if type(maths) is m.Words:
        # UTF-8 takes three bytes for a Chinese character, which is one em wide.
        return 0.29 * len(maths.words) + 0.24 * len(maths.words.encode(errors="replace"))
    if type(maths) is m.Row:
        return sum(map(width, maths.parts))
    if type(maths) is m.Fenced:
        return width(maths.body) + 0.8
    if type(maths) is m.Space:
        return maths.ems
    if type(maths) is m.Grid:
        return sum(max(map(width, column)) + 1 for column in zip(*maths.rows, strict=True))
    first, *others = map(width, children(maths))
    if type(maths) is m.Scripted:
        return first + 0.75 * max(others, default=0)
    if type(maths) is m.Bold:
        return 1.1 * first
    return max([first, *others]) + (1.4 if isinstance(maths, m.Root | m.Binomial) else 0.4)


def parts_of(maths: m.Maths) -> Sequence[m.Maths]:
    if isinstance(maths, m.Row):
        return [p for part in maths.parts for p in parts_of(part)]
    if isinstance(maths, m.Bold) and isinstance(maths.stressed, m.Row):
        return [p if isinstance(p, m.Sign) else m.Bold(p) for p in parts_of(maths.stressed)]
    return (maths,)


def terms(maths: m.Maths, breaks: frozenset[str] = _BREAKS) -> list[list[m.Maths]]:
    """The formula cut before each relation and + − ×. A later term starts with its sign."""
    parts = parts_of(maths)
    found: list[list[m.Maths]] = [[]]
    for position, part in enumerate(parts):
        if type(part) is m.Sign and part.sign in breaks and is_infix(parts, position):
            found.append([])
        found[-1].append(part)
    return found


def pieces(maths: m.Maths, room: float) -> list[list[m.Maths]]:
    """Runs between which a line may break, each within `room` ems if that can be done.

    Sums break first, then products, and only then brackets, labels and numerals. A fraction
    that is too wide is left whole, as a piece of its own.
    """
    found: list[list[m.Maths]] = []
    for term in terms(maths, _BREAKS - {"×"}):
        if sum(map(width, term)) <= room:
            found.append(term)
            continue
        for factor in terms(m.Row(tuple(term))):
            found.extend([factor] if sum(map(width, factor)) <= room else _cut(factor, room))
    return found


def _cut(parts: Sequence[m.Maths], room: float) -> list[list[m.Maths]]:
    """Break a product into lines. None starts with a relation, which would look like a step."""
    found: list[list[m.Maths]] = [[]]
    for atom in _atoms(parts, room):
        last = found[-1][-1] if found[-1] else None
        if isinstance(atom, m.Sign):
            starts = atom.sign in OPERATORS or atom == BAR
        elif isinstance(last, m.Sign) and last.sign in RELATIONS:
            starts = sum(map(width, [*found[-1], atom])) > room
        elif isinstance(atom, m.Fenced | m.Space):
            starts = not isinstance(last, m.Letter | m.Words | m.Sign)
        else:
            starts = not isinstance(last, m.Sign) or last.sign in ",;)]}"
        is_tied = isinstance(atom, m.Sign) and not starts
        if last and not is_tied and (starts or width(atom) > room or width(last) > room):
            found.append([])
        found[-1].append(atom)
    return found


def _atoms(parts: Sequence[m.Maths], room: float) -> Iterator[m.Maths]:
    for part in parts:
        if width(part) <= (room - 2 if isinstance(part, m.Fenced | m.Words) else room):
            yield part
        elif isinstance(part, m.Fenced) and not isinstance(part.body, m.Grid):
            yield m.Sign(part.opening)
            yield from _atoms(parts_of(part.body), room)
            yield m.Sign(part.closing)
        elif isinstance(part, m.Scripted) and isinstance(part.base, m.Fenced | m.Words):
            *start, end = _atoms([part.base], room)
            yield from (*start, m.Scripted(end, part.below, part.above))
        elif isinstance(part, m.Words):
            yield from map(m.Words, _WORD.findall(part.words))
        elif isinstance(part, m.Digits):
            yield from map(m.Digits, _NUMERAL.findall(part.digits))
        elif isinstance(part, m.Bold):
            yield from map(m.Bold, _atoms(parts_of(part.stressed), room / 1.1))
        elif isinstance(part, m.Overline) and isinstance(part.negated, m.Words):
            yield from map(m.Overline, _atoms([part.negated], room))
        else:
            yield part


def bracketed(runs: list[list[m.Maths]]) -> list[list[list[m.Maths]]]:
    """The pieces in groups, each of which closes the brackets that it opens."""
    groups: list[list[list[m.Maths]]] = []
    depth = 0
    for piece in runs:
        groups += [[]] if depth <= 0 else []
        groups[-1].append(piece)
        for part in (p.base if isinstance(p, m.Scripted) else p for p in piece):
            if isinstance(part, m.Sign):
                depth += (part.sign in ("(", "[", "{")) - (part.sign in (")", "]", "}"))
    return groups


def wide_ratio(piece: Sequence[m.Maths], room: float) -> tuple[m.Maths, m.Maths] | None:
    """The two halves, if the piece is a fraction so wide that they must wrap."""
    if len(piece) != 1:
        return None
    part = piece[0]
    ratio = part.stressed if isinstance(part, m.Bold) else part
    if not isinstance(ratio, m.Ratio) or width(part) <= room:
        return None
    if isinstance(part, m.Bold):
        return m.Bold(ratio.numerator), m.Bold(ratio.denominator)
    return ratio.numerator, ratio.denominator


def whole(equation: Equation) -> m.Maths:
    return m.row(equation.left, *(link(*pair) for pair in equation.chain))


def link(relation: str, right: m.Maths) -> m.Maths:
    return m.row(m.Sign(relation), right)


def lines(equation: Equation, room: float) -> list[list[m.Maths]]:
    """The chain's links, line by line beside the left side. A short result stays on its line."""
    links = [link(*pair) for pair in equation.chain]
    widths = list(map(width, links))
    room -= width(equation.left)
    if sum(widths) <= room:
        return [links] if links else []
    found: list[list[m.Maths]] = []
    used = room
    for at, (each, needed) in enumerate(zip(links, widths, strict=True)):
        # Short links stay together: after a long one only if they all fit there.
        ahead = sum(takewhile(_is_short, widths[at:])) if at and widths[at - 1] > SHORT else needed
        if not found or needed > SHORT or used + ahead > room:
            found.append([])
            used = 0
        found[-1].append(each)
        used += needed
    return found


def _is_short(ems: float) -> bool:
    return ems <= SHORT


def fixed_lines(equation: Equation, room: float) -> tuple[m.Maths | None, list[m.Maths]]:
    """Break an equation for a format that cannot wrap: its left side, and each line."""
    spare = room - width(equation.left)
    # A fraction is better on a line of its own than folded beside the left side.
    is_squeezed = any(
        wide_ratio([part], spare) and not wide_ratio([part], room)
        for _, maths in equation.chain
        for part in parts_of(maths)
    )
    beside = bool(equation.chain) and spare >= room / 2 and not is_squeezed
    found = [] if beside else _filled(equation.left, room)
    for links in lines(equation, room):
        found += _filled(m.row(*links), room - width(equation.left) * beside)
    return equation.left if beside else None, found


def folded(maths: m.Maths, room: float) -> m.Maths:
    """The same formula, with the halves of each over-wide fraction on several lines."""

    def half(part: m.Maths) -> m.Maths:
        found = [folded(line, room) for line in _filled(part, room)]
        return m.Grid(tuple((line,) for line in found), "l") if len(found) > 1 else found[0]

    halves = [(part, wide_ratio([part], room)) for part in parts_of(maths)]
    return m.row(*(m.Ratio(*map(half, pair)) if pair else part for part, pair in halves))


def _filled(maths: m.Maths, room: float) -> list[m.Maths]:
    found: list[list[m.Maths]] = []
    used = 0.0
    for piece in pieces(maths, room):
        needed = sum(map(width, piece))
        if not found or (used + needed > room and used > 2):
            found.append([m.Space(1)] if found else [])
            used = len(found[-1])
        found[-1] += piece
        used += needed
    return [m.row(*line) for line in found]
