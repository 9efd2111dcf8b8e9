"""Probabilities and means about the order of copies."""

from collections.abc import Iterator

from bayesspec.numbers.values import INFINITE
from bayesspec.query.functions import is_by_order
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    condition_of,
    conjuncts,
    leaves,
    names_in,
    op,
    probability,
    walk,
)
from bayesspec.solve.chance.steps import formulas, meaning, rules
from bayesspec.solve.chance.steps.arranging import marks
from bayesspec.solve.chance.steps.arranging.line import Demands, line_of, marked_by, told
from bayesspec.solve.chance.steps.arranging.one_variable import in_trials
from bayesspec.solve.chance.steps.arranging.rows import arranged, in_a_row
from bayesspec.solve.chance.steps.arranging.totals import ways
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.formulas import (
    ONE,
    choose,
    factorial,
    less,
    over,
    signed_sum,
    times,
)
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Rule

_LONGEST_ROW_OF_PEOPLE, _FEWEST_DOTTED = 20, 9


def _row_of(deriver: ChanceDeriver, about: Expr, known: Conditions) -> DrawPool | None:
    """All the copies of the one variable that it is about, if the conditions leave them alone."""
    name, *others = names_in(about) or {""}
    v = deriver.model.variables.get(name)
    if others or not v or v.copies < 2 or name in deriver.graph.variables(known):
        return None
    row = deriver.row(Var(name), known)
    return DrawPool(deriver.model, v, row, v.copies) if row else None


@method("P", 5)
def by_arranging(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    pool = _row_of(deriver, event, known)
    if (
        not pool
        or pool.replace
        or not (pool.variable.ordered or any(map(is_by_order, walk(event))))
    ):
        return
    alike = pool.variable.alike and pool.taken == pool.stock
    whole = arranged(line_of(pool, alike), Demands())
    for way in in_a_row(pool, conjuncts(event), alike) if whole else ():
        assert whole
        notes = (note("methods.orders", outcomes=whole.ways), *way.notes)
        effort = way.effort + 1 + 8 * (pool.stock > _LONGEST_ROW_OF_PEOPLE)
        yield StepPlan(
            rules.COUNTING, over(way.ways, whole.ways), told(notes, event), way.sketch, effort
        )


@method("P", 4)
def by_marked_places(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    pool, parts = _row_of(deriver, event, known), conjuncts(event)
    if not pool or not (marking := marks.marking_of(pool, parts)):
        return
    hits = pool.stock_of(marking.states)
    if pool.replace:
        hit = deriver.chance_as_number(deriver.model.at_copy(marking.event, 1), known)[0]
        total = marks.lone_total(pool, parts)
        if pool.is_countable and total and total.op != "first":
            for way in in_trials(pool, parts, marking, Const(hits), Const(pool.stock - hits)):
                formula = over(way.ways, pool.outcomes)
                yield StepPlan(
                    rules.COUNTING,
                    formula,
                    told((pool.alike, *way.notes), deriver.query),
                    effort=way.effort,
                )
            return
        for way in in_trials(pool, parts, marking, hit, formulas.rest_of(hit)):
            rule = Rule("methods.waiting") if total and total.op == "first" else rules.COUNTING
            yield StepPlan(rule, way.ways, told(way.notes, deriver.query), effort=way.effort)
    elif len(parts) > 1 or any(map(is_by_order, walk(event))):
        whole = choose(pool.stock, hits)
        key = "counting.marked-places" if pool.taken == pool.stock else "counting.marked-places-all"
        said = note(
            key, n=hits, stock=pool.stock, outcome=marking.event, kind=marking.event, ways=whole
        )
        is_of_neighbours = any(meaning.is_op(node, "together", "apart") for node in walk(event))
        for way in marks.patterns(pool, parts, pool.stock, hits):
            effort = way.effort + 2 + 6 * is_of_neighbours
            yield StepPlan(
                rules.COUNTING,
                over(way.ways, whole),
                told((said, *way.notes), deriver.query),
                effort=effort,
            )


@method("P", 4)
def by_known_share(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """The number marked is known for a stretch around these places, or for the rest of an urn."""
    parts = conjuncts(event)
    pool = _row_of(deriver, all_of([*parts, *known]), ()) if len(known) == 1 else None
    if not pool or not (marking := marks.marking_of(pool, [*parts, *known])):
        return
    counted = [marks.places_counted(pool, part) for part in (*known, *parts)]
    if not all(counted):
        return
    (places, hits), *asked = filter(None, counted)
    size, inside = len(places), [place in places for each, _ in asked for place in each]
    if not any(inside) and not pool.replace:
        size, hits = pool.stock - size, pool.stock_of(marking.states) - hits
    elif not all(inside):
        return
    whole = choose(size, hits)
    said = note(
        "counting.known-share",
        given=known[0],
        n=hits,
        places=size,
        outcome=marking.event,
        ways=whole,
    )
    for way in marks.by_stretches(asked, size, hits):
        yield StepPlan(
            rules.COUNTING, over(way.ways, whole), told((said, *way.notes), event), effort=3
        )


def _between(deriver: ChanceDeriver, event: Expr) -> tuple[Expr, Expr] | None:
    """Two events with a formula, the second within the first, whose difference is this one."""
    total, *others = leaves(event) or [event]
    if others or type(total) is not Aggregate or total.op not in ("run", "first"):
        return None
    is_run, n = total.op == "run", total.copies
    levels = list(range(n + 1)) if is_run else [INFINITE, *range(n, 0, -1)]
    inside = meaning.values_where(event, total, levels)
    first, last = (levels.index(inside[0]), levels.index(inside[-1])) if inside else (0, 0)
    if not first or last - first >= len(inside):
        return None

    def up_to(place: int) -> Expr:
        if place == n:
            return all_of([])
        return op("<=", total, Const(place)) if is_run else op(">", total, Const(n - place))

    return up_to(last), up_to(first - 1)


@method("P", 4)
def by_cumulative(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    if pair := _between(deriver, event):
        wide, narrow = (probability(each, known) if leaves(each) else ONE for each in pair)
        yield StepPlan(
            rules.COMPLEMENT if wide == ONE else Rule("methods.between"), less(wide, narrow)
        )


@method("ways", 4)
def by_cumulative_count(
    deriver: ChanceDeriver, event: Expr, known: Conditions
) -> Iterator[StepPlan]:
    if leaves(event) and (pair := _between(deriver, event)):
        yield StepPlan(Rule("methods.between"), less(*map(ways, pair)))


@method("P", 3)
def by_who_is_first(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """One kind comes before another; or one draw is the largest of several different ones."""
    pool = _row_of(deriver, event, known)
    if not pool or pool.replace or type(event) is not Op or len(event.args) != 2:
        return
    left, right = event.args[:: -1 if event.op == ">" else 1]
    if event.op in "<>" and meaning.is_op(left, "first") and meaning.is_op(right, "first"):
        a, b = (set(marked_by(pool, side) or ()) for side in (left, right))
        if a and b and not a & b and pool.taken == pool.stock:
            own, both = pool.stock_of(a), pool.stock_of(a | b)
            said = note("counting.any-first", n=both, k=own)
            yield StepPlan(rules.COUNTING, over(Const(own), Const(both)), (said,), effort=3)
    elif event.op == "=" and type(left) is Var and meaning.is_op(right, "max", "min"):
        assert type(right) is Aggregate or type(right) is Op
        terms = meaning.copy_by_copy(pool.model, right).args  # type: ignore[union-attr]
        are_copies = all(type(x) is Var and x.field == left.field for x in terms) and left in terms
        if are_copies and set(pool.sizes_by(left).values()) == {1}:
            n = len(set(terms))
            yield StepPlan(
                rules.COUNTING, over(ONE, Const(n)), (note("counting.any-extreme", n=n),)
            )


@method("E", 0)
def by_infinite_value(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> Iterator[StepPlan]:
    mean = Measure("E", (quantity,), condition_of(known))
    if deriver.answer(mean) is INFINITE:
        never = probability(op("=", quantity, Const(INFINITE)), known)
        yield StepPlan(
            Rule("counting.infinite"),
            None,
            (note("counting.positive", chance=never),),
            needs=(never,),
        )


@method("E", 3)
def by_equal_gaps(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    pool = _row_of(deriver, quantity, known) if meaning.is_op(quantity, "first") else None
    if (
        pool
        and not pool.replace
        and pool.taken == pool.stock
        and (states := marked_by(pool, quantity))
    ):
        assert type(quantity) is Aggregate
        hits = pool.stock_of(states)
        others = pool.stock - hits
        said = note(
            "counting.equal-gaps",
            n=hits,
            outcome=quantity.arg,
            kind=quantity.arg,
            others=others,
            gaps=hits + 1,
        )
        yield StepPlan(rules.COUNTING, op("+", over(Const(others), Const(hits + 1)), ONE), (said,))


def _many_matches(
    deriver: ChanceDeriver, event: Expr, known: Conditions, whole: bool
) -> Iterator[StepPlan]:
    """Too many terms to write out: the sum for derangements, with dots."""
    pool = _row_of(deriver, event, known)
    totals = meaning.deciders(deriver.model, event)[-1:]
    if not pool or not totals or type(total := totals[0]) is not Op or total.op != "matches":
        return
    n, inside = pool.stock, meaning.values_where(event, total, range(pool.stock + 1))
    is_shuffle = not pool.replace and len(total.args) == n == len(pool.row.weights)
    if not is_shuffle or len(inside) != 1 or (rest := n - inside[0]) < _FEWEST_DOTTED:
        return
    terms = [
        (k % 2 == 0, over(ONE, op("factorial", Const(k))) if k else ONE) for k in (0, 1, 2, 3, rest)
    ]
    series = signed_sum([*terms[:-1], (True, Symbol("⋯")), terms[-1]])
    own, k = inside[0], formulas.K
    general = op("factorial", less(Const(rest), k))
    notes = [note("counting.keep-own", n=own, ways=choose(n, own), rest=rest)] * bool(own)
    notes.append(
        note("counting.deranged", n=rest, k=k, ways=general, choices=op("C", Const(rest), k))
    )
    factor = (
        times(formulas.ways_to_choose(n, own), factorial(rest))
        if whole
        else over(ONE, factorial(own))
    )
    key = "counting.series-count" if whole else "counting.series-chance"
    notes.append(note(key, series=times(factor, series), orders=factorial(n)))
    yield StepPlan(rules.COUNTING, None, tuple(notes), effort=10)


@method("P", 10)
def by_derangements(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    return _many_matches(deriver, event, known, whole=False)


@method("ways", 10)
def by_counted_derangements(
    deriver: ChanceDeriver, event: Expr, known: Conditions
) -> Iterator[StepPlan]:
    if len(deriver.model.variables) == 1:
        yield from _many_matches(deriver, event, known, whole=True)
