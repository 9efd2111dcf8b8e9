"""What `[unknowns]` declares, and where the rest of a spec uses each name."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.closed.forms import letter
from bayesspec.numbers.values import is_open
from bayesspec.query.lexer import is_plain
from bayesspec.query.products import words_of
from bayesspec.query.tree import Const
from bayesspec.spec.fields import RawNumber
from bayesspec.spec.numbers import read_params
from bayesspec.spec.schema import Spec

# Keys whose numbers shape a model, so that no formula can stand for them.
_SIZES = {"repeat", "take", "copies", "from", "deck", "outcomes", "start", "until", "set", "when"}
_MODELS = ("group", "table", "draw", "joint", "variable", "chain", "process", "facts")


def names_of(spec: Spec) -> list[str]:
    assert spec.unknowns
    faults, names = Faults(), list[str]()
    for kind in ("real", "whole"):
        for n, name in enumerate(getattr(spec.unknowns, kind)):
            key = ("unknowns", kind, n)
            if not is_plain(name) or name[0].isdigit():
                faults.add(error("schema", Message("unknowns.bad-name", name=name), key))
            elif name in names or name in spec.params or name in spec.define:
                faults.add(error("schema", Message("unknowns.same-name", name=name), key))
            names.append(name)
    faults.raise_any()
    if not names:
        raise error("schema", Message("unknowns.none"), ("unknowns",))
    if len(names) > limits.UNKNOWNS:
        raise limits.too_large(Message("unknowns.too-many"), limits.UNKNOWNS).at(("unknowns",))
    return names


def with_letters(
    spec: Spec, raw: Mapping[str, RawNumber | Const], keys: Mapping[str, KeyPath] = {}
) -> dict[str, Const]:
    """The parameters and the unknowns. A parameter may be written in terms of an unknown."""
    return read_params({**raw, **{name: Const(letter(name)) for name in names_of(spec)}}, keys)


def numbers_among(params: Mapping[str, Const]) -> dict[str, Const]:
    return {name: number for name, number in params.items() if not is_open(number.value)}


def _texts(raw: object, key: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(raw, str):
        yield key, raw
    inner: Any = (
        raw.items() if isinstance(raw, dict) else enumerate(raw) if type(raw) is list else ()
    )
    for name, value in inner:
        yield from _texts(value, (*key, name))


def uses(spec: Spec, params: Mapping[str, Const]) -> dict[KeyPath, frozenset[str]]:
    """The unknowns in each text of the model, directly or through parameters and definitions."""

    def named(text: str, seen: frozenset[str]) -> Iterator[str]:
        with suppress(SpecError):
            for word in words_of(text.replace("..", " "), {*params, *spec.define}):
                if word in params:
                    yield from getattr(params[word].value, "letters", ())
                elif word in spec.define and word not in seen:
                    yield from named(spec.define[word], seen | {word})

    sections = spec.model_dump(
        by_alias=True, include=set(_MODELS), exclude_none=True, warnings=False
    )
    found = {key: frozenset(named(text, frozenset())) for key, text in _texts(sections, ())}
    return {key: names for key, names in found.items() if names}


def has_decimals(spec: Spec) -> bool:
    """Whether its author writes decimals, so that a solution should."""
    parts = spec.model_dump(include={*_MODELS, "unknowns"}, exclude_defaults=True, warnings=False)
    return bool(
        re.search(r"\d\.\d|%", repr([parts, [(q.assume, q.suppose) for q in spec.question]]))
    )


def sizes(spec: Spec, used: Mapping[KeyPath, frozenset[str]]) -> dict[str, KeyPath]:
    """The whole unknowns that shape the model, each with a place where it does."""
    assert spec.unknowns
    found: dict[str, KeyPath] = {}
    for key, names in used.items():
        own = key[1:] if key[0] == "process" else key[2:]
        setting = own[2] if own[0] == "move" else own[0]
        is_distribution = key[0] == "chain" and setting == "start" and len(own) > 1
        is_listed = setting in ("from", "outcomes", "deck") and type(key[-1]) is int
        if setting in _SIZES and not is_distribution and not is_listed:
            for name in sorted(names):
                if name in spec.unknowns.whole:
                    found.setdefault(name, key)
                elif key[0] not in ("process", "chain"):
                    raise error("schema", Message("unknowns.real-size", name=name), key)
    return found
