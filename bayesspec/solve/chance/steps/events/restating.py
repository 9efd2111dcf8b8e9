"""Saying an event more plainly, and seeing that it is certain or cannot happen."""

from collections.abc import Iterator
from itertools import combinations

from bayesspec.query.tree import Const, Expr, all_of, children, conjuncts, leaves, probability
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.simplifying import names_each_once, plainest
from bayesspec.solve.steps.notes import Note, Several, ValueList, note

_MOST_VALUES = 12


@method("P", 0)
def by_certainty(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    value = deriver.answer(probability(event, known))
    if value in (0, 1):
        why = _why_certain(deriver, event, known) if value else _why_not(deriver, event, known)
        # What its causes make of an event is read from the tables, and needs no remark.
        is_read_off = known and not deriver.detour(event, known)
        why = () if is_read_off and probability(event, known) != deriver.query else why
        yield StepPlan(rules.CERTAINTY, Const(int(value == 1)), why, effort=2)


def implication(deriver: ChanceDeriver, first: Expr, second: Expr, known: Conditions) -> Note:
    """That one event implies another, with the conditions if it holds only under them."""
    for premises in ([first], known, [first, *known]):
        if premises and deriver.answer(probability(second, premises)) == 1:
            break
    return note("methods.implies", first=all_of(premises), second=second)


def _why_certain(deriver: ChanceDeriver, event: Expr, known: Conditions) -> tuple[Note, ...]:
    if known and deriver.answer(probability(event)) != 1:
        return (note("methods.implies", first=all_of(known), second=event),)
    return (*_range(deriver, event), note("methods.certain", event=event))


def _why_not(deriver: ChanceDeriver, event: Expr, known: Conditions) -> tuple[Note, ...]:
    """The fewest of the parts that clash."""
    parts = [*conjuncts(event), *known]
    few = (some for size in (1, 2) for some in combinations(parts[:8], size))
    clash = next((some for some in few if not deriver.is_possible(some)), tuple(parts))
    if len(clash) > 1:
        return (note("methods.clash", events=Several(clash)),)
    return (*_range(deriver, clash[0]), note("methods.impossible", event=clash[0]))


def _range(deriver: ChanceDeriver, event: Expr) -> list[Note]:
    for quantity in meaning.deciders(deriver.model, event)[:1]:
        if len(values := deriver.values(quantity, ())) <= _MOST_VALUES:
            listed = ValueList(tuple(map(Const, values)))
            return [note("methods.only-values", quantity=quantity, values=listed)]
    return []


def solving(event: Expr, plain: Expr) -> int:
    """The effort of seeing that “X is 4 and X + Y is 7” says that Y is 3. A book lists instead."""
    lost = set(conjuncts(event)) - set(conjuncts(plain))
    sums = (side for part in lost for side in children(part) if meaning.is_op(side, "+", "-", "*"))
    return 8 * (len(conjuncts(event)) > 1 and any(not meaning.place_of(side) for side in sums))


@method("P", 3)
def by_meaning(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Put in what is known, drop what does not matter, and go copy by copy if they are few."""
    model, facts = deriver.model, meaning.facts_of(known)
    spellings = [(event, -2), (meaning.in_events(model, meaning.in_stages(model, event)), -2)]
    if (
        meaning.can_be_spelled_out(model, event)
        and (spelled := meaning.copy_by_copy(model, event)) != event
    ):
        spellings.append((spelled, 8))
    for spelling, effort in dict.fromkeys(spellings):
        plain = plainest(model, meaning.substituted(model, spelling, facts))
        measure = deriver.chance(plain, known)
        if not leaves(plain) or measure == probability(event, known):
            continue
        if effort > 0 and not names_each_once(plain, meaning.atoms(model, plain)):
            effort += 30
        notes = []
        is_obvious = set(conjuncts(plain)) == set(conjuncts(plainest(model, spelling))) - set(known)
        if known and not is_obvious:
            notes.append(note("methods.needs", given=all_of(known), event=event, plain=plain))
        elif not known:
            effort += solving(spelling, plain)
        kept = [*conjuncts(measure.given), *conjuncts(event)]
        idle = [part for part in known if part not in kept]
        if idle and not notes and plain == event:
            key = "methods.irrelevant-given" if measure.given else "methods.irrelevant"
            notes.append(note(key, event=plain, given=all_of(idle), kept=measure.given or plain))
        yield StepPlan(rules.RESTATED, measure, tuple(notes), effort=effort)


@method("P", 4)
def by_implication(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """One part of an “and” follows from the others."""
    parts = conjuncts(event)
    for part in parts if 1 < len(parts) <= 4 and not meaning.place_of(event) else ():
        others = all_of(other for other in parts if other != part)
        if leaves(others) and deriver.answer(probability(part, [others, *known])) == 1:
            said = implication(deriver, others, part, known)
            notes = () if meaning.is_op(part, "not", "!=") else (said,)
            yield StepPlan(rules.RESTATED, deriver.chance(others, known), notes)
            return
