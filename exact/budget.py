"""Limits on an exploration. Reaching one gives "unknown", never a partial proof."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

LOOK_EVERY = 0.25
"""Seconds between looks at the memory in use, and between reports of progress."""


@dataclass(frozen=True)
class Limits:
    states: int = 200_000
    """For each target."""
    seconds: float = 300
    """For all targets together."""
    megabytes: int = 3_500
    """How far the process may grow."""


class LimitReached(BaseException):
    """Not an `Exception`, so that a teacher's own `except` cannot swallow it."""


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

    def overtime(self) -> "Budget":
        """A little more, to look for a violation in what was explored before a limit."""
        seconds = min(5, max(1, self.limits.seconds / 2))
        return Budget(replace(self.limits, seconds=seconds, megabytes=400), self.progress)

    def poll(self) -> None:
        """Raise `LimitReached` if time or memory has run out. Cheap enough for inner loops."""
        now = time.monotonic()
        if now > self._deadline:
            raise LimitReached(f"the time limit of {self.limits.seconds:g} s was reached")
        if now > self._next_look:
            self._next_look = now + LOOK_EVERY
            self._look()

    def count(self, states: int) -> None:
        """Raise `LimitReached` if that is too many states."""
        if states > self.limits.states:
            raise LimitReached(f"the limit of {self.limits.states:,} states was reached")

    @contextmanager
    def alarm(self) -> Iterator[None]:
        """Poll from a timer too, for code that may never return. Needs Unix's main thread."""
        main = threading.current_thread() is threading.main_thread()
        if not (main and hasattr(signal, "setitimer")) or signal.getitimer(signal.ITIMER_REAL)[0]:
            yield
            return
        previous = signal.signal(signal.SIGALRM, lambda *_: self.poll())
        try:
            signal.setitimer(signal.ITIMER_REAL, 2 * LOOK_EVERY, 2 * LOOK_EVERY)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)

    def _look(self) -> None:
        import psutil

        used = psutil.Process().memory_info().rss
        self._memory_at_start = self._memory_at_start or used
        if used - self._memory_at_start > self.limits.megabytes * 10**6:
            raise LimitReached(f"the memory limit of {self.limits.megabytes:,} MB was reached")
        if self.progress:
            self.progress(self.doing)
