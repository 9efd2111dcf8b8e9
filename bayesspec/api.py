"""The Python API, for notebooks and scripts."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from bayesspec.check.verdicts import Verdict, base_problem, check_file, check_source
from bayesspec.errors import SpecError
from bayesspec.solve import problem as solving
from bayesspec.spec import loader
from bayesspec.spec.schema import Data
from bayesspec.values import Value, fraction_text

if TYPE_CHECKING:
    from bayesspec.report.document import Document, Edition, Language
    from bayesspec.report.formats import Format

AnyPath = str | PathLike[str]


def load(path: AnyPath, *, data: object = None, allow: Iterable[AnyPath] = ()) -> "Problem":
    """Read a spec file. `data` is a pandas DataFrame, to stand in place of its rows."""
    return Problem(loader.load(Path(path), map(Path, allow)), data)


def loads(text: str, *, data: object = None, allow: Iterable[AnyPath] = ()) -> "Problem":
    """Read a spec from its text. Files that it names are found from the current folder."""
    return Problem(loader.loads(text, Path("problem.bayes.toml"), map(Path, allow)), data)


def check_spec(path: AnyPath, *, allow: Iterable[AnyPath] = ()) -> Verdict:
    """Check a spec file as `bayesspec check` does. Its errors are in the verdict, not raised."""
    return check_file(Path(path), map(Path, allow))


class Problem:
    """A loaded spec. Whatever is wrong with it, or with a query, is raised as a SpecError."""

    def __init__(self, source: loader.Source, data: object = None) -> None:
        if data is not None and not source.spec.data:
            spec = source.spec.model_copy(update={"data": Data.model_validate({})})
            source = source._replace(spec=spec)
        self._source, self._data = source, data
        if not source.spec.expect_error:
            _ = self._base

    @cached_property
    def _base(self) -> solving.Problem:
        return base_problem(self._source, self._data)

    def ask(self, query: str, /, *, assume: Iterable[str] = (), **suppose: object) -> Value:
        """The value of a query. Keywords are a question's `with`: parameters and settings."""
        problem, key = self._base, ("question", 0)
        try:
            problem = problem.supposing(_as_toml(suppose), _facts(assume), key)
            return problem.answer(problem.bind(normalize("NFC", query)).expr)
        except SpecError as failure:
            place = self._source.asking(query).place
            raise SpecError(*map(place, failure.at((*key, "ask")).faults)) from None

    def check(self) -> Verdict:
        return check_source(self._source, self._data)

    def solve(
        self,
        query: str | None = None,
        /,
        *,
        lang: "Language | None" = None,
        edition: "Edition" = "solution",
        assume: Iterable[str] = (),
        **suppose: object,
    ) -> "Solution":
        """The worked solution of the spec's questions, or of one query."""
        from bayesspec.report.handout import Handout

        source = self._source
        if query is not None:
            source = source.asking(query, **{"assume": _facts(assume), "with": _as_toml(suppose)})
        elif suppose or assume:
            raise TypeError("give a query, for the parameters or assumptions to apply to")
        verdict = check_source(source, self._data)
        if verdict.status == "error":
            raise SpecError(*verdict.faults)
        return Solution(Handout(verdict, lang).document(edition))

    def __repr__(self) -> str:
        return f"<Problem {self._source.spec.title or self._source.name!r}>"


class Solution:
    """A handout. It prints as text, and displays itself in Jupyter."""

    def __init__(self, document: "Document") -> None:
        self.document = document

    def render(self, format: "Format" = "html", *, templates: AnyPath | None = None) -> bytes:
        """The content of one file. Markdown links its figures, so it needs `save` to have them."""
        return next(iter(self._files(format, "solution", templates).values()))

    def save(self, path: AnyPath, *, templates: AnyPath | None = None) -> None:
        """Write it in the format that the name ends with, but never over a file of yours."""
        from bayesspec.report import output

        target = Path(path)
        output.write(target.parent, self._files(target.suffix[1:], target.stem, templates))

    def _files(self, format: Any, stem: str, templates: AnyPath | None) -> dict[str, bytes]:
        from bayesspec.report.formats import render

        return render(self.document, format, stem, Path(templates) if templates else None)

    def __repr__(self) -> str:
        from bayesspec.report.formats import text

        return text.render(self.document)

    def _repr_html_(self) -> str:
        from bayesspec.report.formats import html

        return html.fragment(self.document)


def _facts(assume: Iterable[str]) -> list[str]:
    return [normalize("NFC", fact) for fact in ([assume] if isinstance(assume, str) else assume)]


def _as_toml(value: object) -> Any:
    """A float is the decimal that it prints as, so 0.1 is one tenth."""
    if isinstance(value, Mapping):
        return {str(key): _as_toml(item) for key, item in value.items()}
    if isinstance(value, Fraction):
        return fraction_text(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else Decimal(str(value))
    return value
