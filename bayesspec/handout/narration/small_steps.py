"""Steps too small to tell by themselves, which go inside the formula that uses them."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import (
    TRUE,
    Const,
    Expr,
    Measure,
    Op,
    leaves,
    negation,
    product_of,
    rewrite,
    variables_in,
    walk,
)
from bayesspec.solve.steps.step import GIVEN, Rule, Step

# An input with this rule is put in as its formula, and not as its value.
PUT_IN = Rule("put-in", silent=True)
_LONGEST_SMALL, _LONGEST_WHOLE, _MOST_LONG_TERMS = 16, 48, 5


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
    told: dict[Step, Step] = {}
    put_in: dict[Step, list[Step]] = {}

    def fits(small: Step, user: Step) -> bool:
        """Only what is in numbers alone goes in at second hand."""
        if small not in told or not is_small(small):
            return False
        # A product of two numbers may go into each of several like steps.
        is_slight = _size(told[small].formula or TRUE) <= 3 and not small.notes
        are_alike = len({s.rule for s in users[small]}) == 1 or type(small.formula) is Const
        if users[small] != [user] and not (is_slight and are_alike):
            return False
        if not (user.lettered and _has_room(user, small)):
            return False
        is_shallow = not any(leaves(each.formula or TRUE) for each in put_in.get(small, ()))
        is_used_once = [*walk(user.formula or TRUE)].count(small.subject) == 1
        # Nor does a fraction go into a fraction, or a step with words into one with a detail.
        is_crowded = (_divides(user) and _divides(told[small])) or bool(small.notes and user.detail)
        return is_shallow and is_used_once and not is_crowded

    for step, using in users.items():
        # One minus the result of an earlier question is not seen at a glance.
        is_at_hand = all(each in users or each.rule.silent for each in step.inputs)
        if using and is_at_hand and _is_opposite(step) and all(_has_room(u, step) for u in using):
            continue
        inside = [earlier for earlier in step.inputs if fits(earlier, step)]
        # Like steps are told alike.
        apart = {s.rule for s in step.inputs if s in told and s not in inside}
        inside = [earlier for earlier in inside if earlier.rule not in apart]
        inputs = (replace(told[s], rule=PUT_IN) if s in inside else s for s in step.inputs)
        whole = replace(step, inputs=tuple(inputs))
        if inside and _is_readable(whole, inside):
            put_in[step] = [each for small in inside for each in (*put_in.get(small, ()), small)]
        told[step] = whole if step in put_in else step
    kept = [s for s in told if not users[s] or any(s not in put_in.get(u, ()) for u in users[s])]
    patterns = set()
    for step in kept[:-1]:
        # Of like steps, only the first has its formula in letters.
        if (pattern := _pattern(step)) in patterns:
            told[step] = replace(told[step], lettered=False)
        patterns.add(pattern)
    return {step: told[step] for step in kept}, put_in


def _pattern(step: Step) -> object:
    """What the steps to two probabilities share, if they differ only in the values named."""
    is_chance = type(step.subject) is Measure and step.subject.kind == "P"
    if not is_chance or step.formula is None or len(leaves(step.formula)) < 2:
        return step
    return step.rule, rewrite(step.formula, _variables_only), rewrite(step.subject, _variables_only)


def _variables_only(node: Expr) -> Expr | None:
    if type(node) is not Measure:
        return None
    return Op(node.kind, tuple(variables_in(node)))


def written_out(step: Step) -> tuple[Expr, list[Step]]:
    """A step's formula with its small steps put in, and the steps that this then uses."""
    assert step.formula is not None
    small = {s.subject: written_out(s) for s in step.inputs if s.rule == PUT_IN}
    inputs = [
        each for s in step.inputs for each in (small[s.subject][1] if s.subject in small else [s])
    ]
    return rewrite(step.formula, lambda node: small[node][0] if node in small else None), inputs


def _divides(step: Step) -> bool:
    return any(type(node) is Op and node.op == "/" for node in walk(written_out(step)[0]))


def _has_room(user: Step, small: Step) -> bool:
    return user.formula is not None and small.subject in leaves(user.formula)


def _is_readable(whole: Step, small: list[Step]) -> bool:
    """Several steps' own details would stand apart from their figures."""
    is_short = _size(written_out(whole)[0]) <= _LONGEST_WHOLE
    return is_short and sum(bool(step.detail) for step in (whole, *small)) <= 1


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
    return 1 + sum(map(_size, formula.args)) if type(formula) is Op else 1


def is_long_sum(terms: tuple[Expr, ...]) -> bool:
    """Whether they are many long terms of one shape, which is to be seen in the few shown."""
    return len(terms) > _MOST_LONG_TERMS and min(map(_size, terms)) > _LONGEST_SMALL / 2


def without_idle_factors(formula: Expr) -> Expr:
    """C(n, 0) and x⁰ leave a product; x¹ is x; and a factor (1 − 1/6) is 5/6."""
    if type(formula) is not Op or is_long_sum(formula.args):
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
