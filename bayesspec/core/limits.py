"""The sizes past which a spec is refused as `too-large`. docs/limits.md lists them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from bayesspec.core.errors import SpecError, error

T = TypeVar("T")

SPEC_BYTES = 5_000_000
NETWORK_BYTES = 20_000_000
NESTING = 100
PARAMETER_DEPTH = 20
QUERY_PARTS = 50_000
DIGITS = 100_000
STATES = 100_000
COPIES = 10_000
TABLE_CELLS = 1_000_000
WORKING_CELLS = 2_000_000
COLUMNS = 20_000
LINE_CHARACTERS = 5_000_000
WORKBOOK_BYTES = 50_000_000
WORK = 20_000_000
DIAGNOSIS_WORK = 4_000_000
EVENTS = 10
FACTS = 200
CASES = 1_000
COMBINATION_DIGITS = 60
VARIANTS = 100_000
PROBLEMS_TRIED = 10_000
SEARCH_SECONDS = 10
FAILURES_KEPT = 100
SHEETS = 10_000
PRINTED_ROWS = 500
PRINTED_CELLS = 10_000


def too_large(what: str, limit: int, remedy: str) -> SpecError:
    return error("too-large", f"{what} (the limit is {limit:,}); {remedy}")


class Budget:
    """The work left for one query, counted in multiplications and spent before they are done."""

    def __init__(self) -> None:
        self.left: float = WORK

    def foresee(self, work: float) -> None:
        if work > self.left or work > (_ration.get() or self).left:
            raise too_large(
                "this query needs too many steps to answer exactly",
                WORK,
                "ask about fewer things at once, or make the problem smaller",
            )

    def spend(self, work: float) -> None:
        self.foresee(work)
        self.left -= work
        charge(work)

    def paced(self, items: Collection[T]) -> Iterator[T]:
        """The items, unless the first few show that even the cheapest would add up to too much."""
        cheapest = float("inf")
        for done, item in enumerate(items, start=1):
            before = self.left
            yield item
            cheapest = min(cheapest, before - self.left)
            if done > 2:
                self.foresee(cheapest * (len(items) - done))


_ration: ContextVar[Budget | None] = ContextVar("ration", default=None)


def charge(work: float) -> None:
    """Count work against the ration, if there is one. By itself this refuses nothing."""
    if ration := _ration.get():
        ration.left -= work


@contextmanager
def rationed(ration: Budget) -> Iterator[None]:
    """All the queries within draw on this one budget as well as their own."""
    token = _ration.set(ration)
    try:
        yield
    finally:
        _ration.reset(token)
