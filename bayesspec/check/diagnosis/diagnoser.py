"""The list of mistakes, and which of them can be said to explain an answer."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from bayesspec import limits
from bayesspec.arithmetic import refined
from bayesspec.check.answers import Answer, Figure
from bayesspec.check.diagnosis import assumptions, conditions, conventions
from bayesspec.check.diagnosis.attempts import Attempt, Mistake, in_turn
from bayesspec.check.diagnosis.rounding import Replay, Replayer
from bayesspec.check.verdicts import Solved
from bayesspec.errors import SpecError
from bayesspec.query.operators import apply
from bayesspec.query.tree import Const, Expr, rewrite
from bayesspec.solve.problem import Problem
from bayesspec.solve.steps import Step
from bayesspec.values import Number, Value, exact, is_number, significant

T = TypeVar("T")

# Simplest first. `truncated` comes before these and `rounded-steps` after; both need the digits.
MISTAKES: dict[str, Mistake] = {
    "inverse-conditional": conditions.inverse_conditional,
    "condition-ignored": conditions.condition_ignored,
    "joint-for-conditional": conditions.joint_for_conditional,
    "unnormalized-score": conditions.unnormalized_score,
    "complement": conditions.complement,
    "base-rate-neglect": conditions.base_rate_neglect,
    "replacement": assumptions.replacement,
    "assumed-disjoint": assumptions.assumed_disjoint,
    "assumed-independent": assumptions.assumed_independent,
    "variance-convention": conventions.variance_convention,
    "smoothing-convention": conventions.smoothing_convention,
    "percent-scale": conventions.percent_scale,
}
_MOST_ATTEMPTS = 60
# The share of all answers with so many digits that the candidates may cover between them.
_CHANCE = Fraction(1, 60)
# So few candidates are allowed for an exact answer, or one of two digits, however simple it is.
_FEW = 6


class Diagnosis(NamedTuple):
    """A mistake, what it turns the question into, and the value that comes of it.

    A slip in rounding has the `digits` at which it shows.
    """

    code: str
    attempt: Attempt
    value: Value
    digits: int = 0
    replay: Replay | None = None


class Diagnoser:
    """The mistakes that can be made in one question. Each is solved once, when first needed."""

    def __init__(self, solved: Solved) -> None:
        self.solved = solved
        self._work_left: float = limits.DIAGNOSIS_WORK
        self._workings: dict[tuple[Problem, Expr], Step | None] = {}

    def mistakes(self, digits: int = 0) -> list[Diagnosis]:
        """Each mistake that changes the value, simplest first. Two may give the same value.

        With `digits`, also the answer cut to so many, and the likeliest rounding of the steps.
        """
        if not digits or not is_number(right := self.solved.value):
            return list(self._misconceptions)
        shown = significant(right, digits)  # type: ignore[arg-type]

        def shows(slip: Diagnosis) -> bool:
            return significant(slip.value, digits) != shown  # type: ignore[arg-type]

        rounded = islice(filter(shows, self._rounded(digits)), 1)
        return [
            *self._misconceptions,
            *filter(shows, self._cut(digits)),
            *map(self._named, rounded),
        ]

    def diagnose(self, answer: Answer) -> list[Diagnosis]:
        """The mistakes that give this wrong answer, and hardly by chance. Simplest first."""
        if answer.matches(self.solved.value) or not isinstance(answer.meaning, Figure | dict):
            return []
        odds = _Odds(answer, self.solved.value)
        found: dict[str, Diagnosis] = {}
        for candidate in (*self._cut(odds.digits), *self._misconceptions):
            if odds.favour(candidate.value):
                found.setdefault(candidate.code, candidate)
        if found or odds.digits < 2:
            return list(found.values())
        for candidate in self._rounded(odds.digits):
            if odds.favour(candidate.value):
                return [self._named(candidate)]
            if odds.are_spent:
                break
        return []

    def working(self, attempt: Attempt | None = None) -> Step | None:
        """The last step of the right working, or of an attempt's, if that is quick to find."""
        problem, query = attempt[:2] if attempt else (self.solved.problem, self.solved.query.expr)
        if (problem, query) not in self._workings:
            self._work_left = limits.DIAGNOSIS_WORK
            found = self._within_reason(lambda: problem.explain(query).result)
            self._workings[problem, query] = found
        return self._workings[problem, query]

    def _within_reason(self, work: Callable[[], T]) -> T | None:
        """Its result, unless it is in error or would keep a person waiting."""
        if self._work_left <= 0:
            return None
        # A facts model keeps what it has found so far, so it is never stopped halfway.
        may_stop = self.solved.problem.model.kind != "facts"
        ration = limits.Budget()
        ration.left = start = self._work_left / 3 if may_stop else limits.WORK
        try:
            with suppress(SpecError), limits.rationed(ration):
                return work()
            return None
        finally:
            self._work_left -= start - ration.left

    @cached_property
    def _misconceptions(self) -> list[Diagnosis]:
        if self.solved.query.sort not in ("number", "distribution"):
            return []
        attempts = in_turn(self._attempts(code) for code in MISTAKES)
        found = []
        for code, attempt in islice(attempts, _MOST_ATTEMPTS):
            value = self._solve(attempt)
            if (is_number(value) or isinstance(value, dict)) and not self._is_right(value):
                found.append(Diagnosis(code, attempt, value))  # type: ignore[arg-type]
        return found

    def _attempts(self, code: str) -> Iterator[tuple[str, Attempt]]:
        attempts = MISTAKES[code](self.solved.problem, self.solved.query.expr)
        while attempt := self._within_reason(lambda: next(attempts, None)):
            yield code, attempt

    def _solve(self, attempt: Attempt) -> Value | None:
        problem, (query, *_), right = self.solved
        changed = attempt.query
        if attempt.problem is problem and is_number(right):
            changed = rewrite(changed, {query: Const(right)}.get)  # type: ignore[arg-type]
        return self._within_reason(lambda: attempt.problem.answer(changed))

    def _is_right(self, value: Value | None) -> bool:
        right = self.solved.value
        if isinstance(value, dict) and isinstance(right, dict):
            return value == right
        return apply("=", [value, right]) is True  # type: ignore[list-item]

    def _slip(self, code: str, value: Number, digits: int) -> Diagnosis:
        return Diagnosis(code, Attempt(self.solved.problem, Const(value), code), value, digits)

    def _cut(self, digits: int) -> Iterator[Diagnosis]:
        if digits > 1 and is_number(right := self.solved.value):
            cut = significant(right, digits, ROUND_DOWN)  # type: ignore[arg-type]
            if abs(cut.adjusted()) < limits.DIGITS:
                yield self._slip("truncated", exact(cut), digits)

    @cached_property
    def _replayer(self) -> Replayer | None:
        if not is_number(self.solved.value) or self.solved.query.sort != "number":
            return None
        result = self.working()
        return Replayer(result) if result else None

    def _rounded(self, digits: int) -> Iterator[Diagnosis]:
        with suppress(SpecError):
            for replay in self._replayer.replays(digits) if self._replayer else ():
                yield self._slip("rounded-steps", replay.value, digits)._replace(replay=replay)

    def _named(self, diagnosis: Diagnosis) -> Diagnosis:
        replayer, replay = self._replayer, diagnosis.replay
        assert replayer and replay
        return diagnosis._replace(replay=refined(lambda: replayer.worst_first(replay)))


class _Odds:
    """Counts the candidates that could have matched an answer, against its precision."""

    def __init__(self, answer: Answer, right: Value) -> None:
        self._answer, self._right = answer, right
        self._tried: set[Decimal | int] = set()
        self.digits, self._allowed = 0, _FEW
        self._size: int | None = None
        if not isinstance(figure := answer.meaning, Figure):
            return
        # A tolerance is for marking; a diagnosis has to give the very digits.
        figure = figure._replace(margin=None)
        if figure.digits is not None and figure.value not in (0, 1):
            written = len(figure.digits.as_tuple().digits)
            # 38 for 37.98 is rounded, though as an expected answer it would be exact.
            is_whole = figure.value % 10 != 0 and written > 1
            figure = figure._replace(rounded=figure.rounded or is_whole)
            self.digits = written if figure.rounded else 0
        self._answer = answer._replace(meaning=figure)
        self._size = significant(figure.value, 12).adjusted()
        precision = min(self.digits or _exact_digits(figure), 12)
        self._allowed = max(int(9 * 10 ** (precision - 1) * _CHANCE), _FEW)
        if self.digits == 1:
            self._allowed = 1

    @property
    def are_spent(self) -> bool:
        return len(self._tried) > self._allowed

    def favour(self, value: Value) -> bool:
        """Whether this next candidate matches, with too few before it for that to be luck."""
        if self._answer.matches(self._right):
            return False
        if self._answer.matches(value):
            return len(self._tried) < self._allowed
        if not is_number(value):
            self._tried.add(len(self._tried))
        elif self._is_rival(value):  # type: ignore[arg-type]
            self._tried.add(significant(value, 12))  # type: ignore[arg-type]
        return False

    def _is_rival(self, value: Number) -> bool:
        """Whether it is of the answer's order of size, and visibly wrong at its digits."""
        if significant(value, 12).adjusted() != self._size:
            return False
        if not self.digits or not is_number(self._right):
            return True
        return significant(value, self.digits) != significant(self._right, self.digits)  # type: ignore[arg-type]


def _exact_digits(figure: Figure) -> int:
    """An exact answer is as telling as a decimal with as many digits as it has in all."""
    if isinstance(figure.value, Decimal):
        return 12
    parts = figure.value.as_integer_ratio()
    return sum(Decimal(part).adjusted() + 1 for part in parts)
