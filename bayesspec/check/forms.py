"""The order of variants, and their form codes.

Both are stored formats, set out in docs/variants.md: a sheet printed today must be made again by
every later release. So nothing here may change, or depend on `random` or `hash`.
"""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from math import prod
from typing import TypeVar
from unicodedata import normalize

from bayesspec.check.space import Axis, Listed, Space
from bayesspec.errors import UsageError
from bayesspec.values import fraction_text, value_text

T = TypeVar("T")

# Crockford's base 32 has no I, L, O or U, so what looks like a digit is one.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")
_LEAST_CHECKS = 2**20


def _digest(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest())


class Lots:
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


class Codes:
    """The form codes of a sheet that has one variant from each of these spaces."""

    def __init__(self, spaces: Sequence[Space]) -> None:
        self._sizes = [space.size for space in spaces]
        self._size = prod(self._sizes)
        self._length = -(-(self._size * _LEAST_CHECKS - 1).bit_length() // 5)
        self._described = "|".join(map(_described, spaces))

    def code(self, indices: Sequence[int]) -> str:
        index = 0
        for each, size in zip(indices, self._sizes, strict=True):
            index = index * size + each
        check = _digest(f"{self._described}:{index}") % (32**self._length // self._size)
        number = check * self._size + index
        signs = "".join(_ALPHABET[number >> 5 * n & 31] for n in reversed(range(self._length)))
        width = 3 if self._length % 3 == 0 or self._length % 4 == 1 else 4
        return "-".join(signs[at : at + width] for at in range(0, self._length, width))

    def indices(self, code: str) -> list[int]:
        signs = _signs(code)
        if len(signs) == self._length and set(signs) <= set(_ALPHABET):
            number = sum(_ALPHABET.index(sign) << 5 * n for n, sign in enumerate(reversed(signs)))
            indices: list[int] = []
            for size in reversed(self._sizes):
                number, index = divmod(number, size)
                indices.insert(0, index)
            if _signs(self.code(indices)) == signs:
                return indices
        raise UsageError(
            f"there is no form `{code[:40]}` here: it is mistyped, it is another problem's, or "
            "[params] has changed since it was printed; compare it with the sheet, and use the "
            "specs that the sheet was made from"
        )


def _signs(code: str) -> str:
    return re.sub(r"[\s\-‐-―−]", "", normalize("NFKC", code)).upper().translate(_LOOKALIKES)


def _described(space: Space) -> str:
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
