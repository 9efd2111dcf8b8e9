"""`bayesspec export`."""

import sys
from argparse import Namespace
from importlib import import_module

from bayesspec.check.verdicts import check_file
from bayesspec.cli.check import variants_summary
from bayesspec.cli.forms import checked_variants
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import harmless, progress
from bayesspec.core.errors import SpecError, UsageError
from bayesspec.formats.banks.canvas_text import fitted
from bayesspec.formats.banks.items import Topic, topic
from bayesspec.formats.banks.markup import unique
from bayesspec.handout.handout import Handout
from bayesspec.publish import output
from bayesspec.spec.finding import SpecPath
from bayesspec.spec.loader import Source


def run(arguments: Namespace) -> int:
    return _Export(arguments).run()


class _Export:
    def __init__(self, arguments: Namespace) -> None:
        self.arguments, self.allowed = arguments, allowed_folders(arguments)
        self.site = import_module(f"bayesspec.formats.banks.{arguments.to}")
        self.topics: dict[str, Topic] = {}
        self.statuses: list[str] = []
        self.remarks: list[str] = []

    def run(self) -> int:
        for found in progress(named_specs(self.arguments), "specs"):
            try:
                self._add(found)
            except SpecError as failure:
                self.statuses.append("error")
                self.remarks.append(f"{harmless(str(failure))}\n  So it is not exported.")
        if self.topics and self.arguments.to == "canvas" and not self.site.can_rasterise():
            self._remark(
                'figures are SVG; for PNG, run in bayesspec\'s folder: pip install ".[all]"'
            )
        for remark in self.remarks:
            print(remark, file=sys.stderr)
        if not self.topics:
            print("bayesspec: nothing is exported, and no file is written", file=sys.stderr)
            return exit_status(self.statuses) or 2
        self._write(list(self.topics.values()))
        return exit_status(self.statuses)

    def _add(self, found: SpecPath) -> None:
        arguments = self.arguments
        (outcome,) = checked_variants([check_file(found.path, self.allowed)], arguments)
        self.statuses.append(outcome.verdict.status)
        if outcome.verdict.status in ("failed", "error"):
            self.remarks.append(f"{variants_summary(outcome)}\n  So it is not exported.")
            return
        base = Handout(outcome.verdict, arguments.lang, "", arguments.choices)
        handouts = [
            Handout(variant.verdict, arguments.lang, variant.form, arguments.choices)
            for variant in outcome.variants
        ] or [base]
        if arguments.variants not in (None, "all") and len(handouts) < arguments.variants:
            self._remark(f"{found.path} has only {_counted(len(handouts), 'variant')}")
        title = unique(base.title, self.topics)
        made = topic(title, handouts, self.site.MOST_PLACES)
        if len(made.pools) < max(1, len(base.spec.question)):
            self._remark(f"{found.path}: what has no answer to mark is left out")
        if self.arguments.to == "canvas":
            made = self._fitted(made, base.source)
        if made.pools:
            self.topics[title] = made

    def _fitted(self, whole: Topic, source: Source) -> Topic:
        try:
            pools = [p._replace(items=[fitted(i, whole.say) for i in p.items]) for p in whole.pools]
        except SpecError as failure:
            raise SpecError(*map(source.place, failure.faults)) from None
        if pools != whole.pools:
            self._remark(f"{source.path}: some feedback is shortened, to fit Canvas")
        return whole._replace(pools=pools)

    def _remark(self, text: str) -> None:
        self.remarks.append(harmless(f"note: {text}"))

    def _write(self, topics: list[Topic]) -> None:
        path = self.arguments.out
        if path.is_dir():
            raise UsageError(f"`{path}` is a folder; give --out the name of a file")
        output.write_file(path, self.site.bank(topics))
        items = sum(len(pool.items) for each in topics for pool in each.pools)
        problems = _counted(len(topics), "problem")
        print(f"{_counted(items, 'item')} from {problems} in {harmless(str(path))}")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
