"""One working for every size: the workings at a few sizes, with a formula where they differ.

It is kept only if its formula gives the solver's value at every size.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.forms import letter
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import UNDEFINED, Exact, scalar
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Aggregate, Const, Expr, Op, op, rewrite
from bayesspec.solve.steps.notes import Note
from bayesspec.solve.steps.step import Step
from bayesspec.solve.unknowns.cases import Instances
from bayesspec.solve.unknowns.formulas import with_values

# Sizes this far along are tried. Near the ends, and in the very middle, a route is often special.
_PLACES = ((0.62, 0.7, 0.78), (0.25, 0.32, 0.4), (0.8, 0.9, 1))


class _Unlike(Exception):
    pass


class _Unifier:
    def __init__(self, name: str, sizes: Sequence[Any], copies: dict[str, int]) -> None:
        self.name, self.sizes, self.copies = name, sizes, copies
        self.steps: dict[Step, Step] = {}

    def number(self, values: Sequence[Any]) -> Const:
        if not all(isinstance(value, Exact) for value in values):
            raise _Unlike
        slope = divide(values[1] - values[0], self.sizes[1] - self.sizes[0])
        start = values[0] - slope * self.sizes[0]
        if any(start + slope * n != value for n, value in zip(self.sizes, values, strict=True)):
            raise _Unlike
        return Const(letter(self.name) * slope + start)

    def constant(self, numbers: Sequence[Const]) -> Expr:
        if len(set(numbers)) == 1:
            return numbers[0]
        if all("/" in each.written for each in numbers):
            parts = zip(*(map(int, each.written.split("/")) for each in numbers), strict=True)
            return op("/", *map(self.number, parts))
        return self.number([each.value for each in numbers])

    def __call__(self, things: Sequence[Any]) -> Any:
        first = things[0]
        if len(set(map(type, things))) > 1:
            raise _Unlike
        if type(first) is Const:
            return self.constant(things)
        if type(first) is Aggregate and len({each.copies for each in things}) > 1:
            inside = self([each[:2] for each in things])
            sized = [n for word, n in self.copies.items() if repr(word) in repr(first)]
            return Aggregate(inside[0], inside[1], sized[0] if sized else first.copies)
        if isinstance(first, tuple):
            if len(set(map(len, things))) > 1:
                raise _Unlike
            parts = map(self, zip(*things, strict=True))
            return tuple(parts) if type(first) is tuple else type(first)(*parts)
        if is_dataclass(first):
            names = [field.name for field in fields(first)]
            make: Any = type(first)
            return make(*(self([getattr(x, name) for x in things]) for name in names))
        if all(each == first for each in things):
            return first
        return self.number(things)

    def step(self, steps: Sequence[Step]) -> Step:
        first = steps[0]
        if first not in self.steps:
            if len({(step.rule, len(step.inputs)) for step in steps}) > 1:
                raise _Unlike
            inputs = map(self.step, zip(*(step.inputs for step in steps), strict=True))
            formulas = [
                rewrite(s.formula or Const(scalar(s.value), s.written), _falling) for s in steps
            ]
            notes: tuple[Note, ...] = ()
            with suppress(_Unlike):
                notes = self([step.notes for step in steps])
            self.steps[first] = replace(
                first,
                subject=self([step.subject for step in steps]),
                value=UNDEFINED,
                formula=self(formulas),
                inputs=tuple(inputs),
                detail=None,
                notes=notes,
            )
        return self.steps[first]


def _falling(node: Expr) -> Expr | None:
    """365 × 364 × … as a number of arrangements, which has the same shape at every length."""
    if type(node) is not Op or node.op != "*" or len(node.args) < 4:
        return None
    top = node.args[0][0]
    is_falling = type(top) is int and all(x == Const(top - n) for n, x in enumerate(node.args))
    return op("perm", node.args[0], Const(len(node.args))) if is_falling else None


def written_out(step: Step) -> Expr:
    """Its formula, with those of the steps before it put in."""
    assert step.formula is not None
    return rewrite(step.formula, {each.subject: written_out(each) for each in step.inputs}.get)


def general_step(
    cases: Instances,
    measure: Expr,
    regions: Sequence[ValueRegion],
    name: str,
    copies: dict[str, int],
) -> Step | None:
    """The regions are single values, from the least. `copies` are those of the variables."""

    def working(region: ValueRegion) -> Step:
        problem, taken = cases.problem(region)
        return problem.explain(cases.within(measure, problem, taken)).result

    def holds(tree: Expr, region: ValueRegion) -> bool:
        value = evaluate(with_values(tree, lambda form: substitute(form, region.values)))  # type: ignore[arg-type]
        return bool(value == cases.value(measure, region))

    budget = Budget(limits.WORKING_WORK)
    for places in _PLACES:
        last = len(regions) - 1
        chosen = sorted({round(Fraction(str(place)) * last) for place in places})
        some = [regions[n] for n in (chosen if len(chosen) == 3 else range(last - 2, last + 1))]
        steps = [budget.attempt(partial(working, region)) for region in some]
        with suppress(_Unlike):
            if None not in steps:
                sizes = [region.values[name] for region in some]
                found = _Unifier(name, sizes, copies).step(steps)  # type: ignore[arg-type]
                if all(holds(written_out(found), r) for r in regions[:: 1 + last // 200]):
                    return found
    return None
