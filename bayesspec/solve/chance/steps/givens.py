"""A probability that the spec states, in the author's own spelling."""

from bayesspec.numbers.rounding import terminating
from bayesspec.numbers.spelling import joint_value, label_text, value_text
from bayesspec.numbers.values import Exact, Label, Scalar
from bayesspec.query.tree import Const, Measure, Var, assignment, conjuncts, op
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import rules
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.step import GIVEN, Step, derive, is_decimal


def entry(variable: Variable, row: ProbabilityRow, state: Label) -> Const:
    """A row's entry: as written, as count over total, or in the style of the entries beside it."""
    if state in row.written and not row.scaled:
        return row.written[state]
    value = row.probability(state)
    is_counted = variable.form in ("counts", "outcomes", "urn") or (
        variable.joint and not row.written
    )
    if is_counted and 0 < value < 1 and row.total < 10**9:
        return Const(value, f"{row.weights[state]}/{row.total}")
    beside = [number for number in row.written.values() if number.written]
    if not value or not isinstance(value, Exact) or terminating(value) is None:
        return Const(value)
    if beside and all(number.written.endswith("%") for number in beside):
        return Const(value, f"{label_text(value * 100)}%")
    in_decimals = any(map(is_decimal, beside)) or variable.form in ("network", "formula")
    return Const(value, label_text(value) if in_decimals else value_text(value))


def stated(
    measure: Measure, variable: Variable, row: ProbabilityRow, state: Scalar, spelled_out: bool
) -> Step:
    """A given as a step, which shows the division if the probability is itself the question."""
    number = entry(variable, row, state)  # type: ignore[arg-type]
    if spelled_out and variable.form in ("counts", "outcomes", "urn"):
        favourable = Const(row.weights.get(state, 0))  # type: ignore[arg-type]
        return derive(rules.PROPORTION, measure, op("/", favourable, Const(row.total)))
    decimal = is_decimal(number) or variable.form == "network"
    return Step(GIVEN, measure, number.value, written=number.written, decimal=decimal)


def stated_cell(model: ChanceModel, measure: Measure) -> Step | None:
    """The probability of a value for each variable of a joint table."""
    states = dict(filter(None, map(assignment, parts := conjuncts(measure.args[0]))))
    if len(states) < len(parts):
        return None
    variable = model.variables[next(iter(states)).name]
    if not (table := variable.joint) or set(states) != set(map(Var, table.of)):
        return None
    number = entry(variable, table.cells, joint_value(*(states[Var(name)] for name in table.of)))
    return Step(GIVEN, measure, number.value, written=number.written, decimal=is_decimal(number))


def is_in_decimals(variable: Variable) -> bool:
    first = variable.joint.cells if variable.joint else next(iter(variable.rows.values()))
    is_in_formula = any(mark in variable.formula for mark in ".%")
    return (
        variable.form == "network" or is_in_formula or any(map(is_decimal, first.written.values()))
    )
