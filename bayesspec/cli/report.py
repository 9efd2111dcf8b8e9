"""`bayesspec report`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from bayesspec.check.sheets import check_path, check_sheet
from bayesspec.check.verdicts import Verdict
from bayesspec.cli.check import variants_summary
from bayesspec.cli.forms import RereadingDealer, checked_forms
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs, without_repeats
from bayesspec.cli.terminal import note, painted, progress
from bayesspec.core import limits
from bayesspec.core.errors import SpecError, UsageError, listing
from bayesspec.core.reading import tidied
from bayesspec.core.text import harmless
from bayesspec.formats import TEMPLATED
from bayesspec.language import DEFAULT, Language, Message
from bayesspec.publish import output
from bayesspec.publish.index import described
from bayesspec.publish.manifest import ManifestEntry
from bayesspec.publish.publisher import Publisher, PublishRequest
from bayesspec.spec.finding import SpecPath

if TYPE_CHECKING:
    from bayesspec.datasets.gradebook.roster import Student


def run(arguments: Namespace) -> int:
    specs = named_specs(arguments)
    if arguments.form is not None and (arguments.variants or arguments.roster):
        raise UsageError(Message("command.form-or-variants"))
    students = _roster(arguments)
    waiting = note(Message("command.waiting", out=arguments.out), arguments.lang)
    lock = output.locked(arguments.out, lambda: print(waiting, file=sys.stderr))
    with nullcontext() if arguments.check else lock:
        return _Report(arguments, specs, students).run()


def _check_worksheet(
    title: str, paths: Sequence[Path], allowed: Sequence[Path], language: Language | None
) -> Verdict:
    from bayesspec.spec.sheet import bound

    return check_sheet(bound(title, paths, allowed), language)


class _Report:
    def __init__(
        self, arguments: Namespace, specs: Sequence[SpecPath], students: "Sequence[Student]"
    ) -> None:
        self.arguments, self.specs, self.allowed = arguments, specs, allowed_folders(arguments)
        self.students = students
        is_set = arguments.variants or arguments.form or self.students
        editions = arguments.edition or (["solution", "student", "key"] if is_set else ["solution"])
        self.has_practice = "practice" in editions
        request = PublishRequest(
            arguments.out,
            list(dict.fromkeys(arguments.format or TEMPLATED)),
            [each for each in dict.fromkeys(editions) if each != "practice"],
            arguments.lang,
            arguments.templates,
            checking=arguments.check,
            pruning=arguments.prune,
            roster=arguments.roster,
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
            check = partial(check_path, found.path, self.allowed, self.arguments.lang)
            dealer = RereadingDealer(check, self.arguments)
            self._publish(described(manifest[found], dealer.verdict, found), dealer)

    def _bound_together(self, title: str) -> None:
        paths = [found.path for found in without_repeats(self.specs, self.arguments)]
        check = partial(_check_worksheet, title, paths, self.allowed, self.arguments.lang)
        dealer = RereadingDealer(check, self.arguments)
        self._publish(described(self.publisher.manifest.worksheet(title), dealer.verdict), dealer)

    def _publish(self, entry: ManifestEntry, dealer: RereadingDealer) -> None:
        """One handout that cannot be made never stops the others."""
        manifest, arguments = self.publisher.manifest, self.arguments
        manifest.update(entry)
        language = arguments.lang or entry.language
        try:
            count = arguments.variants or len(self.students)
            outcome, forms = checked_forms(dealer.forms, count, arguments)
            if outcome.verdict.status in ("failed", "error"):
                self.statuses.append(outcome.verdict.status)
                summary = variants_summary(outcome)
                self.complaints.append(Message("command.no-handout", summary=summary).say(language))
                if outcome.failed:
                    manifest.update(entry._replace(status="failed"))
            else:
                self._write(entry, dealer, forms)
        except (SpecError, UsageError) as failure:
            self._complain(failure, language)
            if isinstance(failure, SpecError):
                manifest.update(entry._replace(status="error"))

    def _write(self, entry: ManifestEntry, dealer: RereadingDealer, forms: Sequence[str]) -> None:
        publisher, arguments, students = self.publisher, self.arguments, self.students
        base = dealer.papers.base
        if arguments.variants and not forms:
            self._remark(Message("command.nothing-varies", stem=entry.stem))
        if self.has_practice:
            # The forms of a roster are the exam's, and are not for practice.
            practised = forms if arguments.variants or arguments.form else []
            if len(practised) > limits.PRACTICE_VARIANTS:
                most = limits.PRACTICE_VARIANTS
                raise UsageError(Message("command.most-practice", variants=most))
            publisher.publish_practice(entry, base, list(map(dealer, practised)))
            entry = publisher.manifest.entries[entry.spec]
        if not publisher.request.editions:
            return
        if arguments.form is not None or not (forms or students):
            publisher.publish_paper(entry, base, dealer(forms[0]) if forms else base)
            return
        count = len(students) or (len(forms) if arguments.variants == "all" else arguments.variants)
        is_as_asked = students and arguments.variants == len(forms)
        if forms and count > len(forms) and not is_as_asked:
            self._remark(Message("command.variants-repeat", stem=entry.stem, different=len(forms)))
        codes = zip(range(count), cycle(forms or [""]))
        dealt = [(code, students[n] if students else None) for n, code in codes]
        shown = partial(progress, unit="sheets")
        for remark in publisher.publish_set(entry, base, dealer, dealt, shown):
            self._remark(remark)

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


def _roster(arguments: Namespace) -> "list[Student]":
    if arguments.roster is None:
        return []
    from bayesspec.datasets.gradebook.roster import read_roster

    try:
        return read_roster(arguments.roster)
    except SpecError as failure:
        raise failure.in_language(arguments.lang or DEFAULT) from None


def _counted(names: Sequence[str], words: str) -> str:
    listed = f": {harmless(', '.join(names))}" if 0 < len(names) <= 6 else ""
    return f"{len(names)} file{'' if len(names) == 1 else 's'} {words}{listed}"
