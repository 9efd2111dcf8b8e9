"""Valid inputs, mutated: every outcome is an answer or one of our errors, placed in its file."""

import csv
import json
import os
import random
import re
import shutil
from pathlib import Path
from typing import get_args

import pytest
import tomli

from bayesspec.check.verdicts import check_file, check_source
from bayesspec.core.errors import Code
from bayesspec.results.verdict_text import describe
from bayesspec.spec.loader import load
from bayesspec.spec.toml.scanner import scan
from tests.mutation import mutated, one_question, reworded
from tests.spec.networks import BY_ROWS, BY_TABLE, HEAD, WITH_REMARKS
from tests.spec.specs import EVERY_KIND_OF_KEY

SPECS = Path(__file__).parents[1] / "specs"
SAMPLES = sorted(SPECS.rglob("*.bayes.toml"))
# For a long run: FUZZ_ROUNDS=20000 FUZZ_SEED=7 pytest tests/test_fuzz.py
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
SEED = os.environ.get("FUZZ_SEED", "0")


def assert_explained(verdict):
    assert verdict.status == "passed" or describe(verdict) or not verdict.questions
    assert verdict.status != "error" or verdict.faults
    assert all(f.path and f.line >= 1 and f.column >= 1 and f.message for f in verdict.faults)


def assert_done_or_placed(run):
    assert run.status < 2 or re.search(r"\.(toml|csv):[1-9]\d*:", run.out + run.err), run


def rounds(name, share=1):
    return (random.Random(f"{SEED} {name} {n}") for n in range(int(ROUNDS * share)))


def test_specs(tmp_path):
    path = tmp_path / "a.bayes.toml"
    for rng in rounds("spec"):
        sample = rng.choice(SAMPLES)
        path.write_text(mutated(sample.read_text("utf-8"), rng), "utf-8")
        assert_explained(check_file(path))


def keys_of(value, key=()):
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*key, name)
            yield from keys_of(inner, (*key, name))


def test_the_outline_agrees_with_the_toml_parser():
    texts = [EVERY_KIND_OF_KEY] * len(SAMPLES) + [sample.read_text("utf-8") for sample in SAMPLES]
    for rng in rounds("outline"):
        text = mutated(rng.choice(texts), rng)
        try:
            data = tomli.loads(text)
        except tomli.TOMLDecodeError:
            continue
        slips = scan(text).typos
        assert all("backslash of" in s.why or s.mended == "[[question]]" for s in slips), text
        assert slips or set(scan(text).spots) == set(keys_of(data)), text


def test_queries():
    sources = [source for source in map(load, SAMPLES) if source.spec.question]
    for rng in rounds("query"):
        source = rng.choice(sources)
        query = mutated(rng.choice(source.spec.question).ask, rng)
        assert_explained(check_source(source.asking(query)))


@pytest.mark.parametrize("table", [BY_ROWS, BY_TABLE, WITH_REMARKS], ids=range(3))
def test_networks(tmp_path, table):
    path = tmp_path / "a.bayes.toml"
    path.write_text('network.file = "n.bif"\n[[question]]\nask = "P(yes | wet)"\nexpect = "77/153"')
    for rng in rounds("network"):
        (tmp_path / "n.bif").write_text(mutated(HEAD + table, rng), "utf-8")
        assert_explained(check_file(path))


def test_handouts(folder, command):
    shutil.copytree(SPECS, "specs")
    for n, rng in enumerate(rounds("handout", 0.3)):
        sample = rng.choice(SAMPLES)
        path = folder / "specs" / sample.parent.name / "a.bayes.toml"
        path.write_text(reworded(one_question(sample.read_text("utf-8"), rng), rng), "utf-8")
        editions = ["--edition=solution", "--edition=student", "--edition=key"]
        assert_done_or_placed(command("report", path, f"--out=o{n}", "--format=html", *editions))


LAW = "variable.X.law = 'Normal(0, 1)'"
GAUSSIAN = "data = { columns = ['x', 'c'], rows = [[2, 'a'], [3, 'a'], [6, 'b'], [8, 'b']] }\n"
GAUSSIAN += "naive_bayes = { class = 'c', gaussian = ['x'] }"
TOSSING = "process = { start.n = 0, until = 'n = 1', move = [{ p = 0.5, set.n = 1 }, { p = 0.5 }] }"
POINT = "joint.p = { of = ['X', 'Y'], density = '2 - X^Y', where = '0 < X < 1 and 0 < Y < 1' }"
COIN = "unknowns = { real = ['p'], known = ['0 < p < 1'] }\ngroup.A.p = 'p'\n"
COIN += "group.x.outcomes = '1..400'"


@pytest.mark.parametrize(
    ("model", "query", "result"),
    [
        ("group.X.outcomes = '1..6'", "P(X >= 1 + pi)", "1/3"),
        ("group.X.outcomes = '1..6'", "argmax(pi)", "3.14"),
        (TOSSING, "E(steps * pi)", "6.28"),
        (LAW, "E(X + 1/0)", "undefined"),
        (LAW.replace("0, 1", "0 | 1"), "E(X)", "bad-query"),
        (POINT, "E(X)", "not-a-partition"),
        (GAUSSIAN, "P(a | x = inf)", "undefined"),
        (GAUSSIAN, "sum(x * inf)", "unsupported"),
        (COIN.replace("A.p = 'p'", "A.p = 'arctan(p)'"), "P(A)", "unsupported"),
        (COIN, "P(A) > P(A | 1 = 2)", "undefined"),
        (COIN, "E(abs(x - p * 400))", "too-large"),
        (COIN, "(1 - p^307) / (1 - p)", "p³⁰⁶"),
    ],
)
def test_corners_that_mutation_found(write_spec, command, model, query, result):
    run = command("solve", write_spec(model), "--ask", query)
    assert result in run.out + run.err
    assert run.status == (2 if result in get_args(Code) else 0)


def test_sheets(folder, command):
    shutil.copytree(SPECS, "specs")
    path = folder / "specs/sheets/a.sheet.toml"
    for n, rng in enumerate(rounds("sheet", 0.2)):
        sample = rng.choice(sorted(SPECS.rglob("*.sheet.toml")))
        path.write_text(mutated(sample.read_text("utf-8"), rng), "utf-8")
        assert_done_or_placed(command("report", path, f"--out=o{n}", "--edition=student"))


QUIZ = 'params.n = { value = 6, from = 4, to = 9, step = 1 }\ngroup.die.outcomes = "1..n"\n'
QUIZ += 'question = [{ ask = "P(die = 1)" }, { ask = "E(die)" }]'


@pytest.mark.parametrize("table", ["roster", "answers"])
def test_tables_of_students(folder, write_spec, command, table):
    quiz, path = write_spec(QUIZ, "quiz"), folder / "table.csv"
    path.write_text("student,name\ns01,Ann\n002,Bo\n")
    command("report", quiz, "--roster", path)
    if table == "answers":
        blank = (folder / "reports/quiz.answers.csv").read_text("utf-8")
        path.write_text(blank.replace(",,", ',1/6,"3,5"'), "utf-8")
    text = path.read_text("utf-8")
    for n, rng in enumerate(rounds(table, 0.1)):
        path.write_text(mutated(text, rng), "utf-8")
        call = ("report", quiz, "--roster") if table == "roster" else ("mark", quiz)
        assert_done_or_placed(command(*call, path, f"--out=o{n}"))


def test_typed_answers(folder, command):
    for n, rng in enumerate(rounds("typed", 0.03)):
        sample = rng.choice(SAMPLES)
        questions = command("check", sample, "--json").specs[0]["questions"]
        right = [
            q["value"] if type(q["value"]) is str else json.dumps(q["value"]) for q in questions
        ]
        rows = [[student, *(mutated(value, rng) for value in right)] for student in range(10)]
        with open("answers.csv", "w", encoding="utf-8", newline="") as file:
            header = ["student", *(question["id"] for question in questions)]
            csv.writer(file).writerows(
                [header, *([str(c).replace("\0", "") for c in r] for r in rows)]
            )
        if questions:
            run = command("mark", sample, "answers.csv", f"--out=o{n}", "--json")
            assert (run.status, len(json.loads(run.out or "{}").get("students", []))) == (0, 10), (
                run
            )
