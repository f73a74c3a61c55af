"""The linear relaxation, solved to optimality by HiGHS's dual simplex. Its floats only steer."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import unpacked
from teachcert.exact.cover.highs import add_rows, new_model
from teachcert.exact.cover.problem import Cover

Array = NDArray[Any]
_FIRST_ROWS = 20
_SLICE = 50_000


class Point(NamedTuple):
    """How much of each kind is taken, and a weight for each row."""

    x: Array
    y: Array


class Relaxation:
    """A cover whose twins, the examples in just the same rows, are one variable: a kind.

    Few rows matter to the optimum, so HiGHS is given a row only once a point has left it short.
    """

    def __init__(self, cover: Cover, worker: ThreadPoolExecutor) -> None:
        twins: dict[int, list[int]] = {}
        for e, column in enumerate(cover.columns):
            twins.setdefault(column, []).append(e)
        self.kinds = list(twins.values())
        self.sizes = np.array(list(map(len, self.kinds)), float)
        self.columns = unpacked(twins, len(cover.masks)).astype(np.float32)
        """For each kind, whether each row holds it."""
        self.demands = np.array(cover.demands, float)
        self._lengths = self.counts(self.sizes)
        self._model = new_model(self.sizes, presolve="off")
        # HiGHS keeps its settings for each thread, and the caller's own are not ours to change.
        self._worker = worker
        self._given: list[int] = []

    def counts(self, x: Array) -> Array:
        """How much of each row `x` takes. It is exact for whole numbers, which are under 2^24."""
        counts: Array = x.astype(np.float32) @ self.columns
        return counts

    def solve(self, low: Array, high: Array) -> Generator[float, None, Point | None]:
        """The optimum with each kind between its bounds, or None if HiGHS finds none."""
        model, m = self._model, len(low)
        model.changeColsBounds(m, np.arange(m), low, high)
        point = Point(low, np.zeros(len(self.demands)))
        while True:
            if self._given:
                if not (yield from self._optimise()):
                    return None
                solution = model.getSolution()
                point = Point(np.array(solution.col_value), point.y)
                point.y[self._given] = np.maximum(solution.row_dual, 0)
            short = self.demands - self.counts(point.x)
            short[self._given] = 0
            rows = np.flatnonzero(short > np.minimum(1e-5 * self.demands, 0.1))
            yield 50 + m / 10 + self.columns.size / 3000
            if not len(rows):
                return point
            worst_first = np.argsort(-short[rows] / self._lengths[rows], kind="stable")
            rows = rows[worst_first[: max(_FIRST_ROWS, len(self._given) // 2)]]
            add_rows(model, [np.flatnonzero(self.columns[:, i]) for i in rows], self.demands[rows])
            self._given += rows.tolist()

    def _optimise(self) -> Generator[float, None, bool]:
        model = self._model
        entries = model.getNumNz()
        cost = 10 + entries / 500 + len(self._given) / 10
        model.setOptionValue("simplex_iteration_limit", max(20, int(_SLICE / cost)))
        while True:
            self._worker.submit(model.run).result()
            yield 150 + cost * (5 + model.getInfo().simplex_iteration_count)
            if (status := model.getModelStatus().name) != "kIterationLimit":
                return bool(status == "kOptimal")
