"""Which parameters leave a problem's shape alone, so that it can be solved in terms of them.

Such a parameter is only added, multiplied, divided and compared, and only in probabilities,
answers and `require`. Whatever is in doubt is taken to change the shape.
"""

from collections.abc import Iterator

from bayesspec.check.verdicts import Verdict
from bayesspec.core.errors import SpecError
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Scope
from bayesspec.query.tree import Const, Expr, Measure, Op, children, walk
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.numbers import TrackedParams
from bayesspec.spec.parameter_space import inputs, varies, words
from bayesspec.spec.schema import Group, Joint

_OPERATORS = {
    *("+", "-", "*", "/", "neg", "sum", "abs", "min", "max", "if"),
    *("=", "!=", "<", "<=", ">", ">=", "in", "and", "or", "not"),
}
_MEASURES = {"P", "E", "Var", "Cov", "dist", "argmax", "independent"}


def open_parameters(base: Verdict) -> set[str]:
    """Those that vary. There are none unless every question is of a kind that formulas suit."""
    problem = base.problem
    assert problem
    spec = problem.spec
    if problem.kind.name != "chance" or spec.decision or spec.expect_error:
        return set()
    uses = _Uses(problem)
    sections: list[Group | Joint] = [*spec.group.values(), *spec.table.values()]
    for section in (*sections, *spec.joint.values()):
        is_formula = isinstance(section.p, str) and hasattr(section, "given")
        (uses.in_any_way if is_formula else uses.as_numbers)([section.p, section.counts])
        uses.as_sizes(section.model_dump(exclude={"p", "counts", "given", "of"}))
    uses.as_sizes([draw.model_dump(exclude={"given"}) for draw in spec.draw.values()])
    uses.as_numbers([each.value for each in spec.params.values() if not varies(each)])
    for text in spec.variants.require if spec.variants else ():
        uses.in_query(text, problem.model.scope)
    for verdict in (each for each in base.questions if each.solved):
        assert verdict.solved
        question, sort = verdict.question, verdict.solved.query.sort
        uses.in_query(question.ask, problem.model.scope)
        uses.in_any_way(question.suppose)
        uses.as_sizes(question.tolerance and question.tolerance.model_dump())
        for answer in (question.expect, *question.wrong):
            raw = answer.get("answer", answer) if isinstance(answer, dict) else answer
            if sort == "distribution" and isinstance(raw, str):
                return set()
            is_figure = sort in ("number", "distribution") and not isinstance(raw, list)
            (uses.as_numbers if is_figure else uses.in_any_way)(raw)
    varying = {name for name, parameter in spec.params.items() if varies(parameter)}
    return varying - inputs(uses.shaping, spec) if uses.is_rational else set()


class _Uses:
    """It gathers the parameters that are `shaping`, and whether each answer `is_rational`."""

    def __init__(self, problem: BuiltProblem) -> None:
        self._define = problem.spec.define
        # Each is an object of its own, by which it is known in a tree.
        self._params = {name: Const(*value) for name, value in problem.params.items()}
        self.shaping: set[str] = set()
        self.is_rational = True

    def in_any_way(self, raw: object) -> None:
        self.shaping.update(name for text in _texts(raw) for name in self._params if name in text)

    def as_sizes(self, raw: object) -> None:
        """One that is missed here does no harm, since a size that is a formula is an error."""
        for text in _texts(raw):
            self.shaping.update(words(text.replace("..", " "), self._params))

    def as_numbers(self, raw: object) -> None:
        for text in _texts(raw):
            try:
                self.in_query(text, None)
            except SpecError:
                self.shaping.update(words(text, self._params))

    def in_query(self, text: str, scope: Scope | None) -> None:
        params = TrackedParams(self._params)
        binder = Binder(scope or Scope({}), self._define if scope else {}, params)
        expr = binder.bind_text(text).expr
        present, shaping = set(map(id, walk(expr))), set(map(id, self._shaping_in(expr)))
        for name in params.read:
            if id(self._params[name]) not in present - shaping:
                self.shaping.add(name)

    def _shaping_in(self, expr: Expr) -> Iterator[Expr]:
        """The nodes that must be plain numbers, for all the rest to be a rational function."""
        inner = list(children(expr))
        if type(expr) is Op and expr.op in (*_OPERATORS, "^"):
            for operand in inner[:1] if expr.op == "^" else inner:
                yield from self._shaping_in(operand)
            inner = inner[1:] if expr.op == "^" else []
        elif type(expr) is Measure and expr.kind not in _MEASURES:
            self.is_rational = False
        for node in (node for part in inner for node in walk(part)):
            self.is_rational &= type(node) is not Measure
            yield node


def _texts(raw: object) -> Iterator[str]:
    if isinstance(raw, dict | list):
        for inner in raw.values() if isinstance(raw, dict) else raw:
            yield from _texts(inner)
    elif isinstance(raw, str):
        yield raw
