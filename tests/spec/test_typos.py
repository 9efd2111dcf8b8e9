"""Slips in TOML: the message has the mended line, and the line that it offers is right."""

import pytest

from tests.spec.specs import COIN, faults_of, only_fault, places

GROUP, QUESTION = "[group.x]\n", COIN + "[[question]]\n"


@pytest.mark.parametrize(
    ("above", "typed", "mended"),
    [
        (GROUP, "p = 1/3", 'p = "1/3"'),
        (GROUP, "p = 3%  # rare", 'p = "3%"  # rare'),
        (GROUP, "p = .5", "p = 0.5"),
        (GROUP, "p = 0,5", "p = 0.5"),
        (GROUP, "p = 1/C(5, 2)", 'p = "1/C(5, 2)"'),
        (GROUP, "p = { a = 0,25, b = 0,75 }", "p = { a = 0.25, b = 0.75 }"),
        (GROUP, "p = { a = 1/3, b = rest }", 'p = { a = "1/3", b = "rest" }'),
        (GROUP, "p = { a: 0.5, b: 0.5 }", "p = { a = 0.5, b = 0.5 }"),
        (GROUP, "p = { a = 0.5 b = 0.5 }", "p = { a = 0.5, b = 0.5 }"),
        (GROUP, "p = { 带菌 = 3%， 健康 = 其余 }", 'p = { "带菌" = "3%", "健康" = "其余" }'),
        (GROUP, "counts = { very good = 1, <=30 = 2 }", 'counts = { "very good" = 1, "<=30" = 2 }'),
        (GROUP, "counts = { 1 = 1, 1.5 = 2 }", 'counts = { 1 = 1, "1.5" = 2 }'),
        (GROUP, "outcomes = 1..6", 'outcomes = "1..6"'),
        (GROUP, "outcomes = [男, 女]", 'outcomes = ["男", "女"]'),
        (GROUP, "outcomes = 【“a”、‘b’】", 'outcomes = ["a","b"]'),
        (GROUP, 'outcomes = ["a" "b"]', 'outcomes = ["a", "b"]'),
        (GROUP, 'outcomes = "a", "b"', 'outcomes = ["a", "b"]'),
        (GROUP, "outcomes = {1, 2}", "outcomes = [1, 2]"),
        (GROUP, "p＝０．５", "p=0.5"),
        (GROUP, "p\u3000=\u00a00.5", "p = 0.5"),
        (GROUP, "p = 0.5；", "p = 0.5"),
        (GROUP, "p = 0.5 // half", "p = 0.5 # half"),
        (GROUP + "p = 0.5\n", "normalize = True", "normalize = true"),
        (QUESTION, "ask = P(head | tail)", 'ask = "P(head | tail)"'),
        (QUESTION, 'ask = "P(coin = "head")"', "ask = 'P(coin = \"head\")'"),
        (QUESTION, "ask = 'P(head')'", 'ask = "P(head\')"'),
        (QUESTION, 'ask = "P(head)”', 'ask = "P(head)"'),
        (QUESTION + 'ask = "1"\n', "expect = 1,000", "expect = 1000"),
        (QUESTION + 'ask = "1"\n', r'text = "$\alpha$"', r"text = '$\alpha$'"),
        (QUESTION + 'ask = "1"\n', r'text = "a\n$\sum$"', r'text = "a\n$\\sum$"'),
        (QUESTION + 'ask = "1"\n', r'text = "C:\Users\new"', r"text = 'C:\Users\new'"),
    ],
)
def test_a_slip_is_shown_mended(above, typed, mended):
    fault = only_fault(above + typed)
    assert (fault.code, fault.line) == ("syntax", above.count("\n") + 1)
    assert fault.message.endswith(f"write `{mended}`")
    assert faults_of(above + mended) == []


@pytest.mark.parametrize(
    ("typed", "mended"),
    [("[group.状态]", '[group."状态"]'), ("【group.x】", "[group.x]"), ("[group x]", "[group.x]")],
)
def test_a_heading_is_shown_mended(typed, mended):
    assert f"`{mended}`" in only_fault(f"{typed}\np = 0.5").message


@pytest.mark.parametrize(
    "latex", [r"\frac12", r"\theta", r"\beta", r"a \neq b", r"\rho", r"a \ne b", r"\text{a}"]
)
@pytest.mark.parametrize("quotes", ['"', '"""'])
def test_latex_that_toml_would_silently_change_is_refused(latex, quotes):
    fault = only_fault(f"statement = {quotes}${latex}${quotes}\n{COIN}")
    assert fault.code == "schema"
    assert (f"'${latex}$'" if quotes == '"' else latex.replace("\\", "\\\\")) in fault.message


def test_a_windows_path_that_toml_would_silently_change_is_refused():
    assert any(r"'data\new.bif'" in f.message for f in faults_of('network.file = "data\\new.bif"'))


@pytest.mark.parametrize(
    "string",
    [r'"a\nb\tc"', r'"$\\theta$"', r"'$\theta$'", r'"\"\u00e9\""', '"""a \\\n b"""', r'"a\r\nnot"'],
)
def test_real_escapes_stay_legal(string):
    assert faults_of(f'statement = {string} # "\\theta"\n{COIN}') == []


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (GROUP + "p = 0.5\np = 0.6", 3, "already given, on line 2"),
        (GROUP + "p = { a = 0.5, a = 0.5 }", 2, "`a` is already given"),
        (GROUP + "p = 0.5\n" + GROUP + "p = 0.5", 3, "merge the two"),
        (QUESTION + 'ask = "1"\nask = "2"', 5, "[[question]]"),
        (GROUP + "p = { a = 1 }\np.b = 0", 3, "already complete"),
        (GROUP + 'outcomes = ["a", "b"\n\n[[question]]\nask = "1"', 2, "never closed"),
        (GROUP + "p = { a = 1\nrepeat = 2", 2, "never closed"),
        (GROUP + "p =\n", 2, "a value is missing"),
        ("[group.x\np = 0.5", 1, "end it with ]"),
        ('statement = "one\ntwo"\n' + COIN, 1, "'''"),
        ("statement = '''one\n" + COIN, 1, "never closed"),
        ("```toml\n" + COIN, 1, "remove the line"),
        ("My problem\n" + COIN, 1, "begin a comment with #"),
        ('title = "a\x00"', 1, "invisible character"),
    ],
)
def test_what_cannot_be_mended_is_explained(text, line, words):
    fault = only_fault(text)
    assert (fault.code, fault.line) == ("syntax", line)
    assert words in fault.message


def test_a_key_that_toml_splits():
    assert '"0.5"' in only_fault(GROUP + "counts = { 0.5 = 1, 2 = 1 }").message


def test_slips_are_reported_with_the_faults_behind_them():
    text = """title = “A”
[group.x]
p = { a = 1/2, b = 0.6 }
[question]
ask = "P(a)"
[question]
ask = "P(c)"
"""
    assert places(text) == [
        (1, "syntax"),
        (3, "not-a-partition"),
        (3, "syntax"),
        (4, "syntax"),
        (6, "syntax"),
        (7, "unknown-name"),
    ]
