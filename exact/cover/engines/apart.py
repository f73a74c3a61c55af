"""Running another project's solver, whose one long call can be deaf to limits for many seconds.

A thread cannot be stopped, so all but a short try at a small cover goes to a child process.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL
from threading import Event, Thread
from time import monotonic
from typing import Any

from teachcert.exact.child import Channel, Child
from teachcert.exact.cover.problem import Bounds, Cover, Steps

Report = Callable[[int, int], None]
"""Takes a set and a lower bound, either of which may be 0. It blocks while others have the turn."""
Solver = Callable[[Cover, float, Report], None]
"""Works on a cover for at most about that many seconds."""

_SMALL_ENTRIES, _SHORT_TRY = 5000, 0.1
_SLICE = 0.01


def run_apart(solver: Solver, name: str, cover: Cover, bounds: Bounds) -> Steps:
    """The engine for `solver`. Once it is closed, none of its work goes on."""
    news: SimpleQueue[Any] = SimpleQueue()

    def take(chosen: int, lower: int) -> None:
        bounds.offer(cover, chosen)
        bounds.claim(lower, name)

    def seconds_left() -> float:
        return max(bounds.deadline - monotonic(), _SLICE)

    if cover.entries <= _SMALL_ENTRIES:
        # HiGHS keeps its settings for each thread, and the caller's own are not ours to change.
        with ThreadPoolExecutor(1) as worker:
            worker.submit(solver, cover, min(_SHORT_TRY, seconds_left()), take).result()
        if bounds.lower >= bounds.upper:
            return
        yield _SHORT_TRY * 1e6

    child = Child(_serve, DEVNULL, OMP_NUM_THREADS="1")
    listener = Thread(target=_listen, args=(child, news), daemon=True)
    try:
        listener.start()
        child.send((solver, Cover(cover.masks, cover.demands, cover.m), seconds_left()))
        while True:
            child.send("go")
            end = monotonic() + _SLICE
            with suppress(Empty):
                while isinstance(message := news.get(timeout=max(end - monotonic(), 0)), tuple):
                    take(*message)
                if message is None:
                    return
                raise RuntimeError(f"the {name} engine failed: {message}")
            child.send("pause")
            yield _SLICE * 1e6
    finally:
        child.kill()
        listener.join()


def _listen(child: Child, news: SimpleQueue[Any]) -> None:
    """Pass on each report, then None for the end or a sentence for a failure."""
    with child.incoming, suppress(EOFError):
        while True:
            news.put(child.receive())
    news.put("its process ended early, perhaps for lack of memory")


def _serve(parent: Channel) -> None:
    solver, cover, seconds = parent.receive()
    turn, last = Event(), None

    def report(chosen: int, lower: int) -> None:
        nonlocal last
        if last != (chosen, lower):
            parent.send(last := (chosen, lower))
        turn.wait()

    def work() -> None:
        try:
            solver(cover, seconds, report)
            parent.send(None)
        except Exception as error:
            parent.send(repr(error))

    Thread(target=work, daemon=True).start()
    while True:
        (turn.set if parent.receive() == "go" else turn.clear)()
