"""What is said of any model's steps. A subclass adds its givens, details and exhibits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from bayesspec.core.errors import KeyPath
from bayesspec.core.limits import PRINTED_CELLS, PRINTED_ROWS, too_large
from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Sign, row
from bayesspec.document.nodes import Block, Drawing, Figure, Paragraph, Text
from bayesspec.document.phrases import Filling, as_text
from bayesspec.document.symbols import abridged, is_progression
from bayesspec.handout.narration import comparisons
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.notation import Notation
from bayesspec.handout.narration.rows import is_arranged
from bayesspec.handout.narration.small_steps import is_small
from bayesspec.handout.narration.telling import Telling
from bayesspec.language import Message
from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import Distribution, NoValue, Number, Tie, is_number
from bayesspec.query.tree import Const, Expr, Measure, conjuncts, equals, probability
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps import general
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Detail, Step

_RELATIONS = {
    "independent": "independent",
    "independent-variables": "independent",
    "disjoint": "disjoint",
}
MOST_ROWS = 16
MOST_EQUATIONS = 4


class Given(NamedTuple):
    """One part of a model, which a student sheet shows or leaves to the statement.

    `numbers` are those that a statement must have to replace it, and None if none can. `words`
    include the parameters that it is written with, and `uses` what else it mentions.
    """

    names: frozenset[str]
    numbers: frozenset[object] | None = None
    words: frozenset[str] = frozenset()
    uses: tuple[Expr, ...] = ()


def check_size(rows: int, cells: int, key: KeyPath) -> None:
    """A sheet never leaves out a part of what it shows."""
    for what, count, limit in (
        ("spec.rows", rows, PRINTED_ROWS),
        ("spec.cells", cells, PRINTED_CELLS),
    ):
        if count > limit:
            raise too_large(Message("spec.sheet-size", count=count, what=Message(what)), limit).at(
                key
            )


def cells(*fillings: Filling) -> tuple[Text, ...]:
    return tuple(map(as_text, fillings))


def figure(drawing: Drawing | None, caption: str) -> list[Block]:
    return [Figure(drawing, caption)] if drawing else []


class Narrator(ABC):
    """Tells steps in words. `details` has the way to show each type of detail or exhibit."""

    details: ClassVar[Mapping[type[Detail], Callable[[Any, Any], list[Block]]]]
    notation_type: ClassVar[type[Notation]] = Notation

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        self.problem, self.telling, self.say = problem, telling, telling.say
        self.brief = telling.brief
        self.notation = self.notation_type(problem, telling.letters)
        self._told: list[object] = []

    def is_new(self, thing: object) -> bool:
        """Whether this handout has yet to show it. From now on it has."""
        if thing in self._told:
            return False
        self._told.append(thing)
        return True

    @abstractmethod
    def givens(self) -> list[Block]:
        """The model as its author stated it, for a solution."""

    @abstractmethod
    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        """The parts of the model; of a large one, only those that bear on what is `asked`."""

    @abstractmethod
    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        """These parts of the model, whole, for a student."""

    def lacking_givens(self, lacking: Collection[Given]) -> list[Block]:
        """The givens of a solution whose statement lacks these parts."""
        return self.givens() if lacking else []

    def premises(self, lacking: Collection[Given]) -> Text:
        """The statement's numbers in symbols, to open the first working: “We are given …”."""
        return ()

    def named_states(self, word: str) -> list[str]:
        variable = self.notation.scope.find(word)
        return [state for state in variable.states if isinstance(state, str)] if variable else []

    def meaning(self, word: str) -> list[Block]:
        """What a variable is, in words and without its probabilities."""
        return []

    def groundwork(self) -> list[Block]:
        """What a solution establishes once, before the first question."""
        return []

    def suppositions(self) -> list[Filling]:
        """What a question's `with` and `assume` change besides parameters, as phrases."""
        return []

    def task(self, query: Expr, is_claim: bool) -> Text:
        """What a question asks, for an author who has not put it in words."""
        say, notation = self.say, self.notation
        kind = _RELATIONS.get(query.kind, query.kind) if type(query) is Measure else ""
        if type(query) is not Measure or not say.has(key := f"handout.ask-{kind}"):
            is_worded = not is_claim and notation.naming.words_key(query)
            shown = notation.words(query) if is_worded else notation(query)
            return say("handout.decide" if is_claim else "handout.find", query=shown)
        if query == Measure("ways", (Const(True),)):
            is_row = any(
                draw.ordered and not draw.replace for draw in self.problem.spec.draw.values()
            )
            return say("handout.ask-all-arrangements" if is_row else "handout.ask-all-ways")
        if query.kind == "ways":
            event = say.unquoted(notation.words.in_full(query.args[0]), keeps_marks=False)
            form = "-placed" if is_arranged(self.problem, query) else ""
            return say(key + form, event=event)
        if kind == "independent" and len(query.args) > 2:
            key = "handout.ask-mutual"
        about = say.series(map(notation, query.args))
        if query.given:
            return say(f"{key}-given", about=about, given=notation(query.given))
        return say(key, about=about)

    def definitions(self, words: Collection[str], blocks: Sequence[Block] = ()) -> list[Block]:
        """What these names and the letters in the `blocks` stand for, unless that has been said."""
        text = self.telling.letters.introduce([blocks, *map(self.notation.name, words)])
        return [Paragraph(text)] if text else []

    def is_small(self, step: Step) -> bool:
        """Whether a step may go inside the formula that uses it."""
        return is_small(step)

    def sought(self, result: Step) -> Maths:
        """How a question's last line of working writes what it finds."""
        return self.notation(result.subject)

    def arrange(self, steps: list[Step]) -> list[Step]:
        """The order to tell them in. They come in the order in which they are needed."""
        return steps

    def opening(self, step: Step) -> list[Block]:
        """What is said of a step before the steps that lead to it, such as the values of X."""
        table = step.detail
        if not isinstance(table, DistributionTable) or table in self._told or table.event:
            return []
        values = list(table.distribution)
        if len(values) < 2 or not all(map(is_number, values)):
            return []
        if not self.is_new(("values", table.quantity, table.given)):
            return []
        shown = [self.notation.state(value) for value in values]
        if len(values) > MOST_ROWS and not is_progression(values):
            return []
        listed = abridged(shown, values) if len(values) > 6 else self.say.listed(shown)
        about = self.notation(table.quantity)
        return [Paragraph(self.say("general.values", about=about, values=listed))]

    def lead(self, steps: Sequence[Step]) -> Text:
        """The few words that name the rule of a run of steps: “By the complement,”."""
        return self.say(steps[0].rule.key)

    def reason(self, steps: Sequence[Step]) -> Text:
        """What teaches the rule. It is said at most once in a handout, and never if `brief`."""
        key = f"{steps[0].rule.key}-why"
        return self.say(key) if self.say.has(key) else ()

    def detail(self, detail: Detail) -> list[Block]:
        """A step's detail, shown before its equation; or an exhibit, shown after the answer."""
        return self.details[type(detail)](self, detail)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        """The step itself: an equation, or a sentence where its value is not a number."""
        if is_number(step.value) and step.rule != general.ARGMAX:
            return [equation(step, self.notation, final, digits, self.brief)]
        if step.rule in (general.COMPARISON, general.INDEPENDENT, general.DISJOINT):
            tests = [step] if step.rule == general.COMPARISON else step.inputs
            if (
                len(tests) == 1
                and step.rule != general.INDEPENDENT
                and (since := comparisons.since(tests[0], self.notation))
            ):
                return [
                    Paragraph(since),
                    *([] if final and self.brief else [Paragraph(self.answer(step))]),
                ]
            shown = [block for test in tests for block in comparisons.shown(test, self.notation)]
            return shown + ([] if final else [Paragraph(self.answer(step))])
        if step.formula is not None and not isinstance(step.value, bool):
            return [equation(step, self.notation), Paragraph(self.say("general.no-value"))]
        is_tabulated = isinstance(step.value, dict) and step.detail
        return [] if final or is_tabulated else [Paragraph(self.answer(step))]

    def answer(self, step: Step, digits: int = 0) -> Text:
        """The value in a line."""
        subject, value, say = self.notation(step.subject), step.value, self.say
        if isinstance(value, dict):
            return self._distribution(step, value, digits)
        if isinstance(value, Tie):
            return say("general.tie", states=say.series(map(self.notation.state, value.states)))
        if isinstance(value, NoValue):
            return say("general.is", subject=subject, value=self.notation.state_text(value))
        if type(step.subject) is Measure and step.subject.kind == "argmax":
            about = self.notation(step.subject.args[0])
            return say("general.most-probable", about=about, state=self.notation.state(value))
        if isinstance(value, bool):
            return self._truth(step, value)
        if is_number(value):
            forms = numerals.result(value, step.decimal, digits)
            links = [part for form in forms for part in (Sign(form.relation), form.maths)]
            if numerals.is_long_count(value):
                whole = " ".join(re.findall(".{1,5}", fraction_text(value)[::-1]))[::-1]
                return say("counting.exactly", about=row(subject, *links), digits=whole)
            return as_text(row(subject, *links))
        return say("general.is", subject=subject, value=self.notation.state_text(value))

    def see_table(self, step: Step) -> Text:
        """The answer, for a distribution that the working has just tabulated."""
        if not isinstance(step.detail, DistributionTable):
            return ()
        return self.say("general.see-table", about=self.notation(step.detail.quantity))

    def _distribution(self, step: Step, chances: Distribution, digits: int) -> Text:
        assert type(step.subject) is Measure
        say, notation, (_, (quantity,), given) = self.say, self.notation, step.subject
        if len(chances) > MOST_ROWS:
            return say("general.see-distribution", about=notation(quantity))
        decimal = step.decimal or _is_decimal(step.detail)
        forms = {state: numerals.result(p, decimal, digits) for state, p in chances.items()}
        if len(forms) <= MOST_EQUATIONS and len(conjuncts(given)) <= 2:
            lines = [
                row(
                    notation(probability(equals(quantity, state), conjuncts(given))),
                    *(part for form in shown[:1] for part in (Sign(form.relation), form.maths)),
                )
                for state, shown in forms.items()
            ]
            return say.series(lines, "comma")
        pairs = [
            say("general.pair", state=notation.state(state), p=in_cell(shown[0]))
            for state, shown in forms.items()
        ]
        return say("general.distribution-is", about=notation(quantity), pairs=say.clauses(pairs))

    def _truth(self, step: Step, holds: bool) -> Text:
        subject = step.subject
        if type(subject) is Measure and subject.kind in _RELATIONS:
            events = self.say.series(map(self.notation, subject.args))
            key = f"general.{'are' if holds else 'are-not'}-{_RELATIONS[subject.kind]}"
            text = self.say(key, events=events)
            if subject.given:
                return self.say("general.given", given=self.notation(subject.given), then=text)
            return text
        return self.say("general.holds" if holds else "general.fails", claim=self.notation(subject))


def in_cell(number: numerals.Numeral) -> Maths:
    """A number standing alone, marked if it is rounded."""
    return number.maths if number.exact else row(Sign("≈"), number.maths)


def share(p: Number, decimal: bool) -> Maths:
    """A probability in a table."""
    return in_cell(numerals.tabulated(p, decimal))


def _is_decimal(detail: Detail | None) -> bool:
    return isinstance(detail, DistributionTable) and detail.decimal


def told_elsewhere(narrator: Narrator, detail: Detail) -> list[Block]:
    """Show nothing, for a detail that goes into its step's reason or conclusion."""
    return []
