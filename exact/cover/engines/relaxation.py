"""The linear relaxation, solved to optimality by HiGHS's dual simplex, and small sets near it.

Its floats only steer. The sets come from a tabu search on swaps, which proves nothing.
"""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import packed, unpacked
from teachcert.exact.cover.highs import add_rows, new_model
from teachcert.exact.cover.problem import Bounds, Cover, Steps

Array = NDArray[Any]
_FIRST_ROWS = 20
_SLICE = 50_000
_CORE = 400
_FIRST_STEPS, _MOST_STEPS = 80, 400
_REST = 3  # the most steps for which a swap may not be undone
_PRICE_WEIGHT, _LEAST_WEIGHT, _DECAY = 3, 0.08, 0.98
_GROWTHS = 0.02, 0.05, 0.1  # no one rate suits every cover, so each start draws its own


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


def offer_counts(cover: Cover, bounds: Bounds, lp: Relaxation, counts: Array) -> None:
    """Offer the set that has this many examples of each kind."""
    pairs = zip(lp.kinds, counts.astype(int).tolist(), strict=True)
    flags = np.zeros((1, cover.m), bool)
    flags[0, [e for kind, count in pairs for e in kind[:count]]] = True
    bounds.offer(cover, packed(flags)[0])


def rounding(cover: Cover, bounds: Bounds, lp: Relaxation, root: Point) -> Steps:
    """Aim at the lower bound and just under the best set in turn, from a fresh start each time."""
    random = np.random.default_rng(0)
    prices = 1 - lp.columns @ root.y.astype(np.float32)
    whole = np.floor(root.x + 1e-6)
    part = root.x - whole
    offer_counts(cover, bounds, lp, whole + (part > 1e-6))
    steps, aim_low = _FIRST_STEPS, True
    while bounds.lower < bounds.upper:
        size, counts = bounds.lower if aim_low else bounds.upper - 1, whole.copy()
        # Only kinds that the relaxation is nearly indifferent to are worth moving.
        noise = random.random(len(part))
        core = np.argsort(abs(prices) - (part > 1e-6) + 1e-5 * noise)[:_CORE]
        core = core[abs(prices[core]) <= size - root.x.sum() + 1e-3]
        spare = core[whole[core] < lp.sizes[core]]
        order = np.argsort(-part[spare] - 0.3 * noise[spare])
        counts[spare[order[: max(0, size - int(whole.sum()))]]] += 1
        yield 200 + lp.columns.size / 3000 + len(part) / 10
        if (yield from _swap(lp, root, _PRICE_WEIGHT * prices, counts, core, steps, random)):
            offer_counts(cover, bounds, lp, counts)
            aim_low = False
        else:
            steps, aim_low = min(steps + 20, _MOST_STEPS), not aim_low


def _swap(
    lp: Relaxation,
    root: Point,
    prices: Array,
    counts: Array,
    core: Array,
    steps: int,
    random: np.random.Generator,
) -> Generator[float, None, bool]:
    """Change `counts` at a constant size until no row is short. Short rows grow heavier."""
    short = (lp.demands - lp.counts(counts)).astype(np.float32)
    columns, prices, taken, most = lp.columns[core], prices[core], counts[core], lp.sizes[core]
    weights = usual = (root.y + _LEAST_WEIGHT).astype(np.float32)
    growth = random.choice(_GROWTHS)
    may_enter, may_leave = np.zeros((2, len(core)))
    for step in range(1, steps):
        lacking, tight = np.flatnonzero(short > 0), np.flatnonzero(short == 0)
        if not len(lacking):
            counts[core] = taken
            return True
        leaving = np.flatnonzero((taken > 0) & (may_leave < step))
        entering = np.flatnonzero((taken < most) & (may_enter < step))
        if not len(leaving) or not len(entering):
            continue
        worth = columns[:, lacking] @ weights[lacking] - prices
        worth += 1e-4 * random.random(len(core), np.float32)
        in_tight = columns[:, tight]
        losses = in_tight[leaving] * weights[tight]
        # A tight row loses nothing if it holds the kind that enters as well.
        gains = losses @ in_tight[entering].T
        gains += worth[entering]
        gains -= (worth[leaving] + losses.sum(1))[:, None]
        gains[np.intersect1d(leaving, entering, True, True)[1:]] = -np.inf
        row, column = divmod(int(gains.argmax()), len(entering))
        old, new = leaving[row], entering[column]
        taken[old] -= 1
        taken[new] += 1
        short += columns[old] - columns[new]
        may_enter[old], may_leave[new] = step + random.integers(1, _REST + 1, 2)
        weights = usual + (weights - usual) * _DECAY
        weights[short > 0] += growth
        yield 70 + gains.size * (30 + len(tight)) / 25_000 + len(core) * len(lacking) / 1000
    return False
