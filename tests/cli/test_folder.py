"""A folder of handouts through a term's changes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from bayesspec.publish import output
from tests.browser import PHONE, chromium, faults
from tests.samples import MODEL, RIGHT, ROOT, question

PLAIN = MODEL + question("P(positive)")
VARYING = "[params]\nx = { value = 0.03, from = 0.01, to = 0.09, step = 0.01 }\n" + PLAIN.replace(
    "0.03", '"x"'
)
EDITIONS = ["--edition=solution", "--edition=student", "--edition=key"]
OUT = Path("reports")


def handouts(pattern="[!.]*.*"):
    return {p.name: p.read_bytes() for p in OUT.glob(pattern) if p.is_file() and p.stem != "index"}


def links(name="index.html"):
    found = re.findall(r'(?:\]\(|<a href=")([^)"]+)', (OUT / name).read_text("utf-8"))
    return set(map(unquote, found))


def started(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "bayesspec", "report", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("kind", ["html", "pdf", "docx"])
def test_an_old_key_is_named_and_unlinked_until_it_is_written_again(write_spec, command, kind):
    write_spec(PLAIN, "a")
    command("report", *EDITIONS, "--format", kind)
    assert command("report", "--format=md").err == ""
    write_spec(PLAIN.replace("0.05", "0.10"), "a")
    run = command("report", "--format=md")
    assert (run.status, f"`a.key.{kind}`" in run.err, links()) == (0, True, set())
    assert "out of date" in (OUT / "index.html").read_text("utf-8")
    checked = command("report", "--format=md", "--check")
    assert (checked.status, f"a.key.{kind}" in checked.out) == (1, True)
    assert command("report", *EDITIONS, "--format", kind).err == ""
    assert (len(links()), command("report", "--format=md", "--check").status) == (3, 0)


def test_a_comment_a_language_or_a_move_makes_nothing_stale(write_spec, command, folder):
    path = write_spec(VARYING, "a")
    command("report", *EDITIONS), command("report", "--variants=1", "--choices=3")
    path.unlink()
    write_spec(f"# Checked in May.\n{VARYING}".replace("\n", "\r\n"), "week 2/a")
    assert (command("report", "--lang=zh").err, len(links())) == ("", 4)


def test_a_key_with_other_letters_is_stale(write_spec, command):
    write_spec(PLAIN, "a")
    command("report", *EDITIONS, "--choices=4")
    command("report", "--edition=student", "--choices=3")
    assert links() == {"a.student.html"}


@pytest.mark.parametrize("changed", ["rows.csv", "a.svg"])
def test_a_worksheet_goes_stale_with_a_file_that_its_problem_reads(write_spec, command, changed):
    Path("rows.csv").write_text("kind\na\nb\n")
    Path("a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"><text>b</text></svg>')
    write_spec('statement = "![](a.svg)"\n[data]\nfile = "rows.csv"' + question("P(a)"), "a")
    command("report", "--worksheet=Quiz")
    Path(changed).write_text(Path(changed).read_text().replace("b", "b\nb"))
    assert ("`quiz.html`" in command("report").err, links()) == (True, {"a.html"})


def test_a_handout_that_cannot_be_made_is_not_listed_as_checked(write_spec, command):
    write_spec(RIGHT, "a")
    command("report")
    write_spec(f'statement = "![x](nowhere.png)"\n{RIGHT}', "a")
    assert (command("report").status, links(), links("index.md")) == (2, set(), set())
    assert "checked" not in (OUT / "index.md").read_text("utf-8")


def test_a_slip_in_the_spec_costs_no_set(write_spec, command):
    write_spec(VARYING, "a")
    command("report", "--variants=2")
    before = handouts()
    write_spec(VARYING + "[", "a")
    assert (command("report").status, handouts(), links()) == (2, before, set())
    write_spec(VARYING, "a")
    assert (command("report").err, links()) == ("", {"a.html", "a.variants.key.html"})


def test_a_set_in_another_format_is_kept_until_it_is_pruned(write_spec, command):
    write_spec(VARYING, "a")
    command("report", "--variants=3", "--format=md")
    before, smaller = (
        handouts("*.md"),
        ["--variants=2", "--seed=1", "--edition=key", "--format=html"],
    )
    run = command("report", *smaller)
    assert (run.status, "--prune" in run.err, handouts("*.md")) == (0, True, before)
    assert "7 files removed" in command("report", *smaller, "--prune").out
    assert (list(handouts()), list(OUT.glob("*.figures"))) == (["a.variants.key.html"], [])


@pytest.mark.parametrize(
    "runs",
    [
        [["--format=html"], ["--edition=key"]],
        [["--format=html"], ["--edition=student"]],
        [["--edition=student", "--format=md"], ["--format=html"], ["--format=html"]],
    ],
    ids=["its key", "its sheets", "the only key of the rest"],
)
def test_part_of_a_set_is_never_replaced(write_spec, command, runs):
    write_spec(VARYING, "a")
    for options in runs[:-1]:
        assert command("report", "--variants=2", *options).status == 0
    before, linked = handouts(), links()
    run = command("report", "--variants=2", "--seed=1", *runs[-1])
    assert (run.status, "--out" in run.err, handouts(), links()) == (2, True, before, linked)
    assert command("report", "--variants=2", "--seed=1", *runs[-1], "--prune").status == 0
    assert not before.items() & handouts().items()


def test_pruning_spares_the_key_that_it_has_just_written(write_spec, command):
    write_spec(VARYING, "a")
    command("report", "--variants=2")
    write_spec(VARYING.replace("0.05", "0.06"), "a")
    assert command("report", "--variants=2", "--edition=key", "--prune")[::2] == (0, "")
    assert handouts().keys() == {"a.variants.key.md", "a.variants.key.html"}


def test_a_renamed_specs_handouts_are_reported_and_only_ours_are_pruned(write_spec, command):
    path = write_spec(RIGHT, "old")
    command("report", "--format=html", *EDITIONS)
    shutil.copy(OUT / "old.html", OUT / "old.copy.html")
    (OUT / "old.key.html").write_text("mine")
    path.rename("new.bayes.toml")
    assert "`old.bayes.toml` is gone" in command("report", "--format=html").err
    assert command("report", "--format=html", "--check", "--prune").status == 1
    assert (links(), len(handouts())) == ({"new.html"}, 5)
    assert "edited" in command("report", "--format=html", "--prune").err
    assert handouts().keys() == {"new.html", "old.copy.html", "old.key.html"}


def test_worksheets_with_like_titles_each_keep_their_file(write_spec, command):
    write_spec(RIGHT, "Quiz-3-1")
    command("report")
    titles = ["Quiz 3.1", "Quiz 3-1", "quiz 3 1", "Index", "?", "!"]
    for title in [*titles, *reversed(titles)]:
        assert command("report", "--worksheet", title, "--format=md").status == 0
    headings = [page.decode().split("\n")[0][2:] for page in handouts("*.md").values()]
    assert sorted(headings) == sorted([*titles, "Quiz-3-1"])
    assert len({name.casefold() for name in links("index.md")}) == 7


def test_the_folder_may_be_a_link(write_spec, command, tmp_path_factory):
    OUT.symlink_to(tmp_path_factory.mktemp("site"))
    write_spec(RIGHT, "a"), write_spec(RIGHT, "b")
    assert [command("report", f"{name}.bayes.toml", "--prune").err for name in "ab"] == ["", ""]
    assert links() == {"a.html", "b.html"}


def test_a_second_run_waits_and_both_are_kept(write_spec):
    write_spec('title = "First"\n' + RIGHT, "a/same"), write_spec(RIGHT, "b/same")
    with output.locked(OUT, pytest.fail):
        runs = [started(name) for name in "ab"]
        assert ["waiting" in run.stderr.readline() for run in runs] == [True, True]
        assert not handouts()
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 2
    assert sorted(b"First" in (OUT / name).read_bytes() for name in links()) == [False, True]


def test_a_killed_run_links_to_nothing_mixed_and_holds_up_no_other(write_spec, command):
    write_spec(VARYING, "a")
    command("report", "--variants=2")
    with started("--variants=900", "--choices=3") as run:
        while run.poll() is None and not list(OUT.glob("a.03-*")):
            pass
        run.kill()
    assert links() == links("index.md") == set()
    assert command("report", "--variants=2", "--prune")[::2] == (0, "")
    assert (len(handouts()), [p.name for p in OUT.glob(".*")]) == (10, [".handouts.txt"])


def test_ctrl_c_leaves_the_rest_linked_and_prunes_nothing(write_spec, command, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_spec(VARYING, "a"), write_spec(RIGHT, "b")
    command("report", "--variants=2")
    before = handouts().keys()
    write_spec(VARYING.replace("0.05", "0.06"), "a")
    monkeypatch.setattr("bayesspec.publish.batches.key_of", interrupt)
    assert command("report", "--variants=2", "--prune").status == 130
    assert (links(), handouts().keys()) == ({"b.html", "b.student.html", "b.key.html"}, before)


def test_all_but_student_sheets_link_to_the_index(write_spec, command):
    write_spec(VARYING, "a")
    command("report", *EDITIONS), command("report", "--variants=1")
    for name in handouts():
        assert (f"index{Path(name).suffix}" in links(name)) == (".student." not in name)


def test_on_a_phone_the_index_lists_each_problem_once_as_a_link(write_spec, command):
    titles = [f"Problem {n}, in which a test is given twice to the same person" for n in "AB"]
    for title in titles:
        write_spec(f'title = "{title}"\ntags = ["Bayes"]\n{VARYING}', title[8])
    command("report", *EDITIONS), command("report", "--variants=1")
    with chromium() as browser:
        assert faults(browser, OUT / "index.html") == []
        page = browser.new_page(viewport={"width": PHONE, "height": 700})
        page.goto((OUT / "index.html").resolve().as_uri())
        assert [page.inner_text("body").count(title) for title in titles] == [1, 1]
        page.get_by_role("link", name=titles[1]).click()
        assert page.title() == titles[1]


def test_templates_say_what_they_leave_alone(write_spec, command, folder):
    import bayesspec

    write_spec(RIGHT)
    (folder / "custom.css").write_text("")
    assert command("report", "--templates=.").err == ""
    assert "not `pdf`" in command("report", "--templates=.", "--format=pdf").err
    with pytest.warns(UserWarning, match="not `pdf`"):
        bayesspec.loads(RIGHT).solve().render("pdf", templates=folder)


@pytest.fixture
def released(folder):
    """The specs and handouts of version 0.1.0, with the specs the older."""
    shutil.copytree(ROOT / "tests/cli/released", folder, dirs_exist_ok=True)
    for path in folder.rglob("*.*"):
        date = 1e9 + (path.suffix != ".txt" or path.parent.name == "reports")
        os.utime(path, (date, date))
    for path in list(folder.rglob("*.bayes.txt")):
        path.rename(path.with_suffix(".toml"))


@pytest.mark.usefixtures("released")
def test_a_released_folder_opens_whole(command):
    names, linked = handouts().keys(), links("index.md")
    assert {"coin.key.md", "b-coin.md", "coin.variants.key.md", "quiz-1.md"} <= linked
    for options in (["b"], ["--prune"], ["--worksheet=Quiz 1"]):
        assert command("report", "--format=md", *options)[::2] == (0, "")
        assert (handouts().keys(), links("index.md")) == (names, linked)
    assert command("report", "--format=md", "--check").status == 0
    (sheet,) = OUT.glob("coin.01-*.student.md")
    code, chance = re.search(r"(?s)Form (\S+).*?(0\.\d)", sheet.read_text("utf-8")).groups()
    assert f"= {chance}" in command("solve", "a/coin.bayes.toml", "--form", code).out
    assert command("report", "a", "--format=md", "--variants=1", "--seed=3")[::2] == (0, "")
    assert not sheet.exists() and links("index.md") == linked


@pytest.mark.usefixtures("released")
def test_released_files_go_stale_too(command):
    spec, before = Path("a/coin.bayes.toml"), handouts("coin.*.md")
    spec.write_text(spec.read_text().replace("P(heads)", "P(not heads)"))
    assert "`coin.key.md`" in command("report", "--format=md").err
    assert links("index.md") == {"coin.md", "b-coin.md", "quiz-1.md"}
    assert handouts("coin.*.md") == before
