"""The forms that `--variants` and `--form` ask for, checked."""

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bayesspec.check.verdicts import Verdict
from bayesspec.cli.terminal import note
from bayesspec.core import limits
from bayesspec.core.errors import SpecError, UsageError
from bayesspec.document import Extent
from bayesspec.handout.paper import Paper, Papers
from bayesspec.language import Language, Message
from bayesspec.variants.family import Count, VariantCheck
from bayesspec.variants.sheets import Form, Forms

if TYPE_CHECKING:
    from bayesspec.datasets.gradebook.roster import Student


class RereadingDealer:
    """The papers of a spec or sheet. A process that starts afresh reads it again, by `check`."""

    def __init__(self, check: Callable[[], Verdict], arguments: Namespace) -> None:
        self._check, self._arguments = check, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return RereadingDealer, (self._check, self._arguments)

    @cached_property
    def verdict(self) -> Verdict:
        return self._check()

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.verdict)

    @cached_property
    def papers(self) -> Papers:
        arguments = self._arguments
        if self.verdict.status == "error":  # it was spoiled while the others worked
            raise SpecError(*self.verdict.faults)
        extent: Extent = getattr(arguments, "detail", "full")
        return Papers(self.verdict, arguments.lang, arguments.choices, extent)

    def __call__(self, form: str, student: "Student | None" = None) -> Paper:
        return self.papers.of(self.forms.named(form) if form else self.forms.unvaried, student)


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
