"""All the faults of a spec that does not load, and as much of the spec as can still be checked."""

from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import tomli
from pydantic import ValidationError

from bayesspec.core.errors import Fault, SpecError
from bayesspec.core.reading import placed
from bayesspec.language import Message
from bayesspec.numbers.values import WrittenDecimal
from bayesspec.spec.schema import Spec
from bayesspec.spec.toml.cursor import MOST_TYPOS
from bayesspec.spec.toml.positions import in_spec
from bayesspec.spec.toml.scanner import scan
from bayesspec.spec.toml.typos import as_faults, mended
from bayesspec.spec.toml.validation_messages import reworded

_MOST_FAULTS = 50
_UNREADABLE = (ValueError, ArithmeticError, RecursionError)
_WORDING = ("title", "lang", "source", "tags", "statement", "describe", "expect_error", "variants")
_ANY_QUESTION = {"ask": "0"}
# Each fails at its own key, where the fault is already known, and so stops what depends on it.
_STAND_INS = {"group": {}, "table": {"given": []}, "draw": {}, "params": "", "define": ""}


def salvage(text: str, path: Path) -> tuple[Spec, tuple[Fault, ...]]:
    """The spec with its faulty parts mended or left out. If it is not even TOML, this raises."""
    data, faults = as_toml(text, path)
    try:
        return Spec.model_validate(data), tuple(faults)
    except ValidationError as failure:
        wrong = reworded(failure)
    faults += [in_spec(fault, text, path) for fault in wrong[:_MOST_FAULTS]]
    return _without(data, wrong), tuple(faults)


def as_toml(text: str, path: Path) -> tuple[dict[str, Any], list[Fault]]:
    """The text's tables once its typos are mended, and those typos."""
    typos = sorted(scan(text).typos, key=lambda typo: (typo.start, typo.end))
    faults = list(as_faults(text, path, typos))[:_MOST_FAULTS]
    if len(typos) >= MOST_TYPOS or any(typo.mended is None for typo in typos):
        raise SpecError(*faults)
    try:
        data = tomli.loads(repaired := mended(text, typos), parse_float=WrittenDecimal)
    except tomli.TOMLDecodeError as failure:
        fault = placed(Fault("syntax", _in_plain_words(failure.msg)), path, repaired, failure.pos)
        others = [other for other in faults if other.line != fault.line]
        raise SpecError(*sorted([fault, *others], key=lambda f: f.line)) from None
    with suppress(*_UNREADABLE):
        if faults and tomli.loads(text):
            faults = [fault._replace(code="schema") for fault in faults]
    return data, faults


def _in_plain_words(complaint: str) -> Message:
    if "character '" in complaint:
        character = complaint.partition("character ")[2]
        return Message("toml.invisible", character=character)
    if complaint.startswith(("Cannot", "Duplicate")):
        return Message("toml.redefined")
    return Message("toml.not-toml", complaint=complaint[0].lower(), rest=complaint[1:])


def _without(data: dict[str, Any], faults: list[Fault]) -> Spec:
    """Leaving a key out, or renaming it, can uncover another fault; so this goes round again."""
    for _ in range(3):
        if not all(_set_aside(data, fault) for fault in faults):
            break
        try:
            return Spec.model_validate(data)
        except ValidationError as failure:
            known = {fault.key[:2] for fault in faults}
            faults = reworded(failure)
            if any(fault.key[:2] not in known for fault in faults):
                break
    with suppress(ValidationError):
        flaw = data.get("expect_error")
        return Spec.model_validate({"expect_error": flaw, "question": [_ANY_QUESTION]})
    return Spec.model_validate({"question": [_ANY_QUESTION]})


def _set_aside(data: dict[str, Any], fault: Fault) -> bool:
    """Take out what is faulty. False if the rest would then seem faulty too."""
    section, *inner = fault.key
    is_unknown = fault.details["kind"] == "extra_forbidden"
    if section in _WORDING or (is_unknown and not inner):
        return not isinstance(data.pop(str(section), None), dict | list) or section in _WORDING
    if not inner:
        return False
    holder = data[str(section)]
    if is_unknown and len(inner) <= 2:
        table = holder[inner[0]] if len(inner) == 2 else holder
        if isinstance(table, dict) and inner[-1] in table:
            value = table.pop(inner[-1])
            meant = fault.details["meant"]
            if meant == "ask" or (meant and section != "question"):
                table.setdefault(meant, value)
            elif inner[-1] == "given" and section == "group":
                table.clear()
        return True
    if section == "question":
        keys = holder[inner[0]] if len(inner) > 1 else {}
        holder[inner[0]] = _ANY_QUESTION | {k: v for k, v in keys.items() if k != inner[1]}
    elif section in _STAND_INS:
        holder[inner[0]] = deepcopy(_STAND_INS[str(section)])
    return section == "question" or section in _STAND_INS
