"""Training data: relative frequencies, and naive Bayes."""

from bayesspec.core.errors import SpecError
from bayesspec.datasets import read_table
from bayesspec.datasets.dataset import Dataset
from bayesspec.query.binder import Binder
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.data.scope import ColumnScope
from bayesspec.solve.data.settings import read_settings
from bayesspec.solve.kinds import Setup
from bayesspec.solve.model import Model


def build(setup: Setup) -> Model:
    table = _table(setup)
    settings = read_settings(setup, table)
    scope = ColumnScope(table, {*setup.spec.define, *setup.params})
    rows = Frequencies(table, settings, Binder(scope, setup.spec.define, setup.params))
    if not setup.spec.naive_bayes:
        return rows
    from bayesspec.solve.data.classifier import Classifier

    classifier = Classifier(rows)
    if setup.spec.evaluation:
        from bayesspec.solve.data.evaluation.build import tester

        estimates = classifier.estimates
        classifier.add_part("evaluation", tester(setup, estimates), estimates.target.states)
    return classifier


def _table(setup: Setup) -> Dataset:
    """Read once for all of a spec's problems, unless parameters may stand among its counts."""
    spec, memo = setup.spec, setup.memo
    assert spec.data
    params = setup.params if spec.data.counts else {}
    if "table" not in memo or memo["table"][0] != params:
        try:
            memo["table"] = params, read_table(spec, setup.folders, params, memo.get("frame"))
        except SpecError as failure:
            raise failure.at(("data",)) from None
    table: Dataset = memo["table"][1]
    return table
