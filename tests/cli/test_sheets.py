import re
from fractions import Fraction as F
from urllib.parse import unquote

import pytest

from tests.variants.problems import CHINESE, SCREENING, SOCKS, coin, run, saved

FIXED = coin("x = 0.5")


def report(folder, *arguments):
    return run("report", *arguments, "--out", folder / "out", "--format", "md")


def pages(folder, pattern="*.md"):
    return {path.name: path.read_text("utf-8") for path in sorted((folder / "out").glob(pattern))}


def links(page):
    return {unquote(target) for target in re.findall(r"\]\(([^)]+\.md)\)", page)}


def test_every_sheet_is_reached_from_the_index_and_has_its_own_key(tmp_path):
    assert report(tmp_path, saved(tmp_path, SCREENING), "--variants", 4) == 0
    found = pages(tmp_path)
    (keys,) = links(found["index.md"])
    assert {"index.md", keys, *links(found[keys])} == found.keys() and len(found) == 2 + 2 * 4
    for code, student, answer in re.findall(r"\| \[(\S+)\]\((\S+)\) \| \d \| (\S+)", found[keys]):
        rate, hit, alarm = (F(n) / 100 for n in re.findall(r"(\d+)%", found.pop(student))[:3])
        assert F(answer) == rate * hit + (1 - rate) * alarm
        assert code in found.pop(student.replace(".student", ""))
    assert len(found) == 2


@pytest.mark.parametrize("more", [[], ["--worksheet", "Quiz"]])
def test_a_form_code_makes_the_same_sheet_again(tmp_path, more):
    specs = [saved(tmp_path, SOCKS, "a"), saved(tmp_path, CHINESE, "b"), saved(tmp_path, FIXED)]
    arguments = [*(specs if more else specs[:1]), *more, "--choices", 3]
    assert report(tmp_path, *arguments, "--variants", 2, "--seed", 9) == 0
    assert links(pages(tmp_path)["index.md"]) == {f"{'quiz' if more else 'a'}.variants.key.md"}
    ((name, sheet),) = pages(tmp_path, "*.02-*.student.md").items()
    code = name.split(".")[1][3:]
    assert code in sheet
    assert report(tmp_path, *arguments, "--form", code.lower()) == 0
    assert list(pages(tmp_path, "*.form-*.student.md").values()) == [sheet]
    assert report(tmp_path, *arguments, "--form", code[:-1]) == 2


def test_variants_repeat_only_once_all_are_used(tmp_path):
    path = saved(tmp_path, coin("x = { value = 0.5, choices = [0.1, 0.2, 0.3] }"))
    assert report(tmp_path, path, "--variants", 7, "--edition", "student") == 0
    sheets = list(pages(tmp_path, "*.student.md").values())
    assert len(set(sheets[:3])) == 3 and sheets[3:] == sheets[:4]


def test_a_new_set_replaces_the_old_one(tmp_path):
    path = saved(tmp_path, SCREENING)
    report(tmp_path, path, "--variants", 3)
    assert report(tmp_path, path, "--variants", 3, "--check") == 0
    assert report(tmp_path, path, "--variants", 2, "--check") == 1
    edited = tmp_path / "out" / next(iter(pages(tmp_path, "*.student.md")))
    edited.write_text("mine")
    assert report(tmp_path, path, "--variants", 2, "--seed", 1) == 0
    assert len(pages(tmp_path)) == 2 + 2 * 2 + 1 and edited.read_text() == "mine"


def test_a_failing_variant_is_never_handed_out(tmp_path, capsys):
    params = "x = { value = 0.5, choices = [0.5, 0.7] }"
    assert report(tmp_path, saved(tmp_path, coin(params)), "--variants", 2) == 0
    broken = saved(tmp_path, coin(params.replace("0.7", "1.5")))
    assert report(tmp_path, broken, "--variants", 2) == 1
    assert "x = 1.5" in capsys.readouterr().err
    assert not links(pages(tmp_path)["index.md"]) and "1.5" not in "".join(pages(tmp_path).values())


def test_asking_for_too_many_removes_nothing(tmp_path):
    path = saved(tmp_path, coin("x = { value = 0.5, from = 0, to = 1, step = 1e-9 }"))
    assert report(tmp_path, path, "--variants", 1) == 0
    before = pages(tmp_path)
    assert [report(tmp_path, path, "--variants", count) for count in ("all", 10**5)] == [2, 2]
    assert pages(tmp_path) == before


def test_base_only_answers_stay_out_of_a_variant(tmp_path):
    question = 'ask = "P(A)"\nexpect = 0.4321\nwrong = [{ answer = 0.8765, why = "Oops." }]'
    path = saved(tmp_path, coin("x = { value = 0.4321, choices = [0.2] }", question=question))
    assert report(tmp_path, path, "--variants", 1, "--choices", 8) == 0
    assert not re.search("4321|8765|Oops", "".join(pages(tmp_path).values()))


def test_a_spec_that_does_not_vary_gets_its_three_editions(tmp_path):
    assert report(tmp_path, saved(tmp_path, FIXED), "--variants", 5) == 0
    assert set(pages(tmp_path)) == {
        "index.md",
        "problem.md",
        "problem.student.md",
        "problem.key.md",
    }


def test_no_spec_takes_the_name_of_anothers_table_of_keys(tmp_path):
    saved(tmp_path, SCREENING, "a")
    saved(tmp_path, FIXED, "a.variants")
    assert report(tmp_path, tmp_path, "--variants", 1) == 0
    assert {"a.variants.key.md", "a-variants.key.md"} <= pages(tmp_path).keys()
