"""Limits on an exploration. Reaching one gives "unknown", never a partial proof."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from teachcert.exact.deadline import ending_after
from teachcert.reference.errors import InputError
from teachcert.reference.errors import LimitReached as LimitReached
from teachcert.reference.procedures.loop import escape

LOOK_EVERY = 0.25
"""Seconds between looks at the memory in use, and between reports of progress."""
RING_EVERY = 0.5
GRACE = 5
"""Seconds that one call into C may last beyond the deadline, and a tenth of the limit more."""

Confirm = Literal["auto", "whole"]


@dataclass(frozen=True)
class Limits:
    states: int = 3_000_000
    """For each target."""
    seconds: float = 300
    """For all targets together."""
    megabytes: int = 3_500
    """How far the process may grow."""
    branches: float = 20_000
    """Of a game with more, the kernel confirms a part. With `math.inf` it takes all."""

    def confirming(self, confirm: Confirm) -> "Limits":
        """With "whole", the kernel checks all of a game, however large."""
        if confirm not in ("auto", "whole"):
            raise InputError(f'confirm is "auto" or "whole", not {confirm!r}')
        return replace(self, branches=inf) if confirm == "whole" else self


class Budget:
    """Limits with a running clock."""

    def __init__(
        self, limits: Limits | None = None, progress: Callable[[str], None] | None = None
    ) -> None:
        self.limits = limits or Limits()
        self.progress = progress
        self.doing = ""
        self._deadline = time.monotonic() + self.limits.seconds
        self._next_look = time.monotonic() + LOOK_EVERY
        self._memory_at_start: int | None = None

    @property
    def seconds_left(self) -> float:
        return max(0, self._deadline - time.monotonic())

    def spend(self, seconds: float) -> None:
        """Count time that has passed elsewhere."""
        self._deadline -= seconds

    def overtime(self) -> "Budget":
        """A little more, to look for a violation in what was explored before a limit."""
        seconds = min(5, max(1, self.limits.seconds / 2))
        return Budget(replace(self.limits, seconds=seconds, megabytes=400), self.progress)

    def poll(self) -> None:
        """Raise `LimitReached` if time or memory has run out. Cheap enough for inner loops."""
        now = time.monotonic()
        if now > self._deadline:
            raise LimitReached(self._out_of_time())
        if now > self._next_look:
            self._next_look = now + LOOK_EVERY
            if reason := self._out_of_memory():
                raise LimitReached(reason)
            if self.progress:
                self.progress(self.doing)

    def count(self, states: int) -> None:
        """Raise `LimitReached` if that is too many states."""
        if states > self.limits.states:
            raise LimitReached(f"the limit of {self.limits.states:,} states was reached")

    def alarm(self) -> AbstractContextManager[None]:
        """Poll from a timer too, for code that may never return."""
        main = threading.current_thread() is threading.main_thread()
        if main and hasattr(signal, "setitimer") and not signal.getitimer(signal.ITIMER_REAL)[0]:
            return self._signalled()
        return self._watched()

    def last_resort(self) -> AbstractContextManager[None]:
        """A block that far outlasts the limit ends the process, if that is our own."""
        return ending_after(self.seconds_left + GRACE + self.limits.seconds / 10)

    @contextmanager
    def _signalled(self) -> Iterator[None]:
        """A signal also ends a sleep, but only Unix's main thread has one, and only one."""
        previous = signal.signal(signal.SIGALRM, self._ring)
        try:
            signal.setitimer(signal.ITIMER_REAL, RING_EVERY, RING_EVERY)
            with self.last_resort():
                yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)

    def _ring(self, *_: object) -> None:
        try:
            self.poll()
        except LimitReached as reached:
            escape(reached)
            raise

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Another thread raises in this one, which notices once it runs Python code."""
        watched, running = threading.get_ident(), threading.Lock()

        def watch() -> None:
            while not running.acquire(timeout=RING_EVERY):
                if reason := self._out_of_time() or self._out_of_memory():
                    _raise_in(watched, reason)

        watchdog = threading.Thread(target=watch, daemon=True)
        try:
            with running:
                watchdog.start()
                yield
        finally:
            if watchdog.is_alive():
                watchdog.join()  # so that nothing is raised after the block

    def _out_of_time(self) -> str | None:
        if time.monotonic() > self._deadline:
            return f"the time limit of {self.limits.seconds:g} s was reached"
        return None

    def _out_of_memory(self) -> str | None:
        import psutil

        used = psutil.Process().memory_info().rss
        self._memory_at_start = self._memory_at_start or used
        if used - self._memory_at_start > self.limits.megabytes * 10**6:
            return f"the memory limit of {self.limits.megabytes:,} MB was reached"
        return None


def _raise_in(thread: int, reason: str) -> None:
    import ctypes

    class Reached(LimitReached):  # only a class can be sent, so it must know its own message
        def __init__(self) -> None:
            super().__init__(reason)
            escape(self)

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Reached))
