"""The workers of a Dask scheduler, as an `Executor`."""

import logging
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from random import Random
from typing import Any

from teachcert.exact import deadline
from teachcert.exact.child import Channel, Child
from teachcert.reference import InputError

SECONDS_TO_CONNECT = 10
SECONDS_TO_RECOVER = 30
"""How long a cluster may be without workers, or its scheduler silent."""
SECONDS_BETWEEN_LOOKS = 1.0
PERHAPS = "perhaps for lack of memory, by a crash, or in one call that outlasted the time limit"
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
    log = logging.getLogger("distributed.client")
    log.addFilter(_has_no_traceback)
    try:
        executor = _Cluster(client, address)
        with executor.watched():
            try:
                client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
            except TimeoutError as error:
                raise InputError(f"the Dask scheduler at {address} has no workers") from error
        yield executor
    finally:
        with suppress(OSError):  # a scheduler that is gone cannot be told
            client.close()
        log.removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs its failure to reconnect at length, and we report that in a line."""
    return not record.exc_info


class _Cluster(Executor):
    """Once something is lost it stays broken, as a pool of processes does."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._name = client, f"the Dask scheduler at {address}"
        self._release = version("teachcert")
        self._lost: str | None = None
        self._silent = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._lost:
            raise BrokenExecutor(self._lost)
        call = pickle.dumps(_Relayed(self._release, pickle.dumps(partial(fn, *args, **kwargs))))
        with self.watched():
            return _Future(self, self._client.submit(pickle.loads, call, pure=False))

    def answer(self, future: Any) -> bytes:
        """Wait for it, for as long as there is a worker to give it."""
        had_workers, warned = time.monotonic(), False
        with self.watched():
            while not self._silent:
                with suppress(TimeoutError):
                    return bytes(future.result(timeout=SECONDS_BETWEEN_LOOKS))
                if self._client.nthreads(callback_timeout=SECONDS_TO_RECOVER):
                    had_workers, warned = time.monotonic(), False
                elif time.monotonic() > had_workers + SECONDS_TO_RECOVER:
                    raise BrokenExecutor(f"{self._name} has no workers left")
                elif not warned:
                    warned = True
                    logging.getLogger(__name__).warning(
                        "No worker is left. Waiting %g s for one to join.", SECONDS_TO_RECOVER
                    )
        raise BrokenExecutor(self._lost)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """The work's own exceptions travel as bytes, so whatever Dask raises is the cluster's."""
        from distributed import KilledWorker

        try:
            yield
        except (InputError, MemoryError):
            raise
        except ImportError as error:
            raise InputError(f"a Dask worker needs teachcert {self._release}: {error}") from error
        except Exception as error:
            if isinstance(error, KilledWorker | EOFError | BrokenPipeError):
                self._lost = f"a Dask worker died, {PERHAPS}"
            else:
                ours = isinstance(error, BrokenExecutor)
                self._lost = str(error) if ours else f"{self._name} was lost"
                self._silent = True  # so not even what is finished can be fetched
            raise BrokenExecutor(self._lost) from error


@dataclass(frozen=True)
class _Relayed:
    """Unpickling it does the work. So the scheduler sees only bytes, and needs no teachcert."""

    release: str
    work: bytes

    def __reduce__(self) -> tuple[Callable[..., bytes], tuple[str, bytes]]:
        return relay, (self.release, self.work)


@dataclass(frozen=True)
class _Future:
    """It fetches a result only when asked.

    A scheduler in this process draws from `random` as it fetches, and at any other time a teacher
    may be under watch.
    """

    cluster: _Cluster
    future: Any

    def result(self) -> Any:
        value, error = pickle.loads(self.cluster.answer(self.future))
        if error is not None:
            raise error
        return value

    def done(self) -> bool:
        return bool(self.future.done())

    def cancel(self) -> None:
        self.future.release()  # unlike Dask's `cancel`, it does not wait for the scheduler


def relay(release: str, work: bytes) -> bytes:
    """On a Dask worker, call the pickled `work`. It gives a pickled value and exception.

    Each thread has a process of its own, so that Dask's use of `random` is not blamed on a teacher.
    """
    if release != (here := version("teachcert")):
        raise ImportError(f"it has {here}")
    child = getattr(_thread, "child", None)
    if child is None or child.process.poll() is not None:
        child = _thread.child = Child(_serve)
    child.send(work)
    return bytes(child.receive())


def _serve(worker: Channel) -> None:
    deadline.enforce(os.open(os.devnull, os.O_WRONLY))
    while work := worker.receive():
        try:
            answer = pickle.dumps((pickle.loads(work)(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        worker.send(answer)
