"""From `[unknowns]` to the values that are left: by the plain bounds, the model, and the rest."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, cast

from bayesspec.core.errors import Fault, Faults, KeyPath, SpecError, distinct, error, listing
from bayesspec.language import Message
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.unknowns.regions import ValueRegion, Varies
from bayesspec.numbers.values import Value, is_open
from bayesspec.query.binder import Binder
from bayesspec.query.names import Names
from bayesspec.query.scope import Scope, Typed
from bayesspec.query.sorts import require
from bayesspec.query.tree import Expr, Var, leaves
from bayesspec.solve.kinds import Setup
from bayesspec.solve.laws.formulas import is_whole
from bayesspec.solve.laws.spelling import exact_text
from bayesspec.solve.model import BrokenModel
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.unknowns.cases import Instances, one_job
from bayesspec.solve.unknowns.model import Narrowing, UnknownsModel
from bayesspec.spec.numbers import TrackedParams

# A model can have these faults at some values of the unknowns and not at others.
_OF_VALUES = ("bad-probability", "not-a-partition", "schema")
# With this in its memo, a problem is built although no value is left, so that it can be explained.
LENIENT = "unknowns-lenient"


def build(setup: Setup) -> UnknownsModel:
    """The questions of one problem share what `known` leaves."""
    shared = {k: v for k, v in setup.settings.items() if k == "start"}
    key = repr((dict(setup.params.items()), shared)), id(setup.spec)
    if setup.memo.get("unknowns", (None,))[0] != key:
        setup.memo["unknowns"] = key, _known(setup)
    model: UnknownsModel = setup.memo["unknowns"][1]
    cast(TrackedParams, setup.params).read = model.cases.params.read
    texts: dict[KeyPath, str] = {
        (*setup.key, "with", name): f"{name} = {value}"
        for name, value in setup.settings.items()
        if name in model.cases.names
    }
    texts |= {(*setup.key, "assume", n): text for n, text in enumerate(setup.assumed)}
    return _narrowed(model, texts, is_assumed=True)


def _known(setup: Setup) -> UnknownsModel:
    assert setup.spec.unknowns
    cases = Instances(setup)
    if cases.kind.name in ("data", "graph", "facts"):
        raise error("unsupported", Message("unknowns.kind", section=cases.kind.name), ("unknowns",))
    texts: dict[KeyPath, str] = {
        ("unknowns", "known", n): text for n, text in enumerate(setup.spec.unknowns.known)
    }
    model = UnknownsModel(cases, [], Binder(Scope({}), setup.spec.define, cases.params), None)
    plain = {key: text for key, text in texts.items() if _is_plain(text, model.binder)}
    model = _valid(_narrowed(model, plain))
    if not model.regions:
        return model
    try:
        return _narrowed(model, {key: text for key, text in texts.items() if key not in plain})
    except SpecError as failure:
        broken = BrokenModel(*failure.faults)
        broken.binder = model.binder
        raise broken from None


def _is_plain(text: str, binder: Binder) -> bool:
    """Whether it is about the unknowns alone."""
    try:
        return not leaves(binder.bind_text(text).expr)
    except SpecError:
        return False


def _narrowed(
    model: UnknownsModel, texts: dict[KeyPath, str], is_assumed: bool = False
) -> UnknownsModel:
    claims: dict[KeyPath, Expr] = {}
    faults = Faults()
    for key, text in texts.items():
        try:
            claims[key] = require(model.binder.query(text), "event", 0).expr
            model.admit(text, claims[key])
        except SpecError as failure:
            faults.add(failure, key)
    faults.raise_any()
    for key, claim in claims.items():
        try:
            model = model.narrowed(claim, is_assumed)
        except SpecError as failure:
            raise failure.at(key) from None
        if not model.regions:
            return _none_left(model, Message("unknowns.fails", text=texts[key]), key)
    return model


def _none_left(model: UnknownsModel, why: Message, key: KeyPath) -> UnknownsModel:
    if LENIENT in model.cases.setup.memo:
        return model
    message = Message("unknowns.none-left", names=listing(model.cases.names), why=why)
    raise error("inconsistent-facts", message, key, no_value=True)


def _valid(model: UnknownsModel) -> UnknownsModel:
    cases, kept = model.cases, []
    faults: list[tuple[ValueRegion, Fault]] = []

    def faults_at(region: ValueRegion) -> Sequence[Fault]:
        _settle_wholes(cases, region)
        try:
            cases.problem(region)
        except SpecError as failure:
            if own := [fault for fault in failure.faults if not _is_of_values(cases, fault)]:
                raise SpecError(*own) from None
            return failure.faults
        return ()

    try:
        with one_job():
            for region, found in cases.over(model.regions, faults_at):
                faults += [(region, fault) for fault in found]
                kept += [] if found else [region]
    except SpecError as failure:
        raise failure.at(("unknowns",)) from None
    stages = [*model.stages, Narrowing(None, model.regions, kept, faults=faults)]
    if not kept:
        every = distinct(fault for _, fault in faults)
        if len(every) == 1 and every[0].code == "schema":
            raise SpecError(*every)
        model = UnknownsModel(cases, stages, model.binder, None)
        return _none_left(
            model, Message("unknowns.invalid"), every[0].key if every else ("unknowns",)
        )
    example = _example(cases, kept)
    return UnknownsModel(cases, stages, _binder(cases, example), example)


def _is_of_values(cases: Instances, fault: Fault) -> bool:
    section = fault.key[: 1 if fault.key[:1] == ("process",) else 2]
    return fault.code in _OF_VALUES and any(key[: len(section)] == section for key in cases.uses)


def _settle_wholes(cases: Instances, region: ValueRegion) -> None:
    """Try each value of a size, and of all but one of the other whole unknowns."""
    free = [name for name in region.free if name in cases.whole]
    fixed = [region.values[name] for name in cases.whole]
    sizes = [name for name in cases.sizes if is_open(region.values[name])]
    if not sizes and len(free) < 2 and all(is_whole(value, cases.whole) for value in fixed):
        return
    wanted = [n for n in free if not sizes or any(n in region.values[s].letters for s in sizes)]  # type: ignore[union-attr]
    if bounded := [name for name in wanted if region.count(name) < math.inf]:
        raise Varies(region.each(min(bounded, key=region.count)))
    if sizes:
        message = Message("unknowns.unbounded-size", name=sizes[0])
        raise error("schema", message, cases.sizes[sizes[0]])
    message = Message("unknowns.unbounded-wholes", names=listing(sorted(cases.whole)))
    raise error("unsupported", message, ("unknowns", "whole"))


def _example(cases: Instances, regions: Sequence[ValueRegion]) -> BuiltProblem:
    """The problem at ordinary values, and at the largest size."""
    region = max(reversed(regions), key=lambda r: (len(r.free), [r.values[s] for s in cases.sizes]))
    point: Any = region.point
    return cases.problem_at({n: substitute(x, point) for n, x in region.values.items()})[0]


class _Size(int):
    """An example's number of copies, which a solution writes as its author did: `n`."""

    text: str

    def __new__(cls, number: int, text: str = "") -> "_Size":
        size = super().__new__(cls, number)
        size.text = text.replace("*", "").replace(" ", "").replace("-", "−")
        return size

    def __str__(self) -> str:
        return self.text

    def __format__(self, spec: str) -> str:
        return self.text


class _OpenScope(Scope):
    """The names of a model whose size is unknown. Its trees are read, and never solved."""

    def __init__(self, cases: Instances, example: BuiltProblem) -> None:
        self._scope, self._values = example.model.scope, example.params
        super().__init__(dict(self._scope.variables))
        for key in (key for key in cases.uses if key[-1] in ("repeat", "take")):
            text = getattr(getattr(cases.spec, str(key[0]))[key[1]], str(key[-1]))
            for word, typed in self.variables.items():
                if word.partition(".")[0] == key[1] and typed.copies:
                    self.variables[word] = typed._replace(copies=_Size(typed.copies, text))

    def indexed(self, name: str, typed: Typed, ends: Sequence[Value]) -> Typed:
        values: Any = {key: number.value for key, number in self._values.items()}
        numbers = [substitute(end, values) if is_open(end) else end for end in ends]
        found = self._scope.indexed(name, typed, numbers)
        if len(ends) == 1 and is_open(ends[0]) and type(found.expr) is Var:
            number = _Size(found.expr.copy, exact_text(ends[0]))
            return found._replace(expr=found.expr._replace(copy=number))
        if any(map(is_open, ends)) and type(found.expr) is Var and (stretch := found.expr.stretch):
            written = list(map(_Size, (stretch[0], stretch[-1]), map(exact_text, ends)))
            self.written_ends = {**self.written_ends, stretch: written}
            return found._replace(copies=_Size(found.copies, exact_text(ends[1] - ends[0] + 1)))  # type: ignore[operator]
        return found

    def own_things(self, var: Var) -> Any:
        return self._scope.own_things(var)


def _binder(cases: Instances, example: BuiltProblem) -> Binder:
    """The example's, but with letters for the unknowns."""
    binder = copy(example.model.binder)
    if cases.sizes and cases.kind.name != "process":
        binder.scope = _OpenScope(cases, example)
    binder.names = Names(binder.scope, cases.spec.define, cases.params, binder.bind_text)
    return binder
