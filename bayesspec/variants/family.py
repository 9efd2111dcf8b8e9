"""A spec's variants: drawn in a seed's order, counted, and checked."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product
from math import prod
from time import monotonic
from typing import Literal, NamedTuple, cast

from bayesspec.check.requirements import KEY, Requirements
from bayesspec.check.verdicts import QuestionVerdict, Verdict, check_problem
from bayesspec.core import limits
from bayesspec.core.errors import SpecError, UsageError, error
from bayesspec.language import Message
from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import Const
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.parameter_space import varies, words
from bayesspec.variants.forms import FormCodes, StableRandom

Count = int | Literal["all"]
# Fewer variants are solved in about the time that it takes to load the algebra.
_WORTH_A_PROOF = 200


class Proved(NamedTuple):
    """What is known of a combination without solving it: it passes, if `require` allows it."""

    allows_values: bool
    allows_problem: bool = False
    has_expect: bool = False


class Candidate(NamedTuple):
    """A combination that `require` does not rule out, as a problem or as why it is none."""

    number: int
    values: Mapping[str, Const]
    problem: BuiltProblem | SpecError


class Variant(NamedTuple):
    """`undefined` are the questions that have an answer in the base problem, and none here."""

    number: int
    form: str
    values: Mapping[str, Const]
    verdict: Verdict
    undefined: tuple[QuestionVerdict, ...] = ()

    @property
    def failed(self) -> bool:
        return self.verdict.status in ("failed", "error") or bool(self.undefined)


class VariantCheck(NamedTuple):
    """What checking some variants found. `verdict` is the base problem's, with their status.

    Of those `checked`, only those `with_expect` had an answer of the author's to meet. Those
    to hand out have their `numbers`, and the first of them are kept whole, as `variants`.
    """

    verdict: Verdict
    checked: int = 0
    failed: int = 0
    possible: int | None = 0
    failures: tuple[Variant, ...] = ()
    variants: tuple[Variant, ...] = ()
    with_expect: int = 0
    numbers: tuple[int, ...] = ()


def can_vary(verdict: Verdict) -> bool:
    """Whether the base problem is sound, and has parameters that vary."""
    problem = verdict.problem
    return bool(problem and not verdict.faults and any(map(varies, problem.spec.params.values())))


class VariantFamily:
    """The variants of a base problem that `can_vary`."""

    def __init__(self, base: Verdict) -> None:
        assert base.source and base.problem
        self.base, self.source, self.problem = base, base.source, base.problem
        self.requirements = Requirements(base.problem)
        self.space = self.requirements.space
        self.codes = FormCodes([self.space])

    def candidate(self, number: int) -> Candidate | None:
        values = self.space.at(number)
        return self._built(number, values) if self.requirements.allow_values(values) else None

    def _built(self, number: int, values: Mapping[str, Const]) -> Candidate | None:
        try:
            problem = self.problem.varied(values)
            is_allowed = self.requirements.allow_problem(problem)
        except SpecError as failure:
            return Candidate(number, values, failure)
        return Candidate(number, values, problem) if is_allowed else None

    def drawn(self, count: Count, seed: int) -> Iterator[Candidate]:
        """Draw `count` different candidates in the seed's order, or all that there are."""
        return cast(Iterator[Candidate], self.sifted(count, seed, proving=False))

    def sifted(self, count: Count, seed: int, proving: bool) -> Iterator[Candidate | Proved]:
        """The same, but when `proving`, one that is sure to pass is not built."""
        most = self.space.size if count == "all" else min(count, self.space.size)
        if most > limits.VARIANTS:
            excess = limits.too_large(Message("variants.variants"), limits.VARIANTS)
            raise self._placed(excess.at(("params",)))
        prove = self._prover() if proving and most >= _WORTH_A_PROOF else None
        return islice(self._in_order(seed, prove), None if count == "all" else count)

    def _prover(self) -> Callable[[int], Proved | None] | None:
        from bayesspec.variants.open_parameters import open_parameters

        if not (names := open_parameters(self.base)):
            return None
        from bayesspec.variants.proofs import Proofs

        return Proofs(self.space, names, self._proved).verdict

    def _proved(self, formulas: Mapping[str, Const]) -> Proved | None:
        """A failure is never proved: each is solved, and so can be shown with its numbers."""
        if not self.requirements.allow_values(formulas):
            return Proved(False)
        if not (candidate := self._built(0, formulas)):
            return Proved(True)
        variant = self.checked(candidate)
        return None if variant.failed else Proved(True, True, variant.verdict.has_expect)

    def _in_order(
        self, seed: int, prove: Callable[[int], Proved | None] | None
    ) -> Iterator[Candidate | Proved]:
        found, effort = 0, _Effort()
        for tried, number in enumerate(StableRandom(str(seed)).order(self.space.size)):
            if effort.is_spent() and not (found and self.space.size <= limits.VARIANTS):
                share = Message("variants.only", found=found) if found else Message("variants.none")
                raise self._too_strict(Message("variants.of-those-tried", share=share, tried=tried))
            candidate: Candidate | Proved | None
            if prove and (proved := prove(number)):
                is_allowed = proved.allows_values
                candidate = proved if proved.allows_problem else None
            else:
                is_allowed = self.requirements.allow_values(values := self.space.at(number))
                candidate = self._built(number, values) if is_allowed else None
            effort.spend(built=is_allowed)
            if candidate:
                yield candidate
                found, effort = found + 1, _Effort()
        if not found:
            raise self._too_strict(Message("variants.none-of-all", size=self.space.size))

    def _too_strict(self, share: Message) -> SpecError:
        remedy = Message("variants.loosen")
        return self._placed(
            error("schema", Message("variants.too-strict", share=share, remedy=remedy), KEY)
        )

    def _placed(self, failure: SpecError) -> SpecError:
        return SpecError(*map(self.source.place, failure.faults))

    def possible(self) -> int | None:
        """How many satisfy `require`, unless that takes too long to find."""
        requirements, axes = self.requirements, self.space.axes
        names = self._deciding()
        size = prod(axes[name].size for name in names)
        if size > (limits.PROBLEMS_TRIED if requirements.modelled else limits.VARIANTS):
            return None
        count, effort, others = 0, _Effort(), self.space.at(0)
        for positions in product(*(range(axes[name].size) for name in names)):
            if effort.is_spent():
                return None
            values = others | {n: axes[n].at(p) for n, p in zip(names, positions, strict=True)}
            if requirements.allow_values(values):
                count += not requirements.modelled or self._built(0, values) is not None
        return count * (self.space.size // size)

    def _deciding(self) -> list[str]:
        """The varying parameters on which `require` depends."""
        named = {
            word
            for text in self.requirements.texts
            for word in words(text, [*self.source.spec.params, *self.source.spec.define])
        }
        if self.requirements.modelled or named & self.source.spec.define.keys():
            return list(self.space.axes)
        return sorted({name for word in named for name in self.space.sources.get(word, ())})

    def checked(self, candidate: Candidate) -> Variant:
        number, values, problem = candidate
        source, form = self.source, self.codes.code([number])
        if isinstance(problem, SpecError):
            faults = self._placed(problem).faults
            return Variant(number, form, values, Verdict(source.path, "error", faults, (), source))
        verdict = check_problem(source, problem)
        undefined = tuple(
            question
            for question, base in zip(verdict.questions, self.base.questions, strict=True)
            if _is_undefined(question) and not _is_undefined(base)
        )
        return Variant(number, form, values, verdict, undefined)

    def numbered(self, number: int) -> Variant:
        if candidate := self.candidate(number):
            return self.checked(candidate)
        raise UsageError(Message("variants.form-not-allowed", path=self.source.path))


def _is_undefined(question: QuestionVerdict) -> bool:
    return bool(question.solved and question.solved.value is UNDEFINED)


class _Effort:
    """What may be spent on `require` with nothing to show for it."""

    def __init__(self) -> None:
        self.tried = self.built = 0
        self.deadline = monotonic() + limits.SEARCH_SECONDS

    def spend(self, built: bool) -> None:
        self.tried += 1
        self.built += built

    def is_spent(self) -> bool:
        is_late = monotonic() > self.deadline
        return is_late or self.tried >= limits.VARIANTS or self.built >= limits.PROBLEMS_TRIED


def check_variants(base: Verdict, count: Count, seed: int, keep: bool = False) -> VariantCheck:
    """Check so many variants.

    To hand them out, `keep` them: then they are not counted, and failing to draw them is raised.
    """
    if base.status == "error":
        return VariantCheck(base)
    if not can_vary(base):
        return VariantCheck(
            base, 1, int(base.status == "failed"), 1, with_expect=int(base.has_expect)
        )
    family = VariantFamily(base)
    checked = failed = with_expect = 0
    failures: list[Variant] = []
    kept: list[Variant] = []
    numbers: list[int] = []
    try:
        for candidate in family.sifted(count, seed, proving=not keep):
            if isinstance(candidate, Proved):
                checked, with_expect = checked + 1, with_expect + candidate.has_expect
                continue
            variant = family.checked(candidate)
            checked, failed = checked + 1, failed + variant.failed
            with_expect += variant.verdict.has_expect
            if variant.failed and failed <= limits.FAILURES_KEPT:
                failures.append(variant)
            if keep:
                kept += [variant] if checked <= limits.VARIANTS_KEPT else []
                numbers.append(variant.number)
    except SpecError as failure:
        if keep:
            raise
        broken = base._replace(status="error", faults=failure.faults)
        return VariantCheck(broken, checked, failed, with_expect=with_expect)
    saw_all = count == "all" or checked < count
    possible = checked if saw_all else None if keep else family.possible()
    verdict = base._replace(status="failed") if failed else base
    return VariantCheck(
        verdict,
        checked,
        failed,
        possible,
        tuple(failures),
        tuple(kept),
        with_expect,
        tuple(numbers),
    )


def check_of_one(base: Verdict, variant: Variant) -> VariantCheck:
    verdict = base._replace(status="failed") if variant.failed else base
    failures, with_expect = (variant,) if variant.failed else (), int(variant.verdict.has_expect)
    return VariantCheck(verdict, 1, len(failures), None, failures, (variant,), with_expect)
