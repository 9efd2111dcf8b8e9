"""A question's `method`: the route that its author wants the solution to take."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from bayesspec.core.errors import KeyPath, SpecError, error, listing
from bayesspec.language import Message
from bayesspec.query.tree import Expr
from bayesspec.solve.model import Model
from bayesspec.solve.steps.deriver import Deriver, first_working
from bayesspec.solve.steps.step import Working
from bayesspec.spec.schema import Question

_CONDITION = "condition"
_MOST_SUGGESTED = 12


class Route(NamedTuple):
    """A method by name. `on` is what `{ condition = … }` names.

    The `question` may have more keys for it. A fault in one of them is placed at that key alone,
    such as `("order",)`.
    """

    name: str
    question: Question
    on: str = ""

    def __str__(self) -> str:
        return f'{{ {self.name} = "{self.on}" }}' if self.on else f'"{self.name}"'


# A kind's `ROUTES`: for each name, the derivers that take it. Where it does not apply there are
# none, or each raises `NoRoute`.
Routes = Mapping[str, Callable[[Any, Expr, Route], Sequence[Deriver]]]


def route_of(question: Question) -> Route:
    method = question.method
    if isinstance(method, str) and method != _CONDITION:
        return Route(method, question)
    on = method.get(_CONDITION) if isinstance(method, dict) and len(method) == 1 else None
    if not on or not isinstance(on, str):
        raise error("schema", Message("methods.form"), ("method",))
    return Route(_CONDITION, question, on)


def follow(routes: Routes, model: Model, query: Expr, route: Route) -> Working | None:
    derivers = routes[route.name](model, query, route) if route.name in routes else ()
    working = first_working(query, derivers)
    return working and replace(working, is_directed=True)


def check(routes: Routes, model: Model, query: Expr, question: Question, key: KeyPath) -> None:
    """Refuse a method that does not apply to the question at `key`, naming those that do."""
    try:
        route = route_of(question)
        if follow(routes, model, query, route):
            return
    except SpecError as failure:
        placed = (
            fault._replace(key=(*key, *(fault.key or ["method"]))) for fault in failure.faults
        )
        raise SpecError(*placed) from None
    others = list(_applicable(routes, model, query, question))
    remedy = (
        Message("methods.use", methods=listing(others, "or"))
        if others
        else Message("methods.remove")
    )
    message = Message("methods.does-not-apply", method=route, remedy=remedy)
    raise error("unsupported", message, (*key, "method"))


def _applicable(routes: Routes, model: Model, query: Expr, question: Question) -> Iterator[Route]:
    names = [*model.scope.names(), *model.binder.names.definitions][:_MOST_SUGGESTED]
    for name in routes:
        for on in names if name == _CONDITION else [""]:
            with suppress(SpecError):
                if follow(routes, model, query, route := Route(name, question, on)):
                    yield route
