"""The methods for `ways`: count directly, or from other counts."""

from collections.abc import Iterator
from itertools import combinations

from bayesspec.query.tree import (
    TRUE,
    Const,
    Expr,
    Measure,
    Var,
    all_of,
    conjuncts,
    equals,
    leaves,
    names_in,
    op,
    operands,
    probability,
    sum_of,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.arranging.line import Way, told
from bayesspec.solve.chance.steps.arranging.one_variable import ways_of
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.formulas import ZERO, less, signed_sum, times
from bayesspec.solve.steps.notes import Several, ValueList, note
from bayesspec.solve.steps.step import Rule

COMPLEMENT, CASES = Rule("counting.complement"), Rule("counting.cases")
SIEVE, LISTING = Rule("counting.inclusion-exclusion"), Rule("counting.listing")
_SHORT = 24
_MOST_CASES, _MOST_OVERLAPPING, _MOST_LISTED, _MOST_PLACES = 8, 3, 24, 8


def ways(event: Expr = TRUE) -> Measure:
    return Measure("ways", (event,))


def _parts(event: Expr) -> list[Expr]:
    return [part for part in dict.fromkeys(conjuncts(event)) if part != TRUE]


@method("ways", 0)
def by_multiplying(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Each part is about one variable, and the variables' counts multiply."""
    even, parts = deriver.model.even, _parts(event)
    if not deriver.answer(ways(event)):
        yield StepPlan(rules.COUNTING, ZERO, (note("methods.impossible", event=event),))
        return
    if any(len(names_in(part)) != 1 for part in parts):
        return
    facts, found = meaning.facts_of(parts), list[Way]()
    for name, v in even.variables.items():
        if not all(parent in facts for parent in v.parents):
            return
        pool = DrawPool(
            even, v, v.rows[tuple(facts[parent] for parent in v.parents)], v.copies or 1
        )
        own = [part for part in parts if names_in(part) == {name}]
        if not (way := min(ways_of(pool, own), key=lambda each: each.length, default=None)):
            return
        if len(even.variables) > 1 and pool.taken > 1:
            way = way._replace(notes=(note("counting.for-variable", name=Const(name)), *way.notes))
        found.append(way)
    notes = [each for way in found for each in way.notes]
    if ways(event) not in leaves(deriver.query):
        notes.insert(0, note("counting.for-count", count=ways(event)))
    sketch = found[0].sketch if len(found) == 1 else None
    rule = rules.COUNTING if len(found) == 1 else Rule("counting.product")
    formula, effort = times(*(way.ways for way in found)), sum(way.effort for way in found)
    yield StepPlan(rule, formula, told(notes, event), sketch, effort)


@method("ways", 4)
def by_leaving_out(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Count without one requirement, and take away the outcomes that break it."""
    model, parts = deriver.model, _parts(event)
    for part in parts if len(parts) <= 4 else ():
        others = [other for other in parts if other != part]
        broken = meaning.joined("and", [*others, meaning.opposite(model, part)])
        if not deriver.answer(ways(broken)):
            if others:
                said = note("methods.implies", first=all_of(others), second=part)
                yield StepPlan(rules.RESTATED, ways(all_of(others)), (said,))
            continue
        is_usual = meaning.is_op(part, "not", "!=", "<", "<=", ">", ">=", "any", "apart", "or")
        formula = less(ways(all_of(others)), ways(broken))
        yield StepPlan(COMPLEMENT, formula, effort=(-3 if is_usual else 8) + 2 * len(others))
    if 1 < len(parts) <= _MOST_OVERLAPPING:
        breaches = [meaning.opposite(model, part) for part in parts]
        terms = [
            (True, ways()),
            *((not added, term) for added, term in _overlaps(deriver, breaches)),
        ]
        yield StepPlan(SIEVE, signed_sum(terms))


def _overlaps(deriver: ChanceDeriver, events: list[Expr]) -> list[tuple[bool, Expr]]:
    sets = (some for size in range(len(events)) for some in combinations(events, size + 1))
    terms = ((len(some) % 2 == 1, ways(meaning.joined("and", some))) for some in sets)
    return [(added, term) for added, term in terms if deriver.answer(term)]


@method("ways", 6)
def by_adding(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """The cases of an “or”; the values of a total; or the states of a parent."""
    model, parts = deriver.model, _parts(event)

    def cases(events: list[Expr], others: list[Expr]) -> Iterator[StepPlan]:
        terms = [ways(meaning.joined("and", [case, *others])) for case in events]
        terms = [term for term in terms if deriver.answer(term)]
        if terms != [ways(event)] and terms:
            yield StepPlan(CASES if len(terms) > 1 else rules.RESTATED, sum_of(terms), effort=2)

    for part in parts[:4]:
        others, options = [other for other in parts if other != part], operands(part, "or")
        if 1 < len(options) <= _MOST_CASES:
            if not any(deriver.is_possible([*pair, *others]) for pair in combinations(options, 2)):
                yield from cases(options, others)
            elif len(options) <= _MOST_OVERLAPPING:
                each = [all_of([option, *others]) for option in options]
                yield StepPlan(SIEVE, signed_sum(_overlaps(deriver, each)), effort=-5)
        for quantity in meaning.deciders(model, part)[-1:] or _compared(part):
            values = deriver.values(quantity, parts)
            if len(values) <= _MOST_CASES:
                events = [
                    meaning.joined(
                        "and",
                        [
                            equals(quantity, value),
                            meaning.substituted(model, part, {quantity: value}),
                        ],
                    )
                    for value in values
                ]
                yield from cases(events, others)
    facts = meaning.facts_of(parts)
    unknown = (p for v in model.variables.values() for p in v.parents if p not in facts)
    if (parent := next(unknown, None)) and not model.is_each_copy(parent):
        values = model.support(parent)
        yield from (
            cases([equals(parent, v) for v in values], parts) if len(values) <= _MOST_CASES else ()
        )


def _compared(part: Expr) -> list[Expr]:
    """The first of two copies that are compared."""
    found = leaves(part)
    return found[:1] if len(found) == 2 and all(type(leaf) is Var for leaf in found) else []


@method("ways", 5)
def by_listing_all(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """A few outcomes of one variable, where nothing but their states tells them apart."""
    model, count = deriver.model, deriver.answer(ways(event))
    v, *others = model.even.variables.values()
    if others or type(count) is not int or not 0 < count <= _MOST_LISTED or v.copies > _MOST_PLACES:
        return
    rows = list(
        model.joint([Var(v.name, n) for n in range(1, v.copies + 1)] or [Var(v.name)], event)
    )
    rows.sort(key=lambda row: [v.states[state] for state in row])
    if v.ordered is False:
        rows = list({tuple(sorted(row, key=v.states.__getitem__)): None for row in rows})
    if len(rows) == count:
        brackets = "" if len(rows[0]) == 1 else "{}" if v.ordered is False else "()"
        listed = Several(
            tuple(ValueList(tuple(map(Const, row)), brackets) for row in rows), "comma"
        )
        effort = 2 + count * len(rows[0]) * (0.5 if count < 5 else 0.8)
        yield StepPlan(
            LISTING, Const(count), (note("counting.listed", outcomes=listed),), effort=effort
        )


def _are_equally_likely(deriver: ChanceDeriver) -> bool:
    model = deriver.model
    for name, even in model.even.variables.items():
        v, row = model.variables[name], next(iter(even.rows.values()))
        shares = (
            {
                w * row.total == row.weights[s] * own.total
                for own in v.rows.values()
                for s, w in own.weights.items()
                if s in row.weights
            }
            if not v.parents
            else {False}
        )
        if shares != {True} or even.growth != v.growth or even.alike_only:
            return False
    return True


@method("ways", 20)
def by_share(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    if (
        event != TRUE
        and _are_equally_likely(deriver)
        and deriver.search(probability(event), _SHORT)
    ):
        yield StepPlan(Rule("counting.from-chance"), op("*", ways(), probability(event)), effort=12)


@method("P", 3)
def by_earlier_counts(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Favourable over possible, where they have been counted, or the author counts arrangements."""
    counts: list[Measure] = [ways(all_of([*conjuncts(event), *known])), ways(all_of(known))]
    variables = deriver.model.variables.values()
    is_of_a_row = known and all(v.ordered and not v.replace for v in variables)
    if (is_of_a_row or any(map(deriver.is_settled, counts))) and _are_equally_likely(deriver):
        yield StepPlan(Rule("counting.ratio"), op("/", *counts), effort=-2)
