"""`[variable]` sections and joint densities as written, and the laws that their texts stand for."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from bayesspec.core import limits
from bayesspec.core.errors import KeyPath, SpecError, error, listing, nearest
from bayesspec.language import Message
from bayesspec.query.binder import Binder
from bayesspec.query.parser import Syntax, parse
from bayesspec.query.scope import Sort
from bayesspec.query.tree import TRUE, Const, Expr, Measure, Var, leaves, rewrite, walk
from bayesspec.solve.chance.tables.variables import Variable, parent_names
from bayesspec.solve.laws.families import FAMILIES, Family, Law, Named, family_name
from bayesspec.solve.laws.formulas import value_of
from bayesspec.spec.numbers import Params, read_whole
from bayesspec.spec.schema import Joint, RandomVariable

Form = Literal["law", "density", "cdf", "pmf", "formula"]
_FORMS: tuple[Form, ...] = ("law", "density", "cdf", "pmf")


class Declared:
    """A section that gives a law to one variable or to several.

    Its `laws` are by the states of its `selectors`, the parents by which it is nested. Until it is
    `checked`, the `density` of a law given by a `cdf` is that function, and none is normalized.
    """

    def __init__(self, names: tuple[str, ...], form: Form, key: KeyPath, raw: Any = None) -> None:
        self.names, self.form, self.key, self.raw = names, form, key, raw
        self.normalize = bool(raw and raw.normalize)
        self.selectors: tuple[Expr, ...] = ()
        self.laws: dict[tuple[Any, ...], Law] = {}
        self.checked: dict[object, Law] = {}

    def texts(self) -> dict[tuple[Any, ...], tuple[str, str | None]]:
        """The formula and its `where`, for each path of states."""
        found = {}
        for path, text in _leaves_of(getattr(self.raw, self.form), self.key):
            where = self.raw.where
            for state in path:
                where = where.get(state, {}) if isinstance(where, dict) else where
            if not isinstance(where, str | None):
                raise error("schema", Message("laws.where-form"), (*self.key[:-1], "where"))
            found[path] = text, where
        return found


def _leaves_of(raw: object, key: KeyPath) -> Iterator[tuple[tuple[str, ...], str]]:
    if not isinstance(raw, dict) or not raw:
        if isinstance(raw, list | dict | bool):
            raise error("schema", Message("laws.needs-text"), key)
        yield (), str(raw)
        return
    for state, inner in raw.items():
        yield from (((state, *path), text) for path, text in _leaves_of(inner, (*key, state)))


def read_variable(
    name: str, raw: RandomVariable, params: Params
) -> tuple[Declared, list[Variable]]:
    key: KeyPath = ("variable", name)
    forms = [form for form in _FORMS if getattr(raw, form) is not None]
    if len(forms) != 1:
        raise error("schema", Message("laws.one-form", name=name), key)
    for extra in ("where", "normalize") if forms[0] == "law" else ():
        if getattr(raw, extra):
            raise error("schema", Message("laws.not-with-law", key=extra), (*key, extra))
    if forms[0] == "pmf" and raw.where is None:
        raise error("schema", Message("laws.pmf-needs-where", name=name), key)
    if forms[0] == "cdf" and raw.normalize:
        raise error("schema", Message("laws.cdf-normalize"), (*key, "normalize"))
    declared = Declared((name,), forms[0], (*key, forms[0]), raw)
    variable = _variable(name, declared, parent_names(raw.given, key))
    if raw.repeat is not None:
        variable.copies = read_whole(raw.repeat, params, (*key, "repeat"), 1, limits.COPIES)
    return declared, [variable]


def read_joint_density(name: str, raw: Joint, params: Params) -> tuple[Declared, list[Variable]]:
    key: KeyPath = ("joint", name)
    if len(set(raw.of)) < max(2, len(raw.of)):
        raise error("schema", Message("joint.of-form"), (*key, "of"))
    if raw.density is None or raw.p is not None or raw.counts is not None:
        raise error("schema", Message("joint.one-form", name=name), key)
    declared = Declared(tuple(raw.of), "density", (*key, "density"), raw)
    return declared, [_variable(each, declared, ()) for each in raw.of]


def _variable(name: str, declared: Declared, given: tuple[str, ...]) -> Variable:
    """It has a place among the chance variables, so that parents are resolved in the one way."""
    variable = Variable(name, "law", declared.key, given, {})
    variable.states = {}
    return variable


def bind_law(
    declared: Declared, path: tuple[str, ...], binder: Binder, parents: tuple[Expr, ...]
) -> Law:
    text, where = declared.texts()[path]
    own = tuple(binder.scope.variables[name].expr for name in declared.names)
    key = (*declared.key, *path)

    def bound(node: Syntax, sort: Sort, allowed: tuple[Expr, ...]) -> Expr:
        expr = binder.bind_as(sort, node).expr
        strangers = leaves(rewrite(expr, lambda part: TRUE if part in allowed else None))
        if not strangers:
            return expr
        if any(type(part) is Measure for part in walk(expr)) or set(strangers) & set(own):
            raise error("bad-query", Message("laws.only-numbers"), offset=node.at)
        names = dict.fromkeys(p.name for s in strangers for p in walk(s) if type(p) is Var)
        raise error("schema", Message("laws.not-a-parent", names=listing(names)), offset=node.at)

    try:
        if declared.form == "law":
            return read_named(text, lambda node: bound(node, "number", parents)).law(own[0])
        density = bound(parse(text), "number", own + parents)
        key = (*declared.key[:-1], "where")
        support = TRUE if where is None else bound(_conditions(where), "event", own + parents)
    except SpecError as failure:
        raise failure.at(key) from None
    return Law(own, density, support, declared.form == "pmf")


def _conditions(where: str) -> Syntax:
    """Books join them by commas."""
    try:
        return parse(where)
    except SpecError:
        with suppress(SpecError):
            if len((listed := parse(f"P({where})")).args) > 1 and listed.kind == "call":
                return listed._replace(kind="and")
        raise


def read_named(text: str, bind: Any) -> Named:
    """`Normal(0, sd = 2)`, with `bind` to make a tree of each argument."""
    call = parse(text)
    name = family_name(call.text)
    if call.kind != "call" or not name:
        remedy = nearest(call.text or text, dict.fromkeys(each.name for each in FAMILIES))
        raise error("schema", Message("laws.no-law", text=text, remedy=remedy), offset=0)
    candidates = [each for each in FAMILIES if each.name == name]
    if call.args and call.args[-1].kind == "given":
        raise error("bad-query", Message("query.no-condition", name=name), offset=call.args[-1].at)
    plain = [bind(arg) for arg in call.args if not _is_named(arg)]
    named = {arg.args[0].text: bind(arg.args[1]) for arg in call.args if _is_named(arg)}
    is_in_order = not any(map(_is_named, call.args[: len(plain)]))
    forms = listing(map(_signature, candidates), "or")
    for each in candidates if is_in_order and len(call.args) == len(plain) + len(named) else ():
        if len(plain) <= len(each.parameters) and set(each.parameters[len(plain) :]) == set(named):
            values = dict(zip(each.parameters, plain, strict=False))
            # Where the disputed argument is 1, every book means the same.
            if len(candidates) > 1 and not all(_is_one(values.get(p)) for p in each.named):
                raise error("schema", Message("laws.which-argument", text=text, forms=forms))
            if len(candidates) > 1 or values.keys().isdisjoint(each.named):
                return Named(each, tuple((values | named)[p] for p in each.parameters))
    raise error("schema", Message("laws.arguments", name=name, forms=forms))


def _is_one(argument: Expr | None) -> bool:
    return argument is None or (type(argument) is Const and value_of(argument) == 1)


def _is_named(arg: Syntax) -> bool:
    return arg.kind == "compare" and arg.text == "=" and arg.args[0].kind == "word"


def _signature(family: Family) -> str:
    parts = (f"{name} = …" if name in family.named else name for name in family.parameters)
    return f"{family.name}({', '.join(parts)})"
