"""An error is in the spec's language, or in the one that the user names."""

import json
import re

import pytest

import bayesspec

FAULTY = [
    "[group.a]\np = { x = 0.5, y = 0.6 }",
    '[group.a]\np = 0.5\n[[question]]\nask = "P(b)"',
    '[group.a]\np = 0.5\n[[question]]\nask = "P(a"',
    "[group.a]\np = 1/2",
    "[group.a]\np = [",
    "[group.a]\nq = 0.5",
    "[group.a]\np = 0.5\nrepeat = []",
    '[group.a]\noutcomes = "1..9999999"',
    '[data]\nfile = "a.csv"',
    '[data]\nfile = "b.csv"',
    '[facts]\nevents = ["A"]\nknown = ["P(A) = 0.2", "P(A) = 0.3"]',
]


def messages(command, folder, spec, *options):
    (folder / "a.bayes.toml").write_text(spec, "utf-8")
    (folder / "a.csv").write_text("x,y\n1,2\n3\n")
    [record] = json.loads(command("check", "a.bayes.toml", "--json", *options).out)["specs"]
    return [(error["code"], error["message"]) for error in record["errors"]]


def has_english(message):
    return bool(re.search(r"[a-z]{2,} [a-z]{2,}", re.sub("`[^`]*`", "", message)))


@pytest.mark.parametrize("spec", FAULTY)
def test_the_words_change_and_the_codes_do_not(command, folder, spec):
    english = messages(command, folder, f'lang = "en"\n{spec}')
    chinese = messages(command, folder, f'lang = "zh"\n{spec}')
    assert [code for code, _ in english] == [code for code, _ in chinese] != []
    assert all(has_english(message) for _, message in english)
    assert not any(has_english(message) for _, message in chinese)
    assert messages(command, folder, f'lang = "en"\n{spec}', "--lang", "zh") == chinese
    assert messages(command, folder, f'lang = "zh"\n{spec}', "--lang", "en") == english


def test_the_api_follows_the_spec():
    with pytest.raises(bayesspec.SpecError, match="没有名为 `b`"):
        bayesspec.loads('lang = "zh"\n[group.a]\np = 0.5').ask("P(b)")
