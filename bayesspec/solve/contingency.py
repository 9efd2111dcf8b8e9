"""A two-way table of weights: its margins, and Pearson's statistic."""

from collections.abc import Mapping
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import add, divide, multiply, subtract, total
from bayesspec.numbers.values import UNDEFINED, Number, Value

Cells = Mapping[tuple[Any, ...], Number]


def margin(cells: Cells, axis: int) -> dict[Any, Number]:
    sums: dict[Any, Number] = {}
    for cell, weight in cells.items():
        sums[cell[axis]] = add(sums.get(cell[axis], 0), weight)
    return sums


def chi_square(counts: Cells) -> Value:
    """n (Σ count² / (row total × column total) − 1), which needs no empty cell to be visited."""
    rows, columns = margin(counts, 0), margin(counts, 1)
    if min(len(rows), len(columns)) < 2:
        return UNDEFINED
    Budget().spend(30 * len(counts))
    terms = (
        divide(multiply(count, count), multiply(rows[row], columns[column]))
        for (row, column), count in counts.items()
    )
    return multiply(total(rows.values()), subtract(total(terms), 1))
