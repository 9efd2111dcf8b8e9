"""A batch of many rows, with each column as its distinct cells and a code for every row."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesspec.datasets.source import Cells, Moments, is_blank
from bayesspec.numbers.values import Exact

Array = np.ndarray[Any, Any]
# Numerals as programs save them. Any other cell is read by itself.
_NUMERAL = r"^ *([+-]?(\d+(MARK\d*)?|MARK\d+)([eE]-\d\d?)?)? *$"
_MOST_DIGITS = 38
_DENSE = 1 << 21


def integers(array: Any, dtype: Any, width: int = 1) -> Array:
    """An Arrow array's own memory. Its `to_numpy` would import pandas."""
    whole = np.frombuffer(array.buffers()[1], dtype, (array.offset + len(array)) * width)
    return whole[array.offset * width :]


class Coded:
    """`cells` is an Arrow array of strings, and `codes` are positions in it."""

    def __init__(self, cells: Any, codes: Array) -> None:
        self.cells, self.codes = cells, codes

    @cached_property
    def texts(self) -> list[str]:
        texts: list[str] = self.cells.to_pylist()
        return texts


def _scaled(cells: Any, mark: str) -> tuple[Array, Array, int] | None:
    """Which cells are filled; each as a whole number, once multiplied by a scale; the scale."""
    if pc.match_substring_regex(cells, _NUMERAL.replace("MARK", f"[{mark}]")).false_count:
        return None
    cells = pc.ascii_lower(pc.ascii_trim(cells, " "))
    cells = cells if mark == "." else pc.replace_substring(cells, mark, ".")
    lengths = integers(pc.binary_length(cells), np.int32)
    points = integers(pc.find_substring(cells, "."), np.int32)
    places = int(np.where(points < 0, 0, lengths - points - 1).max(initial=0))
    small = cells.filter(pc.match_substring(cells, "e")).to_pylist()
    places = max([places, *(-int(Decimal(text).as_tuple().exponent) for text in small)])
    if places + np.where(points < 0, lengths, points).max(initial=0) > _MOST_DIGITS:
        return None
    decimals = pc.ascii_lpad(cells, 1, "0").cast(pa.decimal128(_MOST_DIGITS, places))
    low, high = integers(decimals, np.int64, 2).reshape(-1, 2).T
    if (high != low >> 63).any():
        low = high.astype(object) * (1 << 64) + low.astype(np.uint64).astype(object)
    return lengths > 0, low, 10**places


class CodedBatch:
    def __init__(self, columns: Sequence[Coded]) -> None:
        self.columns = _without_blank_rows(columns)
        self.size = len(self.columns[0].codes)
        self._parsed: dict[int, tuple[Array, Array, int] | None] = {}

    def grouped(self, columns: Sequence[int]) -> tuple[list[Array], Array]:
        """The codes of each combination that occurs, in order, and its number of rows."""
        picked = [self.columns[column] for column in columns]
        shape = [len(column.cells) for column in picked]
        if np.prod(shape, dtype=float) > 2.0**62 or len(shape) > 30:
            codes = np.stack([column.codes for column in picked])
            found, counts = np.unique(codes, axis=1, return_counts=True)
            return list(found), counts
        keys = picked[0].codes.astype(np.int64)
        for column, size in zip(picked[1:], shape[1:], strict=True):
            keys *= size
            keys += column.codes
        if np.prod(shape) > _DENSE:
            found, counts = np.unique(keys, return_counts=True)
        else:
            counts = np.bincount(keys)
            counts = counts[found := np.flatnonzero(counts)]
        return list(np.unravel_index(found, shape)), counts

    def spelled(self, columns: Sequence[int], codes: Sequence[Array]) -> Iterator[Cells]:
        picked = zip((self.columns[column].texts for column in columns), codes, strict=True)
        return zip(*([texts[n] for n in each.tolist()] for texts, each in picked), strict=True)

    def tally(self, columns: Sequence[int]) -> Iterator[tuple[Cells, int]]:
        if not columns or not self.size:
            return iter([((), self.size)] if self.size else [])
        codes, counts = self.grouped(columns)
        return zip(self.spelled(columns, codes), counts.tolist(), strict=True)

    def coded(self, column: int) -> tuple[Sequence[str], Array]:
        return self.columns[column].texts, self.columns[column].codes

    def row(self, index: int) -> Sequence[str]:
        return [column.cells[int(column.codes[index])].as_py() for column in self.columns]

    def numerals(self, column: int, mark: str) -> "CodedNumerals | None":
        if column not in self._parsed:
            self._parsed[column] = _scaled(self.columns[column].cells, mark) if self.size else None
        return CodedNumerals(self, column, *parsed) if (parsed := self._parsed[column]) else None


class CodedNumerals(NamedTuple):
    """A batch's column of plain numerals, with what `_scaled` makes of its distinct cells."""

    batch: CodedBatch
    column: int
    is_filled: Array
    numbers: Array
    scale: int

    def has_gaps(self) -> bool:
        return not self.is_filled.all()

    def by_row(self) -> tuple[Array, Array, int]:
        codes = self.batch.columns[self.column].codes
        return self.is_filled[codes], self.numbers[codes], self.scale

    def moments(self, by: Sequence[int]) -> Iterator[tuple[Cells, Moments]]:
        """The count, sum and sum of squares, grouped by some other columns."""
        batch, column, is_filled, numbers, scale = self
        (*groups, codes), counts = batch.grouped([*by, column])
        is_first = np.arange(len(codes)) == 0
        for group in groups:
            is_first[1:] |= group[1:] != group[:-1]
        starts = np.flatnonzero(is_first)
        # Python's integers take over wherever 64 bits might overflow.
        largest = max(int(numbers.max()), -int(numbers.min()))
        kind = np.int64 if largest**2 * batch.size < 2**63 else object
        rows, values = (counts * is_filled[codes]).astype(kind), numbers[codes].astype(kind)
        terms = (rows, totals := rows * values, totals * values)
        sums = zip(*(np.add.reduceat(each, starts).tolist() for each in terms), strict=True)
        spelled = batch.spelled(by, [group[starts] for group in groups]) if by else [()]
        for cells, (size, total, squares) in zip(spelled, sums, strict=True):
            yield cells, Moments.scaled(size, total, squares, scale)

    def coarsened(self, cuts: Sequence[Exact]) -> CodedBatch:
        """The batch with one cell for all the numbers that compare alike with the cuts."""
        batch, column, is_filled, numbers, scale = self
        columns, fine = list(batch.columns), batch.columns[column]
        # Each cut that a number reaches adds one to its rank, and each that it passes another.
        ranks = is_filled.astype(np.int64)
        for cut in cuts:
            ranks += is_filled & (numbers >= ceil(cut * scale))
            ranks += is_filled & (numbers > floor(cut * scale))
        _, firsts, codes = np.unique(ranks, return_index=True, return_inverse=True)
        cells = pa.concat_arrays([fine.cells.slice(first, 1) for first in firsts.tolist()])
        columns[column] = Coded(cells, codes[fine.codes])
        return CodedBatch(columns)


def _without_blank_rows(columns: Sequence[Coded]) -> Sequence[Coded]:
    blank = np.ones(len(columns[0].codes), bool)
    for column in sorted(columns, key=lambda column: len(column.cells)):
        blank &= np.array([is_blank([text]) for text in column.texts], bool)[column.codes]
        if not blank.any():
            return columns
    return [Coded(column.cells, column.codes[~blank]) for column in columns]
