"""The ways to a distribution's table, on which a mean or a mode may then be built."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.values import Distribution
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    condition_of,
    equals,
    leaves,
    op,
    operands,
    probability,
    rewrite,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.arranging.marks import for_each_run
from bayesspec.solve.chance.steps.counting.pool import pool_of
from bayesspec.solve.chance.steps.deriver import STEP, ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.details import TwoWayTable, ValueGrid
from bayesspec.solve.chance.steps.events.trials import general_term, trials_of
from bayesspec.solve.chance.steps.formulas import ONE, K, choose, less, over, power
from bayesspec.solve.chance.steps.quantities.linear import is_by_cases
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.notes import Note, note
from bayesspec.solve.steps.step import GIVEN, TABULATED, Rule, Step

_MOST_DERIVED, _MOST_BEFORE_FORMULA, _MOST_VALUES, _MOST_CELLS = 8, 6, 1000, 64
DISTRIBUTION = Rule("general.dist")
# The entries are given or have been found, so only a question that asks for the table shows it.
AT_HAND = Rule("methods.at-hand")
_PLAIN_RULES = (
    rules.MULTIPLICATION,
    rules.INDEPENDENT,
    rules.PROPORTION,
    rules.COUNTING,
    rules.RESTATED,
)
IN_TABLE = StepPlan(TABULATED, None, effort=-STEP)


def chances_of(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> tuple[Distribution, list[Measure]]:
    """A distribution that is not too long for a table, and the measure of each of its entries."""
    found = deriver.model.rounded_distribution(quantity, condition_of(known))
    if not isinstance(found, dict) or len(found) > _MOST_VALUES:
        return {}, []
    return found, [probability(equals(quantity, value), known) for value in found]


def in_table(chances: Sequence[Measure]) -> tuple[tuple[Measure, StepPlan], ...]:
    return tuple((chance, IN_TABLE) for chance in chances)


@method("dist", 0)
def tabulations(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Each plan has the table as its detail, and needs each probability in it."""
    distribution, chances = chances_of(deriver, quantity, known)
    if not chances:
        return
    given, decimal = chances[0].given, deriver.works_in_decimals(all_of([quantity, *known]))
    table = DistributionTable(quantity, given, distribution, decimal=decimal)
    plan = StepPlan(DISTRIBUTION, None, detail=table, needs=tuple(chances))
    if len(operands(quantity, "joint")) == 2 and len(chances) <= _MOST_CELLS:
        yield from _two_way(deriver, plan, table)
        return
    if all(deriver.is_settled(chance) or deriver.given(chance) for chance in chances):
        yield plan._replace(rule=AT_HAND)
        return
    yield from _from_margins(deriver, plan, table, known)
    if not known and len(chances) > 3 and (grid := _grid(deriver, table)):
        yield plan._replace(detail=grid, using=in_table(chances), effort=12)
    if len(chances) >= _MOST_BEFORE_FORMULA:
        for notes, needs in _general_formula(deriver, quantity, known):
            needs = (*needs, *chances)
            yield plan._replace(notes=notes, needs=needs, using=in_table(chances), effort=10)
    if len(chances) <= _MOST_DERIVED:
        yield plan
        for last in chances if len(chances) > 1 else ():
            others = (other for other in chances if other != last)
            # What a prize is “otherwise” has the probability that is left.
            effort = 6 if is_by_cases(quantity) and len(chances) > 2 else 26
            rest = StepPlan(rules.COMPLEMENT, less(ONE, *others), effort=effort)
            needs = (*(other for other in chances if other != last), last)
            yield plan._replace(needs=needs, using=((last, rest),))
    if len(chances) > _MOST_BEFORE_FORMULA - 2:
        yield _by_example(plan, table, chances)._replace(detail=replace(table, likewise=True))


def _grid(deriver: ChanceDeriver, table: DistributionTable) -> ValueGrid | None:
    """For a function of two dice, or the like."""
    if not meaning.can_be_spelled_out(deriver.model, table.quantity):
        return None
    quantity = meaning.copy_by_copy(deriver.model, table.quantity)
    places = [leaf for leaf in leaves(quantity) if type(leaf) is Var and not leaf.field]
    if not len(places) == len(leaves(quantity)) == len(deriver.graph.independent_parts(places, ())):
        return None
    rows = [row for place in places if (row := deriver.row(place, ()))]
    if not len(rows) == len(places) == 2 or any(set(r.weights.values()) != {1} for r in rows):
        return None
    if max(row.total for row in rows) ** 2 > _MOST_CELLS:
        return None
    value, (down, across) = compiled(quantity, places), (tuple(row.weights) for row in rows)
    cells = tuple(tuple(value([a, b]) for b in across) for a in down)
    return ValueGrid(**vars(table), places=tuple(places), axes=(down, across), cells=cells)


def _by_example(plan: StepPlan, table: DistributionTable, chances: list[Measure]) -> StepPlan:
    """The likeliest value stands for all. It is a last resort where they are few."""
    sizes = dict(zip(chances, table.distribution.values(), strict=True))
    example = max(chances, key=lambda chance: by_size(sizes[chance]))
    others = [chance for chance in chances if chance != example]
    return plan._replace(using=in_table(others), effort=20 if len(chances) > _MOST_DERIVED else 70)


def _general_formula(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> Iterator[tuple[tuple[Note, ...], tuple[Measure, ...]]]:
    if (trials := trials_of(deriver, quantity, known)) and not trials.is_rest:
        said = note("methods.for-each", term=general_term(trials, known), k=K)
        yield (trials.law(known), said), trials.needs
    row = pool_of(deriver, quantity, known) if meaning.is_op(quantity, "run") else None
    if row and (notes := tuple(for_each_run(quantity, row, known))):
        yield notes, ()
    if not (draws := _numbered_draws(deriver, quantity, known)):
        return
    (faces, count, put_back), is_max = draws, meaning.is_op(quantity, "max")
    inside: Expr = K if is_max else less(Const(faces + 1), K)
    others = less(K, ONE) if is_max else less(Const(faces), K)
    if put_back:
        ways, whole = less(power(inside, count), power(others, count)), power(Const(faces), count)
        key = "methods.largest" if is_max else "methods.smallest"
    else:
        ways, whole, count = op("C", others, Const(count - 1)), choose(faces, count), count - 1
        key = "methods.largest-is" if is_max else "methods.smallest-is"
    term = op("=", probability(op("=", quantity, K), known), over(ways, whole))
    why = note(key, quantity=quantity, k=K, n=count)
    yield (why, note("methods.for-each", term=term, k=K)), ()


def _numbered_draws(
    deriver: ChanceDeriver, extreme: Expr, known: Conditions
) -> tuple[int, int, bool] | None:
    """For the extreme of draws from 1 to N: N, how many they are, and whether they are put back."""
    if not meaning.is_op(extreme, "max", "min"):
        return None
    if type(extreme) is Aggregate and (pool := pool_of(deriver, extreme, known)):
        is_numbered = pool.sizes_by(extreme.arg) == dict.fromkeys(range(1, pool.stock + 1), 1)
        return (pool.stock, pool.taken, pool.replace) if is_numbered else None
    terms = children(extreme) if type(extreme) is Op else ()
    rows = [deriver.row(term, known) for term in terms if type(term) is Var and not term.field]
    if known or not rows or not rows[0] or len(rows) < len(terms):
        return None
    numbered = dict.fromkeys(range(1, rows[0].total + 1), 1)
    is_each = len(deriver.graph.independent_parts(terms, ())) == len(terms)
    if not is_each or not all(row and row.weights == numbered for row in rows):
        return None
    return rows[0].total, len(terms), True


def _two_way(
    deriver: ChanceDeriver, plan: StepPlan, table: DistributionTable
) -> Iterator[StepPlan]:
    """A joint table. A cell that is a product of givens is worked in the table itself."""
    chances = [chance for chance in plan.needs if type(chance) is Measure]
    for earlier in deriver.settled:
        shown = earlier.detail
        if isinstance(shown, TwoWayTable) and replace(shown.table, likewise=False) == table:
            yield plan._replace(detail=shown)
            return
    workings = {}
    for value, chance in zip(table.distribution, chances, strict=True):
        step = deriver.search(chance, within=14) if len(chances) <= 12 else None
        if step and (figures := _in_figures(step)):
            workings[value] = figures
        elif not deriver.is_settled(chance):
            break
    else:
        is_product = any(meaning.is_op(figures, "*") for figures in workings.values())
        notes = (note("methods.cells-multiply"),) if is_product else ()
        worked = TwoWayTable(table, tuple(workings.items()))
        yield plan._replace(
            notes=notes, detail=worked, using=in_table(chances), effort=len(chances)
        )
        return
    if len(chances) <= 4:
        yield plan._replace(detail=TwoWayTable(table))
    likewise = TwoWayTable(replace(table, likewise=True))
    yield _by_example(plan, table, chances)._replace(detail=likewise, effort=len(chances) + 8)


def _in_figures(step: Step) -> Expr | None:
    """A step's formula with all those behind it put in, if none of them has anything to say."""
    if step.formula is None:
        return Const(step.value, step.written) if step.rule == GIVEN else None  # type: ignore[arg-type]
    parts = {earlier.subject: _in_figures(earlier) for earlier in step.inputs}
    is_plain = step.rule in _PLAIN_RULES and not step.detail and None not in parts.values()
    return rewrite(step.formula, parts.get) if is_plain else None


def _from_margins(
    deriver: ChanceDeriver, plan: StepPlan, table: DistributionTable, known: Conditions
) -> Iterator[StepPlan]:
    """A joint table that is given, or has been shown, has the distribution in its margin."""
    quantity = table.quantity
    shown = (step.detail.table for step in deriver.settled if isinstance(step.detail, TwoWayTable))
    is_shown = any(
        t.given == table.given and quantity in operands(t.quantity, "joint") for t in shown
    )
    is_given = type(quantity) is Var and deriver.model.variables[quantity.name].joint and not known
    if is_shown or is_given:
        said = note("methods.margin", quantity=quantity)
        yield plan._replace(rule=AT_HAND, notes=(said,), using=in_table(plan.needs))  # type: ignore[arg-type]
