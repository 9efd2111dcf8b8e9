"""The model at given values of the unknowns, and the value of a tree on a region of them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.core.errors import SpecError
from bayesspec.language import Message
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import from_number, letter
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.rounding import terminating
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.unknowns import regions
from bayesspec.numbers.unknowns.factors import held, released
from bayesspec.numbers.unknowns.field import Field
from bayesspec.numbers.unknowns.regions import ValueRegion, Varies
from bayesspec.numbers.values import Exact, Real, Value, is_number, is_open
from bayesspec.query.measures import ALL_MEASURES, Definition
from bayesspec.query.tree import Const, Expr, Measure, Op, children, op, rewrite
from bayesspec.solve.kinds import LAWS, Setup, kind_of
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.unknowns import declarations, indices
from bayesspec.solve.unknowns.formulas import evaluated, unknowns_in, with_values
from bayesspec.spec.numbers import TrackedParams

T = TypeVar("T")
_WORK_OF_A_MODEL = 2000
# Where an event names a whole unknown with so few values, it is quicker to try each.
_FEW = 60
# These look at all the values left, where any other measure looks at one model.
OVER_VALUES = ("lower", "upper", "values", "maximize", "minimize")


def outer_measures(expr: Expr) -> list[Expr]:
    """The measures that a model answers, in order and with repeats."""
    if type(expr) is Measure and expr.kind not in OVER_VALUES:
        return [expr]
    return [each for child in children(expr) for each in outer_measures(child)]


@contextmanager
def one_job() -> Iterator[None]:
    """All the models that one condition or query needs share a budget, and one way to give up."""
    try:
        with Budget(limits.UNKNOWN_WORK).shared():
            yield
    except SpecError as failure:
        if failure.faults[0].text.key == "laws.unsolved":
            raise Unsolved(Message("unknowns.unsolved")) from None
        raise


class Instances:
    def __init__(self, setup: Setup) -> None:
        spec = setup.spec
        assert spec.unknowns
        self.setup, self.names = setup, declarations.names_of(spec)
        self.whole = frozenset(spec.unknowns.whole)
        raw = {name: parameter.value for name, parameter in spec.params.items()}
        self.params = TrackedParams(declarations.with_letters(spec, {**raw, **setup.params}))
        self.uses = declarations.uses(spec, self.params)
        self.sizes = declarations.sizes(spec, self.uses)
        self.spec = spec.model_copy(update={"unknowns": None})
        self.kind = kind_of(setup._replace(spec=self.spec, assumed=()))
        self.settings = {k: v for k, v in setup.settings.items() if k not in self.names}
        self.everywhere = ValueRegion({name: letter(name) for name in self.names}, self.whole)
        # Where a size is unknown, a measure's tree depends on it, so its text is bound anew.
        self.origins: dict[Expr, dict[tuple[str, int], None]] = {}
        self.params.read.clear()
        self.in_decimals = declarations.has_decimals(spec)

    def problem_at(self, values: Mapping[str, Real]) -> tuple[BuiltProblem, Callable[[Real], Real]]:
        """The problem with these values; and what makes a formula a number of its solver."""
        field = Field.holding(list(values.values()))
        is_rational = self.kind is not LAWS and field.is_plain

        def taken(form: Real) -> Real:
            form = substitute(form, values)  # type: ignore[arg-type]
            return field.element(form) if is_rational else held(form, self.whole)

        Budget().spend(_WORK_OF_A_MODEL)
        numbers = {name: self._written(taken(letter(name))) for name in self.names}
        setup, fixed = self.setup, dict(self.setup.params.items())
        problem = BuiltProblem(
            self.spec, setup.folders, fixed | numbers, self.settings, (), setup.key, setup.memo
        )
        self.params.read |= problem.params.read
        return problem, taken

    def _written(self, number: Real) -> Const:
        is_decimal = self.in_decimals and isinstance(number, Exact) and terminating(number)
        return Const(number, label_text(number) if is_decimal else "")

    def problem(self, region: ValueRegion) -> tuple[BuiltProblem, Callable[[Real], Real]]:
        if "problem" not in region.workspace:
            region.workspace["problem"] = self.problem_at(region.values)
        return region.workspace["problem"]  # type: ignore[no-any-return]

    def within(self, measure: Expr, problem: BuiltProblem, taken: Callable[[Real], Real]) -> Expr:
        """A measure as one of the problems has it."""
        if not self.sizes:
            return with_values(measure, taken)
        origins = self.origins.get(measure, ())
        trees = {outer_measures(problem.bind(text).expr)[n] for text, n in origins}
        if len(trees) != 1:
            raise Unsolved
        return trees.pop()

    def over(
        self, some: Iterable[ValueRegion], job: Callable[[ValueRegion], T]
    ) -> Iterator[tuple[ValueRegion, T]]:
        """What cannot be done in terms of a whole unknown is done for each of its values."""

        def attempt(region: ValueRegion) -> T:
            if region.free and region.size == 1:
                raise Varies(region.each(region.free[0]))
            try:
                return job(region)
            except SpecError as failure:
                is_hard = failure.faults[0].code in ("unsupported", "too-large")
                if is_hard and region.counts and region.count(region.free[0]) < math.inf:
                    raise Varies(region.each(region.free[0])) from None
                raise

        return regions.over(some, attempt)

    def value(self, expr: Expr, region: ValueRegion) -> Value:
        return evaluated(expr, region, lambda measure: self._measured(measure, region))

    def _measured(self, measure: Expr, region: ValueRegion) -> Value:
        if measure not in region.results:
            found = self._inherited(measure, region)
            region.results[measure] = self._solved(measure, region) if found is None else found
        return region.results[measure]  # type: ignore[no-any-return]

    @staticmethod
    def _inherited(measure: Expr, region: ValueRegion) -> Value | None:
        whole = region.parent
        while whole and measure not in whole.results:
            whole = whole.parent
        with suppress(ArithmeticError):
            if whole and is_number(value := whole.results[measure]):
                return region.of(from_number(value))
        return None

    def _solved(self, measure: Expr, region: ValueRegion) -> Value:
        assert type(measure) is Measure
        problem, taken = self.problem(region)
        index = region.free[0] if region.counts else ""
        is_indexed = self.kind.name == "process" and index in unknowns_in(measure)
        is_few = bool(index) and region.size <= _FEW and index in unknowns_in(measure)
        if is_few and not is_indexed and len(region.free) == 1:
            raise Varies(region.each(index))
        if is_indexed:
            return self._by_recurrence(measure, region)
        try:
            return self.asked(measure, problem, taken)
        except Unsolved:
            if index and self.kind is LAWS and region.size > indices.MOST_TERMS:
                return self._by_recurrence(measure, region)
            raise

    def asked(self, measure: Expr, problem: BuiltProblem, taken: Callable[[Real], Real]) -> Value:
        """The solver's value, with the unknowns as letters."""
        model: Any = problem.model
        tree = self.within(measure, problem, taken)
        is_finite = self.kind is not LAWS or model.is_finite(tree)
        tree = rewrite(tree, _by_order) if is_finite else tree
        assert type(tree) is Measure
        meaning = ALL_MEASURES[tree.kind].meaning
        if tree.kind in ("SD", "Corr") and isinstance(meaning, Definition):
            return evaluated(
                meaning.formula(tree), self.everywhere, lambda m: _released(model.answer(m))
            )
        return _released(model.exactly(tree) if self.kind is LAWS else problem.answer(tree))

    def _by_recurrence(self, measure: Measure, region: ValueRegion) -> Value:
        kind, args, given = measure
        if isinstance(meaning := ALL_MEASURES[kind].meaning, Definition):
            return self.value(meaning.formula(measure), region)
        if kind not in ("P", "E"):
            raise Unsolved
        if given:
            both = op("and", *args, given) if kind == "P" else op("if", given, *args, Const(0))
            ratio = op("/", Measure(kind, (both,)), Measure("P", (given,)))
            return self.value(ratio, region)
        name, problem = region.free[0], self.problem(region)[0]
        in_model = any(name in names for names in self.uses.values())

        def term(n: int) -> Value:
            values = {key: substitute(x, {name: n}) for key, x in region.values.items()}
            if in_model:
                return self.asked(measure, *self.problem_at(values))
            taken = self.problem(region)[1]
            return self.asked(
                measure, problem, lambda x: taken(substitute(region.of(x), {name: n}))
            )

        return indices.nth_term(measure, region, problem.model, term)


def _released(value: Any) -> Value:
    if isinstance(value, dict):
        return cast(Value, {_released(state): _released(p) for state, p in value.items()})
    return from_number(released(value)) if is_number(value) else cast(Value, value)


def _by_order(node: Expr) -> Expr | None:
    """A table would look up `X = k` among its states, and never ask what k may be."""
    if type(node) is not Op or node.op not in ("=", "!=", "in"):
        return None
    subject, *options = node.args
    if not any(type(option) is Const and is_open(option.value) for option in options):
        return None
    tests = [op("and", op("<=", subject, x), op(">=", subject, x)) for x in options]
    holds = tests[0] if len(tests) == 1 else op("or", *tests)
    return op("not", holds) if node.op == "!=" else holds
