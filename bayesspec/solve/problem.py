"""A spec with values for its parameters: the one way in to every kind of model."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from bayesspec.core.errors import Faults, KeyPath, SpecError, error, nearest
from bayesspec.core.files import ReadableFolders
from bayesspec.numbers.arithmetic import refined
from bayesspec.numbers.values import Value
from bayesspec.query.scope import Typed
from bayesspec.query.tree import Const, Expr
from bayesspec.solve.model import Model
from bayesspec.spec.numbers import TrackedParams, read_params
from bayesspec.spec.schema import RawNumber, Spec

if TYPE_CHECKING:
    from bayesspec.solve.steps.step import Working

SETTINGS = ("smoothing", "prior", "variance", "evidence")


class Setup(NamedTuple):
    """All that a model is built from.

    `settings` and `assumed` come from the `with` and `assume` of the question at `key`. Problems
    made from one spec share `memo`, where a model keeps what no parameter changes: a file read.
    """

    spec: Spec
    folders: ReadableFolders
    params: Mapping[str, Const]
    settings: Mapping[str, Any]
    assumed: tuple[str, ...]
    key: KeyPath
    memo: dict[object, Any]


class BuiltProblem:
    def __init__(
        self,
        spec: Spec,
        folders: ReadableFolders,
        variant: Mapping[str, RawNumber | Const] = {},
        suppose: Mapping[str, Any] = {},
        assumed: tuple[str, ...] = (),
        key: KeyPath = (),
        memo: dict[object, Any] | None = None,
    ) -> None:
        """`variant` changes parameters for the whole spec, and `suppose` for one question."""
        self.spec, self.variant, self.suppose = spec, variant, suppose
        supposed, settings = _split(spec, suppose, key)
        raw = {name: parameter.value for name, parameter in spec.params.items()}
        keys = {name: (*key, "with", name) for name in supposed}
        self.params = TrackedParams(
            read_params({**raw, **variant, **supposed}, keys) if raw else {}
        )
        memo = {} if memo is None else memo
        self.setup = Setup(spec, folders, self.params, settings, assumed, key, memo)
        self.model = _build(self.setup)
        _check_definitions(self.model)

    def supposing(
        self, suppose: Mapping[str, Any], assume: list[str], key: KeyPath = ()
    ) -> "BuiltProblem":
        """The problem under a question's `with` and `assume`."""
        if not suppose and not assume:
            return self
        setup = self.setup
        changes, assumed = {**self.suppose, **suppose}, (*setup.assumed, *assume)
        return BuiltProblem(
            self.spec, setup.folders, self.variant, changes, assumed, key, setup.memo
        )

    def varied(self, variant: Mapping[str, RawNumber | Const]) -> "BuiltProblem":
        return BuiltProblem(self.spec, self.setup.folders, variant, memo=self.setup.memo)

    def bind(self, text: str) -> Typed:
        return self.model.binder.query(text)

    def answer(self, query: Expr) -> Value:
        return refined(lambda: self.model.answer(query))

    def explain(self, query: Expr) -> "Working":
        return refined(lambda: self.model.explain(query))


def _split(
    spec: Spec, suppose: Mapping[str, Any], key: KeyPath
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A question's `with`, as parameters and as settings of the data."""
    allowed = SETTINGS if spec.naive_bayes else ("variance",) if spec.data else ()
    for name in suppose:
        if name not in spec.params and name not in allowed:
            remedy = nearest(name, [*spec.params, *allowed])
            message = f"`{name}` is neither a parameter nor a setting of this model; {remedy}"
            raise error("unknown-name", message, (*key, "with", name))
    params = {name: value for name, value in suppose.items() if name in spec.params}
    return params, {name: value for name, value in suppose.items() if name not in params}


def _build(setup: Setup) -> Model:
    spec = setup.spec
    chance = [name for name in ("group", "table", "draw", "network") if getattr(spec, name)]
    kinds = [*chance[:1], *(name for name in ("facts", "data") if getattr(spec, name))]
    if len(kinds) > 1:
        message = f"a spec holds one model, but this has [{kinds[0]}] and [{kinds[1]}]; split it"
        raise error("schema", message, (kinds[1],))
    if spec.naive_bayes and not spec.data:
        raise error("schema", "[naive_bayes] needs training data; add [data]", ("naive_bayes",))
    if setup.assumed and not spec.facts:
        message = (
            "`assume` adds to [facts], and this spec has none; use `with`, or `|` in the query"
        )
        raise error("schema", message, (*setup.key, "assume"))
    if not kinds and not spec.question:
        message = "this spec is empty; add a [group.NAME], [draw.NAME], [facts] or [data] section"
        raise error("schema", message)
    kind = "facts" if spec.facts else "data" if spec.data else "chance"
    model: Model = import_module(f"bayesspec.solve.{kind}.build").build(setup)
    return model


def _check_definitions(model: Model) -> None:
    faults = Faults()
    for name in model.binder.names.definitions:
        try:
            model.binder.names.definition(name)
        except SpecError as failure:
            faults.add(failure)
            if failure.faults[0].code == "too-large":
                break
    faults.raise_any()
