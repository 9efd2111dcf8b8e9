"""Variable elimination: summing a product of factors over the fields that are not asked about."""

import math
from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.solve.chance.factors import BitField, Factor, Table, product, restricted

# Before the first table with more cells than this, look at how large the rest will be.
_CELLS_WORTH_FORESEEING = 50_000
_BITS_NOT_WORTH_PLANNING = 8
_CELLS_REMEMBERED = 100_000
# A product of more tables than this seldom comes up again, and its weights are long.
_SOURCES_REMEMBERED = 40

# From factors and the mask of the fields to sum over, to the factor that replaces them.
Multiply = Callable[[tuple[Factor, ...], int], Factor]


class ObservedFields(NamedTuple):
    """The fields in `mask` have the states in `key`."""

    mask: int = 0
    key: int = 0


class Eliminator:
    """One network's queries. They differ in few factors, so each step's result is remembered.

    A remembered step costs its budget again: what is refused never depends on earlier queries.
    """

    def __init__(self) -> None:
        self._steps: dict[tuple[tuple[Factor, ...], int], tuple[Factor, float]] = {}
        self._slices: dict[tuple[Factor, int, int], Factor] = {}
        self._cells = 0

    def summed(
        self, factors: list[Factor], keep: int, seen: ObservedFields, budget: Budget
    ) -> Table:
        """The product of the factors under the evidence, summed over all but the mask `keep`."""
        factors = [self._slice(each, seen) if each.mask & seen.mask else each for each in factors]
        mask = 0
        for each in factors:
            if not each.table:
                return {}
            mask |= each.mask
        if mask.bit_count() <= _BITS_NOT_WORTH_PLANNING:
            return product(factors, mask & ~keep, budget)
        live, foreseen = dict.fromkeys(factors), False

        def step(used: tuple[Factor, ...], drop: int) -> Factor:
            nonlocal foreseen
            known = self._steps.get((used, drop))
            result = known[0] if known else _outline(used, drop)
            if result.cells > _CELLS_WORTH_FORESEEING and not foreseen:
                _foresee(live, keep, budget)
                foreseen = True
            if known:
                budget.spend(known[1])
                return result
            before = budget.left
            result.table = product(used, drop, budget)
            if self._has_room(result):
                self._steps[used, drop] = result, before - budget.left
            return result

        _eliminate(live, keep, step)
        return product(list(live), 0, budget)

    def in_proportion(
        self, factors: list[Factor], keep: int, seen: ObservedFields, budget: Budget
    ) -> Table:
        """The same up to a constant, which skips the factors that are cut off from `keep`."""
        unseen = ~seen.mask
        reached, others = keep & unseen, factors
        while others:
            pending, others = others, []
            for each in pending:
                if each.mask & reached:
                    reached |= each.mask & unseen
                else:
                    others.append(each)
            if len(others) == len(pending):
                with_zeros = [each for each in others if len(each.table) < each.cells]
                if with_zeros and not self.summed(with_zeros, 0, seen, budget):
                    return {}
                factors = [each for each in factors if each.mask & reached]
                break
            others.reverse()  # a chain is then followed to its end in either direction
        return self.summed(factors, keep, seen, budget)

    def _slice(self, whole: Factor, seen: ObservedFields) -> Factor:
        place = whole, seen.mask & whole.mask, seen.key & whole.mask
        if not (found := self._slices.get(place)):
            found = restricted(*place)
            if self._has_room(found):
                self._slices[place] = found
        return found

    def _has_room(self, factor: Factor) -> bool:
        """Whether to remember a factor. Once there are too many, all are forgotten."""
        if factor.sources > _SOURCES_REMEMBERED:
            return False
        # An entry costs about as much memory as ten cells.
        self._cells += len(factor.table) + 10
        if self._cells > _CELLS_REMEMBERED:
            self._steps.clear()
            self._slices.clear()
            self._cells = 0
        return self._cells > 0


def _outline(used: Iterable[Factor], drop: int) -> Factor:
    """The result of a step, with its table still to be filled in."""
    fields: list[BitField] = []
    sources = 0.0
    for each in used:
        fields += each.fields
        sources += each.sources
    return Factor([field for field in fields if not field.mask & drop], {}, sources)


def _eliminate(live: dict[Factor, None], keep: int, step: Multiply) -> None:
    """Replace factors in `live` until they hold no fields but those in `keep`.

    Each step takes the field that leaves the smallest table (a child before its parent, in a tie),
    and the factors that hold it. Any other field that only those factors hold goes with it.
    """
    holders: dict[BitField, dict[Factor, None]] = {}
    # The extent of the table that summing over each field would leave.
    around: dict[BitField, int] = {}
    for each in live:
        for field in each.fields:
            if field in holders:
                holders[field][each] = None
                around[field] |= each.extent ^ field.extent
            elif not field.mask & keep:
                holders[field], around[field] = {each: None}, each.extent ^ field.extent
    queue = [(extent.bit_count(), -field.shift, field) for field, extent in around.items()]
    heapify(queue)
    while holders:
        size, _, chosen = heappop(queue)
        if chosen not in holders or around[chosen].bit_count() != size:
            continue
        used, drop, gone = tuple(holders[chosen]), 0, 0
        for each in used:
            for field in each.fields:
                if held := holders.get(field):
                    del held[each]
                    if not held:
                        del holders[field]
                        drop |= field.mask
                        gone |= field.extent
        result = step(used, drop)
        for each in used:
            del live[each]
        live[result] = None
        for field in result.fields:
            if field in holders:
                holders[field][result] = None
                around[field] = extent = (around[field] | result.extent) & ~(gone | field.extent)
                heappush(queue, (extent.bit_count(), -field.shift, field))


def _foresee(factors: Iterable[Factor], keep: int, budget: Budget) -> None:
    """Refuse at once if, with their zeros spread evenly, the tables would grow too large."""
    filled = {each: len(each.table) / each.cells for each in factors}
    work = 0.0

    def step(used: tuple[Factor, ...], drop: int) -> Factor:
        nonlocal work
        result = _outline(used, drop)
        cells = min(result.cells, 10**300)
        entries = min(_outline(used, 0).cells, 10**300) * math.prod(map(filled.__getitem__, used))
        work += entries
        budget.foresee(math.inf if min(entries, cells) > limits.WORKING_CELLS else work)
        filled[result] = min(1, entries / cells)
        return result

    _eliminate(dict.fromkeys(filled), keep, step)
