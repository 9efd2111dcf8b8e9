"""An event that bounds a count, as the values that it allows, however it is spelled."""

from typing import NamedTuple

from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.tree import Aggregate, Const, Expr, Op

_LOWEST = {"count": 0, "distinct": 1}


class Span(NamedTuple):
    """The event that `tally`, which is one of the `possible` numbers, is among the `values`."""

    tally: Aggregate | Op
    values: range
    possible: range

    def opposite(self) -> "Span | None":
        """The complement, if that is one stretch of values too."""
        values, possible = self.values, self.possible
        if values.start == possible.start:
            return self._replace(values=range(values.stop, possible.stop))
        if values.stop == possible.stop:
            return self._replace(values=range(possible.start, values.start))
        return None

    def wordings(self) -> list[tuple[str, int]]:
        """The ways to say it, each with its number, from the most natural."""
        values, possible = self.values, self.possible
        ends = {
            "lowest": possible[:1],
            "highest": possible[-1:],
            "not-lowest": possible[1:],
            "not-highest": possible[:-1],
        }
        ways = [(name, values[0]) for name, stretch in ends.items() if stretch == values]
        if len(values) == 1:
            return [*ways, ("exactly", values[0])]
        is_tail = values.stop == possible.stop
        return [*ways, ("at-least", values[0]) if is_tail else ("at-most", values[-1])]


def span_of(event: Expr) -> Span | None:
    """`count(hit) > 0`, `count(hit) != 0` and `true in hit` are all one span."""
    if type(event) is Aggregate and event.op == "any":
        possible = range(event.copies + 1)
        return Span(event._replace(op="count"), possible[1:], possible)
    if type(event) is Op and event.op == "not":
        return (span := span_of(event.args[0])) and span.opposite()
    if type(event) is not Op or event.op not in COMPARISONS:
        return None
    tally, bound = event.args
    if not isinstance(tally, Aggregate | Op) or tally.op not in _LOWEST:
        return None
    if type(bound) is not Const or type(bound.value) is not int:
        return None
    size = tally.copies if isinstance(tally, Aggregate) else len(tally.args)
    possible, holds = range(_LOWEST[tally.op], size + 1), FUNCTIONS[event.op].value
    allowed = [value for value in possible if holds(value, bound.value)]
    if not 0 < len(allowed) < len(possible) or allowed[-1] - allowed[0] >= len(allowed):
        return None
    return Span(tally, range(allowed[0], allowed[-1] + 1), possible)
