"""`bayesspec solve`."""

from argparse import Namespace

from bayesspec.check.verdicts import check_source
from bayesspec.cli.check import summary
from bayesspec.cli.inputs import allowed_folders, exit_status
from bayesspec.cli.terminal import has_colour
from bayesspec.errors import SpecError
from bayesspec.report.formats import text
from bayesspec.report.handout import Handout
from bayesspec.spec.loader import load


def run(arguments: Namespace) -> int:
    source = load(arguments.file, allowed_folders(arguments))
    if arguments.ask is not None:
        source = source.asking(arguments.ask, arguments.answer)
    verdict = check_source(source)
    if verdict.status == "error":
        raise SpecError(*verdict.faults)
    print(text.render(Handout(verdict, arguments.lang).document(), has_colour()))
    if verdict.status == "failed":
        print(summary(verdict))
    return exit_status([verdict.status])
