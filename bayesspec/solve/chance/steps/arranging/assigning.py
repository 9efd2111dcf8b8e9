"""Each of several people or regions is given a value: groups to places, and colourings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from bayesspec.numbers.values import Label
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, all_of, conjuncts, leaves, sum_of
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.arranging.line import Way, arrangements, in_turn, marked_by
from bayesspec.solve.chance.steps.counting.patterns import partitions
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import choose, over, power, times
from bayesspec.solve.chance.steps.simplifying import plainest
from bayesspec.solve.steps.notes import Note, Several, ValueList, note

_MOST_PATTERNS, _MOST_REGIONS, _MOST_CASES = 4, 12, 4
# Each region, with its neighbours.
Borders = dict[int, frozenset[int]]


def _pair(part: Expr, sign: str) -> tuple[int, int] | None:
    """The two copies that it compares."""
    if type(part) is not Op or part.op != sign:
        return None
    copies = {side.copy for side in part.args if type(side) is Var and not side.field}
    return (min(copies), max(copies)) if len(copies) == 2 else None


def by_grouping(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Every value is used: split the copies into groups, then give each group a value."""
    kinds, n, notes = pool.stock, pool.taken, list[Note]()
    total = Aggregate("distinct", Var(pool.variable.name), n)
    about_use = [part for part in parts if leaves(part) == [total]]
    if meaning.values_where(all_of(about_use), total, range(1, kinds + 1)) != [kinds]:
        return
    given: Expr = arrangements(kinds, kinds)
    last = note("counting.hand-out", kinds=kinds, ways=given)
    others = [part for part in parts if part not in about_use]
    if len(others) == 1 and (pair := _pair(others[0], "=")):
        n, notes = n - 1, [note("counting.as-one", first=pair[0], second=pair[1], n=n - 1)]
    elif len(others) == 1 and type(var := meaning.place_of(others[0])) is Var:
        allowed = sum(holds is True for holds in pool.values(others[0]).values())
        rest = arrangements(kinds - 1, kinds - 1)
        given = times(Const(allowed), rest)
        last = note("counting.hand-out-one", i=var.copy, n=allowed, ways=rest)
    elif others:
        return
    patterns = list(islice(partitions(n, kinds, n), _MOST_PATTERNS + 1)) if n >= kinds else []
    if n == kinds and notes:
        yield Way(given, (*notes, last))
    if n > kinds and 0 < len(patterns) <= _MOST_PATTERNS:
        terms = list(map(_groupings, patterns))
        rows = (
            note("counting.group-sizes", sizes=ValueList(tuple(map(Const, sizes))), ways=term)
            for sizes, term in zip(patterns, terms, strict=True)
        )
        said = note(
            "counting.groups",
            n=n,
            kinds=kinds,
            rows=Several(tuple(rows), between="methods.or-else"),
        )
        is_divided = any(meaning.is_op(term, "/") for term in terms)
        why = [note("counting.like-groups")] * is_divided
        yield Way(times(sum_of(terms), given), (*notes, said, *why, last), -4 * len(terms))


def by_sizes(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Each part says how many copies have one value. The other copies share the other values."""
    n, sizes = pool.taken, dict[Label, int]()
    for part in parts:
        total = next(iter(leaves(part)), part)
        is_count = leaves(part) == [total] and meaning.is_op(total, "count")
        states = (is_count and marked_by(pool, total)) or ()
        counts = meaning.values_where(part, total, range(n + 1)) if len(states) == 1 else []
        if len(counts) != 1 or states[0] in sizes:
            return
        sizes[states[0]] = counts[0]
    others, left = (
        [s for s, w in pool.row.weights.items() if w and s not in sizes],
        n - sum(sizes.values()),
    )
    if parts and others and left == n:
        things = Several(tuple(map(Const, sizes)))
        said = note("counting.avoiding", n=n, stock=len(others), things=things)
        yield Way(power(Const(len(others)), n), (said,))
        return
    if len(others) == 1:
        sizes[others.pop()], left = left, 0
    if parts and any(sizes.values()) and (left == 0 or (left > 0 and others)):
        way = in_turn(n, {state: k for state, k in sizes.items() if k})
        rest = [note("counting.rest-free", n=left, stock=len(others))] if left else []
        ways = times(way.ways, power(Const(len(others)), left))
        yield Way(ways, (*way.notes, *rest), -formulas.length(ways) if len(parts) > 1 else 2)


def _groupings(sizes: Sequence[int]) -> Expr:
    """Groups of one are whoever is left. Groups of one size have no order."""
    left, factors = sum(sizes), []
    for size in (size for size in sizes if size > 1):
        factors.append(choose(left, size))
        left -= size
    like = (arrangements(count, count) for size, count in Counter(sizes).items() if size > 1)
    return over(times(*factors), times(*like))


def by_copying(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Some copies repeat earlier ones, as in a palindrome."""
    pairs = [pair for part in parts if (pair := _pair(part, "="))]
    if parts and len({later for _, later in pairs}) == len(parts):
        free = pool.taken - len(pairs)
        settled = Several(tuple(sorted(later for _, later in pairs)))
        said = note("counting.copied", n=len(pairs), places=settled, free=free, stock=pool.stock)
        yield Way(power(Const(pool.stock), free), (said,))


def by_colouring(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Some pairs of copies must differ."""
    if not parts or pool.taken > _MOST_REGIONS:
        return
    spelled = (plainest(pool.model, meaning.copy_by_copy(pool.model, part)) for part in parts)
    links = [link for part in spelled for link in conjuncts(part)]
    pairs = [_pair(link, "!=") or _pair(meaning.opposite(pool.model, link), "=") for link in links]
    if None in pairs:
        return
    regions = range(1, pool.taken + 1)
    borders = {
        r: frozenset(a + b - r for a, b in filter(None, pairs) if r in (a, b)) for r in regions
    }
    cases = list(islice(_colourings(borders, pool.stock, ()), _MOST_CASES + 1))
    terms, notes = [], []
    for assumed, stages in cases if len(cases) <= _MOST_CASES else ():
        if all(left > 0 for _, left in stages):
            terms.append(times(*(Const(left) for _, left in stages)))
            order, choices = (
                ValueList(tuple(map(Const, each))) for each in zip(*stages, strict=True)
            )
            said = note("counting.colour", order=order, choices=choices)
            notes.append(
                note("counting.colour-case", case=Several(assumed), then=said)
                if assumed
                else note("counting.colour-all", then=said)
            )
    if terms:
        yield Way(sum_of(terms), tuple(notes), 2 * len(terms))


def _colourings(
    borders: Borders, colours: int, assumed: tuple[Note, ...]
) -> Iterator[tuple[tuple[Note, ...], list[tuple[int, int]]]]:
    """Cases in which each region's coloured neighbours all differ, which fixes its choices."""
    stages: list[tuple[int, int]] = []
    done: set[int] = set()
    while len(done) < len(borders):
        region = max(sorted(borders.keys() - done), key=lambda r: len(borders[r] & done))
        near = sorted(borders[region] & done)
        if loose := next(((a, b) for a, b in combinations(near, 2) if b not in borders[a]), None):
            a, b = loose
            merged = {
                r: frozenset(a if x == b else x for x in xs) for r, xs in borders.items() if r != b
            }
            merged[a] |= borders[b]
            apart = {**borders, a: borders[a] | {b}, b: borders[b] | {a}}
            yield from _colourings(
                merged, colours, (*assumed, note("counting.same", first=a, second=b))
            )
            yield from _colourings(
                apart, colours, (*assumed, note("counting.differ", first=a, second=b))
            )
            return
        stages.append((region, colours - len(near)))
        done.add(region)
    yield assumed, stages
