"""What a word in a query means: a definition, a parameter, a variable, a state, or events."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cached_property

from bayesspec.core.errors import SpecError, error, listing, nearest
from bayesspec.numbers.values import Scalar, label, label_text, truth
from bayesspec.query.lexer import ASCII, KEYWORDS, is_plain
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Scope, Typed
from bayesspec.query.tree import FALSE, TRUE, Const, equals, negation

_BARS = "\u0304\u0305"
_LONGEST_SPLIT = 200
_INSTEAD = {
    **{word: f"write `{word.lower()}` in small letters" for word in ("AND", "OR", "NOT", "IN")},
    "U": "for a union, write `or` or ∪",
    "GIVEN": "write `|` for it",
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
                message = f"definitions depend on each other: {loop}; define one without the rest"
                raise error("cycle", message, key)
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
            roles = {"a definition": defined, "a parameter": is_param, "a variable": variable}
            both = " and ".join(role for role, has in roles.items() if has)
            raise error("ambiguous-name", f"`{word}` is {both}; rename one of them", offset=at)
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
            message = f"several variables have the state `{word}`; write {candidates}"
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
                message = f"a label with signs or spaces needs quotes; write {_quoted(word)}"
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
        # For each length, up to two ways to make that much of the word: two are too many.
        ways: dict[int, list[list[tuple[str, Typed]]]] = {0: [[]]}
        for start in range(len(letters) if len(letters) <= _LONGEST_SPLIT else 0):
            last = min(len(letters), start + self._longest) if start in ways else 0
            for end in range(start + 1, last + 1):
                if event := self._event(letters[start:end], at):
                    piece = unicodedata.normalize("NFC", letters[start:end])
                    longer = [[*way, (piece, event)] for way in ways[start]]
                    ways[end] = [*ways.get(end, []), *longer][:2]
        whole = ways.get(len(letters), [])
        if len(whole) > 1:
            readings = listing([" and ".join(piece for piece, _ in way) for way in whole], "or")
            message = f"`{word}` can be read in more than one way; write {readings}"
            raise error("ambiguous-name", message, offset=at)
        return [event for way in whole for _, event in way]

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
            message = f"`{text}` has nothing to work on; put an event after it"
            return error("bad-query", message, offset=word.at)
        remedy = _INSTEAD.get(text.upper()) or nearest(text, map(spelled, self._known()))
        if not self._known():
            remedy = "write a number, or add it to [params]"
        if text in ("P", "E", "Var"):
            remedy = f"for the function, write {text}(…) with round brackets"
        elif text[:1] == "非" or "且" in text or "或" in text:
            remedy = f"put spaces around 非, 且 and 或; or {remedy}"
        elif (name := text.lstrip("0123456789")) != text and self.declared(name, word.at):
            remedy = f"to multiply, write `{text.removesuffix(name)} * {name}`"
        message = f"{self.scope.unknown_word.format(text)}; {remedy}"
        return error("unknown-name", message, offset=word.at)

    def unknown_state(self, word: str, of: Typed, at: int) -> SpecError:
        states = (True, False) if of.sort == "event" else of.states
        remedy = nearest(word, (spelled(label_text(state)) for state in states))
        name = getattr(of.expr, "name", None)
        owner = f"`{name}`" if name else "this"
        code = "unknown-name" if of.sort == "event" else self.scope.unknown_state
        if code == "unseen-value":
            remedy = f"if it is a possible value, list it in `values.{name}`; or {remedy}"
        message = f"{owner} has no value `{word}`; {remedy}"
        return error(code, message, offset=at, value=word, variable=name)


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
    return (" " if node.kind == "beside" else node.kind).join(parts)


def _quoted(node: Syntax) -> str:
    return f'`"{_as_typed(node)}"`'


def _start(node: Syntax) -> int:
    return min(node.at, _start(node.args[0])) if node.args else node.at
