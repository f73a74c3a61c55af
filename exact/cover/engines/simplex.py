"""Branch and bound on the exact relaxation, for covers in which it is nearly tight.

That is usual where demands are large, as for a pool of trained models. Each node's dual is rounded
to integer weights, and the node is closed only by the bound that the verifier would compute.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from teachcert.exact.cover.engines.relaxation import (
    Array,
    Point,
    Relaxation,
    offer_counts,
    rounding,
)
from teachcert.exact.cover.problem import Bounds, Cover, Steps
from teachcert.exact.cover.trees import Recorder, leaf_of

_SCALE = 2**20
_ROUNDING_FIRST = 30_000


class _Node(NamedTuple):
    """Of each kind, `low` examples are taken and all but `high` are left out."""

    low: Array
    high: Array
    slot: int
    origin: tuple[int, int, float, float] | None = None
    """The last split's side and kind, how far it moved that kind, and the bound before it."""


def simplex(cover: Cover, bounds: Bounds) -> Steps:
    """Bound the root, then let rounding and branching share the work."""
    with ThreadPoolExecutor(1) as worker:
        lp = Relaxation(cover, worker)
        root = _Node(np.zeros_like(lp.sizes), lp.sizes, 0)
        if (point := (yield from lp.solve(root.low, root.high))) is None:
            return
        bound, leaf = _weigh(lp, root, point)
        bounds.claim(-(-bound // _SCALE), "simplex", [leaf])
        sets, tree = rounding(cover, bounds, lp, point), _branch_and_bound(cover, bounds, lp, root)
        lead = float(_ROUNDING_FIRST)
        while True:
            if lead > 0 and (work := next(sets, None)) is not None:
                lead -= work
            elif (work := next(tree, None)) is not None:
                lead += work
            else:
                return
            yield work


def _weigh(lp: Relaxation, node: _Node, point: Point) -> tuple[int, list[Any]]:
    """A leaf for the node, and its bound in integers."""
    weights = np.rint(np.minimum(point.y, 2**10) * _SCALE).astype(np.int64)
    rows = np.flatnonzero(weights)
    slack = _SCALE - lp.columns[:, rows].astype(np.int64) @ weights[rows]
    worst = np.where(slack < 0, node.high, node.low).astype(np.int64)
    return int(weights @ lp.demands.astype(np.int64) + slack @ worst), leaf_of(_SCALE, weights)


def _branch_and_bound(cover: Cover, bounds: Bounds, lp: Relaxation, root: _Node) -> Steps:
    """Depth first, splitting where the bound has risen most so far."""
    proof, stack = Recorder(bounds.wants_tree), [root]
    rises, splits = np.full((2, len(lp.kinds)), 0.02), np.full((2, len(lp.kinds)), 0.1)
    while stack:
        yield 150 + len(lp.kinds) / 5
        if not bounds.wants_tree or proof.too_large:
            proof = Recorder(False)
        node = stack.pop()
        spare = lp.counts(node.high) - lp.demands
        if spare.min() < 0:
            proof.close(node.slot, ["leaf", 0, int(spare.argmin()), 1])
            continue
        if (point := (yield from lp.solve(node.low, node.high))) is None:
            return
        value, part = point.x.sum(), point.x - np.floor(point.x + 1e-6)
        if node.origin:
            side, kind, distance, before = node.origin
            rises[side, kind] += max(value - before, 0) / distance
            splits[side, kind] += 1
        if part.max() <= 1e-6:
            offer_counts(cover, bounds, lp, np.rint(point.x))
        if node.low.sum() >= bounds.upper:
            proof.close(node.slot, ["leaf", 1])
            continue
        bound, leaf = _weigh(lp, node, point)
        if bound > _SCALE * (bounds.upper - 1):
            proof.close(node.slot, leaf)
            continue
        distances, free = np.maximum([part, 1 - part], 1e-6), node.high - node.low
        score = (rises / splits * distances + 1e-5).prod(0)
        if proof.on:  # a proof splits on one example, which moves nothing if a twin can stand in
            score /= np.maximum(free, 1) ** 3
        kind = int((np.where(part > 1e-6, score, 1e-99) * (free > 0)).argmax())
        taking, leaving = proof.split(node.slot, lp.kinds[kind][int(free[kind]) - 1])
        low, high = node.low.copy(), node.high.copy()
        if proof.on or part[kind] <= 1e-6:
            low[kind] += 1
            high[kind] -= 1
        else:
            high[kind] = np.floor(point.x[kind])
            low[kind] = high[kind] + 1
        children = [
            _Node(node.low, high, leaving, (0, kind, distances[0, kind], value)),
            _Node(low, node.high, taking, (1, kind, distances[1, kind], value)),
        ]
        stack += children if part[kind] > 0.5 else children[::-1]
    bounds.claim(bounds.upper, "simplex", proof.tree())
