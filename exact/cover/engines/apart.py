"""Other projects' solvers. Their sets are rechecked, and their bounds are taken on their word.

One long call of theirs can be deaf to limits for many seconds, and a thread cannot be stopped. So
all but a short try at a small cover goes to a child process.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import ceil, isfinite
from queue import Empty, SimpleQueue
from subprocess import DEVNULL
from threading import Event, Thread
from time import monotonic
from typing import Any

import numpy as np

from teachcert.exact.child import Channel, Child
from teachcert.exact.cover.bitsets import packed, positions
from teachcert.exact.cover.highs import add_rows, new_model
from teachcert.exact.cover.problem import Bounds, Cover, Steps

Report = Callable[[int, int], None]
"""Takes a set and a lower bound, either of which may be 0. It blocks while others have the turn."""
Solver = Callable[[Cover, float, Report], None]
"""Works on a cover for at most about that many seconds."""

_SMALL_ENTRIES, _SHORT_TRY = 5000, 0.1
_SLICE = 0.01
_TOLERANCE = 1e-3  # a thousand times HiGHS's own
_NO_TIMEOUT = 2**32 - 1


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


def ilp(cover: Cover, bounds: Bounds) -> Steps:
    """Integer programming with HiGHS: minimise the sum of 0/1 variables, with no gap allowed."""
    return run_apart(_by_highs, "ilp", cover, bounds)


def _by_highs(cover: Cover, seconds: float, report: Report) -> None:
    m = cover.m
    model = new_model(np.ones(m), mip_rel_gap=0.0, time_limit=seconds)
    model.changeColsIntegrality(m, np.arange(m), np.ones(m, np.uint8))
    add_rows(model, list(map(positions, cover.masks)), cover.demands)

    def improved(event: Any) -> None:
        report(*read_floats(event.data_out.mip_solution, 0))

    def between_steps(event: Any) -> None:
        report(*read_floats((), event.data_out.mip_dual_bound))

    model.cbMipImprovingSolution += improved
    model.cbMipInterrupt += between_steps
    model.run()
    if model.getModelStatus().name == "kOptimal":
        report(*read_floats(model.getSolution().col_value, model.getInfo().mip_dual_bound))


def read_floats(values: Iterable[float], bound: float) -> tuple[int, int]:
    """A float solver's set and lower bound, rounded on the safe side."""
    chosen = packed(np.array([[*values, 0]]) > 0.5)[0]
    return chosen, ceil(bound - _TOLERANCE) if isfinite(bound) else 0


def smt(cover: Cover, bounds: Bounds) -> Steps:
    """z3's optimiser: a hard constraint for each row, and a soft one against each example."""
    return run_apart(_by_z3, "smt", cover, bounds)


def _by_z3(cover: Cover, seconds: float, report: Report) -> None:
    import z3

    text = [f"(declare-const x{e} Bool) (assert-soft (not x{e}))" for e in range(cover.m)]
    for mask, demand in zip(cover.masks, cover.demands, strict=True):
        operator = "or" if demand == 1 else f"(_ at-least {demand})"
        text.append(f"(assert ({operator} {' '.join(f'x{e}' for e in positions(mask))}))")
    optimiser = z3.Optimize(ctx=z3.Context())
    # Left to itself, z3 takes Ctrl-C and answers "unknown", just as it does for a time-out.
    optimiser.set(ctrl_c=False, timeout=ceil(min(1000 * seconds, _NO_TIMEOUT)))
    optimiser.from_string("\n".join(text))
    # A model is taken as optimal only if the time-out cannot have cut the search short.
    end = monotonic() + seconds
    if optimiser.check() == z3.sat and monotonic() < end:
        model = optimiser.model()
        names = [variable.name() for variable in model if z3.is_true(model[variable])]
        report(sum(1 << int(name[1:]) for name in names), len(names))
