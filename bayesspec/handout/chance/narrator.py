"""A chance model's steps in words."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from bayesspec.document.maths import Maths, Words
from bayesspec.document.nodes import Block, Text
from bayesspec.document.numerals import is_long_count, numeral
from bayesspec.handout.chance import bayes, draws, givens, needs, sketches
from bayesspec.handout.narration import distributions
from bayesspec.handout.narration.narrator import Given, Narrator, told_elsewhere
from bayesspec.query.tree import Expr, Measure, children, conjuncts
from bayesspec.solve.chance.steps import details, rules
from bayesspec.solve.chance.steps.arranging.line import RowSketch
from bayesspec.solve.chance.steps.details import Cases
from bayesspec.solve.chance.steps.formulas import length
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Step

_LONGEST_SMALL = 9


class ChanceNarrator(Narrator):
    details: ClassVar = {
        DistributionTable: distributions.blocks,
        details.Cases: told_elsewhere,
        details.CaseTable: bayes.case_table,
        details.Paths: bayes.tree,
        details.BayesTable: bayes.table,
        details.WholeNumbers: bayes.whole_numbers,
        details.Outcomes: draws.outcomes,
        details.ValueGrid: draws.value_grid,
        details.TwoWayTable: draws.two_way,
        details.JointTable: draws.joint,
        RowSketch: sketches.sketch,
        details.Subnetwork: givens.subnetwork,
    }

    def givens(self) -> list[Block]:
        return givens.blocks(self)

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        return list(needs.stated(self, asked))

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        return givens.blocks(self, {word for given in kept for word in given.names}, True)

    def lacking_givens(self, lacking: Collection[Given]) -> list[Block]:
        names = {word for given in lacking for word in given.names} | givens.scaled(self)
        return givens.blocks(self, names) if names and not givens.in_symbols(self) else []

    def premises(self, lacking: Collection[Given]) -> Text:
        equations = givens.in_symbols(self) if lacking or not self.brief else []
        return self.say("general.premises", facts=self.say.listed(equations)) if equations else ()

    def meaning(self, word: str) -> list[Block]:
        return givens.meaning(self, word)

    def sought(self, result: Step) -> Maths:
        if _is_direct_count(result):
            return Words(self.say.plain("counting.number-of-ways"))
        return super().sought(result)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        if not final or not _is_direct_count(step):
            return super().conclusion(step, final, digits)
        with self.notation.writing({step.subject: self.sought(step)}):
            return super().conclusion(step, final, digits)

    def answer(self, step: Step, digits: int = 0) -> Text:
        if not _is_count(step) or type(count := step.value) is not int:
            return super().answer(step, digits)
        if not is_long_count(count):
            return self.say("counting.there-are", n=count, count=numeral(count).maths)
        with self.notation.writing({step.subject: self.sought(step)}):
            return super().answer(step, digits)

    def see_table(self, step: Step) -> Text:
        if not isinstance(step.detail, details.TwoWayTable):
            return super().see_table(step)
        names = map(self.notation, children(step.detail.table.quantity))
        return self.say("joint.see-table", names=self.say.series(names))

    def is_small(self, step: Step) -> bool:
        """A rule that earns marks by being named has a line of its own."""
        is_short = 0 < length(step.formula) <= _LONGEST_SMALL
        return step.rule in rules.SMALL and is_short and not step.detail

    def reason(self, steps: Sequence[Step]) -> Text:
        first = steps[0]
        if isinstance(first.detail, details.CaseTable):
            return ()
        if isinstance(first.detail, Cases) and not self.telling.is_first(first.rule):
            return ()  # its lesson names the cases, and so would differ each time
        events = first.detail.events if isinstance(first.detail, Cases) and len(steps) == 1 else ()
        # A list of cases that each have an “and” in them cannot be read.
        if 1 < len(events) <= 6 and len(conjuncts(events[0])) == 1:
            assert type(first.subject) is Measure
            cases = self.say.series(map(self.notation, events))
            event = self.notation(first.subject.args[0])
            return self.say("methods.total-probability-of", cases=cases, event=event)
        return super().reason(steps)


def _is_count(step: Step) -> bool:
    return type(step.subject) is Measure and step.subject.kind == "ways"


def _is_direct_count(step: Step) -> bool:
    """A count that is made of no others needs no letters, and a book gives it none."""
    return _is_count(step) and not step.inputs


narrator = ChanceNarrator
