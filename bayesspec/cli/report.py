"""`bayesspec report`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from bayesspec.check.verdicts import Verdict, check_file
from bayesspec.cli.check import summary
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import harmless, painted, progress
from bayesspec.errors import SpecError, UsageError
from bayesspec.report.document import Edition
from bayesspec.report.handout import Handout
from bayesspec.report.index import described
from bayesspec.report.publishing import Publisher, edition_stem
from bayesspec.report.worksheet import file_stem, worksheet
from bayesspec.spec.finding import Found


def run(arguments: Namespace) -> int:
    return _Report(arguments).run()


class _Report:
    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.specs, self.allowed = named_specs(arguments), allowed_folders(arguments)
        self.editions: list[Edition] = list(dict.fromkeys(arguments.edition or ["solution"]))
        formats = list(dict.fromkeys(arguments.format or ["md", "html"]))
        self.publisher = Publisher(arguments.out, formats, arguments.templates, arguments.check)
        self.statuses: list[str] = []
        self.complaints: list[str] = []

    def run(self) -> int:
        if self.arguments.worksheet is None:
            self._each_by_itself()
        else:
            self._bound_together(self.arguments.worksheet)
        for complaint in dict.fromkeys(self.complaints):
            print(complaint, file=sys.stderr)
        self._say_what_changed()
        is_stale = self.arguments.check and bool(self.publisher.changed)
        return max(exit_status(self.statuses), int(is_stale))

    def _each_by_itself(self) -> None:
        publisher = self.publisher
        publisher.catalogue.add(self.specs)
        for found in progress(self.specs, "specs"):
            verdict = self._checked(found)
            entry = described(publisher.catalogue[found], found, verdict)
            publisher.catalogue.update(entry)
            with self._going_on():
                if verdict.status in ("failed", "error"):
                    publisher.withdraw(entry.stem)
                    continue
                handout = Handout(verdict, self.arguments.lang)
                for edition in self.editions:
                    publisher.publish(edition_stem(entry.stem, edition), handout.document(edition))
        with self._going_on():
            publisher.finish(self.arguments.lang)

    def _bound_together(self, title: str) -> None:
        verdicts = [self._checked(found) for found in progress(self.specs, "specs")]
        stem = file_stem(title)
        taken = {"index", *(e.stem.casefold() for e in self.publisher.catalogue.entries.values())}
        stem = f"{stem}.worksheet" if stem in taken else stem
        if exit_status(self.statuses):
            self.publisher.withdraw(stem)
            return
        handouts = [Handout(verdict, self.arguments.lang) for verdict in verdicts]
        for edition in self.editions:
            self.publisher.publish(edition_stem(stem, edition), worksheet(title, handouts, edition))

    def _checked(self, found: Found) -> Verdict:
        verdict = check_file(found.path, self.allowed)
        self.statuses.append(verdict.status)
        if verdict.status in ("failed", "error"):
            self.complaints.append(f"{summary(verdict)}\n  So it gets no handout.")
        return verdict

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """One handout that cannot be made never stops the others."""
        try:
            yield
        except (SpecError, UsageError) as failure:
            self.statuses.append("error")
            prefix = "bayesspec: " if isinstance(failure, UsageError) else ""
            self.complaints.append(harmless(f"{prefix}{failure}"))

    def _say_what_changed(self) -> None:
        publisher, folder = self.publisher, harmless(str(self.arguments.out))
        if not self.arguments.check:
            names = [name for name in publisher.published if not name.startswith("index.")]
            listed = f": {harmless(', '.join(names))}" if 0 < len(names) <= 6 else ""
            print(f"{len(names)} file{'' if len(names) == 1 else 's'} in {folder}{listed}")
            return
        for path in publisher.changed:
            print(f"{painted('stale', 'failed')} {harmless(str(path))}")
        remedy = "run the same command without --check"
        print(
            f"{folder} is out of date; {remedy}" if publisher.changed else f"{folder} is up to date"
        )
