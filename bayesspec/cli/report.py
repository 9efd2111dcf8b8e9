"""`bayesspec report`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bayesspec.check.variants import Survey
from bayesspec.check.verdicts import Verdict, check_file
from bayesspec.cli.check import survey_summary
from bayesspec.cli.forms import surveys
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import harmless, painted, progress
from bayesspec.errors import SpecError, UsageError
from bayesspec.report.document import Edition
from bayesspec.report.index import described, described_worksheet
from bayesspec.report.publishing import EDITIONS, Publisher
from bayesspec.report.sheets import Sheets
from bayesspec.report.worksheet import file_stem


def run(arguments: Namespace) -> int:
    return _Report(arguments).run()


class _Report:
    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        self.specs, self.allowed = named_specs(arguments), allowed_folders(arguments)
        if arguments.form is not None and arguments.variants:
            raise UsageError("--form makes one sheet again, and --variants a set; give one of them")
        usual = EDITIONS if arguments.variants or arguments.form else EDITIONS[:1]
        self.editions: list[Edition] = list(dict.fromkeys(arguments.edition or usual))
        formats = list(dict.fromkeys(arguments.format or ["md", "html"]))
        self.publisher = Publisher(arguments.out, formats, arguments.templates, arguments.check)
        self.statuses: list[str] = []
        self.complaints: list[str] = []

    def run(self) -> int:
        if self.arguments.worksheet is None:
            self._each_by_itself()
        else:
            self._bound_together(self.arguments.worksheet)
        with self._going_on():
            self.publisher.finish(self.arguments.lang)
        for complaint in dict.fromkeys(self.complaints):
            print(complaint, file=sys.stderr)
        self._say_what_changed()
        is_stale = self.arguments.check and bool(self.publisher.changed)
        return max(exit_status(self.statuses), int(is_stale))

    def _each_by_itself(self) -> None:
        catalogue = self.publisher.catalogue
        catalogue.add(self.specs)
        for found in progress(self.specs, "specs"):
            verdict = check_file(found.path, self.allowed)
            catalogue.update(entry := described(catalogue[found], found, verdict))
            with self._going_on():
                (survey,) = self._surveyed([verdict])
                if survey.failed:
                    catalogue.update(entry._replace(status="failed"))
                self._publish(entry.stem, [survey], None)

    def _bound_together(self, title: str) -> None:
        catalogue = self.publisher.catalogue
        specs = progress(self.specs, "specs")
        checked = self._surveyed([check_file(found.path, self.allowed) for found in specs])
        entry = catalogue.worksheet(file_stem(title))
        catalogue.update(described_worksheet(entry, title, [each.verdict for each in checked]))
        self._publish(entry.stem, checked, title)

    def _surveyed(self, verdicts: Sequence[Verdict]) -> list[Survey]:
        checked = surveys(verdicts, self.arguments)
        for survey in checked:
            self.statuses.append(survey.verdict.status)
            if survey.verdict.status in ("failed", "error"):
                self.complaints.append(f"{survey_summary(survey)}\n  So it gets no handout.")
        return checked

    def _publish(self, stem: str, checked: Sequence[Survey], title: str | None) -> None:
        publisher, arguments = self.publisher, self.arguments
        if exit_status(survey.verdict.status for survey in checked):
            publisher.withdraw(stem)
            return
        sheets = Sheets(checked, title, arguments.lang, arguments.choices)
        if not sheets.different:
            if arguments.variants:
                self._remark(f"nothing in {stem} varies, so one sheet serves everyone")
            publisher.publish_sheet(stem, sheets.base, self.editions)
        elif arguments.form is not None:
            sheet = sheets.at(0)
            publisher.publish_sheet(f"{stem}.form-{sheet.form}", sheet, self.editions)
        else:
            count = sheets.different if arguments.variants == "all" else arguments.variants
            if count > sheets.different:
                self._remark(f"{stem} has only {sheets.different:,} variants, so they repeat")
            each = map(sheets.at, progress(range(count), "sheets"))
            publisher.publish_set(stem, sheets.base, each, self.editions)

    def _remark(self, text: str) -> None:
        self.complaints.append(harmless(f"note: {text}"))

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
