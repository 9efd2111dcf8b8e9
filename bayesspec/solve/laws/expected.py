"""A law or a density as an author or a student writes it for an answer."""

from collections.abc import Callable, Mapping
from typing import Any

from bayesspec.core.errors import error
from bayesspec.language import Message
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.values import Number, Value
from bayesspec.query.binder import Binder
from bayesspec.query.lexer import KEYWORDS, tokens
from bayesspec.query.names import CONSTANTS
from bayesspec.query.parser import Syntax, parse
from bayesspec.query.scope import Scope, Typed
from bayesspec.query.signatures import CALLABLE
from bayesspec.query.tree import Const, Expr, leaves, op
from bayesspec.solve.laws.calculus.pieces import pieces_of
from bayesspec.solve.laws.calculus.regions import intervals, size_of
from bayesspec.solve.laws.declarations import read_named
from bayesspec.solve.laws.distributions import Piecewise, X, fitted, of_law
from bayesspec.solve.laws.families import Named
from bayesspec.solve.laws.formulas import form_of, value_of
from bayesspec.spec.numbers import Params

Test = Callable[[Value], bool]
# Whether a number matches a numeral, at the digits written.
Matcher = Callable[[str, Number], bool]


def read_law(text: str, params: Params, matches: Matcher) -> Test:
    """`Beta(9, 5)`. An argument that is a rounded numeral matches as any answer does."""
    binder = Binder(Scope({}), {}, params)

    def bound(node: Syntax) -> Expr:
        if leaves(expr := binder.bind_as("number", node).expr):
            raise error("bad-query", Message("laws.only-numbers"), offset=node.at)
        return expr

    named = read_named(text, bound)

    def agrees(written: Expr, found: Expr) -> bool:
        if type(written) is Const and written.written:
            return matches(written.written, form_of(found))
        return value_of(op("=", written, found)) is True

    def test(value: Value) -> bool:
        if value_of(named.formula(named.family.valid)) is not True:
            return False
        if isinstance(value, dict):
            return _has_masses(named, value)
        found = isinstance(value, Piecewise) and fitted(named.family, value)
        return bool(found and all(map(agrees, named.arguments, found.arguments)))

    return test


def _has_masses(named: Named, chances: Mapping[Any, Number]) -> bool:
    if not named.family.discrete or not all(type(value) is int for value in chances):
        return False
    spans = intervals(X, True, [named.law(X).support]) or []
    if sum(size_of(*span.ends) for span in spans) != len(chances):
        return False
    law = of_law(named)
    return all(value_of(op("=", Const(law.at(k)), Const(p))) is True for k, p in chances.items())


def read_pieces(raw: Mapping[str, object], params: Params) -> Test:
    """`{ "0 < z < 1" = "2z" }`, in any one letter. It is 0 elsewhere."""
    known = {*params, *CONSTANTS, *CALLABLE, *KEYWORDS}
    words = [t.text for where in raw for t in tokens(where) if t.kind == "word"]
    name = next((word for word in words if word not in known and word[0].isalpha()), "x")
    binder = Binder(Scope({name: Typed(X, "number", True)}), {}, params)
    tree: Expr = Const(0)
    for where, formula in raw.items():
        if isinstance(formula, dict | list | bool):
            raise error("schema", Message("laws.pieces-form"))
        parts = (
            binder.bind_as("event", parse(where)),
            binder.bind_as("number", parse(str(formula))),
        )
        tree = op("if", *(part.expr for part in parts), tree)

    def test(value: Value) -> bool:
        if not isinstance(value, Piecewise):
            return False
        try:
            return Piecewise(value.kind, tuple(pieces_of(tree, X, value.kind == "mass"))) == value
        except Unsolved:
            return False

    return test
