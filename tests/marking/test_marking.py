import csv
import datetime
import json
import random
import re
from fractions import Fraction as F
from math import comb

import openpyxl
import pytest

import bayesspec
from tests.marking.papers import DIE, IDS, write_exam
from tests.samples import question

FULL_WIDTH = {ord(c): ord(c) + 0xFEE0 for c in "0123456789%./"}
SPELLINGS = [
    str,
    lambda x: f"{float(x):#.4g}",
    lambda x: f"{float(x):#.4g}".replace(".", ","),
    lambda x: f"{float(100 * x):#.4g} %",
    lambda x: f"P = {x} ≈ {float(x):.3f}",
    lambda x: f"≈{float(x):#.4g}".replace("≈0", "≈"),
    lambda x: f"{float(100 * x):#.4g}%".translate(FULL_WIDTH),
]


def write_table(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read_table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def statuses(marks):
    return [[answer.status for answer in student.answers] for student in marks.students]


def planted(n, paper):
    """Student n's answers from the numbers on their paper, each with its status or diagnosis."""
    rate, hit, alarm = (F(p) / 100 for p in re.findall(r"(\d+)%", paper))
    b, g = map(int, re.search(r"(\d+) black socks and (\d+)", paper).groups())
    positive = rate * hit + (1 - rate) * alarm
    posterior = rate * hit / positive
    screening = [
        [(positive, "right"), (posterior, "right")],
        [(positive, "right"), (hit, "inverse-conditional")],
        [(1 - positive, "complement"), (rate * hit, "joint-for-conditional")],
        [(F(777, 1000), "wrong"), (rate * hit / F(777, 1000), "carried")],
        [("", "blank"), ("0.1 or 0.2", "review")],
    ][n % 5]
    likelier, other = ["CARRIER", "Healthy"][:: 1 if posterior > F(1, 2) else -1]
    state = (other, "wrong") if n % 4 == 0 else (likelier, "right")
    pair = (F(comb(b, 2), comb(b + g, 2)), "right") if n % 3 else (F(b, b + g) ** 2, "replacement")
    letters = {
        F(int(top), int(bottom)): letter
        for letter, top, bottom in re.findall(r"\*\*(\w)\.\*\* .*?frac\{(\d+)\}\{(\d+)\}", paper)
    }
    right = letters[F(1, 3)]
    wrong = next(letter for letter in "ABCD" if letter != right)
    choice = (f"({right.lower()})", "right") if n % 2 else (wrong, "wrong")
    return [*screening, state, pair, ("Because.", "review"), choice]


def test_from_a_sheet_and_a_roster_to_the_marks(folder, command):
    sheet, names = write_exam(folder), [f"{n:03}" for n in range(30)]
    write_table("class.csv", [["student"], *([name] for name in names)])
    assert command("report", sheet, "--roster", "class.csv", "--format", "md").status == 0
    header, *rows = read_table(table := folder / "reports/exam.answers.csv")
    assert len({row[1] for row in rows}) == 30
    pick, wanted = random.Random(1), []
    for n, row in enumerate(rows):
        (paper,) = folder.glob(f"reports/exam.{n + 1:02}-*.student.md")
        answers, outcomes = zip(*planted(n, paper.read_text("utf-8")), strict=True)
        row[2:] = [a if isinstance(a, str) else pick.choice(SPELLINGS)(a) for a in answers]
        wanted.append(outcomes)
    write_table(table, [header, *rows])

    run = command("mark", sheet, table, "--out", "marked", "--json")
    assert (run.status, run.err) == (0, "")
    marks = [["student", *IDS, "total"]]
    for name, outcomes, found in zip(names, wanted, json.loads(run.out)["students"], strict=True):
        for outcome, answer in zip(outcomes, found["answers"], strict=True):
            codes = [diagnosis["code"] for diagnosis in answer["diagnoses"]]
            assert outcome in (answer["status"], *codes), (name, answer)
        earned = [
            "" if outcome == "review" else worth * (outcome in ("right", "carried"))
            for outcome, worth in zip(outcomes, [1, 3, 1, 2, 1, 1], strict=True)
        ]
        total = sum(filter(None, earned))
        assert found["total"] == total
        marks.append([name, *map(str, earned), str(total)])
    assert read_table("marked/marks.csv") == marks

    def page(name):
        return (folder / "marked" / name).read_text("utf-8")

    assert "the wrong way round" in page("feedback/001.html")
    assert "follows correctly from your answer to question 1.1" in page("feedback/003.html")
    assert "summary" not in page("feedback/003.html")
    assert "Solution." not in page("feedback/004.html")
    assert command("mark", sheet, table, "--out", "marked", "--solutions").status == 0
    assert "total probability" in page("feedback/004.html")
    summary = page("summary.html")
    assert "Question 2.1: Replacement mistaken (10 students)" in summary
    assert summary.count("<svg") == 3 and 'href="feedback/029.html"' in summary


CHAIN = """
draw.ball = { from = { red = 5, blue = 3 }, take = 2 }
define.X = "count(ball = red)"
group.status.p = { carrier = 0.03, healthy = "rest" }
table.positive = { given = "status", p = { carrier = "hit", healthy = 0.05 } }
params.hit = 0.99
"""


@pytest.mark.parametrize(
    ("answers", "wanted"),
    [
        ({"P(X = 0)": "0.2", "P(X >= 1)": "0.8"}, "wrong carried"),
        ({"P(X > 0)": "0.3", "P(X < 1)": "0.7", "P(X = 2)": "0.7"}, "wrong carried wrong"),
        ({"P(X = 0)": "0.2", "P(X >= 1)": "0.7"}, "wrong wrong"),
        ({"P(X = 0)": "0.2", "P(X >= 1)": "25/28"}, "wrong right"),
        ({"P(X >= 1)": "0.8", "P(X = 0)": ""}, "wrong blank"),
        ({"P(positive)": "0.3", "P(not positive)": "0.7"}, "wrong carried"),
        ({"P(positive)": "0.078", "P(carrier | positive)": "0.3808"}, "right wrong"),
        ({"P(carrier, positive)": "0.02", "P(positive)": "0.0685"}, "wrong carried"),
        (
            {
                "P(carrier, positive)": "0.02",
                "P(positive)": "0.0685",
                "P(carrier | positive)": "0.292",
            },
            "wrong carried carried",
        ),
        ({"E(X)": "1", "E(2 * X + 1)": "3", "SD(X)": "?"}, "wrong carried review"),
        ({"Var(X)": "0.49", "SD(X)": "0.7"}, "wrong carried"),
        (
            {"dist(X)": "0: 1/4; 1: 1/2; 2: 1/4", "E(X)": "1", "Var(X)": "1/2"},
            "wrong carried carried",
        ),
        ({'P(positive)", with.hit = "0.5': "0.3", "P(not positive)": "0.7"}, "wrong wrong"),
    ],
)
def test_a_slip_is_carried_only_along_the_working(folder, answers, wanted):
    questions = ", ".join(f'{{ ask = "{ask}" }}' for ask in answers)
    problem = bayesspec.loads(f"question = [{questions}]\n{CHAIN}")
    write_table("a.csv", [["student", *range(1, len(answers) + 1)], ["s", *answers.values()]])
    assert statuses(problem.mark("a.csv")) == [wanted.split()]
    for carry in (True, False):
        earned = wanted.count("right") + carry * wanted.count("carried")
        assert problem.mark("a.csv", carry=carry).students[0].total == earned


def test_an_answer_from_a_printed_table_is_right(write_spec):
    # Φ(4/3) = 0.90879 and Φ(1.33) = 0.9082; the 95% point is 1.6449, and no table reaches 30.
    asked = ["P(X > 178)", "quantile(X, 0.95)", "P(X > 350)"]
    spec = 'variable.X.law = "Normal(170, sd = 6)"' + "".join(map(question, asked))
    rows = [["a", "0.0918", "179.84", ""], ["b", "9.2%", "179.90", ""], ["c", "0.9082", "179.7", 0]]
    table = write_table("a.csv", [["student", 1, 2, 3], *rows])
    marks = bayesspec.mark(write_spec(spec), table)
    assert statuses(marks) == [["right", "right", "blank"]] * 2 + [["wrong"] * 3]


@pytest.fixture
def ten(write_spec, folder):
    """A sheet whose question 1.N has the answer N/40."""
    write_spec("".join(f'[[question]]\nask = "{n}/40"\ntext = "?"\n' for n in range(1, 13)), "ten")
    (folder / "ten.sheet.toml").write_text('problems = ["ten.bayes.toml"]')
    return bayesspec.load("ten.sheet.toml")


def workbook(rows, formats={}):  # noqa: B006
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, shown in formats.items():
        book.active[place].number_format = shown
    book.create_sheet("Notes").append(["Name", "of the course"])
    book.save("a.xlsx")
    return "a.xlsx"


def test_headings_that_lost_a_zero_are_known_by_their_order(ten):
    headings = [float(f"1.{n}") for n in range(1, 13)]
    table = workbook([["student", *headings], ["s", *(n / 40 for n in range(1, 13))]])
    assert statuses(ten.mark(table)) == [["right"] * 12]
    marks = ten.mark(
        write_table("a.csv", [["student", "1.10", "Q1.2", "1,1"], ["s", 0.25, 0.05, 0]])
    )
    assert [statuses(marks)[0][n] for n in (0, 1, 2, 9)] == ["wrong", "right", "review", "right"]
    assert "no column" in marks.notes[0]


@pytest.mark.parametrize(
    ("header", "said"),
    [("1.1,1.1", "may be question `1.1` or `1.10`"), ("1.2,Q1.2", "two columns"), ("a,b", "head")],
)
def test_a_doubtful_heading_is_refused(ten, folder, command, header, said):
    (folder / "a.csv").write_text(f"student,{header}\ns,1,2\n")
    run = command("mark", "ten.sheet.toml", "a.csv")
    assert (run.status, said in run.err, (folder / "ten-marks").exists()) == (2, True, False)


def test_what_excel_makes_of_an_answer_is_undone_or_reviewed(write_spec):
    problem = bayesspec.load(write_spec('[[question]]\nask = "0.2996"'))
    cells = [
        0.3,
        0.3,
        0.2996,
        datetime.date(2025, 3, 10),
        45726,
        "=749/2500",
        "#DIV/0!",
        0.5,
        "0.30",
    ]
    rows = [["Quiz"], [], ["Student", 1], *([n, cell] for n, cell in enumerate(cells))]
    marks = problem.mark(workbook(rows, {"B4": "0%", "A4": "000"}))
    wanted = "right review right review review right review wrong right"
    assert [status for (status,) in statuses(marks)] == wanted.split()
    assert (marks.students[0].student, marks.students[0].answers[0].answer) == ("000", "30%")


@pytest.mark.parametrize(
    "text",
    [
        "student,1,2\n007,1/3,0.5\n",
        "\ufeffsep=;\r\nQuiz 1;;\r\n\r\n学号;第1问;第2问\r\n007;0,333;0,5\r\n;;\r\n合计;1;1",
        "Question 2 (1 mark)\tStudent ID\tq1\n50%\t007\t33.3%",
        ',student,1,2,\n0,="007",\'1/3,"0,5",\n',
    ],
)
def test_a_table_as_people_save_it(write_spec, folder, text):
    (folder / "a.csv").write_bytes(text.encode())
    marks = bayesspec.mark(write_spec(DIE + '[[question]]\nask = "P(die > 3)"'), "a.csv")
    assert [(each.student, each.total) for each in marks.students] == [("007", 2)]


def test_a_faulty_row_touches_no_other(folder, command):
    sheet = write_exam(folder, 'problems = ["socks.bayes.toml"]')
    (form,) = bayesspec.load(sheet).variants(1)
    b, g = form.problems[0].params.values()
    code, first, second = form.form, F(comb(b, 2), comb(b + g, 2)), F(b, b + g)
    rows = [
        f"twin,{code},x,{first},{second},",
        f"Twin,{code},x,0,{second},",
        f"twin,{code.lower()},x,,,",
        f"typo,{code[:-1]},x,{first},{second},",
        f"none,,x,{first},{second},",
        f"comma,{code},x,0,38,{second},",
        f",{code},x,{first},{second},",
        "absent,,,,,",
    ]
    (folder / "a.csv").write_text("\n".join(["student,form,extra,1.1,1.2,1.why", *rows]))
    run = command("mark", sheet, "a.csv", "--out", "out")
    assert run.status == 0 and all(w in run.err for w in ("`extra`", "`twin`", "name no student"))
    assert [",".join(row) for row in read_table("out/marks.csv")[1:]] == [
        *("twin,2,1,,3", "Twin,0,1,,1", "twin,0,0,,0", "typo,,,,0", "none,,,,0", "comma,,,,0"),
        *(",2,1,,3", "absent,0,0,,0"),
    ]
    assert len({path.name.lower() for path in (folder / "out/feedback").iterdir()}) == len(rows)


def test_a_roster_restores_lost_zeros_and_names_the_absent(write_spec):
    roster = write_table("class.csv", [["student"], ["007"], ["08"], ["008"]])
    table = workbook([["student", 1], [7, "1/3"], [8, "1/3"]])
    marks = bayesspec.mark(write_spec(DIE), table, roster=roster)
    assert [student.student for student in marks.students] == ["007", "8"]
    assert "`08` and `008`" in marks.notes[0] and "`8`" in marks.notes[1]


HOSTILE = ["=1+1", "@SUM(A1)", "-2+3", "<script>alert(1)</script>", "../../up", "a;=1+1", "con"]


@pytest.mark.parametrize("format", ["html", "md"])
def test_what_a_student_typed_stays_text(write_spec, folder, format):
    table = write_table("a.csv", [["student", 1], *([text, text] for text in HOSTILE)])
    bayesspec.mark(write_spec(DIE), table, out="out", format=format)
    assert [row[0] for row in read_table("out/marks.csv")[1:4]] == [f"'{t}" for t in HOSTILE[:3]]
    cells = [row[0] for row in openpyxl.load_workbook("out/marks.xlsx").active.rows][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in HOSTILE]
    pages = list(folder.rglob(f"*.{format}"))
    assert {page.parent.name for page in pages} == {"out", "feedback"} and len(pages) == 8
    assert not any("<script>alert" in page.read_text("utf-8") for page in pages)


def test_marking_again_replaces_only_what_is_ours(write_spec, folder, command):
    arguments = ["mark", write_spec(DIE), "a.csv", "--out", "out"]
    write_table("a.csv", [["student", 1], ["a", "?"], ["gone", "1/3"]])
    command(*arguments)
    write_table("a.csv", [["student", 1], ["a", "1/3"]])
    assert command(*arguments).status == 0
    assert read_table("out/marks.csv")[1:] == [["a", "1", "1"]]
    assert [path.name for path in (folder / "out/feedback").iterdir()] == ["a.html"]
    write_table("out/marks.csv", edited := [["student", "1", "total"], ["a", "0.5", "0.5"]])
    assert (command(*arguments).status, read_table("out/marks.csv")) == (2, edited)


def test_nothing_is_marked_against_an_answer_that_fails(write_spec, command, folder):
    table = write_table("a.csv", [["student", 1], ["a", "1/3"]])
    run = command("mark", write_spec(DIE.replace('"1/3"', '"1/2"')), table, "--out", "out")
    assert (run.status, (folder / "out").exists()) == (1, False)


def test_several_processes_give_the_same_folder(folder, command, monkeypatch):
    sheet = write_exam(folder, 'lang = "zh"\nproblems = ["screening.bayes.toml"]')
    forms = enumerate(bayesspec.load(sheet).variants(25))
    write_table("a.csv", [["student", "form", "1.1"], *([n, f.form, n / 100] for n, f in forms)])
    command("mark", sheet, "a.csv", "--out", "one")
    monkeypatch.setattr("bayesspec.marking.folder._STUDENTS_A_PROCESS", 1)
    monkeypatch.setattr("bayesspec.core.parallel.cores", lambda: 2)
    assert "学生 25 人" in command("mark", sheet, "a.csv", "--out", "two").out
    one, two = ({p.name: p.read_bytes() for p in (folder / n).rglob("*.*")} for n in ("one", "two"))
    assert one == two and len(one) > 25
