"""The combinations of values that a spec's `[params]` allow, numbered from 0."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.rounding import terminating
from bayesspec.numbers.spelling import fraction_text, label_text
from bayesspec.numbers.values import Exact
from bayesspec.query.products import words_of
from bayesspec.query.tree import Const
from bayesspec.spec.fields import RawNumber
from bayesspec.spec.numbers import Params, read_exact, read_number
from bayesspec.spec.schema import Parameter, Spec


class Listed(NamedTuple):
    """A parameter's `choices`: each value once, smallest first."""

    choices: Sequence[Const]

    @property
    def size(self) -> int:
        return len(self.choices)

    def at(self, position: int) -> Const:
        return self.choices[position]


class Stepped(NamedTuple):
    """A parameter's range. `style` is how its author writes it: "%", "/" or "."."""

    start: Exact
    step: Exact
    size: int
    style: str

    @lru_cache(maxsize=4096)  # noqa: B019 (a range is a few numbers, and the cache is bounded)
    def at(self, position: int) -> Const:
        value = self.start + position * self.step
        value = value.numerator if value.denominator == 1 else value
        if self.style == "%" and terminating(value) is not None:
            return Const(value, f"{label_text(value * 100)}%")
        return Const(value, fraction_text(value) if self.style == "/" else label_text(value))


Axis = Listed | Stepped


class ParameterSpace:
    """Axes are in the order of their names, and the last changes fastest."""

    def __init__(self, spec: Spec, params: Params) -> None:
        self.spec = spec
        varying = {name for name, parameter in spec.params.items() if varies(parameter)}
        self.sources = {name: inputs([name], spec) & varying for name in spec.params}
        self.fixed = {name: params[name] for name in params if not self.sources[name]}
        self.axes: dict[str, Axis] = {}
        faults = Faults()
        for name in sorted(varying):
            try:
                self.axes[name] = self._axis(spec.params[name], ("params", name))
            except SpecError as failure:
                faults.add(failure, ("params", name))
        faults.raise_any()
        self.size = prod(axis.size for axis in self.axes.values())
        if self.size > 10**limits.COMBINATION_DIGITS:
            what = Message("spec.combinations")
            raise limits.too_large(what, limits.COMBINATION_DIGITS).at(("params",))

    def at(self, index: int) -> dict[str, Const]:
        """The values of the parameters that vary, in the file's order."""
        values = {}
        for name, axis in reversed(self.axes.items()):
            index, position = divmod(index, axis.size)
            values[name] = axis.at(position)
        return {name: values[name] for name in self.spec.params if name in values}

    def _axis(self, parameter: Parameter, key: KeyPath) -> Axis:
        if parameter.choices is None:
            return self._range(parameter, key)
        if (parameter.start, parameter.to, parameter.step) != (None, None, None):
            raise error("schema", Message("spec.choices-and-range"))
        if not parameter.choices:
            raise error("schema", Message("spec.empty-choices"), (*key, "choices"))
        found: dict[Exact, Const] = {}
        for n, raw in enumerate(parameter.choices):
            value = self._number(raw, (*key, "choices", n))
            found.setdefault(value, read_number(raw, self.fixed))
        return Listed([found[value] for value in sorted(found)])

    def _range(self, parameter: Parameter, key: KeyPath) -> Stepped:
        if parameter.start is None or parameter.to is None:
            raise error("schema", Message("spec.range-keys"))
        start = self._number(parameter.start, (*key, "from"))
        end = self._number(parameter.to, (*key, "to"))
        if parameter.step is None and not all(
            type(raw) is int for raw in (parameter.value, parameter.start, parameter.to)
        ):
            raise error("schema", Message("spec.needs-step"))
        step = 1 if parameter.step is None else self._number(parameter.step, (*key, "step"))
        if step <= 0:
            raise error("schema", Message("spec.positive-step"), (*key, "step"))
        if end < start:
            raise error("schema", Message("spec.range-order"), (*key, "to"))
        written = f"{parameter.start} {parameter.step}"
        style = next((sign for sign in "%/" if sign in written), ".")
        return Stepped(start, step, Fraction(end - start) // step + 1, style)

    def _number(self, raw: RawNumber, key: KeyPath) -> Exact:
        for word in words(raw, self.sources):
            if self.sources.get(word):
                raise error("schema", Message("spec.varying-range", word=word), key)
        return read_exact(raw, self.fixed, key)


def varies(parameter: Parameter) -> bool:
    return (parameter.choices, parameter.start, parameter.to, parameter.step) != (None,) * 4


def words(raw: RawNumber, known: Collection[str]) -> list[str]:
    """The words of some arithmetic. Whoever reads it as a number reports its faults."""
    with suppress(SpecError):
        return words_of(raw, known) if isinstance(raw, str) else []
    return []


def inputs(names: Iterable[str], spec: Spec) -> set[str]:
    """These parameters, and all that they are computed from."""
    seen, pending = set(), list(names)
    while pending:
        if (word := pending.pop()) in spec.params and word not in seen:
            seen.add(word)
            pending += (
                [] if varies(spec.params[word]) else words(spec.params[word].value, spec.params)
            )
    return seen
