"""The variants that `--variants` and `--form` ask for, checked."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from bayesspec.check.verdicts import Verdict
from bayesspec.core import limits
from bayesspec.core.errors import UsageError
from bayesspec.variants.family import (
    VariantCheck,
    VariantFamily,
    can_vary,
    check_of_one,
    check_variants,
)
from bayesspec.variants.forms import FormCodes


def checked_variants(verdicts: Sequence[Verdict], arguments: Namespace) -> list[VariantCheck]:
    """For the problems of one sheet. One that does not vary, or does not hold, has no variants."""
    form, count = getattr(arguments, "form", None), arguments.variants
    if any(verdict.status in ("failed", "error") for verdict in verdicts):
        return list(map(VariantCheck, verdicts))
    if form is not None:
        return _by_form(verdicts, form)
    _require_few(0 if count in (None, "all") else count)
    found = [
        check_variants(verdict, count, arguments.seed, keep=True)
        if count and can_vary(verdict)
        else VariantCheck(verdict)
        for verdict in verdicts
    ]
    _require_few(max(each.checked for each in found))
    return found


def _require_few(count: int) -> None:
    if count > limits.SHEETS:
        raise UsageError(f"at most {limits.SHEETS:,} variants can be handed out; ask for fewer")


def _by_form(verdicts: Sequence[Verdict], code: str) -> list[VariantCheck]:
    families = {
        n: VariantFamily(verdict) for n, verdict in enumerate(verdicts) if can_vary(verdict)
    }
    if not families:
        raise UsageError(f"{verdicts[0].path} has no parameters that vary; leave out --form")
    codes = FormCodes([family.space for family in families.values()])
    indices = codes.indices(code, verdicts)
    note_if_unstamped(code, codes.code(indices))
    found = list(map(VariantCheck, verdicts))
    for (n, family), index in zip(families.items(), indices, strict=True):
        found[n] = check_of_one(verdicts[n], family.numbered(index))
    return found


def note_if_unstamped(typed: str, form: str) -> None:
    if sum(map(str.isalnum, typed)) == sum(map(str.isalnum, form)):
        note = f"note: {form} has no stamp, so a change to the model since it was printed is unseen"
        letters = "On a sheet printed with none, any options differ: mark by each answer's value"
        print(f"{note}.\n  {letters}, not its letter.", file=sys.stderr)
