"""A problem with unknowns, in the notation of its own kind of model."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from typing import Any, cast

from bayesspec.check.descriptions import plain_symbol
from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Row, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Text
from bayesspec.document.phrases import Filling, as_text
from bayesspec.handout.narration.narrator import Given, Narrator
from bayesspec.handout.narration.telling import Telling
from bayesspec.handout.statement import numbers_in
from bayesspec.handout.unknowns.account import OpenWorking, values_at, widest
from bayesspec.handout.unknowns.indices import IndexedWorking
from bayesspec.handout.unknowns.notation import if_possible, open_narrator, speaking
from bayesspec.handout.unknowns.questions import tell_question
from bayesspec.numbers.values import UNDEFINED, Exact, NoValue, Tie, is_number, is_open, scalar
from bayesspec.query.tree import Const, Expr, Measure, conjuncts, equals, probability, walk
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Step
from bayesspec.solve.unknowns.answers import OpenFormula
from bayesspec.solve.unknowns.cases import OVER_VALUES
from bayesspec.solve.unknowns.model import UnknownsModel
from bayesspec.spec.schema import Question

_UNKNOWNS = frozenset(["unknowns"])


class UnknownsNarrator(Narrator):
    details = {}  # noqa: RUF012

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        self.model = model = cast(UnknownsModel, problem.model)
        self.problem, self.telling, self.say, self.brief = (
            problem,
            telling,
            telling.say,
            telling.brief,
        )
        self._told = []
        # One of the problems, but with the unknowns' letters in its queries and definitions.
        lettered: Any = copy(model.example)
        lettered.model, lettered.params = copy(lettered.model), problem.params
        lettered.model.binder = model.binder
        self._valid = next(s.after for s in reversed(model.stages) if s.after and s.claim is None)
        point = values_at(widest(model.regions or self._valid))
        self._plain = open_narrator(lettered, telling, point)
        self.notation = self._plain.notation
        telling.letters.taken.update(plain_symbol(name)[:1] for name in model.cases.names)
        self.notation.decimal |= model.cases.in_decimals  # type: ignore[attr-defined]

    @cached_property
    def _symbolic(self) -> Narrator | None:
        """The narrator of the model with a letter for each unknown, unless one sets a size."""
        cases, point = self.model.cases, values_at(widest(self._valid))
        notation: Any = copy(self.notation)
        notation.point = point
        with if_possible(), speaking(notation):
            if not cases.sizes:
                problem = cases.problem_at(cases.everywhere.values)[0]
                problem.params, problem.variant = self.problem.params, self.problem.variant
                return open_narrator(problem, self.telling, point)
        return None

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        spec = self.problem.spec
        assert spec.unknowns
        parts = spec.model_dump(
            include={"group", "table", "draw"}, warnings=False, exclude_defaults=True
        )
        names = frozenset(self.model.scope.names())
        found, words = numbers_in([parts], self.model.cases.params)
        pairs: list[Any] = [each if type(each) is tuple else (each, ()) for each in found]
        plain = {x for value, atoms in pairs for x in (atoms if is_open(value) else [value])}
        own = [Given(names, frozenset(x for x in plain if not is_open(x)) - {0, 1}, words)]
        with if_possible():
            if self._symbolic:
                with speaking(self._symbolic.notation):
                    own = self._symbolic.stated()
        nodes = (node for claim in self._claims(False) for node in walk(claim))
        numbers = {n.value for n in nodes if type(n) is Const and isinstance(n.value, Exact)}
        return [*own, Given(_UNKNOWNS, frozenset(numbers - {0, 1}))]

    def _claims(self, are_assumed: bool) -> list[Expr]:
        return [s.claim for s in self.model.stages if s.claim and s.is_assumed == are_assumed]

    def givens(self) -> list[Block]:
        return self.some_givens(self.stated())

    def lacking_givens(self, lacking: Collection[Given]) -> list[Block]:
        return self.some_givens([given for given in lacking if given.names != _UNKNOWNS])

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        own, blocks = [given for given in kept if given.names != _UNKNOWNS], []
        if own and self._symbolic:
            with if_possible(), speaking(self._symbolic.notation):
                blocks = self._symbolic.some_givens(own)
        if own and not blocks:
            from bayesspec.handout import as_written

            with speaking(self.notation):
                params = self.model.cases.params
                blocks = as_written.tables(self.problem.spec, params, self.say, lambda *_: True)
        claims = self._claims(False)
        if len(own) < len(kept):
            whole = [
                self.notation.name(n) for n in self.model.cases.names if n in self.model.cases.whole
            ]
            texts = [
                self.say("unknowns.are-whole", n=len(whole), names=self.say.series(whole))
            ] * bool(whole)
            texts += [
                self.say("unknowns.known", claims=self.say.series(map(self.notation, claims)))
            ] * bool(claims)
            blocks += [Paragraph(self.say.sentences(texts))] * bool(texts)
        return blocks

    def meaning(self, word: str) -> list[Block]:
        return [] if self.model.cases.sizes else self._plain.meaning(word)

    def suppositions(self) -> list[Filling]:
        """A question in words gives its own conditions."""
        is_worded = all(q.text.strip() for q in self.telling.questions if self._is_ours(q))
        return [] if is_worded else list(map(self.notation, self._claims(True)))

    def _is_ours(self, question: Question) -> bool:
        own = self.problem.suppose, self.problem.setup.assumed
        return (question.suppose, tuple(question.assume)) == own

    def task(self, query: Expr, is_claim: bool) -> Text:
        if type(query) is Measure and query.kind in ("values", "maximize", "minimize"):
            return self.say(f"unknowns.ask-{query.kind}", **self._about(query))
        if type(query) is Const:
            return self.say("handout.find", query=self.notation(query))
        return self._plain.task(query, is_claim)

    def _about(self, measure: Measure) -> dict[str, Maths]:
        return {"about": self.notation(measure.args[0]), "name": self.notation(measure.args[-1])}

    def _question_of(self, query: Expr) -> tuple[str, Question | None]:
        """With its id, by which a later working cites it."""
        for n, question in enumerate(self.telling.questions, start=1):
            with if_possible():
                if self._is_ours(question) and self.model.binder.query(question.ask).expr == query:
                    return str(n if question.id is None else question.id), question
        return "", None

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        name, question = self._question_of(step.subject)
        account = IndexedWorking(self, name, digits)
        account.asked = question
        with speaking(self.notation):
            tell_question(account, step.subject, step.value)
        return (account.blocks or [Paragraph(self.answer(step, digits))]) + account.figures

    def answer(self, step: Step, digits: int = 0) -> Text:
        subject, value, say, notation = step.subject, step.value, self.say, self.notation
        account = OpenWorking(self, digits=digits)
        if type(subject) is Measure and subject.kind in OVER_VALUES:
            about, kind = self._about(subject), subject.kind
            if isinstance(value, NoValue):
                return say(
                    f"unknowns.no-{kind}" if value is UNDEFINED else "unknowns.no-single", **about
                )
            if kind in ("lower", "upper"):
                return self._bound(subject, value, step.decimal, digits)
            found = value.states if isinstance(value, Tie) else [value]
            each = (self._result(about["name"], x, step.decimal, digits, True) for x in found)
            listed = say.series(each, "or")
            return listed if kind == "values" else say(f"unknowns.{kind}", values=listed, **about)
        if type(value) is OpenFormula and isinstance(value.tree, dict):
            assert type(subject) is Measure
            chances = (
                row(
                    notation(probability(equals(subject.args[0], x), conjuncts(subject.given))),
                    Sign("="),
                    notation(p),
                )
                for x, p in value.tree.items()
            )
            return say.series(chances, "comma")
        if type(value) is OpenFormula:
            return as_text(account.equal(notation(subject), value))
        if is_number(value) and not (type(subject) is Measure and subject.kind == "argmax"):
            return as_text(self._result(notation(subject), value, step.decimal, digits))
        with speaking(notation):
            return self._plain.answer(step, digits)

    def _bound(self, subject: Measure, value: Any, decimal: bool, digits: int) -> Text:
        """Among several free unknowns, it is not known whether a bound is reached."""
        found = self.model.extreme(subject.args[0], 1 if subject.kind == "upper" else -1)
        is_unsure = len(widest(self.model.regions).free) > 1
        how = "" if found and found[1] else "-bound" if is_unsure else "-open"
        shown = self._result(row(), value, decimal, digits)
        assert type(shown) is Row
        shown = row(*shown.parts[shown.parts[0] == Sign("=") :])
        return self.say(f"unknowns.{subject.kind}{how}", value=shown, **self._about(subject))

    def _result(
        self, left: Maths, value: Any, decimal: bool, digits: int, is_short: bool = False
    ) -> Maths:
        if not isinstance(value, Exact):
            return OpenWorking(self, digits=digits).equal(left, scalar(value))
        forms = numerals.result(value, decimal, digits)[: 1 if is_short else 2]
        return row(left, *(part for form in forms for part in (Sign(form.relation), form.maths)))


narrator = UnknownsNarrator
