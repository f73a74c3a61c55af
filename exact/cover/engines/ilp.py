"""Integer programming with HiGHS. Its sets are rechecked, and its bound is taken on its word."""

from collections.abc import Iterable
from contextlib import closing
from math import ceil, isfinite
from threading import Event
from typing import Any

import numpy as np

from teachcert.exact.cover.bitsets import packed, positions
from teachcert.exact.cover.engines.background import in_background
from teachcert.exact.cover.problem import Bounds, Cover, Steps

_TOLERANCE = 1e-3  # a thousand times HiGHS's own


def ilp(cover: Cover, bounds: Bounds) -> Steps:
    """Minimise the sum of 0/1 variables, with no gap allowed."""
    import highspy

    m = cover.m
    model: Any = highspy.Highs()  # type: ignore[no-untyped-call, unused-ignore]
    model.setOptionValue("output_flag", False)
    model.setOptionValue("mip_rel_gap", 0.0)
    model.setOptionValue("threads", 1)
    model.addVars(m, np.zeros(m), np.ones(m))
    model.changeColsCost(m, np.arange(m), np.ones(m))
    model.changeColsIntegrality(m, np.arange(m), np.ones(m, np.uint8))
    rows = []
    for mask in cover.masks:
        rows.append(np.array(positions(mask), np.int32))
        if len(rows) % 32 == 0:
            yield 32 * (5 + m / 500)
    n, entries, starts = len(rows), np.concatenate(rows), np.cumsum([0, *map(len, rows[:-1])])
    least, most = np.array(cover.demands, float), np.full(n, np.inf)
    model.addRows(n, least, most, len(entries), starts, entries, np.ones(len(entries)))

    turn, stopping = Event(), Event()
    # HiGHS's thread only leaves its latest news here. The bounds are changed by this one.
    news: dict[str, Any] = {"values": (), "bound": 0.0}

    def between_steps(event: Any) -> None:
        news["bound"] = event.data_out.mip_dual_bound
        turn.wait()
        if stopping.is_set():
            event.interrupt()

    def run() -> None:
        model.run()
        if model.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            news.update(values=model.getSolution().col_value, bound=model.getInfo().mip_dual_bound)

    model.cbMipInterrupt += between_steps
    model.cbMipImprovingSolution += lambda e: news.update(values=list(e.data_out.mip_solution))
    with closing(in_background(run, stopping.set, turn)) as steps:
        for work in steps:
            read_floats(cover, bounds, news["values"], news["bound"])
            yield work
    read_floats(cover, bounds, news["values"], news["bound"])


def read_floats(cover: Cover, bounds: Bounds, values: Iterable[float], bound: float) -> None:
    """Round a float solver's answer on the safe side."""
    bounds.offer(cover, packed(np.array([[*values, 0]]) > 0.5)[0])
    if isfinite(bound):
        bounds.claim(ceil(bound - _TOLERANCE), "ilp")
