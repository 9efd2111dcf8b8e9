"""The sentences that go with a step, as data. A narrator puts them into words."""

from dataclasses import dataclass

from bayesspec.query.tree import Expr


@dataclass(frozen=True)
class Several:
    """Items in a row, with the message `common.LAST` before the last; or all with `between`."""

    items: tuple["Blank", ...]
    last: str = "and"
    between: str = ""


@dataclass(frozen=True)
class ValueList:
    """Values with commas between, and dots in a long progression: k = 1, 2, 3, …, 9 if `of` k."""

    values: tuple[Expr, ...]
    brackets: str = ""
    of: Expr | None = None


@dataclass(frozen=True)
class Follows:
    """X ~ Bin(n, p). Its name is the message `notation.LAW`."""

    quantity: Expr
    law: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Note:
    """The message `key`, with its blanks filled."""

    key: str
    blanks: tuple[tuple[str, "Blank"], ...]


Blank = Expr | int | Note | Several | ValueList | Follows


def note(key: str, /, **blanks: Blank) -> Note:
    return Note(key, tuple(blanks.items()))
