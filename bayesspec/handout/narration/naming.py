"""Which events and quantities go by a letter, and by which."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from bayesspec.check.descriptions import described, plain_symbol
from bayesspec.core.errors import Faults
from bayesspec.handout.narration.letters import CONSTANTS, EVENTS, QUANTITIES, Letters
from bayesspec.handout.narration.rows import is_arranged, is_placing
from bayesspec.handout.narration.tallies import Span, span_of
from bayesspec.numbers.values import Scalar
from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.measures import ALL_MEASURES
from bayesspec.query.scope import Typed
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    assignment,
    children,
    conjuncts,
    equals,
    leaves,
    substituted,
    walk,
)
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.schema import Spec

_MOST_VARIABLES, _MOST_STATES, _MOST_CONJUNCTS, _MOST_STAGES = 12, 9, 3, 3
# States that say nothing without their variable's name.
VAGUE = frozenset({"yes", "no", "y", "n", "true", "false", "none", "na", "是", "否", "有", "无"})
_CAPITALS = re.compile(r"(?<![A-Za-z\\])(?!A [a-z]{2})[A-Z]{1,3}(?![A-Za-z])")
_RELATIONS = {"and", "or", "not", "in", "has", "any", *COMPARISONS}
_WORDS_FOR = {Aggregate: "words.{}", Op: "words.{}-of", Measure: "words.{}-measure"}


class Name(NamedTuple):
    """A `symbol` for what it is `about`, or for its complement if `negated`.

    A `copy` is its subscript, and 0 is any copy. `word` is the spec's own name for it.
    """

    symbol: str
    about: Expr
    word: str = ""
    copy: int | None = None
    negated: bool = False


class Naming:
    def __init__(self, problem: BuiltProblem, letters: Letters) -> None:
        self.problem, spec, binder = problem, problem.spec, problem.model.binder
        self.scope, self.letters, self.say = binder.scope, letters, letters.say
        self.described = described(spec, binder, Faults())
        self.definitions = {word: binder.names.definition(word) for word in spec.define}
        declared = {**{key: d.typed for key, d in self.described.items()}, **self.definitions}
        # The first name of each thing that has one. A description's comes before a definition's.
        self.words = {
            typed.expr: word
            for word, typed in reversed(declared.items())
            if type(typed.expr) is not Const
        }
        # A named event keeps its letter when a step spells it otherwise, unless the count has one.
        self._spans: dict[Span | None, str] = {
            span: word
            for expr, word in self.words.items()
            if (span := span_of(expr)) and span.tally not in self.words
        }
        self._has_repeated_words = any(typed.copies for typed in declared.values())
        variables = list(islice(self.scope.names(), _MOST_VARIABLES + 1))
        # The columns of data and the nodes of a large network read best by their own names.
        self._letters_labels = len(variables) <= _MOST_VARIABLES and not self.scope.over_rows
        self._simple: dict[Expr, Name | None] = {}
        self._successes: set[Expr] = set()
        letters.reserve(lambda: self._letters_in_use(spec))

    def _letters_in_use(self, spec: Spec) -> Iterator[str]:
        texts = [spec.statement, *(question.text for question in spec.question)]
        yield from "".join(_CAPITALS.findall("\n".join(texts)))
        states = self.scope.words() if self._letters_labels else ()
        for word in (*self.scope.names(), *spec.define, *spec.params, *states):
            yield plain_symbol(word)[:1]
        yield from (each.symbol[:1] for each in self.described.values())

    def prepare(self, queries: Iterable[Expr]) -> None:
        """Name what the questions ask about first, so that every edition has the same letters."""
        queries = list(queries)
        nodes = dict.fromkeys(node for query in queries for node in walk(query))
        uses = Counter(child for node in nodes for child in children(node))
        self._letter_in_order({pair for node in nodes if (pair := assignment(node))})
        self._successes = _successes(nodes)
        for query in queries:
            self._prepare(query, uses)

    def _letter_in_order(self, mentioned: set[tuple[Var, Scalar]]) -> None:
        """Causes come before effects in the alphabet, as they do in the model."""
        for word in self.scope.names() if self._letters_labels else ():
            typed = self.scope.variables[word]
            if typed.sort == "event":
                self.of(typed.expr)
            elif typed.sort == "label" and not typed.copies:
                states = [state for state in typed.states if (typed.expr, state) in mentioned]
                self.of(equals(typed.expr, next(iter(states or typed.states))))

    def _prepare(self, expr: Expr, uses: Counter[Expr]) -> None:
        if (span := span_of(expr)) and uses[span.tally] == 1 and not self.has(span.tally):
            # A book calls a count of like trials X, but names any other tally's event.
            is_of_trials = type(span.tally) is Aggregate and span.tally.op == "count"
            if not is_of_trials and expr not in self.words:
                self.letters.give(span, EVENTS)
        if self._is_long(expr) and expr not in self.words:
            self.letters.give(expr, EVENTS)
        if not self.of(expr):
            for child in children(expr):
                self._prepare(child, uses)

    def _is_long(self, event: Expr) -> bool:
        """Whether it joins many statements of different kinds, as a row of letters does not."""
        parts = conjuncts(event)
        is_random = Measure not in map(type, leaves(event))
        is_plain = all(assignment(part) or part in self.words for part in parts)
        is_plain |= all(map(is_chain, children(event)))
        return is_random and len(parts) > _MOST_CONJUNCTS and not (is_plain or is_chain(event))

    def has(self, expr: Expr) -> bool:
        return expr in self.words or expr in self.letters.symbols

    def words_key(self, expr: Expr) -> str:
        """The message that words a function which has no notation; nothing, if it has one."""
        if not isinstance(expr, Aggregate | Op | Measure):
            return ""
        key = _WORDS_FOR[type(expr)].format(expr[0])
        return key if self.say.has(key) else ""

    def variable(self, var: Var) -> Typed | None:
        return self.scope.find(f"{var.name}.{var.field}" if var.field else var.name)

    def is_event(self, expr: Expr) -> bool:
        if type(expr) is Var:
            return bool((typed := self.variable(expr)) and typed.sort == "event")
        if type(expr) is Measure:
            return ALL_MEASURES[expr.kind].gives == "event"
        if type(expr) is Op and expr.op == "if":
            return self.is_event(expr.args[1])
        if isinstance(expr, Op | Aggregate):
            return expr.op in _RELATIONS or FUNCTIONS[expr.op].gives == "event"
        return type(expr) is Const and type(expr.value) is bool

    def of_any_copy(self, expr: Expr) -> tuple[Expr, int | None]:
        """What is said of just one copy, as it would be said of any; and the copy, or None."""
        parts = leaves(expr)
        repeated = [v for v in parts if type(v) is Var and (t := self.variable(v)) and t.copies]
        if len({var.copy for var in repeated}) != 1:
            return expr, None
        general = {var: Var(var.name, 0, var.field) for var in repeated}
        return substituted(expr, general), repeated[0].copy

    def of_word(self, word: str) -> Name | None:
        """The name of a definition, a parameter or anything described, by the spec's word."""
        description = self.described.get(word)
        typed = description.typed if description else self.definitions.get(word)
        if not typed:
            return None
        key = ("word", word)
        if own := (description and description.symbol) or self._own_symbol(word, typed):
            self.letters.symbols[key] = own
        pool = EVENTS if typed.sort == "event" else QUANTITIES if typed.random else CONSTANTS
        wishes = _wishes(word, pool) if typed.sort == "event" else pool
        return Name(self.letters.give(key, wishes), typed.expr, word, 0 if typed.copies else None)

    def _own_symbol(self, word: str, typed: Typed) -> str:
        """A repeated variable's state has a letter of its own only for being described."""
        return plain_symbol(word) if word in self.definitions or not typed.copies else ""

    def of(self, expr: Expr) -> Name | None:
        """Its letter, unless a textbook has notation for it."""
        if type(expr) not in (Var, Measure) and not children(expr):
            return None
        if not assignment(expr):
            return self._of(expr)
        if expr not in self._simple:
            self._simple[expr] = self._of(expr)
        return self._simple[expr]

    def _of(self, expr: Expr) -> Name | None:
        general: Expr = expr
        copy = None
        if expr not in self.words and (self._has_repeated_words or assignment(expr)):
            general, copy = self.of_any_copy(expr)
        if general in self.words:
            name = self.of_word(self.words[general])
            return name._replace(copy=copy) if name and copy else name
        if type(general) is Var:
            return self._of_variable(general, copy)
        if (pair := assignment(general)) and isinstance(pair[1], str):
            return self._of_state(pair[0], pair[1], copy)
        if copy is not None and general in self._successes:
            return self._given(general, general)._replace(copy=copy)
        if type(expr) is Op and expr.op == "!=" and assignment(same := Op("=", expr.args)):
            found = self.of(same)
            if found and found.copy is not None:
                return found._replace(negated=not found.negated)
        if remainder_of(expr):
            return self._given(expr, expr)
        if span := span_of(expr):
            return self._of_span(span, expr)
        if self._is_placing(expr) and type(expr) is Op:
            is_denied = expr.op == "!="
            claim = expr._replace(op="=") if is_denied else expr
            return self._given(claim, claim)._replace(negated=is_denied)
        is_claim = type(expr) is Measure and ALL_MEASURES[expr.kind].gives != "number"
        if expr in self.letters.symbols or (self.words_key(expr) and not is_claim):
            return self._given(expr, expr)
        is_pattern = type(expr) is Op and expr.op == "=" and _is_pattern(expr.args[1])
        return self._given(expr, expr) if is_pattern and not self.has(children(expr)[0]) else None

    def _is_placing(self, event: Expr) -> bool:
        """“Ann is in place 1” is an event of its own, unless that place has a letter already."""
        if type(event) is not Op or not is_placing(event) or not is_arranged(self.problem, event):
            return False
        claim = event._replace(op="=") if event.op == "!=" else event
        return claim in self.letters.symbols or not all(map(self.has, leaves(event)))

    def _given(self, thing: Hashable, about: Expr, word: str = "") -> Name:
        pool = CONSTANTS if type(about) is Measure else QUANTITIES
        wishes = _wishes(word, EVENTS) if self.is_event(about) else pool
        return Name(self.letters.give(thing, wishes), about)

    def _of_variable(self, var: Var, copy: int | None) -> Name | None:
        word, typed = var.field or var.name, self.variable(var)
        if own := plain_symbol(word):
            return Name(own, var, word, copy)
        is_lettered = typed and self._letters_labels and typed.sort in ("event", "number")
        if copy is None and not is_lettered:
            return None
        numbered = re.fullmatch(r"([A-Za-z]+)_?(\d)", word)
        if numbered and copy is None and self.is_event(var):
            # The events `switch1` and `switch2` are S₁ and S₂.
            family = self.letters.give(("numbered", numbered[1]), _wishes(word, EVENTS))
            return Name(self.letters.give(var, [family + numbered[2]]), var)
        return self._given(var, var, word)._replace(copy=copy)

    def _of_state(self, var: Var, state: str, copy: int | None) -> Name | None:
        """One of two states is the other's complement, and more are A₁, A₂, A₃."""
        typed, event = self.variable(var), equals(var, state)
        if not typed or len(typed.states) > _MOST_STATES or plain_symbol(var.name):
            return None
        is_usual = self.say.locale.letters_states and self._letters_labels
        others = [equals(var, other) for other in typed.states if other != state]
        is_free = copy is None and not any(other in self.words for other in others)
        if is_free and (found := self._of_stage(var, state)):
            return found
        if len(others) == 1 and self.has(others[0]) and (other := self.of(others[0])):
            return other._replace(copy=copy, negated=True)
        if copy is not None:
            return self._given(event, event, state)._replace(copy=copy)
        if plain_symbol(state) or not (is_usual or any(map(self.has, others))):
            return None
        if len(others) < 2 or any(other in self.words for other in others):
            return self._given(event, event, state)
        family = self.letters.give(("states", var), EVENTS)
        return Name(f"{family}{list(typed.states).index(state) + 1}", event)

    def _of_stage(self, var: Var, state: str) -> Name | None:
        """Red at the first stage and red at the second are R₁ and R₂."""
        owners, event = self.scope.owners(state), equals(var, state)
        is_small = len(list(islice(self.scope.names(), _MOST_STAGES + 1))) <= _MOST_STAGES
        if len(owners) < 2 or var.name not in owners or not (is_small and self._letters_labels):
            return None
        if state.lower() in VAGUE or not re.match("[A-Za-z]", state):
            return None
        is_letter = len(state) == 1 and state.isupper()
        family = state if is_letter else self.letters.give(("stage", state), _wishes(state, EVENTS))
        return Name(self.letters.give(event, [f"{family}{owners.index(var.name) + 1}"]), event)

    def _of_span(self, span: Span, event: Expr) -> Name | None:
        if word := self._spans.get(span):
            return self.of_word(word)
        if (word := self._spans.get(span.opposite())) and (other := self.of_word(word)):
            return other._replace(negated=True)
        if span in self.letters.symbols:
            return self._given(span, event)
        if (opposite := span.opposite()) and opposite in self.letters.symbols:
            return Name(self.letters.symbols[opposite], Op("not", (event,)), negated=True)
        is_membership = type(event) is Aggregate and not self.has(span.tally)
        return self._given(span, event) if is_membership else None


def _wishes(word: str, pool: str) -> Iterator[str]:
    """The initials of an event's words, but none that a quantity would want."""
    yield from re.findall(r"(?<![^_ ])[A-W]", word.upper())
    yield from pool


def _successes(nodes: Iterable[Expr]) -> set[Expr]:
    """Events such as “the die shows 6”, where the questions ask nothing else of a die."""
    asked: dict[Var, set[Expr]] = {}
    for node in nodes:
        for var in (child for child in children(node) if type(child) is Var):
            each = var._replace(copy=0, stretch=Var("").stretch)
            pair = assignment(node)
            asked.setdefault(each, set()).add(equals(each, pair[1]) if pair else each)
    lone = (
        next(iter(uses))
        for var, uses in asked.items()
        if len(uses) == 1 and not plain_symbol(var.name)
    )
    return {event for event in lone if type(event) is Op}


def remainder_of(event: Expr) -> tuple[Expr, Expr, Expr] | None:
    """For “x leaves this remainder”: x, the divisor and the remainder."""
    if type(event) is not Op or event.op != "=":
        return None
    left, right = event.args
    is_remainder = type(left) is Op and left.op == "mod" and type(right) is Const
    return (*left.args, right) if is_remainder else None  # type: ignore[union-attr, return-value]


def _is_pattern(expr: Expr) -> bool:
    return type(expr) is Const and isinstance(expr.value, tuple)


def is_chain(event: Expr) -> bool:
    """Whether it is a chain such as 2 < x ≤ 5."""
    parts = children(event) if type(event) is Op and event.op == "and" else ()
    links = [part for part in parts if type(part) is Op and part.op in ("<", "<=", ">", ">=")]
    is_linked = all(first.args[1] == second.args[0] for first, second in pairwise(links))
    return 1 < len(links) == len(parts) and is_linked


def as_chain(event: Expr) -> Expr:
    """x ≥ 2 and x ≤ 5 is 2 ≤ x ≤ 5."""
    bounds = {part.op[0]: part for part in conjuncts(event) if type(part) is Op}
    if len(conjuncts(event)) != 2 or set(bounds) != {"<", ">"}:
        return event
    low, high = bounds[">"], bounds["<"]
    chain = all_of([Op(low.op.replace(">", "<"), low.args[::-1]), high])
    return chain if is_chain(chain) else event
