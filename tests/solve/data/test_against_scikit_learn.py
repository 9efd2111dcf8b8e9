"""All four kinds of feature, with the conventions matched."""

import random

import numpy as np
import pytest
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

from tests.solve.data.problems import ask, inline

WORDS = [f"w{n}" for n in range(9)]


def gaussian(rng, classes, alpha):
    rows = [[round(rng.gauss(c, 2), 3) for _ in range(2)] for c in classes]
    query = [round(rng.gauss(1, 3), 2) for _ in range(2)]
    fitted = GaussianNB(var_smoothing=0).fit(rows, classes)
    cells = [[str(x) for x in row] for row in rows]
    return ["g0", "g1"], cells, f"g0 = {query[0]}, g1 = {query[1]}", fitted, query


def categorical(rng, classes, alpha):
    rows = [
        [n % 3 if n < 3 else rng.randrange(3), rng.randrange(2) if n > 1 else n]
        for n in range(len(classes))
    ]
    query = [rng.randrange(3), rng.randrange(2)]
    fitted = CategoricalNB(alpha=alpha).fit(rows, classes)
    return ["c0", "c1"], rows, f"c0 = {query[0]}, c1 = {query[1]}", fitted, query


def texts(name, estimator):
    def feature(rng, classes, alpha):
        rows = [WORDS] + [rng.choices(WORDS, k=rng.randint(1, 8)) for _ in classes[1:]]
        query = rng.choices([*WORDS, "unknown"], k=12)
        counts = [[text.count(word) for word in WORDS] for text in [*rows, query]]
        fitted = estimator(alpha=alpha).fit(counts[:-1], classes)
        cells = [[" ".join(text)] for text in rows]
        return [name], cells, f'{name} = "{" ".join(query)}"', fitted, counts[-1]

    return feature


KINDS = {
    "gaussian": gaussian,
    "categorical": categorical,
    "multinomial": texts("m", MultinomialNB),
    "bernoulli": texts("b", BernoulliNB),
}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kinds", [*([kind] for kind in KINDS), list(KINDS)], ids="+".join)
def test_posteriors_and_decisions_agree(kinds, seed):
    rng = random.Random(seed)
    classes = [0, 0, 1, 1, 2, 2] + [rng.randrange(3) for _ in range(rng.randint(4, 30))]
    alpha = rng.choice([0.5, 1, 2])
    prior = np.log(np.bincount(classes) / len(classes))
    model = {"class": "y", "smoothing": str(alpha), "variance": "population"}
    columns, rows, evidence, logs = ["y"], [[c] for c in classes], [], prior.copy()
    for kind in kinds:
        names, cells, condition, fitted, query = KINDS[kind](rng, classes, alpha)
        model[kind], columns = names, columns + names
        rows = [row + more for row, more in zip(rows, cells, strict=True)]
        evidence.append(condition)
        logs += fitted.predict_joint_log_proba([query])[0] - prior
    problem, given = inline(" ".join(columns), rows, model), ", ".join(evidence)
    for c in range(3):
        assert float(ask(problem, f"ln(score(y = {c} | {given}))")) == pytest.approx(logs[c])
        posterior = 1 / np.exp(logs - logs[c]).sum()
        assert float(ask(problem, f"P(y = {c} | {given})")) == pytest.approx(posterior, rel=1e-9)
    if np.diff(np.sort(logs))[-1] > 1e-9:
        assert ask(problem, f"argmax(y | {given})") == logs.argmax()
