"""Every command's options and help."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from bayesspec.document import EDITIONS, EXTENTS
from bayesspec.formats import FORMATS, QUIZ_SITES
from bayesspec.language import DEFAULT, FOLDER, LANGUAGES

_STATUS = "exit status: 0 when all holds, 1 when an answer does not, 2 when something is in error"


def variant_count(text: str) -> int | str:
    if text != "all" and not (text.isascii() and text.isdigit() and int(text[:12]) > 0):
        raise ArgumentTypeError(f"`{text}` is not a number of variants; give 1 or more, or `all`")
    return text if text == "all" else int(text[:12])


def parsed(argv: Sequence[str] | None) -> Namespace:
    """Beyond argparse: paths on both sides of an option, and a query that starts with a minus."""
    main, words = parser(), list[str]()
    for word in sys.argv[1:] if argv is None else argv:
        is_value = words[-1:] in (["--ask"], ["--answer"]) and not word.startswith("--")
        words.append(f"{words.pop()}={word}" if is_value else word)
    arguments, rest = main.parse_known_args(words)
    if rest and ("paths" not in arguments or any(word.startswith("-") for word in rest)):
        main.error(f"unrecognized arguments: {' '.join(rest)}")
    if "paths" in arguments:
        arguments.paths = [
            p for path in (*arguments.paths, *map(Path, rest)) for p in _expanded(path)
        ]
    elif "file" in arguments:
        arguments.file, *others = _expanded(arguments.file)
        if others:
            main.error(f"that pattern names {len(others) + 1} files; name one")
    return arguments


def _expanded(path: Path) -> list[Path]:
    """Windows leaves a pattern such as `*.bayes.toml` to the program."""
    matches = [] if os.path.lexists(path) else glob(str(path), recursive=True)
    return sorted(map(Path, matches)) or [path]


def parser() -> ArgumentParser:
    main = ArgumentParser(
        prog="bayesspec",
        description="Exact answers and worked solutions for probability problems written in TOML.",
        epilog="To begin: bayesspec new first, then bayesspec check, then bayesspec report.",
    )
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, example: str, reads: str = "") -> ArgumentParser:
        sub = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=f"example:\n  bayesspec {name} {example}\n\n{_STATUS}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        if reads == "paths":
            where = "specs, sheets and folders (default: specs, or else the current folder)"
            sub.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=where)
        elif reads == "file":
            sub.add_argument("file", type=Path, metavar="FILE", help="a spec or a sheet")
        if reads:
            sub.add_argument(
                "--allow",
                action="append",
                default=[],
                type=Path,
                metavar="DIR",
                help="let specs read data files and images from this folder too",
            )
        return sub

    def language(sub: ArgumentParser) -> None:
        sub.add_argument("--lang", choices=LANGUAGES, help="in place of each spec's own `lang`")

    def variants(sub: ArgumentParser, purpose: str) -> None:
        sub.add_argument("--variants", type=variant_count, metavar="N|all", help=purpose)
        sub.add_argument("--seed", type=int, default=0, metavar="S", help="which ones (default: 0)")

    def form(sub: ArgumentParser) -> None:
        sub.add_argument("--form", metavar="CODE", help="the variant with this printed form code")

    def choices(sub: ArgumentParser) -> None:
        sub.add_argument(
            "--choices",
            type=int,
            choices=range(2, 9),
            metavar="N",
            help="set every question as multiple choice, with N options (2 to 8)",
        )

    def detail(sub: ArgumentParser) -> None:
        purpose = "brief is the model answer, with no commentary or figures (default: full)"
        sub.add_argument("--detail", choices=EXTENTS, default="full", help=purpose)

    def templates(sub: ArgumentParser) -> None:
        sub.add_argument(
            "--templates", type=Path, metavar="DIR", help="your own, for Markdown and HTML"
        )

    check = command("check", "check the expected answers of specs", "specs --json", "paths")
    language(check)
    check.add_argument("--json", action="store_true", help="print one JSON object, for programs")
    variants(check, "also check so many variants of each spec")

    solve = command(
        "solve", "print a worked solution", 'first.bayes.toml --ask "P(positive)"', "file"
    )
    solve.add_argument("--ask", metavar="QUERY", help="solve this in place of the spec's questions")
    solve.add_argument("--question", metavar="ID", help="solve only this one, such as 2.1")
    solve.add_argument("--answer", metavar="X", help="say whether X is its answer, and if not why")
    language(solve)
    form(solve)
    choices(solve)
    detail(solve)

    report = command("report", "write handouts", "specs --format pdf --edition student", "paths")
    report.add_argument(
        "--out",
        type=Path,
        default=Path("reports"),
        metavar="DIR",
        help="where to write them (default: reports)",
    )
    report.add_argument(
        "--format", action="append", choices=FORMATS, help="may be repeated (default: md and html)"
    )
    report.add_argument(
        "--edition",
        action="append",
        choices=EDITIONS,
        help="may be repeated (default: solution; with --variants, all three)",
    )
    report.add_argument(
        "--worksheet", metavar="TITLE", help="bind the specs into one numbered sheet"
    )
    report.add_argument(
        "--roster", type=Path, metavar="FILE", help="a paper for each `student` of this table"
    )
    report.add_argument(
        "--check", action="store_true", help="write nothing; fail if a file is stale"
    )
    report.add_argument(
        "--prune", action="store_true", help="remove stale handouts, and those whose spec is gone"
    )
    language(report)
    variants(report, "a sheet for each of so many variants")
    form(report)
    choices(report)
    detail(report)
    templates(report)

    mark = command("mark", "mark a class's answers", "quiz.sheet.toml answers.xlsx", "file")
    mark.add_argument(
        "answers", type=Path, metavar="ANSWERS", help="a CSV or Excel table, with a row each"
    )
    mark.add_argument(
        "--out", type=Path, metavar="DIR", help="where to write (default: NAME-marks)"
    )
    mark.add_argument(
        "--roster", type=Path, metavar="FILE", help="the class, to name those who are missing"
    )
    mark.add_argument(
        "--solutions", action="store_true", help="show each student the working that they missed"
    )
    mark.add_argument("--json", action="store_true", help="print one JSON object, for programs")
    mark.add_argument("--no-carry", action="store_true", help="give no marks for a carried slip")
    mark.add_argument(
        "--format", choices=FORMATS, default="html", help="of the pages (default: html)"
    )
    language(mark)
    choices(mark)

    export = command("export", "write a question bank", "specs --to moodle --out bank.xml", "paths")
    export.add_argument(
        "--to", required=True, choices=QUIZ_SITES, help="Moodle XML, or a Canvas QTI zip"
    )
    export.add_argument("--out", required=True, type=Path, metavar="FILE", help="the file to write")
    language(export)
    variants(export, "so many variants of each spec")
    choices(export)

    serve = command("serve", "preview handouts in a browser as you edit", "specs", "paths")
    serve.add_argument(
        "--port", type=int, default=8000, help="on 127.0.0.1 (default: 8000; 0: any free one)"
    )
    language(serve)
    templates(serve)

    new = command("new", "write a starter spec or sheet", "first --kind urn")
    new.add_argument("name", metavar="NAME", help="writes NAME.bayes.toml, or NAME.sheet.toml")
    new.add_argument(
        "--kind",
        choices=sorted(path.stem for path in (FOLDER / DEFAULT / "starters").iterdir()),
        default="table",
        help="the kind of problem (default: table)",
    )
    language(new)

    schema = command("schema", "print the JSON Schema of a spec, for editors", "> spec.schema.json")
    schema.add_argument("--sheet", action="store_true", help="that of a sheet")
    return main
