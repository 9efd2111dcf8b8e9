"""`bayesspec export`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

from bayesspec.check.sheets import check_path
from bayesspec.cli.check import variants_summary
from bayesspec.cli.forms import RereadingDealer, checked_forms
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs, without_repeats
from bayesspec.cli.terminal import note, progress
from bayesspec.core.errors import SpecError, UsageError
from bayesspec.core.text import harmless
from bayesspec.formats.banks.items import QuizSite, Topic, topic
from bayesspec.formats.banks.markup import unique
from bayesspec.handout.handout import Handout
from bayesspec.language import DEFAULT, Message
from bayesspec.publish import output
from bayesspec.spec.finding import SpecPath
from bayesspec.spec.loader import Source


def run(arguments: Namespace) -> int:
    return _Export(arguments).run()


class _VariantHandouts(Sequence[Handout]):
    """Those of the problem at one `position`, each made by whichever process asks for it."""

    def __init__(self, dealer: RereadingDealer, position: int, numbers: Sequence[int]) -> None:
        self._dealer, self._position, self._numbers = dealer, position, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        variant = self._dealer.forms.variant(self._position, self._numbers[index])
        return self._dealer.papers.handout(self._position, variant)


class _Export:
    def __init__(self, arguments: Namespace) -> None:
        self.arguments, self.allowed = arguments, allowed_folders(arguments)
        self.site: QuizSite = import_module(f"bayesspec.formats.banks.{arguments.to}").SITE
        self.language = arguments.lang or DEFAULT
        self.topics: dict[str, Topic] = {}
        self.statuses: list[str] = []
        self.remarks: list[str] = []

    def run(self) -> int:
        specs = without_repeats(named_specs(self.arguments), self.arguments)
        for found in progress(specs, "specs"):
            try:
                self._add(found)
            except SpecError as failure:
                self.statuses.append("error")
                self.remarks.append(self._not_exported(harmless(str(failure))))
        if self.topics and (advice := self.site.advice()):
            self._remark(advice)
        for remark in self.remarks:
            print(remark, file=sys.stderr)
        if not self.topics:
            print(
                "bayesspec:",
                Message("command.nothing-exported").say(self.language),
                file=sys.stderr,
            )
            return exit_status(self.statuses) or 2
        self._write(list(self.topics.values()))
        return exit_status(self.statuses)

    def _add(self, found: SpecPath) -> None:
        arguments = self.arguments
        check = partial(check_path, found.path, self.allowed, arguments.lang)
        dealer = RereadingDealer(check, arguments)
        outcome, codes = checked_forms(dealer.forms, arguments.variants, arguments)
        self.statuses.append(outcome.verdict.status)
        if outcome.verdict.status in ("failed", "error"):
            self.remarks.append(self._not_exported(variants_summary(outcome)))
            return
        for n, base in enumerate(dealer.papers.base.handouts):
            numbers = dict.fromkeys(dealer.forms.numbers(code).get(n) for code in codes)
            varied = _VariantHandouts(dealer, n, [each for each in numbers if each is not None])
            self._add_problem(base, varied or [base])

    def _add_problem(self, base: Handout, handouts: Sequence[Handout]) -> None:
        count, path = self.arguments.variants, base.source.path
        if count not in (None, "all") and len(handouts) < count:
            self._remark(Message("command.few-variants", path=path, count=len(handouts)))
        title = unique(base.title, self.topics)
        made = topic(title, handouts, self.site.most_places)
        if len(made.pools) < max(1, len(base.spec.question)):
            self._remark(Message("command.unmarkable", path=path))
        made = self._fitted(made, base.source)
        if made.pools:
            self.topics[title] = made

    def _fitted(self, whole: Topic, source: Source) -> Topic:
        try:
            pools = [
                p._replace(items=[self.site.fitted(i, whole.say) for i in p.items])
                for p in whole.pools
            ]
        except SpecError as failure:
            raise SpecError(*map(source.place, failure.faults)) from None
        if pools != whole.pools:
            self._remark(Message("command.feedback-shortened", path=source.path))
        return whole._replace(pools=pools)

    def _remark(self, text: Message) -> None:
        self.remarks.append(note(text, self.language))

    def _not_exported(self, failure: str) -> str:
        return Message("command.not-exported", failure=failure).say(self.language)

    def _write(self, topics: list[Topic]) -> None:
        path = self.arguments.out
        if path.is_dir():
            raise UsageError(Message("command.out-is-folder", path=path))
        output.write_file(path, self.site.bank(topics))
        items = sum(len(pool.items) for each in topics for pool in each.pools)
        problems = _counted(len(topics), "problem")
        print(f"{_counted(items, 'item')} from {problems} in {harmless(str(path))}")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
