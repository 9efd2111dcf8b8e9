"""An answer as someone wrote it, and the rules by which it matches a computed value."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from decimal import ROUND_DOWN, Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, NamedTuple

from bayesspec.core.errors import KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import (
    approximate,
    compare,
    magnitude,
    multiply,
    subtract,
    too_many_digits,
)
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS, significant
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import (
    INFINITE,
    MINUS_INFINITE,
    Infinite,
    JointValue,
    NoValue,
    Number,
    Scalar,
    Symbolic,
    Tie,
    Value,
    exact,
    is_number,
    is_open,
    label,
    truth,
)
from bayesspec.query.lexer import ASCII
from bayesspec.query.products import words_of
from bayesspec.query.scope import Sort
from bayesspec.solve.chance.tables.rows import split_key_remedy
from bayesspec.spec.numbers import Params, read_exact, read_number
from bayesspec.spec.schema import Tolerance

_NUMERAL = re.compile(r"([~≈]?)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(%?)", re.ASCII)
_NO_VALUE = {member.value: member for member in NoValue}
_UNBOUNDED = re.compile(r"([+-]?)\s*(?:infinite|infinity|inf|∞)|([正负]?)无穷大?", re.IGNORECASE)
_APPROXIMATION = Fraction(5, 10**12)


class WrittenNumber(NamedTuple):
    """A written number.

    For a numeral, `digits` is it as written (a percentage as its hundredth). It is `rounded` if it
    stands for every value that rounds to it. A `margin` replaces those rules.
    """

    value: Number
    digits: Decimal | None = None
    rounded: bool = False
    margin: Number | None = None

    def matches(self, value: Number) -> bool:
        if self.margin is not None:
            return _within(value, self.value, self.margin)
        if self.rounded:
            return self.is_rounding_of(value)
        if is_open(value) or is_open(self.value):
            return not compare(value, self.value)
        if isinstance(value, Decimal | Symbolic) or isinstance(self.value, Decimal):
            return _within(value, self.value, multiply(_APPROXIMATION, magnitude(self.value)))
        return value == self.value

    def is_rounding_of(self, value: Number) -> bool:
        """Whether the value rounds to these digits; a tie may go either way."""
        if self.digits is None:
            return False
        _, digits, exponent = self.digits.as_tuple()
        assert isinstance(exponent, int)
        if len(digits) <= SIGNIFICANT_DIGITS:
            return _within(value, self.value, _half_unit(exponent))
        half = _half_unit(exponent + len(digits) - SIGNIFICANT_DIGITS)
        readings = (
            significant(self.digits, SIGNIFICANT_DIGITS),
            significant(self.digits, SIGNIFICANT_DIGITS, ROUND_DOWN),
        )
        return any(_within(value, exact(reading), half) for reading in readings)


class Answer(NamedTuple):
    """`meaning` is a WrittenNumber, a table of them, a Tie, a test of a law, or another value."""

    text: str
    meaning: Any
    names_a_parameter: bool = False
    why: str = ""

    def matches(self, value: Value) -> bool:
        meaning = self.meaning
        if callable(meaning):
            return bool(meaning(value))
        if isinstance(meaning, WrittenNumber):
            return is_number(value) and meaning.matches(value)
        if isinstance(meaning, dict):
            if not isinstance(value, dict):
                return False
            spelled = _spelling_of(value)
            computed = {spelled(state): p for state, p in value.items()}
            listed = [(spelled(state), figure) for state, figure in meaning.items()]
            return computed.keys() <= dict(listed).keys() and all(
                figure.matches(computed.get(state, 0)) for state, figure in listed
            )
        if isinstance(value, dict) or isinstance(meaning, NoValue) or isinstance(value, NoValue):
            return meaning is value
        # A pattern is written as a list, as a tie is.
        members = value.states if isinstance(value, Tie) else value
        tied = members if isinstance(members, tuple) else (members,)
        expected = meaning.states if isinstance(meaning, Tie) else (meaning,)
        spelled = _spelling_of(tied)
        return sorted(map(spelled, tied)) == sorted(map(spelled, expected))

    def table_over(self, states: Collection[Scalar]) -> dict[Scalar, Number]:
        """The probability that a written distribution gives each of these states."""
        spelled = _spelling_of(states)
        listed = {spelled(state): figure.value for state, figure in self.meaning.items()}
        return {state: listed.get(spelled(state), 0) for state in states}

    def wants_tilde(self, value: Value) -> bool:
        """Whether it would match if its coarse numerals were marked as rounded."""

        def marked(figure: WrittenNumber) -> WrittenNumber:
            return figure._replace(rounded=figure.digits is not None)

        if isinstance(self.meaning, dict):
            figures = {state: marked(figure) for state, figure in self.meaning.items()}
            return self._replace(meaning=figures).matches(value)
        is_figure = isinstance(self.meaning, WrittenNumber)
        return is_figure and self._replace(meaning=marked(self.meaning)).matches(value)


def _state(state: Any) -> str:
    """One spelling for each state. A number and a truth value are never the same."""
    if (holds := truth(state)) is not None:
        state = holds
    elif isinstance(state, str) and re.fullmatch(r"\d+/\d+", state):
        numerator, denominator = map(Decimal, state.split("/"))
        state = Fraction(int(numerator), int(denominator)) if denominator else state
    return label_text(state)


def _spelling_of(values: Collection[object]) -> Callable[[Any], str]:
    """A joint value may be written "0,1" or "(0, 1)", and an infinite one "inf"."""

    def loosely(state: Any) -> str:
        parts = label_text(state).translate(ASCII).split(",")
        if parts[0][:1] + parts[-1][-1:] in ("()", "[]"):
            parts = ",".join(parts)[1:-1].split(",")
        return ", ".join(_state(_unbounded(part) or label(part)) for part in parts)

    return loosely if {JointValue, Infinite} & set(map(type, values)) else _state


def _unbounded(text: str) -> Infinite | None:
    match = _UNBOUNDED.fullmatch(text.translate(ASCII).strip())
    return match and (MINUS_INFINITE if (match[1] or match[2]) in ("-", "负") else INFINITE)


def _half_unit(exponent: int) -> Fraction:
    return Fraction(10**exponent, 2) if exponent >= 0 else Fraction(1, 2 * 10**-exponent)


def _within(value: Number, centre: Number, margin: Number) -> bool:
    if isinstance(value, Decimal | Symbolic) and not is_open(value):
        value, centre = approximate(value), approximate(centre)
    return compare(magnitude(subtract(value, centre)), margin) <= 0


def written(raw: object) -> str:
    """A TOML value as its author typed it, less the quotes."""
    if isinstance(raw, dict):
        return "{ " + ", ".join(f"{key} = {written(item)}" for key, item in raw.items()) + " }"
    if isinstance(raw, list):
        return "[" + ", ".join(map(written, raw)) + "]"
    return (
        str(raw) if isinstance(raw, str) else str(Decimal(raw) if type(raw) is int else raw).lower()
    )


class AnswerReader:
    """Reads the answers to one question, whose query is of this `sort` and has these `states`.

    >>> AnswerReader("number", {}).read("38%").matches(Fraction(297, 782))
    True
    """

    def __init__(
        self,
        sort: Sort,
        params: Params,
        tolerance: Tolerance | None = None,
        states: Collection[object] = (),
        by_student: bool = False,
        endless: bool = False,
    ) -> None:
        """If the answer is an `endless` distribution, a table is read as its pieces."""
        self.sort, self.params, self.tolerance, self.states = sort, params, tolerance, states
        self.by_student, self.endless = by_student, endless
        self._named = False

    def read(self, raw: object, key: KeyPath = ()) -> Answer:
        self._named = False
        try:
            return Answer(written(raw), self._meaning(raw, key), self._named)
        except SpecError as failure:
            raise failure.at(key) from None

    def read_wrong(self, raw: object, key: KeyPath) -> Answer:
        if not isinstance(raw, dict) or not ({"answer", "why"} & raw.keys()):
            return self.read(raw, key)
        why = raw.get("why", "")
        if "answer" not in raw or raw.keys() - {"answer", "why"} or not isinstance(why, str):
            raise error("schema", Message("spec.wrong-form"), key)
        return self.read(raw["answer"], (*key, "answer"))._replace(why=why)

    def _meaning(self, raw: object, key: KeyPath) -> object:
        if isinstance(raw, str) and raw.strip().lower() in _NO_VALUE:
            return _NO_VALUE[raw.strip().lower()]
        is_law = (
            self.sort == "distribution"
            and isinstance(raw, str)
            and raw.rstrip()[-1:] in (")", "）")
        )
        if is_law or (self.endless and isinstance(raw, dict)):
            return self._law(raw)
        if isinstance(raw, dict):
            return self._distribution(raw, key)
        if isinstance(raw, list):
            if not all(isinstance(state, str | int | Decimal) for state in raw):
                raise error("schema", Message("spec.tie-form"))
            return Tie(tuple(map(self._label, raw)))
        if not isinstance(raw, str | int | Decimal):
            raise error("schema", Message("spec.not-an-answer"))
        if (unbounded := _unbounded(written(raw))) and raw not in self.states:
            return unbounded
        if self.sort == "label":
            return self._label(raw)
        if (holds := truth(raw)) is not None:
            return holds
        return self._figure(raw, key)

    def _law(self, raw: Any) -> Callable[[Value], bool]:
        from bayesspec.solve.laws import expected

        self._named = any(word in self.params for word in words_of(written(raw), self.params))
        if isinstance(raw, dict):
            return expected.read_pieces(raw, self.params)
        return expected.read_law(
            raw, self.params, lambda text, x: self._figure(text, ()).matches(x)
        )

    def _label(self, raw: str | int | Decimal) -> Scalar:
        """A state, or else arithmetic that gives one, as "n / 2" does the likeliest count."""
        if isinstance(state := label(raw), str) and state not in self.states:
            # A handout prints an underscore as a space.
            if (joined := state.replace(" ", "_")) in self.states:
                return joined
            with suppress(SpecError):
                return self._calculated(state, ())
        return state

    def _calculated(self, raw: str | int | Decimal, key: KeyPath) -> Number:
        value = read_number(raw, self.params, key).value
        if self.params:
            self._named |= any(word in self.params for word in words_of(str(raw), self.params))
        return value  # type: ignore[return-value]

    def _distribution(self, raw: Mapping[str, object], key: KeyPath) -> dict[str, WrittenNumber]:
        figures = {}
        for name, p in raw.items():
            place = (*key, name)
            if isinstance(p, dict | bool) or not isinstance(p, str | int | Decimal):
                remedy = split_key_remedy(name, p) or Message("spec.write-probability")
                raise error("schema", Message("spec.needs-number", name=name, remedy=remedy), place)
            if (state := _state(label(name))) in figures:
                raise error("schema", Message("spec.already-listed", name=name), place)
            figures[state] = self._figure(p, place)
        return figures

    def _figure(self, raw: str | int | Decimal, key: KeyPath) -> WrittenNumber:
        figure = _numeral(written(raw), self.by_student)
        if figure is None:
            text = str(raw).translate(ASCII).strip()
            if text.startswith(("~", "≈")):
                raise error("schema", Message("spec.tilde"), key)
            figure = WrittenNumber(self._calculated(raw, key))
        return figure._replace(margin=self._margin(figure.value, key)) if self.tolerance else figure

    def _margin(self, centre: Number, key: KeyPath) -> Number:
        assert self.tolerance
        place, (absolute, relative) = (
            (*key[:2], "tolerance"),
            (self.tolerance.abs, self.tolerance.rel),
        )
        if (absolute is None) == (relative is None):
            raise error("schema", Message("spec.tolerance-form"), place)
        margin = read_exact(relative if absolute is None else absolute, self.params, place)
        if margin < 0:
            raise error("schema", Message("spec.negative-tolerance"), place)
        return multiply(margin, magnitude(centre)) if absolute is None else margin


def _numeral(text: str, by_student: bool) -> WrittenNumber | None:
    """Only an author may say, with `~`, that one digit, 0 or 1 is close enough."""
    match = _NUMERAL.fullmatch(text.translate(ASCII).strip())
    if not match:
        return None
    tilde, numeral, percent = match.groups()
    try:
        sign, digits, exponent = Decimal(numeral).as_tuple()
    except InvalidOperation:
        raise too_many_digits() from None
    assert isinstance(exponent, int)
    decimal = Decimal((sign, digits, exponent - 2 * len(percent)))
    value = exact(decimal)
    is_whole = not percent and numeral.lstrip("+-").isdigit()
    is_coarse = len(digits) == 1 or value in (0, 1)
    rounded = bool(tilde) and not by_student if is_coarse else bool(tilde) or not is_whole
    return WrittenNumber(value, decimal, rounded)
