"""Problems about data, made from Python values or from TOML."""

from pathlib import Path

import pytest

from bayesspec.core.errors import SpecError
from bayesspec.core.files import ReadableFolders
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.loader import loads
from bayesspec.spec.schema import Spec


def made(data, model=None, folder=Path(), frame=None, **others):
    spec = Spec.model_validate({"data": data, "naive_bayes": model, **others})
    return BuiltProblem(
        spec, ReadableFolders(folder), memo={} if frame is None else {"frame": frame}
    )


def inline(columns, rows, model=None, **keys):
    return made({"columns": columns.split(), "rows": [list(row) for row in rows], **keys}, model)


def written(text):
    source = loads(text, Path("data.bayes.toml"))
    return BuiltProblem(source.spec, source.folders)


def ask(problem, query):
    return problem.answer(problem.bind(query).expr)


def refusal(action, *args, **keys):
    with pytest.raises(SpecError) as caught:
        action(*args, **keys)
    return caught.value.faults[0]
