"""The Python API, for notebooks and scripts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from operator import index
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from unicodedata import normalize
from warnings import warn

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict, base_problem, check_problem, check_source
from bayesspec.core.errors import SpecError, UsageError
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import in_decimals
from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import Value
from bayesspec.solve import problem as solving
from bayesspec.spec import loader
from bayesspec.spec.finding import is_sheet
from bayesspec.spec.schema import Data

if TYPE_CHECKING:
    from bayesspec.document import Edition, Extent
    from bayesspec.document.nodes import Document
    from bayesspec.formats import Format
    from bayesspec.handout.paper import Paper
    from bayesspec.language import Language
    from bayesspec.marking.folder import ClassMarks
    from bayesspec.variants.family import Count, Variant, VariantCheck
    from bayesspec.variants.sheets import Form

AnyPath = str | PathLike[str]


def load(path: AnyPath, *, data: object = None, allow: Iterable[AnyPath] = ()) -> "Problem | Sheet":
    """Read a spec or a sheet. `data` is a pandas DataFrame, to stand in place of a spec's rows."""
    if not is_sheet(Path(path)):
        return Problem(loader.load(Path(path), map(Path, allow)), data)
    if data is not None:
        raise TypeError("`data` stands for the rows of one spec, and this is a sheet")
    return Sheet(_sound(check_spec(path, allow=allow)))


def loads(text: str, *, data: object = None, allow: Iterable[AnyPath] = ()) -> "Problem":
    """Read a spec from its text. Files that it names are found from the current folder."""
    return Problem(loader.loads(text, Path("problem.bayes.toml"), map(Path, allow)), data)


def check_spec(path: AnyPath, *, allow: Iterable[AnyPath] = ()) -> Verdict:
    """Check a spec or a sheet as `bayesspec check` does. Its errors are in the verdict."""
    return check_path(Path(path), map(Path, allow))


def mark(
    path: AnyPath, answers: AnyPath, *, allow: Iterable[AnyPath] = (), **options: Any
) -> "ClassMarks":
    """Load a spec or a sheet, and `mark` these answers to it."""
    return load(path, allow=allow).mark(answers, **options)


def _sound(verdict: Verdict) -> Verdict:
    if verdict.status == "error":
        raise SpecError(*verdict.faults)
    return verdict


class _Assignment(ABC):
    """What a spec and a sheet can both do."""

    @abstractmethod
    def _unvaried(self) -> Verdict: ...

    @abstractmethod
    def _as_form(self, form: "Form") -> Self: ...

    def variants(self, count: "Count" = "all", *, seed: int = 0) -> list[Self]:
        """Draw `count` different variants, or all there are. One that fails its check is raised."""
        from bayesspec.variants.sheets import Forms

        if count != "all" and (not isinstance(count, int) or count < 1):
            raise UsageError(Message("command.variant-count", count=count))
        outcome, forms = Forms(_sound(self._unvaried())).drawn(count, index(seed))
        return self._handed_out(outcome, forms) or [self]

    def variant(self, form: str) -> Self:
        """The variant with this form code."""
        from bayesspec.variants.sheets import Forms

        forms = Forms(self._unvaried())
        named = forms.named(form)
        _sound(named.verdict(forms.base))
        return self._handed_out(forms.checked(named), [named])[0]

    def mark(
        self,
        answers: AnyPath,
        *,
        out: AnyPath | None = None,
        roster: AnyPath | None = None,
        carry: bool = True,
        solutions: bool = False,
        lang: "Language | None" = None,
        choices: int | None = None,
        format: "Format" = "html",
    ) -> "ClassMarks":
        """Mark a table of answers. With `out`, write there what `bayesspec mark` does."""
        from bayesspec.marking.folder import mark_into, mark_only
        from bayesspec.marking.session import ClassMarker
        from bayesspec.results.verdict_text import describe

        _check_options(choices)
        if (base := _sound(self._unvaried())).status == "failed":
            raise UsageError(Message("marking.not-marked", summary=describe(base)))
        marker = ClassMarker(base, lang, choices, carry, Path(roster) if roster else None)
        if out is None:
            return mark_only(marker, Path(answers))
        return mark_into(Path(out), marker, Path(answers), format, solutions=solutions)

    def _handed_out(self, outcome: "VariantCheck", forms: "list[Form]") -> list[Self]:
        from bayesspec.results.variant_checks import describe_failures

        if outcome.failures:
            raise UsageError(Message("command.variant-fails", outcome=describe_failures(outcome)))
        return list(map(self._as_form, forms))


class Problem(_Assignment):
    """A loaded spec. Whatever is wrong with it, or with a query, is raised as a SpecError."""

    def __init__(
        self, source: loader.Source, data: object = None, variant: "Variant | None" = None
    ) -> None:
        if data is not None and not source.spec.data:
            spec = source.spec.model_copy(update={"data": Data.model_validate({})})
            source = source._replace(spec=spec)
        self._source, self._data, self._variant = source, data, variant
        if not source.spec.expect_error:
            _ = self._base

    @cached_property
    def _base(self) -> solving.BuiltProblem:
        if self._variant and self._variant.verdict.problem:
            return self._variant.verdict.problem
        return base_problem(self._source, self._data)

    @property
    def form(self) -> str:
        """A variant's form code; empty for the base problem."""
        return self._variant.form if self._variant else ""

    @property
    def params(self) -> dict[str, Value]:
        return {name: number.value for name, number in self._base.params.items()}

    def _unvaried(self) -> Verdict:
        return check_source(self._source, self._data)

    def _as_form(self, form: "Form") -> Self:
        return type(self)(self._source, self._data, form.variants[0])

    def ask(self, query: str, /, *, assume: Iterable[str] = (), **suppose: object) -> Value:
        """The value of a query. Keywords are a question's `with`: parameters and settings."""
        problem, key = self._base, ("question", 0)
        try:
            if suppose or assume:
                problem = problem.supposing(_as_toml(suppose), _facts(assume), key)
            return in_decimals(problem.answer(problem.bind(normalize("NFC", query)).expr))
        except SpecError as failure:
            place = self._source.asking(query).place
            raise SpecError(*map(place, failure.at((*key, "ask")).faults)) from None

    def check(self) -> Verdict:
        return _in_decimals(self._checked(self._source))

    def _checked(self, source: loader.Source) -> Verdict:
        # A problem that is flawed on purpose may have no model to use again.
        if self._source.spec.expect_error and not self._variant:
            return check_source(source, self._data)
        return check_problem(source, self._base)

    def solve(
        self,
        query: str | None = None,
        /,
        *,
        lang: "Language | None" = None,
        edition: "Edition" = "solution",
        choices: int | None = None,
        detail: "Extent" = "full",
        assume: Iterable[str] = (),
        **suppose: object,
    ) -> "Solution":
        """The worked solution of the spec's questions, or of one query."""
        from bayesspec.handout.handout import Handout
        from bayesspec.handout.paper import Paper

        _check_options(choices, detail)
        source = self._source
        if query is not None:
            source = source.asking(query, **{"assume": _facts(assume), "with": _as_toml(suppose)})
        elif suppose or assume:
            raise TypeError("give a query, for the parameters or assumptions to apply to")
        verdict = _sound(self._checked(source))
        return _edition(Paper([Handout(verdict, lang, self.form, choices, detail)]), edition)

    def __repr__(self) -> str:
        form = self.form and f", form {self.form}"
        return f"<Problem {self._source.spec.title or self._source.name!r}{form}>"


class Sheet(_Assignment):
    """A loaded sheet, or one form of it."""

    def __init__(self, base: Verdict, form: "Form | None" = None) -> None:
        from bayesspec.variants.sheets import unvaried

        self._base, self._form = base, form or unvaried(base)

    @property
    def form(self) -> str:
        """A variant's form code; empty for the base problems."""
        return self._form.code

    @property
    def problems(self) -> list[Problem]:
        sources = (each.verdict.source for each in self._form.variants)
        pairs = zip(filter(None, sources), self._form.variants, strict=True)
        return [
            Problem(source, None, each if each.verdict.problem else None) for source, each in pairs
        ]

    def _unvaried(self) -> Verdict:
        return self._base

    def _as_form(self, form: "Form") -> Self:
        return type(self)(self._base, form)

    def check(self) -> Verdict:
        return _in_decimals(self._form.verdict(self._base))

    def solve(
        self,
        *,
        lang: "Language | None" = None,
        edition: "Edition" = "solution",
        choices: int | None = None,
        detail: "Extent" = "full",
    ) -> "Solution":
        """The worked solutions, the exam paper or the key."""
        from bayesspec.handout.paper import Papers

        _check_options(choices, detail)
        return _edition(Papers(self._base, lang, choices, detail).of(self._form), edition)

    def __repr__(self) -> str:
        assert self._base.sheet
        return f"<Sheet {self._base.sheet.title!r}{self.form and f', form {self.form}'}>"


def _check_options(choices: int | None, detail: str = "full") -> None:
    if choices not in (None, *range(2, 9)):
        raise UsageError(Message("command.choices"))
    if detail not in ("full", "brief"):
        raise UsageError(Message("describe.detail", detail=detail))


class Solution:
    """A handout. It prints as text, and displays itself in Jupyter."""

    def __init__(self, document: "Document") -> None:
        self.document = document

    def render(self, format: "Format" = "html", *, templates: AnyPath | None = None) -> bytes:
        """The content of one file. Markdown links its figures, so it needs `save` to have them."""
        return next(iter(self._files(format, "solution", templates).values()))

    def save(self, path: AnyPath, *, templates: AnyPath | None = None) -> None:
        """Write it in the format that the name ends with, but never over a file of yours."""
        from bayesspec.publish import output

        target = Path(path)
        output.write(target.parent, self._files(target.suffix[1:], target.stem, templates))

    def _files(self, format: "Format", stem: str, templates: AnyPath | None) -> dict[str, bytes]:
        from bayesspec.formats import TEMPLATED, render

        if templates and format not in TEMPLATED:
            warn(f"`templates` lays out only Markdown and HTML, not `{format}`", stacklevel=3)
        return render(self.document, format, stem, Path(templates) if templates else None)

    def __repr__(self) -> str:
        from bayesspec.formats import text

        return text.render(self.document)

    def _repr_html_(self) -> str:
        from bayesspec.formats import html

        return html.fragment(self.document)


def _edition(paper: "Paper", edition: "Edition") -> Solution:
    if edition != "practice":
        return Solution(paper.document(edition))
    from bayesspec.handout.practice import practice

    return Solution(practice(paper))


def _in_decimals(verdict: Verdict) -> Verdict:
    """A caller gets the numbers of the standard library, and never a closed form."""
    questions = (
        q._replace(solved=q.solved and q.solved._replace(value=in_decimals(q.solved.value)))
        for q in verdict.questions
    )
    return verdict._replace(questions=tuple(questions))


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
