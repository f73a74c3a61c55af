"""The last resort against one long call into C: ending the process, if it is our own."""

import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager

_traceback_to: list[int] = []


def enforce(descriptor: int) -> None:
    """From now on `ending_after` ends this process, once it has written a traceback there."""
    _traceback_to[:] = [descriptor]


@contextmanager
def ending_after(seconds: float) -> Iterator[None]:
    """This timer is a thread of C, so it needs no turn from the interpreter."""
    for descriptor in _traceback_to:
        faulthandler.dump_traceback_later(min(seconds, 10**9), file=descriptor, exit=True)
    try:
        yield
    finally:
        if _traceback_to:
            faulthandler.cancel_dump_traceback_later()
