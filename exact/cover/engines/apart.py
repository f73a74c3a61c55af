"""Running another project's solver, whose one long call can be deaf to limits for many seconds.

A thread cannot be stopped, so all but a short try at a small cover goes to a child process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import monotonic
from typing import IO, Any

from teachcert.exact.cover.problem import Bounds, Cover, Steps

Report = Callable[[int, int], None]
"""Takes a set and a lower bound, either of which may be 0. It blocks while others have the turn."""
Solver = Callable[[Cover, float, Report], None]
"""Works on a cover for at most about that many seconds."""

_SMALL_ENTRIES, _SHORT_TRY = 5000, 0.1
_SLICE = 0.01
_GO, _PAUSE = b"1", b"0"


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

    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for this process, which then ends the child
    )
    assert child.stdin and child.stdout
    orders, listener = child.stdin, Thread(target=_listen, args=(child.stdout, news), daemon=True)

    def send(data: bytes) -> None:
        with suppress(OSError):  # the listener says if the child has died
            orders.write(data)
            orders.flush()

    try:
        listener.start()
        send(pickle.dumps((solver, Cover(cover.masks, cover.demands, cover.m), seconds_left())))
        while True:
            send(_GO)
            end = monotonic() + _SLICE
            with suppress(Empty):
                while isinstance(message := news.get(timeout=max(end - monotonic(), 0)), tuple):
                    take(*message)
                if message is None:
                    return
                raise RuntimeError(f"the {name} engine failed: {message}")
            send(_PAUSE)
            yield _SLICE * 1e6
    finally:
        child.kill()
        child.wait()
        with suppress(OSError):
            orders.close()
        listener.join()


def _listen(answers: IO[bytes], news: SimpleQueue[Any]) -> None:
    """Pass on each report, then None for the end or a sentence for a failure."""
    with answers, suppress(EOFError, pickle.UnpicklingError):
        while True:
            news.put(pickle.load(answers))
    news.put("its process ended early, perhaps for lack of memory")


def _serve() -> None:
    """The child's side. It ends as soon as its parent does, however that came about."""
    answers, turn = os.fdopen(os.dup(1), "wb"), Event()
    os.dup2(2, 1)  # solvers print now and then
    solver, cover, seconds = pickle.load(sys.stdin.buffer)
    last = None

    def send(message: object) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    def report(chosen: int, lower: int) -> None:
        nonlocal last
        if last != (chosen, lower):
            send(last := (chosen, lower))
        turn.wait()

    def work() -> None:
        try:
            solver(cover, seconds, report)
            send(None)
        except Exception as error:
            send(repr(error))

    Thread(target=work, daemon=True).start()
    while order := sys.stdin.buffer.read(1):
        (turn.set if order == _GO else turn.clear)()
    os._exit(0)


if __name__ == "__main__":
    _serve()
