"""A chance model's steps in words."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from bayesspec.document.nodes import Block, Text
from bayesspec.handout.chance import bayes, draws, givens, needs
from bayesspec.handout.narration import distributions
from bayesspec.handout.narration.narrator import Given, Narrator, told_elsewhere
from bayesspec.query.tree import Expr, Measure, conjuncts
from bayesspec.solve.chance.steps import details
from bayesspec.solve.chance.steps.details import Cases
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Step


class ChanceNarrator(Narrator):
    details: ClassVar = {
        DistributionTable: distributions.blocks,
        details.Cases: told_elsewhere,
        details.Paths: bayes.tree,
        details.BayesTable: bayes.table,
        details.WholeNumbers: bayes.whole_numbers,
        details.Outcomes: draws.outcomes,
        details.Trials: draws.trials,
        details.SummedTerms: draws.terms,
        details.JointTable: draws.joint,
        details.Tallies: draws.tallies,
        details.Combinations: draws.combinations,
        details.DrawnPattern: draws.sets,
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

    def reason(self, steps: Sequence[Step]) -> Text:
        first = steps[0]
        events = first.detail.events if isinstance(first.detail, Cases) and len(steps) == 1 else ()
        # A list of cases that each have an “and” in them cannot be read.
        if 1 < len(events) <= 6 and len(conjuncts(events[0])) == 1:
            assert type(first.subject) is Measure
            cases = self.say.series(map(self.notation, events))
            event = self.notation(first.subject.args[0])
            return self.say("chance.total-probability-of", cases=cases, event=event)
        return super().reason(steps)


narrator = ChanceNarrator
