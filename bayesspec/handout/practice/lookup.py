"""The answers that a page must know, each marked here just as `mark` would mark it.

The page only respells what is typed, and looks that up. Whatever it does not find is wrong.

A table of numbers has `numerals`, such as `38e-2` for 0.38 and 38%: each value that matters, to
every number of digits. Its `spans` are for fractions and arithmetic, and any tolerance.
A table of `formulas` has their values at some `points`.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

from bayesspec.check.answers import Answer, AnswerReader
from bayesspec.check.typed import Unreadable, known_states, read_typed, typed_words
from bayesspec.core import limits
from bayesspec.document.nodes import Exercise, Paragraph, Section
from bayesspec.handout.handout import Handout
from bayesspec.handout.options import LETTERS
from bayesspec.handout.wrong_answers import quoting
from bayesspec.handout.wrong_answers.judging import authors_reason, judge
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS, significant, to_places
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import EndlessDistribution, Exact, JointValue, Number, Tie, is_number

_SAID = "true false not-true independent not-independent disjoint not-disjoint"
_SAID += " undefined undetermined"
# Rounding on the way is looked for in answers of so many digits.
_ROUNDED_DIGITS = range(2, 7)
# How near some arithmetic must come, in a page whose functions have only 16 digits.
_NEAR, _NEAR_INEXACT = Fraction(1, 10**14), Fraction(5, 10**12)
_FARTHEST_POWER = 2000
# The place of the reply to an answer that is wrong for no known reason.
_WRONG = 0


class Lookup:
    def __init__(self, handout: Handout, index: int) -> None:
        self.handout, self.index, self.question = handout, index, handout.questions[index]
        assert self.question.solved
        self.query, self.right = self.question.solved.query, self.question.solved.value
        self.options = [option.value for option in handout.options(index)]
        self.explainer = handout.explainer(index)
        self._yours = Answer(handout.say.plain("practice.yours"), None)
        # Each reply, with the option that it is for, and its place.
        self._replies: dict[tuple[Section, int | None], int] = {}
        self._place(Section("mistake", handout.say("practice.wrong"), ()), None)

    def added_to(self, exercise: Exercise) -> Exercise:
        """A law, or a distribution that is too long to type, is left for the student to compare."""
        is_open = isinstance(self.right, EndlessDistribution) and not self.options
        formulas = self._formulas() if is_open and self.query.sort == "number" else {}
        if is_open and not formulas:
            return exercise
        is_table = self.query.sort == "distribution" and isinstance(self.right, dict)
        is_long = is_table and len(self.right) > limits.PRACTICE_STATES  # type: ignore[arg-type]
        is_formula = self.query.sort == "distribution" and isinstance(
            self.right, EndlessDistribution
        )
        if (is_long or is_formula) and not self.options:
            return exercise
        kind: str = "label" if isinstance(self.right, Tie) else self.query.sort
        words = (word for key in _SAID.split() for word in typed_words(key))
        table: dict[str, Any] = {
            "kind": kind,
            "letters": [self._reply(letter) for letter in LETTERS[: len(self.options)]],
            "words": self._marked((word, word) for word in (*words, "inf", "-inf", "∞", "-∞")),
        }
        if formulas:
            table |= formulas
            kind = "formula"
        elif kind == "number":
            table |= self._numbers()
        elif kind == "label":
            table |= self._states()
        elif is_table and not self.options:
            table |= self._distributions()
        table["options"] = [option for _, option in self._replies]
        return replace(
            exercise,
            replies=tuple(reply for reply, _ in self._replies),
            lookup=json.dumps(table, ensure_ascii=False, separators=(",", ":")),
            kind="option" if self.options else kind,
        )

    def _place(self, reply: Section, option: int | None) -> int:
        return self._replies.setdefault((reply, option), len(self._replies))

    def _reply(self, text: str) -> int | None:
        """The place of the reply to this answer, unless it cannot be read."""
        try:
            typed = read_typed(text, self.question, self.options)
        except Unreadable:
            return None
        assert typed
        say, answer = self.handout.say, typed.answer
        is_right, diagnoses = judge(self.handout, self.index, typed)
        reasons = [] if is_right else authors_reason(self.handout, self.index, answer)
        reasons += [Paragraph(self.explainer.alone(each, self._yours)) for each in diagnoses[:1]]
        title = "right" if is_right else "wrong"
        if (
            not is_right
            and not reasons
            and typed.option is None
            and self.explainer.is_coarse(answer)
        ):
            title, digits = "nearly", quoting.digits_of(answer)
            reasons = [Paragraph(say("mistakes.coarse", answer=self._yours.text, n=digits))]
        role = "answer" if is_right else "mistake"
        return self._place(Section(role, say(f"practice.{title}"), tuple(reasons)), typed.option)  # type: ignore[arg-type]

    def _marked(self, answers: Iterable[tuple[str, str]]) -> dict[str, int]:
        """Each key with the reply to its text."""
        replies = ((key, self._reply(text)) for key, text in dict(answers).items())
        return {key: reply for key, reply in replies if reply is not None}

    def _numbers(self) -> dict[str, Any]:
        diagnoser = self.explainer.diagnoser
        listed = (quoting.figure_of(each) for each in self.question.wrong)
        mistaken = [
            *(each.value for each in diagnoser.mistakes()),
            *(f and f.value for f in listed),
        ]
        mistaken = [v for v in mistaken if is_number(v) and _has_a_span(v)]
        values = [v for v in dict.fromkeys([self.right, *self.options, *mistaken]) if is_number(v)]
        numerals = [each for value in values for each in _numerals(value, value is self.right)]
        for digits in _ROUNDED_DIGITS:
            for value in diagnoser.rounded_on_the_way(digits):
                size = significant(value, 1, ROUND_DOWN).adjusted()
                numerals += _spellings(to_places(value, digits - 1 - size))
        marked = self._marked(numerals)
        spans = [
            [*_span(value), self._reply(_text(value)) or _WRONG]
            for value in filter(_has_a_span, values)
        ]
        tolerated = self._tolerated(self.right) if spans and is_number(self.right) else []
        return {
            "numerals": {key: reply for key, reply in marked.items() if reply != _WRONG},
            "spans": [[*ends, spans[0][2], True] for ends in tolerated] + spans,
        }

    def _formulas(self) -> dict[str, Any]:
        """Each formula that has a reply, with its value and its span at each of the `points`."""
        from bayesspec.handout.practice.formulas import letters_of, points_of, value_at

        right: Any = self.right
        if not self.question.solved or not (points := points_of(right, right.tree)):
            return {}
        known = (right, *(each.value for each in self.explainer.diagnoser.mistakes()))
        texts = [
            *(value_text(each) for each in known),
            *(each.text for each in self.question.wrong),
        ]
        formulas = []
        for text in dict.fromkeys(texts):
            if reply := self._reply(text):
                typed: Any = read_typed(text, self.question)
                tree = getattr(typed.answer.meaning, "tree", None)
                values = [tree and value_at(tree, point) for point in points]
                if all(map(is_number, values)):
                    spans = [[_is_short(v) and _text(v), *_span(v)] for v in values]  # type: ignore[arg-type]
                    formulas.append([spans, reply])
        return {
            "unknowns": letters_of(self.question.solved),
            "points": [{name: _text(x) for name, x in point.items()} for point in points],
            "formulas": formulas,
        }

    def _tolerated(self, value: Number) -> list[list[str]]:
        """The ends of the span that a `tolerance` allows, if the question has one."""
        tolerance = self.question.question.tolerance
        if not tolerance:
            return []
        margin = Fraction(AnswerReader("number", {}, tolerance).read(1).meaning.margin)
        centre = _fraction(value)
        if tolerance.rel is None:
            return [[str(centre - margin), str(centre + margin)]]
        # A relative margin is a share of the answer, and not of the right value.
        far = centre / max(1 - margin, _NEAR)
        return [list(map(str, sorted([centre / (1 + margin), far])))]

    def _states(self) -> dict[str, Any]:
        """An answer is a set of states, which has a reply if it is the right one or an option."""
        answers: list[Any] = [self.right, *self.options]
        sets = [each.states if isinstance(each, Tie) else (each,) for each in answers]
        named = [[label_text(state) for state in states] for states in sets]
        replies = ([names, self._reply("; ".join(names))] for names in named)
        return {**self._names(), "sets": [pair for pair in replies if pair[1] is not None]}

    def _names(self) -> dict[str, Any]:
        states = known_states(self.query, self.right)
        known = dict.fromkeys([*states, *filter(is_number, [self.right, *self.options])])
        return {
            "states": [label_text(state) for state in known],
            "parts": next((len(each.parts) for each in states if type(each) is JointValue), 0),
            "numeric": not states or not all(isinstance(state, str) for state in states),
        }

    def _distributions(self) -> dict[str, Any]:
        """Each distribution that has a reply, with a table of the numbers that match each cell."""
        reader = AnswerReader("number", {}, self.question.question.tolerance, by_student=True)

        def cell(p: Number) -> dict[str, Any]:
            keys = (key for key, text in _numerals(p, False) if reader.read(text).matches(p))
            spans = [[*ends, 1, True] for ends in self._tolerated(p)]
            return {"numerals": dict.fromkeys(keys, 1), "spans": [*spans, [*_span(p), 1]]}

        tables = []
        for value in (self.right, *(each.value for each in self.explainer.diagnoser.mistakes())):
            if isinstance(value, dict) and len(value) <= limits.PRACTICE_STATES:
                named = {label_text(state): p for state, p in value.items()}
                if reply := self._reply("; ".join(f"{s}: {_text(p)}" for s, p in named.items())):
                    tables.append([{state: cell(p) for state, p in named.items()}, reply])
        return {**self._names(), "tables": tables}


def _numerals(value: Number, may_be_cut: bool) -> Iterator[tuple[str, str]]:
    """The value to each number of places. A tie goes both ways, and 0.666… may be cut short."""
    size = significant(value, 1, ROUND_DOWN).adjusted()
    for places in dict.fromkeys([*range(-size - 1, SIGNIFICANT_DIGITS - size), 0]):
        for rounding in (ROUND_HALF_UP, ROUND_HALF_DOWN):
            yield from _spellings(to_places(value, places, rounding))
        if may_be_cut and (cut := to_places(value, places, ROUND_DOWN)):
            yield from _spellings(cut)
            yield from [(f"{_key(cut)}…", f"{cut:f}...")] if 2 <= places <= 30 else []


def _spellings(numeral: Decimal) -> Iterator[tuple[str, str]]:
    """Its key and a text that has that key; and those of the whole number, which is exact."""
    yield _key(numeral), _key(numeral)
    if numeral.as_tuple().exponent == 0 and numeral.adjusted() < limits.ANSWER_CHARACTERS - 1:
        yield (whole := f"{numeral:z}"), whole


def _key(numeral: Decimal) -> str:
    sign, digits, exponent = numeral.as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}" if numeral else "0"


def _fraction(value: Number) -> Fraction:
    return Fraction(value if _is_short(value) else significant(value, 30))  # type: ignore[arg-type]


def _is_short(value: Number) -> bool:
    return isinstance(value, Exact) and max(map(abs, value.as_integer_ratio())) < 10**100


def _text(value: Number) -> str:
    return value_text(value) if _is_short(value) else str(significant(value, SIGNIFICANT_DIGITS))


def _has_a_span(value: Number) -> bool:
    """Far out in a tail, the ends would be fractions of many thousand digits."""
    return abs(significant(value, 1).adjusted()) < _FARTHEST_POWER


def _span(value: Number) -> list[str]:
    centre = _fraction(value)
    margin = abs(centre) * (_NEAR if isinstance(value, Exact) else _NEAR_INEXACT)
    return [str(centre - margin), str(centre + margin)]
