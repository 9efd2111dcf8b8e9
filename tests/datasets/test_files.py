"""Tables as spreadsheets save them, through both the reader for small files and that for large."""

import random
import re
import subprocess
import sys
from fractions import Fraction
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from bayesspec.core import limits
from bayesspec.datasets.readers import delimited
from tests.solve.data.problems import ask, made, refusal

CLEAN = "kind,colour,x\ncafé,red,1.5\ncafé,blue,2.25\ntea,red,-3\ntea,red,0.125\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
MODEL = {"class": "kind", "gaussian": ["x"]}


@pytest.fixture(params=["small", "large"])
def read(request, tmp_path, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
        monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 20)

    def problem(content, model=None, **keys):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return made({"file": "t.csv", **keys}, model, tmp_path)

    return problem


def is_the_clean_table(problem):
    queries = ["count(x > -9)", "E(x | café)", "sum(x)", "freq(café | colour = red)"]
    return [ask(problem, q) for q in queries] == [
        4,
        Fraction(15, 8),
        Fraction(7, 8),
        Fraction(1, 3),
    ]


def each_line(form):
    return "".join(form.format(line) + "\n" for line in CLEAN.splitlines())


FORMS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "semicolons": EUROPEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "quoted": CLEAN.replace("red", '"red"').replace("blue", ' "dark, ""blue""\nink"'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n", 3) + "  \n",
    "trailing columns": each_line("{},,"),
    "leading column": each_line(",{}"),
    "row names": "," + each_line("r,{}")[2:],
    "title": "Drinks\n\n" + CLEAN,
    "padded title": "Drinks;;\n;;\n" + EUROPEAN,
    "header case": CLEAN.replace("kind,colour,x", "Kind,COLOUR,X"),
    "full-width digits": CLEAN.replace("1.5", "１．５").replace("-", "−"),
}


@pytest.mark.parametrize("model", [None, MODEL], ids=["alone", "model"])
@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(read, form, model):
    assert is_the_clean_table(read(FORMS[form], model))


@pytest.mark.parametrize(
    ("content", "key", "settled"),
    [
        (CLEAN.encode("cp1252"), "encoding", "cp1252"),
        (CLEAN.encode("utf-16"), "encoding", "utf-16"),
        (
            CLEAN.replace("1.5", '"1,500"').replace("2.25", '"2,250"').replace("0.125", '"0,125"'),
            "decimal",
            ",",
        ),
        ("Drinks,May\n" + CLEAN, "header", 2),
        (CLEAN + "tea,red,n/a\n", "missing", ["n/a"]),
        (
            each_line("{},id,id").replace(",id,id", ",1,2").replace("x,1,2", "x,id,ID"),
            "ignore",
            ["id"],
        ),
    ],
)
def test_what_is_ambiguous_names_the_key_that_settles_it(read, content, key, settled):
    assert f"`{key}" in refusal(lambda: ask(read(content), "P(x = 1)")).message
    if key == "missing":
        assert ask(read(content, missing=settled), "P(x = 1.5)") == Fraction(1, 4)
    else:
        assert is_the_clean_table(read(content, **{key: settled}))


def test_thousands_are_read_only_once_the_mark_is_known(read):
    content = "kind;x\na;1,234\na;2\n"
    assert "`decimal" in refusal(ask, read(content), "sum(x)").message
    assert ask(read(content, decimal="."), "sum(x)") == 1236
    assert ask(read(content, decimal=","), "sum(x)") == Fraction("3.234")
    assert ask(read("kind;x\na;1.234,5\n", decimal=","), "sum(x)") == Fraction("1234.5")


@pytest.mark.parametrize(
    ("row", "column", "cause"),
    [
        ("tea,red", 3, "has 2 of the 3 cells"),
        ("tea,red,1,5", 4, "under no name"),
        ("tea,Red,1", 2, "letter case"),
        ("tea,red.,1", 2, "full stop"),
        ("tea,red,tall", 3, "`tall` is not a number"),
        ('tea,red,"1', 1, "never closed"),
        ('tea,"red,1\ntea,"blue,2', 1, "never closed"),
        ("Total,,0.875", 1, "row of totals"),
    ],
)
def test_a_bad_row_is_named_by_file_line_and_column(read, row, column, cause):
    fault = refusal(read, f"{CLEAN}\n{row}\n", MODEL)
    assert (fault.code, fault.path[-5:], fault.line, fault.column) == (
        "bad-data",
        "t.csv",
        7,
        column,
    )
    assert cause in fault.message


@pytest.mark.parametrize(
    "content",
    ["k,rate\na,12.5%\nb,0.5\nc,5 %\n", "k;rate\na;12,5 %\nb;50%\nc;5％\n"],
)
def test_a_percentage_is_a_number(read, content):
    problem = read(content)
    assert ask(problem, "sum(rate)") == Fraction("0.675")
    assert ask(problem, "P(rate = 5%)") == ask(problem, 'P(rate = "5%")') == Fraction(1, 3)
    assert ask(read(content, values={"rate": ["5%", "12.5%", "50%"]}), "distinct(rate)") == 3


def test_a_file_with_no_header_loses_no_row(read):
    assert "looks like data" in refusal(read, CLEAN.split("\n", 1)[1]).message


def test_a_column_may_be_named_after_one_of_its_values(read):
    assert ask(read("spam,length\nspam,3\nham,4\n"), "E(length | spam = spam)") == 3


def test_a_missing_file_and_an_unknown_column_are_placed(read, tmp_path):
    assert refusal(read, CLEAN, {"class": "knid"}).key == ("naive_bayes", "class")
    fault = refusal(made, {"file": "tt.csv"}, folder=tmp_path)
    assert (fault.key, "`t.csv`" in fault.message) == (("data", "file"), True)


@pytest.mark.parametrize("seed", range(6))
def test_sums_are_exact_at_any_number_of_digits(read, seed, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    rng = random.Random(seed)
    whole, places = rng.choice([1, 9, 18, 25]), rng.choice([1, 9, 20, 30])

    def numeral():
        digits = f"{rng.choice('+-')}{rng.randrange(10**whole)}.{rng.randrange(10**places)}"
        return rng.choice([digits] * 30 + ["", "7", ".5", "2e-3", "-1.25E-07"])

    rows = [(rng.choice("ab"), numeral(), rng.randint(0, 3)) for _ in range(120)]
    problem = read("kind,x,n\n" + "".join(f"{k},{x},{n}\n" for k, x, n in rows), MODEL, weight="n")
    xs = [Fraction(x) for kind, x, n in rows if kind == "a" and x for _ in range(n)]
    mean = sum(xs) / len(xs)
    assert ask(problem, "E(x | a)") == mean
    assert ask(problem, "Var(x | a)") == sum((x - mean) ** 2 for x in xs) / (len(xs) - 1)
    assert ask(problem, "count(a, x > 0)") == sum(x > 0 for x in xs)


def test_a_label_late_among_numbers_keeps_the_numbers_as_values(read):
    problem = read("id,doors\n" + "a,2\na,4\n" * 20 + "b,5more\n")
    assert ask(problem, "dist(doors)") == {
        2: Fraction(20, 41),
        4: Fraction(20, 41),
        "5more": Fraction(1, 41),
    }


def test_a_column_of_serial_numbers_is_no_obstacle(read, monkeypatch):
    monkeypatch.setattr(limits, "STATES", 5)
    problem = read("id,x\n" + "".join(f"r{n},{n}\n" for n in range(20)))
    assert ask(problem, "P(x < 5)") == Fraction(1, 4)
    assert refusal(ask, problem, "P(id = r1)").code == "too-large"


def test_a_small_table_imports_no_heavy_library(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN, "utf-8")
    spec = tmp_path / "t.bayes.toml"
    spec.write_text('[data]\nfile = "t.csv"\n[[question]]\nask = "P(red)"\nexpect = "3/4"')
    command = [sys.executable, "-X", "importtime", "-m", "bayesspec", "check", spec]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"numpy", "pandas", "pyarrow"} & set(imports.split())


ROWS = [
    ["Kind", "colour", "x"],
    ["café", "red", 1.5],
    ["café", "blue", " 2.25"],
    [],
    ["tea", "red", -3],
    ["tea", "red", 0.125],
]


@pytest.fixture
def book(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["Drinks"], [], *ROWS]:
        workbook.active.append(row)

    def problem(**keys):
        workbook.save(tmp_path / "t.xlsx")
        return made({"file": "t.xlsx", **keys}, MODEL, tmp_path)

    workbook.problem = problem
    return workbook


def test_a_workbook_with_a_title_notes_text_numbers_and_merged_cells(book):
    book.active.merge_cells("A7:A8")
    book.create_sheet("Notes", 0).append(["Collected in May"])
    assert is_the_clean_table(book.problem())


def test_two_tables_need_a_sheet_named(book):
    book.copy_worksheet(book.active)["C4"] = 100
    assert "`sheet`" in refusal(book.problem).message
    assert is_the_clean_table(book.problem(sheet="sheet"))
    assert ask(book.problem(sheet=2), "max(x)") == 100


def test_a_decimal_comma_leaves_real_numbers_alone(book):
    book.active["C5"] = "2,25"
    assert is_the_clean_table(book.problem(decimal=","))


@pytest.mark.parametrize(("cell", "cause"), [("#DIV/0!", "the error"), ("=1+1", "a formula")])
def test_a_broken_cell_is_not_taken_for_a_gap(book, cell, cause):
    book.active["B5"] = cell
    fault = refusal(book.problem)
    assert (fault.line, fault.column, cause in fault.message) == (5, 2, True)


def test_a_line_break_in_a_cell_makes_no_new_label(book):
    book.active["B4"] = "red_x000D_\n"
    assert is_the_clean_table(book.problem())


def test_a_merged_block_fills_every_place_that_it_covers(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Votes"], ["id", "x", "y"], [1, "for"], [2], [3, "no"], [4, "for", "no"]]:
        book.active.append(row)
    for cells in ("A1:C1", "B3:C4", "B5:C5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    problem = made({"file": "t.xlsx"}, folder=tmp_path)
    assert [ask(problem, f'count({name} = "no")') for name in "xy"] == [1, 2]
    assert ask(problem, "P(x = y)") == Fraction(3, 4)


def test_a_heading_merged_across_the_table_is_no_example(book):
    book.active["A6"] = "Hot drinks"
    book.active.merge_cells("A6:C6")
    assert refusal(book.problem).line == 6


def test_a_tables_own_row_of_totals_is_left_out(book):
    book.active.append(["Insgesamt", None, "=SUBTOTAL(109,[x])"])
    book.active.add_table(Table(displayName="drinks", ref="A3:C9", totalsRowCount=1))
    assert is_the_clean_table(book.problem())


def test_a_far_formatted_cell_costs_nothing(book):
    book.active["XFD200000"].number_format = "0.0"
    assert is_the_clean_table(book.problem())


def with_formulas(tmp_path, values, is_calculated, formula="A{row}-1"):
    """As a program saves them: each with a value, which may be only a placeholder."""
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.calculation.fullCalcOnLoad = None if is_calculated else True
    book.active.append(["x", "y"])
    for row, value in enumerate(values, 2):
        book.active.append([value + 1, f"={formula.format(row=row)}@{value}"])
    book.save(path)
    with ZipFile(path) as saved:
        parts = {name: saved.read(name) for name in saved.namelist()}
    with ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(rb"@(\d+)</f><v ?(/>|></v>)", rb"</f><v>\1</v>", part))
    return made({"file": "t.xlsx"}, folder=tmp_path)


def test_a_placeholder_is_not_a_formulas_value(tmp_path):
    fault = refusal(with_formulas, tmp_path, [0, 0], False)
    assert (fault.line, fault.column, "never calculated" in fault.message) == (2, 2, True)
    assert ask(with_formulas(tmp_path, [0, 0], True), "E(y)") == 0
    assert ask(with_formulas(tmp_path, [0, 6], False), "E(y)") == 3


def test_a_formula_over_its_own_column_is_a_summary(tmp_path):
    assert "own column" in refusal(with_formulas, tmp_path, [4], True, "STDEV.S(B$3:B9)").message
    assert ask(with_formulas(tmp_path, [4, 6], True, "SUM(A$2:A{row})"), "E(y)") == 5


def test_a_damaged_or_huge_workbook_is_refused(book, tmp_path, monkeypatch):
    (tmp_path / "bad.xlsx").write_text(CLEAN, "utf-8")
    assert refusal(made, {"file": "bad.xlsx"}, folder=tmp_path).code == "bad-data"
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100)
    assert refusal(book.problem).code == "too-large"


@pytest.mark.parametrize("seed", range(6))
def test_numbers_that_are_only_compared_are_counted_by_their_ranges(read, seed, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 300)
    monkeypatch.setattr(limits, "STATES", 50)
    rng = random.Random(seed)

    def numeral():
        return rng.choice([f"{rng.uniform(-2, 2):.{rng.choice([1, 5 * seed])}f}"] * 5 + ["", "0.5"])

    cells = [(rng.choice("ab"), numeral(), numeral(), rng.randint(0, 3)) for _ in range(150)]
    content = "kind,x,y,n\n" + "".join(f"{k},{x},{y},{n}\n" for k, x, y, n in cells)
    problem = read(content, weight="n")
    rows = [(k, Fraction(x), y and Fraction(y)) for k, x, y, n in cells if x for _ in range(n)]
    half, pairs = Fraction(1, 2), [(x, y) for _, x, y in rows if y != ""]
    ys = [y for x, y in pairs if -1 <= x < half]
    above = [x for _, x, _ in rows if x > half]
    expected = {
        "count(x > 0.5)": len(above),
        "count(x >= 0.5)": sum(x >= half for _, x, _ in rows),
        "count(a, x in [0.5, 1])": sum(k == "a" and x in (half, 1) for k, x, _ in rows),
        "P(0.00001 < x < 1e30)": Fraction(sum(x * 10**5 > 1 for _, x, _ in rows), len(rows)),
        "count(x > 0, x > y)": sum(x > 0 and x > y for x, y in pairs),
        "E(y | -1 <= x < 0.5)": sum(ys) / len(ys),
        "E(x | x > 0.5)": sum(above) / len(above),
        "distinct(x)": len({x for _, x, _ in rows}),
    }
    assert {query: ask(problem, query) for query in expected} == expected
