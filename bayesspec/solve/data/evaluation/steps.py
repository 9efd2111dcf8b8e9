"""Steps for a classifier's test: each measure from the confusion matrix."""

from bayesspec.query.tree import Measure, Var, equals
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.evaluation.tester import Tester
from bayesspec.solve.data.steps.scoring import ScoreDeriver, Scores
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import TABULATED, Rule, Step, derive

RULES = {
    "accuracy": Rule("evaluation.accuracy"),
    "precision": Rule("evaluation.precision"),
    "recall": Rule("evaluation.recall"),
    "f1": Rule("evaluation.f1"),
    "confusion": Rule("evaluation.confusion"),
}


def step(deriver: Deriver, measure: Measure) -> Step:
    tester = deriver.model.parts["evaluation"]
    assert isinstance(tester, Tester)
    formula, counts = tester.formula(measure)
    inputs = [Step(TABULATED, name, n) for name, n in counts.items()]
    return derive(RULES[measure.kind], measure, formula, inputs)


def side_by_side(tester: Tester, case: int) -> Scores:
    """One test case's factors, from what was learned without its fold."""
    estimates = tester.trained_for(int(tester.trial.fold[case]))
    features = [equals(Var(name), value) for name, value in tester.features(case).items()]
    deriver = ScoreDeriver(Classifier(estimates.rows, estimates))
    return deriver.side_by_side(features, tester.scores(case))
