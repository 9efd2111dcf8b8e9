"""What a word in a query means: a definition, a parameter, a variable, a state, or events."""

import unicodedata
from collections.abc import Callable, Mapping

from bayesspec.errors import SpecError, error, listing, nearest
from bayesspec.query.lexer import ASCII
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Scope, Typed
from bayesspec.query.tree import FALSE, TRUE, Const, equals, negation
from bayesspec.values import Scalar, label, label_text, truth

_BARS = "\u0304\u0305"
_LONGEST_SPLIT = 200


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
            candidates = listing([f"{owner} = {word}" for owner in owners], "or")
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
            return None
        if of.sort == "event":
            return truth(word.text)
        for state in (label(word.text), label(word.text.translate(ASCII))):
            if state in of.states:
                return state
        return None

    def events(self, word: Syntax) -> list[Typed]:
        """The events that an unknown word is made of, as `AB` or `ĀB` is."""
        letters = unicodedata.normalize("NFD", word.text.translate(ASCII))
        # For each length, up to two ways to make that much of the word: two are too many.
        ways: dict[int, list[list[tuple[str, Typed]]]] = {0: [[]]}
        for start in range(len(letters) if len(letters) <= _LONGEST_SPLIT else 0):
            for end in range(start + 1, len(letters) + 1 if start in ways else 0):
                piece = unicodedata.normalize("NFC", letters[start:end])
                if event := self._event(letters[start:end], word.at):
                    longer = [[*way, (piece, event)] for way in ways[start]]
                    ways[end] = [*ways.get(end, []), *longer][:2]
        whole = ways.get(len(letters), []) if letters and word.kind == "word" else []
        if len(whole) > 1:
            readings = listing([" and ".join(piece for piece, _ in way) for way in whole], "or")
            message = f"`{word.text}` can be read in more than one way; write {readings}"
            raise error("ambiguous-name", message, offset=word.at)
        if not whole:
            raise self.unknown(word)
        return [event for _, event in whole[0]]

    def _event(self, letters: str, at: int) -> Typed | None:
        # A bar sits on a name's last letter, or on its first, as in Ā1.
        bare = "".join(letter for letter in letters if letter not in _BARS)
        for spelling in dict.fromkeys([letters, bare]):
            name = unicodedata.normalize("NFC", spelling)
            found = None if name in self.defining else self.meaning(name, at)
            if found and found.sort == "event" and found.random:
                if spelling == letters:
                    return found
                if letters[0] not in _BARS:
                    return found._replace(expr=negation(found.expr))
        return None

    def unknown(self, word: Syntax) -> SpecError:
        known = [*self.definitions, *self.params, *self.scope.names(), *self.scope.words()]
        remedy = nearest(word.text, map(_spelled, known))
        if word.text[:1] in "非且或" or any(sign in word.text for sign in "且或"):
            remedy = "put spaces around 非, 且 and 或; or " + remedy
        return error("unknown-name", f"nothing is named `{word.text}`; {remedy}", offset=word.at)

    def unknown_state(self, word: str, of: Typed, at: int) -> SpecError:
        remedy = nearest(word, (_spelled(label_text(state)) for state in of.states))
        name = getattr(of.expr, "name", None)
        owner = f"`{name}`" if name else "this"
        if self.scope.unknown_state == "unseen-value":
            remedy = f"if it is a possible value, list it in `values.{name}`; or {remedy}"
        message = f"{owner} has no value `{word}`; {remedy}"
        return error(self.scope.unknown_state, message, offset=at, value=word, variable=name)


def _spelled(name: str) -> str:
    """The name as a query must write it."""
    plain = all(c.isalnum() or c in "_." or not c.isascii() for c in name)
    return name if plain else f'"{name}"'
