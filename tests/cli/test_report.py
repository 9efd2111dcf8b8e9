import html
import re

import pytest

from tests.samples import BROKEN, MODEL, RIGHT, WRONG, question


def text_of(path):
    page = re.sub(r"<(style|script)\b.*?</\1>", "", path.read_text("utf-8"), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_solution_has_each_part_that_a_student_needs(write_spec, command, folder):
    write_spec(RIGHT)
    assert command("report").status == 0
    text = text_of(folder / "reports/problem.html")
    parts = ["0.03", "total probability", "Bayes' formula", "0.0782", "0.3798", "10,000"]
    assert [part for part in parts if part not in text] == []
    assert "problem.md" in (folder / "reports/index.md").read_text("utf-8")


def test_a_student_sheet_has_no_answer_and_a_key_no_working(write_spec, command, folder):
    write_spec(RIGHT + question("P(healthy)", expect="0.97"))
    command("report", "--edition", "student", "--edition", "key")
    for path in (folder / "reports").glob("problem.student.*"):
        text = text_of(path)
        assert "0.03" in text
        assert not re.search(r"297|782|0\.38|0\.379|0\.97", text)
    key = text_of(folder / "reports/problem.key.html")
    assert ("0.3798" in key, "0.0782" in key) == (True, False)


def test_a_flawed_problem_explains_its_flaw(write_spec, command, folder):
    write_spec('expect_error = "not-a-partition"\n[group.x]\np = { A = 0.8, B = 0.1, C = 0.5 }')
    assert command("report").status == 0
    page = (folder / "reports/problem.md").read_text("utf-8")
    assert r"\frac{7}{5}" in page
    assert "cannot be a complete group" in page


@pytest.mark.parametrize(("spec", "status"), [(WRONG, 1), (BROKEN, 2)])
def test_a_spec_that_fails_leaves_the_index_but_the_others_stay(
    write_spec, command, folder, spec, status
):
    write_spec(RIGHT, "a"), write_spec(RIGHT, "b")
    command("report")
    write_spec(spec, "a")
    assert command("report").status == status
    assert [path.name for path in sorted(folder.glob("reports/?.md"))] == ["a.md", "b.md"]
    index = (folder / "reports/index.md").read_text("utf-8")
    assert ("(a.md)" in index, "(b.md)" in index, index.count("checked")) == (False, True, 1)


def test_check_writes_nothing_and_notices_a_change(write_spec, command, folder):
    write_spec(RIGHT)
    assert command("report", "--check").status == 1
    assert not (folder / "reports").exists()
    command("report")
    before = contents(folder / "reports")
    assert command("report", "--check", "--format", "md").status == 0
    write_spec('title = "New"\n' + RIGHT)
    assert command("report", "--check").status == 1
    assert contents(folder / "reports") == before


@pytest.mark.parametrize("runs", [[["."]], [["a"], ["b"]]], ids=["together", "one by one"])
def test_two_specs_with_one_name_both_keep_a_handout(write_spec, command, folder, runs):
    write_spec('title = "First"\n' + RIGHT, "a/index")
    write_spec('title = "Second"\n' + RIGHT, "b/index")
    write_spec('title = "Third"\n' + RIGHT, "a/same")
    write_spec('title = "Fourth"\n' + RIGHT, "b/same")
    for paths in runs:
        assert command("report", *paths, "--format", "md").status == 0
    titles = {path.read_text("utf-8").split("\n")[0] for path in folder.glob("reports/*.md")}
    assert titles == {"# First", "# Second", "# Third", "# Fourth", "# Problems"}


def test_a_teachers_own_file_is_left_alone(write_spec, command, folder):
    write_spec(RIGHT)
    (folder / "reports").mkdir()
    (folder / "reports/problem.md").write_text("mine")
    assert command("report").status == 2
    assert (folder / "reports/problem.md").read_text() == "mine"


def test_a_worksheet_numbers_its_problems(write_spec, command, folder):
    write_spec('title = "One"\n' + RIGHT, "a"), write_spec('title = "Two"\n' + RIGHT, "b")
    assert command("report", "--worksheet", "Week 3", "--edition", "student").status == 0
    text = text_of(folder / "reports/week-3.student.html")
    assert text.index("Week 3") < text.index("1. One") < text.index("2. Two")


@pytest.mark.parametrize("label", ["<script>alert(1)</script>", "a|b", "$x$", "a_b_c", "{% if %}"])
def test_a_title_or_a_label_stays_text(write_spec, command, folder, label):
    model = MODEL.replace("carrier", f'"{label}"')
    statement = "statement = '<img src=x onerror=alert(1)> {{ 7 * 7 }}'"
    write_spec(f"title = '{label}'\n{statement}\n{model}" + question(f'P("{label}" | positive)'))
    assert command("report").status == 0
    page = folder / "reports/problem.html"
    said = " ".join(text_of(page).split())
    assert said.count(label.replace("_", " ") if label.isidentifier() else label) > 3
    assert "{{ 7 * 7 }}" in text_of(page)
    assert not re.search("<script|<img", page.read_text("utf-8"))


def test_a_picture_from_outside_needs_the_users_leave(write_spec, command, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    (outside / "a.svg").write_text(picture)
    write_spec(f"statement = '![a]({(outside / 'a.svg').as_posix()})'\n{RIGHT}")
    refused = command("report")
    assert (refused.status, "--allow" in refused.err) == (2, True)
    assert command("report", "--allow", outside).status == 0
