"""Long work, shared among the machine's cores."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from threading import Thread
from typing import Any, TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")
_MOST_PROCESSES = 8
_JOBS_AT_ONCE = 10
_task: Callable[[Any], Any]


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_PROCESSES)


def in_processes(
    prepare: Callable[[], Callable[[Job], Done]], jobs: Sequence[Job], count: int
) -> Iterator[Done]:
    """Each job's result, in order. Each new process is sent `prepare`, which gives it its task."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context("spawn"), _start, (prepare, gc.get_threshold()))
    try:
        yield from pool.map(_do, jobs, chunksize=_JOBS_AT_ONCE)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(prepare: Callable[[], Callable[[Any], Any]], threshold: tuple[int, int, int]) -> None:
    global _task
    # Ctrl-C is for the parent to answer, and nothing goes on once the parent is gone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(*threshold)
    _task = prepare()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(job: object) -> Any:
    return _task(job)
