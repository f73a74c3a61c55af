"""Work on several cores or on a Dask cluster, through the standard `Executor`.

Work that can no longer be done raises `BrokenExecutor`, with a message for the user.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from teachcert.checks.parallel.scheduler import PERHAPS, cluster
from teachcert.exact import deadline
from teachcert.reference import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

AHEAD = 256
"""How many pieces of work may be handed out beyond the one that is awaited."""
MOST_JOBS_ON_WINDOWS = 61
"""One process cannot wait for more there."""


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor of `jobs` processes or on a Dask scheduler, and None for one job."""
    if jobs < 1 or (scheduler is not None and jobs > 1):
        raise InputError("give either a number of jobs, at least 1, or a scheduler")
    if scheduler is None and jobs == 1:
        yield None
    else:
        with _processes(jobs) if scheduler is None else cluster(scheduler) as executor:
            yield executor


def in_order(
    executor: Executor | None,
    work: Callable[[Item], Value],
    items: Iterable[Item],
    keep: Callable[[Item, Value], object] | None = None,
) -> Generator[Value, None, None]:
    """`map`, a little ahead of its reader. Closing it cancels the rest.

    If a worker is lost, `keep` gets what the others had finished ahead of the reader.
    """
    if executor is None:
        yield from map(work, items)
        return
    waiting: deque[tuple[Item, Future[Value]]] = deque()
    items = iter(items)
    try:
        while True:
            more = islice(items, AHEAD - len(waiting))
            waiting.extend((item, executor.submit(work, item)) for item in more)
            if not waiting:
                return
            yield waiting.popleft()[1].result()
    except BrokenExecutor as error:
        for item, future in waiting:
            with suppress(Exception):  # a piece that failed is done again, and fails in its turn
                if keep and future.done():
                    keep(item, future.result())
        if isinstance(error, BrokenProcessPool):
            raise BrokenExecutor(f"a worker died, {PERHAPS}") from error
        raise
    finally:
        for _, future in waiting:
            future.cancel()


class _Pool(ProcessPoolExecutor):
    def submit(self, *args: Any, **kwargs: Any) -> Any:
        """It may start a worker, which must not meet Ctrl-C before it has learnt to ignore it."""
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return super().submit(*args, **kwargs)
        heard: list[int] = []
        handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # the worker inherits it
        try:
            return super().submit(*args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            signal.signal(signal.SIGINT, handler)
            if heard:
                signal.raise_signal(signal.SIGINT)


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    if sys.platform == "win32":
        jobs = min(jobs, MOST_JOBS_ON_WINDOWS)
    others = set(multiprocessing.active_children())
    pool = _Pool(jobs, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        yield pool
    finally:
        # Nobody waits for what they still do, and it may take minutes.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what a teacher prints must not spoil the JSON
    deadline.enforce(os.open(os.devnull, os.O_WRONLY))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
