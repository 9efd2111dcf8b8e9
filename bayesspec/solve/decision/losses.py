"""`[decision]`: what each action loses in each state, and the risks that follow."""

from collections.abc import Mapping
from typing import Any

from bayesspec.core.errors import Faults, KeyPath, SpecError, error, listing, nearest
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, Scalar, Value, label, truth
from bayesspec.query.evaluation import evaluate
from bayesspec.query.measures import most_probable
from bayesspec.query.scope import Typed
from bayesspec.query.tree import Const, Expr, Measure, conjuncts, equals, op, probability, sum_of
from bayesspec.solve.kinds import Setup
from bayesspec.solve.model import Model
from bayesspec.spec.numbers import Params, read_number


class Losses:
    """`table` has each action's loss in each of the `states` of `quantity`."""

    def __init__(self, setup: Setup, model: Model) -> None:
        section = setup.spec.decision
        assert section
        self.model, typed = model, _states_of(section.given, model)
        self.quantity, self.name = typed.expr, section.given
        self.states = [True, False] if typed.sort == "event" else list(typed.states)
        self.table: dict[Label, dict[Scalar, Const]] = {}
        faults = Faults()
        for action, row in section.loss.items():
            key = ("decision", "loss", action)
            try:
                if label(action) in self.table:
                    raise error("schema", Message("decision.twice", name=action))
                self.table[label(action)] = self._row(row, typed, setup.params, key)
            except SpecError as failure:
                faults.add(failure, key)
        faults.raise_any()
        if not self.table:
            raise error("schema", Message("decision.no-actions"), ("decision", "loss"))

    def _row(
        self, row: Mapping[str, Any], typed: Typed, params: Params, key: KeyPath
    ) -> dict[Scalar, Const]:
        losses: dict[Scalar, Const] = {}
        for word, raw in row.items():
            state = truth(word) if typed.sort == "event" else self.model.scope.state(word)
            if state is None or (typed.sort != "event" and state not in typed.states):
                remedy = nearest(word, map(label_text, self.states))
                message = Message("tables.no-state", name=self.name, text=word, remedy=remedy)
                raise error("unknown-name", message, (*key, word))
            if state in losses:
                raise error("schema", Message("decision.twice", name=word), (*key, word))
            losses[state] = read_number(raw, params, (*key, word))
        if absent := [label_text(state) for state in self.states if state not in losses]:
            raise error("missing-row", Message("decision.no-loss", states=listing(absent)))
        return {state: losses[state] for state in self.states}

    def chance(self, state: Scalar, given: Expr | None) -> Measure:
        return probability(equals(self.quantity, state), conjuncts(given))

    def risks(self, given: Expr | None) -> dict[Scalar, Measure]:
        return {action: Measure("risk", (Const(action),), given) for action in self.table}

    def formula(self, risk: Measure) -> Expr:
        """Each loss that is not 0, times its state's probability; or the loss, if it is certain."""
        losses = self.table[evaluate(risk.args[0])].items()  # type: ignore[index]
        if len({loss for _, loss in losses}) == 1:
            return next(loss for _, loss in losses)
        return sum_of(op("*", loss, self.chance(s, risk.given)) for s, loss in losses if loss.value)

    def measure(self, measure: Measure) -> Value:
        chances = self.model.answer(Measure("dist", (self.quantity,), measure.given))
        if not isinstance(chances, dict):
            return chances
        known: dict[Expr, Value] = {
            self.chance(s, measure.given): chances.get(s, 0) for s in self.states
        }
        if measure.kind == "risk":
            return evaluate(self.formula(measure), known.__getitem__)
        risks = self.risks(measure.given).items()
        gains: Any = {a: evaluate(op("neg", self.formula(r)), known.__getitem__) for a, r in risks}
        return most_probable(gains)


def _states_of(given: str, model: Model) -> Typed:
    key = ("decision", "given")
    try:
        typed = model.binder.names.declared(given) or model.binder.bind_text(given)
        model.vet(Measure("dist", (typed.expr,)))
    except SpecError as failure:
        raise failure.at(key) from None
    if not typed.random or typed.copies or not (typed.states or typed.sort == "event"):
        raise error("schema", Message("decision.given", name=given), key)
    return typed
