"""Facts, the rules that lead from them, and the distributions that show what they leave open."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar, cast

from bayesspec.document import numerals
from bayesspec.document.maths import Digits, Sign, row
from bayesspec.document.nodes import Block, Equation, Listing, Paragraph, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.facts.notation import FactsNotation
from bayesspec.handout.facts.proofs import ProofWriter
from bayesspec.handout.narration import distributions
from bayesspec.handout.narration.equations import equation, value_of
from bayesspec.handout.narration.narrator import Given, Narrator, figure, told_elsewhere
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.values import Symbolic, is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Expr, Measure, children, leaves, names_in, variables_in, walk
from bayesspec.solve.facts.model import FactsModel
from bayesspec.solve.facts.steps import rules
from bayesspec.solve.facts.steps.details import (
    Bound,
    Counterexamples,
    Diagram,
    Examples,
    Identity,
    Rearranged,
    RootFinding,
    Squeeze,
)
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import TABULATED, Rule, Step, uses_decimals
from bayesspec.spec.parameter_space import words

_MOST_IN_A_SENTENCE = 12
_BY_RELATIONS, _MOST_REASONS = (rules.SAME_BY_FACTS, rules.EXCLUDED, rules.DISJOINT_UNION), 3
_PROBABILITY = re.compile(r"P\s*(\\left)?[(（]")


class FactsNarrator(Narrator):
    notation: FactsNotation
    notation_type = FactsNotation
    details: ClassVar = {
        DistributionTable: distributions.blocks,
        Diagram: lambda narrator, diagram: narrator._diagram(diagram),
        RootFinding: lambda narrator, solving: narrator.proofs.solving(solving),
        **dict.fromkeys(
            [Bound, Counterexamples, Examples, Identity, Rearranged, Squeeze], told_elsewhere
        ),
    }

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        super().__init__(problem, telling)
        assert isinstance(problem.model, FactsModel)
        self.model = problem.model
        self.proofs = ProofWriter(
            self.notation, uses_decimals(*(fact.expr for fact in self.model.facts))
        )

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        """A fact with no number, such as an independence, is shown whenever any other is."""
        facts = [fact for fact in self.model.facts if fact.key[0] == "facts"]
        numbers = [frozenset(_numbers(fact.expr)) for fact in facts]
        every = frozenset[object]().union(*numbers) or None
        return [
            Given(
                frozenset(["facts", *names_in(expr)]),
                own or every,
                frozenset(words(text, self.problem.params)),
                (expr,),
            )
            for (text, _, expr, _), own in zip(facts, numbers, strict=True)
        ]

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        stated = self.stated()
        facts = [given.uses[0] for given in stated if given in kept]
        if len(facts) < len(stated):
            return self._known(facts, "facts.also-known") if facts else []
        return self.givens()

    def givens(self) -> list[Block]:
        return self._known([fact.expr for fact in self.model.facts if fact.key[0] == "facts"])

    def lacking_givens(self, lacking: Collection[Given]) -> list[Block]:
        return self.givens() if lacking and len(self.stated()) > _MOST_IN_A_SENTENCE else []

    def premises(self, lacking: Collection[Given]) -> Text:
        """Putting a statement's words into symbols is the first step, unless it is in symbols."""
        facts = [self.notation.claim(given.uses[0]) for given in self.stated()]
        is_in_symbols = not lacking and _PROBABILITY.search(self.problem.spec.statement)
        if is_in_symbols or not 0 < len(facts) <= _MOST_IN_A_SENTENCE:
            return ()
        return self.say("general.premises", facts=self._listed(facts))

    def _listed(self, claims: list[Text]) -> Text:
        """A claim in words may have an “and” of its own."""
        return self.say.listed(claims, "also" if max(map(len, claims)) > 1 else "list")

    def _known(self, facts: list[Expr], opening: str = "facts.known") -> list[Block]:
        say, claims = self.say, list(map(self.notation.claim, facts))
        events = say.listed(map(self.notation, self.model.regions.events))
        if not facts:
            return [Paragraph(say("facts.events", events=events))]
        if len(facts) <= _MOST_IN_A_SENTENCE:
            return [Paragraph(say(opening, events=events, facts=self._listed(claims)))]
        items = tuple((Paragraph(claim),) for claim in claims)
        return [Paragraph(say(f"{opening}-list", events=events)), Listing(items)]

    def suppositions(self) -> list[Filling]:
        assumed = [fact.expr for fact in self.model.facts if fact.key[0] != "facts"]
        stated: list[Filling] = list(map(self.notation.claim, assumed))
        return [self.say.clauses(stated)] if self.say.locale.ideographic and stated else stated

    def arrange(self, steps: list[Step]) -> list[Step]:
        """A rule's steps wait until they can all be told together, if another rule can go first."""
        waiting, told = list(steps), []
        while waiting:
            runs = [_ready(waiting, rule) for rule in dict.fromkeys(s.rule for s in waiting)]
            whole = (r for r in runs if r and len(r) == sum(s.rule == r[0].rule for s in waiting))
            told += (run := next(whole, runs[0]))
            waiting = [step for step in waiting if step not in run]
        return told

    def lead(self, steps: Sequence[Step]) -> Text:
        """A step that rests on how events are related says which relations it uses."""
        rule, lead = steps[0].rule, super().lead(steps)
        has_zero = any(each.rule == rules.EXCLUDED or each.value == 0 for each in steps[0].inputs)
        if rule not in _BY_RELATIONS and not has_zero:
            return lead
        named = set(variables_in(*(step.subject for step in steps)))
        used = [
            self.notation.claim(fact)
            for fact in (fact.expr for fact in self.model.facts)
            if type(fact) is Measure and fact.kind in ("disjoint", "implies")
            if len(named.intersection(walk(fact))) > 1
        ]
        if not 0 < len(used) <= _MOST_REASONS:
            return lead
        if rule in _BY_RELATIONS:
            return self.say("facts.since", reason=self._listed(used))
        return self.say.run_on(self.say("facts.as", reason=self._listed(used)), lead)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        detail, say = step.detail, self.say
        if isinstance(detail, Counterexamples):
            return [self.proofs.table(detail.examples)]
        if isinstance(detail, Bound):
            return self.proofs.bound(step, detail)
        if isinstance(detail, Identity):
            return self.proofs.combination(step, detail, final, digits)
        if isinstance(detail, RootFinding) and step.rule == rules.ROOTS:
            kept = [self.proofs.numeral(root) for root, fate in detail.roots if fate == "kept"]
            roots = (row(self.notation(detail.unknown), Sign(k.relation), k.maths) for k in kept)
            return [Paragraph(say("facts.several", roots=say.series(roots, "or")))]
        blocks = super().conclusion(step, final, digits)
        if step.rule == rules.WITHIN_ZERO and step.formula:
            links = (("≤", self.notation(step.formula)), ("=", Digits("0")))
            zero = equation(Step(step.rule, step.subject, 0), self.notation, final)
            bounds = row(
                Digits("0"), Sign("≤"), zero.left, *(p for s, m in links for p in (Sign(s), m))
            )
            return [Paragraph(say("facts.since", reason=bounds)), zero]
        if isinstance(detail, Squeeze):
            sides = (detail.low, detail.high)
            both = [
                block
                for side in sides
                for block in (*self.proofs.restated(side), self.proofs.identity(side))
            ]
            return [*both, Paragraph(say("facts.hence")), *blocks]
        if isinstance(detail, Rearranged):
            return self._rearranged(step, detail, final, digits)
        if step.rule == rules.ROOT:
            return [Paragraph(say("facts.therefore")), *blocks]
        if isinstance(detail, Examples):
            return [Paragraph(say("facts.one-solution")), self.proofs.table(detail), *blocks]
        return blocks

    def answer(self, step: Step, digits: int = 0) -> Text:
        say, subject, detail = self.say, step.subject, step.detail
        if isinstance(detail, Counterexamples):
            if isinstance(detail.examples.values[0], bool):
                return say("facts.may-hold", claim=self.notation(subject))
            text = say("facts.is-open", subject=self.notation(subject))
            if detail.low is None or detail.high is None:
                return text
            low, high = self.proofs.cell(detail.low), self.proofs.cell(detail.high)
            return text + say("facts.between", low=low, high=high)
        if isinstance(detail, Bound) and type(subject) is Measure:
            forms = numerals.result(step.number, step.decimal, digits)
            links = [part for form in forms for part in (Sign(form.relation), form.maths)]
            return say(
                f"facts.{subject.kind}-{'reached' if detail.attained else 'is'}",
                subject=self.notation(subject.args[0]),
                value=row(*links[forms[0].exact :]),
            )
        is_relation = type(subject) is Measure and subject.kind in ("partition", "implies")
        if is_relation and isinstance(step.value, bool):
            key = "facts.say-true" if step.value else "facts.say-false"
            return say(key, claim=self.notation.claim(subject))
        return super().answer(step, digits)

    def _rearranged(self, step: Step, rule: Rearranged, final: bool, digits: int) -> list[Block]:
        """The rule as it is known, then with its numbers, and so the unknown."""
        notation = self.notation
        known = {each.subject: value_of(each, notation) for each in step.inputs}
        if not all(form.exact for form in known.values()):
            known = {}
        values = {subject: form.maths for subject, form in known.items()}
        put_in = row(notation(rule.left, values), Sign("="), notation(rule.right, values))
        worked = equation(step, notation, final, digits)
        return [
            Equation(notation(rule.left), (("=", notation(rule.right)),)),
            Paragraph(self.say("facts.that-is", rule=put_in) if known else self.say("facts.hence")),
            Equation(worked.left, worked.chain[1:]),
        ]

    def _diagram(self, diagram: Diagram) -> list[Block]:
        from bayesspec.figures import venn

        if not self.telling.may_draw("venn"):
            return []
        regions = []
        for inside, p, shaded in diagram.regions:
            form = None if p is None else self.proofs.numeral(p)
            text = "" if not form else form.text if form.exact else f"≈{form.text}"
            regions.append(venn.Region(inside, text, shaded))
        event = self.notation.legend(diagram.shaded)
        names = tuple(map(self.notation.text, diagram.events))
        key = "facts.venn-numbers" if any(region.text for region in regions) else "facts.venn"
        return figure(venn.draw(venn.Venn(names, tuple(regions), "Ω", event)), self.say.plain(key))


def _ready(waiting: list[Step], rule: Rule) -> list[Step]:
    """The steps by this rule that need no other that is waiting, except each other."""
    run: list[Step] = []
    for step in waiting:
        behind = [*step.inputs, *(s for i in step.inputs if i.rule == TABULATED for s in i.inputs)]
        if step.rule == rule and all(s in run or s not in waiting for s in behind):
            run.append(step)
    return run


def _numbers(expr: Expr) -> Iterator[object]:
    """A fraction is one number, and so is any other arithmetic of numbers alone."""
    if leaves(expr):
        for child in children(expr):
            yield from _numbers(child)
    elif is_number(value := evaluate(expr)):
        yield value


def narrator(problem: BuiltProblem, telling: Telling) -> Narrator:
    """An irrational root is written as that of any other unknown is."""
    pieces = cast(FactsModel, problem.model).pieces
    if not any(isinstance(root, Symbolic) for piece in pieces for _, root in piece.solved):
        return FactsNarrator(problem, telling)
    from bayesspec.handout.unknowns.notation import with_closed_forms

    return with_closed_forms(FactsNarrator)(problem, telling)
