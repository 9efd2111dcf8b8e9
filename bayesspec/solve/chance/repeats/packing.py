"""Several totals of a draw as the digits of one whole number, which adds up thing by thing."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Pattern

Values = tuple[Any, ...]


class ColumnTotal(NamedTuple):
    """An operation over one column of the kinds' values, or whether that has a `sought` pattern."""

    operation: str
    column: int
    sought: Pattern = ()


class UrnCell(NamedTuple):
    """Things of one value: how many are `held` already, and each kind's exponent and weight."""

    held: int
    kinds: tuple[tuple[int, int], ...]


class Packing:
    """The digits of an exponent, in mixed radix: one for each total that adds up.

    The column with the most values among `distinct` and `pattern` sorts kinds into cells, and its
    digits, the highest, count occupied cells. Any other such column has a digit for each value.
    """

    def __init__(self, aggregates: list[ColumnTotal], kinds: list[Values], size: int) -> None:
        self.kinds, self.size = kinds, size
        self.unit = 1
        self._digits: list[Callable[[Values], int]] = []
        grouped = {c for operation, c, _ in aggregates if operation in ("distinct", "pattern")}
        self.column = max(sorted(grouped), key=lambda c: len({k[c] for k in kinds}), default=None)
        patterns = [a.sought for a in aggregates if a[:2] == ("pattern", self.column)]
        self.by_size, self.sought = bool(patterns), next(filter(None, patterns), ())
        sizes = {c: self._sizes(c) for c in sorted(grouped)}
        self.readers = [self._reader(operation, c, sizes) for operation, c, _ in aggregates]
        if self.column is None:
            self.unit = 0

    def _reader(
        self, operation: str, column: int, sizes: dict[int, Callable[[int], list[int]]]
    ) -> Callable[[int], Any]:
        if operation == "pattern":
            return lambda exponent: tuple(sorted(sizes[column](exponent), reverse=True))
        if operation == "distinct" and column == self.column and not self.by_size:
            return lambda exponent: exponent // self.unit
        if operation == "distinct":
            return lambda exponent: len(sizes[column](exponent))
        total = self._sum(lambda kind: kind[column])
        return (lambda exponent: total(exponent) > 0) if operation == "any" else total

    def _sum(self, term: Callable[[Values], Any]) -> Callable[[int], Any]:
        """A new digit, for terms moved and scaled to be whole numbers from 0."""
        terms = {term(kind) for kind in self.kinds}
        least = min(terms, default=0)
        scale = math.lcm(*[t.denominator for t in terms])
        unit, radix = self.unit, int((max(terms, default=0) - least) * scale) * self.size + 1
        self.unit *= radix
        self._digits.append(lambda kind: int((term(kind) - least) * scale) * unit)
        start = least * self.size
        if scale == 1:
            return lambda exponent: exponent // unit % radix + start
        return lambda exponent: divide(exponent // unit % radix + start * scale, scale)

    def _sizes(self, column: int) -> Callable[[int], list[int]]:
        """The sizes of the sets of equal values in a column."""
        if column == self.column:
            return self._cell_sizes
        values = dict.fromkeys(kind[column] for kind in self.kinds)
        counts = [self._sum(lambda kind, v=v: kind[column] == v) for v in values]  # type: ignore[misc]
        return lambda exponent: [size for count in counts if (size := count(exponent))]

    def _cell_sizes(self, exponent: int) -> list[int]:
        sizes: list[int] = []
        digits, size = exponent // self.unit, 1
        while digits:
            digits, cells = divmod(digits, self.size + 1)
            sizes += [size] * cells
            size += 1
        return sizes

    def exponent(self, kind: Values) -> int:
        return sum([digit(kind) for digit in self._digits])

    def occupancy(self, things: int) -> int:
        """What a cell with so many things in it adds to the exponent."""
        if not things:
            return 0
        return self.unit * int((self.size + 1) ** (things - 1)) if self.by_size else self.unit

    def can_grow_into_sought(self, exponent: int) -> bool:
        """Whether the cells filled so far are among those of the sought pattern."""
        filled = Counter(self._cell_sizes(exponent))
        return all(cells <= self.sought.count(size) for size, cells in filled.items())

    def cells(self, stock: Mapping[Values, int], held: Sequence[Values]) -> Counter[UrnCell]:
        """How many cells there are of each make."""
        contents: dict[Any, Counter[int]] = {}
        for kind, weight in stock.items():
            if weight:
                exponent = self.exponent(kind)
                name = exponent if self.column is None else kind[self.column]
                contents.setdefault(name, Counter())[exponent] += weight
        taken = Counter(() if self.column is None else [kind[self.column] for kind in held])
        return Counter(
            UrnCell(taken[name], tuple(sorted(contents.get(name, {}).items())))
            for name in {**contents, **taken}
        )
