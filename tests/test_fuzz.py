"""Valid inputs, mutated: every outcome is an answer or one of our errors, placed in its file."""

import os
import random
import re
from pathlib import Path

import pytest
import tomli

from bayesspec.check.verdicts import check_file, check_source
from bayesspec.results.verdict_text import describe
from bayesspec.spec.loader import load
from bayesspec.spec.toml.scanner import scan
from tests.spec.networks import BY_ROWS, BY_TABLE, HEAD, WITH_REMARKS
from tests.spec.specs import EVERY_KIND_OF_KEY

SAMPLES = sorted((Path(__file__).parents[1] / "specs").rglob("*.bayes.toml"))
# For a long run: FUZZ_ROUNDS=20000 FUZZ_SEED=7 pytest tests/test_fuzz.py
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
SEED = os.environ.get("FUZZ_SEED", "0")
SIGNS = [*"()[]{}\"'`,.|=<>+-*/^%!~#;:\\\n \t“”，（）¬∪字\u0304\0", "'''", '"""', "..", "/*", "//"]
WORDS = ["not ", " in ", " and ", " or ", "^c", "P(", "E(", "dist(", "count(", "if(", "argmax("]
VALUES = ["0", "1", "-1", "2.5", "1e-400", "nan", "true", '""', '"rest"', "[]", "{}", "[[]]"]
VALUES += ['"1/0"', '"sqrt(2)"', "{ a = {} }", "{ a = [1] }", "[{}]", "2024-01-31", '"1..3"']
PIECE = re.compile(r'"[^"\n]*"|[\w.]+|\s+|.')
VALUE = re.compile(r'(?<== )(?:"[^"\n]*"|[\w.]+|\[[^][\n]*\]|\{[^{}\n]*\})')


def mutated(text, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        kind = rng.randrange(6)
        if kind == 0 and (values := list(VALUE.finditer(text))):
            start, end = rng.choice(values).span()
            text = text[:start] + rng.choice([*VALUES, rng.choice(values)[0]]) + text[end:]
            continue
        pieces = {1: text.splitlines(keepends=True), 2: list(text)}.get(kind) or PIECE.findall(text)
        at, other = rng.randrange(len(pieces) + 1), rng.choice(pieces or [""])
        new = rng.choice([other, other, "", rng.choice(SIGNS), rng.choice(WORDS + VALUES)])
        pieces[at : at + rng.randrange(2)] = [new]
        text = "".join(pieces)
    return text


def assert_explained(verdict):
    assert verdict.status == "passed" or describe(verdict) or not verdict.questions
    assert verdict.status != "error" or verdict.faults
    assert all(f.path and f.line >= 1 and f.column >= 1 and f.message for f in verdict.faults)


def rounds(name):
    return (random.Random(f"{SEED} {name} {n}") for n in range(ROUNDS))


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
