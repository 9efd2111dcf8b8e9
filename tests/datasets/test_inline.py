from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from tests.solve.data.problems import ask, inline, made, refusal


def test_only_an_empty_cell_is_missing():
    problem = inline("x y", [["NA", 1], ["None", 1], [" ", 1], ["NA ", Decimal("1.0")]])
    assert ask(problem, "P(x = NA)") == Fraction(2, 3)
    assert ask(problem, "distinct(y)") == 1


def test_true_and_false_in_any_case_are_an_event():
    problem = inline("windy", [["TRUE"], [True], ["false"]])
    assert ask(problem, "P(windy)") == ask(problem, "P(windy = TRUE)") == Fraction(2, 3)


def test_values_tell_apart_labels_that_differ_in_case():
    rows = [["AA"], ["Aa"], ["Aa"]]
    assert refusal(inline, "gene", rows).key == ("data", "rows", 1, 0)
    assert ask(inline("gene", rows, values={"gene": ["AA", "Aa"]}), "P(Aa)") == Fraction(2, 3)


@pytest.mark.parametrize(
    ("rows", "keys", "code", "key"),
    [
        ([["a", 1], ["b"]], {}, "bad-data", ("data", "rows", 1)),
        ([], {}, "bad-data", ("data",)),
        ([["a", 1], ["b", -1]], {"weight": "n"}, "bad-data", ("data", "rows", 1, 1)),
        ([["a", ""]], {"weight": "n"}, "bad-data", ("data", "rows", 0, 1)),
        ([["a", 1]], {"weight": "m"}, "unknown-name", ("data", "weight")),
        ([["a", 1]], {"values": {"x": ["b"]}}, "bad-data", ("data", "rows", 0, 0)),
        ([["a", 1]], {"values": {"x": ["a", "a"]}}, "schema", ("data", "values", "x", 1)),
        ([["a", 1]], {"file": "x.csv"}, "schema", ("data", "file")),
        (
            [["a", "tall"]],
            {"model": {"class": "x", "gaussian": ["n"]}},
            "bad-data",
            ("data", "rows", 0, 1),
        ),
        (
            [["a", 1]],
            {"model": {"class": "x", "gaussian": ["x"]}},
            "schema",
            ("naive_bayes", "gaussian", 0),
        ),
    ],
)
def test_a_fault_is_placed(rows, keys, code, key):
    fault = refusal(inline, "x n", rows, **keys)
    assert (fault.code, fault.key) == (code, key)


def test_calculating_with_a_word_names_its_cell():
    fault = refusal(ask, inline("x", [[1], [2], ["n/a"]]), "E(x)")
    assert (fault.code, fault.key) == ("bad-data", ("data", "rows", 2, 0))


@pytest.mark.parametrize(
    ("counts", "key"),
    [({"a": 1}, ("a",)), ({"a": {"b": {"c": 1}}}, ("a", "b")), ({"a": {"b": -1}}, ("a", "b"))],
)
def test_a_bad_cross_table_is_placed(counts, key):
    assert refusal(made, {"columns": ["x", "y"], "counts": counts}).key == ("data", "counts", *key)


def test_a_data_frame_is_read_as_it_prints():
    frame = pd.DataFrame(
        {
            "x": [0.1, 0.2, np.nan, 0.3],
            "narrow": np.array([0.1, 0.2, 0.3, 0.4], np.float32),
            "whole": pd.array([1, None, 2**60, 3], "Int64"),
            "kind": pd.Categorical(["a", "b", None, "a"], ["a", "b", "unused"]),
            "wet": [True, False, True, True],
            "mixed": [True, 1, None, "one"],
        }
    )
    problem = made({}, frame=frame)
    frame["x"] = 0
    assert ask(problem, "E(x)") == Fraction(1, 5)
    assert ask(problem, "sum(narrow)") == 1
    assert ask(problem, "sum(whole)") == 2**60 + 4
    assert ask(problem, "dist(kind)") == {"a": Fraction(2, 3), "b": Fraction(1, 3)}
    assert ask(problem, "P(wet | x > 0.15)") == Fraction(1, 2)
    assert ask(problem, "distinct(mixed)") == 3


def test_a_word_in_a_data_frames_gaussian_column_is_named():
    frame = pd.DataFrame({"x": [1, "tall"], "y": ["a", "b"]})
    fault = refusal(made, {}, {"class": "y", "gaussian": ["x"]}, frame=frame)
    assert "row 2, column `x`" in fault.message


@pytest.mark.parametrize("kind", ["bernoulli", "multinomial"])
@pytest.mark.parametrize("cells", [(0, 1), (True, False), (3, 0)])
def test_a_column_of_marks_for_one_word_is_not_taken_for_texts(kind, cells):
    fault = refusal(inline, "c free", zip("ab", cells, strict=True), {"class": "c", kind: ["free"]})
    assert (fault.code, fault.key) == ("bad-data", ("naive_bayes", kind))
