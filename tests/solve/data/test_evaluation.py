"""Testing a classifier: against scikit-learn, against retraining, and on untidy files."""

import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from sklearn import metrics
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

from bayesspec.datasets.readers import delimited
from bayesspec.numbers.values import UNDEFINED
from tests.solve.data.problems import ask, made, refusal

WORDS = [f"w{n}" for n in range(6)]


def gaussian(rng, classes, alpha):
    numbers = [[round(rng.gauss(c, 2), 3) for _ in range(2)] for c in classes]
    cells = [[str(x) for x in row] for row in numbers]
    return ["g0", "g1"], cells, numbers, GaussianNB(var_smoothing=0)


def categorical(rng, classes, alpha):
    codes = [[n % 3, n % 2] for n in range(3)]
    codes += [[rng.choice([c, 0, 1, 2]), rng.randrange(2)] for c in classes[3:]]
    return ["c0", "c1"], codes, codes, CategoricalNB(alpha=alpha, min_categories=[3, 2])


def counted(rng, classes):
    drawn = [WORDS] + [rng.choices(WORDS + WORDS[c::3], k=rng.randint(1, 8)) for c in classes[1:]]
    return [[" ".join(text)] for text in drawn], [[text.count(w) for w in WORDS] for text in drawn]


def word_counts(rng, classes, alpha):
    counts = counted(rng, classes)[1]
    return WORDS, counts, counts, MultinomialNB(alpha=alpha)


KINDS = {
    "gaussian": gaussian,
    "categorical": categorical,
    "multinomial": lambda rng, y, alpha: (["m"], *counted(rng, y), MultinomialNB(alpha=alpha)),
    "bernoulli": lambda rng, y, alpha: (["b"], *counted(rng, y), BernoulliNB(alpha=alpha)),
    "word_counts": word_counts,
}


def predictions(problem):
    tester = problem.model.parts["evaluation"]
    return [tester.trial.classes[n] for n in tester.predictions.predicted]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("folds", [None, 3, "leave-one-out"])
@pytest.mark.parametrize("kinds", [*([kind] for kind in KINDS), list(KINDS)], ids="+".join)
def test_predictions_and_measures_agree_with_scikit_learn(kinds, folds, seed):
    rng = random.Random(f"{kinds}{folds}{seed}")
    y = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2] + [rng.randrange(3) for _ in range(15)])
    alpha = rng.choice([0.5, 1, 2])
    model = {"class": "y", "smoothing": str(alpha), "variance": "population"}
    columns, rows, features = ["y"], [[c] for c in y.tolist()], []
    for kind in kinds:
        model[kind], cells, numbers, estimator = KINDS[kind](rng, y.tolist(), alpha)
        columns += model[kind]
        rows = [row + more for row, more in zip(rows, cells, strict=True)]
        features.append((np.array(numbers), estimator))
    index = np.arange(len(y))
    fold = {None: np.where(index < 14, -1, 0), 3: index % 3, "leave-one-out": index}[folds]
    logs = np.zeros((len(y), 3))
    for number in range(fold.max() + 1):
        test = fold == number
        prior = np.log(np.bincount(y[~test]) / sum(~test))
        fits = (m.fit(x[~test], y[~test]).predict_joint_log_proba(x[test]) for x, m in features)
        logs[test] = prior + sum(each - prior for each in fits)
    y, logs = y[fold >= 0], logs[fold >= 0]
    expected = (logs > logs.max(axis=1, keepdims=True) - 1e-10).argmax(axis=1)

    data = {"columns": columns, "rows": rows if folds else rows[:14], "check_totals": False}
    problem = made(data, model, evaluation={"folds": folds} if folds else {"rows": rows[14:]})
    assert predictions(problem) == expected.tolist()
    assert float(ask(problem, "accuracy()")) == pytest.approx(metrics.accuracy_score(y, expected))
    matrix = metrics.confusion_matrix(y, expected, labels=range(3)).tolist()
    assert [[ask(problem, f"confusion({a}, {b})") for b in range(3)] for a in range(3)] == matrix
    measures = metrics.precision_recall_fscore_support(
        y, expected, labels=range(3), zero_division=np.nan
    )
    for name, theirs in zip(["precision", "recall", "f1"], measures, strict=False):
        ours = [ask(problem, f"{name}({c})") for c in range(3)]
        ours = [np.nan if value is UNDEFINED else float(value) for value in ours]
        assert ours == pytest.approx(theirs, nan_ok=True)


def retrained(rows, held, model):
    """A row's class by the textbook's formulas in fractions, from the rows that are not `held`."""
    rest = [row for n, row in enumerate(rows) if n not in held and row[0]]
    smoothing, classes = model["smoothing"], list({row[0]: 0 for row in rows if row[0]})
    labels = {row[1] for row in rows} - {""}
    words = [{w for row in rows if row[0] for w in row[n].split()} for n in (2, 3)]

    def share(part, whole, values):
        if isinstance(smoothing, dict):
            p = Fraction(smoothing.get("p", Fraction(1, values)))
            return (part + smoothing["m"] * p) / (whole + smoothing["m"])
        return Fraction(part + smoothing, whole + smoothing * values)

    def score(row, group):
        own = [each for each in rest if each[0] == group]
        value = Fraction(len(own) if model["prior"] == "frequency" else 1)
        if value and row[1]:
            seen = [each[1] for each in own if each[1]]
            value *= share(seen.count(row[1]), len(seen), len(labels))
        bag = [w for each in own for w in each[2].split()]
        for word in row[2].split() if own or value else ():
            value *= share(bag.count(word), len(bag), len(words[0]))
        texts = [each[3].split() for each in own if each[3]]
        for word in words[1] if row[3] and (own or value) else ():
            p = share(sum(word in text for text in texts), len(texts), 2)
            value *= p if word in row[3].split() else 1 - p
        return value

    return lambda row: max(classes, key=lambda group: score(row, group))


@pytest.mark.parametrize("seed", range(60))
def test_ties_zeros_gaps_and_weights_agree_with_retraining(seed):
    rng = random.Random(seed)

    def text():
        return " ".join(rng.choices("pqr", k=rng.choice([0, 1, 1, 2, 2, 3])))

    listed = [
        [rng.choice(["z", "a", "k", "z", "a", ""]), rng.choice(["u", "v", ""]), text(), text()]
        for _ in range(rng.randint(6, 12))
    ]
    listed += [["z", "u", "p", "q"], ["a", "v", "q", "p"]]
    weights = [rng.choice([1, 1, 2, 5]) if seed % 2 else 1 for _ in listed]
    rows = [row for row, weight in zip(listed, weights, strict=True) for _ in range(weight)]
    folds = rng.choice([2, 3, 4, "leave-one-out"])
    model = {
        "class": "y",
        "multinomial": ["m"],
        "bernoulli": ["b"],
        "smoothing": rng.choice([0, 0, 1, {"m": 2}, {"m": 3, "p": "1/4"}]),
        "prior": rng.choice(["frequency", "uniform"]),
    }
    weighted = [[*row, weight] for row, weight in zip(listed, weights, strict=True)]
    data = {"columns": list("ycmbn"), "rows": weighted, "weight": "n", "check_totals": False}
    problem = made(data, model, evaluation={"folds": folds})
    count, expected = len(rows) if folds == "leave-one-out" else folds, Counter()
    try:
        for n, row in enumerate(rows):
            if row[0]:
                held = range(n % count, len(rows), count)
                expected[row[0], retrained(rows, held, model)(row)] += 1
    except ZeroDivisionError:
        assert "0/0" in refusal(ask, problem, "accuracy()").message
    else:
        assert problem.model.parts["evaluation"].confusion == expected


def measured(rows, /, **evaluation):
    data = {"columns": ["x", "y"], "rows": rows, "check_totals": False}
    return made(data, {"class": "y", "gaussian": ["x"]}, evaluation=evaluation)


@pytest.mark.parametrize("unit, origin", [("", ""), ("e-300", ""), ("e300", ""), ("", "9" * 20)])
def test_a_point_midway_is_a_tie_in_any_units(unit, origin):
    def rows(pairs):
        return [[f"{origin}{x}{unit}", y] for x, y in pairs]

    tests = rows([("0.4", "low"), ("0.39999999999999999999", "low"), ("0.5", "high")])
    training = rows([("0.5", "high"), ("0.7", "high"), ("0.1", "low"), ("0.3", "low")])
    assert predictions(measured(training, rows=tests)) == ["high", "low", "high"]


def test_an_outlier_that_is_held_out_leaves_no_trace():
    rows = [[x, "a"] for x in (1, 2, 3, "1e30")] + [[x, "b"] for x in (11, 13, 15, 17)]
    # Without it, class a is narrower than b, so the far point is b's. With it, a is too flat.
    assert predictions(measured(rows, folds="leave-one-out"))[3:] == ["b"] * 5


def test_a_fold_with_no_variance_is_named():
    rows = [[x, "a"] for x in (1, 1, 2)] + [[x, "b"] for x in (5, 6, 7)]
    fault = refusal(ask, measured(rows, folds="leave-one-out"), "accuracy()")
    assert fault.code == "zero-variance"
    assert fault.message.startswith("with row 3 held out, `x` is the same in every row")


TRAINING = (
    "id,colour,size,fruit\n1,green,9.5,pear\n2,red,7,apple\n3,green,9,pear\n4,red,6.5,apple\n"
)
MODEL = {"class": "fruit", "gaussian": ["size"], "smoothing": 1}


def on_files(folder, content, **evaluation):
    (folder / "train.csv").write_text(TRAINING)
    (folder / "test.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    data = {"file": "train.csv", "ignore": ["id"], "missing": ["NA"]}
    return made(data, MODEL, folder, evaluation={"file": "test.csv", **evaluation})


@pytest.mark.parametrize(
    "content, keys",
    [
        ("id,colour,size,fruit\n5,green,9.25,pear\n6,red,6.75,pear\n7,blue,7,apple\n", {}),
        ("\ufeffFruit;Size;Colour\r\npear;9,25;green\r\n\r\npear;6,75; red\r\napple;7;NA\r\n", {}),
        ("Our test\n\nnote,colour,size,fruit\nx,green,9.25,pear\ny,red,,pear\nz,,7,apple\n", {}),
        (",colour,size,fruit\n0,green,9,pear\n1,red,7,pear\n2,red,7,apple\n3,red,7,\n", {}),
        (
            "colour,size,fruit\n绿,9,pear\nred,7,pear\nred,7,apple\n".encode("gbk"),
            {"encoding": "gbk"},
        ),
    ],
)
def test_a_test_file_as_people_save_it(tmp_path, content, keys):
    assert ask(on_files(tmp_path, content, **keys), "accuracy()") == Fraction(2, 3)


@pytest.mark.parametrize(
    "content, line, words",
    [
        ("colour,fruit\nred,pear\n", 0, "lack `size`"),
        ("colour,size,fruit\nred,7,pear\nRed,7,pear\n", 3, "letter case"),
        ("colour,size,fruit\nred,7,pear\nred,7,plum\n", 3, "no class `plum`"),
        ("colour,size,fruit\nred,7,pear\nred,big,pear\n", 3, "not a number"),
        ("colour,size,fruit\nred,7,pear\nred,6,pear\nred,9,pear\nTotal,22,\n", 5, "totals"),
        ("colour,size,fruit\n绿,9,pear\n".encode("gbk"), 0, "encoding"),
    ],
)
def test_a_bad_test_file_is_refused_at_its_cell(tmp_path, content, line, words):
    fault = refusal(lambda: ask(on_files(tmp_path, content), "accuracy()"))
    assert (fault.code, fault.line) == ("bad-data", line)
    assert words in fault.message
    assert fault.path.endswith("test.csv") if line else fault.key == ("evaluation", "file")


def test_a_test_file_must_be_within_reach(tmp_path):
    fault = refusal(on_files, tmp_path, "", file="../elsewhere.csv")
    assert (fault.code, fault.key) == ("bad-data", ("evaluation", "file"))


def test_a_file_read_in_blocks_gives_the_same_predictions(tmp_path, monkeypatch):
    rng = random.Random(1)
    lines = [
        f"{rng.choice('uvw'[: 2 + n % 2])},{rng.gauss(n % 2, 1):.{n // 100}f},{'ab'[n % 2]}"
        for n in range(400)
    ]
    (tmp_path / "rows.csv").write_text("\n".join(["c,x,y", *lines[:50], ",,", *lines[50:]]))

    def predicted():
        model = {"class": "y", "gaussian": ["x"]}
        return predictions(made({"file": "rows.csv"}, model, tmp_path, evaluation={"folds": 7}))

    plainly = predicted()
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    assert predicted() == plainly


ROWS = [[1, "a"], [2, "a"], [4, "a"], [5, "b"], [7, "b"], [8, "b"]]


@pytest.mark.parametrize(
    "evaluation, code, key",
    [
        ({}, "schema", ()),
        ({"folds": 2, "rows": ROWS}, "schema", ("folds",)),
        ({"folds": 1}, "schema", ("folds",)),
        ({"folds": "loo"}, "schema", ("folds",)),
        ({"folds": 7}, "bad-data", ("folds",)),
        ({"folds": 2, "encoding": "gbk"}, "schema", ("encoding",)),
        ({"rows": [[1, "a"], [2]]}, "bad-data", ("rows", 1)),
        ({"rows": [[1, "a"], [2, "c"]]}, "bad-data", ("rows", 1, 1)),
    ],
)
def test_a_bad_section_is_refused_at_its_key(evaluation, code, key):
    fault = refusal(lambda: ask(measured(ROWS, **evaluation), "accuracy()"))
    assert (fault.code, fault.key) == (code, ("evaluation", *key))


def test_a_question_changes_the_folds_and_the_settings():
    rows = [["u", "a"], ["u", "a"], ["v", "b"], ["v", "b"], ["v", "b"], ["v", "b"]]
    problem = made({"columns": ["c", "y"], "rows": rows}, {"class": "y"}, evaluation={"folds": 2})
    assert ask(problem, "accuracy()") == 1
    # With so much smoothing the prior decides, and b is always the commoner.
    assert ask(problem.supposing({"smoothing": 99}, []), "accuracy()") == Fraction(2, 3)
    # Add-one gives a held-out a the scores 1/3 × 2/3 and 2/3 × 1/4 in two folds,
    # and 1/5 × 2/3 and 4/5 × 1/6 alone: a tie, which goes to a.
    alone = problem.supposing({"smoothing": 1, "folds": "leave-one-out"}, [])
    assert alone.model.parts["evaluation"].predictions.is_tied.tolist() == [True] * 2 + [False] * 4


@pytest.mark.parametrize("query", ["recall(a)", "recall(y = a)", 'recall("a")'])
def test_a_class_goes_by_its_name_or_its_event(query):
    assert ask(measured(ROWS, rows=[[1, "a"], [9, "a"]]), query) == Fraction(1, 2)


@pytest.mark.parametrize(
    "query, code",
    [("recall(c)", "unknown-name"), ("recall(x = 1)", "bad-query"), ("f1(a | b)", "bad-query")],
)
def test_anything_else_is_no_class(query, code):
    assert refusal(ask, measured(ROWS, folds=3), query).code == code
