"""Queries and formulas in a textbook's notation."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial

from bayesspec.check.descriptions import plain_symbol
from bayesspec.document import maths as m
from bayesspec.document.maths import Maths, Sign, Words, row
from bayesspec.document.nodes import Formula, Inline, Link, Styled, Text
from bayesspec.document.numerals import numeral
from bayesspec.document.plain_maths import formula
from bayesspec.document.symbols import (
    abridged,
    call,
    is_progression,
    label,
    name,
    ratio,
    separated,
    side_by_side,
    subscripted,
)
from bayesspec.handout.narration.letters import Letters, Meaning
from bayesspec.handout.narration.naming import VAGUE, Name, Naming, as_chain, is_chain
from bayesspec.handout.narration.small_steps import is_long_sum
from bayesspec.handout.narration.words.clauses import Wording
from bayesspec.language.letters import GREEK
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import (
    INFINITE,
    EndlessDistribution,
    Infinite,
    JointValue,
    NoValue,
    Scalar,
)
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.measures import ALL_MEASURES
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    children,
    leaves,
    walk,
)
from bayesspec.solve.problem import BuiltProblem

SIGNS = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
OR, AND, NOT, COMPARE, SUM, PRODUCT, POWER, ATOM = range(8)
_MOST_TERMS, _MOST_IRREGULAR_TERMS = 12, 30
_MOST_FALLING = 5
_BEFORE_A_FACTOR = (m.Digits, m.Letter, m.Fenced)
SPACE = "\N{NO-BREAK SPACE}"
Values = Mapping[Expr, Maths]


class Notation:
    """Whatever has no such notation goes by a letter, which carries its own introduction."""

    def __init__(self, problem: BuiltProblem, letters: Letters) -> None:
        self.scope, self.say, self.letters = problem.model.scope, letters.say, letters
        self.naming = Naming(problem, letters)
        self.words = Wording(problem, self.naming, self, self.definition)
        self._taken = {*problem.spec.define, *problem.spec.params}
        self._symbols: Values = {}
        self._meanings: dict[Name, Callable[[], Meaning | None]] = {}

    def __call__(self, expr: Expr, values: Values | None = None) -> Maths:
        """The tree as maths, with `values` put in for the parts that they name."""
        return self._within(expr, values or {}, OR)

    def definition(self, expr: Expr) -> Maths:
        """What a defined name stands for."""
        return self._spelled_out(expr, {})[0]

    def text(self, expr: Expr) -> str:
        """An expression as plain text, for a figure."""
        self.letters.in_figures.append(maths := self(expr))
        # A line of text has no bar to put over a word.
        return formula(maths).replace("¬", self.say.plain("notation.not"))

    def name(self, word: str) -> Maths:
        """A variable, definition or parameter, by its name in the spec."""
        found = self.naming.of_word(word)
        if not found and (declared := self.scope.find(word)):
            found = self.naming.of(declared.expr)
        return self._letter(found) if found else name(GREEK.get(word, word))

    def law(self, quantity: Expr, law: str, *args: Expr) -> Maths:
        """X ~ Bin(n, p), where the message `notation.LAW` is the law's name."""
        follows = Sign(self.say.plain("notation.follows"))
        return row(self(quantity), follows, call(self._function(law), *map(self, args)))

    @contextmanager
    def writing(self, symbols: Values) -> Iterator[None]:
        """For a while, write these expressions as symbols that the narrator itself explains."""
        before, self._symbols = self._symbols, symbols
        try:
            yield
        finally:
            self._symbols = before

    def _letter(self, found: Name) -> Maths:
        whole = found._replace(copy=found.copy and 0, negated=False)
        if whole not in self._meanings:
            self._meanings[whole] = cache(partial(self._meaning, whole))
        letter = _with_copy(name(found.symbol, self._meanings[whole]), found.copy)
        return m.Overline(letter) if found.negated else letter

    def _meaning(self, found: Name) -> Meaning | None:
        return self.words.meaning(found, _with_copy(name(found.symbol), found.copy))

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
        if isinstance(value, EndlessDistribution):
            return value_text(value)
        return label(value) if isinstance(value, str) else numeral(value, decimal=True).text

    def _within(self, expr: Expr, values: Values, tightest: int) -> Maths:
        maths, level = self._leveled(expr, values)
        return m.Fenced(maths) if level < tightest else maths

    def _leveled(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if expr in values:
            return values[expr], _level_of_number(values[expr])
        if expr in self._symbols:
            return self._symbols[expr], ATOM
        if found := self.naming.of(expr):
            return self._letter(found), ATOM
        return self._spelled_out(expr, values)

    def _spelled_out(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if type(expr) is Op:
            return self._operation(expr, values)
        if type(expr) is Const:
            if isinstance(expr.value, int | Fraction | Decimal) and type(expr.value) is not bool:
                number = numeral(expr.value, True, expr.written).maths
                return number, _level_of_number(number)
            return self.state(expr.value), ATOM
        if type(expr) is Var:
            return self._variable(expr), ATOM
        if type(expr) is Aggregate:
            return self._aggregate(expr)
        if type(expr) is Measure:
            return self._measure(expr), ATOM
        assert type(expr) is Symbol
        return self._symbol(expr), ATOM

    def _variable(self, var: Var) -> Maths:
        base = name(var.field or var.name)
        declared = self.naming.variable(var)
        return _with_copy(base, var.copy) if declared and declared.copies else base

    def _function(self, key: str) -> Maths:
        return name(self.say.plain(f"notation.{key}"))

    def _aggregate(self, each: Aggregate) -> tuple[Maths, int]:
        if each.op == "any":
            return row(self(each._replace(op="count")), Sign("≥"), _digits(1)), COMPARE
        return in_maths(self.words(each)), OR

    def _measure(self, measure: Measure) -> Maths:
        if self.naming.words_key(measure):
            return in_maths(self.words(measure))
        if measure.kind == "ways":
            return self._ways(measure.args[0])
        if measure.kind == "separated":
            left, right, *known = (separated(map(self, children(side))) for side in measure.args)
            return m.Fenced(separated([row(left, Sign("⊥"), right), *known], "|"))
        inside = separated(
            map(self.events if ALL_MEASURES[measure.kind].joins == "and" else self, measure.args)
        )
        if measure.given:
            inside = row(inside, Sign("|"), self.events(measure.given))
        return row(self._function(measure.kind), m.Fenced(inside))

    def _ways(self, event: Expr) -> Maths:
        """N(A), which is introduced like any letter."""

        def letter(symbol: str, shown: Maths, key: str) -> Maths:
            self.letters.symbols.setdefault(key, symbol)
            return name(symbol, partial(Meaning, shown, "quantity", self.say(key)))

        count = self.say.plain("notation.ways")
        head = letter(count, call(name(count), Sign("·")), "counting.count-is")
        is_all = event == Const(True)
        return call(
            head, letter("Ω", name("Ω"), "counting.all-is") if is_all else self.events(event)
        )

    def events(self, event: Expr) -> Maths:
        """An event directly inside P(…), where a comma can stand for “and”."""
        parts = self._conjuncts(event)
        if all(map(self._is_lettered, parts)):
            return self(event)
        return separated(self._within(part, {}, AND if len(parts) > 1 else OR) for part in parts)

    def _conjuncts(self, event: Expr) -> list[Expr]:
        if (
            type(event) is Op
            and event.op == "and"
            and not (event in self._symbols or self.naming.of(event) or is_chain(as_chain(event)))
        ):
            return [part for arg in event.args for part in self._conjuncts(arg)]
        return [event]

    def _symbol(self, symbol: Symbol) -> Maths:
        if symbol.letter == "⋯":
            return Sign("⋯")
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
                is_word = state[:1].isalpha() and state.lower() not in VAGUE
                return state if is_clear and is_word and declared.expr == var else None
        return None

    def _is_lettered(self, event: Expr) -> bool:
        """Whether an event is made of single letters, which take bars and set signs."""
        if self.naming.of(event):
            return True
        if type(event) is Op and event.op in ("and", "or", "not"):
            return all(map(self._is_lettered, event.args))
        return bool(plain_symbol(self._alone(event) or ""))

    def _operation(self, expr: Op, values: Values) -> tuple[Maths, int]:
        sign, args = expr

        def parts(tightest: int) -> list[Maths]:
            return [self._within(arg, values, tightest) for arg in args]

        if state := self._alone(expr):
            return name(state), ATOM
        if sign == "perm" and not self.say.locale.indexes_choose and (plain := _multiplied(expr)):
            return self._operation(plain, values)
        if sign in SIGNS:
            return separated(parts(SUM), SIGNS[sign]), COMPARE
        if is_chain(chain := as_chain(expr)):
            links = [arg for arg in children(chain) if type(arg) is Op]
            rest = [(Sign(SIGNS[k.op]), self._within(k.args[1], values, SUM)) for k in links]
            return row(self._within(links[0].args[0], values, SUM), *sum(rest, ())), COMPARE
        if sign in ("and", "or", "not"):
            return self._logic(expr, values)
        if self.naming.words_key(expr):
            return in_maths(self.words(expr)), OR
        if sign == "in":
            subject, *options = parts(SUM)
            members = abridged(options, [getattr(arg, "value", None) for arg in args[1:]])
            return row(subject, Sign("∈"), m.Fenced(members, "{", "}")), COMPARE
        if sign == "mod":
            left, right = parts(PRODUCT)
            return row(left, Words(f"{SPACE}mod{SPACE}"), right), SUM
        if sign == "has":
            return row(self(args[1]), Sign("∈"), self(args[0])), COMPARE
        if sign in ("+", "-"):
            later = [self._term(arg, values, SUM + (sign == "-")) for arg in args[1:]]
            terms = [self._within(args[0], values, SUM), *later]
            return self._series(terms, args, "+" if sign == "+" else "−"), SUM
        if sign == "*":
            return self._product(args, values), PRODUCT
        if sign == "neg":
            return row(Sign("−"), *parts(PRODUCT)), SUM
        if sign == "/":
            return ratio(*parts(OR)), POWER
        if sign == "^":
            base = self._within(args[0], values, ATOM)
            base = m.Fenced(base, "[", "]") if type(base) is m.Row else base
            return m.Scripted(base, above=self(args[1], values)), POWER
        if (shape := FUNCTIONS[sign].shape).form == "postfix":
            return row(*parts(ATOM), Sign(shape.text)), POWER
        return self._named_function(sign, parts(OR)), ATOM

    def _series(self, terms: list[Maths], args: tuple[Expr, ...], sign: str) -> Maths:
        """Dots stand only for terms that follow a pattern. Long working says what it leaves out."""
        if is_long_sum(args) and _follow_a_pattern(args):
            terms[2:-1] = [Sign("…")]
        elif len(terms) > _MOST_TERMS and _follow_a_pattern(args):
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
        factors = [self._within(arg, values, PRODUCT) for arg in args]
        if len(factors) > _MOST_TERMS:
            return self._series(factors, args, "×")
        pieces = factors[:1]
        for before, arg, maths in zip(args, args[1:], factors[1:], strict=False):
            symbolic = type(arg) is type(before) is Measure and values.keys().isdisjoint(
                (arg, before)
            )
            is_letter = arg not in values and _is_letter(maths)
            is_multiple = is_letter and (type(before) is Const or _is_letter(pieces[-1]))
            # 3E(X), and np(1 − p).
            is_lettered = not values and bool(leaves(arg) or Symbol in map(type, walk(arg)))
            is_factor = type(arg) is Measure or type(maths) is m.Fenced
            symbolic |= is_lettered and is_factor and type(pieces[-1]) in _BEFORE_A_FACTOR
            joins = symbolic or (is_multiple and before not in values) or arg == Op("pi", ())
            pieces += [maths] if joins else [Sign("×"), maths]
        return row(*pieces)

    def _logic(self, event: Op, values: Values) -> tuple[Maths, int]:
        lettered = self._is_lettered(event)
        if event.op == "not":
            inner, level = self._leveled(event.args[0], values)
            if type(inner) is m.Overline:
                return inner.negated, ATOM
            if lettered or (self.say.locale.juxtaposes_events and level == ATOM):
                return m.Overline(inner), ATOM
            if type(denied := event.args[0]) is Op and denied.op == "=" and level == COMPARE:
                return self._operation(Op("!=", denied.args), values)
            if type(denied) is Op and denied.op == "in" and type(inner) is m.Row:
                return row(*(Sign("∉") if x == Sign("∈") else x for x in inner.parts)), level
            negated = m.Fenced(inner) if level < ATOM else inner
            return row(Words(self.say.plain("notation.not") + SPACE), negated), NOT
        # Brackets go round an “and” within an “or” too: few readers know which binds tighter.
        level = AND if event.op == "and" else OR
        args = self._conjuncts(event) if event.op == "and" else event.args
        args = event.args if args == [event] else args
        if lettered and self.say.locale.juxtaposes_events:
            parts = [self._within(arg, values, AND) for arg in args]
            return (side_by_side(parts) if level == AND else separated(parts, "∪")), level
        parts = [self._within(arg, values, NOT) for arg in args]
        if lettered or any(type(leaf) is not Measure for leaf in leaves(event)):
            sign = "∩" if level == AND else "∪"
            if lettered or all(self._leveled(arg, values)[1] == ATOM for arg in args):
                return separated(parts, sign), level
        word = Words(f"{SPACE}{self.say.plain(f'notation.{event.op}')}{SPACE}")
        return row(*[piece for part in parts for piece in (word, part)][1:]), level


def in_maths(text: Text) -> Maths:
    """Words as a part of a formula."""
    return row(*map(_in_maths, text))


def _in_maths(part: Inline) -> Maths:
    if isinstance(part, Styled | Link):
        return in_maths(part.text)
    return part.maths if type(part) is Formula else Words(str(part).replace(" ", SPACE))


def _is_letter(maths: Maths) -> bool:
    """Whether it is X, X₁ or X², and not C with its two indices."""
    if type(maths) is m.Scripted and not (maths.below and maths.above):
        return _is_letter(maths.base)
    return type(maths) is m.Letter


def _with_copy(base: Maths, copy: int | None) -> Maths:
    return base if copy is None else subscripted(base, _digits(copy) if copy else m.Letter("i"))


def _follow_a_pattern(terms: tuple[Expr, ...]) -> bool:
    """Whether the terms have one shape, in which each number or index goes up in equal steps."""
    shapes = [
        [part for node in walk(term) for part in (node[:2] if type(node) is Var else node[:1])]
        for term in terms
    ]
    return len(set(map(len, shapes))) == 1 and all(
        len(set(place)) == 1 or is_progression(place) for place in zip(*shapes, strict=True)
    )


def _multiplied(arrangements: Op) -> Op | None:
    """English books have no one sign for these, and write 5! or 7 × 6 × 5."""
    n, k = (arg.value if type(arg) is Const else None for arg in arrangements.args)
    if type(n) is not int or type(k) is not int or not 1 < k <= n:
        return None
    whole = Op("factorial", (Const(n),))
    if k == n or k > _MOST_FALLING:
        return whole if k >= n - 1 else Op("/", (whole, Op("factorial", (Const(n - k),))))
    return Op("*", tuple(Const(n - i) for i in range(k)))


def _digits(number: int) -> Maths:
    return m.Digits(str(number))


def _level_of_number(number: Maths) -> int:
    if type(number) is m.Row:
        return SUM if number.parts[0] == Sign("−") else PRODUCT
    is_percent = type(number) is m.Digits and number.digits.endswith("%")
    return POWER if type(number) is m.Ratio or is_percent else ATOM
