"""Products as books write them: `2X`, `XY^2` and `np(1 - p)` read as if each `*` were there."""

from collections.abc import Collection

from bayesspec.query.lexer import ASCII, tokens
from bayesspec.query.names import CONSTANTS, Names, readings
from bayesspec.query.parser import Syntax
from bayesspec.query.signatures import CALLABLE, arity

_POSTFIX = ("!", "%", "index", "field")


def factors(names: Names, node: Syntax) -> list[Syntax]:
    """The numbers that the parser took for one thing; or else just the node."""
    kind, args = node.kind, node.args
    if kind == "word":
        return _of_word(names, node) or [node]
    if kind == "call":
        return _of_call(names, node) or [node]
    if kind == "neg":
        first, *rest = factors(names, args[0])
        return [node._replace(args=(first,)), *rest]
    if kind != "^" and kind not in _POSTFIX:
        return [node]
    *before, last = factors(names, args[0])
    if kind != "^":
        return [*before, node._replace(args=(last, *args[1:]))]
    exponent, *after = factors(names, args[1])
    return [*before, node._replace(args=(last, exponent)), *after]


def words_of(text: str, known: Collection[str]) -> list[str]:
    """The words of a text, and the factors of each that may be a product.

    There is no model to ask, so a factor is a `known` name, a function, or a capital letter.
    """

    def is_name(piece: str) -> bool:
        is_capital = len(piece) == 1 and piece.isupper()
        return piece in known or piece in CONSTANTS or piece in CALLABLE or is_capital

    found = []
    for token in tokens(text):
        found.append(word := token.text)
        if token.kind == "word" and not is_name(word):
            numeral, letters = _numeral_and_letters(word)
            ways = readings(letters, is_name, max(map(len, [*known, *CALLABLE])))
            found += [piece for way in ways for piece in (numeral, *way) if piece]
    return found


def _numeral_and_letters(word: str) -> tuple[str, str]:
    plain = word.translate(ASCII)
    letters = plain.lstrip("0123456789")
    return plain.removesuffix(letters), letters


def _of_word(names: Names, word: Syntax) -> list[Syntax]:
    if names.meaning(word.text, word.at) or word.text in CONSTANTS:
        return []
    numeral, letters = _numeral_and_letters(word.text)
    if not letters or names.split(word.text, word.at):
        return []
    found = [Syntax("word", word.at, text=name) for name in names.numbers(letters, word.at)]
    return [Syntax("number", word.at, text=numeral), *found] if numeral and found else found


def _of_call(names: Names, call: Syntax) -> list[Syntax]:
    """`p(1 - p)`; or `nP(A)`, whose last letters are a function."""
    name, fewest = call.text, arity(call.text)[0] if call.text in CALLABLE else 2
    if name in CALLABLE and not len(call.args) == 1 < fewest:
        return []
    word = Syntax("word", call.at, text=name)
    if len(call.args) == 1 < fewest:
        group = call._replace(kind="group")
        if name not in names.defining and (found := names.declared(name, call.at)):
            return [word, group] if found.sort == "number" and not found.copies else []
        if before := [word] if name in CONSTANTS else _of_word(names, word):
            return [*before, group]
    if name in CALLABLE or names.meaning(name, call.at) or names.split(name, call.at):
        return []
    for function in sorted(filter(name.endswith, CALLABLE), key=len, reverse=True):
        if numbers := names.numbers(name.removesuffix(function), call.at):
            return [*(word._replace(text=each) for each in numbers), call._replace(text=function)]
    return []
