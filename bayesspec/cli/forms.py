"""The variants that `--variants` and `--form` ask for, checked."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from bayesspec import limits
from bayesspec.check.forms import Codes
from bayesspec.check.variants import Family, Survey, can_vary, survey, survey_of_one
from bayesspec.check.verdicts import Verdict
from bayesspec.errors import UsageError


def surveys(verdicts: Sequence[Verdict], arguments: Namespace) -> list[Survey]:
    """For the problems of one sheet. One that does not vary, or does not hold, has no variants."""
    form, count = getattr(arguments, "form", None), arguments.variants
    if any(verdict.status in ("failed", "error") for verdict in verdicts):
        return list(map(Survey, verdicts))
    if form is not None:
        return _by_form(verdicts, form)
    _require_few(0 if count in (None, "all") else count)
    found = [
        survey(verdict, count, arguments.seed, keep=True)
        if count and can_vary(verdict)
        else Survey(verdict)
        for verdict in verdicts
    ]
    _require_few(max(each.checked for each in found))
    return found


def _require_few(count: int) -> None:
    if count > limits.SHEETS:
        raise UsageError(f"at most {limits.SHEETS:,} variants can be handed out; ask for fewer")


def _by_form(verdicts: Sequence[Verdict], code: str) -> list[Survey]:
    families = {n: Family(verdict) for n, verdict in enumerate(verdicts) if can_vary(verdict)}
    if not families:
        raise UsageError(f"{verdicts[0].path} has no parameters that vary; leave out --form")
    codes = Codes([family.space for family in families.values()])
    indices = codes.indices(code, verdicts)
    note_if_unstamped(code, codes.code(indices))
    found = list(map(Survey, verdicts))
    for (n, family), index in zip(families.items(), indices, strict=True):
        found[n] = survey_of_one(verdicts[n], family.numbered(index))
    return found


def note_if_unstamped(typed: str, form: str) -> None:
    if sum(map(str.isalnum, typed)) == sum(map(str.isalnum, form)):
        note = f"note: {form} has no stamp, so a change to the model since it was printed is unseen"
        letters = "On a sheet printed with none, any options differ: mark by each answer's value"
        print(f"{note}.\n  {letters}, not its letter.", file=sys.stderr)
