import csv
import io
import json
import re
import shutil
import subprocess
from fractions import Fraction as F
from xml.etree import ElementTree

import docx
import jsonschema
import openpyxl
import pytest
import tomli

import bayesspec
from bayesspec.publish.preview import Preview
from tests.marking.papers import DIE, IDS, SHEET, write_exam


@pytest.fixture
def exam(folder):
    return write_exam(folder).name


def read(folder, pattern):
    (path,) = folder.glob(f"reports/{pattern}")
    return path.read_text("utf-8-sig")


def test_questions_are_numbered_by_their_problem(exam, command):
    (record,) = command("check", exam, "--json", "--variants", 5).specs
    assert [question["id"] for question in record["questions"]] == IDS
    assert (record["status"], record["questions"][1]["value"]) == ("passed", "297/782")
    assert (record["variants"]["checked"], record["variants"]["possible"]) == (5, 72 * 28)


def test_a_failing_question_is_placed_in_its_own_spec(folder, command):
    sheet = write_exam(folder, 'problems = [{ file = "die.bayes.toml", questions = [2] }]')
    (folder / "die.bayes.toml").write_text(DIE + '[[question]]\nask = "E(die)"\nexpect = 3\n')
    run = command("check", sheet.name)
    assert run.status == 1 and "die.bayes.toml:11:1: question 1.2" in run.out
    assert command("report", sheet).status == 1 and not list(folder.glob("reports/exam*"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('title = "T"', "a sheet has no `problems`"),
        ("problems = []", "has no problems"),
        ('problems = ["dye.bayes.toml"]', ":1:13: bad-data: .*did you mean `die.bayes.toml`"),
        ('problems = ["exam.sheet.toml"]', "lists only specs"),
        ('problems = ["../elsewhere.bayes.toml"]', "outside"),
        ('problems = [{ file = "die.bayes.toml", questions = [7] }]', "no question `7`"),
        ('problems = [{ file = "die.bayes.toml", questions = [1, "1"] }]', "listed twice"),
        ('problems = [{ file = "die.bayes.toml", choises = 4 }]', "did you mean `choices`"),
        ("problems = [{ questions = [1] }]", 'add `file = "NAME.bayes.toml"`'),
        ('problems = ["die.bayes.toml"]\npaper = "A3"', ":2:1: schema: .*`a4` or `letter`"),
        ('problems = ["die.bayes.toml"]\ninstructions = "![a](no.png)"', ":2:.*no.png"),
        ("title = “T”\nproblems = ['die.bayes.toml']", ":1:9: syntax"),
        ('lang = "zh"\nproblems = []', "没有题目"),
    ],
)
def test_a_fault_in_a_sheet_names_its_place_and_remedy(folder, command, text, said):
    sheet = write_exam(folder, text).name
    for run in (command(name, sheet) for name in ("check", "solve", "report")):
        assert run.status == 2 and re.search(said, run.out + run.err), run


def test_the_paper_has_its_head_its_marks_and_no_answers(exam, folder, command):
    assert command("report", exam, "--edition", "student").status == 0
    paper = read(folder, "exam.student.md")
    wanted = ["Midterm", "Probability I", "Total: 9 marks", "Name:", "Student number:", "**No**"]
    wanted += ["1. Screening (5 marks)", "1.2", "3 marks", "2. Socks (3 marks)", "2.why", "**D.**"]
    assert re.search(".*".join(map(re.escape, wanted)), paper, re.S), paper
    assert "second black sock" not in paper and "297" not in paper


def test_a_worksheet_is_the_sheet_of_the_same_specs(folder, command):
    write_exam(folder, 'title = "Quiz"\nproblems = ["screening.bayes.toml", "socks.bayes.toml"]')
    specs = ["screening.bayes.toml", "socks.bayes.toml"]
    command("report", "exam.sheet.toml", "--variants", 1)
    command("report", *specs, "--worksheet", "Quiz", "--variants", 1)
    papers = (read(folder, f"{stem}.01-*.student.md") for stem in ("exam", "quiz"))
    assert len({paper.rpartition("<!--")[0] for paper in papers}) == 1


def test_a_sheet_opens_the_code_of_a_released_worksheet(folder):
    """Version 0.1.0 printed this code above these numbers."""
    files = [f"{name}.bayes.toml" for name in ("screening", "die", "socks")]
    form = bayesspec.load(write_exam(folder, f"problems = {files}")).variant("XG9N-6DC")
    assert [problem.params for problem in form.problems] == [
        {"rate": F("0.02"), "hit": F("0.85"), "alarm": F("0.11")},
        {},
        {"b": 10, "g": 3},
    ]


def test_a_printed_code_opens_the_same_numbers_everywhere(exam, folder, command):
    command("report", exam, "--variants", 1, "--seed", 3)
    paper = read(folder, "exam.01-*.student.md")
    code = re.search(r"Form (\S+)", paper)[1]
    rate, hit, alarm = (F(n) / 100 for n in re.findall(r"(\d+)%", paper))
    right = rate * hit + (1 - rate) * alarm
    asked = ["solve", exam, "--form", code]
    assert f"{float(right):g}" in command(*asked).out
    assert command(*asked, "--question", "1.1", "--answer", right).status == 0
    assert command(*asked, "--ask", "P(not positive)", "--answer", right).status == 1
    assert command("report", exam, "--form", code).status == 0
    assert bayesspec.load(exam).variant(code).problems[0].ask("P(positive)") == right
    assert bayesspec.load(exam).variants(1, seed=3)[0].form == code[:-5]


def test_one_question_has_the_options_that_the_paper_printed(write_spec, folder, command):
    more = '[[question]]\nask = "P(die > 6)"\n[[question]]\nask = "P(die < 7)"\n'
    sheet = write_exam(folder, 'problems = [{ file = "die.bayes.toml", choices = 4 }]')
    write_spec(DIE + more, "die")
    for path, name in ((sheet, "1.1"), ("die.bayes.toml", "1")):
        whole, one = (
            re.findall(r"  [A-D]\. .*", command("solve", path, "--choices", 4, *narrowing).out)
            for narrowing in ([], ["--question", name])
        )
        assert one == whole[:4] and len(whole) == 12


def test_a_roster_gives_each_student_a_form_and_a_row(exam, folder, command):
    (folder / "class.csv").write_text("学号;Name;Group\n007;=A1;x\n008;学生乙;y\n", "utf-8")
    assert command("report", exam, "--roster", "class.csv").status == 0
    header, *rows = csv.reader(io.StringIO(read(folder, "exam.answers.csv")))
    assert header == ["student", "name", "form", *IDS]
    assert [row[:2] for row in rows] == [["007", "'=A1"], ["008", "学生乙"]]
    paper = read(folder, "exam.02-*.student.md")
    assert "Name: 学生乙" in paper and "Student number: 008" in paper and rows[1][2] in paper
    assert rows[0][2] != rows[1][2]
    cells = openpyxl.load_workbook(folder / "reports/exam.answers.xlsx").active[2]
    assert [(c.value, c.data_type) for c in cells[:2]] == [("007", "s"), ("=A1", "s")]
    assert {cell.number_format for cell in cells} == {"@"}
    assert command("report", exam, "--roster", "class.csv", "--check").status == 0


def test_answers_that_are_filled_in_are_never_replaced(exam, folder, command):
    (folder / "class.csv").write_text("student\na\n")
    command("report", exam, "--roster", "class.csv")
    (folder / "class.csv").write_text("student\na\nb\n")
    assert command("report", exam, "--roster", "class.csv", "--check").status == 1
    command("report", exam, "--roster", "class.csv")
    table = folder / "reports/exam.answers.csv"
    assert len(table.read_text().splitlines()) == 3
    table.write_text(filled := table.read_text().replace(",,", ",0.5,", 1))
    run = command("report", exam, "--roster", "class.csv", "--seed", 5, "--prune")
    assert (run.status, table.read_text(), "left as it is" in run.err) == (0, filled, True)


@pytest.mark.parametrize(
    ("roster", "said"),
    [
        ("student\na\nb\na\n", "class.csv:4:1: .*also on row 2"),
        ("student\nFamily, Given\n", "more cells"),
        ("student\n2.02301E+11\n", "format Text"),
        ("a\nb\n", "no column is headed"),
        ("student\n", "no students"),
    ],
)
def test_a_doubtful_roster_is_refused(exam, folder, command, roster, said):
    (folder / "class.csv").write_text(roster)
    run = command("report", exam, "--roster", "class.csv")
    assert run.status == 2 and re.search(said, run.err) and not (folder / "reports").exists()


def test_a_fixed_spec_takes_a_roster_too(exam, folder, command):
    (folder / "class.csv").write_text("name\nFirst Student\nSecond Student\n")
    assert command("report", "die.bayes.toml", "--roster", "class.csv").status == 0
    assert "Name: Second Student" in read(folder, "die.02-*.student.md")
    assert read(folder, "die.answers.csv").startswith("student,1\nFirst Student,\n")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="it needs poppler")
@pytest.mark.parametrize("count", [1, 2, 4])
def test_each_paper_of_a_class_starts_on_a_fresh_leaf(folder, command, count):
    sheet = write_exam(folder, f"paper = 'letter'\nproblems = {['screening.bayes.toml'] * count}")
    (folder / "class.csv").write_text("student\ns01\ns02\ns03\n")
    command("report", sheet, "--roster", "class.csv", "--format", "pdf", "--edition", "student")
    printed = ["pdftotext", "reports/exam.variants.student.pdf", "-"]
    pages = subprocess.run(printed, capture_output=True, text=True).stdout.split("\f")[:-1]
    starts = [n for n, page in enumerate(pages) if "Page 1 of" in page]
    assert [n % 2 for n in starts] == [0, 0, 0] and len(pages) % 2 == 0
    for student, start in zip(["s01", "s02", "s03"], starts, strict=True):
        length = int(re.search(r"Page 1 of (\d+)", pages[start])[1])
        own = pages[start : start + length]
        assert all(student in page and "mark" in page for page in own)
        assert f"Page {length} of {length}" in own[-1]


def test_word_has_the_paper_size_and_the_questions(folder):
    sheet = bayesspec.load(write_exam(folder, 'paper = "Letter"\n' + SHEET))
    file = docx.Document(io.BytesIO(sheet.solve(edition="student").render("docx")))
    assert file.sections[0].page_width.inches == 8.5
    assert "1.1\tHow likely is a positive result?\t[1\xa0mark]" in [p.text for p in file.paragraphs]


def test_a_bank_has_the_chosen_questions_once(exam, folder, command):
    def items(path):
        assert command("export", path, "--to", "moodle", "--out", "bank.xml").status == 0
        kinds = [q.get("type") for q in ElementTree.parse("bank.xml").iter("question")]
        return [kind for kind in kinds if kind != "category"]

    assert items(exam) == ["numerical", "numerical", "multichoice", "numerical", "multichoice"]
    assert len(items(".")) == 3 + 2 + 1


def test_the_preview_follows_a_sheets_specs(exam, folder):
    preview = Preview([folder], [folder], None, None)
    stamp = preview.stamp(name := "exam.student.html")
    assert "Student number" in preview.page(name, stamp)
    stamp = preview.stamp(name)
    (folder / "die.bayes.toml").write_text(DIE.replace("A die", "Another die"))
    assert preview.stamp(name) != stamp


def test_pytest_has_a_test_for_each_question(pytester):
    write_exam(pytester.path)
    result = pytester.runpytest("exam.sheet.toml", "--bayes-variants", "2", "-v")
    result.assert_outcomes(passed=3 + 2 * 2, skipped=3)
    result.stdout.fnmatch_lines(["exam.sheet.toml::3.1 PASSED*"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_starter_binds_the_specs_beside_it(folder, command, language):
    assert command("new", "quiz", "--kind", "sheet").status == 2
    command("new", "first")
    assert command("new", "quiz.sheet.toml", "--lang", language).status == 0
    assert command("check", "quiz.sheet.toml").status == 0


def test_the_json_schema_fits_a_sheet(command):
    schema = json.loads(command("schema", "--sheet").out)
    jsonschema.validate(tomli.loads(SHEET), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"problems": [{"file": "a", "choices": 9}]}, schema)
