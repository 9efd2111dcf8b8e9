import json
import random
from pathlib import Path

import pytest

from bayesspec.check.verdicts import check_file
from bayesspec.formats.text import render
from bayesspec.handout.handout import Handout

SPECS = Path(__file__).parents[2] / "specs"
LIBRARY = sorted([*SPECS.glob("data/*.bayes.toml"), *SPECS.glob("naive-bayes/*.bayes.toml")])
SHAPES = """
[data]
columns = ["kind", "shape", "x", "words"]
rows = [
  ["a", "round", 1, "p q"], ["a", "flat", 3, "p"], ["b", "flat", 5, "q r"], ["b", "flat", 7, ""],
]
"""
MODEL = '[naive_bayes]\nclass = "kind"\ngaussian = ["x"]\nbernoulli = ["words"]\n'


def rendered(path, language=None, edition="solution"):
    document = Handout(check_file(path), language).document(edition)
    return " ".join(render(document).split())


def asked(tmp_path, spec, *queries, **keys):
    path = tmp_path / "t.bayes.toml"
    path.write_text(spec + "".join(f"[[question]]\nask = '{q}'\n" for q in queries), "utf-8")
    return rendered(path, **keys)


def test_the_gaussian_handout_has_every_mean_variance_and_score():
    text = rendered(SPECS / "naive-bayes/height-weight-foot.bayes.toml")
    means = ["5.855", "5.4175", "176.25", "132.5", "11.25", "7.5"]
    variances = ["0.035033", "0.097225", "122.92", "558.33", "0.91667", "1.6667"]
    others = ["1.5789", "A density above 1", "6.1971 × 10⁻⁹", "0.00053779"]
    assert [part for part in [*means, *variances, *others] if part not in text] == []


def test_the_smoothing_handout_shows_the_zero_and_then_each_smoothed_factor():
    text = rendered(SPECS / "naive-bayes/humidity.bayes.toml")
    parts = [
        "2/6 × 0/2 × 1/2 × 1/2 = 0",
        "A zero count",
        "(0 + 1) / (2 + 3)",
        "(1 + 1) / (2 + 3)",
        "81/625",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "need not add up to 1" in text


def test_a_student_gets_the_table_and_the_conventions_and_nothing_computed():
    text = rendered(SPECS / "naive-bayes/height-weight-foot.bayes.toml", edition="student")
    assert "5.92" in text
    assert "n − 1" in text
    assert "5.855" not in text
    assert "total" not in rendered(SPECS / "data/job-titles.bayes.toml", edition="student")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("path", LIBRARY, ids=lambda path: path.name)
def test_the_library_is_worked_in_full(path, language):
    text = rendered(path, language)
    assert "By computation" not in text
    assert "直接计算" not in text


@pytest.mark.parametrize(
    ("model", "query", "expected"),
    [
        ("", "P(x > 2 | a)", "Of these, row 2 satisfies x > 2."),
        ("", "P(a | x > 9)", "There are no such cases in the data."),
        ("", "Var(x | round)", "it needs more than one"),
        ("", "SD(x | a)", "((1 − 2)² + (3 − 2)²) / (2 − 1)"),
        ("", 'count(words = "p")', "One case lacks a value"),
        ("", 'P(b, words = "p") / P(b)', "P(b | words known) = 1/3"),
        ("", 'E(x | words = "p")', "One case lacks a value"),
        (MODEL, "E(if(a, 6, 0) | x = 4)", "0 × 0.5 + 6 × 0.5"),
        (MODEL, "E(x | flat)", "each class's mean by its probability"),
        (MODEL, "argmax(kind | x = 4)", "It is a tie"),
        (MODEL, 'argmax(kind | round, words = "r")', "No class has a score above 0"),
        (MODEL, 'score(a | words = "p zebra")', "zebra is not in the vocabulary"),
        (MODEL, "P(round | a, x = 2)", "the other features change nothing"),
        (MODEL, "dist(kind | x = 3)", "0.88080"),
        (MODEL, "P(round | x = 3)", "0.44040"),
        (MODEL, "independent(round, a | x = 3)", "not independent"),
        (MODEL + "prior = { a = 0.2, b = 0.8 }\n", "P(a | flat)", "P(a) = 0.2"),
    ],
)
def test_each_kind_of_step_is_told(tmp_path, model, query, expected):
    text = asked(tmp_path, SHAPES + model, query)
    assert expected in text
    assert "By computation" not in text
    assert "答案" in asked(tmp_path, SHAPES + model, query, language="zh")


def test_much_data_still_gives_a_short_handout(tmp_path):
    rows = "".join(f"c{n % 9},w{n} w{n % 7} w{n % 11},{n % 13}\n" for n in range(2000))
    (tmp_path / "t.csv").write_text(f"kind,words,x\n{rows}", "utf-8")
    text = " ".join(f"w{n}" for n in range(3000))
    model = MODEL.replace("bernoulli", "multinomial") + "smoothing = 1\n"
    handout = asked(
        tmp_path, f'[data]\nfile = "t.csv"\n{model}', f'P(c1 | words = "{text}", x = 3)'
    )
    assert "first 8 of 2,000 rows" in handout
    assert "1,000 words, such as" in handout
    assert len(handout) < 9000


def test_a_long_sum_is_cut_short(tmp_path):
    spec = f'[data]\ncolumns = ["x"]\nrows = {[[n] for n in range(1, 10)]}\n'
    assert "(1 + 2 + ⋯ + 9) / 9 = 45/9 = 5" in asked(tmp_path, spec, "E(x)")


@pytest.mark.parametrize("seed", range(40))
def test_sparse_tables_and_odd_queries_are_told_or_refused(tmp_path, seed):
    rng = random.Random(seed)
    choices = [
        ["a", "b", "c"],
        ["u", "v", ""],
        [True, False, ""],
        [1, 2, 4, 8, ""],
        ["p q", "q", ""],
    ]
    rows = [
        [*map(rng.choice, choices), rng.choice([0, 1, 1, 2.5])] for _ in range(rng.randint(2, 14))
    ]
    spec = f'[data]\ncolumns = ["kind", "f", "wet", "x", "words", "n"]\nrows = {json.dumps(rows)}\n'
    spec += 'weight = "n"\nvalues.kind = ["a", "b", "c"]\nvalues.f = ["u", "v"]\n'
    if seed % 5:
        spec += MODEL.replace("bernoulli", rng.choice(["bernoulli", "multinomial"]))
        spec += f"smoothing = {rng.choice([0, 0.5])}\n"
        spec += f'prior = "{rng.choice(["uniform", "frequency", "smoothed"])}"\n'
        spec += f'evidence = "{rng.choice(["total", "total", "marginals"])}"\n'
    events = [
        "a",
        "not b",
        "u",
        "f != u",
        "wet",
        "u or a",
        "x = 3",
        '"q" in words',
        'words = "p z"',
    ]
    events += [
        '"p" not in words',
        "1 = 1",
        "count(u, wet) > 0",
        "1/if(u, 0, 1) > 0",
        "not (u and wet)",
    ]
    forms = [
        "P({} | {}, {})",
        "P({}, {})",
        "score(a | {}, {})",
        "likelihood({}, {} | b)",
        "SD(x | {})",
    ]
    forms += ["Var(if({}, 2, 0) | {})", "P({}) - freq({})"]
    forms += ["argmax(kind | {}, {})", "dist(f | {})", "independent({}, {} | {})", "freq({} | {})"]
    path = tmp_path / "t.bayes.toml"
    for form in forms * 2:
        query = form.format(*rng.sample(events, 3))
        path.write_text(f"{spec}[[question]]\nask = '{query}'\n", "utf-8")
        if check_file(path).status != "error":
            assert "Answer. " in rendered(path), query
