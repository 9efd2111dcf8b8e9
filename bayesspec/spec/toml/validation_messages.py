"""What pydantic finds wrong with a spec's keys, in a teacher's words."""

import datetime
from collections.abc import Iterator
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from bayesspec.core.errors import Fault, KeyPath, listing, nearest
from bayesspec.language import Message
from bayesspec.spec.fields import SpecSection
from bayesspec.spec.schema import Spec
from bayesspec.spec.toml.quoting import quoted

_WANTED = {
    "string_type": Message("keys.quoted-text"),
    "string_unicode": Message("keys.utf8-text"),
    "int_type": Message("keys.whole-number"),
    "bool_type": Message("keys.bare-truth"),
    "list_type": Message("keys.bracketed-list"),
    "dict_type": Message("keys.names-and-values"),
    "model_type": Message("keys.names-and-values"),
}
_KINDS: dict[type | tuple[type, ...], Message] = {
    bool: Message("keys.truth"),
    (int, Decimal): Message("keys.a-number"),
    str: Message("keys.text"),
    list: Message("keys.a-list"),
    dict: Message("keys.a-table"),
    (datetime.date, datetime.time): Message("keys.a-date"),
}
# Words that people reach for, which are not spelled like the key.
_SYNONYMS = {
    "p": "prob probs probability probabilities 概率",
    "given": "parent parents condition 条件",
    "outcomes": "states values",
    "ask": "query question 问题",
    "expect": "answer result 答案",
    "marks": "points score",
    "title": "name 标题",
    "lang": "language",
    "statement": "description problem text",
    "params": "parameters",
    "take": "draws n",
    "class": "target label",
    "smoothing": "alpha laplace",
    "file": "path",
}
_EXAMPLES = {
    "ask": '"P(a | b)"',
    "given": '"NAME"',
    "events": '["A", "B"]',
    "class": '"COLUMN"',
    "file": '"NAME.bif"',
    "problems": '["NAME.bayes.toml"]',
}
_NAMED_SECTIONS = ("group", "table", "draw", "chain")
_HEADINGS = (*_NAMED_SECTIONS, "question")


def reworded(
    failure: ValidationError, within: KeyPath = (), root: type[SpecSection] = Spec
) -> list[Fault]:
    """Each fault's `details` has its `kind`; an unknown key's also has the key that was `meant`."""
    faults: dict[KeyPath, Fault] = {}
    for found in failure.errors(include_url=False)[:200]:
        key = _in_the_file((*within, *found["loc"]))
        faults.setdefault(key, _fault(found, key, root))
    misspelt = {(*key[:-1], fault.details.get("meant")) for key, fault in faults.items()}
    return [
        fault
        for key, fault in faults.items()
        if fault.details["kind"] != "missing" or key not in misspelt
    ]


def _in_the_file(key: KeyPath) -> KeyPath:
    """pydantic adds the name of each member of a union that it has tried."""
    return key[:2] if key[:2] == ("data", "sheet") else key


def _fault(found: ErrorDetails, key: KeyPath, root: type[SpecSection]) -> Fault:
    details: dict[str, object] = {"kind": found["type"]}
    if found["type"] == "extra_forbidden":
        message, details["meant"] = _unknown(key, root)
    elif found["type"] == "missing":
        example = _EXAMPLES.get(str(key[-1]), "…")
        example = '"NAME.bayes.toml"' if key[0] == "problems" and key[1:] else example
        message = Message(
            "keys.missing-key", name=_section(key[:-1], root), missing=key[-1], example=example
        )
        if key[0] == "table":
            message = Message("keys.or-group", missing=message)
    else:
        message = _wrong_value(found, key)
    return Fault("schema", message, key, details=details)


def _section(key: KeyPath, root: type[SpecSection]) -> Message | str:
    if root is not Spec:
        return Message("sheets.a-problem" if key else "sheets.a-sheet")
    if key[:1] == ("question",):
        return Message("keys.a-question") if len(key) == 2 else f"`{key[-1]}`"
    return f"[{'.'.join(map(str, key))}]" if key else Message("keys.a-spec")


def _sections_in(annotation: Any) -> Iterator[type[SpecSection]]:
    if isinstance(annotation, type) and issubclass(annotation, SpecSection):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _fields(section: type[SpecSection]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in section.model_fields.items()}


def _fields_at(key: KeyPath, root: type[SpecSection]) -> dict[str, FieldInfo]:
    """The keys that the table at `key` can have."""
    fields, is_a_name = _fields(root), False
    for part in key:
        if not is_a_name and part in fields:
            inner = next(_sections_in(fields[str(part)].annotation), None)
            fields = _fields(inner) if inner else {}
        is_a_name = not is_a_name and part in (*_HEADINGS, "params")
    return fields


def _unknown(key: KeyPath, root: type[SpecSection]) -> tuple[Message, str | None]:
    """The message, and the key that was probably meant."""
    word, table = str(key[-1]), key[:-1]
    known = list(_fields_at(table, root))
    close = [name for name in known if word.lower() in _SYNONYMS.get(name, "").split()]
    close += [name for name in known if sorted(name) == sorted(word.lower())]
    close += get_close_matches(word[:100].lower(), known, n=1, cutoff=0.7)
    close += [name for name in known if len(name) > 2 and word.lower().startswith(name)]
    start = Message("keys.no-key", table=_section(table, root), word=word)
    if table and word in _fields(root) and not any(_sections_in(_fields(root)[word].annotation)):
        remedy = Message("keys.move-up")
        return (
            Message("keys.top-level", word=word, table=_section(table, root), remedy=remedy),
            None,
        )
    if table[:1] == ("group",) and word == "given":
        return Message("keys.group-given", table=table[1]), None
    if root is Spec and table[:1] != ("question",) and word in ("ask", "expect", "wrong"):
        return Message("keys.needs-question", start=start), None
    if close:
        return Message("keys.misspelt", start=start, close=close[0]), close[0]
    return Message("keys.unknown-key", start=start, known=listing(known, "or", most=20)), None


def _wrong_value(found: ErrorDetails, key: KeyPath) -> Message:
    kind, value, context = found["type"], found["input"], found.get("ctx", {})
    name = next(part for part in reversed(key) if isinstance(part, str))
    subject = f"`{name}`" if key[-1] == name else Message("keys.each-item", name=name)
    if key[0] == "params" and key[2:] == ("value",):
        subject = Message("keys.value-of", name=key[1])
    if kind == "literal_error":
        choices = context["expected"].split("'")[1::2]
        is_open = len(choices) > 3 and isinstance(value, str)
        remedy = (
            nearest(value, choices)
            if is_open
            else Message("keys.use", choices=listing(choices, "or"))
        )
        return Message("keys.cannot-be", subject=subject, value=_shown(value), remedy=remedy)
    if kind in ("greater_than_equal", "less_than_equal"):
        bound = (
            Message("keys.or-more", context=context["ge"])
            if "ge" in context
            else Message("keys.or-less", context=context["le"])
        )
        return Message("keys.out-of-bounds", subject=subject, value=_shown(value), bound=bound)
    if key[0] in _NAMED_SECTIONS and len(key) <= 2:
        return Message("keys.named-section", name=key[0])
    if key[0] == "question" and len(key) <= 2:
        return Message("keys.question-section")
    if len(key) == 1 and kind in ("dict_type", "model_type"):
        return Message("keys.section", name=name)
    wanted = (
        Message(found["msg"]) if kind == "kind" else _WANTED.get(kind, Message("keys.another-kind"))
    )
    has = next(
        (noun for types, noun in _KINDS.items() if isinstance(value, types)),
        Message("keys.not-that"),
    )
    return Message(
        "keys.wrong-kind",
        subject=subject,
        wanted=wanted,
        has=has,
        remedy=_remedy(kind, name, value, key),
    )


def _shown(value: object) -> str:
    if isinstance(value, str):
        return quoted(value[:100])
    return str(value).lower()[:100] if isinstance(value, int | Decimal) else "…"


def _remedy(kind: str, name: str, value: object, key: KeyPath) -> Message:
    is_scalar = isinstance(value, str | int | Decimal)
    if name == "tolerance":
        return Message("keys.write-tolerance", value=_shown(value) if is_scalar else 0.001)
    if kind == "list_type" and is_scalar:
        mended = f"[{_shown(value)}]"
    elif kind == "string_type" and (is_scalar or isinstance(value, datetime.date | datetime.time)):
        mended = quoted(_shown(value) if is_scalar else str(value))
    elif kind == "bool_type":
        mended = "false" if str(value).lower() in ("false", "no", "0", "否") else "true"
    elif name == "p" and isinstance(value, list):
        return Message("keys.name-states")
    else:
        return Message("keys.change-it")
    return (
        Message("keys.write-key", name=name, mended=mended)
        if key[-1] == name
        else Message("common.write", text=mended)
    )
