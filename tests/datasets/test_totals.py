"""A row that sums up others is never counted as an example, and examples are seldom refused."""

import random
from fractions import Fraction

import pandas as pd
import pytest

from bayesspec.core.errors import SpecError
from bayesspec.datasets.readers import delimited
from tests.solve.data.problems import ask, inline, made, refusal

PETS = "name,kind,kg,tame/Rex,dog,21.5,yes/Tib,cat,4.2,no/Bo,dog,9.1,yes/Mog,cat,3.9,yes/"
MARKS = "name,mark/Ada,71/Ben,84/Cy,90/Di,62/"


@pytest.fixture(params=["small", "large"])
def read(request, tmp_path, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)

    def problem(lines, **keys):
        (tmp_path / "t.csv").write_text(lines.replace("/", "\n"), "utf-8")
        return made({"file": "t.csv", **keys}, folder=tmp_path)

    return problem


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        (PETS + ",,38.7,", 6),
        (PETS + "Moyenne,,9.7,", 6),
        (PETS + "Median,,6.65,", 6),
        (PETS + "Summe,,40,", 6),
        (PETS + "汇总,,,4", 6),
        (PETS + "Sum,,38.7,/Mean,,9.675,/Max,,21.5,", 6),
        (MARKS + "Σ,307", 6),
        (MARKS + "平均分,76.8", 6),
        (MARKS + "平均分,76.8/最高分,90/最低分,62", 6),
        (MARKS + "mean,76.75/sd,12.63", 6),
        (MARKS.replace("mark/", "mark/everyone,307/"), 2),
        ("x/4/7/5/16", 5),
        ("term,who,x/May,a,4/May,b,7/May,c,5/May,all,16", 5),
        ("x/4/7/5/5.333333333", 5),
        ("id,who,x/1,a,4/2,b,7/3,c,5/4,all,16", 5),
        ("who,share/a,20%/b,45%/c,35%/all,100%", 5),
        ("kind,n/red,30/blue,20/All,50", 4),
        ("kind,n/red,1/blue,2/Total:,3", 4),
        ("kind,x/a,4/a,7/a 小计,11/b,2/b,9/b,1/b 小计,12/总计,23", 4),
        ("kind,who,x/a,p,4/a,q,7/a,,11/b,r,2/b,s,9/b,,11", 4),
        ("kind,x/a,4/b,7/a,5/b,1/Source: a survey,", 6),
    ],
)
def test_a_summary_row_is_refused_at_its_line(read, lines, line):
    fault = refusal(read, lines)
    assert (fault.code, fault.line) == ("bad-data", line)
    assert "`check_totals = false`" in fault.message
    assert ask(read(lines, check_totals=False), "count()") == lines.count("/") - lines.endswith("/")


@pytest.mark.parametrize(
    "lines",
    [
        "x/1/2/3",
        "x/1/2/3/4/5/6",
        "x,y/1,2/2,4/3,6",
        "kind,x/a,10/a,20/b,30",
        "kind,x/a,1/b,2/a,3/b,6",
        "kind,x/a,1/b,2/a,4/,5",
        "who,x,y/a,1,0/b,0,1/c,1,1/d,0,0/e,1,0",
        "who,x,y/a,1,5/b,3,9/c,,",
        "kind,n/red,50/blue,30/green,20",
        "kind,x/sum,4/total,7/mean,9/total,20",
    ],
)
def test_examples_that_happen_to_add_up_are_counted(read, lines):
    assert ask(read(lines), "count()") == lines.count("/")


def test_a_listed_value_is_an_example(read):
    problem = read("loss,n/none,30/part,20/total,50", values={"loss": ["none", "part", "total"]})
    assert ask(problem, "sum(n)") == 100


def test_a_column_of_totals_is_only_a_column(read):
    assert ask(read("sex,yes,no,all/m,3,4,7/f,5,1,6"), "sum(yes) / sum(all)") == Fraction(8, 13)


@pytest.mark.parametrize("caption", ["", "all,"])
@pytest.mark.parametrize("divisor", [1, 3000])
def test_the_foot_of_a_long_table(read, caption, divisor):
    rng = random.Random(divisor)
    numbers = [rng.randrange(1000) for _ in range(3000)]
    lines = "who," * bool(caption) + "x/"
    lines += "".join(f"p{n}," * bool(caption) + f"{x}/" for n, x in enumerate(numbers))
    assert refusal(read, f"{lines}{caption}{sum(numbers) / divisor}").line == 3002
    assert ask(read(f"{lines}{caption}123456"), "count()") == 3001


def test_the_grand_total_under_long_groups(read):
    groups = "".join(f"{kind},3/{kind},4/" * 200 + f"{kind} sum,1400/" for kind in "ab")
    assert refusal(read, f"kind,x/{groups}all,2800").line == 804


@pytest.mark.parametrize(
    ("counts", "key"),
    [
        ({"m": {"y": 3, "n": 4, "all": 7}, "f": {"y": 5, "n": 1, "all": 6}}, ("m", "all")),
        ({"m": {"y": 3, "n": 4}, "f": {"y": 5, "n": 1}, "all": {"y": 8, "n": 5}}, ("all",)),
        ({"0": 5, "1": 9, "2": 3, "all": 17}, ("all",)),
        ({"y": 30, "n": 20, "合计": 50}, ("合计",)),
    ],
)
def test_a_margin_of_a_cross_table(counts, key):
    is_nested = isinstance(next(iter(counts.values())), dict)
    fault = refusal(made, {"columns": ["a", "b"][: 1 + is_nested], "counts": counts})
    assert fault.key == ("data", "counts", *key)


def test_typed_rows_need_stronger_signs():
    rows = [["a", 1], ["b", 2], ["a", 3], ["Gesamt", 6]]
    assert refusal(inline, "g x", rows).key == ("data", "rows", 3, 0)
    assert ask(inline("x", [[1], [2], [3], [6]]), "E(x)") == 3
    problem = made({"columns": ["way"], "counts": {"walk": 20, "bus": 30, "car": 50}})
    assert ask(problem, "P(car)") == Fraction(1, 2)


def test_counts_that_vary_are_never_margins():
    data = {"columns": ["x"], "counts": {"a": 4, "b": 7, "c": 5, "d": "n"}}
    assert ask(made(data, params={"n": {"value": 16}}), "P(d)") == Fraction(1, 2)


@pytest.mark.parametrize("summary", ["sum", "mean"])
def test_a_data_frames_added_row(summary):
    frame = pd.DataFrame({"kind": [*"abab"], "x": [0.1, 0.2, 0.7, 1.3]})
    frame.loc["all"] = getattr(frame, summary)(numeric_only=True)
    assert "row 5" in refusal(made, {}, frame=frame).message


def test_random_examples_are_seldom_refused(tmp_path):
    rng, refused = random.Random(0), 0
    columns = [
        lambda n: f"p{n}",
        lambda n: rng.choice("abc"),
        lambda n: rng.choice(["u", "v"] * 5 + [""]),
        lambda n: str(n),
        lambda n: str(rng.randint(0, 5)),
        lambda n: f"{rng.gauss(170, 9):.0f}",
        lambda n: f"{rng.expovariate(1):.2f}",
    ]
    for _ in range(400):
        picked = rng.sample(columns, rng.randint(2, 4))
        rows = [[cell(n) for cell in picked] for n in range(rng.randint(3, 30))]
        lines = (",".join(row) for row in ["WXYZ"[: len(picked)], *rows])
        (tmp_path / "t.csv").write_text("\n".join(lines))
        try:
            made({"file": "t.csv"}, folder=tmp_path)
        except SpecError:
            refused += 1
    assert refused <= 4
