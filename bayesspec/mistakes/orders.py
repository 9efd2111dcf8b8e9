"""Mistakes about the order in which things happen or are chosen."""

from collections.abc import Iterator
from typing import Any

from bayesspec.mistakes.attempts import Attempt, Mistake, Swaps, altered, in_each_part
from bayesspec.mistakes.intervals import (
    comparison,
    equal_to,
    interval,
    successes_of,
    trials_of,
)
from bayesspec.query.functions import is_by_order
from bayesspec.query.tree import (
    STEPS,
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    conjuncts,
    leaves,
    op,
    product_of,
    sum_of,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.schema import Draw

_MOST_TERMS, _MOST_DRAWS = 4, 3
# Nobody lists the outcomes of more copies than this.
_MOST_ARRANGED = 5


def _choose(n: Any, k: Any) -> Expr:
    return op("C", Const(n), Const(k))


def _factorial(n: Any) -> Expr:
    return op("factorial", Const(n))


def _coefficient(problem: BuiltProblem, event: Expr) -> Expr | None:
    """In how many orders these exact counts of the same trials can come about."""
    factors, left, rows = [], None, set()
    for part in conjuncts(event):
        test = comparison(part)
        if not test or test.sign != "=" or type(test.bound) is not int:
            return None
        if r := successes_of(problem, test.quantity):
            return op("C", Const(test.bound - 1), op("-", r, Const(1)))
        left = trials_of(problem, test.quantity) if left is None else left
        rows.add(tuple(node for node in walk(test.quantity) if type(node) is Var))
        if test.bound > left or len(rows) > 1:
            return None
        factors += [_choose(left, test.bound)] * (0 < test.bound < left)
        left -= test.bound
    return product_of(factors) if factors else None


@in_each_part
def missing_coefficient(problem: BuiltProblem, measure: Measure) -> Swaps:
    if measure.kind not in ("P", "ways"):
        return
    if coefficient := _coefficient(problem, measure.args[0]):
        if measure.kind == "P" or _is_ordered(problem):
            yield "missing-coefficient", op("/", measure, coefficient)
        return
    span = interval(measure.args[0]) if measure.kind == "P" else None
    if not span or span.outside or not (n := trials_of(problem, span.quantity)):
        return

    def term(k: int) -> Expr:
        return op("/", measure._replace(args=(equal_to(span.quantity, k),)), _choose(n, k))

    low, high = span.whole_ends()
    low, high = max(low or 0, 0), min(n, n if high is None else high)
    # A student adds up the fewer values: those within the bounds, or the others.
    if high <= low:
        return
    if high - low < min(_MOST_TERMS, n / 2):
        yield "missing-coefficients", sum_of(map(term, range(low, high + 1)))
    elif 1 < n - high + low <= _MOST_TERMS:
        others = (*range(low), *range(high + 1, n + 1))
        yield "missing-coefficients", op("-", Const(1), sum_of(map(term, others)))


def _is_ordered(problem: BuiltProblem) -> bool:
    return all(draw.ordered is not False for draw in problem.spec.draw.values())


def _redrawn(problem: BuiltProblem, name: str, **keys: bool) -> Iterator[BuiltProblem]:
    draws = problem.spec.draw
    return altered(problem, {"draw": {**draws, name: draws[name].model_copy(update=keys)}})


def _sole_row(problem: BuiltProblem) -> Variable | None:
    """The one variable of a model that is just so many copies of it."""
    model = problem.model
    variables = list(model.variables.values()) if isinstance(model, ChanceModel) else []
    return variables[0] if len(variables) == 1 and variables[0].copies > 1 else None


def _is_about_order(query: Expr) -> bool:
    return any(
        is_by_order(node) or (type(node) is Var and bool(node.copy or node.stretch))
        for node in walk(query)
    )


def _in_counting(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    for name, draw in list(problem.spec.draw.items())[:_MOST_DRAWS]:
        if draw.ordered is False or (draw.ordered and not _is_about_order(query)):
            for changed in _redrawn(problem, name, ordered=not draw.ordered):
                yield Attempt(changed, query, "order-ignored" if draw.ordered else "order-counted")
        may_mistake = draw.alike or draw.ordered
        for changed in _redrawn(problem, name, alike=not draw.alike) if may_mistake else ():
            yield Attempt(changed, query, "told-apart" if draw.alike else "taken-as-alike")
    if type(query) is Op and query.op == "/" and not leaves(query.args[1]):
        yield Attempt(problem, query.args[0], "not-divided", ((query, query.args[0]),))


def _as_multisets(problem: BuiltProblem, query: Measure) -> Iterator[Attempt]:
    """Dice or coins whose unordered results are taken to be equally likely."""
    row, spec = _sole_row(problem), problem.spec
    if not row or not row.replace or row.copies > _MOST_ARRANGED or _is_about_order(query):
        return
    if len(set(row.rows[()].weights.values())) > 1:
        return
    if (name := row.name) not in (*spec.group, *spec.draw):
        return
    if not (draw := spec.draw.get(name)):
        contents = spec.group[name].outcomes or [str(state).lower() for state in row.states]
        draw = Draw.model_validate({"from": contents, "take": row.copies, "replace": True})
    unordered = {name: draw.model_copy(update={"ordered": False})}
    given = conjuncts(query.given)
    ways = Measure("ways", (all_of([*query.args, *given]),))
    whole = Measure("ways", (all_of(given),))
    for changed in altered(problem, {"group": {}, "draw": unordered}):
        if query.kind == "ways":
            yield Attempt(changed, query, "order-ignored")
        else:
            yield Attempt(changed, op("/", ways, whole), "unordered-outcomes")


@in_each_part
def _orders_miscounted(problem: BuiltProblem, measure: Measure) -> Swaps:
    if measure.kind not in ("P", "ways"):
        return
    row, test = _sole_row(problem), comparison(event := measure.args[0])
    if test and test.sign == "=" and (r := successes_of(problem, test.quantity)):
        # C(k, r) is k / r times C(k − 1, r − 1).
        yield "last-not-fixed", op("*", measure, op("/", Const(test.bound), r))
    if not row or row.replace or measure.given:
        return
    blocks = [x for x in conjuncts(event) if type(x) is Aggregate and x.op == "together"]
    sizes = [problem.answer(Measure("E", (x._replace(op="count"),))) for x in blocks]
    if blocks and not row.alike and all(type(size) is int for size in sizes):
        yield "block-not-arranged", op("/", measure, product_of(map(_factorial, sizes)))
    if measure.kind == "P" and row.copies <= _MOST_ARRANGED and not _is_about_order(measure):
        yield "orders-mixed", op("/", measure, _factorial(row.copies))
        yield "orders-mixed", op("*", measure, _factorial(row.copies))


def _played_to_the_end(problem: BuiltProblem, query: Measure) -> Iterator[Attempt]:
    """A series that ends at a known step, as if it could not have ended earlier."""
    process = problem.spec.process
    if not process or not process.until or query.given:
        return
    lengths = problem.answer(Measure("dist", (STEPS,), query.args[0]))
    if isinstance(lengths, dict) and len(lengths) == 1 and type(n := next(iter(lengths))) is int:
        unstopped = process.model_copy(update={"until": f"steps = {n}"})
        for changed in altered(problem, {"process": unstopped}):
            event = all_of([query.args[0], *children(changed.bind(f"P({process.until})").expr)])
            yield Attempt(changed, query._replace(args=(event,)), "never-stopped")


def order(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    if any(type(part) is Measure and part.kind == "ways" for part in leaves(query)):
        yield from _in_counting(problem, query)
    if type(query) is Measure and query.kind in ("P", "ways"):
        yield from _as_multisets(problem, query)
        yield from _played_to_the_end(problem, query)
    yield from _orders_miscounted(problem, query)


MISTAKES = (
    Mistake(
        "missing-coefficient", missing_coefficient, ("missing-coefficient", "missing-coefficients")
    ),
    Mistake(
        "order",
        order,
        swaps=("not-divided", "block-not-arranged", "orders-mixed", "last-not-fixed"),
        changes=(
            *("order-ignored", "order-counted", "told-apart", "taken-as-alike"),
            *("unordered-outcomes", "never-stopped"),
        ),
    ),
)
