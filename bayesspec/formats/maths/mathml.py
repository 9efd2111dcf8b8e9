"""A formula as MathML. Browsers do not break it across lines, so it goes out in pieces."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

from bayesspec.core.text import one_line
from bayesspec.document import line_breaking as f
from bayesspec.document import maths as m
from bayesspec.document.nodes import Equation

PHONE, PAGE = 15, 37  # ems of room
_GAP = '<mspace width="0.17em"></mspace>'
_BETWEEN_TERMS = (m.Sign("+"), m.Sign("−"))
_SPACING_ACCENTS = str.maketrans("\u0302\u0303\u0307\u0308\u20d7\u030c", "^~˙¨→ˇ")


def equation(equation: Equation) -> str:
    """The left side and the chain, side by side where the chain's widest link has room."""
    lines = f.lines(equation, PAGE)
    left = f'<span class="left">{flowing(equation.left, display=True)}</span>'
    if not lines:
        return f'<div class="equation">{left}</div>'
    widest = min(max(f.width(link) for line in lines for link in line), PHONE + 5)
    chain = "".join(
        f'<span class="line">{"".join(f"<span>{_link(link)}</span>" for link in line)}</span>'
        for line in lines
    )
    return (
        f'<div class="equation">{left}'
        f'<span class="chain" style="flex-basis:{widest:.0f}em">{chain}</span></div>'
    )


def _link(link: m.Maths) -> str:
    """A fraction that wraps stays beside its relation."""
    parts = f.parts_of(link)
    if halves := f.wide_ratio(parts[1:], PHONE):
        return f'<span class="beside">{_math(parts[:1], True, True)}{_fraction(halves)}</span>'
    return flowing(link, display=True, continued=True)


@lru_cache(maxsize=1024)  # variants and editions share most of their formulas
def flowing(
    maths: m.Maths, display: bool = False, continued: bool = False, room: float = PHONE
) -> str:
    if f.width(maths) <= min(room, f.SHORT):
        return _math(f.parts_of(maths), display, continued)
    terms: list[list[str]] = []
    previous: Sequence[m.Maths] = ()
    for group in f.bracketed(f.pieces(maths, room)):
        if not terms or group[0][0] in _BETWEEN_TERMS:
            terms.append([])
        written = []
        for piece in group:
            if halves := f.wide_ratio(piece, room):
                written.append(_fraction(halves, room))
            else:
                gap = _GAP if previous and f.needs_gap(previous[-1], piece[0]) else ""
                written.append(_math(piece, display, continued or bool(previous), gap))
            previous = piece
        # A bracket that fits a page breaks only on a phone.
        fits = sum(f.width(part) for piece in group for part in piece) <= 2 * PHONE
        is_kept = group[1:] and fits and room == PHONE
        terms[-1] += [f'<span class="bracket">{"".join(written)}</span>'] if is_kept else written
    if not display or len(terms) == 1:
        return "".join(map("".join, terms))
    # A line breaks before a + rather than within the product that follows it.
    return "".join(f'<span class="term">{"".join(t)}</span>' if t[1:] else t[0] for t in terms)


def _fraction(halves: tuple[m.Maths, m.Maths], room: float = PHONE) -> str:
    above, below = (flowing(half, display=True, room=room) for half in halves)
    return (
        f'<span class="fraction"><span>{above}</span>'
        f'<span class="unseen"> / </span><span>{below}</span></span>'
    )


def _math(parts: Sequence[m.Maths], display: bool, continued: bool, start: str = "") -> str:
    tag = '<math displaystyle="true">' if display else "<math>"
    # Firefox would break a line between any two children of <math>.
    return f"{tag}<mrow>{start}{_row(parts, continued)}</mrow></math>"


def _row(parts: Sequence[m.Maths], continued: bool = False) -> str:
    written = []
    before = None
    for position, part in enumerate(parts):
        if type(part) is m.Sign:
            written.append(_sign(part.sign, f.is_infix(parts, position) if position else continued))
        elif before is not None and type(before) is not m.Sign and f.needs_gap(before, part):
            written.append(_GAP + write(part))
        else:
            written.append(write(part))
        before = part
    return "".join(written)


@lru_cache(maxsize=256)
def _sign(sign: str, infix: bool) -> str:
    if sign == "|":
        return '<mo stretchy="false" lspace="0.2em" rspace="0.2em">|</mo>'
    if sign in "()[]{}/%…⋯′∅∞":
        return f'<mo stretchy="false" lspace="0" rspace="0">{sign}</mo>'
    if sign in f.RELATIONS or sign in f.OPERATORS:
        form = "infix" if infix or sign in f.RELATIONS else "prefix"
        return f'<mo form="{form}" stretchy="false">{_text(sign)}</mo>'
    return f"<mo>{_text(sign)}</mo>"


def _text(text: str) -> str:
    return escape(one_line(text), quote=False)


def write(maths: m.Maths) -> str:
    """One element."""
    match maths:
        case m.Digits():
            return f"<mn>{_text(maths.digits)}</mn>"
        case m.Words():
            # MathML trims ordinary spaces at the ends.
            return "<mtext>" + _text(maths.words).replace(" ", "\xa0") + "</mtext>"
        case m.Letter():
            return f"<mi>{_text(maths.letter)}</mi>"
        case m.Row():
            # Among nothing but <mtext>, a sign would give its spacing to the row as a whole.
            anchor = "<mi></mi>" if maths.parts and type(maths.parts[0]) is m.Words else ""
            return f"<mrow>{anchor}{_row(maths.parts)}</mrow>"
        case m.Fenced():
            return _fenced(maths.opening, write(maths.body), maths.closing, f.is_tall(maths.body))
        case m.Ratio():
            return f"<mfrac>{write(maths.numerator)}{write(maths.denominator)}</mfrac>"
        case m.Sign():
            return _sign(maths.sign, False)
        case m.Bold():
            return f'<mrow class="bold">{write(maths.stressed)}</mrow>'
        case m.Binomial(n, k):
            return _fenced("(", f'<mfrac linethickness="0">{write(n)}{write(k)}</mfrac>', ")", True)
        case m.Scripted() | m.Stacked():
            return _scripted(maths)
        case m.Root(radicand, index):
            if index:
                return f"<mroot>{write(radicand)}{write(index)}</mroot>"
            return f"<msqrt>{write(radicand)}</msqrt>"
        case m.Overline(negated):
            return f'<mover accent="true" class="overline">{write(negated)}<mo>‾</mo></mover>'
        case m.Accented(base, accent):
            mark = accent.translate(_SPACING_ACCENTS)
            return f'<mover accent="true">{write(base)}<mo stretchy="false">{mark}</mo></mover>'
        case m.Grid():
            return _grid(maths)
        case m.Space(ems):
            return f'<mspace width="{ems}em"></mspace>'


def _fenced(opening: str, body: str, closing: str, tall: bool) -> str:
    return f"<mrow>{_bracket(opening, tall)}{body}{_bracket(closing, tall)}</mrow>"


@lru_cache(maxsize=64)
def _bracket(bracket: str, tall: bool) -> str:
    size = 'symmetric="true" stretchy="true"' if tall else 'stretchy="false"'
    spacing = ' lspace="0" rspace="0"' if bracket not in "()[]{}" else ""
    return f"<mo {size}{spacing}>{_text(bracket)}</mo>" if bracket else ""


def _scripted(maths: m.Scripted | m.Stacked) -> str:
    big = isinstance(maths.base, m.Sign) and maths.base.sign in f.BIG
    low, high = ("under", "over") if big or isinstance(maths, m.Stacked) else ("sub", "sup")
    tag = (low if maths.below else "") + (high if maths.above else "") or "row"
    return f"<m{tag}>{''.join(map(write, f.children(maths)))}</m{tag}>"


def _grid(grid: m.Grid) -> str:
    rows = (
        "".join(
            f'<mtd class="{side}">{write(cell)}</mtd>'
            for cell, side in zip(cells, grid.align, strict=True)
        )
        for cells in grid.rows
    )
    return f"<mtable>{''.join(f'<mtr>{cells}</mtr>' for cells in rows)}</mtable>"
