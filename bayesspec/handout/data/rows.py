"""Narration of what is counted or averaged among the rows."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

from bayesspec.document.maths import Maths, Ratio, Row, Sign, Words, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.data import contingency
from bayesspec.handout.data.formulas import ONE_FEWER, SIZE
from bayesspec.handout.data.notation import DataNotation
from bayesspec.handout.data.tables import DataTables
from bayesspec.handout.narration import distributions
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.narrator import Given, Narrator
from bayesspec.handout.narration.telling import Telling
from bayesspec.handout.statement import numbers_in
from bayesspec.numbers.arithmetic import approximate
from bayesspec.numbers.rounding import terminating
from bayesspec.numbers.values import Number, is_number
from bayesspec.query.tree import TRUE, Expr, conjuncts, leaves, operands
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.contingency import Contingency
from bayesspec.solve.data.steps.counted import CountedRows
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps import general
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Step

_DATA, _SETTINGS = frozenset(["data"]), frozenset(["data", "naive_bayes"])
_MOST_TERMS = 6
_SPREAD = re.compile(r"\b(Var|D|SD|Cov)\s*[(（]")
# Their formulas in symbols would repeat one long name many times; the reason gives the rule.
_NUMBERS_ONLY = (rules.MEAN, rules.VARIANCE, rules.COVARIANCE, rules.DENSITY, rules.RANGE)


class RowNarrator(Narrator):
    notation: DataNotation
    notation_type = DataNotation
    details: ClassVar = {
        DistributionTable: distributions.blocks,
        Contingency: contingency.table,
        CountedRows: lambda narrator, counted: narrator._counted(counted),
    }

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        super().__init__(problem, telling)
        model = problem.model
        assert isinstance(model, Classifier | Frequencies)
        self.rows = model.rows if isinstance(model, Classifier) else model
        self.settings = self.rows.settings
        self.tables = DataTables(self.rows.table, self.notation)
        self._left_out: list[Text] = []

    def givens(self) -> list[Block]:
        return self.tables.given(for_student=False) + self._conventions()

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        """A statement can stand in for a table of counts, but not for rows or conventions."""
        spec, params = self.problem.spec, self.problem.params
        assert spec.data
        counts, named = numbers_in([spec.data.counts], params)
        model = spec.naive_bayes
        _, settings = numbers_in([model.smoothing, model.prior] if model else [], params)
        return [Given(_DATA, counts or None, named), Given(_SETTINGS, None, settings)]

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        names = [given.names for given in kept]
        table = self.tables.given(for_student=True) if _DATA in names else []
        return table + (self._conventions() if _SETTINGS in names else [])

    def _conventions(self) -> list[Block]:
        sentences = self.conventions()
        return [Paragraph(self.say.sentences(sentences))] if sentences else []

    def conventions(self) -> list[Text]:
        """What a student must be told, besides the table, to arrive at the same answers."""
        clause = self.setting("variance")
        return [self.say("data.conventions", clauses=clause)] if self.asks_spread() else []

    def asks_spread(self) -> bool:
        spec = self.problem.spec
        return any(map(_SPREAD.search, [*(q.ask for q in spec.question), *spec.define.values()]))

    def suppositions(self) -> list[Filling]:
        changed = [self.setting(name) for name in self.problem.setup.settings]
        return [*super().suppositions(), *changed]

    def setting(self, name: str) -> Text:
        """A naive Bayes setting, worded as a clause."""
        return self.say(f"data.{name}-{getattr(self.settings, name)}", size=SIZE, fewer=ONE_FEWER)

    def arrange(self, steps: list[Step]) -> list[Step]:
        """The last step is the question's own, so it says which rows they all leave out."""
        model, self._left_out = self.problem.model, []
        is_counted = model.is_counted if isinstance(model, Classifier) else bool
        if steps and (count := self.rows.left_out(steps[-1].subject, is_counted)):
            rows = self.tables.number(count)
            self._left_out = [self.say("data.left-out", n=1 if rows == "1" else rows)]
        return super().arrange(steps)

    def opening(self, step: Step) -> list[Block]:
        said, self._left_out = self._left_out, []
        return [*map(Paragraph, said), *super().opening(step)]

    def reason(self, steps: Sequence[Step]) -> Text:
        rule = steps[0].rule
        if rule in (rules.VARIANCE, rules.COVARIANCE):
            return self.say(f"{rule.key}-{self.settings.variance}-why")
        return super().reason(steps)

    def is_small(self, step: Step) -> bool:
        return step.rule not in _NUMBERS_ONLY and super().is_small(step)

    def _counted(self, detail: CountedRows) -> list[Block]:
        if detail.event == TRUE:
            return []
        words = self._row_numbers(detail) if self.tables.numbers_rows() else self._counts(detail)
        has_figure = detail.given and self.telling.may_draw("grid")
        return [Paragraph(words), *(self.tables.contingency(detail) if has_figure else [])]

    def _counts(self, counted: CountedRows) -> Text:
        """“Of the 248 cases that are male, 162 are smokers.”"""
        say, number = self.say, self.tables.number

        def saying(key: str, event: Expr, count: Number, **fillings: Filling) -> Text:
            parts = list(map(self.notation, conjuncts(event)))
            is_label = all(type(part) is Words for part in parts)
            shown = say.series(parts, "both") if is_label else self.notation.events(event)
            size = 1 if count == 1 else number(count)
            return say(f"{key}-label" if is_label else key, n=size, event=shown, **fillings)

        if not counted.sizes:
            return ()
        parts = operands(counted.event, "or") if counted.sizes[1:] else [counted.event]
        found = [saying("data.having", *pair) for pair in zip(parts, counted.sizes, strict=False)]
        found += [say("data.having-both", n=1 if n == 1 else number(n)) for n in counted.sizes[2:]]
        counts = say.listed(found)
        if counted.given:
            return saying("data.of-those", counted.given, counted.whole, counts=counts)
        return say("data.of-all", n=number(counted.whole), counts=counts)

    def _row_numbers(self, counted: CountedRows) -> Text:
        listed = self.rows.listed([counted.event], counted.given)
        hits = [number for number, (holds,) in listed if holds is True]
        event = self.notation(counted.event)
        if not counted.given:
            return self._rows("data.rows-with", hits, event=event)
        among = [number for number, _ in listed]
        return self.say.sentences(
            [
                self._rows("data.rows-with", among, event=self.notation(counted.given)),
                self._rows("data.of-these", hits, event=event),
            ]
        )

    def _rows(self, key: str, numbers: list[int], event: Filling) -> Text:
        if not numbers:
            return self.say(f"{key}-none", event=event)
        return self.say(key, n=len(numbers), rows=self.say.series(numbers), event=event)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        if isinstance(step.detail, Contingency):
            return contingency.statistic(self, step, final, digits)
        if step.rule in _NUMBERS_ONLY and is_number(step.value):
            return [self.in_numbers(step, final, digits)]
        if step.rule in (general.DEVIATION, rules.TOTAL_MEAN, rules.TOTAL_VARIANCE):
            step = replace(step, inputs=tuple(map(in_decimals, step.inputs)))
        if step.rule == general.COMPARISON:
            # 0.67 < 0.82 is seen at once, and 67/100 < 41/50 is not.
            step = replace(step, inputs=tuple(replace(side, decimal=True) for side in step.inputs))
        return super().conclusion(step, final, digits)

    def in_numbers(self, step: Step, final: bool = False, digits: int = 0) -> Equation:
        """A step's equation without its formula in symbols."""
        step = replace(step, inputs=tuple(map(in_decimals, step.inputs)), lettered=True)
        worked = equation(step if final else in_decimals(step), self.notation, final, digits)
        has_symbols = step.formula is not None and leaves(step.formula)
        chain = worked.chain[1:] if has_symbols else worked.chain
        return replace(worked, chain=tuple((sign, _elided(maths)) for sign, maths in chain))


def _elided(maths: Maths) -> Maths:
    """A fraction whose numerator is a long sum, without its middle terms."""
    if type(maths) is not Ratio or type(top := maths.numerator) is not Row:
        return maths
    signs = [n for n, part in enumerate(top.parts) if part == Sign("+")]
    if len(signs) < _MOST_TERMS:
        return maths
    kept = row(*top.parts[: signs[1] + 1], Sign("⋯"), *top.parts[signs[-1] :])
    return Ratio(kept, maths.denominator)


def in_decimals(step: Step) -> Step:
    """A variance reads better as 0.035033 than as 1051/30000."""
    if isinstance(step.value, Fraction) and terminating(step.value) is None:
        return replace(step, value=approximate(step.value))
    return step
