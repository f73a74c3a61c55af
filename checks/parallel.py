"""Work on several cores or on a Dask cluster, through the standard `Executor`."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from subprocess import PIPE, Popen
from typing import Any, TypeVar

from teachcert.reference import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

AHEAD = 256
"""How many pieces of work may be handed out beyond the one that is awaited."""
SECONDS_TO_CONNECT = 10

_thread = threading.local()


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor of `jobs` processes or on a Dask scheduler, and None for one job."""
    if jobs < 1 or (scheduler is not None and jobs > 1):
        raise InputError("give either a number of jobs, at least 1, or a scheduler")
    if scheduler is None and jobs == 1:
        yield None
    else:
        with _processes(jobs) if scheduler is None else _cluster(scheduler) as executor:
            yield executor


def in_order(
    executor: Executor | None, work: Callable[[Item], Value], items: Iterable[Item]
) -> Generator[Value, None, None]:
    """`map`, a little ahead of its reader. Closing it cancels the rest."""
    if executor is None:
        yield from map(work, items)
        return
    waiting: deque[Future[Value]] = deque()
    items = iter(items)
    try:
        while True:
            more = islice(items, AHEAD - len(waiting))
            waiting.extend(executor.submit(work, item) for item in more)
            if not waiting:
                return
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        yield pool
    except BrokenExecutor as error:
        raise InputError("a worker died, perhaps for lack of memory: try fewer jobs") from error
    finally:
        # Nobody waits for what they still do, and it may take minutes.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what a teacher prints must not spoil the JSON


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError as error:
        raise InputError('a scheduler needs Dask: pip install ".[cluster]"') from error
    dask: Any = distributed
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty")
    try:
        client = dask.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        try:
            yield _Isolating(client.get_executor(pure=False))
        except (dask.KilledWorker, EOFError, BrokenPipeError) as error:
            raise InputError("a Dask worker died, perhaps for lack of memory") from error


class _Isolating(Executor):
    """Has each thread of a Dask worker pass its work on to a process of its own.

    In the worker itself, Dask's use of `random` would be blamed on the teacher, and no timer could
    stop a teacher that never returns.
    """

    def __init__(self, inner: Executor) -> None:
        self._inner = inner

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        return self._inner.submit(_pass_on, pickle.dumps(partial(fn, *args, **kwargs)))


def _pass_on(work: bytes) -> Any:
    child = getattr(_thread, "child", None)
    if child is None or child.poll() is not None:
        code = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _serve; _serve()"
        child = _thread.child = Popen([sys.executable, "-c", code], stdin=PIPE, stdout=PIPE)
    assert child.stdin and child.stdout
    pickle.dump(work, child.stdin)
    child.stdin.flush()
    value, error = pickle.load(child.stdout)
    if error:
        raise error
    return value


def _serve() -> None:
    """Do the work that comes on standard input, until the worker is gone."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _prepare_worker()
    while sys.stdin.buffer.peek(1):  # type: ignore[attr-defined]
        work = pickle.load(sys.stdin.buffer)
        try:
            answer = pickle.dumps((pickle.loads(work)(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        answers.write(answer)
        answers.flush()
