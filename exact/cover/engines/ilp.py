"""Integer programming with HiGHS. Its sets are rechecked, and its bound is taken on its word."""

from collections.abc import Iterable
from math import ceil, isfinite
from typing import Any

import numpy as np

from teachcert.exact.cover.bitsets import packed, positions
from teachcert.exact.cover.engines.apart import Report, run_apart
from teachcert.exact.cover.highs import add_rows, new_model
from teachcert.exact.cover.problem import Bounds, Cover, Steps

_TOLERANCE = 1e-3  # a thousand times HiGHS's own


def ilp(cover: Cover, bounds: Bounds) -> Steps:
    """Minimise the sum of 0/1 variables, with no gap allowed."""
    return run_apart(_minimise, "ilp", cover, bounds)


def _minimise(cover: Cover, seconds: float, report: Report) -> None:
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
