"""A spec with values for its parameters: the one way in to every kind of model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayesspec.core.errors import Faults, KeyPath, SpecError, error, nearest
from bayesspec.core.files import ReadableFolders
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import refined
from bayesspec.numbers.values import Value
from bayesspec.query.scope import Typed
from bayesspec.query.tree import Const, Expr
from bayesspec.solve.kinds import SETTINGS, Setup, kind_of
from bayesspec.solve.model import Model
from bayesspec.spec.fields import RawNumber
from bayesspec.spec.numbers import TrackedParams, read_params
from bayesspec.spec.schema import Question, Spec

if TYPE_CHECKING:
    from bayesspec.solve.steps.routes import Routes
    from bayesspec.solve.steps.step import Step, Working


class BuiltProblem:
    _supposed: "BuiltProblem | None" = None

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
        """`variant` changes parameters for the whole spec, and `suppose` for one question.

        >>> from bayesspec.spec.loader import loads
        >>> from pathlib import Path
        >>> source = loads('group.die.outcomes = "1..6"', Path("die.bayes.toml"))
        >>> problem = BuiltProblem(source.spec, source.folders)
        >>> query = problem.bind("P(die > 4)").expr
        >>> problem.answer(query), problem.explain(query).result.rule.key
        (Fraction(1, 3), 'methods.proportion')
        """
        self.spec, self.variant, self.suppose = spec, variant, suppose
        supposed, settings = _split(spec, suppose, key)
        raw = {name: parameter.value for name, parameter in spec.params.items()}
        keys = {name: (*key, "with", name) for name in supposed}
        self.params = TrackedParams(_params(spec, {**raw, **variant, **supposed}, keys))
        memo = {} if memo is None else memo
        self.setup = Setup(spec, folders, self.params, settings, assumed, key, memo)
        self.kind = kind_of(self.setup)
        self.model: Model = self.kind.part("solve.{}.build").build(self.setup)
        if spec.decision and not spec.unknowns:
            from bayesspec.solve.decision.losses import Losses

            self.model.add_part("decision", losses := Losses(self.setup, self.model), losses.table)
        _check_definitions(self.model)

    def supposing(
        self, suppose: Mapping[str, Any], assume: list[str], key: KeyPath = ()
    ) -> "BuiltProblem":
        """The problem under a question's `with` and `assume`."""
        if not suppose and not assume:
            return self
        setup = self.setup
        changes, assumed = {**self.suppose, **suppose}, (*setup.assumed, *assume)
        # Questions in a row often suppose the same. An assumption's faults have their own place.
        if not assume and self._supposed and repr(self._supposed.suppose) == repr(changes):
            return self._supposed
        problem = BuiltProblem(
            self.spec, setup.folders, self.variant, changes, assumed, key, setup.memo
        )
        self._supposed = None if assume else problem
        return problem

    def varied(self, variant: Mapping[str, RawNumber | Const]) -> "BuiltProblem":
        return BuiltProblem(self.spec, self.setup.folders, variant, memo=self.setup.memo)

    def bind(self, text: str) -> Typed:
        query = self.model.binder.query(text)
        self.model.admit(text, query.expr)
        return query

    def answer(self, query: Expr) -> Value:
        return refined(lambda: self.model.answer(query))

    def explain(
        self, query: Expr, question: Question | None = None, earlier: Sequence["Step"] = ()
    ) -> "Working":
        """The working, by the question's `method` if it has one, or else using `earlier` steps.

        `check_method` holds the base problem to it. A variant that it does not fit goes without.
        """
        from bayesspec.solve.steps import deriver, routes

        def working() -> "Working":
            found = None
            if question and question.method is not None and not self.spec.unknowns:
                found = routes.follow(self._routes(), self.model, query, routes.route_of(question))
            derivers = self.kind.part("solve.{}.steps").derivers
            return found or deriver.explain(query, derivers(self.model, query), earlier)

        return refined(working)

    def check_method(self, query: Expr, question: Question, key: KeyPath) -> None:
        if question.order is not None and question.method != "elimination":
            raise error("schema", Message("graph.order-alone"), (*key, "order"))
        if question.method is not None and not self.variant:
            from bayesspec.solve.steps import routes

            # With unknowns, the route is that of the problem at any one of their values.
            own: BuiltProblem = getattr(self.model, "example", self)
            tree = query if own is self else own.bind(question.ask).expr
            refined(lambda: routes.check(own._routes(), own.model, tree, question, key))

    def _routes(self) -> "Routes":
        return getattr(self.kind.part("solve.{}.steps"), "ROUTES", {})


def _params(
    spec: Spec, raw: Mapping[str, RawNumber | Const], keys: Mapping[str, KeyPath]
) -> dict[str, Const]:
    """One that is written in terms of an unknown has no value, and is left to the model."""
    if not raw or not spec.unknowns:
        return read_params(raw, keys) if raw else {}
    from bayesspec.solve.unknowns.declarations import numbers_among, with_letters

    return numbers_among(with_letters(spec, raw, keys))


def _split(
    spec: Spec, suppose: Mapping[str, Any], key: KeyPath
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A question's `with`, as parameters and as settings of the model."""
    allowed: tuple[str, ...]
    allowed = SETTINGS if spec.naive_bayes else ("variance",) if spec.data else ()
    allowed = ("start",) if spec.chain or spec.process else allowed
    if spec.evaluation and spec.evaluation.folds is not None:
        allowed = (*allowed, "folds")
    if spec.unknowns:
        allowed = (*allowed, *spec.unknowns.real, *spec.unknowns.whole)
    for name in suppose:
        if name not in spec.params and name not in allowed:
            remedy = nearest(name, [*spec.params, *allowed])
            message = Message("spec.not-a-setting", name=name, remedy=remedy)
            raise error("unknown-name", message, (*key, "with", name))
    params = {name: value for name, value in suppose.items() if name in spec.params}
    return params, {name: value for name, value in suppose.items() if name not in params}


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
