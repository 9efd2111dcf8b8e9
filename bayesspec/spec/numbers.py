"""A spec's numbers and parameters, exact and with the spelling that the author gave them."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import Exact, Real, exact, is_number
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import evaluate
from bayesspec.query.scope import Scope
from bayesspec.query.tree import Const, Expr, leaves
from bayesspec.spec.fields import RawNumber

Params = Mapping[str, Const]
_NO_VARIABLES = Scope({})
_NO_VARIABLES.unknown_word = "spec.only-parameters"
_RATIO = re.compile(r" *(-?[0-9]{1,99}) *[/／] *([1-9][0-9]{0,99}) *")


def read_number(raw: object, params: Params, key: KeyPath = ()) -> Const:
    """A TOML number or a string of arithmetic. It is approximate only if it has roots or logs."""
    try:
        if isinstance(raw, str):
            return params[raw] if raw in params else _calculated(raw, params)
        if isinstance(raw, Decimal):
            return _numeral(str(raw))
        if type(raw) is int:
            return Const(raw)
    except SpecError as failure:
        raise failure.at(key) from None
    raise error("schema", Message("spec.number-needed"), key)


@lru_cache(maxsize=4096)
def _numeral(text: str) -> Const:
    return Const(exact(Decimal(text)), text)


def arithmetic(text: str, params: Params) -> Expr:
    return Binder(_NO_VARIABLES, {}, params).bind_text(text).expr


def _calculated(text: str, params: Params) -> Const:
    if ratio := _RATIO.fullmatch(text):
        return Const(divide(int(ratio[1]), int(ratio[2])), f"{ratio[1]}/{ratio[2]}")
    expr = arithmetic(text, params)
    value = None if leaves(expr) else evaluate(expr)
    if not is_number(value):
        raise error("schema", Message("spec.no-value", text=text))
    return expr if type(expr) is Const else Const(value)


def read_exact(raw: object, params: Params, key: KeyPath) -> Exact:
    value = read_number(raw, params, key).value
    if not isinstance(value, Exact):
        raise error("unsupported", Message("spec.irrational"), key)
    return value


def read_real(raw: object, params: Params, key: KeyPath) -> Real:
    """An exact number. Only an unknown, or a value found for one, makes it other than rational."""
    value = read_number(raw, params, key).value
    return value if isinstance(value, Real) else read_exact(raw, params, key)


def read_whole(raw: object, params: Params, key: KeyPath, least: int, most: int) -> int:
    value = read_exact(raw, params, key)
    if not isinstance(value, int) or value < least:
        message = Message("spec.whole-number", value=value_text(value), least=least)
        raise error("schema", message, key)
    if value > most:
        raise limits.too_large(Message("spec.large-number"), most).at(key)
    return value


class _Parameters(Mapping[str, Const]):
    """Parameters read on demand, so that one can be written in terms of others."""

    def __init__(self, raw: Mapping[str, RawNumber | Const], keys: Mapping[str, KeyPath]) -> None:
        self.raw, self.places = dict(raw), keys
        self.reading: list[str] = []

    def __getitem__(self, name: str) -> Const:
        raw = self.raw[name]
        if isinstance(raw, Const):
            return raw
        key = self.places.get(name, ("params", name))
        if name in self.reading:
            loop = " → ".join([*self.reading[self.reading.index(name) :], name])
            raise error("cycle", Message("spec.parameter-cycle", loop=loop), key)
        if len(self.reading) > limits.PARAMETER_DEPTH:
            raise limits.too_large(Message("spec.parameter-depth"), limits.PARAMETER_DEPTH).at(key)
        self.reading.append(name)
        try:
            value = self.raw[name] = read_number(raw, self, key)
        finally:
            self.reading.pop()
        return value

    def __contains__(self, name: object) -> bool:
        return name in self.raw

    def __iter__(self) -> Iterator[str]:
        return iter(self.raw)

    def __len__(self) -> int:
        return len(self.raw)


class TrackedParams(dict[str, Const]):
    """Parameters that keep note of which of them have been `read`."""

    def __init__(self, values: Params) -> None:
        super().__init__(values)
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Const:
        self.read.add(name)
        return super().__getitem__(name)


def read_params(
    raw: Mapping[str, RawNumber | Const], keys: Mapping[str, KeyPath]
) -> dict[str, Const]:
    """The value of each parameter. `keys` places those that do not come from `[params]`."""
    lazy, values, faults = _Parameters(raw, keys), {}, Faults()
    for name in raw:
        try:
            values[name] = lazy[name]
        except SpecError as failure:
            faults.add(failure)
    faults.raise_any()
    return values
