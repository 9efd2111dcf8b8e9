"""The steps of a problem with laws, in words. Its tables are told as any chance model's."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, ClassVar

from bayesspec.core.errors import SpecError
from bayesspec.document import numerals, plain_maths
from bayesspec.document.maths import Bold, Sign, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Text
from bayesspec.document.phrases import as_text
from bayesspec.handout.chance import givens as table_givens
from bayesspec.handout.chance.narrator import ChanceNarrator
from bayesspec.handout.laws import givens, plots
from bayesspec.handout.laws.algebra import is_short
from bayesspec.handout.laws.links import (
    LONGEST_SUBSTITUTION,
    Link,
    characters,
    is_neater,
    with_rounded_scores,
    with_small_sums,
    without_repeats,
)
from bayesspec.handout.laws.notation import LawNotation
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.narrator import Given
from bayesspec.handout.narration.small_steps import without_idle_factors
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.closed.forms import ClosedForm, has_held
from bayesspec.numbers.values import Exact, Infinite, is_number, scalar
from bayesspec.query.measures import APPROXIMATIONS
from bayesspec.query.tree import Const, Expr, Measure, Op, children, leaves, op, rewrite, walk
from bayesspec.solve.laws.distributions import Piecewise
from bayesspec.solve.laws.model import LawModel
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps import script
from bayesspec.solve.laws.steps.script import Line, Passage, PlaneRegion, Plot, Sentence, Shown
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Step

_SAID_ONCE = ("laws.has", "laws.given-parent")


def _script(narrator: "LawNarrator", told: Passage) -> list[Block]:
    blocks = narrator.lines(told.before)
    if told.figure is None or narrator.brief or told is not narrator.illustrated:
        return blocks
    try:
        if isinstance(told.figure, PlaneRegion):
            return blocks + plots.of_region(narrator, told.figure)
        return blocks + plots.of_law(narrator, told.figure)
    except (SpecError, OverflowError):  # its numbers are unknown, or too large to draw
        return blocks


def _shown(digits: int, final: bool) -> int:
    return max(digits, numerals.RESULT_DIGITS if final else numerals.WORKING_DIGITS)


class LawNarrator(ChanceNarrator):
    details: ClassVar = {**ChanceNarrator.details, Passage: _script}
    notation_type = LawNotation
    notation: LawNotation
    # Whether the working under way has stated a law.
    _has_stated = False
    # Whether it has said anything, and which of its passages shows a figure.
    _has_spoken = False
    illustrated: Passage | None = None

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        super().__init__(problem, telling)
        self._illustrated: list[Passage] = []

    @property
    def model(self) -> LawModel:
        assert isinstance(self.problem.model, LawModel)
        return self.problem.model

    def _is_law(self, word: str) -> bool:
        return word in self.model.variables and self.model.variables[word].form == "law"

    def _is_ours(self, given: Given) -> bool:
        return any(map(self._is_law, given.names)) or not given.names.isdisjoint(
            self.model.weighted
        )

    def _both(self, kept: Collection[Given], for_student: bool = False) -> list[Block]:
        tables = {word for given in kept if not self._is_ours(given) for word in given.names}
        names = {word for given in kept for word in given.names}
        return (table_givens.blocks(self, tables, for_student) if tables else []) + givens.blocks(
            self, self.model, names
        )

    def givens(self) -> list[Block]:
        return self._both(self.stated())

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        return self._both(kept, True)

    def lacking_givens(self, lacking: Collection[Given]) -> list[Block]:
        return (
            self._both(lacking)
            if self.model.declared or self.model.weighted
            else super().lacking_givens(lacking)
        )

    def premises(self, lacking: Collection[Given]) -> Text:
        return () if self.model.declared or self.model.weighted else super().premises(lacking)

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        return [
            givens.stated(self, self.model, word) if self._is_law(word) else given
            for given in super().stated(asked)
            for word in given.names
        ]

    def meaning(self, word: str) -> list[Block]:
        return [] if self._is_law(word) else super().meaning(word)

    def task(self, query: Expr, is_claim: bool) -> Text:
        kinds = [node.kind for node in walk(query) if type(node) is Measure]
        if type(query) is Measure and (key := self._task_key(query)):
            about = self.say.series(map(self.notation, query.args))
            if query.given:
                return self.say(f"{key}-given", about=about, given=self.notation(query.given))
            return self.say(key, about=about)
        task = super().task(query, is_claim)
        for kind in (kind for kind in kinds if kind in APPROXIMATIONS):
            return self.say.run_on(task, self.say(f"laws.use-{kind.partition('-')[2]}"))
        return task

    def _task_key(self, query: Measure) -> str:
        """The usual words for a distribution or a mode are those for a table of values."""
        if query.kind == "independent-variables":
            return "handout.ask-independent" if len(query.args) == 2 else "handout.ask-mutual"
        if query.kind == "cdf" or (
            query.kind in ("dist", "argmax") and not self._is_counted(query)
        ):
            return f"laws.ask-{query.kind}"
        return ""

    def arrange(self, steps: list[Step]) -> list[Step]:
        """One figure is enough: a posterior's, or the result's, or that of the last law found."""
        drawn = [s.detail for s in steps if isinstance(s.detail, Passage) and s.detail.figure]
        drawn = [p for p in drawn if p is steps[-1].detail or (p.figure and not p.figure.event)]
        unseen = [p for p in drawn if p not in self._illustrated]
        updates = [p for p in unseen if isinstance(p.figure, Plot) and p.figure.prior]
        self.illustrated = next(reversed(updates or unseen), None)
        self._illustrated += drawn
        self._has_spoken = False
        if isinstance(steps[-1].value, Piecewise):
            self.notation.letter(children(steps[-1].subject)[0])
        # A quantity whose density comes later has its letter from its first mention.
        passages = (step.detail for step in steps if isinstance(step.detail, Passage))
        for line in (line for told in passages for line in told.before):
            if isinstance(line, Shown):
                self.notation(line.left)
        return super().arrange(steps)

    def is_small(self, step: Step) -> bool:
        values = [step.value, *(earlier.value for earlier in step.inputs)]
        is_plain = ClosedForm not in map(type, values) and not isinstance(step.detail, Passage)
        return is_plain and not step.rule.key.startswith("laws.") and super().is_small(step)

    def lines(self, lines: Iterable[Line]) -> list[Block]:
        blocks: list[Block] = []
        for line in lines:
            if isinstance(line, Sentence):
                if line.key in _SAID_ONCE and not self.is_new(line):
                    continue
                key = "laws.also" if line.key == "laws.has" and self._has_stated else line.key
                self._has_stated |= line.key == "laws.has"
                blanks = {blank: self._filling(filling) for blank, filling in line.blanks}
                blocks.append(Paragraph(self.say(key, **blanks)))
            else:
                left = self.notation(line.left)
                blocks.append(Equation(left, without_repeats(left, map(self._link, line.links))))
        self._has_spoken |= bool(blocks)
        return blocks

    def _filling(self, filling: Any) -> Any:
        if type(filling) is tuple:
            return self.say.series(map(self.notation, filling))
        return self.notation(filling)

    def _link(self, link: Expr) -> Link:
        sign = "="
        if type(link) is Op and link.op == "#related":
            sign, link = str(link.args[0][0]), link.args[1]
        constants = (node.value for node in walk(link) if type(node) is Const)
        is_rounded = any(is_number(c) and not self._is_exact(c) for c in constants)
        return "≈" if is_rounded and sign == "=" else sign, self.notation(
            without_idle_factors(rewrite(link, with_small_sums))
        )

    def _is_exact(self, number: Any) -> bool:
        is_formula = type(number) is ClosedForm and number.is_open
        return (
            is_formula or is_short(number) or numerals.numeral(number, self.notation.decimal).exact
        )

    def _as_shown(self, step: Step) -> Step:
        """Our own results are decimals if the author's numbers are."""
        is_decimal = self.notation.decimal and step.rule.key.startswith("laws.")
        return replace(step, decimal=True) if is_decimal else step

    def _results(self, step: Step, final: bool, digits: int) -> list[Link]:
        """A closed form, and then its size."""
        value, told = step.value, step.detail if isinstance(step.detail, Passage) else Passage()
        if isinstance(value, Infinite):
            return [("=", self.notation.state(value))]
        assert is_number(value)
        if type(value) is not ClosedForm:
            decimal = self._as_shown(step).decimal
            forms = (
                numerals.result(value, decimal, digits)
                if final
                else [numerals.numeral(value, decimal, step.written, digits)]
            )
            return [(form.relation, form.maths) for form in forms]
        size = (
            [] if value.is_open else [("≈", numerals.rounded(value, _shown(digits, final)).maths)]
        )
        closed = (
            op("sqrt", Const(square))
            if step.decimal and type(square := value * value) is Fraction and value > 0
            else Const(value)
            if has_held(value)
            else tree_of(value)
        )
        last = told.links[-1] if told.links else closed
        last = children(last)[1] if last[0] == "#related" else last
        if has_held(value) and told.links and "!" in plain_maths.formula(self.notation(closed)):
            return []
        if not has_held(value) and is_neater(last, closed, value):
            return [("=", self._link(last)[1]), *size]
        return [("=", self.notation(closed)), *size] if value.is_open or is_short(value) else size

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        self._has_stated &= not final
        told = step.detail if isinstance(step.detail, Passage) else None
        step = replace(step, inputs=tuple(map(self._as_shown, step.inputs)))
        values = [step.value, *(earlier.value for earlier in step.inputs)]
        if told is None and not (is_number(step.value) and ClosedForm in map(type, values)):
            return super().conclusion(step, final, digits)
        told = told or Passage()
        after, left = self.lines(told.after), self.notation(step.subject)
        is_mode = type(step.subject) is Measure and step.subject.kind == "argmax"
        has_size = (is_number(step.value) or isinstance(step.value, Infinite)) and not is_mode
        links = [*map(self._link, told.links), *self._substituted(step, final, digits)]
        if not has_size:
            if final and isinstance(step.value, Piecewise) and not self._has_spoken:
                after.append(Paragraph(self.say("laws.found-above")))
            if isinstance(step.value, bool) and not final:
                after.append(Paragraph(self.answer(step)))
            return [*([Equation(left, without_repeats(left, links))] if links else []), *after]
        results = self._results(step, final, digits)
        is_rounded = step.formula is not None and any(sign == "≈" for sign, _ in links)
        is_same = results[1:] and links and characters(links[-1]) == characters(results[0])
        results = results[-1:] if is_rounded or is_same else results
        if told.links and (scores := with_rounded_scores(told.links[-1], _shown(digits, final))):
            results.insert(-1, ("≈", self._link(scores)[1]))
        chain = without_repeats(left, [*links, *results])
        if final and chain:
            chain = (*chain[:-1], (chain[-1][0], Bold(chain[-1][1])))
        return [Equation(left, chain), *after]

    def _substituted(self, step: Step, final: bool, digits: int) -> list[Link]:
        """The formula, and its numbers put in: as closed forms, if those are short."""
        if step.formula is None:
            return []
        known = {s.subject: s for s in step.inputs if s.subject in leaves(step.formula)}
        closed = {x: s.value for x, s in known.items() if type(s.value) is ClosedForm}
        size = sum(1 for value in closed.values() for _ in walk(tree_of(value)))
        kinds = {atom.kind for value in closed.values() for atom in value.atoms}
        # What comes from the normal law is put in as a decimal.
        is_scored = "Phi" in kinds or kinds >= {"pi", "e"}
        if (
            (closed or type(step.value) is ClosedForm)
            and all(isinstance(s.value, Exact) for x, s in known.items() if x not in closed)
            and all(map(is_short, closed.values()))
            and size <= LONGEST_SUBSTITUTION
            and not is_scored
        ):
            numbers = {
                x: tree_of(s.value) if x in closed else Const(scalar(s.value), s.written)
                for x, s in known.items()
            }
            return [self._link(step.formula), self._link(rewrite(step.formula, numbers.get))]
        if not is_number(step.value):
            return [self._link(step.formula)]
        is_closed = type(step.value) is ClosedForm
        chain = list(equation(step, self.notation, final and is_closed, digits).chain)
        return chain[:-1] if chain[1:] or is_closed else chain

    def answer(self, step: Step, digits: int = 0) -> Text:
        subject, value, say, notation = step.subject, step.value, self.say, self.notation
        if isinstance(value, Piecewise):
            assert type(subject) is Measure
            quantity, given = subject.args[0], subject.given
            if value.named:
                return as_text(notation(script.follows(quantity, value.named, given)))
            at = script.value_letter(quantity, value.kind == "mass")
            left = script.height(quantity, at, given, value.kind == "mass")
            left = script.cumulative(quantity, at, given) if value.kind == "cdf" else left
            return as_text(row(notation(left), Sign("="), notation(script.in_cases(value, at))))
        kind = subject.kind if type(subject) is Measure else ""
        is_given = type(subject) is Measure and subject.given
        if kind == "argmax" and is_number(value) and not self._is_counted(subject):
            about = notation(children(subject)[0])
            return say("laws.mode", about=about, at=notation(Const(value)))
        if kind == "independent-variables" and isinstance(value, bool) and not is_given:
            key = "laws.are-independent" if value else "laws.are-dependent"
            return say(key, about=say.series(map(notation, children(subject))))
        if kind == "argmax" or not (is_number(value) or isinstance(value, Infinite)):
            return super().answer(step, digits)
        links = self._results(step, True, digits)
        links[0] = ("≈" if kind in APPROXIMATIONS else links[0][0], links[0][1])
        return as_text(
            row(notation(subject), *(part for sign, maths in links for part in (Sign(sign), maths)))
        )

    def _is_counted(self, measure: Any) -> bool:
        return not self.model.has_law(measure.args[0]) or self.model.is_whole(measure.args[0])


narrator = LawNarrator
