"""The order of variants, their form codes, and the stamp of a model.

All are stored formats, set out in docs/variants.md: a sheet printed today must be made again by
every later release. So nothing here may change, or depend on `random` or `hash`.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from hashlib import sha256
from math import prod
from typing import TypeVar
from unicodedata import normalize

from bayesspec.check.verdicts import Verdict
from bayesspec.core.errors import UsageError
from bayesspec.core.files import checksum
from bayesspec.language import Message
from bayesspec.numbers.spelling import fraction_text, value_text
from bayesspec.numbers.values import exact
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.parameter_space import Axis, Listed, ParameterSpace

T = TypeVar("T")

# Crockford's base 32 has no I, L, O or U, so what looks like a digit is one.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")
_LEAST_CHECKS = 2**20
_STAMP_LENGTH = 4
# Every other key of a spec is part of its model. The code itself checks `params`.
UNSTAMPED = {
    *("title", "lang", "source", "tags", "statement", "givens", "describe"),
    *("expect_error", "params", "variants", "question"),
}


def _digest(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest())


class StableRandom:
    """Repeatable lots, drawn by a key."""

    def __init__(self, key: str) -> None:
        self.key, self.drawn = key, 0

    def below(self, bound: int) -> int:
        self.drawn += 1
        return _digest(f"{self.key}:{self.drawn}") % bound

    def order(self, size: int) -> Iterator[int]:
        """Each of 0 to size − 1 once: a Fisher–Yates shuffle that keeps only what has moved."""
        moved: dict[int, int] = {}
        for position in range(size):
            other = position + self.below(size - position)
            yield moved.get(other, other)
            moved[other] = moved.get(position, position)
            moved.pop(position, None)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return [items[position] for position in self.order(len(items))]


class FormCodes:
    """The form codes of a sheet that has one variant from each of these spaces."""

    def __init__(self, spaces: Sequence[ParameterSpace]) -> None:
        self._sizes = [space.size for space in spaces]
        self._size = prod(self._sizes)
        self._length = -(-(self._size * _LEAST_CHECKS - 1).bit_length() // 5)
        self._described = "|".join(map(_described, spaces))

    def code(self, indices: Sequence[int]) -> str:
        index = 0
        for each, size in zip(indices, self._sizes, strict=True):
            index = index * size + each
        check = _digest(f"{self._described}:{index}") % (32**self._length // self._size)
        signs = _base32(check * self._size + index, self._length)
        width = 3 if self._length % 3 == 0 or self._length % 4 == 1 else 4
        return "-".join(signs[at : at + width] for at in range(0, self._length, width))

    def indices(self, code: str, verdicts: Iterable[Verdict] = ()) -> list[int]:
        """Decode a form code. If it ends in a stamp, that must be the stamp of these problems."""
        typed = _signs(code)
        signs, stamp = typed[: self._length], typed[self._length :]
        if len(typed) - self._length in (0, _STAMP_LENGTH) and set(typed) <= set(_ALPHABET):
            number = sum(_ALPHABET.index(sign) << 5 * n for n, sign in enumerate(reversed(signs)))
            indices: list[int] = []
            for size in reversed(self._sizes):
                number, index = divmod(number, size)
                indices.insert(0, index)
            if _signs(known := self.code(indices)) == signs:
                if stamp and _signs(with_stamp(known, verdicts)) != typed:
                    raise UsageError(Message("variants.stale-stamp", code=code[:40], known=known))
                return indices
        raise UsageError(Message("variants.no-such-form", code=code[:40]))

    def lacks_stamp(self, code: str) -> bool:
        return len(_signs(code)) == self._length


def with_stamp(code: str, verdicts: Iterable[Verdict]) -> str:
    """A form code as a sheet of these problems prints it: with a stamp of their models."""
    models = "|".join(_model(each.problem) for each in verdicts if code and each.problem)
    return code and f"{code}-{_base32(_digest(models), _STAMP_LENGTH)}"


def _model(problem: BuiltProblem) -> str:
    spec, memo = problem.spec, problem.setup.memo
    if "model text" not in memo:
        tables = spec.model_dump(by_alias=True, exclude_unset=True, exclude=UNSTAMPED)
        if "frame" in memo:
            tables["data"].update(file=None, rows=_digest(memo["frame"].to_csv(index=False)))
        for section, kind in problem.kind.files.items():
            if name := tables.get(section, {}).get("file"):
                tables[section]["file"] = checksum(problem.setup.folders.find(name, kind))
        text = json.dumps(tables, sort_keys=True, default=_decimal_text).replace(" ", "")
        memo["model text"] = text
    return str(memo["model text"])


def _decimal_text(number: Decimal) -> str:
    return fraction_text(exact(number)) if number.is_finite() else str(number)


def _base32(number: int, length: int) -> str:
    return "".join(_ALPHABET[number >> 5 * n & 31] for n in reversed(range(length)))


def _signs(code: str) -> str:
    return re.sub(r"[\s\-‐-―−]", "", normalize("NFKC", code)).upper().translate(_LOOKALIKES)


def _described(space: ParameterSpace) -> str:
    def values(name: str) -> str:
        if name in space.axes:
            return _axis_text(space.axes[name])
        if name in space.fixed:
            return value_text(space.fixed[name].value)
        return "".join(str(space.spec.params[name].value).split())

    return ";".join(f"{name}={values(name)}" for name in sorted(space.spec.params))


def _axis_text(axis: Axis) -> str:
    if isinstance(axis, Listed):
        return ",".join(value_text(choice.value) for choice in axis.choices)
    return f"{fraction_text(axis.start)}+{fraction_text(axis.step)}*{axis.size}"
