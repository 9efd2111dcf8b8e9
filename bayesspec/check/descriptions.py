"""What each key of `[describe]` stands for, and the symbol that its author gives it."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from bayesspec.core.errors import Faults, SpecError, error
from bayesspec.language import Message
from bayesspec.language.letters import GREEK, LETTER
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Typed
from bayesspec.spec.schema import Spec


class Described(NamedTuple):
    typed: Typed
    text: str
    symbol: str


def described(spec: Spec, binder: Binder, faults: Faults) -> dict[str, Described]:
    """The sound descriptions, by their keys. Each other one adds a fault."""
    found: dict[str, Described] = {}
    owners = {plain_symbol(word): word for word in (*spec.define, *spec.params)}
    owners |= {plain_symbol(word): word for word in binder.scope.names()}
    for key, description in spec.describe.items():
        try:
            typed = _meaning(key, binder)
            symbol = plain_symbol(description.symbol)
            if description.symbol and not symbol:
                message = Message("describe.symbol", symbol=description.symbol)
                raise error("schema", message, ("describe", key, "symbol"))
            if symbol and (owner := owners.setdefault(symbol, key)) != key:
                message = Message("describe.symbol-taken", symbol=symbol, owner=owner)
                raise error("schema", message, ("describe", key, "symbol"))
            if not symbol and not description.text.strip():
                raise error("schema", Message("describe.empty"))
            found[key] = Described(typed, description.text, symbol)
        except SpecError as failure:
            for fault in failure.at(("describe", key)).faults:
                faults.add(SpecError(fault._replace(offset=None)))
    return found


def _meaning(key: str, binder: Binder) -> Typed:
    if typed := binder.names.meaning(key, 0):
        return typed
    typed = binder.bind_text(key)
    if not typed.random:
        raise error("unknown-name", Message("describe.not-a-name", key=key))
    return typed


@lru_cache(maxsize=1024)
def plain_symbol(spelling: str) -> str:
    """One letter with the digits of its subscript, or nothing if it is not a symbol.

    >>> [plain_symbol(s) for s in ("A_1", "$A_{12}$", "A₁", "theta", "rate")]
    ['A1', 'A12', 'A1', 'θ', '']
    """
    bare = unicodedata.normalize("NFKC", spelling).translate(str.maketrans("", "", "$\\{} "))
    match = LETTER.fullmatch(GREEK.get(bare, bare))
    return match[1] + match[2] if match else ""
