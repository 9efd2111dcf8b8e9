"""Tells: what a student who reads only the options can go by, and a choice that leaves none."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from math import dist, fsum, lcm
from operator import sub
from random import Random
from typing import NamedTuple

from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import Exact, Number
from bayesspec.variants.forms import StableRandom

# A hand is some options by number. Number 0, the right one, is first.
Hand = tuple[int, ...]

_HANDS, _ROUNDS = 64, 6
# A whole that any number of options can share evenly.
_WHOLE = 840
# How much imbalance one more real mistake in a hand is worth.
_MISTAKE = 6 * _WHOLE**2
# An answer near 1/2 is the nearest to it in any hand, so the others are that less often.
_EVEN_ODDS = _WHOLE // 6


class OptionTraits(NamedTuple):
    """A number, or a distribution's numbers.

    Its `traits` are how near 1/2 it is, how simple, and of what shape.
    It is `worth` more as an option if a real mistake gives it.
    """

    entries: tuple[float, ...]
    numerator: int
    denominator: int
    traits: tuple[float, ...]
    worth: int

    def differs(self, other: "OptionTraits", clearly: bool) -> bool:
        """It differs `clearly` if no rounding on the way would turn one into the other."""
        pairs = zip(self.entries, other.entries, strict=True)
        return any(abs(x - y) > clearly * abs(1 - x if 0.5 < x < 1 else x) / 25 for x, y in pairs)

    def complements(self, other: "OptionTraits") -> bool:
        return abs(self.entries[0] + other.entries[0] - 1) < 1e-13


def look(shown: Sequence[Number], worth: int) -> OptionTraits:
    sizes = tuple(float(significant(number, 30)) for number in shown)
    fractions = [number for number in shown if isinstance(number, Exact)] or [1]
    numerator, denominator = abs(fractions[0].numerator), lcm(*(f.denominator for f in fractions))
    length = sum(len(str(number).rstrip("0")) for number in shown)
    traits = [round(abs(sizes[0] - 0.5), 13), denominator, length]
    if steps := [b - a for a, b in pairwise(sizes)]:
        traits += [
            max(sizes),
            len(set(sizes)),
            round(fsum(abs(b - a) for a, b in pairwise(steps)), 13),
        ]
    return OptionTraits(sizes, numerator, denominator, tuple(traits), worth)


def fairest(looks: Sequence[OptionTraits], fixed: int, count: int, random: StableRandom) -> Hand:
    """Choose `count` of these options, with the first `fixed` among them.

    Hands are dealt in turn, each time the one that best evens out the right option's ranks by all
    the tells so far, and the lot falls on one of the turns. So over many forms no rank is likelier.
    """

    @cache
    def bonds(first: int, second: int) -> tuple[float, ...]:
        a, b = looks[first], looks[second]
        gap, is_pair = dist(a.entries, b.entries), a.complements(b)
        shared = a.denominator == b.denominator, a.numerator == b.numerator
        return gap, gap * gap, is_pair, is_pair and a.entries < b.entries, *shared

    def tells(option: int, hand: Hand) -> tuple[float, ...]:
        gaps, *rest = zip(*[bonds(option, other) for other in hand if other != option], strict=True)
        return (*looks[option].traits, min(gaps), *map(fsum, rest))

    leans, worth, by_size = {}, {}, dict[int, list[Hand]]()
    for hand in dict.fromkeys(_hands(looks, fixed, count, random)):
        ranks = zip(*[tells(option, hand) for option in hand], strict=True)
        shares = [_lean(sorted(tell).index(tell[0]), tell.count(tell[0]), count) for tell in ranks]
        leans[hand] = lean = tuple(chain.from_iterable(shares))
        worth[hand] = _MISTAKE * sum(looks[option].worth for option in hand)
        smaller = sum(looks[option].entries < looks[0].entries for option in hand)
        by_size.setdefault(smaller, []).append(hand)
    owed = (0.0,) * len(lean)
    # Each rank of size has a turn in each round. The first rounds find what a mistake costs.
    turns = list(by_size.values()) * _ROUNDS
    for hands in (turns * 2)[: len(turns) + 1 + random.below(len(turns))]:
        dealt = min(hands, key=lambda hand: round(dist(owed, leans[hand]) ** 2) - worth[hand])
        first, *rest = map(sub, owed, leans[dealt])
        owed = (first - _EVEN_ODDS, *rest)
    return dealt


@cache
def _lean(rank: int, tied: int, count: int) -> list[float]:
    """How far an option that ties for this rank exceeds its fair share of each rank."""
    return [_WHOLE / tied * (rank <= n < rank + tied) - _WHOLE / count for n in range(count)]


def _hands(
    looks: Sequence[OptionTraits], fixed: int, count: int, random: StableRandom
) -> Iterator[Hand]:
    """Candidate hands, with the right option at each rank of size in turn."""
    draw = Random(random.below(2**64)).random
    is_above = [each.entries > looks[0].entries for each in looks]
    pairs = [(m, n) for n, a in enumerate(looks) for m in range(1, n) if a.complements(looks[m])]
    for turn in range(_HANDS):
        favour = 2 * draw()
        places = [draw() - favour * each.worth for each in looks]
        for n in pairs[int(draw() * len(pairs))] if pairs and turn % 3 == 0 else ():
            places[n] = -2
        room = [turn % count, count - 1 - turn % count]
        hand, spare = [0], list[int]()
        for n in (*range(1, fixed), *sorted(range(fixed, len(looks)), key=places.__getitem__)):
            room[is_above[n]] -= 1
            (hand if n < fixed or room[is_above[n]] >= 0 else spare).append(n)
        yield tuple(sorted((hand + spare)[:count]))
