"""Answers to a problem with unknowns: formulas in them, and lists of their values."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any, cast

from bayesspec.check.answers import AnswerReader, WrittenNumber, written
from bayesspec.check.descriptions import plain_symbol
from bayesspec.core.errors import KeyPath, error
from bayesspec.language import Message
from bayesspec.numbers.closed.forms import from_number
from bayesspec.numbers.closed.functions import exp
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.unknowns.cells import Point
from bayesspec.numbers.unknowns.regions import over
from bayesspec.numbers.values import UNDEFINED, EndlessDistribution, Tie, Value, is_number, label
from bayesspec.query.products import words_of
from bayesspec.query.scope import Typed
from bayesspec.query.tree import Const, Expr, leaves
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.unknowns.answers import OpenFormula, Piece
from bayesspec.solve.unknowns.formulas import evaluated, unknowns_in
from bayesspec.solve.unknowns.model import UnknownsModel
from bayesspec.spec.numbers import arithmetic
from bayesspec.spec.schema import Tolerance

_WORDS = ("undefined", "undetermined", "infinite", "-infinite", "true", "false")
_TEX = (
    (r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\(?:cdot|times)", "*"),
    (r"\\(?:left|right)|\\(?=[a-z])", ""),
    (r"(?<=[^\W\d_])_\{?(\d+)\}?", r"\1"),
    (r"\{([^{}]*)\}", r"(\1)"),
)


class WrittenFormula:
    """It matches a formula that it equals on all the values left.

    With the `pieces` of those values, it also matches a number that it gives on each.
    """

    def __init__(self, tree: Expr, pieces: Sequence[Piece] = ()) -> None:
        self.tree, self.pieces = tree, pieces

    def __eq__(self, other: object) -> bool:
        return type(other) is WrittenFormula and bool(self.pieces) and other(self.as_value())

    __hash__ = None  # type: ignore[assignment]

    def as_value(self) -> OpenFormula:
        own = over((region.copy() for region, _ in self.pieces), partial(evaluated, self.tree))
        return OpenFormula(self.tree, [piece for piece in own if is_number(piece[1])])

    def difference(self, value: Value) -> tuple[Point, Value, Value] | None:
        if type(value) is OpenFormula and not isinstance(value.tree, dict):
            return value.difference(self.tree)
        return None

    def __call__(self, value: Value) -> bool:
        if type(value) is OpenFormula:
            return not isinstance(value.tree, dict) and not self.difference(value)
        if not self.pieces or not is_number(value):
            return False
        constant = [(region, from_number(value)) for region, _ in self.pieces]
        return not OpenFormula(Const(value), constant).difference(self.tree)


class FormulaReader(AnswerReader):
    def __init__(
        self,
        solved: tuple[BuiltProblem, Typed, Value],
        tolerance: Tolerance | None,
        by_student: bool,
    ) -> None:
        """A student has not seen the parameters' names, and may write θ for `theta`."""
        problem, query, self.value = solved
        params = {} if by_student else problem.params
        is_law = isinstance(self.value, EndlessDistribution) and type(self.value) is not OpenFormula
        super().__init__(query.sort, params, tolerance, query.states, by_student, is_law)
        self.model, self.query = cast(UnknownsModel, problem.model), query.expr
        cases = self.model.cases
        self.letters = {n: cases.params[n] for n in cases.names} if by_student else cases.params
        self.spellings = {"e": Const(exp(1))}
        for name in cases.names:
            described = problem.spec.describe.get(name)
            for symbol in filter(
                None, map(plain_symbol, [name, described.symbol if described else ""])
            ):
                self.spellings[symbol] = cases.params[name]

    def is_formula(self, text: str) -> bool:
        """Whether it names an unknown, or an answer to this question must."""
        names = {**self.spellings, **self.letters}
        named = (names[word] for word in words_of(_plain(text), names) if word in names)
        return type(self.value) is OpenFormula or any(map(unknowns_in, named))

    def _tree(self, raw: object) -> Expr:
        if not isinstance(raw, str | int | Decimal):
            raise error("schema", Message("spec.not-an-answer"))
        text = _plain(written(raw))
        tree = arithmetic(text, {**self.spellings, **self.letters})
        if leaves(tree):
            raise error("schema", Message("spec.no-value", text=text))
        self._named |= any(word in self.params for word in words_of(text, self.params))
        return tree

    def _meaning(self, raw: object, key: KeyPath) -> object:
        value = self.value
        is_word = written(raw).strip().lower() in _WORDS
        is_listed = isinstance(raw, list) or (isinstance(value, Tie) and not isinstance(raw, dict))
        if self.sort == "number" and is_listed and not is_word:
            return self._values(raw if isinstance(raw, list) else [raw], key)
        if (
            isinstance(raw, dict)
            and not self.endless
            and any(self.is_formula(written(p)) for p in raw.values())
        ):
            return self._table(raw)
        if (
            self.sort != "number"
            or isinstance(raw, dict)
            or is_word
            or not self.is_formula(written(raw))
        ):
            return super()._meaning(raw, key)
        return WrittenFormula(self._tree(raw), self._pieces())

    def _pieces(self) -> Sequence[Piece]:
        """A student who is to find a number may not answer with the unknown itself."""
        if type(self.value) is OpenFormula:
            return self.value.pieces
        if self.by_student or not is_number(self.value):
            return ()
        found = self.model.pieces(self.query)
        return [piece for piece in found if piece[1] is not UNDEFINED]

    def _values(self, raw: list[Any], key: KeyPath) -> object:
        if not all(isinstance(each, str | int | Decimal) for each in raw):
            raise error("schema", Message("spec.tie-form"))
        figures = [self._figure(each, key) for each in raw]
        return WrittenValues(sorted(figures, key=lambda figure: figure.value))

    def _table(self, raw: dict[str, Any]) -> object:
        trees = {label_text(label(state)): self._tree(p) for state, p in raw.items()}

        def test(value: Value) -> bool:
            if type(value) is not OpenFormula or not isinstance(value.tree, dict):
                return False
            states = {label_text(state).replace(" ", ""): state for state in value.tree}
            listed = {state.replace(" ", ""): tree for state, tree in trees.items()}
            return not any(
                value.of_state(states.get(state, state)).difference(listed.get(state, Const(0)))
                for state in {*states, *listed}
            )

        return test


class WrittenValues(list[WrittenNumber]):
    """The values of an unknown, each of which may be rounded."""

    def __call__(self, value: Value) -> bool:
        found: Any = value.states if isinstance(value, Tie) else [value]
        is_whole = len(found) == len(self) and all(map(is_number, found))
        return is_whole and all(map(WrittenNumber.matches, self, found))


def _plain(text: str) -> str:
    """With the commonest TeX, and subscripts, as the language of queries has them."""
    for pattern, plain in _TEX if "\\" in text or "{" in text else ():
        while (changed := re.sub(pattern, plain, text)) != text:
            text = changed
    return text
