"""Independent jobs, spread over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Windows can wait on no more than about sixty processes.
_MOST_PROCESSES = 32
_CHUNKS_EACH = 20
# A process that starts afresh takes about so many times as long as one that is forked.
_AFRESH = 4

_job: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    job: Callable[[T], R], items: Sequence[T], fewest_each: int, warming: bool = False
) -> Iterator[R]:
    """The job's results in order. A process is worth starting for `fewest_each` items.

    The job, its items and its results must be picklable. When `warming`, the first item is done
    here, so that forked processes inherit the code that it loads.
    """
    if warming and items:
        yield job(items[0])
        items = items[1:]
    # Typst keeps threads, for which a forked process would wait for ever.
    may_fork = "typst" not in sys.modules
    fewest_each *= 1 if may_fork else _AFRESH
    processes = min(cores(), len(items) // fewest_each, _MOST_PROCESSES)
    if processes < 2:
        yield from map(job, items)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context(None if may_fork else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (job,))
    size = min(len(items) // (processes * _CHUNKS_EACH), fewest_each) or 1
    try:
        yield from pool.map(_work, items, chunksize=size)
    except BrokenExecutor as failure:
        raise ChildProcessError(failure) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _work(item: object) -> Any:
    return _job(item)


def _start_worker(job: Callable[[Any], Any]) -> None:
    """A worker ends silently on an interrupt, and does not outlive a parent that is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    global _job
    _job = job

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=wait, daemon=True).start()
