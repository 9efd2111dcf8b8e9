"""The forms of a paper, each with one variant of every problem. A spec is a paper of one."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from bayesspec.check.sheets import combined
from bayesspec.check.verdicts import Verdict
from bayesspec.core.errors import UsageError
from bayesspec.language import Message
from bayesspec.variants.family import (
    Count,
    Variant,
    VariantCheck,
    VariantFamily,
    can_vary,
    check_of_one,
    check_variants,
)
from bayesspec.variants.forms import FormCodes


class Form(NamedTuple):
    """The base problems have no `code`. A problem that does not vary is its own variant."""

    code: str
    variants: tuple[Variant, ...]

    def verdict(self, base: Verdict) -> Verdict:
        parts = [variant.verdict for variant in self.variants]
        return combined(base, parts) if base.sheet else parts[0]


def unvaried(base: Verdict) -> Form:
    return Form("", tuple(Variant(0, "", {}, each) for each in base.problems))


class Forms:
    def __init__(self, base: Verdict) -> None:
        self.base = base
        self._families = {n: VariantFamily(v) for n, v in enumerate(base.problems) if can_vary(v)}
        self._codes = FormCodes([family.space for family in self._families.values()])
        self.unvaried = unvaried(base)
        self._kept: dict[tuple[int, int], Variant] = {}

    @property
    def vary(self) -> bool:
        return bool(self._families)

    def _form(self, varied: dict[int, Variant]) -> Form:
        if not varied:
            return self.unvaried
        variants = (varied.get(n, fixed) for n, fixed in enumerate(self.unvaried.variants))
        return Form(self._codes.code([each.number for each in varied.values()]), tuple(variants))

    def numbers(self, code: str) -> dict[int, int]:
        """The variant that a code gives each problem that varies, by the problem's position."""
        if not self.vary:
            raise UsageError(Message("variants.no-form-codes", path=self.base.path))
        return dict(zip(self._families, self._codes.indices(code, self.base.problems), strict=True))

    def variant(self, position: int, number: int) -> Variant:
        return self._kept.get((position, number)) or self._families[position].numbered(number)

    def named(self, code: str) -> Form:
        return self._form({n: self.variant(n, number) for n, number in self.numbers(code).items()})

    def lacks_stamp(self, code: str) -> bool:
        return self._codes.lacks_stamp(code)

    def codes(self, count: Count, seed: int) -> tuple[VariantCheck, list[str]]:
        """Different forms to hand out. The nth has each problem's nth variant, or begins again."""
        outcomes = [
            check_variants(each, count, seed, keep=True) if can_vary(each) else VariantCheck(each)
            for each in self.base.problems
        ]
        self._kept = {(n, v.number): v for n, each in enumerate(outcomes) for v in each.variants}
        drawn = [each.numbers for each in outcomes if each.numbers]
        codes = [
            self._codes.code([numbers[position % len(numbers)] for numbers in drawn])
            for position in range(max(map(len, drawn), default=0))
        ]
        return _together(self.base, outcomes), codes

    def drawn(self, count: Count, seed: int) -> tuple[VariantCheck, list[Form]]:
        outcome, codes = self.codes(count, seed)
        return outcome, list(map(self.named, codes))

    def checked(self, form: Form) -> VariantCheck:
        pairs = zip(self.base.problems, form.variants, strict=True)
        return _together(self.base, [check_of_one(*pair) for pair in pairs])


def check_forms(base: Verdict, count: Count, seed: int) -> VariantCheck:
    """Check so many variants of a spec, or of each problem of a sheet."""
    if base.status == "error":
        return VariantCheck(base)
    return _together(base, [check_variants(each, count, seed) for each in base.problems])


def _together(base: Verdict, outcomes: Sequence[VariantCheck]) -> VariantCheck:
    """A sheet counts its forms, and the variants of its problems that fail."""
    if not base.sheet:
        return outcomes[0]
    varying = [each for each in outcomes if can_vary(each.verdict)] or outcomes
    possible = [each.possible for each in varying]
    return VariantCheck(
        combined(base, (each.verdict for each in outcomes)),
        checked=max(each.checked for each in varying),
        failed=sum(each.failed for each in varying),
        possible=None if None in possible else prod(size or 0 for size in possible),
        failures=tuple(failure for each in varying for failure in each.failures),
        with_expect=max(each.with_expect for each in varying),
    )
