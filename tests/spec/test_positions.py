import random

import pytest
import tomli

from bayesspec.core.errors import Fault
from bayesspec.spec.loader import loads
from bayesspec.spec.toml.positions import in_spec
from bayesspec.spec.toml.scanner import scan
from tests.spec.specs import COIN, EVERY_KIND_OF_KEY, PATH


def place(text, key, offset=None):
    fault = in_spec(Fault("schema", "", key, offset), text, PATH)
    return fault.line, fault.column


@pytest.mark.parametrize(
    ("key", "line", "column"),
    [
        ((), 1, 1),
        (("statement",), 2, 1),
        (("group", "状 态"), 5, 1),
        (("group", "状 态", "p", "b.c"), 6, 16),
        (("group", "状 态", "p", "absent", "too"), 6, 1),
        (("table", "t", "p", "x"), 8, 3),
        (("table", "t", "p", "x", "y"), 8, 5),
        (("table", "t", "p", "A", "z", 1, 1), 10, 7),
        (("question", 0), 12, 1),
        (("question", 1, "ask"), 15, 1),
        (("question", 1, "expect"), 14, 1),
        (("question", 1, "with", "n"), 17, 1),
        (("question", 1, "wrong", 0, "answer"), 19, 1),
    ],
)
def test_a_key_is_placed(key, line, column):
    assert place(EVERY_KIND_OF_KEY, key) == (line, column)


def test_sound_toml_has_no_slips():
    assert tomli.loads(EVERY_KIND_OF_KEY)
    assert scan(EVERY_KIND_OF_KEY).typos == []


@pytest.mark.parametrize("quotes", ['"', '"""', '"""\n', "'", "'''", "'''\n"])
def test_an_offset_is_placed_on_its_character(quotes):
    rng = random.Random(quotes)
    pieces = ["a", " ", "字", "#", r"\\", r"\"", r"\n", r"\u00e9", r"\U0001F600"]
    pieces += ["\n", "\\\n   ", "\\ \n\n"] * (len(quotes) > 1)
    for _ in range(100):
        before, after = ("".join(rng.choices(pieces, k=rng.randrange(8))) for _ in range(2))
        text = f"x = 1\ns = {quotes}{before}@{after}{quotes.strip()}"
        line, column = place(text, ("s",), tomli.loads(text)["s"].index("@"))
        assert text.split("\n")[line - 1][column - 1] == "@", text


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('[[question]]\nask = "1"\n\n[[question]]\nask = "1"', [1, 4]),
        (COIN + '  [[ question ]]\nask = "1"\n[[question]]\nask = "1"', [3, 5]),
        ("statement = '''\n[[question]]\n'''\n[[question]]\nask = '1'", [4]),
        ('question = [\n{ ask = "1" },\n{ ask = "2" }]', [2, 3]),
        (COIN, []),
    ],
)
def test_question_lines(text, lines):
    assert loads(text, PATH).question_lines() == lines
