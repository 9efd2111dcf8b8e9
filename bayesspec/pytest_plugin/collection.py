"""Specs as pytest items: one for each question, or one for a file that cannot be split up."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import (
    Verdict,
    base_problem,
    check_problem,
    check_question,
    check_source,
    judge,
)
from bayesspec.core.errors import SpecError
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.loader import Source, load

if TYPE_CHECKING:
    from bayesspec.variants.family import VariantFamily

# Marks that pytest and common plugins act on; a tag must never skip or change a test.
_RESERVED = {"skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings"}
_REGISTERED = pytest.StashKey[dict[str, pytest.MarkDecorator | None]]()


class DoesNotHold(Exception):
    """Carries the text of a failure, which needs no traceback."""


class SpecFile(pytest.File):
    source: Source

    def collect(self) -> Iterator[pytest.Item]:
        self.add_marker("bayesspec")
        try:
            self.source = load(self._shown_path(), self._allowed())
        except SpecError as failure:
            yield WholeSpec.from_parent(
                self, name="spec", verdict=Verdict(self.path, "error", failure.faults)
            )
            return
        for tag in self.source.spec.tags:
            self._tag(tag)
        spec = self.source.spec
        if spec.expect_error or not spec.question:
            yield WholeSpec.from_parent(self, name="spec", verdict=check_source(self.source))
            return
        try:
            problem = base_problem(self.source)
        except SpecError as failure:
            verdict = judge(self.source, None, failure.faults, ())
            yield WholeSpec.from_parent(self, name="spec", verdict=verdict)
            return
        for index, name in enumerate(spec.question_ids()):
            yield QuestionItem.from_parent(
                self, name=_selectable(name), problem=problem, index=index
            )
        if self.config.getoption("bayes_variants") and spec.params:
            yield from self._variants(check_problem(self.source, problem))

    def _variants(self, base: Verdict, prefix: str = "") -> Iterator[pytest.Item]:
        """One item for each, named by its form code."""
        from bayesspec.variants.family import VariantFamily, can_vary

        if not can_vary(base):
            return
        family, option = VariantFamily(base), self.config.getoption
        try:
            numbers = [
                c.number for c in family.drawn(option("bayes_variants"), option("bayes_seed"))
            ]
        except SpecError as failure:
            verdict = judge(family.source, None, failure.faults, ())
            yield WholeSpec.from_parent(self, name=f"{prefix}variants[all]", verdict=verdict)
            return
        for number in numbers:
            name = f"{prefix}variants[{family.codes.code([number])}]"
            yield VariantItem.from_parent(self, name=name, family=family, number=number)

    @cached_property
    def lines(self) -> list[int]:
        return self.source.question_lines()

    def _shown_path(self) -> Path:
        here = self.config.invocation_params.dir
        return self.path.relative_to(here) if self.path.is_relative_to(here) else self.path

    def _allowed(self) -> Iterator[Path]:
        yield from map(Path, self.config.getoption("bayes_allow"))
        key = _NAMED_FOLDERS
        if key not in self.config.stash:
            self.config.stash[key] = [path for path in map(Path, self.config.args) if path.is_dir()]
        yield from self.config.stash[key]

    def _tag(self, tag: str) -> None:
        """A tag can be selected with -k, and with -m unless it is another plugin's mark."""
        self.extra_keyword_matches.add(tag)
        registered = self.config.stash.setdefault(_REGISTERED, {})
        name = re.sub(r"[^\w+.-]", "_", tag).lstrip("_")
        if name not in registered:
            taken = {re.split("[:(]", line)[0].strip() for line in self.config.getini("markers")}
            registered[name] = None
            if name and name not in taken | _RESERVED:
                self.config.addinivalue_line("markers", f"{name}: a tag of a probability spec")
                registered[name] = getattr(pytest.mark, name)
        if marker := registered[name]:
            self.add_marker(marker)


class SheetFile(SpecFile):
    def collect(self) -> Iterator[pytest.Item]:
        self.add_marker("bayesspec")
        sheet = check_path(self._shown_path(), tuple(self._allowed()))
        if sheet.own_faults:
            yield WholeSpec.from_parent(self, name="sheet", verdict=sheet)
            return
        for number, part in enumerate(sheet.parts, start=1):
            assert part.source
            if part.source.spec.expect_error or not part.questions:
                yield WholeSpec.from_parent(self, name=str(number), verdict=part)
                continue
            for question in part.questions:
                verdict = judge(part.source, part.problem, (), [question])
                yield WholeSpec.from_parent(self, name=_selectable(question.id), verdict=verdict)
            if self.config.getoption("bayes_variants"):
                yield from self._variants(part, f"{number}.")


def _selectable(name: str) -> str:
    return name.replace("::", ":").replace("[", "(").replace("]", ")")


_NAMED_FOLDERS = pytest.StashKey[list[Path]]()


class SpecItem(pytest.Item):
    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, DoesNotHold):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"

    def conclude(self, verdict: Verdict) -> None:
        from bayesspec.results.verdict_text import describe

        if verdict.status == "unchecked":
            pytest.skip(describe(verdict).strip() or "it has no questions")
        raise DoesNotHold(describe(verdict))


class WholeSpec(SpecItem):
    def __init__(self, *, verdict: Verdict, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.verdict = verdict

    def runtest(self) -> None:
        if self.verdict.status != "passed":
            self.conclude(self.verdict)


class QuestionItem(SpecItem):
    parent: SpecFile

    def __init__(self, *, problem: BuiltProblem, index: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.problem, self.index = problem, index

    def runtest(self) -> None:
        source = self.parent.source
        question = check_question(source, self.problem, self.index, self.name)
        if question.status != "passed":
            self.conclude(judge(source, self.problem, (), [question]))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.parent.lines[self.index] - 1, f"{self.path.name}: {self.name}"


class VariantItem(SpecItem):
    def __init__(self, *, family: "VariantFamily", number: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.family, self.number = family, number

    def runtest(self) -> None:
        if (variant := self.family.numbered(self.number)).failed:
            from bayesspec.results.variant_checks import describe_variant

            raise DoesNotHold(describe_variant(variant))
