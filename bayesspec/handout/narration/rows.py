"""Words for where things stand in a row: “Ann and Bo stand together”, “Ann is before Bo”."""

import re
from collections.abc import Callable
from functools import cached_property

from bayesspec.document.maths import Maths
from bayesspec.document.nodes import Text
from bayesspec.document.nouns import known_nouns
from bayesspec.document.phrases import Filling, Phrases
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    assignment,
    conjuncts,
    negation,
    variables_in,
    walk,
)
from bayesspec.solve.problem import BuiltProblem

_COUNT = re.compile(r"[\s(]*ways\b")
_PLACES = {
    "=": "at",
    "in": "at",
    "!=": "not-at",
    "<": "before-place",
    ">": "after-place",
    "<=": "by-place",
    ">=": "from-place",
}


def is_arranged(problem: BuiltProblem, about: Expr) -> bool:
    """Whether it is about a draw that its author thinks of as places in a row."""
    draws = (problem.spec.draw.get(node.name) for node in walk(about) if type(node) is Var)
    return any(draw and draw.ordered and not draw.replace for draw in draws)


def sought(position: Expr) -> Const | None:
    """The state whose first place in the whole row it is."""
    if type(position) is not Aggregate or position.op != "first":
        return None
    var, state = assignment(position.arg) or (None, None)
    return Const(state) if var and state is not None and var == Var(var.name) else None


def is_placing(event: Expr) -> bool:
    """Whether it only says that one thing has certain places, or that things come in an order."""
    links = conjuncts(event)
    if not all(type(link) is Op and link.op in (*COMPARISONS, "in") for link in links):
        return False
    if len(links) == 1 and type(event) is Op and {*map(type, event.args[1:])} == {Const}:
        return bool(sought(event.args[0]))
    return bool(_in_order(event))


def _in_order(event: Expr) -> list[Expr]:
    """The positions of a chain of inequalities, from the first."""
    links = [link for link in conjuncts(event) if type(link) is Op and link.op in ("<", ">")]
    if len(links) < len(conjuncts(event)) or len({link.op for link in links}) != 1:
        return []
    chain = [links[0].args[0], *(link.args[1] for link in links)]
    is_chain = [link.args[0] for link in links] == chain[:-1] and all(map(sought, chain))
    return chain[:: 1 if links[0].op == "<" else -1] if is_chain else []


class RowWords:
    def __init__(self, problem: BuiltProblem, say: Phrases, show: Callable[[Expr], Maths]) -> None:
        self.problem, self.say, self.show = problem, say, show

    @cached_property
    def only_counts(self) -> bool:
        """Whether the questions count outcomes and leave chance out of it."""
        asked = [question.ask for question in self.problem.spec.question]
        return bool(asked) and all(_COUNT.match(ask) for ask in asked)

    def plural(self, state: Const) -> Text:
        """Several things that have this state."""
        word, say = str(state.value), self.say
        if say.locale.ideographic:
            return say("counting.items", state=self.show(state))
        if not isinstance(state.value, str) or not word[:1].isalpha():
            return say("counting.copies", state=self.show(state))
        if len(word) == 1:
            return say("counting.symbols", state=word)
        return self.inflected(word) or say("counting.items", state=self.show(state))

    def inflected(self, word: str) -> Text:
        """A label's plural, only if it is a known noun or the spec itself uses that plural."""
        say, spec = self.say, self.problem.spec
        if noun := known_nouns(say, "words.results").get(word.lower()):
            return (noun.many,)
        prose = " ".join([spec.statement, *(question.text for question in spec.question)])
        regular = {f"{word}s", f"{word}es", re.sub("y$", "ies", word)} - {word}
        used = sorted(regular.intersection(re.findall(r"\w+", prose)))
        return tuple(used[:1]) if len(word) > 1 and not say.locale.ideographic else ()

    def one_of(self, event: Expr) -> Text:
        """“One of the women”, if the event asks for a word that several things of a draw have."""
        var, state = assignment(event) or (None, None)
        if not var or var.field or var.name not in self.problem.spec.draw:
            return ()
        if not isinstance(state, str) or len(state) == 1 or self._stock(var, Const(state)) < 2:
            return ()
        return self.say("counting.one-of", kind=self.plural(Const(state)))

    def clause(self, event: Expr) -> Text:
        """Nothing, unless it has words of its own here."""
        is_denied = type(event) is Op and event.op == "not"
        claim = negation(event) if is_denied else event
        if type(claim) is Aggregate and claim.op in ("together", "apart"):
            return self._neighbours(claim, is_denied)
        if type(claim) is not Op or not is_placing(claim) or not is_arranged(self.problem, claim):
            return ()
        if chain := _in_order(claim):
            first, *later = things = [self.thing(position) for position in chain]
            key = "words.before" if len(later) == 1 else "words.in-order"
            text = self.say(key, first=first, second=later[0], things=self.say.series(things))
            return () if is_denied else text
        if is_denied and claim.op not in ("=", "in"):
            return ()
        position, *places = claim.args
        key = f"words.{'not-at' if is_denied else _PLACES[claim.op]}"
        return self.say(
            key, thing=self.thing(position), places=self.say.series(map(self.show, places), "or")
        )

    def position(self, quantity: Expr) -> Text:
        is_plain = sought(quantity) and is_arranged(self.problem, quantity)
        return self.say("words.position", thing=self.thing(quantity)) if is_plain else ()

    def thing(self, position: Expr) -> Filling:
        assert type(position) is Aggregate
        state = sought(position)
        assert state
        is_single = self._stock(position, state) == 1
        return (
            self.show(state) if is_single else self.say("words.the-first", state=self.show(state))
        )

    def _stock(self, about: Expr, state: Const) -> int:
        var = variables_in(about)[0]
        return list(self.problem.model.scope.own_things(var)).count(state.value)

    def _neighbours(self, claim: Aggregate, is_denied: bool) -> Text:
        if type(claim.arg) is not Op or claim.arg.op not in ("=", "in"):
            return ()
        var, *states = claim.arg.args
        if type(var) is not Var or var != Var(var.name) or {*map(type, states)} != {Const}:
            return ()
        if var.name not in self.problem.spec.draw:
            return ()
        are_two = len(states) == 2 and all(
            self._stock(var, s) == 1 for s in states if type(s) is Const
        )
        if is_denied and not are_two:
            return ()
        key = "together" if (claim.op == "together") != is_denied else "apart"
        form = "two" if are_two else "kind" if len(states) == 1 else "things"
        names = (
            self.plural(state) if self._stock(var, state) > 1 else self.show(state)
            for state in states
            if type(state) is Const
        )
        return self.say(f"words.{key}-{form}", things=self.say.series(names))
