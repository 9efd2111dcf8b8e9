"""The working of a solution, as data. A step with a formula has that formula's value."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, cast

from bayesspec.numbers.values import Number, Value
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, leaves, walk
from bayesspec.solve.steps.notes import Note


class Rule(NamedTuple):
    """A step's title is the message `key`, and its reason `key-why` if the catalogue has one.

    A `silent` step is put into later ones, and is not told by itself.
    """

    key: str
    silent: bool = False


GIVEN, TABULATED = Rule("given", silent=True), Rule("tabulated", silent=True)


class Detail:
    """What a step has to show besides its formula. A narrator's `details` says how."""

    # Whether it is a table that has the values of the step's inputs in it.
    shows_inputs: ClassVar[bool] = False


@dataclass(frozen=True, eq=False)
class Step:
    """`subject` = `formula` = `value`, by a `rule`.

    The formula's leaves are the subjects of the `inputs`. A step with no formula is a given
    (with the author's spelling in `written`) or the result of a method that has no
    formula. `detail` is whatever else its rule has to show.
    """

    rule: Rule
    subject: Expr
    value: Value
    formula: Expr | None = None
    inputs: tuple["Step", ...] = ()
    written: str = ""
    detail: Detail | None = None
    # Whether the author's numbers behind it are decimals, so that it is best shown as one.
    decimal: bool = field(default=False, kw_only=True)
    # The sentences that account for the formula, and whether it is shown before its numbers go in.
    notes: tuple[Note, ...] = field(default=(), kw_only=True)
    lettered: bool = field(default=True, kw_only=True)

    @property
    def number(self) -> Number:
        """The value, for a caller that knows it to be a number."""
        return cast(Number, self.value)


@dataclass(frozen=True)
class Working:
    """The last step, which leads back to all the others, and tables that go with the answer."""

    result: Step
    exhibits: tuple[Detail, ...] = ()
    # Whether it takes the author's own `method`, and so is told even if the answer is known.
    is_directed: bool = False


def is_decimal(number: Const) -> bool:
    return any(mark in number.written for mark in ".%eE") and not isinstance(number.value, bool)


def uses_decimals(*exprs: Expr) -> bool:
    return any(type(node) is Const and is_decimal(node) for expr in exprs for node in walk(expr))


def given(subject: Expr, number: Const) -> Step:
    return Step(GIVEN, subject, number.value, written=number.written, decimal=is_decimal(number))


def derive(
    rule: Rule,
    subject: Expr,
    formula: Expr,
    inputs: Iterable[Step] = (),
    detail: Detail | None = None,
) -> Step:
    """A step whose value is its formula evaluated on the values of its inputs."""
    steps = tuple({step.subject: step for step in inputs}.values())
    values = {step.subject: step.value for step in steps}
    decimal = any(step.decimal for step in steps) or uses_decimals(formula)
    value = evaluate(formula, values.__getitem__)
    return Step(rule, subject, value, formula, steps, detail=detail, decimal=decimal)


def by_formula(
    rule: Rule,
    subject: Expr,
    formula: Expr,
    explain: Callable[[Expr], Step],
    detail: Detail | None = None,
) -> Step:
    """A step whose inputs are found by explaining each leaf of its formula."""
    return derive(rule, subject, formula, map(explain, leaves(formula)), detail)


def in_order(last: Step, stop: Callable[[Step], bool] = lambda step: False) -> Iterator[Step]:
    """Every step once, each after those that it uses, but nothing behind one to `stop` at."""
    seen: set[Step] = set()
    pending = [(last, False)]
    while pending:
        step, ready = pending.pop()
        if ready:
            yield step
        elif step not in seen:
            seen.add(step)
            pending.append((step, True))
            if not stop(step):
                pending.extend((earlier, False) for earlier in reversed(step.inputs))
