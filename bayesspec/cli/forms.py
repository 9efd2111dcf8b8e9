"""The forms that `--variants` and `--form` ask for, checked."""

import sys
from argparse import Namespace

from bayesspec.cli.terminal import note
from bayesspec.core import limits
from bayesspec.core.errors import UsageError
from bayesspec.language import Language, Message
from bayesspec.variants.family import Count, VariantCheck
from bayesspec.variants.sheets import Form, Forms


def checked_forms(
    forms: Forms, count: Count | None, arguments: Namespace
) -> tuple[VariantCheck, list[str]]:
    """The check, and the form codes. A spec or sheet that is fixed, or that fails, has none."""
    base, code = forms.base, getattr(arguments, "form", None)
    if base.status in ("failed", "error") or (code is None and not count):
        return VariantCheck(base), []
    if code is None:
        _require_few(count if isinstance(count, int) else 0)
        outcome, drawn = forms.codes(count or "all", arguments.seed)
        _require_few(len(drawn))
        return outcome, drawn
    if not forms.vary:
        raise UsageError(Message("command.no-form", path=base.path))
    form = named_form(forms, code, arguments.lang)
    return forms.checked(form), [form.code]


def _require_few(count: int) -> None:
    if count > limits.SHEETS:
        raise UsageError(Message("command.most-sheets", sheets=limits.SHEETS))


def named_form(forms: Forms, code: str, language: Language | None) -> Form:
    form = forms.named(code)
    if forms.lacks_stamp(code):
        print(note(Message("command.unstamped", form=form.code), language), file=sys.stderr)
    return form
