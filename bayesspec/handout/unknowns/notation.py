"""Any kind's notation and narrator, made to write formulas where they would write numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from typing import Any

from bayesspec.core.errors import Disagreement, SpecError
from bayesspec.document import numerals
from bayesspec.document.maths import Fenced, Grid, Maths, Sign, Words, row
from bayesspec.document.nodes import Block, Text
from bayesspec.document.plain_maths import formula
from bayesspec.handout.laws.algebra import AlgebraNotation, Leveled, is_short
from bayesspec.handout.narration import narrator_for
from bayesspec.handout.narration.letters import Letters
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.handout.narration.notation import ATOM, Notation, Values
from bayesspec.handout.narration.step_writer import StepWriter
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.closed.forms import letter, letters_of
from bayesspec.numbers.unknowns.cells import Point, sign_at
from bayesspec.numbers.unknowns.factors import released
from bayesspec.numbers.values import Scalar, Symbolic, is_open, open_sign
from bayesspec.query.tree import Const, Expr, Op, Symbol
from bayesspec.solve.kinds import LAWS
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Detail, Step, Working, in_order
from bayesspec.solve.unknowns.answers import OpenFormula
from bayesspec.solve.unknowns.spelling import NOWHERE, formula_tree
from bayesspec.spec.schema import Question

_LONGEST_IN_A_FORMULA = 10**8


@contextmanager
def if_possible() -> Iterator[None]:
    """A method or a figure that needs a number's digits cannot take a formula, and is left out."""
    try:
        yield
    except Disagreement:
        raise
    except (SpecError, TypeError, AttributeError, AssertionError):
        pass


class OpenNotation(AlgebraNotation):
    """`point` gives each unknown an ordinary value, at which a bracket is written positive."""

    point: Point = NOWHERE

    def __init__(self, problem: BuiltProblem, letters: Letters) -> None:
        self._has_laws = problem.kind is LAWS
        super(OpenNotation if self._has_laws else AlgebraNotation, self).__init__(problem, letters)
        self.decimal = self._has_laws and self.decimal
        self._levels: dict[Maths, int] = {}

    def numeral(self, number: Symbolic) -> numerals.Numeral | None:
        if not is_open(number) and (self._has_laws or not is_short(number)):
            return None
        maths, level = self._leveled(Const(number), {})
        self._levels[maths] = level
        return numerals.Numeral(maths, formula(maths))

    def state(self, value: Scalar) -> Maths:
        if type(value) is OpenFormula and not isinstance(value.tree, dict):
            return self._by_cases(value.tree) if value.tree[0] == "if" else self(value.tree)
        return self(Const(value)) if is_open(value) else super().state(value)

    def _product(self, args: tuple[Expr, ...], values: Values) -> Maths:
        """A letter times itself is its square."""
        first, *others = args
        is_letter = type(first) is Symbol or (type(first) is Const and is_open(first.value))
        if is_letter and first not in values and others == [first]:
            return self(Op("^", (first, Const(2))))
        return super()._product(args, values)

    def _by_cases(self, tree: Any) -> Maths:
        rows = []
        while tree[0] == "if":
            holds, then, tree = tree.args
            rows.append((row(self(then), Sign(",")), self.definition(holds)))
        rows.append((row(self(tree), Sign(",")), Words(self.say.plain("laws.elsewhere"))))
        return Fenced(Grid(tuple(rows), "ll"), "{", "")

    def _leveled(self, expr: Expr, values: Values) -> Leveled:
        if expr in values and values[expr] in self._levels:
            return values[expr], self._levels[values[expr]]
        if type(expr) is Op and expr.op == "-" and expr.args[1] == Const(0) and not values:
            return self._leveled(expr.args[0], values)
        is_plain = type(expr) is Const and expr not in values and not expr.written
        if is_plain and type(number := expr[0]) is Fraction:
            # A coefficient in an exact formula is never rounded.
            is_long = not numerals.numeral(number, self.decimal).exact
            if is_long and max(abs(number.numerator), number.denominator) < _LONGEST_IN_A_FORMULA:
                values = {expr: numerals.fraction_numeral(*number.as_integer_ratio()).maths}
                return Notation._leveled(self, expr, values)
        if type(expr) is Const and expr not in values and isinstance(expr.value, Symbolic):
            form = released(expr.value)
            names = letters_of(form)
            if all(type(name) is str for name in names) and (names or is_short(form)):
                if form in map(letter, names):
                    return self.name(*names), ATOM
                return self._leveled(formula_tree(form, self.point), values)
        return super()._leveled(expr, values)


class _Lenient:
    """A table or a figure that cannot hold formulas is left out."""

    def detail(self, detail: Detail) -> list[Block]:
        with if_possible():
            return super().detail(detail)  # type: ignore[misc,no-any-return]
        return []


@cache
def _opened(base: type[Narrator]) -> type[Narrator]:
    notation = type("Notation", (OpenNotation, base.notation_type), {})
    return type("OpenNarrator", (_Lenient, base), {"notation_type": notation})


@cache
def with_closed_forms(base: type[Narrator]) -> type[Narrator]:
    """A narrator that writes closed forms by itself, with no working of unknowns round it."""

    def spoken(method: Any) -> Any:
        def wrapped(self: Narrator, *args: Any) -> Any:
            with speaking(self.notation):
                return method(self, *args)

        return wrapped

    opened = _opened(base)
    methods = {name: spoken(getattr(opened, name)) for name in ("conclusion", "detail", "answer")}
    return type("ClosedNarrator", (opened,), methods)


def open_narrator(problem: BuiltProblem, telling: Telling, point: Point) -> Narrator:
    narrator = _opened(type(narrator_for(problem, telling)))(problem, telling)
    assert isinstance(narrator.notation, OpenNotation)
    narrator.notation.point = point
    return narrator


@contextmanager
def speaking(notation: Any, point: Point | None = None) -> Iterator[None]:
    """Within this block a formula has a numeral, and the sign that it has at a point."""
    shown = numerals.symbolic.set(notation.numeral)
    signed = open_sign.set(lambda number: _sign(number, point or notation.point))
    try:
        yield
    finally:
        numerals.symbolic.reset(shown)
        open_sign.reset(signed)


def _sign(number: Symbolic, point: Point) -> int:
    token = open_sign.set(None)
    try:
        return sign_at(released(number), point) or 0
    finally:
        open_sign.reset(token)


class InnerWriter(StepWriter):
    """Tells the workings of one of the problems. A question may have several, and cites none."""

    def __init__(self, narrator: Narrator, point: Point) -> None:
        """At the `point`, no formula is 0 by chance."""
        super().__init__(narrator)
        self._point = point
        self._question = ""
        self._earlier: list[Step] = []

    def worked(
        self, query: Expr, question: str, digits: int, asked: Question | None
    ) -> tuple[Working, list[Block]]:
        """`asked` is the question, if this is its answer and so takes its `method`."""
        self._question = question
        with speaking(self.narrator.notation, self._point):
            working = self.narrator.problem.explain(query, asked, self._earlier)
            is_known = working.result.rule.silent or query in self._found_in
            blocks = [] if is_known else self.steps(working, question, digits)
        self._earlier += in_order(working.result)
        return working, blocks

    def _citing(self, questions: list[str], lead: Text) -> Text:
        return super()._citing([q for q in questions if q != self._question], lead)
