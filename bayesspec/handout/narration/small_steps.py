"""Steps too small to tell by themselves, which go inside the formula that uses them."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import TRUE, Const, Expr, Measure, Op, leaves, negation, product_of, walk
from bayesspec.solve.steps.step import GIVEN, Rule, Step

# An input with this rule is put in as its formula, and not as its value.
PUT_IN = Rule("put-in", silent=True)
_LONGEST_SMALL, _LONGEST_WHOLE = 16, 48


def is_small(step: Step) -> bool:
    """A short formula in numbers alone, or one minus something known."""
    if step.formula is None or not is_number(step.value):
        return False
    return _is_opposite(step) or (not step.inputs and _size(step.formula) <= _LONGEST_SMALL)


def folded(
    steps: list[Step], is_small: Callable[[Step], bool]
) -> tuple[dict[Step, Step], dict[Step, list[Step]]]:
    """The steps to tell, each with the form that has its small steps inside; and those steps."""
    users: dict[Step, list[Step]] = {step: [] for step in steps}
    for step in steps:
        for earlier in step.inputs:
            users.get(earlier, []).append(step)
    put_in: dict[Step, list[Step]] = {}
    known: set[Step] = set()
    for step, using in users.items():
        if not using or not is_small(step) or not all(_has_room(user, step) for user in using):
            continue
        if _is_opposite(step):
            known.add(step)
        elif len(using) == 1 and [*walk(using[0].formula or TRUE)].count(step.subject) == 1:
            put_in.setdefault(using[0], []).append(step)
    put_in = {user: small for user, small in put_in.items() if _is_readable(user, small)}
    inside = {step for small in put_in.values() for step in small}

    def with_small_steps(step: Step) -> Step:
        inputs = (replace(s, rule=PUT_IN) if s in inside else s for s in step.inputs)
        return replace(step, inputs=tuple(inputs)) if step in put_in else step

    told = (step for step in steps if step not in inside and step not in known)
    return {step: with_small_steps(step) for step in told}, put_in


def _has_room(user: Step, small: Step) -> bool:
    return user.formula is not None and small.subject in leaves(user.formula)


def _is_readable(user: Step, small: list[Step]) -> bool:
    """Several steps' own words would stand apart from their figures."""
    size = sum(_size(step.formula) for step in (user, *small) if step.formula is not None)
    return size <= _LONGEST_WHOLE and sum(bool(step.detail) for step in (user, *small)) <= 1


def _is_opposite(step: Step) -> bool:
    """Whether it is P(not A) = 1 − P(A), for an A that is given or has been written out."""
    if len(step.inputs) != 1 or step.formula != Op("-", (Const(1), step.inputs[0].subject)):
        return False
    subject, (other,) = step.subject, step.inputs
    if type(subject) is not Measure or type(event := subject.args[0]) is not Op or step.detail:
        return False
    is_barred = event.op == "not" and other.subject == subject._replace(args=(negation(event),))
    return is_barred or other.rule == GIVEN


def _size(formula: Expr) -> int:
    return sum(1 for _ in walk(formula))


def without_idle_factors(formula: Expr) -> Expr:
    """C(n, 0) and x⁰ leave a product; x¹ is x; and a factor (1 − 1/6) is 5/6."""
    if type(formula) is not Op:
        return formula
    args = [without_idle_factors(arg) for arg in formula.args]
    if formula.op in ("^", "*"):
        args = list(map(_subtracted, args))
    if formula.op == "^" and args[1] == Const(1):
        return args[0]
    if formula.op == "*":
        return product_of([arg for arg in args if not _is_idle(arg)] or args[:1])
    return Op(formula.op, tuple(args))


def _subtracted(factor: Expr) -> Expr:
    if type(factor) is not Op or factor.op != "-" or factor.args[0] != Const(1):
        return factor
    if type(chance := factor.args[1]) is not Const or not isinstance(chance.value, Fraction):
        return factor
    rest = 1 - chance.value
    return Const(rest, fraction_text(rest) if "/" in chance.written else "")


def _is_idle(factor: Expr) -> bool:
    return type(factor) is Op and factor.op in ("C", "^") and factor.args[1] == Const(0)
