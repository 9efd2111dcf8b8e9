"""Quantiles, modes and independence, where the values are endless."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import combinations, count

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import by_size, compare, divide, floor
from bayesspec.numbers.closed.atoms import Unsolved, estimate
from bayesspec.numbers.closed.forms import add, letters_of, multiply
from bayesspec.numbers.closed.functions import derivative, substitute
from bayesspec.numbers.closed.integrals import limit_of
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import RootFinder, Witness
from bayesspec.numbers.values import (
    INFINITE,
    UNDEFINED,
    Distribution,
    Exact,
    Infinite,
    NoValue,
    Real,
    Tie,
    Value,
    is_number,
)
from bayesspec.query.measures import most_probable
from bayesspec.query.tree import Const, Expr, Symbol, Var, children, equals, leaves, op, sum_of
from bayesspec.solve.laws.calculus.idle_laws import quadratic
from bayesspec.solve.laws.calculus.integrands import ONE, in_pieces
from bayesspec.solve.laws.calculus.pieces import FormulaPiece
from bayesspec.solve.laws.calculus.regions import cells
from bayesspec.solve.laws.distributions import Distributions, Piecewise, X, vanishes
from bayesspec.solve.laws.families import Named
from bayesspec.solve.laws.formulas import form_of, real
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.weighing import integrands

_FARTHEST = 10**30
_WORK_OF_A_MASS = 3000


def zeros_within(form: Real, piece: FormulaPiece) -> list[Real]:
    is_bounded = Infinite not in map(type, piece[:2])
    roots = RootFinder(X, (real(piece.low), real(piece.high)) if is_bounded else None).roots(form)
    return [x for x in roots if compare(piece.low, x) <= 0 <= compare(piece.high, x)]


def least_reaching(rising: Piecewise, level: Real) -> End:
    """Where a distribution function first reaches a level, in closed form."""
    for piece in rising.pieces:
        low, high, form = piece
        if (
            not isinstance(low, Infinite)
            and compare(limit_of(form, X, low, -1, Witness()), level) >= 0
        ):
            return low
        if level == 1 and high is INFINITE:
            return high
        if high is INFINITE or compare(limit_of(form, X, high, 1, Witness()), level) >= 0:
            for x in zeros_within(form - level, piece):
                with suppress(ArithmeticError):
                    if not compare(substitute(form, {X: x}), level):
                        return x
            break
    raise Unsolved


def search(below: Callable[[Real], Real], level: Real, is_whole: bool, start: int) -> Real:
    """The same by trying values, outwards from a start and then by halves."""

    def reaches(x: Real) -> bool:
        return compare(below(x), level) >= 0

    way = -1 if reaches(start) else 1
    near: Exact = start
    for size in (4**n for n in count()):
        if size > _FARTHEST:
            raise Unsolved
        if reaches(far := start + way * size) == (way > 0):
            break
        near = far
    low, high = sorted([near, far])
    for _ in count() if is_whole else range(3):
        if is_whole and high - low == 1:
            return high
        middle = (low + high) // 2 if is_whole else Fraction(low + high, 2)
        low, high = (low, middle) if reaches(middle) else (middle, high)
    if not compare(below(high), level):
        return add(high)
    from bayesspec.numbers.closed.quadrature import solve_increasing

    def excess(x: Decimal) -> Decimal:
        return estimate(below(Fraction(x)) - level, 20) / estimate(level * (1 - level), 5)

    return solve_increasing(excess, estimate(low, 40), estimate(high, 40))


def likeliest(named: Named, chance: Callable[[int], Real]) -> Value:
    near = floor(form_of(named.formula(named.family.mode)))
    return most_probable({k: chance(k) for k in range(near - 1, near + 2)})


def mode(value: Piecewise) -> Value:
    """A density that is flat at its top has none."""
    if value.kind == "cdf":
        raise Unsolved
    if value.kind == "mass":
        return likeliest(value.named, value.at) if value.named else _scanned_mode(value)
    heights: list[tuple[End, End | None]] = []
    for piece in value.pieces:
        low, high, form = piece
        if not (slope := derivative(form, X)):
            heights.append((form, None))
            continue
        places = [(low, -1), (high, 1), *((x, 1) for x in zeros_within(slope, piece) if x != low)]
        heights += [(limit_of(form, X, x, side, Witness()), x) for x, side in places]
    top = max((height for height, _ in heights), key=by_size)
    best = list(dict.fromkeys(x for height, x in heights if not compare(height, top)))
    if None in best:
        return UNDEFINED
    tied = sorted((x for x in best if x is not None), key=by_size)
    return tied[0] if len(tied) == 1 else Tie(tuple(tied))


def _scanned_mode(value: Piecewise) -> Value:
    """From the least value on, until all that is left is less than the best so far."""
    if type(first := value.pieces[0].low) is not int:
        raise Unsolved
    chances: Distribution = {}
    left, best = Decimal(1), Decimal(0)
    while left >= best:
        Budget().spend(_WORK_OF_A_MASS)
        k = first + len(chances)
        chances[k] = mass = value.at(k)
        left, best = left - (size := estimate(mass, 20)), max(best, size)
    return most_probable(chances)


def are_independent(model: Distributions, sides: tuple[Expr, ...], given: Expr | None) -> bool:
    """By how they are declared; as normals with no covariance; or by the joint law's formulas."""
    above = [model.ancestry([side]) for side in sides]
    told = model.ancestry([given]) if given else set()
    if sum(not told.isdisjoint(each) for each in above) < 2 and all(
        a.isdisjoint(b) for a, b in combinations(above, 2)
    ):
        return True
    mean = partial(_mean, model, given)
    with suppress(Unsolved):
        if any(compare(mean(op("*", a, b)), mean(a) * mean(b)) for a, b in combinations(sides, 2)):
            return False
        if is_normal(model, sides, given):
            return True
    with suppress(Unsolved):
        if all(type(side) is Var and model.has_law(side) for side in sides):
            return _factorizes(model, sides, given, True)
    with suppress(Unsolved):
        if counterexample(model, sides, given):
            return False
    with suppress(Unsolved):
        return _factorizes(model, sides, given, True)
    return _factorizes(model, sides, given, False)


def _mean(model: Distributions, given: Expr | None, quantity: Expr, *events: Expr) -> Real:
    if isinstance(found := model.mean(quantity, given, events), Infinite | NoValue):
        raise Unsolved
    return found


def counterexample(model: Distributions, sides: tuple[Expr, ...], given: Expr | None) -> list[Expr]:
    """An event about each side such that the product rule fails, if a few tries find one."""
    mean = partial(_mean, model, given)
    centres = [estimate(mean(side), 3) for side in sides]
    middles = [Fraction(f"{centre:.1g}") for centre in centres]
    tries = [[Fraction(round(2 * centre), 2) for centre in centres]]
    tries += [[x + shift for x in middles] for shift in (0, 1, Fraction(1, 3), -Fraction(1, 2))]
    for points in tries:
        events: list[Expr] = [
            op("<=", s, Const(add(x))) for s, x in zip(sides, points, strict=True)
        ]
        if compare(mean(ONE, *events), multiply(*(mean(ONE, event) for event in events))):
            return events
    return []


def is_normal(model: Distributions, sides: tuple[Expr, ...], given: Expr | None) -> bool:
    """Whether they are linear in normal variables whose means are linear in each other."""
    conditions, observations = model.split(given)
    scenarios = list(model.scenarios(op("joint", *sides), conditions, observations, lean=False))
    if len(scenarios) != 1 or scenarios[0].conditions:
        return False
    trees = list(children(scenarios[0].quantity))
    for law in scenarios[0].laws:
        if not law.named or law.named.family.name != "Normal" or leaves(law.moments[1]):
            return False
        trees.append(law.moments[0])
    powers = (quadratic(tree, leaf) for tree in trees for leaf in leaves(tree))
    return all(p and len(p) < 3 and not letters_of(p[-1]) for p in powers)


def _factorizes(
    model: Distributions, sides: tuple[Expr, ...], given: Expr | None, is_direct: bool
) -> bool:
    """Whether their joint density, or else distribution function, is the product of its margins."""
    letters: dict[Expr, Expr] = {Symbol(f"x{n}"): side for n, side in enumerate(sides)}
    axes: dict[Expr, bool] = {}
    joint, *margins = (
        _joint_law(model, part, given, is_direct, axes)
        for part in (letters, *({x: side} for x, side in letters.items()))
    )
    found = cells(axes, [], ONE, [op("-", joint, op("*", *margins))])
    return all(not isinstance(form, NoValue) and vanishes(form, *at) for at, form in found)


def _joint_law(
    model: Distributions,
    sides: dict[Expr, Expr],
    given: Expr | None,
    is_direct: bool,
    axes: dict[Expr, bool],
) -> Expr:
    """As a tree in a letter for each side. `axes` learns which of those are discrete."""
    evidence, terms = model.evidence(given), []
    assert evidence
    for scenario in model.scenarios(op("joint", *sides.values()), *model.split(given), lean=False):
        for order, weight, whole in integrands(scenario, lean=False):
            for place, x in enumerate(sides):
                side = children(whole.quantity)[place]
                discrete = axes.setdefault(x, whole.whole().issuperset(leaves(side)))
                whole = whole._replace(axes={x: discrete, **whole.axes}, free=(*whole.free, x))
                below = whole._replace(conditions=(*whole.conditions, op("<=", side, x)))
                if not (changed := whole.solved(side, x) if is_direct else below):
                    raise Unsolved
                whole = changed
            if order == evidence[0]:
                total = in_pieces(whole._replace(quantity=ONE).portions())
                terms.append(op("*", tree_of(divide(weight, evidence[1])), total))
    return sum_of(terms)


def as_number(model: Distributions, side: Expr) -> Expr:
    """Labels and truth values are numbered."""
    values = model.finite_values(side, None)
    if values is None or all(map(is_number, values)):
        return side
    terms = (op("if", equals(side, v), Const(n), Const(0)) for n, v in enumerate(values))
    return op("+", *terms)
