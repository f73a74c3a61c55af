"""Running a solver's one long call beside Python, which stays free to see Ctrl-C and the clock."""

from collections.abc import Callable
from threading import Event, Thread
from time import monotonic

from teachcert.exact.cover.problem import Steps

_SLICE = 0.01
_GRACE = 1.0


def in_background(run: Callable[[], object], stop: Callable[[], object], turn: Event) -> Steps:
    """Wait for `run` a slice at a time, with `turn` set meanwhile. Closing calls `stop`."""
    failures: list[Exception] = []
    finished = Event()

    def guarded() -> None:
        try:
            run()
        except Exception as error:
            failures.append(error)
        finally:
            finished.set()

    try:
        turn.set()
        Thread(target=guarded, daemon=True).start()
        while not finished.wait(_SLICE):
            turn.clear()
            yield _SLICE * 1e6
            turn.set()
    finally:
        # A request can come before the solver listens, so it is repeated. A solver that is still
        # deaf after the grace is left to stop by itself.
        patience = monotonic() + _GRACE
        while not finished.is_set() and monotonic() < patience:
            stop()
            turn.set()
            finished.wait(_SLICE)
    if failures:
        raise failures[0]
