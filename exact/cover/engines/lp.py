"""Branch and bound on the linear relaxation, with many nodes in each matrix product.

A few steps of a primal-dual method (Chambolle and Pock's, started from the parent's point) suggest
a weight for each row. The weights are rounded, and all that follows is in integers: if the `room`
heaviest free examples carry less weight than the rows demand, no `room` examples are enough.
Floats only steer. Where float32 holds counts or loads, they are integers under 2^24 and so exact.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import packed
from teachcert.exact.cover.problem import Bounds, Cover, Steps
from teachcert.exact.cover.trees import Recorder, leaf_of

Array = NDArray[Any]
_STEPS = 16
_PRIMAL_STRIDE = 6  # the primal step is this much longer, and the dual step this much shorter


class Nodes(NamedTuple):
    """A batch of open nodes, one in each row of every array."""

    chosen: Array
    free: Array
    x: Array
    y: Array
    mass: Array  # halves at each split, to tell how much of the tree is done
    slot: Array

    def part(self, which: Any) -> "Nodes":
        return Nodes(*(array[which] for array in self))


def lp_search(cover: Cover, bounds: Bounds) -> Steps:
    """Bound the root well, then search depth first, a batch at a time."""
    matrix, demands = cover.matrix, np.array(cover.demands, np.float32)
    n, m = matrix.shape
    step_cost = n * m / 18_000 + (n + m) / 500
    root = Nodes(
        np.zeros((1, m), bool),
        np.ones((1, m), bool),
        np.zeros((1, m), np.float32),
        np.zeros((1, n), np.float32),
        np.ones(1),
        np.zeros(1, int),
    )
    steps = max(2, min(2 * _STEPS, 200_000_000 // (n * m)))
    for _ in range(max(3, min(n + m, 1500) // (4 * steps))):
        _relax(matrix, demands[None], root, steps)
        weights, loads, demanded = _weigh(matrix, demands[None], root)
        least, scale = bound_from(loads[0], int(demanded[0]))
        bounds.claim(least, "lp", [leaf_of(scale, weights[0])])
        yield 100 + steps * (12 + 6 * step_cost)

    batch = int(max(1, min(128, 20_000 / (_STEPS * step_cost))))
    proof = Recorder(bounds.wants_tree)
    stack = [root]
    while stack:
        nodes = _take(stack, batch)
        work = 350 + (len(nodes.slot) + 6) * (_STEPS + 8) * step_cost
        bounds.explored += nodes.mass.sum()
        nodes, need = _propagate(cover, demands, nodes, bounds, proof)
        if len(nodes.slot):
            _relax(matrix, need, nodes, _STEPS)
            nodes = _prune_and_fix(matrix, need, nodes, bounds.upper, proof)
        if len(nodes.slot):
            bounds.explored -= nodes.mass.sum()
            stack.append(_branch(matrix, demands, nodes, proof))
        yield work * (2 if proof.on else 1)
        if not bounds.wants_tree or proof.too_large:
            proof = Recorder(False)
    bounds.claim(bounds.upper, "lp", proof.tree())


def bound_from(loads: Array, demanded: int) -> tuple[int, int]:
    """How many of the heaviest examples it takes to carry `demanded`, and a leaf's scale for it."""
    heaviest = np.sort(loads)[::-1]
    least = int(np.searchsorted(heaviest.cumsum(), demanded)) + 1
    return (least, int(heaviest[least - 1])) if demanded else (0, 1)


def _take(stack: list[Nodes], count: int) -> Nodes:
    parts = []
    while stack and count:
        top = stack.pop()
        if len(top.slot) > count:
            stack.append(top.part(slice(-count)))
            top = top.part(slice(-count, None))
        parts.append(top)
        count -= len(top.slot)
    return Nodes(*map(np.concatenate, zip(*parts[::-1], strict=True)))


def _counts(matrix: Array, demands: Array, nodes: Nodes) -> tuple[Array, Array]:
    """For each node and row, the demand left, and the free examples beyond it."""
    need = np.maximum(demands - nodes.chosen.astype(np.float32) @ matrix.T, 0)
    return need, nodes.free.astype(np.float32) @ matrix.T - need


def _propagate(
    cover: Cover, demands: Array, nodes: Nodes, bounds: Bounds, proof: Recorder
) -> tuple[Nodes, Array]:
    """Take the examples of rows with none to spare, then close the nodes that need no weights."""
    matrix = cover.matrix
    need, spare = _counts(matrix, demands, nodes)
    stuck = spare.min(1) < 0
    tight = (spare == 0) & (need > 0) & ~stuck[:, None]
    if tight.any():  # taking examples makes no other row tight, so once is enough
        forced = (tight.astype(np.float32) @ matrix > 0) & nodes.free
        if proof.on:
            for j, e in np.argwhere(forced).tolist():
                row = int((tight[j] * matrix[:, e]).argmax())
                nodes.slot[j] = proof.include(nodes.slot[j], e, ["leaf", 0, row, 1])
        nodes.chosen[forced], nodes.free[forced] = True, False
        need = np.maximum(need - forced.astype(np.float32) @ matrix.T, 0)
    sizes = nodes.chosen.sum(1)
    for j in np.flatnonzero(~need.any(1) & (sizes < bounds.upper)).tolist():
        bounds.offer(cover, packed(nodes.chosen[j : j + 1])[0])
    closed = stuck | (sizes >= bounds.upper - 1)
    if proof.on:
        for j in np.flatnonzero(closed).tolist():
            if stuck[j]:
                proof.close(nodes.slot[j], ["leaf", 0, int(spare[j].argmin()), 1])
            elif sizes[j] < bounds.upper:
                proof.close(nodes.slot[j], ["leaf", 1, int(need[j].argmax()), 1])
            else:
                proof.close(nodes.slot[j], ["leaf", 1])
    return nodes.part(~closed), need[~closed]


def _relax(matrix: Array, need: Array, nodes: Nodes, steps: int) -> None:
    """Move each node's x and y towards the optimum of its relaxation and of the dual."""
    rows, columns = np.flatnonzero(need.any(0)), np.flatnonzero(nodes.free.any(0))
    matrix = matrix if len(rows) == matrix.shape[0] else matrix[rows]
    matrix = matrix if len(columns) == matrix.shape[1] else matrix.take(columns, 1)
    need = need.take(rows, 1)
    unmet, free = np.minimum(need, 1), nodes.free.take(columns, 1).astype(np.float32)
    x, y = nodes.x.take(columns, 1) * free, nodes.y.take(rows, 1) * unmet
    x_step = free * _PRIMAL_STRIDE / np.maximum(unmet @ matrix, 1)
    y_step = unmet / _PRIMAL_STRIDE / np.maximum(free @ matrix.T, 1)
    zeros, ones, floor = np.zeros_like(x), np.ones_like(x), np.zeros_like(y)
    for _ in range(steps):
        new = y @ matrix
        new -= ones
        new *= x_step
        new += x
        np.maximum(np.minimum(new, ones, out=new), zeros, out=new)
        np.subtract(new, x, out=x)
        x += new
        surplus = x @ matrix.T
        surplus -= need
        surplus *= y_step
        y -= surplus
        np.maximum(y, floor, out=y)
        x = new
    nodes.y[:] = 0
    nodes.x[:, columns], nodes.y[:, rows] = x, y


def _weigh(matrix: Array, need: Array, nodes: Nodes) -> tuple[Array, Array, Array]:
    """Integer weights, the load they put on each free example, and the total that they demand."""
    scale = np.minimum(max(250, 2 * len(matrix)), 2**23 / (1 + nodes.y.sum(1, keepdims=True)))
    rounded = np.rint(nodes.y * scale)
    weights, loads = rounded.astype(np.int64), (rounded @ matrix).astype(np.int64)
    return weights, loads * nodes.free, (weights * need.astype(np.int64)).sum(1)


def _prune_and_fix(matrix: Array, need: Array, nodes: Nodes, upper: int, proof: Recorder) -> Nodes:
    """Close nodes whose bound reaches `upper`, and settle examples whose other case would."""
    weights, loads, demanded = _weigh(matrix, need, nodes)
    heaviest = np.zeros((len(loads), loads.shape[1] + 1), np.int64)
    heaviest[:, :-1] = np.sort(loads, 1)[:, ::-1]
    each = np.arange(len(loads))
    room = np.minimum(upper - 1 - nodes.chosen.sum(1), loads.shape[1])
    last_in, first_out = heaviest[each, room - 1], heaviest[each, room]
    gap = heaviest.cumsum(1)[each, room - 1] - demanded
    useless = nodes.free & (loads < (last_in - gap)[:, None])
    needed = nodes.free & (loads > (first_out + gap)[:, None])
    if proof.on:
        for j in np.flatnonzero((gap < 0) | useless.any(1) | needed.any(1)):
            leaf = leaf_of(int(last_in[j]), weights[j])
            if gap[j] < 0:
                proof.close(nodes.slot[j], leaf)
                continue
            proof.exclude(nodes.slot[j], useless[j].nonzero()[0].tolist(), leaf)
            for e in needed[j].nonzero()[0].tolist():
                otherwise = ["leaf", int(first_out[j]), *leaf[2:]]
                nodes.slot[j] = proof.include(nodes.slot[j], e, otherwise)
    nodes.chosen[needed], nodes.free[needed | useless] = True, False
    return nodes.part(gap >= 0)


def _branch(matrix: Array, demands: Array, nodes: Nodes, proof: Recorder) -> Nodes:
    """Split each node on an example that is fractional and lies in many tight rows."""
    need, spare = _counts(matrix, demands, nodes)
    pressure = (np.minimum(need, 1) / (np.maximum(spare, 0) + 0.1)) @ matrix
    score = pressure * np.sqrt(nodes.x * (1 - nodes.x) + 0.01) * nodes.free
    # A node that fixing has finished is not split, and the next propagation closes it.
    splits = score.max(1) > 0
    examples = score.argmax(1)[splits]
    copies = 1 + splits
    nodes.mass[splits] /= 2
    children = nodes.part(np.repeat(np.arange(len(copies)), copies))
    taking = copies.cumsum()[splits] - 1  # last, so searched first
    children.free[taking, examples] = children.free[taking - 1, examples] = False
    children.chosen[taking, examples] = True
    if proof.on:
        for j, e in zip(taking.tolist(), examples.tolist(), strict=True):
            children.slot[j], children.slot[j - 1] = proof.split(children.slot[j], e)
    return children
