import subprocess
import sys
import unicodedata
from fractions import Fraction

import pytest

from bayesspec.check.verdicts import check_file, check_source
from bayesspec.core import limits
from bayesspec.core.errors import SpecError
from bayesspec.spec.loader import load, loads
from tests.spec.specs import COIN, PATH, faults_of, only_fault, places

QUESTION = COIN + '[[question]]\nask = "P(head)"\n'
ACCENTED = """statement = '''
Café or thé?
'''
[group.drink]
p = { "café" = 0.25, "thé" = "rest" }
[[question]]
ask = "P(thé)"
"""


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_how_a_file_is_saved_changes_nothing(tmp_path, form, line_end, encoding):
    path = tmp_path / "a.bayes.toml"
    path.write_bytes(unicodedata.normalize(form, ACCENTED).replace("\n", line_end).encode(encoding))
    verdict = check_file(path)
    assert verdict.questions[0].solved.value == Fraction(3, 4)
    assert verdict.source.spec.statement == "Café or thé?\n"


def refusal(path):
    with pytest.raises(SpecError) as failure:
        load(path)
    (fault,) = failure.value.faults
    assert fault.path == str(path)
    return fault


@pytest.mark.parametrize(("encoding", "place"), [("gbk", (2, 10)), ("utf-16", (1, 1))])
def test_another_encoding_is_refused_with_how_to_save(tmp_path, encoding, place):
    path = tmp_path / "a.bayes.toml"
    path.write_bytes('lang = "zh"\ntitle = "概率"'.encode(encoding))
    fault = refusal(path)
    assert (fault.line, fault.column) == place
    assert "save it as UTF-8" in fault.message


def test_what_is_not_a_spec_file(tmp_path):
    (tmp_path / "urn.bayes.toml").write_bytes(b"#" * (limits.SPEC_BYTES + 1))
    assert refusal(tmp_path / "urn.bayes.toml").code == "too-large"
    assert "`urn.bayes.toml`" in refusal(tmp_path / "urn.bayes.tml").message
    assert "a folder" in refusal(tmp_path).message
    assert "cannot be read" in refusal(tmp_path / "a\0b").message


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (QUESTION + "expected = 0.5", 5, "did you mean `expect`?"),
        (QUESTION + "answer = 0.5", 5, "did you mean `expect`?"),
        (QUESTION + "colour = 1", 5, "`tolerance`"),
        (QUESTION + "tolerance = { absolute = 1 }", 5, "`abs`"),
        (QUESTION + "tolerance = 0.01", 5, "`tolerance = { abs = 0.01 }`"),
        (QUESTION + "wrong = 0.2", 5, "`wrong = [0.2]`"),
        (QUESTION + "choices = 1", 5, "2 or more"),
        (QUESTION + 'title = "Coins"', 5, "move it to the top"),
        (QUESTION.replace("ask", "aks"), 4, "did you mean `ask`?"),
        (QUESTION.replace("ask", "text"), 3, "has no `ask`"),
        (QUESTION.replace("[[question]]", "[question]"), 3, "`[[question]]`"),
        (QUESTION.replace("[[question]]", "[question.1]"), 3, "[[question]]"),
        (QUESTION.replace("[[question]]", "[[questions]]"), 3, "`question`"),
        (QUESTION.replace("[[question]]", ""), 4, "put a line [[question]]"),
        (QUESTION.replace("group", "groups"), 1, "`group`"),
        (QUESTION.replace("group.coin", "group"), 2, "[group.NAME]"),
        (QUESTION.replace("[group.coin]", "[[group.coin]]"), 1, "single brackets"),
        (QUESTION.replace("group", "table"), 1, "has no `given`"),
        (QUESTION.replace("outcomes", "outcome"), 2, "`outcomes`"),
        (QUESTION.replace("outcomes", "p"), 2, "name each state"),
        (QUESTION.replace("outcomes", 'given = "x"\noutcomes'), 2, "[table.coin]"),
        (QUESTION.replace("outcomes", 'normalize = "no"\noutcomes'), 2, "`normalize = false`"),
        ('lang = "cn"\n' + QUESTION, 1, "`en` or `zh`"),
        ("title = 2024-01-31\n" + QUESTION, 1, '`title = "2024-01-31"`'),
        ('tags = ["a",\n  2]\n' + QUESTION, 2, '`"2"`'),
        ("define.head = 1\n" + QUESTION, 1, "text in quotes"),
        ("params.n = [1]\n" + QUESTION, 1, "the value of `n`"),
        ('[facts]\nevents = "A"\n[[question]]\nask = "P(A)"', 2, '`events = ["A"]`'),
    ],
)
def test_a_wrong_key_is_one_fault_in_plain_words(text, line, words):
    fault = only_fault(text)
    assert (fault.code, fault.line) == ("schema", line)
    assert words in fault.message
    assert not any(word in fault.message for word in ("Input", "Field", "dict", "pydantic"))


def test_a_file_s_faults_are_reported_together():
    text = """lang = "fr"
[group.a]
p = 0.5
colour = "red"
[group.b]
p = { x = 0.5, y = 0.6 }
[table.c]
gvien = "a"
p = { true = 0.1, false = 0.2 }
[[question]]
ask = "P(c | x)"
[[question]]
ask = "P(z)"
marks = []
"""
    codes = ["schema", "schema", "not-a-partition", "schema", "unknown-name", "schema"]
    assert places(text) == list(zip([1, 4, 6, 8, 13, 14], codes, strict=True))


@pytest.mark.parametrize("flawed", [COIN + "colour = 1", "[facts]", "[groups.x]"])
def test_a_wrong_key_can_be_the_expected_flaw(flawed):
    assert check_source(loads(f'expect_error = "schema"\n{flawed}', PATH)).status == "passed"
    assert check_source(loads(f'expect_error = "cycle"\n{flawed}', PATH)).status == "error"


def test_a_query_from_outside_the_file_is_shown_with_a_mark():
    (fault,) = check_source(loads(QUESTION, PATH).asking("P（head｜tial）")).faults
    assert str(fault).startswith("<query>:1:8: unknown-name: ")
    assert fault.message.split("\n")[1:] == ["    P（head｜tial）", "    " + " " * 9 + "^"]


def test_a_wrong_key_from_a_program_is_our_error():
    with pytest.raises(SpecError, match="`assume`"):
        loads(COIN, PATH).asking("1", asume=[])


def test_an_empty_file_is_refused():
    assert "empty" in faults_of("")[0].message


def test_a_clean_file_imports_nothing_that_explains_faults(tmp_path):
    path = tmp_path / "a.bayes.toml"
    path.write_text("statement = '$\\theta$'\n" + QUESTION)
    script = (
        "import sys, pathlib; from bayesspec.spec.loader import load\n"
        "load(pathlib.Path(sys.argv[1])).question_lines(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert "bayesspec.spec.loader" in modules
    assert not {"bayesspec.spec.toml.scanner", "difflib"} & set(modules)
