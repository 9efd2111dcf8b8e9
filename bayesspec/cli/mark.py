"""`bayesspec mark`."""

import json
import sys
from argparse import Namespace
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict
from bayesspec.cli.check import summary
from bayesspec.cli.inputs import allowed_folders, exit_status
from bayesspec.cli.terminal import note, progress
from bayesspec.core.errors import UsageError
from bayesspec.core.text import harmless
from bayesspec.language import Language, Message, verbatim
from bayesspec.marking.folder import mark_into
from bayesspec.marking.session import ClassMarker
from bayesspec.spec.finding import name_of


class _MarkingRequest(NamedTuple):
    file: Path
    allowed: tuple[Path, ...]
    language: Language | None
    choices: int | None
    carry: bool

    def checked(self) -> Verdict:
        return check_path(self.file, self.allowed, self.language)


class _PortableMarker(ClassMarker):
    """It goes to another process as its request, from which that process makes its own."""

    def __init__(self, request: _MarkingRequest, base: Verdict, roster: Path | None = None) -> None:
        super().__init__(base, request.language, request.choices, request.carry, roster)
        self._request = request

    def __reduce__(self) -> tuple[Any, ...]:
        return _marker_for, (self._request,)


@cache
def _marker_for(request: _MarkingRequest) -> ClassMarker:
    return _PortableMarker(request, request.checked())


def run(arguments: Namespace) -> int:
    allowed, carry = tuple(allowed_folders(arguments)), not arguments.no_carry
    request = _MarkingRequest(arguments.file, allowed, arguments.lang, arguments.choices, carry)
    base = request.checked()
    language = arguments.lang or base.language
    if base.status in ("failed", "error"):
        print(Message("marking.not-marked", summary=summary(base)).say(language), file=sys.stderr)
        return exit_status([base.status])
    folder = arguments.out or Path(f"{name_of(arguments.file)}-marks")
    try:
        marks = mark_into(
            folder,
            _PortableMarker(request, base, arguments.roster),
            arguments.answers,
            arguments.format,
            solutions=arguments.solutions,
            on_every_core=True,
            progress=partial(progress, unit="students"),
        )
    except UsageError as failure:
        failure.language = language
        raise
    for text in marks.notes:
        print(note(verbatim(text), language), file=sys.stderr)
    if arguments.json:
        print(json.dumps(marks.record(), indent=1))
        return 0
    counts = Counter(answer.status for student in marks.students for answer in student.answers)
    tally = Message(
        "marking.tally",
        students=len(marks.students),
        right=counts["right"],
        carried=counts["carried"],
        wrong=counts["wrong"],
        blank=counts["blank"],
        review=counts["review"],
    )
    written = Message("marking.written", folder=folder, format=arguments.format)
    print(tally.say(language), harmless(written.say(language)), sep="\n")
    return 0
