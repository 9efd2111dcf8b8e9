"""A spec's `require`: which combinations of its parameters are variants."""

from collections.abc import Iterator, Mapping

from bayesspec.core.errors import Faults, KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import refined
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import evaluate
from bayesspec.query.parser import Syntax, parse
from bayesspec.query.scope import Scope
from bayesspec.query.tree import Const, Expr, leaves
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.numbers import Params, read_params
from bayesspec.spec.parameter_space import ParameterSpace

Condition = tuple[KeyPath, Syntax]
KEY = ("variants", "require")
_NO_VARIABLES = Scope({})


class Requirements:
    """Conditions on the parameters alone are `plain`: they can rule out an invalid problem."""

    def __init__(self, base: BuiltProblem) -> None:
        self.spec, self.space = base.spec, ParameterSpace(base.spec, base.params)
        self.texts = base.spec.variants.require if base.spec.variants else []
        self.plain: list[Condition] = []
        self.modelled: list[Condition] = []
        faults = Faults()
        for n, text in enumerate(self.texts):
            try:
                if base.bind(text).sort != "event":
                    raise error("bad-query", Message("spec.requirement"))
            except SpecError as failure:
                faults.add(failure, (*KEY, n))
                continue
            for part in _parts(parse(text)):
                kind = self.plain if self._is_plain(part, base.params) else self.modelled
                kind.append(((*KEY, n), part))
        faults.raise_any()

    def _is_plain(self, part: Syntax, params: Params) -> bool:
        try:
            return not leaves(Binder(_NO_VARIABLES, self.spec.define, params).bind(part).expr)
        except SpecError:
            return False

    def allow_values(self, values: Mapping[str, Const]) -> bool:
        """A condition in error is passed over, for `allow_problem` to report."""
        if not self.plain:
            return True
        binder = Binder(_NO_VARIABLES, self.spec.define, self._params(values))
        for _, part in self.plain:
            try:
                if not _is_true(binder.bind(part).expr):
                    return False
            except SpecError:
                continue
        return True

    def _params(self, values: Mapping[str, Const]) -> Params:
        known = {**self.space.fixed, **values}
        if len(known) == len(self.spec.params):
            return known
        try:
            return read_params({**{n: p.value for n, p in self.spec.params.items()}, **known}, {})
        except SpecError:
            return known

    def allow_problem(self, problem: BuiltProblem) -> bool:
        for key, part in (*self.plain, *self.modelled):
            try:
                if problem.answer(problem.model.binder.bind(part).expr) is not True:
                    return False
            except SpecError as failure:
                raise failure.at(key) from None
        return True


def _is_true(claim: Expr) -> bool:
    return refined(lambda: evaluate(claim)) is True


def _parts(node: Syntax) -> Iterator[Syntax]:
    if node.kind == "and":
        for arg in node.args:
            yield from _parts(arg)
    else:
        yield node
