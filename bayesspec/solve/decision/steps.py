"""Steps for a decision: the states' probabilities, each action's risk, and the least of them."""

from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import Const, Expr, Measure, leaves, op
from bayesspec.solve.decision.losses import Losses
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Rule, Step, derive

RISK, LEAST_RISK = Rule("decision.risk"), Rule("decision.least")
_OTHER_STATE = Rule("decision.other-state")


def step(deriver: Deriver, measure: Measure) -> Step:
    losses = deriver.model.parts["decision"]
    assert isinstance(losses, Losses)
    if (value := deriver.answer(measure)) is UNDEFINED:
        return Step(Rule("general.impossible"), measure, value)
    risks = [measure] if measure.kind == "risk" else list(losses.risks(measure.given).values())
    formulas = {risk: losses.formula(risk) for risk in risks}
    used = {leaf for formula in formulas.values() for leaf in leaves(formula)}
    needed: list[Expr] = [
        p for s in losses.states if (p := losses.chance(s, measure.given)) in used
    ]
    chances = _chances(deriver, needed, are_all=len(needed) == len(losses.states))
    steps = [derive(RISK, r, f, map(chances.__getitem__, leaves(f))) for r, f in formulas.items()]
    if measure.kind == "risk":
        return steps[0]
    return Step(LEAST_RISK, measure, value, None, (*chances.values(), *steps))


def _chances(deriver: Deriver, subjects: list[Expr], are_all: bool) -> dict[Expr, Step]:
    """The second of two states has what the first leaves, unless it is given."""
    steps = {subject: deriver.step(subject) for subject in subjects}
    if are_all and len(subjects) == 2 and steps[subjects[1]].inputs:
        first, second = subjects
        rest = derive(_OTHER_STATE, second, op("-", Const(1), first), [steps[first]])
        # Some conventions of naive Bayes give values that do not sum to 1.
        if not compare(rest.number, steps[second].number):
            steps[second] = rest
    return steps
