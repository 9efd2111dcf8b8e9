"""`bayesspec report`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from bayesspec.check.verdicts import Verdict, check_file
from bayesspec.cli.check import variants_summary
from bayesspec.cli.forms import checked_variants
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import note, painted, progress
from bayesspec.core.errors import SpecError, UsageError, listing
from bayesspec.core.reading import tidied
from bayesspec.core.text import harmless
from bayesspec.document import EDITIONS
from bayesspec.formats import TEMPLATED
from bayesspec.handout.worksheet import file_stem
from bayesspec.language import DEFAULT, Language, Message
from bayesspec.publish import output
from bayesspec.publish.index import described, described_worksheet
from bayesspec.publish.manifest import ManifestEntry
from bayesspec.publish.publisher import Publisher, PublishRequest
from bayesspec.publish.sheets import Sheets
from bayesspec.spec.finding import SpecPath
from bayesspec.variants.family import VariantCheck


def run(arguments: Namespace) -> int:
    specs = named_specs(arguments)
    if arguments.form is not None and arguments.variants:
        raise UsageError(Message("command.form-or-variants"))
    waiting = note(Message("command.waiting", out=arguments.out), arguments.lang)
    lock = output.locked(arguments.out, lambda: print(waiting, file=sys.stderr))
    with nullcontext() if arguments.check else lock:
        return _Report(arguments, specs).run()


class _Report:
    def __init__(self, arguments: Namespace, specs: Sequence[SpecPath]) -> None:
        self.arguments, self.specs, self.allowed = arguments, specs, allowed_folders(arguments)
        usual = EDITIONS if arguments.variants or arguments.form else EDITIONS[:1]
        request = PublishRequest(
            arguments.out,
            list(dict.fromkeys(arguments.format or TEMPLATED)),
            list(dict.fromkeys(arguments.edition or usual)),
            arguments.lang,
            arguments.templates,
            checking=arguments.check,
            pruning=arguments.prune,
        )
        self.publisher = Publisher(request)
        self.statuses: list[str] = []
        self.complaints: list[str] = []
        if arguments.templates and (others := sorted({*request.formats} - {*TEMPLATED})):
            self._remark(Message("command.templates-only", others=listing(others)))

    def run(self) -> int:
        self.publisher.manifest.note_contents(self.specs)
        try:
            if self.arguments.worksheet is None:
                self._each_by_itself()
            else:
                self._bound_together(tidied(self.arguments.worksheet))
        except KeyboardInterrupt:
            self.publisher.finish(may_prune=False)
            raise
        for failure in self.publisher.finish():
            self._complain(failure, self.arguments.lang or DEFAULT)
        self._remark_on_stale_files()
        for complaint in dict.fromkeys(self.complaints):
            print(complaint, file=sys.stderr)
        self._say_what_changed()
        is_stale = self.arguments.check and bool(self.publisher.changed or self.publisher.stale)
        return max(exit_status(self.statuses), int(is_stale))

    def _each_by_itself(self) -> None:
        manifest = self.publisher.manifest
        manifest.add(self.specs)
        for found in progress(self.specs, "specs"):
            verdict = check_file(found.path, self.allowed, self.arguments.lang)
            self._publish(described(manifest[found], found, verdict), [verdict])

    def _bound_together(self, title: str) -> None:
        verdicts = [
            check_file(found.path, self.allowed, self.arguments.lang)
            for found in progress(self.specs, "specs")
        ]
        entry = self.publisher.manifest.worksheet(title, file_stem(title))
        self._publish(described_worksheet(entry, verdicts), verdicts)

    def _publish(self, entry: ManifestEntry, verdicts: Sequence[Verdict]) -> None:
        """One handout that cannot be made never stops the others."""
        manifest = self.publisher.manifest
        manifest.update(entry)
        language = self.arguments.lang or entry.language
        try:
            checked = checked_variants(verdicts, self.arguments)
            if failing := [s for s in checked if s.verdict.status in ("failed", "error")]:
                self.statuses += [outcome.verdict.status for outcome in failing]
                self.complaints += [
                    Message("command.no-handout", summary=variants_summary(s)).say(language)
                    for s in failing
                ]
                if any(outcome.failed for outcome in failing):
                    manifest.update(entry._replace(status="failed"))
            else:
                self._write(entry, checked)
        except (SpecError, UsageError) as failure:
            self._complain(failure, language)
            if isinstance(failure, SpecError):
                manifest.update(entry._replace(status="error"))

    def _write(self, entry: ManifestEntry, checked: Sequence[VariantCheck]) -> None:
        publisher, arguments = self.publisher, self.arguments
        title = entry.title if entry.is_worksheet else None
        sheets = Sheets(checked, title, arguments.lang, arguments.choices, arguments.detail)
        if not sheets.different:
            if arguments.variants:
                self._remark(Message("command.nothing-varies", stem=entry.stem))
            publisher.publish_sheet(entry, sheets.base, sheets.base)
        elif arguments.form is not None:
            publisher.publish_sheet(entry, sheets.base, sheets.at(0))
        else:
            count = sheets.different if arguments.variants == "all" else arguments.variants
            if count > sheets.different:
                self._remark(
                    Message("command.variants-repeat", stem=entry.stem, different=sheets.different)
                )
            each = map(sheets.at, progress(range(count), "sheets"))
            publisher.publish_set(entry, sheets.base, map(sheets.form, range(count)), each)

    def _remark(self, text: Message) -> None:
        self.complaints.append(note(text, self.arguments.lang))

    def _complain(self, failure: SpecError | UsageError, language: Language) -> None:
        self.statuses.append("error")
        text = (
            f"bayesspec: {failure.text.say(language)}"
            if isinstance(failure, UsageError)
            else str(failure)
        )
        self.complaints.append(harmless(text))

    def _remark_on_stale_files(self) -> None:
        manifest = self.publisher.manifest
        for spec, files in self.publisher.stale.items():
            if self.arguments.prune and not self.arguments.check:
                why = Message("command.edited-kept")
            elif manifest.is_orphan(manifest.entries[spec]):
                why = Message("command.spec-gone", name=Path(spec).name)
            else:
                why = Message("command.changed")
            names = listing((file.name for file in files), most=6)
            self._remark(Message("command.stale", names=names, why=why))

    def _say_what_changed(self) -> None:
        publisher, folder = self.publisher, harmless(str(self.arguments.out))
        if not self.arguments.check:
            print(_counted(publisher.published, f"in {folder}"))
            if publisher.removed:
                print(_counted(publisher.removed, "removed"))
            return
        left = [publisher.folder / f.name for files in publisher.stale.values() for f in files]
        for path in dict.fromkeys([*publisher.changed, *left]):
            print(f"{painted('stale', 'failed')} {harmless(str(path))}")
        remedy = "; run the same command without --check" if publisher.changed else ""
        print(f"{folder} is {'out of' if remedy or left else 'up to'} date{remedy}")


def _counted(names: Sequence[str], words: str) -> str:
    listed = f": {harmless(', '.join(names))}" if 0 < len(names) <= 6 else ""
    return f"{len(names)} file{'' if len(names) == 1 else 's'} {words}{listed}"
