import math
from fractions import Fraction
from statistics import NormalDist

import pytest

from bayesspec.numbers.values import UNDEFINED, Tie
from bayesspec.solve.steps.step import in_order
from tests.solve.data.problems import ask, inline, made, refusal

ROWS = [
    ["a", 1, "red", 2, "x x y"],
    ["a", 3, "red", 4, "x"],
    ["b", 5, "blue", 2, "y z"],
    ["b", 7, "red", 2, "z"],
]


def mixed(**settings):
    model = {"class": "kind", "gaussian": ["size"], "multinomial": ["text"], **settings}
    return inline("kind size colour legs text", ROWS, model)


@pytest.mark.parametrize(
    ("query", "code", "remedy"),
    [
        ("P(size = 1 | a)", "bad-query", "likelihood("),
        ("P(a | size^2 > 1)", "unsupported", "freq("),
        ("dist(size)", "unsupported", "freq("),
        ("P(a | legs = 2)", "bad-query", "`categorical`"),
        ("P(a | colour = green)", "unseen-value", "`values.colour`"),
        ('P("w" in text | a)', "unseen-value", "no training text"),
        ('P("x" in text or "y" in text | a)', "unsupported", "one whole text"),
        ('P(a | text = "x", "y" in text)', "unsupported", "one whole text"),
        ("score(red | a)", "bad-query", "score(class | features)"),
        ("likelihood(red)", "bad-query", "likelihood(features | class)"),
    ],
)
def test_what_the_model_gives_no_meaning_is_refused(query, code, remedy):
    fault = refusal(ask, mixed(), query)
    assert (fault.code, remedy in fault.message) == (code, True)


def test_a_number_that_was_never_seen_is_no_category():
    fault = refusal(ask, mixed(categorical=["legs"]), "P(a | legs = 3)")
    assert (fault.code, fault.details) == ("unseen-value", {"variable": "legs", "value": 3})


@pytest.mark.parametrize("rows", [[["a", 4], ["a", 4]], [["a", 4]], [["a", ""]]])
def test_zero_variance_matters_only_to_a_query_that_needs_it(rows):
    problem = inline("kind x", [*rows, ["b", 1], ["b", 3]], {"class": "kind", "gaussian": ["x"]})
    assert float(ask(problem, "likelihood(x = 2 | b)")) == pytest.approx(1 / math.sqrt(4 * math.pi))
    fault = refusal(ask, problem, "P(b | x = 2)")
    assert (fault.code, fault.details) == ("zero-variance", {"feature": "x", "group": "a"})


def test_midway_between_equal_bells_is_a_tie():
    assert ask(mixed(), "argmax(kind | size = 4)") == Tie(("a", "b"))
    assert ask(mixed(), "argmax(kind | size = 4 + 1e-60)") == "b"


def test_densities_that_cancel_leave_an_exact_answer():
    answer = ask(mixed(), "P(red | b, size = 3)")
    assert (answer, type(answer)) == (Fraction(1, 2), Fraction)


def test_two_measurements_of_one_feature_are_impossible():
    assert ask(mixed(), "P(a | size = 1, size = 2)") is UNDEFINED


@pytest.mark.parametrize("unit", ["e-30", "", "e30"])
def test_units_change_nothing(unit):
    rows = [[kind, f"{size}{unit}"] for kind, size, *_ in ROWS]
    problem = inline("kind x", rows, {"class": "kind", "gaussian": ["x"]})
    # Both variances are 2, so the log odds at 3 are (3² − 1²)/4.
    assert float(ask(problem, f"P(a | x = 3{unit})")) == pytest.approx(1 / (1 + math.exp(-2)))


def steps_of(problem, query):
    return list(in_order(problem.explain(problem.bind(query).expr).result))


@pytest.mark.parametrize("kind", ["gaussian", "categorical"])
def test_eight_hundred_features_neither_underflow_nor_fill_the_page(kind):
    names = [f"f{n}" for n in range(800)]
    rows = [[c, *[x] * 800] for c, x in [("a", 1), ("a", 3), ("b", 5), ("b", 7)]]
    problem = inline(" ".join(["y", *names]), rows, {"class": "y", kind: names, "smoothing": 1})
    query = f"P(b | {', '.join(f'{name} = 3' for name in names)})"
    if kind == "categorical":
        assert ask(problem, query) == Fraction(1, 1 + 2**800)
    else:
        assert float(ask(problem, f"ln({query})")) == pytest.approx(-2 * 800)
    assert 10 < len(steps_of(problem, query)) < 60


def test_a_text_of_five_thousand_words_is_exact():
    words = [f"w{n}" for n in range(5000)]
    rows = [["a", " ".join(words)], ["b", "w0 other"]]
    problem = inline("y text", rows, {"class": "y", "multinomial": ["text"], "smoothing": 1})
    a, b = Fraction(2, 10001) ** 5000, 2 * Fraction(1, 5003) ** 5000
    query = f'P(a | text = "{" ".join(words)}")'
    assert ask(problem, query) == a / (a + b)
    assert 10 < len(steps_of(problem, query)) < 30


def test_a_question_changes_settings_without_counting_again():
    problem = mixed()
    smoothed = problem.supposing({"smoothing": 1, "prior": {"a": "1/4", "b": "rest"}}, [])
    assert ask(smoothed, "P(a | blue)") == Fraction(1, 7)  # ¼ × ¼ against ¾ × ½
    assert ask(problem, "P(a | blue)") == 0
    assert smoothed.model.rows.table is problem.model.rows.table


@pytest.mark.parametrize(
    ("setting", "value", "code"),
    [
        ("smoothing", -1, "schema"),
        ("smoothing", [1], "schema"),
        ("variance", "biased", "schema"),
        ("evidence", {"a": 1}, "schema"),
        ("prior", {"a": "0.5", "b": "0.6"}, "not-a-partition"),
        ("prior", {"a": 2, "b": "rest"}, "bad-probability"),
        ("prior", {"a": 1}, "missing-row"),
        ("prior", {"a": 1, "c": 0}, "unknown-name"),
    ],
)
def test_a_bad_setting_is_placed_in_its_question(setting, value, code):
    fault = refusal(mixed().supposing, {setting: value}, [], ("question", 2))
    assert (fault.code, fault.key[:4]) == (code, ("question", 2, "with", setting))


def test_frequencies_are_of_the_rows_whatever_the_model():
    problem = mixed(categorical=["legs"], smoothing=5, prior="uniform")
    assert ask(problem, "sum(legs) / count()") == Fraction(5, 2)
    assert ask(problem, 'freq("x" in text or size > 6)') == Fraction(3, 4)
    assert [ask(problem, f"{f}(size | red)") for f in ("sum", "min", "max")] == [11, 1, 7]
    assert ask(problem, "distinct(colour)") == 2


def test_a_gaussian_features_moments_mix_its_classes():
    problem = mixed(prior={"a": "1/4", "b": "rest"})
    # The classes have means 2 and 6 and variances 2. Given red, their chances are 2/5 and 3/5.
    assert [ask(problem, f"{f}(size | a)") for f in ("E", "Var")] == [2, 2]
    assert [ask(problem, f"{f}(size)") for f in ("E", "Var")] == [5, 2 + 3]
    assert ask(problem, "E(2 * size | red)") == 2 * Fraction(2 * 2 + 6 * 3, 5)
    assert ask(problem, "E(size | size > 2)") == 5
    assert ask(problem, "E(if(a, 6, 0) | size = 4)") == pytest.approx(Fraction(3, 2))


def test_a_parameter_can_be_a_count_of_a_cross_table():
    data = {"columns": ["u", "v"], "counts": {"a": {"c": "n", "d": 1}, "b": {"c": 2}}}
    problem = made(data, params={"n": 3})
    assert ask(problem, "P(a | c)") == Fraction(3, 5)
    assert ask(problem.varied({"n": 6}), "P(a | c)") == Fraction(3, 4)


def test_a_vocabulary_too_large_for_fractions_is_approximated():
    words = " ".join(f"w{n}" for n in range(12_000))
    rows = [["a", words, 1], ["a", "w0", 99_998], ["b", "w0", 99_999]]
    model = {"class": "y", "bernoulli": ["text"], "smoothing": 1}
    problem = inline("y text n", rows, model, weight="n")
    # Each absent word has 99,999/100,001 in one class, and 100,000/100,001 in the other.
    expected = 1 / (1 + math.exp(-11_999 * math.log1p(-1e-5)))
    assert float(ask(problem, 'P(a | text = "w0")')) == pytest.approx(expected, rel=1e-12)
    rules = [step.rule.key for step in steps_of(problem, 'P(a | text = "w0")')]
    assert (rules.count("data.rest"), rules[-1]) == (2, "data.posterior")


def test_a_measurement_may_be_calculated():
    # The log odds at x are 2 × (4 − x).
    expected = 1 / (1 + math.exp(2 * math.sqrt(2) - 8))
    assert float(ask(mixed(), "P(a | size = sqrt(2))")) == pytest.approx(expected)
    assert ask(mixed(), "P(a | size = ln(0))") is UNDEFINED


def test_a_class_with_no_estimate_spoils_only_what_needs_it():
    problem = inline("y f", [["a", "u"], ["a", "v"], ["b", ""]], {"class": "y"})
    assert ask(problem, "P(a, u)") == Fraction(1, 3)
    assert ask(problem, "P(a | u)") is UNDEFINED


def test_a_range_of_a_gaussian_feature_has_its_area_under_each_normal_curve():
    # Both classes have variance 2; their means are 2 and 6.
    a, b = (NormalDist(mean, math.sqrt(2)) for mean in (2, 6))
    above = [1 - law.cdf(5) for law in (a, b)]
    expected = {
        "P(b | size > 5)": above[1] / sum(above),
        "P(1 < size <= 4 | a)": a.cdf(4) - a.cdf(1),
        "P(size < 1 or 5 < size | b)": b.cdf(1) + above[1],
        "P(size > 5 or blue | b)": 1 - b.cdf(5) / 2,
        "P(size > 5 | size > 4)": sum(above) / (2 - a.cdf(4) - b.cdf(4)),
        "P(size > 30 | a)": math.erfc(14) / 2,
        "P(a | size = 4, size > 3)": 1 / 2,
    }
    for query, value in expected.items():
        assert float(ask(mixed(), query)) == pytest.approx(value, rel=1e-10, abs=0), query
    assert ask(mixed(), "P(a | size = 4, size > 5)") is UNDEFINED
