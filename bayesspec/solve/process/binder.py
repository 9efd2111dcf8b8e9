"""The words that a process adds to queries: indices, `steps`, `ever`, `time` and the like."""

from collections.abc import Collection, Mapping

from bayesspec.core import limits
from bayesspec.core.errors import KeyPath, SpecError
from bayesspec.language import Message
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import INFINITE, is_open
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import evaluate
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Scope, Sort, Typed
from bayesspec.query.sorts import bad_query, joined, require, single
from bayesspec.query.tree import (
    STEPS,
    Aggregate,
    Const,
    Expr,
    Measure,
    Timed,
    Var,
    children,
    leaves,
    names_in,
    rewrite,
    walk,
)
from bayesspec.solve.kinds import Setup
from bayesspec.solve.process.surroundings import Surroundings

_CALLS: Mapping[str, Sort] = {"ever": "event", "time": "number", "visits": "number"}


class TimedScope(Scope):
    def at_copy(self, expr: Expr, copy: int) -> Expr:
        def pick(node: Expr) -> Expr | None:
            if type(node) is Timed and node.kind == "each":
                return Timed("at", node.arg, Const(node.when.value + copy - 1))  # type: ignore[union-attr,operator]
            if type(node) is Var:
                return Scope.at_copy(self, node, copy)
            return node if type(node) in (Timed, Aggregate) else None

        return rewrite(expr, pick)


class ProcessBinder(Binder):
    def __init__(
        self,
        setup: Setup,
        around: Surroundings,
        values: Mapping[str, Typed],
        first: int,
        stops: bool,
    ) -> None:
        variables = {**around.network.scope.variables, **values}
        if not any("steps" in own for own in (variables, setup.spec.define, setup.params)):
            variables["steps"] = Typed(STEPS, "number", True)
        super().__init__(TimedScope(variables), setup.spec.define, setup.params)
        self.around, self.values, self.first, self.stops = around, values, first, stops

    def bind(self, node: Syntax) -> Typed:
        if node.kind == "index" and (typed := self._indexed(node)):
            return typed
        if node.kind == "call" and node.text in (*_CALLS, "stationary") and not self._is_own(node):
            return self._stationary(node) if node.text == "stationary" else self._over_time(node)
        return super().bind(node)

    def _is_own(self, call: Syntax) -> bool:
        """Whether this is a product with one of the spec's own names, such as `time(1 - p)`."""
        own = None if call.text in self.names.defining else self.names.declared(call.text, call.at)
        return own is not None and len(call.args) == 1 and own.sort == self.bind(call.args[0]).sort

    def is_current(self, expr: Expr) -> bool:
        """Whether it has a value at every time."""
        return STEPS in walk(expr) or bool(names_in(expr) & {*self.values, *self.around.emitted})

    def _current(self, node: Syntax) -> Typed:
        typed = single(self.bind(node), node.at)
        if any(type(part) is Timed and part != STEPS for part in walk(typed.expr)):
            raise bad_query(Message("process.nested-time"), node.at)
        return typed

    def _indexed(self, node: Syntax) -> Typed | None:
        base, *ends = node.args
        if base.kind not in ("word", "quoted", "group"):
            return None
        if base.text in self.around.fresh and not self.scope.variables[base.text].copies:
            raise bad_query(Message("process.asks-fresh", name=base.text), node.at)
        if base.kind != "group" and not self.names.meaning(base.text, base.at):
            return None
        if not self.is_current(self.bind(base).expr):
            return None
        typed = self._current(base)
        if len(ends) == 1:
            return typed._replace(
                expr=Timed("at", typed.expr, self._index(ends[0], self.first, True))
            )
        low = self._index(ends[0], self.first)
        high = self._index(ends[1], low.value)  # type: ignore[arg-type]
        copies = high.value - low.value + 1  # type: ignore[operator]
        if type(copies) is int and copies > limits.COPIES:
            raise limits.too_large(Message("spec.large-number"), limits.COPIES)
        return typed._replace(expr=Timed("each", typed.expr, low), copies=copies)  # type: ignore[arg-type]

    def _index(self, node: Syntax, least: int, may_be_endless: bool = False) -> Const:
        expr = self.bind_as("number", node).expr
        if leaves(expr):
            raise bad_query(Message("query.random-index"), node.at)
        index = evaluate(expr)
        if index is INFINITE and may_be_endless:
            return Const(INFINITE)
        if is_open(index):
            return Const(index)
        if type(index) is not int or (not is_open(least) and index < least):
            message = Message("process.bad-index", index=value_text(index), least=least)
            raise bad_query(message, node.at)
        if index > limits.LAST_INDEX:
            raise limits.too_large(Message("process.far-index"), limits.LAST_INDEX)
        return Const(index)

    def _over_time(self, call: Syntax) -> Typed:
        args, after = list(call.args), Const(0)
        last = args[-1] if len(args) > 1 else call
        if last.kind == "compare" and last.text == "=" and last.args[0].text == "after":
            after = self._index(args.pop().args[1], 0)
        if not args or args[-1].kind == "given" or (after.value and call.text == "visits"):
            raise bad_query(Message("process.call-form", name=call.text), call.at)
        events = [require(self._current(arg), "event", arg.at) for arg in args]
        event = joined("and", events, call.at)
        return Typed(Timed(call.text, event.expr, after), _CALLS[call.text], True)

    def _stationary(self, call: Syntax) -> Typed:
        """It is `dist`, or for an event `P`, of the chain in its stationary state."""
        if not call.args:
            raise bad_query(Message("process.call-form", name=call.text), call.at)
        asked = [arg for arg in call.args if arg.kind != "given"]
        sorts = {self._current(arg).sort for arg in asked}
        is_event = sorts == {"event"} and asked[0].text not in self.values
        typed = super().bind(call._replace(text="P" if is_event else "dist"))
        assert type(typed.expr) is Measure
        kind, (quantity,), given = typed.expr
        return typed._replace(expr=Measure(kind, (Timed("stationary", quantity),), given))

    def query(self, text: str) -> Typed:
        typed = super().query(text)
        self.vet(typed.expr, text)
        return typed

    def vet(self, query: Expr, text: str = "") -> None:
        """Refuse a fresh variable, and a final value where nothing stops."""
        for measure in (node for node in walk(query) if type(node) is Measure):
            parts = children(measure)
            if fresh := {name for part in parts for name in names_in(part)} & self.around.fresh:
                causes = (self.around.network.variables[name].parents for name in self.around.fresh)
                if any(map(self.is_current, [*parts, *(p for each in causes for p in each)])):
                    raise bad_query(Message("process.asks-fresh", name=min(fresh)), 0)
            if not self.stops and not is_stationary(measure):
                self._refuse_final_values(parts, text)

    def _refuse_final_values(self, parts: Collection[Expr], text: str) -> None:
        for leaf in (leaf for part in parts for leaf in leaves(part)):
            if type(leaf) is Aggregate:
                self._refuse_final_values([leaf.arg], text)
            elif leaf == STEPS:
                raise bad_query(Message("process.steps-need-until"), max(text.find("steps"), 0))
            elif type(leaf) is Var and self.is_current(leaf):
                message = Message("process.needs-index", name=leaf.name)
                raise bad_query(message, max(text.find(leaf.name), 0))

    def formula(self, typed: Typed, may_name: Collection[Expr], fresh: bool = False) -> Expr:
        """A formula of the model's own. It names only what is known when it is needed."""
        hidden = rewrite(single(typed, 0).expr, lambda node: Const(0) if node in may_name else None)
        if any(type(node) in (Timed, Measure) for node in walk(hidden)):
            raise bad_query(Message("process.not-in-model"), 0)
        for name in sorted(names_in(hidden) - (self.around.fresh if fresh else set())):
            if name in self.around.stepwise and not (fresh and name in self.around.emitted):
                raise bad_query(Message("process.not-yet-known", name=name), 0)
            raise bad_query(Message("process.given-or-fresh", name=name), 0)
        return typed.expr

    def read(
        self, text: str, sort: Sort, key: KeyPath, may_name: Collection[Expr], fresh: bool = False
    ) -> Expr:
        try:
            return self.formula(require(self.bind_text(text), sort, 0), may_name, fresh)
        except SpecError as failure:
            raise failure.at(key) from None


def is_stationary(measure: Measure) -> bool:
    return any(type(arg) is Timed and arg.kind == "stationary" for arg in measure.args)
