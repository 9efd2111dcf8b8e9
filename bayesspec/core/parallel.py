"""Independent jobs, spread over the machine's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Windows can wait on no more than about sixty processes.
_MOST_PROCESSES = 32
_CHUNKS_EACH = 20


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(job: Callable[[T], R], items: Sequence[T], fewest_each: int) -> Iterator[R]:
    """The job's results in order. A process is worth starting for `fewest_each` items.

    The job, its items and its results must be picklable.
    """
    processes = min(cores(), len(items) // fewest_each, _MOST_PROCESSES)
    if processes < 2:
        yield from map(job, items)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, initializer=_end_with_parent)
    try:
        yield from pool.map(job, items, chunksize=len(items) // (processes * _CHUNKS_EACH) or 1)
    except BrokenExecutor as failure:
        raise ChildProcessError(failure) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A worker ends silently on an interrupt, and does not outlive a parent that is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=wait, daemon=True).start()
