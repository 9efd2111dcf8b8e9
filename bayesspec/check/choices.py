"""The options of a multiple-choice question. Neither its place nor its size marks the right one."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import chain, permutations
from typing import Any, NamedTuple

from bayesspec.check import lookalikes
from bayesspec.check.forms import Lots
from bayesspec.check.verdicts import Solved
from bayesspec.query.tree import Measure, walk
from bayesspec.values import NoValue, Number, Scalar, Tie, Value, is_number, to_places

MOST_OPTIONS = MOST_ENTRIES = 8
USUAL_OPTIONS = 4
_PROBABILITIES = ("P", "freq", "lower", "upper")


class Option(NamedTuple):
    """`value` is as it is shown. `mistake` is the place of the mistaken value that it came from."""

    value: Value
    is_right: bool = False
    mistake: int | None = None


def options(
    solved: Solved, mistaken: Sequence[Value], count: int | None, in_decimals: bool, lots: Lots
) -> list[Option]:
    """`count` of them where there are that many. None if the answer is too long to be an option."""
    value = solved.value
    if isinstance(value, NoValue):
        found = _for_no_value(solved, value, mistaken, count or USUAL_OPTIONS, lots)
    elif isinstance(value, dict):
        found = _for_distribution(value, mistaken, count or USUAL_OPTIONS, in_decimals, lots)
    elif solved.query.sort == "event":
        found = _first([Option(value, True), *_known(mistaken, _truth), Option(not value)], 2)
    elif solved.query.sort == "number":
        found = _for_number(solved, mistaken, count or USUAL_OPTIONS, in_decimals, lots)
    else:
        found = _for_state(solved, mistaken, count, lots)
    return lots.shuffled(found)


def _truth(value: Value) -> Value | None:
    return value if isinstance(value, bool) else None


def _known(mistaken: Sequence[Value], shown: Callable[[Any], Value | None]) -> list[Option]:
    forms = enumerate(map(shown, mistaken))
    return [Option(form, mistake=n) for n, form in forms if form is not None]


def _first(
    candidates: Iterable[Option], count: int, besides: Sequence[Option] = ()
) -> list[Option]:
    """The first so many that differ."""
    kept: list[Option] = []
    for candidate in candidates if count > 0 else ():
        if all(candidate.value != other.value for other in (*kept, *besides)):
            kept.append(candidate)
            if len(kept) == count:
                break
    return kept


def is_probability(solved: Solved) -> bool:
    """Whether it is one, or is computed from probabilities and lies where they do."""
    value: Any = solved.value
    kinds = {node.kind for node in walk(solved.query.expr) if type(node) is Measure}
    if not is_number(value):
        return bool(kinds) and kinds <= set(_PROBABILITIES)
    return 0 < value < 1 or (value in (0, 1) and bool(kinds & set(_PROBABILITIES)))


def _for_number(
    solved: Solved, mistaken: Sequence[Value], count: int, in_decimals: bool, lots: Lots
) -> list[Option]:
    """The answer's rank is drawn first; mistakes fill the places on each side before any other."""
    value: Any = solved.value
    bounded = is_probability(solved)

    def is_valid(number: Any) -> bool:
        return is_number(number) and (0 <= number <= 1 if bounded else number >= 0 or value < 0)

    style = lookalikes.style_of(value, in_decimals, bounded)
    likeliest: list[Any] = [other for other in mistaken if is_valid(other)][:count]
    if style.denominator and any(style.shown(other) is None for other in likeliest):
        # A mistake's long fraction would stand out, and is too instructive to drop.
        style = lookalikes.style_of(value, True, bounded)
    right: Any = style.shown(value)
    right = to_places(value, style.places or 0) if right is None else right
    known = _known(mistaken, lambda other: style.shown(other) if is_valid(other) else None)

    def side(above: bool, wanted: int, taken: Sequence[Option] = ()) -> list[Option]:
        invented = lookalikes.numbers(value, style, above, wanted, bounded, lots)
        pool: Iterable[Any] = chain(known, map(Option, filter(is_valid, invented)))
        beyond = (o for o in pool if (o.value > right if above else o.value < right))
        return _first(beyond, wanted, taken)

    below = side(False, lots.below(count))
    above = side(True, count - 1 - len(below))
    below += side(False, count - 1 - len(below) - len(above), below)
    found = [Option(right, True), *below, *above]
    return _with_decoy(found, style) if bounded and not style.digits else found


def _with_decoy(found: list[Option], style: lookalikes.Style) -> list[Option]:
    """Two wrong options that sum to 1, or such a pair would always hold the answer."""
    values: list[Any] = [option.value for option in found]
    for spare, other in permutations(range(1, len(found)), 2):
        decoy = style.shown(1 - values[other])
        if found[spare].mistake is not None or decoy is None or decoy in (0, 1, *values):
            continue
        if (decoy > values[0]) == (values[spare] > values[0]):
            return [*found[:spare], Option(decoy), *found[spare + 1 :]]
    return found


def _for_no_value(
    solved: Solved, value: NoValue, mistaken: Sequence[Value], count: int, lots: Lots
) -> list[Option]:
    style = lookalikes.Style(places=2)

    def shown(number: Any) -> Number | None:
        is_valid = is_number(number) and (0 <= number <= 1 or not is_probability(solved))
        return style.shown(number) if is_valid else None

    rest: list[Any] = []
    if solved.query.sort == "number":
        usual = ("0.00", "1.00", "0.50", "0.25", "0.75", "0.10", "0.90")
        rest = [*_known(mistaken, shown), *(Option(Decimal(each)) for each in usual)]
    elif solved.query.sort == "event":
        rest = [Option(True), Option(False)]
    elif solved.query.sort == "label":
        rest = [Option(state) for state in lots.shuffled(_states(solved))]
    # Of what is undefined, "it cannot be determined" is too nearly true to be marked wrong.
    if value is NoValue.UNDETERMINED or not rest:
        rest.insert(1, Option(next(member for member in NoValue if member is not value)))
    return _first([Option(value, True), *rest], count)


def _states(solved: Solved) -> list[Scalar]:
    """All that the answer could have been."""
    query = solved.query
    if query.states or type(query.expr) is not Measure:
        return list(query.states)
    spread = solved.problem.answer(Measure("dist", query.expr.args))
    return list(spread) if isinstance(spread, dict) else []


def _for_state(
    solved: Solved, mistaken: Sequence[Value], count: int | None, lots: Lots
) -> list[Option]:
    value, states = solved.value, _states(solved)
    tied: Sequence[Any] = value.states if isinstance(value, Tie) else [value]
    states += [state for state in tied if state not in states]
    if count is None:
        is_few = len(states) <= MOST_OPTIONS and len(tied) == 1
        count = max(2, len(states)) if is_few else USUAL_OPTIONS
    # A run of neighbours, in which the answer may have any place.
    start = states.index(tied[0]) - lots.below(count)
    singles = [states[(start + n) % len(states)] for n in range(count)]
    ties = []
    for _ in range(count if len(states) > 1 else 0):
        members = lots.shuffled(list(dict.fromkeys([*tied, *singles])))[: max(2, len(tied))]
        ties.append(Tie(tuple(sorted(members, key=states.index))))
    if isinstance(value, Tie):
        ties = [tie for tie in ties if set(tie.states) != set(tied)]
        others = [*ties[: count // 2 - 1], *singles, *ties]
    else:
        others = [*singles, *ties]
    known = _known(mistaken, lambda m: m if m in states else None)
    found = _first([Option(value, True), *known, *map(Option, others)], count)
    return found + [Option(NoValue.UNDETERMINED)] * (len(found) == 1)


def _for_distribution(
    value: dict[Scalar, Number],
    mistaken: Sequence[Value],
    count: int,
    in_decimals: bool,
    lots: Lots,
) -> list[Option]:
    if not 2 <= len(value) <= MOST_ENTRIES:
        return []
    is_short = all(not isinstance(p, Decimal) and p.denominator <= 1000 for p in value.values())
    places = next((n for n in (2, 3) if all(to_places(p, n) == p for p in value.values())), 4)

    def shown(other: Value) -> Value | None:
        if not isinstance(other, dict) or other.keys() != value.keys():
            return None
        if in_decimals or not is_short:
            return {state: to_places(other[state], places) for state in value}
        is_alike = all(
            not isinstance(p, Decimal) and p.denominator <= 10**4 for p in other.values()
        )
        return {state: other[state] for state in value} if is_alike else None

    invented = map(shown, lookalikes.distributions(value, count, lots))
    right = Option(shown(value) or value, True)
    found = _first(
        chain([right], _known(mistaken, shown), map(Option, filter(None, invented))), count
    )
    return found if len(found) > 1 else []
