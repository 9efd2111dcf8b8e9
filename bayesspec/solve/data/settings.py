"""The conventions of a model of data, from `[naive_bayes]` and a question's `with`."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from bayesspec.core.errors import KeyPath, error, listing, nearest
from bayesspec.datasets.cells import state_of
from bayesspec.datasets.columns import Column
from bayesspec.datasets.dataset import Dataset
from bayesspec.language import Message
from bayesspec.numbers import arithmetic
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import Exact, Label, rational, truth
from bayesspec.query.tree import Const
from bayesspec.solve.kinds import SETTINGS, Setup
from bayesspec.spec.numbers import Params, read_exact, read_number

_CHOICES = {
    "prior": ("frequency", "smoothed", "uniform"),
    "variance": ("sample", "population"),
    "evidence": ("total", "marginals"),
}
_REST = ("rest", "其余")


class Smoothing(NamedTuple):
    """Its `size` is α, added to every count; or the m of an m-estimate, with any prior `p`."""

    size: Const = Const(0)
    is_m: bool = False
    p: Const | None = None

    def __bool__(self) -> bool:
        return self.size.value != 0

    def added(self, values: int) -> tuple[Exact, Exact]:
        """What is added to the count of one of so many values, and to the count of them all."""
        size = rational(self.size.value)
        if not self.is_m:
            return size, size * values
        return size * (rational(self.p.value) if self.p else Fraction(1, values or 1)), size


class Settings(NamedTuple):
    smoothing: Smoothing = Smoothing()
    prior: str | Mapping[Label, Const] = "frequency"
    variance: str = "sample"
    evidence: str = "total"


def target_of(table: Dataset) -> Column:
    return next(column for column in table.columns.values() if column.role == "class")


def read_settings(setup: Setup, table: Dataset) -> Settings:
    settings, model = Settings(), setup.spec.naive_bayes
    raw = {name: getattr(model, name) for name in SETTINGS} if model else {}
    raw |= {name: setup.settings[name] for name in SETTINGS if name in setup.settings}
    for name, value in raw.items():
        key = (*setup.key, "with", name) if name in setup.settings else ("naive_bayes", name)
        if name == "smoothing":
            settings = settings._replace(smoothing=_smoothing(value, setup.params, key))
        elif name == "prior" and isinstance(value, dict):
            settings = settings._replace(prior=_priors(value, target_of(table), setup.params, key))
        elif value in _CHOICES[name]:
            settings = settings._replace(**{name: value})
        else:
            choices = listing(_CHOICES[name], "or")
            choices = Message("data.or-table", choices=choices) if name == "prior" else choices
            raise error(
                "schema", Message("data.bad-setting", name=name, value=value, choices=choices), key
            )
    return settings


def _smoothing(raw: Any, params: Params, key: KeyPath) -> Smoothing:
    def size(number: Any, place: KeyPath) -> Const:
        if read_exact(number, params, place) < 0:
            raise error("schema", Message("data.negative-smoothing"), place)
        return read_number(number, params)

    if not isinstance(raw, dict):
        return Smoothing(size(raw, key))
    if raw.keys() - {"p"} != {"m"}:
        raise error("schema", Message("data.m-form"), key)
    if "p" in raw and not 0 <= (p := read_exact(raw["p"], params, (*key, "p"))) <= 1:
        raise error("bad-probability", Message("data.bad-prior", p=label_text(p)), (*key, "p"))
    prior = read_number(raw["p"], params) if "p" in raw else None
    return Smoothing(size(raw["m"], (*key, "m")), True, prior)


def _priors(
    raw: Mapping[str, Any], target: Column, params: Params, key: KeyPath
) -> dict[Label, Const]:
    written = _by_class(raw, target, key)
    rest = [state for state, word in written.items() if raw[word] in _REST]
    if len(rest) > 1:
        raise error("schema", Message("data.one-rest"), (*key, written[rest[1]]))
    priors: dict[Label, Const] = {}
    total: Exact = 0
    for state, word in written.items():
        if state not in rest:
            priors[state] = read_number(raw[word], params, (*key, word))
            if not 0 <= (p := read_exact(raw[word], params, (*key, word))) <= 1:
                message = Message("data.bad-prior", p=label_text(p))
                raise error("bad-probability", message, (*key, word), number=priors[state])
            total += p
    if total > 1 or (total < 1 and not rest):
        message = Message("data.priors-sum", total=label_text(total))
        raise error("not-a-partition", message, key, terms=priors, total=total)
    for state in rest:
        is_decimal = any("." in p.written or "%" in p.written for p in priors.values())
        left = arithmetic.subtract(1, total)
        priors[state] = Const(left, label_text(left) if is_decimal else value_text(left))
    return priors


def _by_class(raw: Mapping[str, Any], target: Column, key: KeyPath) -> dict[Label, str]:
    written: dict[Label, str] = {}
    for word in raw:
        state = truth(word) if target.sort == "event" else state_of(word)
        if state is None or state not in target.states:
            remedy = nearest(word, map(label_text, target.states))
            message = Message("data.no-such-class", word=word, remedy=remedy)
            raise error("unknown-name", message, (*key, word))
        if written.setdefault(state, word) != word:
            raise error("schema", Message("data.prior-twice", word=word), (*key, word))
    if absent := [label_text(state) for state in target.states if state not in written]:
        raise error("missing-row", Message("data.no-prior", absent=listing(absent)), key)
    return written
