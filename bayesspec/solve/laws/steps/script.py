"""What a step with laws has to show, as trees. Some operators here exist only to be printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import E
from bayesspec.numbers.closed.forms import ClosedForm, letter, letters_of
from bayesspec.numbers.closed.functions import exp, ln, sqrt, substitute
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import coefficients
from bayesspec.numbers.values import Distribution, Exact, Infinite, Value, scalar, sign
from bayesspec.query.tree import Const, Expr, Measure, Op, Symbol, Var, all_of, op, rewrite
from bayesspec.solve.laws.calculus.regions import Bounds, RegionCell
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.families import Named
from bayesspec.solve.laws.formulas import put, value_of
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.steps.step import Detail


class Sentence(NamedTuple):
    """The message `key`. A blank holds a tree, or a list of them."""

    key: str
    blanks: tuple[tuple[str, Expr | Sequence[Expr]], ...]


def tell(key: str, /, **blanks: Expr | Sequence[Expr]) -> Sentence:
    return Sentence(key, tuple(blanks.items()))


class Shown(NamedTuple):
    """A displayed chain. Each link follows an equals sign, or is a `related` one."""

    left: Expr
    links: tuple[Expr, ...]


def shown(left: Expr, *links: Expr) -> Shown:
    return Shown(left, links)


def related(sign: str, link: Expr) -> Expr:
    return op("#related", Const(sign), link)


class Plot(NamedTuple):
    """A distribution, with the spans of an event shaded, or beside its `prior`."""

    quantity: Expr
    law: Piecewise | Distribution
    event: Expr | None = None
    spans: tuple[Bounds, ...] = ()
    prior: Piecewise | Distribution | None = None


class PlaneRegion(NamedTuple):
    """Where two variables have a density, and the part of that where an event holds."""

    support: tuple[RegionCell, ...]
    part: tuple[tuple[Bounds, ...], ...]
    event: Expr | None


Line = Sentence | Shown


@dataclass(frozen=True)
class Passage(Detail):
    """Lines that come `before` a step's own chain, the `links` of that chain, and lines `after`."""

    before: tuple[Line, ...] = ()
    links: tuple[Expr, ...] = ()
    after: tuple[Line, ...] = ()
    figure: Plot | PlaneRegion | None = None


def value_letter(quantity: Expr, discrete: bool = False) -> Expr:
    """The x of a variable X; or k, for one that counts."""
    return op("#count" if discrete else "#value", quantity)


def in_values(tree: Expr, letters: dict[Expr, Expr] | None = None) -> Expr:
    """With each variable as its value's letter and index, or as the letter given for it."""

    def replacement(node: Expr) -> Expr | None:
        if letters and node in letters:
            return letters[node]
        if type(node) is Const and letters_of(node.value) and not node.written:
            return rewrite(tree_of(node.value), replacement)
        return op("#own", node) if type(node) is Var else None

    return rewrite(tree, replacement)


def formula_in(form: Value, letters: dict[Expr, Expr] | None = None) -> Expr:
    return in_values(_as_bell(form) or tree_of(form), letters)


def _as_bell(form: Value) -> Expr | None:
    """A normal or lognormal density, with the square in its exponent completed."""
    if type(form) is not ClosedForm or len(form.terms) > 1 or len(form.letters) != 1:
        return None
    (monomial,), (x,) = form.terms, form.letters
    exponent, stand_in = dict(monomial).get(E, 0), letter("u")
    for u, plain in ((letter(x), stand_in), (ln(letter(x)), exp(stand_in))):
        powers = coefficients(substitute(exponent, {x: plain}), "u") or []
        if len(powers) == 3 and all(isinstance(c, Exact) for c in powers) and powers[0]:
            width = divide(-1, powers[2])
            centre = sqrt(-powers[0] * width) if sign(powers[0]) < 0 < sign(width) else 0
            for m in (centre, -centre) if centre else ():
                rest = form * exp(divide((u - m) ** 2, width))
                if not letters_of(rest) or not letters_of(rest * letter(x)):
                    square = op("/", op("^", tree_of(u - m), Const(2)), tree_of(width))
                    return op("*", tree_of(rest), op("exp", op("neg", square)))
    return None


def height(quantity: Expr, at: Expr, given: Expr | None = None, discrete: bool = False) -> Measure:
    """f(x), or P(X = k)."""
    return Measure("P" if discrete else "density", (op("=", quantity, at),), given)


def cumulative(quantity: Expr, at: Expr, given: Expr | None = None) -> Measure:
    return Measure("cdf", (quantity, at), given)


def follows(quantity: Expr, named: Named, given: Expr | None = None) -> Expr:
    """X ~ N(0, 1)."""
    subject = op("#given", quantity, given) if given else quantity
    return op("#follows", subject, law_name(named))


def law_name(named: Named) -> Expr:
    return Op(
        "#law",
        (Symbol(named.family.name, above=" ".join(named.family.parameters)), *named.arguments),
    )


def summed_over(span: Bounds, body: Expr, letters: dict[Expr, Expr] | None = None) -> Expr:
    ends = (formula_in(end, letters) for end in (span.low, span.high))
    return op(
        "#sum" if span.discrete else "#integral", body, in_values(span.variable, letters), *ends
    )


def within(
    at: Expr,
    low: End,
    high: End,
    signs: tuple[str, str] = ("<", "<"),
    letters: dict[Expr, Expr] | None = None,
) -> Expr:
    """a < x < b, or x > a."""
    first, last = (formula_in(end, letters) for end in (low, high))
    if low == high:
        return op("=", at, first)
    if isinstance(low, Infinite) != isinstance(high, Infinite):
        is_above = isinstance(high, Infinite)
        return op(signs[0].replace("<", ">"), at, first) if is_above else op(signs[1], at, last)
    signs = ("<", "<") if isinstance(low, Infinite) else signs
    return all_of([op(signs[0], first, at), op(signs[1], at, last)])


def whole_numbers(at: Expr, low: End, high: End) -> Expr:
    """k = 0, 1, 2, …"""
    return op("#listed", at, tree_of(low), tree_of(high))


def in_cases(law: Piecewise, at: Expr) -> Expr:
    """Each formula with its range. A density that ends is 0 elsewhere."""
    signs = ("<=", "<") if law.kind == "cdf" else ("<", "<")
    rows: list[Expr] = []
    reached: End | None = None
    for low, high, form in law.pieces:
        if law.kind == "cdf" and reached is None and not isinstance(low, Infinite):
            rows += [Const(0), op("<", at, tree_of(low))]
        is_joined = law.kind == "density" and reached == low
        where = (
            whole_numbers(at, low, high)
            if law.kind == "mass"
            else within(at, low, high, ("<=", "<") if is_joined else signs)
        )
        rows, reached = [*rows, formula_in(form, {X: at}), where], high
    ends = [end for piece in law.pieces for end in piece[:2]]
    is_everywhere = (
        all(isinstance(e, Infinite) for e in (ends[0], ends[-1])) and ends[1:-1:2] == ends[2::2]
    )
    return Op(
        "#cases", (*rows, *([Const(0)] if law.kind == "density" and not is_everywhere else []))
    )


def distinct_links(links: Iterable[Expr | None]) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys(link for link in links if link is not None))


def result(subject: Expr, value: Value) -> Expr:
    """P(A) ≈ 0.25, within a sentence."""
    return op("#result", subject, Const(scalar(value)))


def closed_within(at: Expr, span: Bounds) -> Expr:
    """A discrete span holds its ends."""
    return within(at, span.low, span.high, ("<=", "<=") if span.discrete else ("<", "<"))


def as_typed(at: Expr, span: Bounds, event: Expr, variable: Expr) -> Expr:
    """The span, with each end in just if the event holds there."""
    holds = (value_of(put(event, {variable: Const(end)})) is True for end in span.ends)
    first, last = ("<=" if is_in else "<" for is_in in holds)
    return within(at, *span.ends, (first, last))
