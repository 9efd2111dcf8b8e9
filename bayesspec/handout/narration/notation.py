"""Queries and formulas in a textbook's notation."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Maths, Sign, Words, row
from bayesspec.document.numerals import numeral
from bayesspec.document.phrases import Phrases
from bayesspec.document.plain_maths import formula
from bayesspec.document.symbols import (
    LETTER,
    abridged,
    call,
    is_progression,
    name,
    ratio,
    separated,
    side_by_side,
)
from bayesspec.numbers.values import INFINITE, Infinite, JointValue, NoValue, Scalar
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.measures import ALL_MEASURES
from bayesspec.query.tree import Aggregate, Const, Expr, Measure, Op, Symbol, Var, leaves, walk
from bayesspec.solve.model import Model

SIGNS = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_MOST_TERMS, _MOST_IRREGULAR_TERMS = 12, 30
SPACE = "\N{NO-BREAK SPACE}"
Values = Mapping[Expr, Maths]


class Notation:
    def __init__(self, model: Model, say: Phrases) -> None:
        self.scope, self.say = model.scope, say
        names = model.binder.names
        defined = {names.definition(word).expr: word for word in reversed(list(names.definitions))}
        self.defined = {expr: word for expr, word in defined.items() if type(expr) is not Const}
        self._taken = {*names.definitions, *names.params}

    def __call__(self, expr: Expr, values: Values | None = None) -> Maths:
        """The tree as maths, with `values` put in for the parts that they name."""
        return self._within(expr, values or {}, _OR)

    def definition(self, expr: Expr) -> Maths:
        """What a defined name stands for."""
        return self._spelled_out(expr, {})[0]

    def text(self, expr: Expr) -> str:
        """An expression as plain text, for a figure."""
        # A line of text has no bar to put over a word.
        return formula(self(expr)).replace("¬", self.say.plain("notation.not"))

    def state(self, value: Scalar) -> Maths:
        if isinstance(value, bool):
            return Words(self.state_text(value))
        if isinstance(value, int | Fraction | Decimal):
            return numeral(value, decimal=True).maths
        if isinstance(value, Infinite):
            return Sign("∞") if value is INFINITE else row(Sign("−"), Sign("∞"))
        if isinstance(value, JointValue):
            return m.Fenced(separated(map(self.state, value.parts)))
        if isinstance(value, tuple):
            return m.Fenced(separated(m.Digits(str(size)) for size in value), "[", "]")
        return name(self.state_text(value))

    def state_text(self, value: Scalar) -> str:
        if isinstance(value, bool):
            return self.say.plain("general.yes" if value else "general.no")
        if isinstance(value, NoValue | Infinite):
            return self.say.plain(f"general.{value.value}-word")
        if isinstance(value, tuple):
            return "[" + ", ".join(map(str, value)) + "]"
        return value if isinstance(value, str) else numeral(value, decimal=True).text

    def _within(self, expr: Expr, values: Values, tightest: int) -> Maths:
        maths, level = self._leveled(expr, values)
        return m.Fenced(maths) if level < tightest else maths

    def _leveled(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if expr in values:
            return values[expr], _level_of_number(values[expr])
        if expr in self.defined:
            return name(self.defined[expr]), _ATOM
        return self._spelled_out(expr, values)

    def _spelled_out(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if type(expr) is Op:
            return self._operation(expr, values)
        if type(expr) is Const:
            if isinstance(expr.value, int | Fraction | Decimal) and type(expr.value) is not bool:
                number = numeral(expr.value, True, expr.written).maths
                return number, _level_of_number(number)
            return self.state(expr.value), _ATOM
        if type(expr) is Var:
            return self._variable(expr), _ATOM
        if type(expr) is Aggregate:
            return self._aggregate(expr)
        if type(expr) is Measure:
            return self._measure(expr), _ATOM
        assert type(expr) is Symbol
        return self._symbol(expr), _ATOM

    def _variable(self, var: Var) -> Maths:
        base = name(var.name)
        declared = self.scope.find(var.name)
        if var.stretch or (var.copy and declared and declared.copies):
            ends = (var.stretch[0], var.stretch[-1]) if var.stretch else (var.copy,)
            below = separated(map(_digits, ends), "…")
            base = m.Scripted(Words(var.name) if type(base) is m.Scripted else base, below)
        return row(base, Words(f".{var.field}")) if var.field else base

    def _function(self, key: str) -> Maths:
        return name(self.say.plain(f"notation.{key}"))

    def _aggregate(self, each: Aggregate) -> tuple[Maths, int]:
        arg = each.arg
        if each.op == "any" and type(arg) is Op and arg.op == "=":
            return row(self(arg.args[1]), Sign("∈"), self(arg.args[0])), _COMPARE
        if each.op == "any":
            return row(self(each._replace(op="count")), Sign("≥"), _digits(1)), _COMPARE
        return call(self._function(each.op), self(arg)), _ATOM

    def _measure(self, measure: Measure) -> Maths:
        inside = separated(
            map(self.events if ALL_MEASURES[measure.kind].joins == "and" else self, measure.args)
        )
        if measure.given:
            inside = row(inside, Sign("|"), self.events(measure.given))
        return row(self._function(measure.kind), m.Fenced(inside))

    def events(self, event: Expr) -> Maths:
        """An event directly inside P(…), where a comma can stand for “and”."""
        parts = self._conjuncts(event)
        if all(map(self._is_lettered, parts)):
            return self(event)
        return separated(self._within(part, {}, _AND if len(parts) > 1 else _OR) for part in parts)

    def _conjuncts(self, event: Expr) -> list[Expr]:
        if (
            type(event) is Op
            and event.op == "and"
            and not (event in self.defined or _is_range(event))
        ):
            return [part for arg in event.args for part in self._conjuncts(arg)]
        return [event]

    def _symbol(self, symbol: Symbol) -> Maths:
        maths: Maths = m.Letter(symbol.letter) if len(symbol.letter) == 1 else Words(symbol.letter)
        if symbol.below or symbol.above:
            below = separated(map(self, symbol.below)) if symbol.below else None
            maths = m.Scripted(maths, below, m.Digits(symbol.above) if symbol.above else None)
        return call(maths, *map(self.events, symbol.arguments)) if symbol.arguments else maths

    def _alone(self, event: Expr) -> str | None:
        """The state by which `test = positive` can be called just `positive`."""
        if type(event) is Op and event.op == "=" and type(var := event.args[0]) is Var:
            state = event.args[1].value if type(event.args[1]) is Const else None
            declared = self.scope.find(var.name)
            if isinstance(state, str) and state not in self._taken and declared:
                is_clear = self.scope.owners(state) == [var.name] and not self.scope.find(state)
                is_word = state[:1].isalpha() and state.lower() not in _VAGUE
                return state if is_clear and is_word and declared.expr == var else None
        return None

    def _is_lettered(self, event: Expr) -> bool:
        """Whether an event is made of single letters, which take bars and set signs."""
        word = self.defined.get(event) or self._alone(event)
        if not word and type(event) is Op and event.op in ("and", "or", "not"):
            return all(map(self._is_lettered, event.args))
        return bool(LETTER.fullmatch(word or (event.name if type(event) is Var else "")))

    def _operation(self, expr: Op, values: Values) -> tuple[Maths, int]:
        sign, args = expr

        def parts(tightest: int) -> list[Maths]:
            return [self._within(arg, values, tightest) for arg in args]

        if state := self._alone(expr):
            return name(state), _ATOM
        if sign in SIGNS:
            return separated(parts(_SUM), SIGNS[sign]), _COMPARE
        if _is_range(expr):
            second: Any = args[1]
            last = self._within(second.args[1], values, _SUM)
            return row(
                self._spelled_out(args[0], values)[0], Sign(SIGNS[second.op]), last
            ), _COMPARE
        if sign in ("and", "or", "not"):
            return self._logic(expr, values)
        if sign == "in":
            subject, *options = parts(_SUM)
            members = abridged(options, [getattr(arg, "value", None) for arg in args[1:]])
            return row(subject, Sign("∈"), m.Fenced(members, "{", "}")), _COMPARE
        if sign == "has":
            return row(self(args[1]), Sign("∈"), self(args[0])), _COMPARE
        if sign in ("+", "-"):
            later = [self._term(arg, values, _SUM + (sign == "-")) for arg in args[1:]]
            terms = [self._within(args[0], values, _SUM), *later]
            return self._series(terms, args, "+" if sign == "+" else "−"), _SUM
        if sign == "*":
            return self._product(args, values), _PRODUCT
        if sign == "neg":
            return row(Sign("−"), *parts(_PRODUCT)), _SUM
        if sign == "/":
            return ratio(*parts(_OR)), _POWER
        if sign == "^":
            base = self._within(args[0], values, _ATOM)
            base = m.Fenced(base, "[", "]") if type(base) is m.Row else base
            return m.Scripted(base, above=self(args[1], values)), _POWER
        if (shape := FUNCTIONS[sign].shape).form == "postfix":
            return row(*parts(_ATOM), Sign(shape.text)), _POWER
        return self._named_function(sign, parts(_OR)), _ATOM

    def _series(self, terms: list[Maths], args: tuple[Expr, ...], sign: str) -> Maths:
        """Dots stand only for terms that follow a pattern. Long working says what it leaves out."""
        if len(terms) > _MOST_TERMS and _follow_a_pattern(args):
            terms[4:-2] = [Sign("…")]
        elif len(terms) > _MOST_IRREGULAR_TERMS and Measure in map(type, leaves(args[0])):
            terms[4:-2] = [m.Fenced(Words(self.say.plain("notation.more", n=len(terms) - 6)))]
        return separated(terms, sign)

    def _term(self, arg: Expr, values: Values, tightest: int) -> Maths:
        maths = self._within(arg, values, tightest)
        is_negative = type(maths) is m.Row and maths.parts[0] == Sign("−")
        return m.Fenced(maths) if is_negative else maths

    def _named_function(self, function: str, args: list[Maths]) -> Maths:
        form, text, below = FUNCTIONS[function].shape
        match form:
            case "call":
                called = Words(text) if text else self._function(function)
                return call(m.Scripted(called, m.Digits(below)) if below else called, *args)
            case "choose" if self.say.locale.indexes_choose:
                return m.Scripted(m.Letter("C"), *args)
            case "choose":
                return m.Binomial(*args)
            case "arrange" if self.say.locale.indexes_choose:
                return m.Scripted(m.Letter("A"), *args)
            case "arrange":
                return call(m.Letter("P"), *args)
            case "root":
                return m.Root(*args)
            case "brackets":
                return m.Fenced(separated(args), *text) if text else separated(args)
            case "letter":
                return m.Letter(text)
            case "sign" | "postfix":
                raise AssertionError(f"`{function}` is written by `_operation`")

    def _product(self, args: tuple[Expr, ...], values: Values) -> Maths:
        factors = [self._within(arg, values, _PRODUCT) for arg in args]
        if len(factors) > _MOST_TERMS:
            return self._series(factors, args, "×")
        pieces = factors[:1]
        for before, arg, maths in zip(args, args[1:], factors[1:], strict=False):
            symbolic = type(arg) is type(before) is Measure and values.keys().isdisjoint(
                (arg, before)
            )
            joins = symbolic or arg == Op("pi", ())
            pieces += [maths] if joins else [Sign("×"), maths]
        return row(*pieces)

    def _logic(self, event: Op, values: Values) -> tuple[Maths, int]:
        lettered = self._is_lettered(event)
        if event.op == "not":
            inner, level = self._leveled(event.args[0], values)
            if lettered or (self.say.locale.juxtaposes_events and level == _ATOM):
                return m.Overline(inner), _ATOM
            if type(denied := event.args[0]) is Op and denied.op == "=" and level == _COMPARE:
                return self._operation(Op("!=", denied.args), values)
            negated = m.Fenced(inner) if level < _ATOM else inner
            return row(Words(self.say.plain("notation.not") + SPACE), negated), _NOT
        # Brackets go round an “and” within an “or” too: few readers know which binds tighter.
        level = _AND if event.op == "and" else _OR
        args = self._conjuncts(event) if event.op == "and" else event.args
        args = event.args if args == [event] else args
        if lettered and self.say.locale.juxtaposes_events:
            parts = [self._within(arg, values, _AND) for arg in args]
            return (side_by_side(parts) if level == _AND else separated(parts, "∪")), level
        parts = [self._within(arg, values, _NOT) for arg in args]
        if lettered or any(type(leaf) is not Measure for leaf in leaves(event)):
            sign = "∩" if level == _AND else "∪"
            if lettered or all(self._leveled(arg, values)[1] == _ATOM for arg in args):
                return separated(parts, sign), level
        word = Words(f"{SPACE}{self.say.plain(f'notation.{event.op}')}{SPACE}")
        return row(*[piece for part in parts for piece in (word, part)][1:]), level


# States that say nothing without their variable's name.
_VAGUE = frozenset({"yes", "no", "y", "n", "true", "false", "none", "na", "是", "否", "有", "无"})


def _is_range(event: Op) -> bool:
    """Whether it is a chain such as 2 < x ≤ 5."""
    links = [arg for arg in event.args if type(arg) is Op and arg.op in ("<", "<=", ">", ">=")]
    is_pair = event.op == "and" and len(links) == len(event.args) == 2
    return is_pair and links[0].args[1] == links[1].args[0]


def _follow_a_pattern(terms: tuple[Expr, ...]) -> bool:
    """Whether the terms have one shape, in which each number or index goes up in equal steps."""
    shapes = [
        [part for node in walk(term) for part in (node[:2] if type(node) is Var else node[:1])]
        for term in terms
    ]
    return len(set(map(len, shapes))) == 1 and all(
        len(set(place)) == 1 or is_progression(place) for place in zip(*shapes, strict=True)
    )


def _digits(number: int) -> Maths:
    return m.Digits(str(number))


def _level_of_number(number: Maths) -> int:
    if type(number) is m.Row:
        return _SUM if number.parts[0] == Sign("−") else _PRODUCT
    is_percent = type(number) is m.Digits and number.digits.endswith("%")
    return _POWER if type(number) is m.Ratio or is_percent else _ATOM
