"""Variable elimination: summing a product of factors over one field at a time."""

import math
from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.solve.chance.factors import BitField, Factor, product

# Before the first table with more bits than this, look at how large the rest will be.
_BITS_WORTH_FORESEEING = 16


def eliminate(factors: list[Factor], keep: int, budget: Budget) -> dict[int, int]:
    """The product of the factors, summed over every field that is not in the mask `keep`."""
    if not all(each.table for each in factors):
        return {}
    live, foreseen = dict.fromkeys(factors), False
    for field, used, result in _plan(live, keep):
        if not foreseen and result.mask.bit_count() > _BITS_WORTH_FORESEEING:
            _foresee(live, keep, budget)
            foreseen = True
        result.table = product(used, field.mask, budget)
    return product(list(live), 0, budget) if live else {0: 1}


def in_proportion(factors: list[Factor], keep: int, budget: Budget) -> dict[int, int]:
    """Variable elimination up to a constant, which skips factors disconnected from `keep`."""
    reached, linked, others = keep, [], factors
    while others:
        pending, others = others, []
        for each in pending:
            if each.mask & reached:
                reached |= each.mask
                linked.append(each)
            else:
                others.append(each)
        if len(others) == len(pending):
            break
        others.reverse()  # a chain is then followed to its end in either direction
    with_zeros = [each for each in others if len(each.table) < (each.cells() or 1)]
    if with_zeros and not eliminate(with_zeros, 0, budget):
        return {}
    return eliminate(linked, keep, budget)


def _plan(live: dict[Factor, None], keep: int) -> Iterator[tuple[BitField, list[Factor], Factor]]:
    """Each field to sum over, the factors that hold it, and the one that replaces them in `live`.

    The next field is always the one that leaves the fewest bits. The caller fills in the table.
    """
    holders: dict[BitField, list[Factor]] = {}
    span: dict[BitField, int] = {}
    for each in live:
        for field in each.fields:
            if field in span:
                holders[field].append(each)
                span[field] |= each.mask
            elif not field.mask & keep:
                holders[field], span[field] = [each], each.mask
    queue = [((mask ^ field.mask).bit_count(), field.shift, field) for field, mask in span.items()]
    heapify(queue)
    while span:
        bits, _, field = heappop(queue)
        if field not in span or (mask := span[field] ^ field.mask).bit_count() != bits:
            continue
        del span[field]
        used = [each for each in holders[field] if each in live]
        fields = list({other: None for each in used for other in each.fields if other is not field})
        result = Factor(fields, mask, {})
        yield field, used, result
        for each in used:
            del live[each]
        live[result] = None
        for other in fields:
            if other in span:
                holders[other].append(result)
                span[other] = around = (span[other] | mask) ^ field.mask
                heappush(queue, ((around ^ other.mask).bit_count(), other.shift, other))


def _foresee(factors: Iterable[Factor], keep: int, budget: Budget) -> None:
    """Refuse at once if, with their zeros spread evenly, the tables would grow too large."""
    live = dict.fromkeys(factors)
    filled = {each: len(each.table) / each.cells() for each in live}
    work = 0.0
    for field, used, result in _plan(live, keep):
        cells = min(result.cells(), 10**300 // len(field.values))
        entries = cells * len(field.values) * math.prod(filled[each] for each in used)
        work += entries
        budget.foresee(math.inf if min(entries, cells) > limits.WORKING_CELLS else work)
        filled[result] = min(1, entries / cells)
