"""`ways`: the number of a model's outcomes in an event.

Each variable is made to take its outcomes with equal chances. The count is then the event's
probability, with each row weighed by the number of outcomes that it has.
"""

import math
from copy import copy

from bayesspec.core.budget import Budget
from bayesspec.core.errors import error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import multiply, product
from bayesspec.numbers.values import UNDEFINED, Value
from bayesspec.query.evaluation import may_be_undefined
from bayesspec.query.tree import TRUE, Expr, conjuncts
from bayesspec.solve.chance.inference import Inference
from bayesspec.solve.chance.network import Network
from bayesspec.solve.chance.relations import Rows
from bayesspec.solve.chance.repeats.formulas import rising, selections
from bayesspec.solve.chance.repeats.plan import paired
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable


def evenly(model: Network) -> dict[str, Variable]:
    """The variables, each with outcomes that are equally likely."""
    for v in model.variables.values():
        if v.form == "urn" and v.copies > 1 and v.ordered is None:
            raise error("bad-query", Message("counting.needs-ordered", name=v.name))
    variables = {name: _even(v) for name, v in model.variables.items()}
    for v in variables.values():
        for name in {name for parent in v.parents for name in paired(model, parent)}:
            if variables[name].ordered is False:
                message = Message("counting.paired-unordered", name=name, child=v.name)
                raise error("unsupported", message)
    return variables


def _even(original: Variable) -> Variable:
    v, rows = copy(original), original.rows.values()
    stocks = [n for row in rows for n in row.weights.values() if n]
    is_whole = not v.replace and all(row.total == v.copies for row in rows)
    never_runs_out = v.replace or min(stocks) >= v.copies
    if v.form not in ("urn", "outcomes") or (v.alike and never_runs_out):
        v.rows = {parents: _once_each(row) for parents, row in v.rows.items()}
        v.replace = True
    elif v.alike and max(stocks) > 1 and not is_whole:
        v.alike_only = True
    if v.replace and v.ordered is False and v.copies > 1:
        # Pólya's urn, to which each draw adds a thing, makes all multisets equally likely.
        v.replace, v.multisets = False, True
    return v


def _once_each(row: ProbabilityRow) -> ProbabilityRow:
    weights = {state: int(weight > 0) for state, weight in row.weights.items()}
    return ProbabilityRow(weights, sum(weights.values()))


def outcomes(v: Variable, row: ProbabilityRow, copies: int) -> int:
    """How many outcomes so many copies of one of the variables of `evenly` have."""
    if v.alike_only:
        return selections(row.weights.values(), copies, bool(v.ordered), Budget())[copies]
    draws = rising(row.total, v.growth, copies)
    if v.alike and v.growth < 0 and row.total == copies:
        return draws // math.prod(map(math.factorial, row.weights.values())) if v.ordered else 1
    return draws // math.factorial(copies) if v.ordered is False else draws


def ways(even: Network, event: Expr) -> Value:
    conditions = [part for part in conjuncts(event) if part != TRUE]
    if doubtful := [each for each in conditions if may_be_undefined([each])]:
        certain = [each for each in conditions if each not in doubtful]
        if any(all(values) and UNDEFINED in values for values in even.weights(doubtful, certain)):
            return UNDEFINED
    constants: list[int] = []
    sizes: list[tuple[list[Expr], Rows]] = []
    for v in even.variables.values():
        is_paired = any(paired(even, parent) for parent in v.parents)
        turns = range(1, v.copies + 1) if is_paired else [1]
        rows = {key: outcomes(v, row, (v.copies or 1) // len(turns)) for key, row in v.rows.items()}
        if len(set(rows.values())) == 1:
            constants += [*rows.values()][:1] * len(turns)
        else:
            sizes += (([even.at_copy(p, turn) for p in v.parents], rows) for turn in turns)
    return multiply(Inference(even, (), conditions, sizes).chance_of_evidence(), product(constants))
