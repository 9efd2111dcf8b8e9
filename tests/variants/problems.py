"""Specs with parameters, and ways to run commands on them."""

import json
from pathlib import Path

from bayesspec.check.verdicts import check_source
from bayesspec.cli import main
from bayesspec.spec.loader import loads

SPECS = Path(__file__).parents[2] / "specs" / "variants"
SCREENING = (SPECS / "screening-variants.bayes.toml").read_text("utf-8")
SOCKS = (SPECS / "socks-in-the-dark.bayes.toml").read_text("utf-8")
CHINESE = (SPECS / "screening-variants-zh.bayes.toml").read_text("utf-8")


def coin(params, require=(), p='"x"', question='ask = "P(A)"'):
    return (
        f"[params]\n{params}\n[variants]\nrequire = {json.dumps(list(require))}\n"
        f"[group.A]\np = {p}\n[[question]]\n{question}\n"
    )


def checked(text):
    return check_source(loads(text, Path("problem.bayes.toml")))


def saved(folder, text, name="problem"):
    path = folder / f"{name}.bayes.toml"
    path.write_text(text, "utf-8")
    return path


def run(*arguments):
    return main(list(map(str, arguments)))
