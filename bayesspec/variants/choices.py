"""The options of a multiple-choice question, chosen so that they do not point at the right one."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from math import inf
from operator import is_
from typing import Any, NamedTuple

from bayesspec.check.verdicts import Solved
from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.numbers import arithmetic
from bayesspec.numbers.rounding import shifted, to_places
from bayesspec.numbers.values import (
    INFINITE,
    UNDEFINED,
    UNDETERMINED,
    Distribution,
    EndlessDistribution,
    Exact,
    Infinite,
    NoValue,
    Number,
    Tie,
    Value,
    is_number,
)
from bayesspec.query.tree import Measure, walk
from bayesspec.variants import lookalikes, tells
from bayesspec.variants.forms import StableRandom

MOST_OPTIONS = MOST_ENTRIES = 8
USUAL_OPTIONS = 4
_PROBABILITIES = {"P", "freq", "lower", "upper", "accuracy", "precision", "recall", "f1"}
_UNIT = (0, 1)
# How many other mistakes one that the author lists is worth.
_AUTHORS = 8
# After so many invented options, one that is close to another will do.
_PICKY = 100
# The odds against an unusual kind of answer, among the questions that could have it.
_OPEN, _TIE, _CERTAIN = 5, 6, 20


class Option(NamedTuple):
    """`value` is as it is shown. `mistake` is the place of the mistaken value that it came from."""

    value: Value
    is_right: bool = False
    mistake: int | None = None


class OptionChooser:
    """`mistaken` are the values that mistakes give, the first few `listed` by the author.

    `others` are all the questions of the same sheet.
    """

    def __init__(
        self,
        solved: Solved,
        key: str,
        mistaken: Sequence[Value] = (),
        others: Sequence[Solved] = (),
        in_decimals: bool = False,
        listed: int = 0,
    ) -> None:
        self.solved = solved._replace(value=arithmetic.in_decimals(solved.value))
        self.mistaken = list(map(arithmetic.in_decimals, mistaken))
        self.key, self.in_decimals = key, in_decimals
        self.others = [each.value for each in others if each.query.sort == solved.query.sort]
        self.listed, self.random = listed, StableRandom(f"{key}:options")

    def options(self, count: int | None) -> list[Option]:
        """Choose `count` options, or as many as exist; none if the answer is too long to be one.

        The right one's place depends only on the key and on how many there are.
        """
        value, sort = self.solved.value, self.solved.query.sort
        if isinstance(value, dict) and not 2 <= len(value) <= MOST_ENTRIES:
            return []
        if isinstance(value, EndlessDistribution):
            return self._laws(value, count or USUAL_OPTIONS)
        if isinstance(value, Tie) and sort == "number":
            return self._lists(value, count or USUAL_OPTIONS)
        states = [True, False] if sort == "event" else self._states() if sort == "label" else []
        most = len(states) + 1 if states else MOST_OPTIONS
        count = min(count or (most if states and most <= MOST_OPTIONS else USUAL_OPTIONS), most)
        found = self._in_words(count)
        if sort == "number" or (sort == "label" and not states and is_number(value)):
            found += self._numbers(count - len(found))
        elif isinstance(value, dict):
            found += self._distributions(value, count - len(found))
        else:
            found += self._neighbours(states, count - len(found))
        if len(found) == 1:
            found.append(Option(UNDEFINED if value is UNDETERMINED else UNDETERMINED))
        wrong = self.random.shuffled([option for option in found if not option.is_right])
        place = StableRandom(self.key).below(len(found))
        return [*wrong[:place], *(option for option in found if option.is_right), *wrong[place:]]

    def _laws(self, law: EndlessDistribution, count: int) -> list[Option]:
        known = {m: n for n, m in reversed(list(enumerate(self.mistaken))) if type(m) is type(law)}
        others: list[Any] = [*sorted(known, key=known.__getitem__), *law.lookalikes()]
        others = [each for n, each in enumerate(others) if each != law and each not in others[:n]]
        wrong = [
            Option(other, mistake=known.get(other) if known else None)
            for other in others[: count - 1]
        ]
        return self.random.shuffled([Option(law, True), *wrong]) if wrong else []

    def _lists(self, value: Tie, count: int) -> list[Option]:
        """An unknown's values with one left out, or with the first, the last or all moved."""
        found: list[Any] = list(value.states)
        step = 1 if all(type(x) is int for x in found) else Fraction(1, 10)

        def moved(x: Any, way: int) -> Any:
            return arithmetic.add(x, way * step)

        lists = [
            found[1:],
            found[:-1],
            [moved(found[0], -1), *found[1:]],
            [*found[:-1], moved(found[-1], 1)],
        ]
        lists += [[moved(x, way) for x in found] for way in (1, -1, 2, -2)]
        others = self.random.shuffled(list(dict.fromkeys(Tie(tuple(x)) for x in lists if x)))
        return self.random.shuffled([Option(value, True), *map(Option, others[: count - 1])])

    def _offers(self, is_of_kind: Callable[[Value], bool], odds: float, count: int) -> bool:
        """Whether to offer an unusual answer wrongly: so often that it is right 1 time in `count`.

        The odds against it are shorter on a sheet that has such answers.
        """
        if seen := sum(map(is_of_kind, self.others)):
            odds = min(odds, len(self.others) / seen - 1)
        return (1 + self.random.below(1000)) * odds <= 1000 * (count - 1)

    def _in_words(self, count: int) -> list[Option]:
        problem, query, value = self.solved
        if isinstance(value, NoValue | Infinite):
            return [Option(value, True)]
        is_bound = type(query.expr) is Measure and query.expr.kind in ("lower", "upper")
        odds: dict[NoValue | Infinite, float]
        odds = {UNDETERMINED: _OPEN if problem.spec.facts and not is_bound else inf, UNDEFINED: inf}
        odds |= {INFINITE: inf} if INFINITE in self.others else {}
        offered = (kind for kind in odds if self._offers(partial(is_, kind), odds[kind], count))
        return [Option(kind) for kind in islice(offered, 1)]

    def _states(self) -> list[Any]:
        """All the values of what the query is about, if they are quick to find."""
        problem, query, _ = self.solved
        if query.states or type(query.expr) is not Measure:
            return list(query.states)
        budget = Budget(2 * (limits.DIAGNOSIS_WORK if query.sort == "number" else limits.WORK))
        chances = budget.attempt(partial(problem.answer, Measure("dist", query.expr.args)))
        return list(map(arithmetic.in_decimals, chances)) if isinstance(chances, dict) else []

    def _bounds(self) -> lookalikes.Bounds:
        """The least and the most that the answer could be, for all that a glance shows."""
        query = self.solved.query.expr
        value: Any = self.solved.value if is_number(self.solved.value) else 1
        kind = query.kind if type(query) is Measure else ""
        states = self._states() if kind in ("E", "Var", "SD") else []
        if len(states) > 1 and all(map(is_number, states)):
            low, high = min(states), max(states)
            if kind != "E":
                low, high = 0, ((Fraction(high) - Fraction(low)) / 2) ** (2 if kind == "Var" else 1)
            if low <= value <= high < 10**100 and low > -(10**100):
                return Fraction(low), Fraction(high)
        kinds = {node.kind for node in walk(query) if type(node) is Measure}
        if 0 < value < 1 or (value in (0, 1) and kinds & _PROBABILITIES):
            return _UNIT
        return (0 if value > 0 or kind in ("Var", "SD", "confusion") else -inf), inf

    def _numbers(self, count: int) -> list[Option]:
        """Numeric options. If the answer is no number, they surround a plausible one."""
        low, high = bounds = self._bounds()
        valid: dict[int, Any] = {n: m for n, m in enumerate(self.mistaken) if is_number(m)}
        valid = {n: m for n, m in valid.items() if low <= m <= high}
        value: Any = self.solved.value
        if not (is_right := is_number(value)):
            usual = max(low, 0) + Fraction(1 + self.random.below(9), 10)
            value = next((m for m in valid.values() if low < m < high), usual)
        likeliest = list(valid.values())[:count]
        style = lookalikes.style_for(value, likeliest, self.in_decimals, bounds == _UNIT)
        first: Any = style.shown(value)
        first = to_places(value, style.places or 0) if first is None else first
        fixed = [Option(first, is_right)]
        near = lookalikes.numbers(value, style, bounds, count, self.random)
        near = (n for n in near if low <= n <= high and (bounds != _UNIT or n not in _UNIT))
        if type(query := self.solved.query.expr) is Measure and query.kind == "confusion":
            near = (n for n in near if type(value) is not int or n == int(n))  # type: ignore[arg-type]
        if bounds == _UNIT and not style.digits:
            if first not in _UNIT and self._offers(_UNIT.__contains__, _CERTAIN, count):
                fixed.append(Option(style.shown(self.random.below(2))))  # type: ignore[arg-type]
            if 1 - value in valid.values():
                # Wrong pairs that sum to 1, or such a pair would always hold the answer.
                near = chain.from_iterable((each, 1 - each) for each in near)

        def entries(number: Any) -> list[Number]:
            """A number in units of the answer's power of ten, which may have a million digits."""
            if not style.digits:
                return [number]
            number = shifted(number, -first.adjusted())
            return [number] if abs(number.adjusted()) < 100 else []

        known = {n: style.shown(each) for n, each in valid.items()}
        return self._chosen(fixed, known, map(style.shown, near), entries, count)

    def _distributions(self, value: Distribution, count: int) -> list[Option]:
        def is_within(other: Distribution, longest: int) -> bool:
            return all(isinstance(p, Exact) and p.denominator <= longest for p in other.values())

        places = next((n for n in (2, 3) if all(to_places(p, n) == p for p in value.values())), 4)

        def shown(other: Value) -> Any:
            if not isinstance(other, dict) or other.keys() != value.keys():
                return None
            if self.in_decimals or not is_within(value, 1000):
                return {state: to_places(other[state], places) for state in value}
            return {state: other[state] for state in value} if is_within(other, 10**4) else None

        return self._chosen(
            [Option(shown(value), True)],
            dict(enumerate(map(shown, self.mistaken))),
            map(shown, lookalikes.distributions(value, self.random)),
            lambda other: list(other.values()),
            count,
        )

    def _chosen(
        self,
        fixed: list[Option],
        known: dict[int, Any],
        invented: Iterable[Any],
        entries: Callable[[Any], list[Number]],
        count: int,
    ) -> list[Option]:
        """The `fixed` ones, as many `known` mistakes as give nothing away, and some `invented`."""
        real = [Option(value, mistake=n) for n, value in known.items() if value is not None]
        fixed = [
            o if o.is_right else next((m for m in real if m.value == o.value), o) for o in fixed
        ]
        real = [*fixed, *real[: 2 * count + 2]]
        worths = [_AUTHORS if n < self.listed else 1 for n in range(len(self.mistaken))]
        pool: dict[tells.OptionTraits, Option] = {}
        for n, option in enumerate(chain(real, map(Option, invented))):
            if option.value is not None and (shown := entries(option.value)):
                look = tells.look(shown, 0 if option.mistake is None else worths[option.mistake])
                if all(look.differs(other, clearly=len(real) <= n < _PICKY) for other in pool):
                    pool[look] = option
            if len(pool) == 10 + 3 * count:
                break
        found = list(pool.values())
        if len(fixed) >= count or len(found) <= count:
            return found[:count]
        return [found[n] for n in tells.fairest(list(pool), len(fixed), count, self.random)]

    def _neighbours(self, states: list[Any], count: int) -> list[Option]:
        """A run of states in which the answer may have any place, and sometimes a tie."""
        value, random = self.solved.value, self.random
        tied: list[Any] = list(value.states) if isinstance(value, Tie) else [value]
        tied = random.shuffled(states)[:1] if isinstance(value, NoValue) else tied
        if not (states := states + [state for state in tied if state not in states]):
            return []
        is_tie = isinstance(value, Tie)
        may_tie = self.solved.query.sort == "label" and min(count, len(states)) > 1
        has_tie = is_tie or (may_tie and self._offers(lambda v: isinstance(v, Tie), _TIE, count))
        size = min(len(states), count - has_tie)
        start = states.index(tied[0]) - random.below(max(1, size - is_tie))
        found = [states[(start + n) % len(states)] for n in range(size)]
        if has_tie and not is_tie:
            start += random.below(max(1, size - 1))
            tied = [states[(start + n) % len(states)] for n in range(2)]
            tied = states if len(states) <= MOST_ENTRIES and not random.below(4) else tied
        if has_tie:
            found.append(value if is_tie else Tie(tuple(sorted(tied, key=states.index))))
        return [Option(each, each == value) for each in found]
