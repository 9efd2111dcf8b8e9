"""An answer as a student types it. What can be read in more than one way is never guessed at.

>>> from bayesspec import loads
>>> (question,) = loads('[[question]]\\nask = "297/782"').check().questions
>>> read_typed("P = 0,38", question).answer.matches(question.solved.value)
True
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

from bayesspec.check.answers import Answer, AnswerReader, WrittenNumber
from bayesspec.check.typed_numbers import Unreadable, plain_number
from bayesspec.check.verdicts import QuestionVerdict
from bayesspec.core import limits
from bayesspec.core.errors import SpecError
from bayesspec.language import LANGUAGES, Message, wording
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import (
    EndlessDistribution,
    Infinite,
    JointValue,
    Tie,
    Value,
    exact,
    is_number,
)
from bayesspec.query.scope import Typed
from bayesspec.query.tree import Measure

__all__ = ["TypedAnswer", "Unreadable", "read_typed"]

_LETTERS = "abcdefgh"
_BLANK = re.compile(r"[\s\-‐-―−_/.]*")
_RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_SIGNS = str.maketrans("⁄∕÷。、≅≃≒−–—", "///.,≈≈≈---", "\u200b\u200e\u200f\u2060\ufeff")
_TEX = (
    (r"\\[dt]?frac\s*\{(\d+)\}\s*\{(\d+)\}", r" \1/\2"),
    (r"\\approx", "≈"),
    (r"\\%", "%"),
    (r"^\$(.*)\$$|^\\\((.*)\\\)$", r"\1\2"),
)
# Most answers are written as a spec would have them.
_PLAIN = re.compile(r"\d+(?:[./]\d+)?", re.ASCII)
_RELATION = r"(?<![<>!])(?:~=|=~|[=≈])+"
_LETTERED = re.compile(r"\(?([a-h])(?:$|[).:,]+\s*(.*)|\s+([\d.].*))", re.IGNORECASE)
_LAW = re.compile(r"(?:\w+ ?[~∼] ?)?(?!P ?\()([A-Za-z]+) ?\(([^:;]*)\)")
_ENTRY = re.compile(r"(?:P\s*\((?:[^=()]*=)?([^()]*)\)|([^:=≈]+))\s*[:=≈]\s*(.+)", re.IGNORECASE)


class TypedAnswer(NamedTuple):
    """`option` is the place of the multiple-choice option that it names, if it names one."""

    answer: Answer
    option: int | None = None


def read_typed(
    text: str, question: QuestionVerdict, options: Sequence[Value] = ()
) -> TypedAnswer | None:
    """What the text says, or None if it is blank. `options` are the values shown as A, B, C….

    It raises `Unreadable`, with the reason, for anything else.
    """
    if len(text) > limits.ANSWER_CHARACTERS:
        raise Unreadable(Message("typed.too-long"))
    plain = _normalized(text)
    reading = _TypedReader(question, options, bool(re.search(_words("roughly"), plain)))
    if _BLANK.fullmatch(plain) and plain not in reading.query.states:
        return None
    try:
        return reading.choice(plain) if options else TypedAnswer(reading.answer(plain))
    except SpecError:
        raise Unreadable(Message("typed.unreadable")) from None


def known_states(query: Typed, right: Value) -> list[Any]:
    """The states that a student may name: those of the query, and those in its answer."""
    own = right.states if isinstance(right, Tie) else right if isinstance(right, dict) else ()
    return list(dict.fromkeys([*query.states, *(own or [right] * isinstance(right, str))]))


def typed_words(key: str) -> list[str]:
    """The words of every language that a student may type for this, the longest first."""
    lists = (str(wording(language, "handout", f"typed.{key}")) for language in LANGUAGES)
    return sorted({word for each in lists for word in each.split("|")}, key=lambda w: (-len(w), w))


@cache
def _words(key: str) -> str:
    """A pattern for the words of every language, since students mix them."""
    return f"(?i:{'|'.join(map(re.escape, typed_words(key)))})"


def _normalized(text: str) -> str:
    """The text in ASCII signs. NFKC alone would make 102 of 10², and 11/2 of 1½."""
    text = _VULGAR.sub(r" \g<0>", _RAISED.sub(r"^(\g<0>)", text))
    text = " ".join(normalize("NFKC", text).translate(_SIGNS).split())
    for pattern, plain in _TEX if "\\" in text or "$" in text else ():
        text = re.sub(pattern, plain, text)
    return text.strip()


def _bare(text: str) -> str:
    """Without the words that lead up to an answer, or the stop after it."""
    lead = rf"^(?:(?:(?:{_words('lead')}|{_words('roughly')})(?!(?<=[a-zA-Z])[a-zA-Z_]),?|:)\s*)+"
    return re.sub(r"(?<!\.)[.;,]$", "", re.sub(lead, "", text.strip())).strip()


def _split(text: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside all brackets."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"[(\[{{]|[)\]}}]|({separator})", text):
        if found[1] is None:
            depth += 1 if found[0] in "([{" else -1
        elif depth == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def _folded(label: str) -> str:
    return " ".join(_normalized(label).casefold().replace("_", " ").strip("\"'“”‘’「」").split())


def _unwrapped(text: str) -> str:
    is_wrapped = text[:1] + text[-1:] in ("{}", "[]", "()") and len(_split(text, r"[,;\s]")) == 1
    return text[1:-1].strip() if is_wrapped else text


class _TypedReader:
    def __init__(self, question: QuestionVerdict, options: Sequence[Value], is_rough: bool) -> None:
        """An answer that `is_rough` says so, and then even a whole number may be rounded."""
        self.is_rough = is_rough
        assert question.solved
        self.query, self.right, self.options = question.solved.query, question.solved.value, options
        # A student has not seen the parameters' names, so none may stand for its value.
        self.reader = AnswerReader(
            self.query.sort, {}, question.question.tolerance, self.query.states, by_student=True
        )
        self.formulas: Any = None
        if question.solved.problem.spec.unknowns:
            self.reader = self.formulas = question.solved.reader(question.question, by_student=True)

    @cached_property
    def states(self) -> list[Any]:
        return known_states(self.query, self.right)

    def choice(self, text: str) -> TypedAnswer:
        """A letter, the option's value, or both if they agree."""
        lettered = _LETTERED.fullmatch(_bare(text))
        letter = _LETTERS.index(lettered[1].lower()) if lettered else len(_LETTERS)
        if not lettered or letter >= len(self.options):
            answer = self.answer(text)
            return TypedAnswer(answer, self._option_of(answer))
        if self._is_another_state(_bare(text), letter):
            raise Unreadable(Message("typed.letter-or-state"))
        if (rest := lettered[2] or lettered[3]) and self._option_of(self.answer(rest)) != letter:
            raise Unreadable(Message("typed.letter-and-value"))
        return TypedAnswer(self._as_answer(self.options[letter]), letter)

    def _is_another_state(self, text: str, letter: int) -> bool:
        """Whether a letter is also the name of a state, and that is not the letter's option."""
        named = [s for s in self.states if _folded(label_text(s)) == _folded(text)]
        return bool(named) and named != [self.options[letter]]

    def _as_answer(self, value: Value) -> Answer:
        def written(value: Any) -> Any:
            if isinstance(value, dict):
                return {label_text(state): written(p) for state, p in value.items()}
            if isinstance(value, Tie):
                return list(map(label_text, value.states))
            return str(value) if isinstance(value, Decimal) else value_text(value)

        if self.formulas and isinstance(value, EndlessDistribution):
            return self.reader.read(value.spelled())
        reader = self.formulas or AnswerReader(self.query.sort, {}, None, self.query.states)
        return reader.read(written(value))

    def _option_of(self, answer: Answer) -> int | None:
        """The option that is shown as just this."""
        if isinstance(answer.meaning, WrittenNumber):
            shown = [is_number(each) and each == answer.meaning.value for each in self.options]
        else:
            shown = [answer.matches(each) for each in self.options]
        return shown.index(True) if shown.count(True) == 1 else None

    def answer(self, text: str) -> Answer:
        if self.query.sort == "number" and is_number(self.right) and _PLAIN.fullmatch(text):
            return self.reader.read(text)
        if self.query.sort == "label":
            with suppress(Unreadable):
                return self._state(text)
        text = _bare(text)
        for word in ("undefined", "undetermined"):
            if re.fullmatch(_words(word), text):
                if word == "undefined" and isinstance(self.right, Infinite):
                    raise Unreadable(Message("typed.diverges"))
                return self.reader.read(word)._replace(text=text)
        if self.query.sort == "distribution":
            law = _LAW.fullmatch(text)
            return self._law(*law.groups()) if law else self._distribution(text)
        if self.query.sort == "event":
            return self._truth(text)
        if self.query.sort == "number" and not isinstance(self.right, Tie):
            return self._number(text)
        return (
            self._values(text)
            if self.formulas and self.query.sort == "number"
            else self._states(text)
        )

    def _values(self, text: str) -> Answer:
        """An unknown's values: `6, 10`, `{6, 10}` or `r = 6 or r = 10`."""
        parts = _split(_unwrapped(text), rf"[,;&]|{_words('joining')}")
        last = (_unwrapped(_split(part, _RELATION)[-1]) for part in parts if part)
        figures = [x for each in last for x in _split(each, ",")]
        return self.reader.read([plain_number(_bare(each))[0] for each in figures])._replace(
            text=text
        )

    def _truth(self, text: str) -> Answer:
        kind = self.query.expr.kind if type(self.query.expr) is Measure else ""
        about = next((each for each in ("independent", "disjoint") if each in kind), "true")
        for word, keys in (("true", ("true", about)), ("false", ("false", f"not-{about}"))):
            said = "|".join(map(_words, keys))
            if re.fullmatch(rf"(?:{said})(?:[,.]? ?(?:{said}))?", text):
                return self.reader.read(word)._replace(text=text)
        raise Unreadable(Message("typed.not-a-truth"))

    def _figure(self, text: str) -> Answer:
        text = re.sub(rf"(?<=\d) ?{_words('percent')}$", "%", _bare(text.strip("\"'")))
        text = re.sub(rf"^{_words('percent')}([\d.]+)$", r"\1%", text)
        text = re.sub(rf"(?<=\d) ?{_words('units')}$", "", text)
        text = re.sub(rf"^(\d+) {_words('out-of')} (\d+)$", r"\1/\2", text)
        if self.formulas and self.formulas.is_formula(text):
            return self.reader.read(text)
        numeral, goes_on = plain_number(text)
        answer = self.reader.read(f"~{numeral}" if self.is_rough and numeral.isdigit() else numeral)
        figure = answer.meaning
        if isinstance(figure, bool) and self.query.sort != "label":
            raise Unreadable(Message("typed.unreadable"))
        if goes_on and isinstance(figure, WrittenNumber) and figure.digits:
            # The digits before an ellipsis may be cut short: 0.666… is 2/3.
            sign, digits, exponent = figure.digits.as_tuple()
            middle = exact(Decimal((sign, (*digits, 5), int(exponent) - 1)))
            cut = WrittenNumber(middle, margin=exact(Decimal((0, (5,), int(exponent) - 1))))
            if is_number(self.right) and cut.matches(self.right):
                return answer._replace(meaning=cut)
        return answer

    def _number(self, text: str) -> Answer:
        """In `P(A | B) = 297/782 ≈ 0.38`, all the numbers must agree, and any may be the answer."""
        *before, last = _split(text, _RELATION)
        if self.formulas and self.formulas.is_formula(last):
            try:
                # What cannot be compared is for a person to read.
                (formula := self._figure(last)).matches(self.right)
            except SpecError:
                raise Unreadable(Message("unknowns.unreadable")) from None
            return formula
        answers = [*self._numbers_among(before), self._figure(last)]
        figures = [a.meaning for a in answers if isinstance(a.meaning, WrittenNumber)]
        for first, second in pairwise(figures):
            if not (_is_near(first, second) or _is_near(second, first)):
                raise Unreadable(Message("typed.several"))
        return next((each for each in answers if each.matches(self.right)), answers[-1])

    def _numbers_among(self, parts: list[str]) -> Iterator[Answer]:
        """Any other part says what the number is, unless it holds a second answer."""
        for n, part in enumerate(parts):
            # What follows a Φ may come from a table, and so differ from it.
            if re.search("Φ|Phi", part):
                continue
            try:
                yield self._figure(part)
            except (Unreadable, SpecError):
                is_list = len(_split(part, rf"[,;]|{_words('joining')}")) > 1
                if (n and is_list) or re.fullmatch(r"[\d.,/% ]+|[\d.].*\d .*", part):
                    raise Unreadable(Message("typed.several")) from None

    def _named(self, text: str, states: Sequence[Any]) -> str:
        """The one state that is spelled so, in any case, or else the number that it is."""
        labels = [label_text(state) for state in states]
        if joint := next((state for state in states if isinstance(state, JointValue)), None):
            parts = _split(_unwrapped(text), ",")
            if len(parts) != len(joint.parts):
                raise Unreadable(Message("typed.not-a-state"))
            text = ", ".join(parts)
            return next((each for each in labels if _folded(each) == _folded(text)), text)
        found = [text] if text in labels else [s for s in labels if _folded(s) == _folded(text)]
        if len(found) == 1:
            return found[0]
        if found or (states and all(isinstance(state, str) for state in states)):
            raise Unreadable(Message("typed.not-a-state"))
        numeral = plain_number(text)[0]
        if not re.fullmatch(r"[-+]?[\d./]+", numeral):
            raise Unreadable(Message("typed.not-a-state"))
        return numeral

    def _state(self, text: str) -> Answer:
        is_list = len(_split(text, rf"(?<=\)),|;|{_words('joining')}")) > 1
        if is_list and _folded(text) not in (_folded(label_text(s)) for s in self.states):
            raise Unreadable(Message("typed.several"))
        if "," in text and not any("," in str(state) for state in self.states):
            raise Unreadable(Message("typed.several"))
        return self.reader.read(self._named(text, self.states))

    def _states(self, text: str) -> Answer:
        """One state, or several that tie."""
        text = _bare(_split(_bare(text), _RELATION)[-1]) if text.count("=") < 2 else text
        with suppress(Unreadable):
            return self._state(text)
        if re.fullmatch(r"\d+,\d+", text) and not all(
            type(state) is int for state in self.states or [self.right]
        ):
            raise Unreadable(Message("typed.comma"))
        is_joint = any(isinstance(state, JointValue) for state in self.states)
        comma = r"(?<=\)),|" if is_joint else ",|"
        parts = _split(_unwrapped(text), rf"{comma}[;&]|{_words('joining')}")
        names = [_bare(_split(part, _RELATION)[-1]) for part in parts if part]
        states = [self._named(name, self.states) for name in names]
        if not states:
            raise Unreadable(Message("typed.not-a-state"))
        return self.reader.read(states if len(states) > 1 else states[0])

    def _law(self, name: str, arguments: str) -> Answer:
        """Books disagree on N(2, 16), which stays unread, but N(2, 4²) can mean only one thing."""
        if name.casefold() in ("n", "normal"):
            arguments = re.sub(r", ?([\d.]+)\^\(?2\)?$", r", sd = \1", arguments)
        try:
            return self.reader.read(f"{name}({arguments})")
        except SpecError:
            raise Unreadable(Message("typed.not-a-law")) from None

    def _distribution(self, text: str) -> Answer:
        """Pairs such as `0: 1/4; 1: 3/4` or `P(X = 0) = 0.25, P(X = 1) = 0.75`."""
        text, figures = _unwrapped(text), {}
        for part in _split(text, ";" if ";" in text else r"(?<!\d),|,(?!\d)|,(?=\d+ ?[:=])"):
            if not (entry := _ENTRY.fullmatch(part)):
                raise Unreadable(Message("typed.not-a-distribution"))
            state = self._named((entry[1] or entry[2]).strip(), self.states)
            if state in figures:
                raise Unreadable(Message("typed.not-a-distribution"))
            figures[state] = self._figure(entry[3]).text
        return self.reader.read(figures)


def _is_near(figure: WrittenNumber, other: WrittenNumber) -> bool:
    return figure.is_rounding_of(other.value) or figure.matches(other.value)
