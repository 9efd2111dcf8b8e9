"""Work is counted and not timed, so that every machine refuses the same queries."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from bayesspec.core.errors import SpecError
from bayesspec.core.limits import WORK, too_large
from bayesspec.language import Message

T = TypeVar("T")

_enclosing: ContextVar[tuple["Budget", ...]] = ContextVar("enclosing", default=())


class Budget:
    """The work left for one job, counted in multiplications and spent before they are done.

    A query has one. So do a working and a diagnosis, whose queries draw on theirs too.

    >>> Budget(100).attempt(lambda: Budget().spend(500) or "done") is None
    True
    """

    def __init__(self, work: float = WORK) -> None:
        self.left = work

    def foresee(self, work: float) -> None:
        if work > self.left or any(work > outer.left for outer in _enclosing.get()):
            raise too_large(Message("query.work"), WORK)

    def spend(self, work: float) -> None:
        if work > self.left or _enclosing.get():
            self.foresee(work)
            charge(work)
        self.left -= work

    def paced(self, items: Collection[T]) -> Iterator[T]:
        """The items, unless the first few show that even the cheapest would add up to too much."""
        cheapest = float("inf")
        for done, item in enumerate(items, start=1):
            before = self.left
            yield item
            cheapest = min(cheapest, before - self.left)
            if done > 2:
                self.foresee(cheapest * (len(items) - done))

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Within this block, every other budget draws on this one too."""
        token = _enclosing.set((*_enclosing.get(), self))
        try:
            yield
        finally:
            _enclosing.reset(token)

    def attempt(self, job: Callable[[], T]) -> T | None:
        """The job's result, or None if it is refused. It may use half of what is left."""
        share = Budget(start := self.left / 2)
        # This is `shared` written out, since a search makes very many short attempts.
        token = _enclosing.set((*_enclosing.get(), share))
        try:
            return job()
        except SpecError:
            return None
        finally:
            _enclosing.reset(token)
            self.left -= start - share.left


def charge(work: float) -> None:
    """Count work that is already done against the enclosing jobs. This refuses nothing."""
    for outer in _enclosing.get():
        outer.left -= work
