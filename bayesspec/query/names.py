"""What a word in a query means: a definition, a parameter, a variable, a state, or events."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from typing import Protocol

from bayesspec.core.errors import SpecError, error, listing, nearest
from bayesspec.language import Message, series
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import INFINITE, Scalar, label, truth
from bayesspec.query.lexer import ASCII, KEYWORDS, is_plain
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Scope, Sort, Typed
from bayesspec.query.tree import FALSE, TRUE, Const, Expr, Op, equals, negation

# These are looked up after all of a spec's own names.
CONSTANTS: dict[str, Expr] = {
    **dict.fromkeys(["pi", "π"], Op("pi", ())),
    **dict.fromkeys(["inf", "∞"], Const(INFINITE)),
}
_BARS = "\u0304\u0305"
_LONGEST_SPLIT = 200
_INSTEAD = {
    **{
        word: Message("query.small-letters", word=word.lower())
        for word in ("AND", "OR", "NOT", "IN")
    },
    "U": Message("query.for-union"),
    "GIVEN": Message("query.for-given"),
}


class Names:
    def __init__(
        self,
        scope: Scope,
        definitions: Mapping[str, str],
        params: Mapping[str, Const],
        bind_text: Callable[[str], Typed],
    ) -> None:
        self.scope = scope
        self.definitions = definitions
        self.params = params
        self.defining: list[str] = []
        self._bind_text = bind_text
        self._defined: dict[str, Typed | SpecError] = {}

    def definition(self, name: str) -> Typed:
        if name not in self._defined:
            key = ("define", name)
            if name in self.defining:
                loop = " → ".join([*self.defining[self.defining.index(name) :], name])
                raise error("cycle", Message("query.definition-cycle", loop=loop), key)
            self.defining.append(name)
            try:
                self._defined[name] = self._bind_text(self.definitions[name])
            except SpecError as failure:
                self._defined[name] = failure.at(key)
            finally:
                self.defining.pop()
        if isinstance(found := self._defined[name], SpecError):
            raise found
        return found

    def declared(self, word: str, at: int = 0) -> Typed | None:
        """The definition, parameter or variable of this name."""
        variable = self.scope.find(word)
        defined, is_param = word in self.definitions, word in self.params
        if defined + is_param + (variable is not None) > 1:
            roles = {
                Message("query.a-definition"): defined,
                Message("query.a-parameter"): is_param,
                Message("query.a-variable"): variable,
            }
            both = series([role for role, has in roles.items() if has], "and")
            raise error(
                "ambiguous-name", Message("query.two-meanings", word=word, both=both), offset=at
            )
        if defined:
            return self.definition(word)
        return Typed(self.params[word], "number") if is_param else variable

    def meaning(self, word: str, at: int) -> Typed | None:
        """What the word means away from any variable, short of splitting it."""
        if found := self.declared(word, at):
            return found
        owners = self.scope.owners(word)
        if len(owners) > 1:
            candidates = listing([f"{spelled(owner)} = {spelled(word)}" for owner in owners], "or")
            message = Message("query.shared-state", word=word, candidates=candidates)
            raise error("ambiguous-name", message, offset=at)
        if owners and (owner := self.scope.find(owners[0])):
            return Typed(equals(owner.expr, word), "event", True, owner.copies)
        if (value := truth(word)) is not None:
            return Typed(TRUE if value else FALSE, "event")
        return self.meaning(plain, at) if (plain := word.translate(ASCII)) != word else None

    def state(self, word: Syntax, of: Typed) -> Scalar | None:
        """The state of `of` that this piece of syntax names, if it is a word that names one."""
        if word.kind not in ("word", "quoted"):
            # Unquoted, the label 1-2 would be taken for the number −1.
            if of.sort == "label" and word.args and _as_typed(word) in of.states:
                message = Message("query.label-needs-quotes", word=_quoted(word))
                raise error("bad-query", message, offset=_start(word))
            return None
        if of.sort == "event" or type(next(iter(of.states), None)) is bool:
            return truth(word.text.translate(ASCII))
        for spelling in (word.text, word.text.translate(ASCII)):
            if (state := self.scope.state(spelling)) in of.states:
                return state
        return None

    def events(self, word: Syntax) -> list[Typed]:
        """The events that an unknown word is made of, as `AB` or `ĀB` is."""
        if word.kind == "word" and (events := self.split(word.text, word.at)):
            return events
        raise self.unknown(word)

    def split(self, word: str, at: int) -> list[Typed]:
        """The one way to make a word of events; nothing, if there is none."""
        letters = unicodedata.normalize("NFD", word.translate(ASCII))
        event = cache(partial(self._event, at=at))
        way = self._only_way(word, readings(letters, event, self._longest), " and ", at)
        return list(filter(None, map(event, way)))

    def numbers(self, word: str, at: int) -> list[str]:
        """The one way to make a word of the names of numbers; nothing, if there is none."""

        def is_number(name: str) -> bool:
            if name in self.params:
                return True
            found = None if name in self.defining else self.declared(name, at)
            return found.sort == "number" if found else name in CONSTANTS

        if is_number(word):
            return [word]
        return self._only_way(word, readings(word, is_number, max(self._longest, 3)), " * ", at)

    def _only_way(self, word: str, ways: list[list[str]], between: str, at: int) -> list[str]:
        if len(ways) > 1:
            both = listing([unicodedata.normalize("NFC", between.join(way)) for way in ways], "or")
            message = Message("query.two-readings", word=word, readings=both)
            raise error("ambiguous-name", message, offset=at)
        return ways[0] if ways else []

    def _known(self) -> list[str]:
        return [*self.definitions, *self.params, *self.scope.names(), *self.scope.words()]

    @cached_property
    def _longest(self) -> int:
        """The length of the longest name, with a bar on each letter."""
        return 2 * max((len(unicodedata.normalize("NFD", n)) for n in self._known()), default=0)

    def _event(self, letters: str, at: int) -> Typed | None:
        # A bar sits on a name's last letter, or on its first, as in Ā1.
        bare = "".join(letter for letter in letters if letter not in _BARS)
        for spelling in dict.fromkeys([letters, bare]):
            name = unicodedata.normalize("NFC", spelling)
            if name in self.defining or name in self.params:
                continue
            is_shared = len(self.scope.owners(name)) > 1
            found = self.declared(name, at) if is_shared else self.meaning(name, at)
            if found and found.sort == "event" and found.random:
                if spelling == letters:
                    return found
                if letters[0] not in _BARS:
                    return found._replace(expr=negation(found.expr))
        return None

    def unknown(self, word: Syntax) -> SpecError:
        text = word.text
        if word.kind == "word" and text in KEYWORDS:
            return error("bad-query", Message("query.no-operand", text=text), offset=word.at)
        remedy = _INSTEAD.get(text.upper()) or nearest(text, map(spelled, self._known()))
        if not self._known():
            remedy = Message("query.number-or-parameter")
        if text in ("P", "E", "Var"):
            remedy = Message("query.round-brackets", text=text)
        elif text[:1] == "非" or "且" in text or "或" in text:
            remedy = Message("query.space-keywords", remedy=remedy)
        message = Message(self.scope.unknown_word, word=text, remedy=remedy)
        return error("unknown-name", message, offset=word.at)

    def unknown_state(self, word: str, of: Typed, at: int) -> SpecError:
        states = (True, False) if of.sort == "event" else of.states
        remedy = nearest(word, (spelled(label_text(state)) for state in states))
        name = getattr(of.expr, "name", None)
        owner = f"`{name}`" if name else Message("query.this")
        code = "unknown-name" if of.sort == "event" else self.scope.unknown_state
        if code == "unseen-value":
            remedy = Message("query.list-value", name=name, remedy=remedy)
        message = Message("query.no-value", owner=owner, word=word, remedy=remedy)
        return error(code, message, offset=at, value=word, variable=name)


def readings(
    word: str, is_piece: Callable[[str], object], longest: int = _LONGEST_SPLIT
) -> list[list[str]]:
    """Up to two ways to cut a word into pieces: two are already too many."""
    ways: dict[int, list[list[str]]] = {0: [[]]}
    for start in range(len(word) if len(word) <= _LONGEST_SPLIT else 0):
        last = min(len(word), start + longest) if start in ways else 0
        for end in range(start + 1, last + 1):
            if is_piece(word[start:end]):
                longer = [[*way, word[start:end]] for way in ways[start]]
                ways[end] = [*ways.get(end, []), *longer][:2]
    return ways.get(len(word), [])


def spelled(name: str) -> str:
    """The name as a query must write it."""
    if all(map(is_plain, name.split("."))) or not isinstance(label(name), str):
        return name
    mark = next((mark for mark in "\"'" if mark not in name), "`")
    return f"{mark}{name}{mark}"


def _as_typed(node: Syntax, depth: int = 8) -> str:
    """A short run of words, numbers and signs, put together again."""
    if not node.args or not depth:
        return node.text
    parts = [_as_typed(arg, depth - 1) for arg in node.args]
    if node.kind == "field":
        return f"{parts[0]}.{node.text}"
    if len(parts) == 1:
        return f"-{parts[0]}" if node.kind == "neg" else parts[0] + node.kind
    if node.kind == "beside":
        return (" " if node.at > _start(node) + len(parts[0]) else "").join(parts)
    return node.kind.join(parts)


def _quoted(node: Syntax) -> str:
    return f'`"{_as_typed(node)}"`'


def _start(node: Syntax) -> int:
    return min(node.at, _start(node.args[0])) if node.args else node.at


class Binding(Protocol):
    """What the parts of the binder need of the whole."""

    scope: Scope
    names: Names

    def bind(self, node: Syntax) -> Typed: ...

    def bind_as(self, sort: Sort, node: Syntax) -> Typed: ...
