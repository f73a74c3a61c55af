"""The workers of a Dask scheduler, as an `Executor`."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from random import Random
from subprocess import PIPE, Popen
from typing import Any

from teachcert.reference import InputError

SECONDS_TO_CONNECT = 10

_thread = threading.local()


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """Connect to a scheduler. Its workers need teachcert, and no file of the user's."""
    try:
        import distributed
    except ImportError as error:
        raise InputError('a scheduler needs Dask: pip install ".[cluster]"') from error
    dask: Any = distributed
    # The client's thread samples each long message to size it. From the global generator, that
    # would be blamed on whichever teacher is being checked here just then.
    vars(sys.modules["dask.sizeof"])["random"] = Random()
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
            yield _Isolating(client)
        except (dask.KilledWorker, EOFError, BrokenPipeError) as error:
            raise InputError("a Dask worker died, perhaps for lack of memory") from error


class _Isolating(Executor):
    """Keeps Dask's use of `random` away from teachers, on whom it would be blamed.

    Each thread of a worker passes its work on to a process of its own, where a timer can also stop
    a teacher that never returns. The futures are Dask's, which fetch a result only when asked: a
    scheduler in this process draws as it fetches, and a teacher may be under watch just then.
    """

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        work = pickle.dumps(partial(fn, *args, **kwargs))
        return self._client.submit(_pass_on, work, pure=False)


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
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a teacher prints must not mix with the answers
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while requests.peek(1):
        work = pickle.load(requests)
        try:
            answer = pickle.dumps((pickle.loads(work)(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        answers.write(answer)
        answers.flush()
