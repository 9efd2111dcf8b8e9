"""From `[evaluation]` to a tester."""

from bayesspec.core.errors import error
from bayesspec.datasets import read_tests
from bayesspec.datasets.labelled import LabelledRows
from bayesspec.language import Message
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.evaluation.tester import Tester
from bayesspec.solve.data.evaluation.trial import LEAVE_ONE_OUT
from bayesspec.solve.kinds import Setup
from bayesspec.spec.numbers import read_exact

_SOURCES = ("file", "rows", "folds")


def tester(setup: Setup, estimates: Estimates) -> Tester:
    section, table, memo = setup.spec.evaluation, estimates.table, setup.memo
    assert section
    keys = [key for key in type(section).model_fields if getattr(section, key) is not None]
    if len({*keys} & {*_SOURCES}) != 1:
        raise error("schema", Message("evaluation.one-source"), ("evaluation", *keys[1:2]))
    if section.file is None and (others := [key for key in keys if key not in _SOURCES]):
        raise error(
            "schema", Message("data.only-for-file", name=others[0]), ("evaluation", others[0])
        )
    if "tests" not in memo or memo["tests"].training is not table:
        tests = table if section.folds is not None else read_tests(setup.spec, setup.folders, table)
        memo["tests"] = LabelledRows(tests, table)
    raw = setup.settings.get("folds", section.folds)
    key = (*setup.key, "with", "folds") if "folds" in setup.settings else ("evaluation", "folds")
    if raw is None or raw == LEAVE_ONE_OUT:
        return Tester(estimates, memo["tests"], raw, key)
    is_word = isinstance(raw, str) and raw not in setup.params and raw[:1].isalpha()
    folds = None if is_word else read_exact(raw, setup.params, key)
    if not isinstance(folds, int) or folds < 2:
        raise error("schema", Message("evaluation.folds"), key)
    return Tester(estimates, memo["tests"], folds, key)
