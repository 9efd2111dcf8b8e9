"""Narration of naive Bayes, in a textbook's order: priors, likelihoods, scores, the decision."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import ClassVar

from bayesspec.document import maths as m
from bayesspec.document.nodes import Block, Paragraph, Section, Text
from bayesspec.document.symbols import call, name
from bayesspec.handout.data import comparison
from bayesspec.handout.data.formulas import ALPHA, MEAN, NORMAL_DENSITY, VARIANCE, score_rule
from bayesspec.handout.data.remarks import remarks
from bayesspec.handout.data.rows import RowNarrator, in_decimals
from bayesspec.handout.data.training import Training
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.narrator import told_elsewhere
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.values import UNDEFINED, Tie, is_number
from bayesspec.query.tree import Expr, Measure, Op, conjuncts, walk
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.steps import factors, rules
from bayesspec.solve.data.steps.factors import ClassifiedTexts, Estimated, RemainingFactors
from bayesspec.solve.data.steps.scoring import Marginals, Measured, Scores
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Step

_ESTIMATES = (
    *(rules.PRIOR, rules.MEAN, rules.VARIANCE, rules.CATEGORICAL),
    *(rules.MULTINOMIAL, rules.BERNOULLI, rules.DENSITY, rules.ADDITION),
    *(rules.COMPLEMENT, rules.COMBINED, rules.REST, rules.LIKELIHOOD),
)
_SCORES = (
    rules.SCORE,
    rules.JOINT,
    rules.EVIDENCE,
    rules.MARGINAL,
    rules.MARGINAL_PRODUCT,
    rules.POSTERIOR,
)
_ORDER = {rule: n for n, rule in enumerate((*_ESTIMATES, *_SCORES))}
_SMOOTHED = (rules.CATEGORICAL, rules.MULTINOMIAL, rules.BERNOULLI, rules.MARGINAL)
_OF_SCORES = (*_SCORES, rules.CONDITIONAL)
_OF_NORMALS = (rules.DENSITY, rules.TOTAL_MEAN, rules.TOTAL_VARIANCE)
_LONGEST_EVIDENCE = 18
_MOST_ROWS_FOR_FRACTIONS = 1000
_MOST_BELLS, _MOST_NAMES = 3, 8


class BayesNarrator(RowNarrator):
    details: ClassVar = {
        **RowNarrator.details,
        Scores: lambda narrator, scores: narrator._scores(scores),
        Measured: lambda narrator, measured: narrator._measured(measured),
        **dict.fromkeys([ClassifiedTexts, Estimated, Marginals, RemainingFactors], told_elsewhere),
    }

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        super().__init__(problem, telling)
        assert isinstance(problem.model, Classifier)
        self.estimates = problem.model.estimates
        self.training = Training(self.estimates, self.tables)
        self.target = name(self.estimates.target.name)
        # Within one question's steps, long evidence goes by a letter.
        self._lettered: dict[Expr, m.Maths] = {}
        self._before: dict[Step, Text] = {}
        self._after: dict[Step, list[Block]] = {}

    def conventions(self) -> list[Text]:
        say, training = self.say, self.training
        sentences = [say("data.classify", target=self.target)]
        for role in ("gaussian", "multinomial", "bernoulli"):
            if names := [name(column.name) for column in training.having(role)]:
                if len(names) > _MOST_NAMES and len(training.columns) - len(names) == 1:
                    names[3:-1] = [m.Sign("…")]
                sentences.append(say(f"data.{role}-model", n=len(names), names=say.series(names)))
        if (model := self.problem.spec.naive_bayes) and model.words in ("letters", "chinese"):
            sentences.append(say(f"data.words-{model.words}"))
        in_use = {
            "variance": training.having("gaussian") or self.asks_spread(),
            "smoothing": len(training.having("class", "gaussian")) < len(training.columns),
            "prior": True,
            "evidence": self.settings.evidence != "total",
        }
        clauses = [self.setting(setting) for setting, is_used in in_use.items() if is_used]
        joined = [part for clause in clauses for part in (*say("data.semicolon"), *clause)][1:]
        sentences.append(say("data.conventions", clauses=tuple(joined)))
        return sentences + self._unseen_values()

    def _unseen_values(self) -> list[Text]:
        """Smoothing needs the number of possible values, which the table may not show."""
        return [
            self.say("data.possible", column=name(column.name), values=self.say.series(states))
            for column in self.training.having("", "categorical", "class")
            if column.is_declared
            for states in [map(self.notation.state, column.states)]
        ]

    def setting(self, name: str) -> Text:
        settings = self.settings
        if name == "smoothing":
            kind = "laplace" if settings.alpha == 1 else "smoothed"
            key = f"data.{kind}" if settings.alpha else "data.unsmoothed"
            return self.say(key, alpha=self._alpha())
        if name == "prior" and not isinstance(settings.prior, str):
            priors = (
                m.row(call(m.Letter("P"), self.notation.state(c)), m.Sign("="), self.notation(p))
                for c, p in settings.prior.items()
            )
            return self.say("data.prior-given", priors=self.say.series(priors))
        return super().setting(name)

    def _alpha(self) -> m.Maths:
        return m.row(ALPHA, m.Sign("="), self.notation(self.settings.smoothing))

    def groundwork(self) -> list[Block]:
        say, training = self.say, self.training
        blocks: list[Block] = [
            Paragraph(say("data.assumption", target=self.target)),
            score_rule(say),
        ]
        blocks += training.counts()
        for column in training.having("multinomial", "bernoulli")[:_MOST_BELLS]:
            blocks += training.words(column)
        if statistics := training.statistics():
            blocks += [Paragraph(say(f"data.normals-{self.settings.variance}")), training.normals()]
            examples = [self.problem.explain(measure).result for measure in statistics[-2:]]
            if all(is_number(step.value) for step in examples):
                blocks.append(Paragraph(say("data.for-example")))
                mean, variance = map(self.in_numbers, examples)
                blocks += [replace(mean, left=MEAN), replace(variance, left=VARIANCE)]
        return [Section("part", say("data.model"), tuple(blocks))]

    def is_small(self, step: Step) -> bool:
        """Each estimate is told by itself."""
        return False

    def arrange(self, steps: list[Step]) -> list[Step]:
        """Means and variances that the groundwork has tabulated are not derived again."""
        super().arrange(steps)
        in_table = () if "variance" in self.problem.setup.settings else self.training.statistics()
        put_in = {e for step in steps if step.rule in _OF_NORMALS for e in step.inputs}
        stage: dict[Step, int] = {}
        for step in steps:
            own = _ORDER.get(step.rule, len(_ORDER) if step.inputs else -1)
            stage[step] = max([own, *(stage.get(earlier, -1) for earlier in step.inputs)])
        told = [step for step in steps if not (step in put_in and step.subject in in_table)]
        told.sort(key=stage.__getitem__)
        self._abbreviate(told)
        self._after = {}
        nodes = (node for step in told if step.formula for node in walk(step.formula))
        absent = {node.args[1] for node in nodes if type(node) is Op and node.op == "-"}
        for _, group in groupby(told, lambda step: step.rule):
            run = list(group)
            self._after[run[-1]] = remarks(run, absent, self)
        return told

    def _abbreviate(self, steps: Sequence[Step]) -> None:
        self._lettered, self._before = {}, {}
        users: dict[Expr, Step] = {}
        for step in steps:
            for subject in (step.subject, *(earlier.subject for earlier in step.inputs)):
                if type(subject) is Measure and subject.kind == "score" and subject.given:
                    users.setdefault(subject.given, step)
        names = self.problem.model.binder.names
        taken = {*names.scope.names(), *names.scope.words(), *names.definitions, *names.params}
        letter = next((letter for letter in "xdez" if letter not in taken), None)
        if len(users) != 1 or not letter:
            return
        ((evidence, first),) = users.items()
        is_long = (
            len(conjuncts(evidence)) > 2 or len(self.notation.text(evidence)) > _LONGEST_EVIDENCE
        )
        if is_long and not self.notation.naming.of(evidence) and first.rule in _OF_SCORES:
            self._lettered = {evidence: name(letter)}
            first = next(
                step
                for step in steps
                if step is first or (step.rule in _OF_SCORES and evidence in walk(step.subject))
            )
            meaning = self.notation.events(evidence)
            self._before[first] = self.say("data.write", letter=name(letter), evidence=meaning)

    def reason(self, steps: Sequence[Step]) -> Text:
        rule, say, prior = steps[0].rule, self.say, self.settings.prior
        if rule == rules.PRIOR:
            kind = prior if isinstance(prior, str) else "given"
            kind = "frequency" if kind == "smoothed" and not self.settings.alpha else kind
            return say(f"data.prior-{kind}-why", a=ALPHA)
        if rule in _SMOOTHED and self.settings.alpha:
            return say(f"{rule.key}-smoothed-why", alpha=self._alpha(), a=ALPHA)
        if rule == rules.REST and isinstance(rest := steps[0].detail, factors.RemainingFactors):
            return say("data.rest-why", n=rest.factors, letter=m.Letter(factors.REST))
        if rule in (rules.SCORE, rules.LIKELIHOOD) and steps[0].detail:
            is_counted = self.training.having("multinomial")
            return say(f"{rule.key}-{'multinomial' if is_counted else 'bernoulli'}-why")
        return super().reason(steps)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        before: list[Block] = [Paragraph(self._before[step])] if step in self._before else []
        if step.rule == rules.DENSITY and self.is_new(NORMAL_DENSITY):
            before.append(NORMAL_DENSITY)
        after = self._after.get(step, [])
        if self.rows.table.weight > _MOST_ROWS_FOR_FRACTIONS:
            step = replace(
                step,
                inputs=tuple(in_decimals(replace(s, decimal=True)) for s in step.inputs),
                decimal=True,
            )
            step = step if final else in_decimals(step)
        if step.rule == rules.DECISION:
            blocks = self._decision(step) + ([] if final else [Paragraph(self.answer(step))])
        elif step.rule in _OF_SCORES:
            with self.notation.writing(self._lettered):
                blocks = [equation(step, self.notation, final, digits)]
            if step.value is UNDEFINED:
                blocks.append(Paragraph(self.say("general.no-value")))
        else:
            blocks = super().conclusion(step, final, digits)
        return [*before, *blocks, *after]

    def _decision(self, step: Step) -> list[Block]:
        if step.value is UNDEFINED:
            return [Paragraph(self.say("data.no-decision"))]
        if isinstance(step.value, Tie):
            states = self.say.series(map(self.notation.state, step.value.states))
            return [Paragraph(self.say("data.tie", states=states))]
        return [Paragraph(self.say("data.highest", state=self.notation.state(step.value)))]  # type: ignore[arg-type]

    def answer(self, step: Step, digits: int = 0) -> Text:
        if step.rule == rules.DECISION and step.value is UNDEFINED:
            return self.say("data.undecided")
        return super().answer(step, digits)

    def _scores(self, scores: Scores) -> list[Block]:
        return [comparison.side_by_side(scores, self.notation, self.estimates.target.name)]

    def _measured(self, detail: Measured) -> list[Block]:
        blocks: list[Block] = []
        for column, x in detail.values[:_MOST_BELLS]:
            if self.is_new((column, x)):
                blocks += comparison.bell_curves(column, x, self.estimates, self.notation)
        if len(detail.values) in (2, 3):
            blocks += comparison.scattered(dict(detail.values), self.estimates, self.notation)
        return blocks
