"""Tokens to syntax. Nothing here knows what a name means."""

from functools import lru_cache
from typing import NamedTuple

from bayesspec.core import limits
from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.lexer import ASCII, Token, tokens


class Syntax(NamedTuple):
    """`kind` is an operator, or number, word, quoted, call, given, index, field, list or group.

    A call's `text` is its name, and its last argument may be a `given`. A `compare` has its
    relations in `text`, a `not` or an `in` its spelling, and the list after `in` its brackets.
    `beside` is two things with no sign between them. An `index` has one number, or a stretch's two.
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
_AFTER_A_LABEL = {*_ENDS, *COMPARISONS, "and", "or"}
_ATOMS = {"word", "quoted", "number"}
_BEFORE_A_FACTOR = {"word", "quoted", ")", "]", "'", "+", "-", "*"}
_REMEDIES = {
    "|": Message("query.bar"),
    "||": Message("query.two-bars"),
    ",": Message("query.comma"),
    "\\": Message("query.backslash"),
    "$": Message("query.dollar"),
    "?": Message("query.question-mark"),
    "..": Message("query.use-comparison"),
}


@lru_cache(maxsize=4096)
def parse(text: str) -> Syntax:
    parser = _Parser(tokens(text))
    syntax = parser.expression(_OR)
    if parser.next.kind in (")", "]"):
        raise parser.unexpected(Message("query.stray-bracket"))
    if parser.next.kind != "end":
        raise parser.unexpected(Message("query.join-parts"))
    return syntax


def nested_too_deeply() -> SpecError:
    return limits.too_large(Message("query.depth"), limits.NESTING)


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

    def unexpected(self, remedy: Message) -> SpecError:
        token = self.next
        if token.kind == "end":
            return error("bad-query", Message("query.ends-early", remedy=remedy), offset=token.at)
        remedy = _REMEDIES.get(token.kind, remedy)
        return error(
            "bad-query",
            Message("query.out-of-place", text=token.text, remedy=remedy),
            offset=token.at,
        )

    def missing_operand(self) -> SpecError:
        remedy = Message("query.put-operand")
        if self.next.kind in _ENDS - {"end"}:
            message = Message("query.missing-before", text=self.next.text, remedy=remedy)
            return error("bad-query", message, offset=self.next.at)
        if self.next.kind in COMPARISONS and self.last.kind in COMPARISONS:
            remedy = Message("query.one-sign")
        return self.unexpected(remedy)

    def close(self, bracket: str) -> None:
        if not self.accept(bracket):
            raise self.unexpected(Message("query.close-bracket", bracket=bracket))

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
        token = self.next
        if token.kind in _ATOMS and self.rest[-1].kind in _AFTER_A_LABEL:
            left = Syntax(token.kind, token.at, (), self.advance().text)
        else:
            left = self.prefixed()
        while self.next.kind not in _ENDS:
            if (level := _LEVELS.get(sign := self.infix(), -1)) < loosest:
                break
            at = self.next.at
            if sign in COMPARISONS:
                left = self.comparison(left)
                continue
            if sign != "beside" and self.advance().kind == "not":
                self.advance()
            if level == _COMPARE and self.next.kind in ("(", "["):
                spelling = self.last.text
                left = Syntax(sign, at, (left, self.options()), spelling)
                continue
            args = [left, self.expression(_NEGATE if sign == "^" else level + 1)]
            while sign in _ASSOCIATIVE and self.accept(sign):
                args.append(self.expression(level + 1))
            left = Syntax(sign, at, tuple(args))
        self.depth -= 1
        return left

    def options(self) -> Syntax:
        """A list or an interval, in brackets of any kind."""
        opening = self.advance()
        closing = ")" if opening.kind == "(" else "]"
        items = tuple(self.series(closing, closes=False))
        is_interval = len(items) == 2 and self.next.kind in (")", "]")
        self.close(self.next.kind if is_interval else closing)
        return Syntax("list", opening.at, items, opening.text + self.last.text)

    def comparison(self, first: Syntax) -> Syntax:
        at, relations, sides = self.next.at, [], [first]
        while self.next.kind in COMPARISONS:
            relations.append(self.advance().kind)
            sides.append(self.expression(_SUM))
        return Syntax("compare", at, tuple(sides), " ".join(relations))

    def prefixed(self) -> Syntax:
        token = self.next
        if token.kind in ("not", "!") and self.rest[-1].kind not in _AFTER_A_LABEL:
            is_factor = self.last is not token and self.last.kind in _BEFORE_A_FACTOR
            self.advance()
            operand = self.expression(_NEGATE if is_factor else _NOT)
            return Syntax("not", token.at, (operand,), token.text)
        if token.kind in ("+", "-"):
            self.advance()
            operand = self.expression(_NEGATE)
            return Syntax("neg", token.at, (operand,)) if token.kind == "-" else operand
        return self.postfixed(self.primary())

    def postfixed(self, node: Syntax) -> Syntax:
        for _ in range(limits.NESTING):
            if (token := self.next).kind not in ("'", "%", "!", "[", "."):
                return node
            self.advance()
            if token.kind == "%" and self.next.kind == "number":
                raise error("bad-query", Message("query.percent"), offset=token.at)
            if token.kind == "[":
                ends = [self.expression(_OR)]
                ends += [self.expression(_OR)] if self.accept("..") else []
                node = Syntax("index", node.at, (node, *ends))
                self.close("]")
            elif token.kind == ".":
                node = Syntax("field", node.at, (node,), self.field())
            else:
                node = Syntax(token.kind, token.at, (node,))
        raise nested_too_deeply()

    def field(self) -> str:
        if self.next.kind in ("word", "quoted") or self.next.text.isalpha():
            return self.advance().text
        remedy = Message("query.remove-point")
        raise error("bad-query", Message("query.stray-point", remedy=remedy), offset=self.last.at)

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
        is_keyword = token.text.isalpha() and token.kind != "'"
        if token.kind != "word" and not (is_keyword and self.rest[-1].kind in _AFTER_A_LABEL):
            raise self.missing_operand()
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
