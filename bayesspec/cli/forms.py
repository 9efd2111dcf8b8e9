"""The variants that `--variants` and `--form` ask for, checked."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from bayesspec.check.verdicts import Verdict
from bayesspec.cli.terminal import note
from bayesspec.core import limits
from bayesspec.core.errors import UsageError
from bayesspec.language import Language, Message
from bayesspec.variants.family import (
    VariantCheck,
    VariantFamily,
    can_vary,
    check_of_one,
    check_variants,
)
from bayesspec.variants.forms import FormCodes


def checked_variants(verdicts: Sequence[Verdict], arguments: Namespace) -> list[VariantCheck]:
    """Check the variants of one sheet's problems. A fixed or failing problem has none."""
    form, count = getattr(arguments, "form", None), arguments.variants
    if any(verdict.status in ("failed", "error") for verdict in verdicts):
        return list(map(VariantCheck, verdicts))
    if form is not None:
        return _by_form(verdicts, form, arguments.lang)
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
        raise UsageError(Message("command.most-sheets", sheets=limits.SHEETS))


def _by_form(
    verdicts: Sequence[Verdict], code: str, language: Language | None
) -> list[VariantCheck]:
    families = {
        n: VariantFamily(verdict) for n, verdict in enumerate(verdicts) if can_vary(verdict)
    }
    if not families:
        raise UsageError(Message("command.no-form", path=verdicts[0].path))
    codes = FormCodes([family.space for family in families.values()])
    indices = codes.indices(code, verdicts)
    note_if_unstamped(code, codes.code(indices), language)
    found = list(map(VariantCheck, verdicts))
    for (n, family), index in zip(families.items(), indices, strict=True):
        found[n] = check_of_one(verdicts[n], family.numbered(index))
    return found


def note_if_unstamped(typed: str, form: str, language: Language | None) -> None:
    if sum(map(str.isalnum, typed)) == sum(map(str.isalnum, form)):
        print(note(Message("command.unstamped", form=form), language), file=sys.stderr)
