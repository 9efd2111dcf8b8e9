"""The solution's own steps, done again with their results rounded on the way."""

import math
from collections.abc import Iterator, Mapping
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from bayesspec.numbers import arithmetic
from bayesspec.numbers.rounding import Precision, significant
from bayesspec.numbers.values import Number, Symbolic, Value, exact, is_number
from bayesspec.query.evaluation import apply
from bayesspec.query.tree import Const, Expr, Measure, Op, leaves, walk
from bayesspec.solve.steps.step import GIVEN, Rule, Step, in_order

_PLACES = range(1, 9)
_DIGITS = range(2, 7)
_MOST_SINGLED_OUT = 24
# How many operators all the replays of one solution may evaluate.
_MOST_WORK = 60_000
_LONGEST = 100
# By how many powers of ten a working may enlarge a relative error.
_AMPLIFIED = 2
_ON_A_CALCULATOR = ("^", "exp", "ln", "sqrt")
_MOMENTS = ("E", "Var", "SD")


class RoundedResult(NamedTuple):
    """A result on the way, with its right value and the numeral that was used for it."""

    subject: Expr
    right: Number
    used: Decimal


class Replay(NamedTuple):
    """`values` holds each result that the slips changed, and `right` all as they should be."""

    result: Step
    precision: Precision
    slips: tuple[RoundedResult, ...]
    values: Mapping[Expr, Number]
    right: Mapping[Expr, Number]

    @property
    def value(self) -> Number:
        return self.values[self.result.subject]


class RoundingScope(NamedTuple):
    """The results that are rounded. With `roots`, a variance is rounded as a deviation.

    With `afresh`, each is rounded from its right value, as when it is copied from a calculator.
    """

    subjects: frozenset[Expr]
    roots: bool = False
    afresh: bool = False


def _approximate_if_huge(value: Value) -> Value:
    """A fraction of hundreds of digits is slow, and rounds as its decimal does. So is a root."""
    is_huge = isinstance(value, Fraction) and value.denominator > 10**_LONGEST
    if is_number(value) and (is_huge or isinstance(value, Symbolic)):
        return arithmetic.approximate(value)
    return value


def _is_credible(slip: RoundedResult, precision: Precision) -> bool:
    """Nobody goes on with a result rounded away to nothing, or cuts 0.017 to 0.01."""
    lost = arithmetic.magnitude(arithmetic.subtract(slip.right, slip.used))
    is_gross = (
        arithmetic.compare(arithmetic.multiply(lost, 5), arithmetic.magnitude(slip.right)) > 0
    )
    return bool(slip.used) and not (precision.cut and is_gross)


def _power_of(number: Number) -> int:
    return significant(number, 1, ROUND_DOWN).adjusted()


def _kind(subject: Expr) -> str:
    return subject.kind if type(subject) is Measure else ""


def terms_of(step: Step) -> list[Expr]:
    """What a student writes down on the way: the products in a sum or a ratio, and any powers."""
    formula = step.formula
    if type(formula) is not Op:
        return []
    if _kind(step.subject) in ("likelihood", "Var", "Cov") and step.rule.key.startswith("data."):
        return []
    # A power inside a measure, as in E(X²), is no number.
    found = {earlier.subject for earlier in step.inputs}
    inner = (n for arg in formula.args for n in walk(arg) if found.issuperset(leaves(n)))
    if formula.op not in ("+", "-", "/") or not step.inputs:
        return [node for node in inner if type(node) is Op and node.op in _ON_A_CALCULATOR]
    sums = [formula, *(a for a in formula.args if type(a) is Op and a.op in ("+", "-"))]
    return [a for total in sums for a in total.args if type(a) is Op and a.op in ("*", "/", "^")]


class Replayer:
    def __init__(self, result: Step) -> None:
        self.result = result
        self._done: dict[tuple[RoundingScope, Precision], Replay | None] = {}
        self.steps = [step for step in in_order(result) if is_number(step.value)]
        self.right: dict[Expr, Any] = {
            s.subject: _approximate_if_huge(s.value) for s in in_order(result)
        }
        self.size = sum(1 for step in self.steps for _ in walk(step.formula or step.subject))
        self._terms_of = {step: frozenset(terms_of(step)) for step in self.steps}
        self.terms = {term: None for step in self.steps for term in terms_of(step)}
        self._term_signs = {term.op for term in self.terms if type(term) is Op}
        for term in self.terms:
            self.right[term] = self._evaluate(term, {}, lambda part, value: value)

    def replays(self, digits: int, gap: Number = 0) -> Iterator[Replay]:
        """The replays that change the answer, likeliest first for an answer of so many digits.

        Those that are too fine to move it by the `gap` are left out.
        """
        precisions = self._precisions(digits)
        broad, narrow = self._scopes
        power = _power_of(gap) if gap > 0 else -math.inf
        recipes = [
            (scope, precision._replace(cut=cut))
            for scopes in (broad, narrow)
            for near in (precisions[:2], precisions[2:])
            for cut in (False, True)
            for precision in near
            for scope in scopes
        ]
        for scope, precision in recipes[: _MOST_WORK // max(1, self.size)]:
            if self._reach(precision) < power:
                continue
            if (scope, precision) not in self._done:
                self._done[scope, precision] = self._replay(scope, precision)
            if replay := self._done[scope, precision]:
                yield replay

    def worst_first(self, replay: Replay) -> Replay:
        """Order a replay's roundings by how far each alone would move the answer."""

        def harm(slip: RoundedResult) -> Number:
            is_root = slip.subject not in self.right
            subject = slip.subject._replace(kind="Var") if is_root else slip.subject  # type: ignore[call-arg]
            alone = self._replay(RoundingScope(frozenset([subject]), is_root), replay.precision)
            right = self.right[self.result.subject]
            return arithmetic.magnitude(arithmetic.subtract(alone.value, right)) if alone else 0

        if len(replay.slips) * self.size > _MOST_WORK:
            return replay
        return replay._replace(slips=tuple(sorted(replay.slips, key=harm, reverse=True)))

    def _reach(self, precision: Precision) -> int:
        """The power of ten by which this rounding could move the answer, at a generous guess."""
        least, most = self._powers
        relative = -precision.size - (least if precision.places else -1)
        return relative + most + _AMPLIFIED

    @cached_property
    def _powers(self) -> tuple[int, int]:
        """Those of the least and the greatest result."""
        values = (value for value in self.right.values() if is_number(value) and value)
        powers = [_power_of(value) for value in values] or [0]
        return min(powers), max(powers)

    @staticmethod
    def _precisions(digits: int) -> list[Precision]:
        """People keep about as many digits on the way as they give at the end."""
        both = [Precision(n, True, False) for n in _PLACES]
        both += [Precision(n, False, False) for n in _DIGITS]
        return sorted(both, key=lambda precision: abs(precision.size - digits))

    @cached_property
    def _scopes(self) -> tuple[list[RoundingScope], list[RoundingScope]]:
        """Whole classes of results, and then smaller sets down to each by itself."""
        steps = [
            step
            for step in self.steps
            if step is not self.result and not (step.rule == GIVEN and step.decimal)
        ]
        found = {step.subject for step in steps}
        moments = {subject for subject in found if _kind(subject) in _MOMENTS}
        chances = found - moments
        factors = {
            step.subject
            for step in steps
            if step.subject in chances and chances.isdisjoint(s.subject for s in step.inputs)
        }
        by_rule: dict[Rule, set[Expr]] = {}
        for step in steps:
            by_rule.setdefault(step.rule, set()).add(step.subject)
        last = found.intersection(step.subject for step in self.result.inputs)
        each = [*(step.subject for step in steps), *self.terms]
        broad = [RoundingScope(frozenset(some)) for some in (each, factors)]
        broad += [RoundingScope(frozenset([*last, *terms_of(self.result)]), afresh=True)]
        narrow = [
            RoundingScope(frozenset(s)) for s in (last, self.terms, moments, *by_rule.values())
        ]
        if variances := frozenset(s for s in moments if _kind(s) == "Var"):
            narrow += [
                RoundingScope(some, True) for some in (variances, variances | moments | factors)
            ]
        if len(each) <= _MOST_SINGLED_OUT:
            narrow += [RoundingScope(frozenset([subject])) for subject in each]
        scopes = [scope for scope in dict.fromkeys(broad + narrow) if scope.subjects]
        return [s for s in scopes if s in broad], [s for s in scopes if s not in broad]

    def _replay(self, scope: RoundingScope, precision: Precision) -> Replay | None:
        values: dict[Expr, Any] = {}
        slips: dict[Expr, RoundedResult] = {}

        def settle(part: Expr, value: Any) -> Any:
            # A whole number is a count, which nobody rounds.
            if part not in scope.subjects or not is_number(value) or type(value) is int:
                return value
            subject, right = part, self.right[part]
            value = right if scope.afresh else value
            if is_root := scope.roots and type(part) is Measure and part.kind == "Var":
                subject = part._replace(kind="SD")
                right, value = (arithmetic.sqrt(max(v, 0)) for v in (right, value))
            used = precision(value)
            if used != value:
                slips[subject] = RoundedResult(subject, right, used)
            kept = exact(used) if abs(used.adjusted()) < _LONGEST else used
            values[part] = arithmetic.multiply(kept, kept) if is_root else kept
            return values[part]

        for step in self.steps:
            value = self.right[step.subject]
            if step.formula is not None and self._is_touched(step, scope, values):
                value = values[step.subject] = self._evaluate(step.formula, values, settle)
            settle(step.subject, value)
        if not slips or not all(_is_credible(slip, precision) for slip in slips.values()):
            return None
        if not is_number(values.get(self.result.subject)):
            return None
        return Replay(self.result, precision, tuple(slips.values()), values, self.right)

    def _is_touched(self, step: Step, scope: RoundingScope, values: Mapping[Expr, Value]) -> bool:
        changed = any(earlier.subject in values for earlier in step.inputs)
        return changed or not scope.subjects.isdisjoint(self._terms_of[step])

    def _evaluate(self, expr: Expr, values: Mapping[Expr, Value], settle: Any) -> Value:
        if type(expr) is Const:
            return _approximate_if_huge(expr.value)
        if type(expr) is not Op:
            return values.get(expr, self.right[expr])
        value = _approximate_if_huge(
            apply(expr.op, [self._evaluate(arg, values, settle) for arg in expr.args])
        )
        return settle(expr, value) if expr.op in self._term_signs and expr in self.terms else value
