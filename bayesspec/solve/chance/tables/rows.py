"""One row of a group, table or urn: states with whole-number weights."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, cast

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, divide, multiply
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import Exact, Label, Real, label, rational, sign
from bayesspec.query.tree import Const
from bayesspec.spec.numbers import Params, read_exact, read_number, read_real

REST = ("rest", "其余")
_BY = re.compile(r"\s+by\s+|\s*步长\s*")
_RANGE = re.compile(r"\.\.\.?|。。|．．|…+")
# A state, its number as written, and where that stands.
Entry = tuple[Label, Any, KeyPath]


class ProbabilityRow(NamedTuple):
    """A state's probability is its weight over `total`.

    `written` has the author's own numbers, where they are probabilities; a state that is not
    there is the rest. If `scaled`, they did not sum to 1 and were divided by their sum. A
    `listing` keeps the order of things where the weights alone would lose it.
    """

    weights: dict[Label, int]
    total: int
    written: Mapping[Label, Const] = {}
    scaled: bool = False
    listing: Sequence[Label] = ()

    def things(self) -> Sequence[Label]:
        """Its first things in order: as many as there can be copies."""
        every = (repeat(state, min(n, limits.COPIES)) for state, n in self.weights.items())
        return self.listing or list(islice(chain.from_iterable(every), limits.COPIES))

    def probability(self, state: Label) -> Exact:
        return cast(Exact, divide(self.weights.get(state, 0), self.total))


def over_common_denominator(shares: Mapping[Label, Any]) -> tuple[dict[Label, int], int]:
    """A share that is not rational keeps a weight that is not whole."""
    try:
        whole = math.lcm(*[share.denominator for share in shares.values()])
    except AttributeError:
        whole = math.lcm(*[getattr(share, "denominator", 1) for share in shares.values()])
        return {s: multiply(p, whole) for s, p in shares.items()}, whole  # type: ignore[misc]
    return {s: p.numerator * (whole // p.denominator) for s, p in shares.items()}, whole


def in_proportion(weights: dict[Label, Any]) -> ProbabilityRow:
    """A row whose total is a whole number, even if its weights hold unknowns."""
    if type(total := sum(weights.values())) is int:
        return ProbabilityRow(weights, total)
    return ProbabilityRow(
        *over_common_denominator({s: divide(w, total) for s, w in weights.items()})
    )


def _entries(raw: dict[str, Any], key: KeyPath) -> Iterator[Entry]:
    seen = set()
    for name, value in raw.items():
        state, place = label(name), (*key, name)
        if state in seen:
            raise error("schema", Message("tables.state-twice", name=name), place)
        if isinstance(value, dict):
            remedy = split_key_remedy(name, value) or Message("tables.list-parents")
            raise error(
                "schema", Message("tables.table-for-number", name=name, remedy=remedy), place
            )
        seen.add(state)
        yield state, value, place
    if not raw:
        raise error("schema", Message("tables.no-states"), key)


def split_key_remedy(name: str, value: object) -> Message | None:
    """TOML reads the key 0.5 as a table 0 that holds 5."""
    if isinstance(value, dict) and name.lstrip("-").isdigit():
        for inner in filter(str.isdigit, value):
            return Message("tables.split-key", name=name, inner=inner)
    return None


def _spelled(number: Const) -> str:
    return number.written or label_text(number.value)


def _probability(raw: object, params: Params, key: KeyPath, unbounded: bool = False) -> Const:
    number = read_number(raw, params, key)
    value = number.value
    if isinstance(value, int | Fraction):
        is_outside = value.numerator < 0 or (value.numerator > value.denominator and not unbounded)
    else:
        value = read_real(raw, params, key)
        is_outside = value < 0 or (not unbounded and value > 1)
    if is_outside:
        hint = (
            Message("tables.as-percentage", number=_spelled(number))
            if isinstance(value, Exact) and 1 < value <= 100
            else Message("tables.mend-it")
        )
        message = Message("tables.bad-probability", number=_spelled(number), hint=hint)
        raise error("bad-probability", message, key, number=number)
    return number


def yes_or_no(chance: Const) -> ProbabilityRow:
    value: Any = chance.value
    yes, whole = getattr(value, "numerator", value), getattr(value, "denominator", 1)
    return ProbabilityRow({True: yes, False: whole - yes}, whole, {True: chance})


def probabilities(raw: object, params: Params, key: KeyPath, normalize: bool) -> ProbabilityRow:
    if not isinstance(raw, dict):
        return yes_or_no(_probability(raw, params, key))
    return from_probabilities(_entries(raw, key), params, key, normalize)


def from_probabilities(
    entries: Iterable[Entry], params: Params, key: KeyPath, normalize: bool
) -> ProbabilityRow:
    written: dict[Label, Const] = {}
    shares: dict[Label, Any] = {}
    rest: list[Label] = []
    faults = Faults()
    for state, value, place in entries:
        shares[state] = 0
        if isinstance(value, str) and value.strip().lower() in REST:
            rest.append(state)
            continue
        try:
            written[state] = _probability(value, params, place, normalize)
            shares[state] = written[state].value
        except SpecError as failure:
            faults.add(failure)
    faults.raise_any()
    if len(rest) > 1:
        raise error("schema", Message("tables.one-rest"), key)
    weights, whole = over_common_denominator(shares)
    reached = sum(weights.values())
    if rest and reached <= whole:
        weights[rest[0]] = whole - reached
    elif normalize and not rest and reached != whole and sign(reached):
        return in_proportion(weights)._replace(written=written, scaled=True)
    elif sign(reached - whole):
        raise _not_a_partition(written, divide(reached, whole), bool(rest), key)
    return ProbabilityRow(weights, whole, written)


def _not_a_partition(
    written: dict[Label, Const], reached: Real, has_rest: bool, key: KeyPath
) -> SpecError:
    terms = [_spelled(number) for number in written.values()]
    working = " + ".join(terms if len(terms) <= 8 else [*terms[:7], "…"])
    sums = " = ".join(dict.fromkeys([working, label_text(reached), value_text(reached)]))
    remedy = Message("tables.lower-them") if has_rest else Message("tables.mend-sum")
    message = Message("tables.not-a-partition", sums=sums, remedy=remedy)
    return error("not-a-partition", message, key, terms=written, total=reached)


def counts(raw: object, params: Params, key: KeyPath, whole: bool = False) -> ProbabilityRow:
    if not isinstance(raw, dict):
        raise error("schema", Message("tables.needs-counts"), key)
    return from_counts(_entries(raw, key), params, key, whole)


def from_counts(
    entries: Iterable[Entry], params: Params, key: KeyPath, whole: bool = False
) -> ProbabilityRow:
    shares = {}
    for state, value, place in entries:
        count = shares[state] = read_real(value, params, place)
        if count < 0:
            message = Message("tables.negative-count", count=label_text(count))
            raise error("bad-probability", message, place)
        if whole and not isinstance(count, int):
            message = Message("tables.fractional-count", count=label_text(count))
            raise error("schema", message, place)
    weights, _ = over_common_denominator(shares)
    if not any(weights.values()):
        raise error("bad-probability", Message("tables.zero-counts"), key)
    return in_proportion(weights)


def listed(raw: object, params: Params, key: KeyPath) -> ProbabilityRow:
    """A list or a range of equally likely things. One that is listed twice counts twice."""
    if isinstance(raw, str):
        states = _range(raw, params, key)
        return ProbabilityRow(dict.fromkeys(states, 1), len(states))
    if not isinstance(raw, list) or not raw:
        raise error("schema", Message("tables.needs-states"), key)
    for position, cell in enumerate(raw):
        if not isinstance(cell, str | int | Decimal):
            raise error("schema", Message("tables.bad-state"), (*key, position))
    things = list(map(label, raw))
    return ProbabilityRow(dict(Counter(things)), len(things), listing=things)


def _range(text: str, params: Params, key: KeyPath) -> Sequence[Exact]:
    """`1..6`, or with a step `0..1 by 0.01`, which must lead to the last."""
    span, *steps = _BY.split(text)
    ends = [read_exact(end, params, key) for end in _RANGE.split(span) if _RANGE.search(span)]
    if len(ends) != 2 or ends[0] > ends[1] or (not steps and Fraction in map(type, ends)):
        raise error("schema", Message("tables.bad-range", text=text), key)
    (first, last), step = ends, read_exact(steps[0], params, key) if steps else 1
    if len(steps) > 1 or step <= 0 or (last - first) % step:
        raise error("schema", Message("tables.bad-step", text=text), key)
    if (count := (last - first) // step + 1) > limits.STATES:
        raise too_many_states().at(key)
    if type(first) is int and type(step) is int:
        return range(first, int(last) + 1, step)
    return [rational(add(first, n * step)) for n in range(count)]


def too_many_states() -> SpecError:
    return limits.too_large(Message("tables.states"), limits.STATES)
