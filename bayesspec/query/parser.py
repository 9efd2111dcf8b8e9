"""Tokens to syntax. Nothing here knows what a name means."""

from functools import lru_cache
from typing import NamedTuple

from bayesspec import limits
from bayesspec.errors import SpecError, error
from bayesspec.query.lexer import ASCII, Token, tokens
from bayesspec.query.operators import COMPARISONS


class Syntax(NamedTuple):
    """`kind` is an operator, or number, word, quoted, call, given, index, field, list or group.

    A call's `text` is its name, and its last argument may be a `given`. A `compare` has its
    relations in `text`. `beside` is two things with no sign between them.
    """

    kind: str
    at: int
    args: tuple["Syntax", ...] = ()
    text: str = ""


_OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _NEGATE, _POWER = range(8)
_LEVELS = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys([*COMPARISONS, "in", "not in"], _COMPARE),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys(["*", "/", "beside"], _PRODUCT),
    "^": _POWER,
}
_ASSOCIATIVE = {"or", "and", "+", "*"}
_ENDS = {")", "]", ",", "|", "end"}
_REMEDIES = {
    "|": "`|` means “given” and stands once, directly inside P(…); for “either”, write `or`",
    "||": "for “either”, write `or`; for “given”, a single `|`",
    ",": "write decimals with a point and no thousands separators; join events with `and`",
    ")": "it closes no bracket, so remove it",
    "\\": "write queries without LaTeX; A without B is `A - B`",
}


@lru_cache(maxsize=4096)
def parse(text: str) -> Syntax:
    parser = _Parser(tokens(text))
    syntax = parser.expression(_OR)
    if parser.next.kind != "end":
        raise parser.unexpected("join the parts with an operator, or put a label in quotes")
    return syntax


def nested_too_deeply() -> SpecError:
    return limits.too_large("this is nested too deeply", limits.NESTING, "simplify it")


class _Parser:
    def __init__(self, stream: list[Token]) -> None:
        self.rest = stream[::-1]
        self.next = self.rest.pop()
        self.last = self.next
        self.depth = 0

    def advance(self) -> Token:
        self.last, self.next = self.next, self.rest.pop() if self.rest else self.next
        return self.last

    def accept(self, kind: str) -> bool:
        return self.next.kind == kind and bool(self.advance())

    def unexpected(self, remedy: str) -> SpecError:
        token = self.next
        if token.kind == "end":
            return error("bad-query", f"this ends too soon; {remedy}", offset=token.at)
        remedy = _REMEDIES.get(token.kind, remedy)
        return error("bad-query", f"`{token.text}` is out of place; {remedy}", offset=token.at)

    def close(self, bracket: str) -> None:
        if not self.accept(bracket):
            raise self.unexpected(f"close the bracket with `{bracket}`, or put a label in quotes")

    def infix(self) -> str:
        kind = self.next.kind
        if kind == "not" and self.rest[-1].kind == "in":
            return "not in"
        if kind in ("word", "(") or (kind == "not" and self.next.text == "¬"):
            return "beside"
        return kind

    def expression(self, loosest: int) -> Syntax:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise nested_too_deeply()
        left = self.prefixed()
        while (level := _LEVELS.get(sign := self.infix(), -1)) >= loosest:
            at = self.next.at
            if sign in COMPARISONS:
                left = self.comparison(left)
                continue
            if sign != "beside" and self.advance().kind == "not":
                self.advance()
            args = [left, self.expression(_NEGATE if sign == "^" else level + 1)]
            while sign in _ASSOCIATIVE and self.accept(sign):
                args.append(self.expression(level + 1))
            left = Syntax(sign, at, tuple(args))
        self.depth -= 1
        return left

    def comparison(self, first: Syntax) -> Syntax:
        at, relations, sides = self.next.at, [], [first]
        while self.next.kind in COMPARISONS:
            relations.append(self.advance().kind)
            sides.append(self.expression(_SUM))
        return Syntax("compare", at, tuple(sides), " ".join(relations))

    def prefixed(self) -> Syntax:
        token = self.next
        if token.kind in ("not", "!") and self.rest[-1].kind not in _ENDS:
            is_factor = self.last is not token and self.last.kind in ("word", "'", "+", "-", "*")
            self.advance()
            return Syntax("not", token.at, (self.expression(_NEGATE if is_factor else _NOT),))
        if token.kind in ("+", "-"):
            self.advance()
            operand = self.expression(_NEGATE)
            return Syntax("neg", token.at, (operand,)) if token.kind == "-" else operand
        return self.postfixed(self.primary())

    def postfixed(self, node: Syntax) -> Syntax:
        while (token := self.next).kind in ("'", "%", "!", "[", "."):
            self.advance()
            if token.kind == "[":
                node = Syntax("index", node.at, (node, self.expression(_OR)))
                self.close("]")
            elif token.kind == ".":
                if self.next.kind not in ("word", "quoted"):
                    raise self.unexpected("name a field after the point, as in `hand.rank`")
                node = Syntax("field", node.at, (node,), self.advance().text)
            else:
                node = Syntax(token.kind, token.at, (node,))
        return node

    def primary(self) -> Syntax:
        token = self.next
        if self.accept("("):
            inner = self.expression(_OR)
            self.close(")")
            return Syntax("group", token.at, (inner,))
        if self.accept("["):
            return Syntax("list", token.at, tuple(self.series("]", closes=True)))
        if token.kind in ("number", "quoted"):
            return Syntax(token.kind, token.at, text=self.advance().text)
        # Where an operand must stand, `in` or `or` can only be a label.
        is_label = token.text.isalpha() and token.kind != "'" and self.rest[-1].kind in _ENDS
        if token.kind != "word" and not is_label:
            raise self.unexpected(
                "put an event, a name or a number there; quote a label with signs"
            )
        self.advance()
        if not self.accept("("):
            return Syntax("word", token.at, text=token.text)
        args = self.series(")", closes=False)
        if args and self.accept("|"):
            args.append(Syntax("given", self.last.at, tuple(self.series("", closes=False))))
        self.close(")")
        return Syntax("call", token.at, tuple(args), token.text.translate(ASCII))

    def series(self, bracket: str, closes: bool) -> list[Syntax]:
        items = []
        if self.next.kind != bracket:
            items.append(self.expression(_OR))
            while self.accept(","):
                items.append(self.expression(_OR))
        if closes:
            self.close(bracket)
        return items
