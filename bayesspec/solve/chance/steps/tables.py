"""The distribution that a computed probability was read from."""

import math

from bayesspec.numbers.arithmetic import divide, total
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Expr, Op, leaves
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps.details import JointTable
from bayesspec.solve.steps.deriver import DistributionTable

_MOST_COMBINATIONS = 10_000
_MOST_ROWS = 16


def distribution_table(
    model: ChanceModel, event: Expr, given: Expr | None
) -> DistributionTable | None:
    """The distribution of the one quantity that decides the event, if there is one."""
    quantities = leaves(event)
    if len(quantities) > 1 and type(event) is Op and event.op not in ("and", "or", "not"):
        quantities = [arg for arg in event.args if leaves(arg)]
    if len(quantities) != 1:
        return None
    distribution = model.rounded_distribution(quantities[0], given)
    if not isinstance(distribution, dict):
        return None
    holds = compiled(event, quantities)
    marked = frozenset(value for value in distribution if holds([value]) is True)
    return DistributionTable(quantities[0], given, distribution, marked, event)


def either_way(model: ChanceModel, event: Expr, given: Expr | None) -> DistributionTable | None:
    """The distribution of the event itself, where its parts are too many to tabulate."""
    distribution = model.rounded_distribution(event, given)
    if not isinstance(distribution, dict) or not leaves(event):
        return None
    return DistributionTable(event, given, distribution, frozenset({True}))


def joint(model: ChanceModel, event: Expr, given: Expr | None) -> JointTable | None:
    """The joint distribution of an event's few parts: all its rows, or those that count."""
    quantities = leaves(event)
    if not 1 < len(quantities) <= 6:
        return None
    supports = [model.support(quantity) for quantity in quantities]
    if math.prod(map(len, supports)) > _MOST_COMBINATIONS:
        return None
    weights, holds = model.joint(quantities, given), compiled(event, quantities)
    whole, is_short = total(weights.values()), len(weights) <= _MOST_ROWS
    shown = sorted(
        (values for values in weights if is_short or holds(values) is True),
        key=lambda values: list(map(list.index, supports, values)),
    )
    rows = tuple((v, divide(weights[v], whole), holds(v) is True) for v in shown[:_MOST_ROWS])
    return JointTable(tuple(quantities), given, rows, len(shown) - len(rows)) if rows else None
