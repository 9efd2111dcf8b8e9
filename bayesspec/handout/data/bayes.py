"""Narration of naive Bayes as a book has it: each class's product in one line, then the verdict."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, ClassVar

from bayesspec.document import maths as m
from bayesspec.document.nodes import Block, Equation, Paragraph, Table, Text
from bayesspec.document.symbols import name
from bayesspec.handout.data import comparison, conventions
from bayesspec.handout.data.model_narrator import ModelNarrator
from bayesspec.handout.data.remarks import dropped_words, remarks
from bayesspec.handout.data.rows import RowNarrator, in_decimals
from bayesspec.handout.narration.equations import equation, value_of
from bayesspec.handout.narration.narrator import cells, told_elsewhere
from bayesspec.handout.narration.ranking import ranking
from bayesspec.handout.narration.small_steps import PUT_IN
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.values import UNDEFINED, Tie, is_number
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    assignment,
    conjuncts,
    op,
    walk,
)
from bayesspec.solve.data.scope import columns_in
from bayesspec.solve.data.steps import factors, rules
from bayesspec.solve.data.steps.factors import Estimated, EvidenceFactor, RemainingFactors
from bayesspec.solve.data.steps.scoring import Marginals, Measured, Ranked, Scores
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Step

_PRODUCTS = (rules.SCORE, rules.LIKELIHOOD, rules.LOGS, rules.MARGINAL_PRODUCT)
_OF_SCORES = (rules.EVIDENCE, rules.POSTERIOR, rules.CONDITIONAL, rules.JOINT)
_OF_NORMALS = (rules.DENSITY, rules.RANGE, rules.TOTAL_MEAN, rules.TOTAL_VARIANCE)
_LONGEST_EVIDENCE, _LARGEST_DENOMINATOR = 18, 1000
_MOST_RANKED, _MOST_SUMS = 10, 5


class BayesNarrator(ModelNarrator):
    details: ClassVar = {
        **RowNarrator.details,
        Scores: lambda narrator, scores: narrator._figure(scores),
        Measured: lambda narrator, measured: narrator._bells(measured),
        **dict.fromkeys([Estimated, Marginals, Ranked, RemainingFactors], told_elsewhere),
    }

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        super().__init__(problem, telling)
        # Long evidence goes by a letter, until a question has other evidence.
        self._lettered: dict[Expr, m.Maths] = {}
        self._before: dict[Step, list[Block]] = {}
        self._densities: list[Step] = []
        self._told_alone: set[Expr] = set()

    def is_small(self, step: Step) -> bool:
        """The deriver has put the estimates into the products already."""
        return False

    def arrange(self, steps: list[Step]) -> list[Step]:
        """Densities come first. The means and variances in them are read from a table."""
        super().arrange(steps)
        users = [step for step in steps if step.rule in _OF_NORMALS]
        put_in = {
            s for user in users for s in user.inputs if s.rule in (rules.MEAN, rules.VARIANCE)
        }
        pairs = {
            step: pair for step in steps if step in put_in and (pair := _column_and_class(step))
        }
        told = [step for step in steps if step not in pairs]
        told.sort(
            key=lambda step: [step.rule != r for r in (rules.DENSITY, rules.RANGE, rules.REST)]
        )
        self._densities = [step for step in told if step.rule == rules.DENSITY]
        self._before = {}
        self._told_alone.update(step.subject for step in told if step.rule in rules.ESTIMATES)
        if pairs and told:
            columns, classes = (
                [*dict.fromkeys(each)] for each in zip(*pairs.values(), strict=True)
            )
            self._before[told[0]] = self.normals(columns, classes)
        if products := [step for step in told if step.rule in _PRODUCTS]:
            dropped = dropped_words(
                [*_observations(products), *(s.subject for s in products)], self.estimates, self.say
            )
            texts = [self._letters(told), dropped if self.is_new(dropped) else ()]
            self._before.setdefault(products[0], []).extend(map(Paragraph, filter(None, texts)))
        return told

    def _letters(self, steps: Sequence[Step]) -> Text:
        """Give letters to the long observations in these steps, and say what they stand for."""
        long = [event for event in _observations(steps) if self._is_long(event)]
        if all(event in self._lettered for event in long):
            return ()
        names = self.problem.model.binder.names
        taken = {*names.scope.names(), *names.scope.words(), *names.definitions, *names.params}
        free = [name(letter) for letter in "xdzuv" if letter not in taken]
        self._lettered = dict(zip(long, free, strict=False))
        return self.say.sentences(
            self.say("data.write", letter=letter, evidence=self._listed(event))
            for event, letter in self._lettered.items()
        )

    def _listed(self, evidence: Expr) -> m.Maths:
        events = self.notation.events(evidence)
        return m.Fenced(events) if len(conjuncts(evidence)) > 1 else events

    def _is_long(self, event: Expr) -> bool:
        is_long = len(conjuncts(event)) > 2 or len(self.notation.text(event)) > _LONGEST_EVIDENCE
        is_long |= any(name in self.estimates.table.words for name in columns_in([event]))
        return is_long and event not in self.notation.naming.words

    def opening(self, step: Step) -> list[Block]:
        return [*super().opening(step), *self._before.get(step, ())]

    def lead(self, steps: Sequence[Step]) -> Text:
        first = steps[0]
        if isinstance(first.detail, RemainingFactors):
            return self.say(
                "data.rest-absent" if first.detail.are_absent else "data.rest-are",
                n=first.detail.factors,
                letter=m.Letter(factors.REST),
            )
        if (first.rule == rules.SCORE and len(steps) > 1) or (
            first.rule == rules.LOGS and type(first.subject) is Symbol
        ):
            return self.say(f"{first.rule.key}-each", letter=m.Letter("L"))
        return super().lead(steps)

    def reason(self, steps: Sequence[Step]) -> Text:
        """The groundwork has said how a likelihood is estimated."""
        rule, prior = steps[0].rule, self.settings.prior
        if rule == rules.PRIOR and prior in ("frequency", "smoothed"):
            smoothing = self.estimates.prior_share(self.estimates.classes[0]).smoothing
            return conventions.estimate("prior", smoothing, self.notation)
        if rule == rules.MARGINAL:
            return conventions.estimate("marginal", self.settings.smoothing, self.notation)
        if rule in (rules.SCORE, rules.LIKELIHOOD):
            if _has_sign(steps[0], "-") and _has_sign(steps[0], "has"):
                return self.say("data.absent-why")
            return self.say("data.repeated-why") if _has_sign(steps[0], "^") else ()
        return () if rule in rules.ESTIMATES else super().reason(steps)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        with self.notation.writing(self._lettered):
            blocks = self._worked(step, final, digits)
        return [*blocks, *remarks(step, self)]

    def _worked(self, step: Step, final: bool, digits: int) -> list[Block]:
        table = self._ranked(step.detail) if isinstance(step.detail, Ranked) else []
        if step.rule == rules.DECISION:
            return [*table, *self._decision(step, final)]
        if step.rule == rules.DENSITY and len(self._densities) > 2:
            is_first = step is self._densities[0]
            return [self.in_numbers(step), *self._other_densities()] if is_first else []
        if not is_number(step.value) or step.formula is None:
            return [*table, *super().conclusion(step, final, digits)]
        if step.rule in _OF_SCORES:
            return [*table, self._of_scores(step, final, digits)]
        if step.rule == rules.REST:
            return [equation(_as_decimal(step), self.notation)]
        if step.rule in _PRODUCTS or any(s.rule == rules.ESTIMATED for s in step.inputs):
            return [self._product(step, final, digits)]
        return [*table, *super().conclusion(step, final, digits)]

    def _of_scores(self, step: Step, final: bool, digits: int) -> Equation:
        """A sum or a ratio of scores. Bayes' formula is in symbols for one class only."""
        is_rounded = not all(_is_simple(each.value) for each in step.inputs)
        inputs = tuple(map(_as_decimal, step.inputs)) if is_rounded else step.inputs
        worked = equation(replace(step, inputs=inputs), self.notation, final, digits)
        chain = list(worked.chain)
        if is_rounded and len(chain) > 1:
            chain[2:-1] = []
            chain[1:] = [("=", chain[-1][1])] if step.value in (0, 1) else chain[1:]
        given = step.subject.given if type(step.subject) is Measure else None
        is_repeated = step.rule == rules.POSTERIOR and not self.is_new((step.rule, given))
        return replace(worked, chain=tuple(chain[is_repeated and len(chain) > 2 :]))

    def _product(self, step: Step, final: bool, digits: int) -> Equation:
        """A new estimate stands as the fraction of its counts. One product is also in symbols."""
        new = [
            s
            for s in step.inputs
            if isinstance(s.detail, Estimated) and s.subject not in self._told_alone
        ]
        smoothing = self.settings.smoothing
        is_laplace = smoothing.size.value == 1 and not smoothing.is_m
        is_short = is_laplace and len(new) <= _MOST_SUMS and not _has_sign(step, "-")

        def put_in(each: Step) -> Step:
            if each.rule == rules.REST:
                return _as_decimal(each)
            if each not in new or not isinstance(each.detail, Estimated):
                return each
            formula = each.formula if is_short else op("/", *map(Const, each.detail.share.smoothed))
            return replace(each, rule=PUT_IN, formula=formula)

        step = replace(
            step,
            inputs=tuple(map(put_in, step.inputs)),
            decimal=step.decimal or step.rule == rules.LOGS,
        )
        is_kept = final or _is_simple(step.value)
        worked = equation(step if is_kept else _as_decimal(step), self.notation, final, digits)
        chain = [(sign, _signed(maths)) for sign, maths in worked.chain]
        if is_kept and not final and step.rule == rules.SCORE and type(chain[-1][1]) is m.Ratio:
            size = value_of(_as_decimal(step), self.notation)
            chain += [(size.relation, size.maths)] if size.maths != chain[-1][1] else []
        shape = (
            step.rule,
            *(s.subject.args for s in step.inputs[1:] if type(s.subject) is Measure),
        )
        is_long = len(step.inputs) > 2 and len(chain) > 2
        is_repeated = not self.is_new(shape) and is_long and step.rule in (rules.SCORE, rules.LOGS)
        return replace(worked, chain=tuple(chain[is_repeated:]))

    def _other_densities(self) -> list[Block]:
        values: dict[Expr, dict[Any, Any]] = {}
        for step in self._densities:
            assert type(step.subject) is Measure and step.subject.given
            group: Any = assignment(step.subject.given)
            values.setdefault(step.subject.args[0], {})[group[1]] = step.value
        classes = list({group: None for row in values.values() for group in row})
        rows = tuple(
            cells(
                comparison.title(EvidenceFactor(event), self.notation),
                *(self.notation.decimal(row[c]) if c in row else "" for c in classes),
            )
            for event, row in values.items()
        )
        header = cells(self.say("data.density-axis"), *map(self.notation.class_text, classes))
        return [Paragraph(self.say("data.likewise")), Table(header, rows, "l" + "r" * len(classes))]

    def _ranked(self, ranked: Ranked) -> list[Block]:
        say, notation, best = self.say, self.notation, ranked.scores[:_MOST_RANKED]
        if not self.is_new(tuple(step.subject for _, step in best)):
            return []
        is_log = type(best[0][1].subject) is Symbol
        header = cells(
            self.estimates.target.name, say("data.log-head" if is_log else "data.score-head")
        )
        rows = tuple(
            cells(notation.class_text(c), notation.decimal(step.value)) for c, step in best
        )
        count = len(ranked.scores)
        caption = say("data.best", shown=len(best), n=count) if len(best) < count else ()
        return [Paragraph(say("data.likewise")), Table(header, rows, "lr", caption=caption)]

    def _decision(self, step: Step, final: bool) -> list[Block]:
        if step.value is UNDEFINED:
            return [Paragraph(self.say("data.no-decision"))]
        scores = list(map(_as_decimal, step.inputs))
        order = ranking(scores, ">", 2 if step.detail else len(scores))
        since: list[Block] = (
            [Paragraph(self.say("data.since", order=order))] if len(scores) > 1 else []
        )
        return since if final and self.brief else [*since, Paragraph(self.answer(step))]

    def answer(self, step: Step, digits: int = 0) -> Text:
        if step.rule != rules.DECISION:
            return super().answer(step, digits)
        if step.value is UNDEFINED:
            return self.say("data.undecided")
        if isinstance(step.value, Tie):
            return self.say(
                "data.tie", states=self.say.series(map(self.notation.class_name, step.value.states))
            )
        return self.say("data.highest", state=self.notation.class_name(step.value))


def _observations(steps: Sequence[Step]) -> dict[Expr, None]:
    """The evidence of the scores and log scores among these steps."""
    nodes = [node for step in steps for node in walk(step.subject)]
    scored = (node.given for node in nodes if type(node) is Measure and node.kind == "score")
    logged = (event for node in nodes if type(node) is Symbol for event in node.arguments)
    return dict.fromkeys(filter(None, [*scored, *logged]))


def _has_sign(step: Step, sign: str) -> bool:
    return any(type(node) is Op and node.op == sign for node in walk(step.formula or step.subject))


def _as_decimal(step: Step) -> Step:
    return in_decimals(replace(step, decimal=True))


def _is_simple(value: object) -> bool:
    """Whether it is worth keeping as a fraction."""
    return isinstance(value, int | Fraction) and value.denominator <= _LARGEST_DENOMINATOR


def _column_and_class(statistic: Step) -> tuple[Any, Any] | None:
    """Those of a Gaussian feature's mean or variance within one class."""
    assert type(statistic.subject) is Measure
    _, (column, *_), given = statistic.subject
    pair = given and assignment(given)
    return (column.name, pair[1]) if pair and type(column) is Var else None


def _signed(maths: m.Maths) -> m.Maths:
    """a + (−b) as a − b, since every logarithm of a probability is negative."""
    parts: list[m.Maths] = []
    for part in maths.parts if type(maths) is m.Row else ():
        inner = part.body.parts if type(part) is m.Fenced and type(part.body) is m.Row else ()
        if parts[-1:] == [m.Sign("+")] and len(inner) == 2 and inner[0] == m.Sign("−"):
            parts[-1:] = inner
        else:
            parts.append(part)
    return m.row(*parts) if parts else maths
