"""Large covers as arrays of entries, with bounds that take time linear in their number."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import as_integers
from teachcert.exact.cover.engines.lp import bound_from
from teachcert.exact.cover.problem import Cover, Effort, NoCover, ProofTree
from teachcert.exact.cover.trees import leaf_of
from teachcert.reference import InputError

Array = NDArray[Any]
Rows = Sequence[Collection[int]]


def entries_of(rows: Rows) -> tuple[Array, Array]:
    """The row and the example of every entry."""
    sizes = list(map(len, rows))
    if isinstance(rows[0], np.ndarray):
        examples = np.concatenate([np.asarray(row) for row in rows if isinstance(row, np.ndarray)])
    if not isinstance(rows[0], np.ndarray) or len(examples) != sum(sizes):
        examples = np.fromiter(chain.from_iterable(rows), np.int64, sum(sizes))
    if examples.min() < 0:
        raise InputError("examples are numbered from 0")
    return np.repeat(np.arange(len(rows)), sizes), examples.astype(np.int64, copy=False)


class SparseCover:
    """Some rows, over the examples that occur in them, renumbered from 0."""

    def __init__(self, rows: Rows, demands: Sequence[int]) -> None:
        self.n, self.demands = len(rows), np.array(demands)
        row, example = entries_of(rows)
        if example.max() < 8 * len(example):
            occurs = np.bincount(example) > 0
            self.names, example = np.flatnonzero(occurs), (occurs.cumsum() - 1)[example]
        else:
            self.names, example = np.unique(example, return_inverse=True)
        self.m = len(self.names)
        keys = row * self.m + example
        if (keys[1:] <= keys[:-1]).any():
            keys.sort()
            row, example = np.divmod(keys[np.diff(keys, prepend=-1) > 0], self.m)
        self.row, self.example = row, example
        self.starts = np.searchsorted(row, np.arange(self.n + 1))
        if (np.diff(self.starts) < self.demands).any():
            raise NoCover
        self.degrees = np.bincount(example)
        self.column_starts = np.concatenate([[0], self.degrees.cumsum()])
        shift = self.n.bit_length()
        self.by_column: Array = np.sort(example << shift | row) & (1 << shift) - 1

    def _rows_of(self, e: int) -> Array:
        return self.by_column[self.column_starts[e] : self.column_starts[e + 1]]

    def _examples_of(self, i: int) -> Array:
        return self.example[self.starts[i] : self.starts[i + 1]]

    def greedy(self, effort: Effort) -> list[int]:
        """A cover, in the original numbering: forced examples, then whichever helps most rows."""
        inside = np.zeros(self.m, bool)
        inside[self.example[(np.diff(self.starts) == self.demands)[self.row]]] = True
        short = self.demands - np.bincount(self.row[inside[self.example]], minlength=self.n)
        gains = np.bincount(self.example[(short > 0)[self.row]], minlength=self.m) * ~inside
        order = []
        while (most := gains.max()) > 0 and not effort.spent:
            for e in np.flatnonzero(gains == most)[:1000].tolist():
                if gains[e] == most:
                    order.append(e)
                    inside[e], gains[e] = True, 0
                    rows = self._rows_of(e)
                    short[rows] -= 1
                    for i in rows[short[rows] == 0].tolist():
                        gains[self._examples_of(i)] -= 1
        for e in order:
            if not effort.spent and short[rows := self._rows_of(e)].max() < 0:
                inside[e] = False
                short[rows] += 1
        if short.max() > 0:  # out of time: each row that is left takes its first examples
            rank = np.arange(len(self.row)) - self.starts[self.row]
            inside[self.example[rank < np.where(short > 0, self.demands, 0)[self.row]]] = True
        chosen: list[int] = self.names[inside].tolist()
        return chosen

    def lower_bound(self, goal: int, rounds: int, effort: Effort) -> tuple[int, ProofTree]:
        """A bound and its one-leaf proof, from weights that shift away from crowded examples."""
        best: tuple[int, ProofTree] = 0, []
        y = np.ones(self.n)
        for round_ in range(rounds):
            # Sums of these integers stay far below 2^53, so float64 holds them exactly.
            weights = np.rint(y / y.max() * 2**16)
            loads = np.bincount(self.example, weights[self.row])
            whole = weights.astype(np.int64)
            least, scale = bound_from(loads.astype(np.int64), int(whole @ self.demands))
            if least > best[0]:
                best = least, [leaf_of(scale, whole)]
            if least >= goal or effort.spent:
                break
            if round_ == 0:
                y /= np.maximum.reduceat(loads[self.example], self.starts[:-1])
            else:
                power = 2 + 2 * round_
                crowding = (np.maximum(loads / loads.max(), 1e-3) ** power)[self.example]
                y *= (self.demands / np.add.reduceat(crowding, self.starts[:-1])) ** (1 / power)
                y /= y.max()
        return best

    def as_bit_sets(self, effort: Effort) -> Cover | None:
        """The same cover for the exact engines, unless the effort runs out first."""
        masks = _bit_sets(self.starts, self.example, self.m, effort)
        columns = _bit_sets(self.column_starts, self.by_column, self.n, effort)
        if effort.spent:
            return None
        cover = Cover(masks, self.demands.tolist(), self.m)
        cover.columns = columns
        return cover


def _bit_sets(starts: Array, members: Array, width: int, effort: Effort) -> list[int]:
    octets = width // 8 + 1
    chunk = 1 + min(2**22 // octets, 2**16)
    masks: list[int] = []
    for first in range(0, len(starts) - 1, chunk):
        if effort.spent:
            break
        ends = starts[first : first + chunk + 1]
        these = members[ends[0] : ends[-1]]
        places = np.repeat(np.arange(len(ends) - 1) * octets, np.diff(ends)) + (these >> 3)
        table = np.zeros((len(ends) - 1) * octets, np.uint8)
        np.add.at(table, places, (1 << (these & 7)).astype(np.uint8))
        masks += as_integers(table.reshape(-1, octets))
    return masks
