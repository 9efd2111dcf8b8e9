"""The list of mistakes, and which of them can be said to explain an answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from bayesspec.check.answers import Answer, WrittenNumber
from bayesspec.check.verdicts import Solved
from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.core.errors import SpecError
from bayesspec.mistakes import (
    assumptions,
    bounds,
    conditions,
    conventions,
    counts,
    moments,
    normal,
    orders,
)
from bayesspec.mistakes.attempts import Attempt, Mistake, in_turn
from bayesspec.mistakes.coincidence import CoincidenceGuard, number_in
from bayesspec.mistakes.rounding import Replay, Replayer
from bayesspec.numbers.arithmetic import compare, multiply, refined
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Exact, Number, Value, exact, is_number
from bayesspec.query.evaluation import apply, evaluate
from bayesspec.query.tree import Const, Expr, walk
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Step

# Plainest first. `table-rounding` and `truncated` come before these, and `rounded-steps` after.
_MODULES = (conditions, assumptions, bounds, orders, moments, normal, conventions)
_OF_QUERIES: list[Mistake] = [each for module in _MODULES for each in module.MISTAKES]
MISTAKES = (*_OF_QUERIES, *counts.MISTAKES)
_MOST_ATTEMPTS = 60
# An answer is far off if it misses by more than one part in so many.
_FAR = 5
_APPROXIMATIONS = [mistake.code for mistake in normal.MISTAKES]


class Diagnosis(NamedTuple):
    """A mistake, what it turns the question into, and the value that comes of it.

    A slip is of scale or rounding. One in rounding has the `digits` at which it shows.
    """

    code: str
    attempt: Attempt
    value: Value
    is_slip: bool = False
    digits: int = 0
    replay: Replay | None = None


class Diagnoser:
    """The mistakes that can be made in one question. Each is solved once, when first needed."""

    def __init__(self, solved: Solved, working: Callable[[], Step] | None = None) -> None:
        """`working` gives the solution's last step, for a caller that needs it anyway."""
        self.solved = solved
        self._right = number_in(solved.value) if solved.query.sort == "number" else None
        self._workings: dict[tuple[BuiltProblem, Expr], Step | None] = {}
        self._right_working = working

    def mistakes(self, digits: int = 0) -> list[Diagnosis]:
        """Each mistake that changes the value, plainest first. Two may give the same value.

        With `digits`, also the answer cut to so many, and the likeliest rounding of the steps.
        """
        if not digits or self._right is None:
            return [*self._misconceptions, *self._miscounts, *self._by_table]
        shown = significant(self._right, digits)

        def shows(slip: Diagnosis) -> bool:
            return significant(number_in(slip.value) or 0, digits) != shown

        rounded = map(self._named, islice(filter(shows, self._rounded(digits)), 1))
        return [*self.mistakes(), *filter(shows, self._cut(digits)), *rounded]

    def diagnose(self, answer: Answer) -> list[Diagnosis]:
        """The mistakes that give this wrong answer, and hardly by chance. Simplest first."""
        if _are_formulas(answer.meaning, self.solved.value):
            return [each for each in self._misconceptions if answer.matches(each.value)][:1]
        if answer.matches(self.solved.value) or not isinstance(
            answer.meaning, WrittenNumber | dict
        ):
            return []
        odds = CoincidenceGuard(answer, self.solved.value)
        if looked_up := [each for each in self._by_table if odds.gives(each.value)]:
            return looked_up[:1]
        candidates = [*self._cut(odds.digits), *self._misconceptions]
        matches = _matches(candidates, odds) or _matches([*candidates, *self._miscounts], odds)
        if any(match.code in _APPROXIMATIONS for match in matches):
            matches = [match for match in matches if match.code != "truncated"]
        simplest: dict[str, Diagnosis] = {}
        for match in sorted(matches, key=lambda match: len(list(walk(match.attempt.query)))):
            simplest.setdefault(match.code, match)
        return list(simplest.values()) or self._rounding_slip(odds)

    def rounded_on_the_way(self, digits: int) -> list[Number]:
        """What an answer of so many digits can come from, if it is to be `rounded-steps`."""
        return [each.replay.value for each in self._rounded(digits) if each.replay]

    def working(self, attempt: Attempt | None = None) -> Step | None:
        """The last step of the right working, or of an attempt's, if that is quick to find."""
        if self._right_working and not attempt:
            return self._right_working()
        problem, query = attempt[:2] if attempt else (self.solved.problem, self.solved.query.expr)
        if (problem, query) not in self._workings:
            found = Budget(limits.DIAGNOSIS_WORK).attempt(lambda: problem.explain(query).result)
            self._workings[problem, query] = found
        return self._workings[problem, query]

    @cached_property
    def _misconceptions(self) -> list[Diagnosis]:
        query = self.solved.query
        return (
            self._made(_OF_QUERIES, query.expr) if query.sort in ("number", "distribution") else []
        )

    @cached_property
    def _miscounts(self) -> list[Diagnosis]:
        """These need the working, so they are tried only if the others do not fit."""
        may_count = isinstance(self._right, Exact) and counts.may_count(self.solved)
        result = self.working() if may_count else None
        formula = result and counts.counting_formula(result)
        return self._made(counts.MISTAKES, formula) if formula else []

    def _made(self, mistakes: Sequence[Mistake], made_in: Expr) -> list[Diagnosis]:
        problem, query, right = self.solved
        budget = Budget(limits.DIAGNOSIS_WORK)

        def attempts(mistake: Mistake) -> Iterator[tuple[Mistake, Attempt]]:
            pending = mistake.attempts(problem, made_in)
            while attempt := budget.attempt(lambda: next(pending, None)):
                declared = mistake.swaps if attempt.swaps else mistake.changes + mistake.slips
                assert attempt.reason in declared, f"`{mistake.code}` must list `{attempt.reason}`"
                yield mistake, attempt

        @cache
        def answer(changed: BuiltProblem, part: Expr) -> Value:
            if changed is problem and part == query.expr:
                return right
            value = None if budget.left <= 0 else budget.attempt(lambda: changed.answer(part))
            return UNDEFINED if value is None else value

        found = []
        for mistake, attempt in islice(in_turn(map(attempts, mistakes)), _MOST_ATTEMPTS):
            with suppress(SpecError):
                value = _value(attempt, answer)
                is_slip = attempt.reason in mistake.slips
                is_formula = _are_formulas(value, right) and not is_slip
                is_like = is_number(value) or isinstance(value, dict) or is_formula
                if is_like and not _agree(value, right):
                    found.append(Diagnosis(mistake.code, attempt, value, is_slip))
                    # Whoever makes it may also read Φ from a table.
                    for rough in islice(normal.from_tables(attempt.query, value), 1):
                        found.append(Diagnosis(mistake.code, attempt, rough, True))
        return found

    @cached_property
    def _by_table(self) -> list[Diagnosis]:
        values = normal.from_tables(self.solved.query.expr, self.solved.value)
        return [self._slip("table-rounding", value, 0) for value in values]

    def _slip(self, code: str, value: Number, digits: int) -> Diagnosis:
        return Diagnosis(
            code, Attempt(self.solved.problem, Const(value), code), value, True, digits
        )

    def _cut(self, digits: int) -> Iterator[Diagnosis]:
        if digits > 1 and self._right is not None:
            with suppress(SpecError):
                cut = exact(significant(self._right, digits, ROUND_DOWN))
                yield self._slip("truncated", cut, digits)

    @cached_property
    def _replayer(self) -> Replayer | None:
        result = None if self._right is None else self.working()
        if result and result.formula is None and (form := normal.closed_form(result.value)):
            result = replace(result, formula=form, inputs=())
        return Replayer(result) if result else None

    def _rounded(self, digits: int, gap: Number = 0) -> Iterator[Diagnosis]:
        with suppress(SpecError):
            for replay in self._replayer.replays(digits, gap) if self._replayer else ():
                yield self._slip("rounded-steps", replay.value, digits)._replace(replay=replay)

    def _rounding_slip(self, odds: CoincidenceGuard) -> list[Diagnosis]:
        problem, query, _ = self.solved
        # A table's probability is not rounded so far off, and the working is slow to find.
        is_plain = problem.kind.name == "chance" and conditions.is_of_chances(query.expr)
        if is_plain and self._right and compare(multiply(odds.gap, _FAR), self._right) > 0:
            return []
        missed: set[Value] = set()
        for candidate in islice(self._rounded(odds.digits, odds.gap), odds.replays):
            if odds.gives(candidate.value):
                return [self._named(candidate)] if odds.are_few(missed) else []
            missed.add(candidate.value)
        return []

    def _named(self, diagnosis: Diagnosis) -> Diagnosis:
        replayer, replay = self._replayer, diagnosis.replay
        assert replayer and replay
        return diagnosis._replace(replay=refined(lambda: replayer.worst_first(replay)))


def _value(attempt: Attempt, answer: Callable[[BuiltProblem, Expr], Value]) -> Value:
    """An attempt's value from its cached measures, or solved whole where those are inexact."""
    if attempt.problem.spec.unknowns:
        return answer(attempt.problem, attempt.query)
    value = refined(lambda: evaluate(attempt.query, lambda part: answer(attempt.problem, part)))
    is_doubtful = value is UNDETERMINED or isinstance(value, Decimal)
    return answer(attempt.problem, attempt.query) if is_doubtful else value


def _are_formulas(*values: Value) -> bool:
    return all(hasattr(value, "difference") for value in values)


def _agree(first: Value, second: Value) -> bool:
    return apply("=", [first, second]) is True


def _matches(candidates: list[Diagnosis], odds: CoincidenceGuard) -> list[Diagnosis]:
    return [
        candidate
        for n, candidate in enumerate(candidates)
        if odds.gives(candidate.value) and odds.are_few(_tried_with(candidates, n))
    ]


def _tried_with(candidates: list[Diagnosis], position: int) -> Iterator[Value]:
    """The values that were tried along with a candidate: earlier ones, and those of its reason."""
    reason = candidates[position].attempt.reason
    for n, candidate in enumerate(candidates):
        if n < position or candidate.attempt.reason == reason:
            yield candidate.value
