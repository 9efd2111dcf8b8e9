"""`bayesspec mark`."""

import json
import sys
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict
from bayesspec.cli.check import summary
from bayesspec.cli.inputs import allowed_folders, exit_status
from bayesspec.cli.terminal import note, progress
from bayesspec.core.errors import UsageError
from bayesspec.core.text import harmless
from bayesspec.language import Message, verbatim
from bayesspec.marking.folder import mark_into
from bayesspec.marking.session import ClassMarker
from bayesspec.spec.finding import name_of


def _checked(arguments: Namespace) -> Verdict:
    return check_path(arguments.file, allowed_folders(arguments), arguments.lang)


def _marker(arguments: Namespace, base: Verdict | None = None) -> ClassMarker:
    options = (arguments.lang, arguments.choices, not arguments.no_carry, arguments.roster)
    return ClassMarker(base or _checked(arguments), *options)


def run(arguments: Namespace) -> int:
    base = _checked(arguments)
    language = arguments.lang or base.language
    if base.status in ("failed", "error"):
        print(Message("marking.not-marked", summary=summary(base)).say(language), file=sys.stderr)
        return exit_status([base.status])
    folder = arguments.out or Path(f"{name_of(arguments.file)}-marks")
    try:
        marks = mark_into(
            folder,
            _marker(arguments, base),
            arguments.answers,
            arguments.format,
            again=partial(_marker, arguments),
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
