"""What a solution gives when it is followed from a student's own earlier answers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from bayesspec.check.answers import Answer, WrittenNumber
from bayesspec.check.verdicts import Solved
from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.core.errors import SpecError
from bayesspec.numbers.arithmetic import multiply, refined, subtract
from bayesspec.numbers.values import Value, is_number
from bayesspec.query.evaluation import apply, evaluate
from bayesspec.query.tree import Const, Expr, Measure, Op, equals, leaves, negation, rewrite
from bayesspec.solve.steps.step import Step, in_order

# With more earlier answers than this in one working, only each alone and all together are tried.
_MOST_COMBINED = 4


class EarlierAnswer(NamedTuple):
    """What a student's answer says that each quantity is. A right one may still be rounded."""

    id: str
    claims: Mapping[Expr, Value]
    is_wrong: bool


def claims(solved: Solved, answer: Answer, result: Step | None) -> dict[Expr, Value]:
    """The quantity asked for, under each name by which a later working may use it.

    The `result` of its own working gives it more names.
    """
    query = solved.query.expr
    if isinstance(answer.meaning, dict):
        return _claims_of_table(query, solved.value, answer)
    if not isinstance(answer.meaning, WrittenNumber):
        return {}
    value = answer.meaning.value
    found: dict[Expr, Value] = dict.fromkeys([query, result.subject if result else query], value)
    if result and type(result.formula) is Op and leaves(result.formula):
        found[result.formula] = value
    if type(query) is Measure and query.kind == "P":
        found[query._replace(args=(negation(query.args[0]),))] = subtract(1, value)
    return found


def _claims_of_table(table: Expr, right: Value, answer: Answer) -> dict[Expr, Value]:
    if type(table) is not Measure or not isinstance(right, dict):
        return {}
    given = answer.table_over(right)
    found: dict[Expr, Value] = {
        Measure("P", (equals(table.args[0], state),), table.given): p for state, p in given.items()
    }
    if given and all(map(is_number, given)):
        terms = [multiply(state, p) for state, p in given.items()]  # type: ignore[arg-type]
        found[table._replace(kind="E")] = apply("+", [0, *terms])
    return found


def carried_from(answer: Answer, result: Step, earlier: Sequence[EarlierAnswer]) -> list[str]:
    """The earlier questions from whose wrong answers the working leads to this one, if any."""
    steps = list(in_order(result))
    used = [each for each in earlier if _replayed(steps, each.claims) is not None]
    for chosen in _subsets(used):
        values = {subject: value for each in chosen for subject, value in each.claims.items()}
        if wrong := [each.id for each in chosen if each.is_wrong]:
            value = _replayed(steps, values)
            if value is not None and answer.matches(value):
                return wrong
    return []


def as_complement(answer: Answer, solved: Solved, earlier: Sequence[EarlierAnswer]) -> list[str]:
    """An earlier question whose event is this one's opposite, if the two answers add up to 1.

    A student may go that way even where the solution does not.
    """
    query = solved.query.expr
    if type(query) is not Measure or query.kind != "P":
        return []
    for each in earlier:
        for claim, value in each.claims.items() if each.is_wrong else ():
            is_alike = type(claim) is Measure and (claim.kind, claim.given) == ("P", query.given)
            if type(claim) is Measure and is_alike and answer.matches(apply("-", [1, value])):
                just_one = equals(Op("count", (*claim.args, *query.args)), 1)
                chance = partial(solved.problem.answer, query._replace(args=(just_one,)))
                if Budget(limits.DIAGNOSIS_WORK).attempt(chance) == 1:
                    return [each.id]
    return []


def _subsets(used: Sequence[EarlierAnswer]) -> Iterator[Sequence[EarlierAnswer]]:
    """A student may have used any of their answers, and worked the rest afresh."""
    for size in range(1, len(used) + 1):
        if size in (1, len(used)) or len(used) <= _MOST_COMBINED:
            yield from combinations(used, size)


def _replayed(steps: Sequence[Step], claimed: Mapping[Expr, Value]) -> Value | None:
    """The last step's value with these put in; None if it does not depend on them."""

    def replay() -> Value | None:
        values = {step.subject: step.value for step in steps}
        changed: set[Expr] = set()
        for step in steps:
            if step.subject in claimed:
                values[step.subject] = claimed[step.subject]
            elif step.formula is None:
                continue
            else:
                formula = rewrite(step.formula, put_in)
                if formula == step.formula and changed.isdisjoint(leaves(formula)):
                    continue
                values[step.subject] = evaluate(formula, values.__getitem__)
            changed.add(step.subject)
        return values[steps[-1].subject] if steps[-1].subject in changed else None

    def put_in(part: Expr) -> Expr | None:
        return Const(claimed[part]) if type(part) is Op and part in claimed else None  # type: ignore[arg-type]

    with suppress(SpecError):
        return refined(replay)
    return None
