"""When two sets of examples sent leave the learner with the same class, up to renaming.

Every renaming found here is exact. Heuristics and caps only decide how many are found.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.reference import Task
from teachcert.reference.task import mask_of, members

SEARCHED_ROWS = range(5, 129)
"""The sizes of class at which a search for isomorphisms is worth its time."""
MAX_SEARCHED_EXAMPLES = 24
MAX_AUTOMORPHISMS = 48

Blocks = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Shape:
    """What the learner is left with after the examples `sent`, which stand for all like them."""

    sent: int
    blocks: Blocks
    """The examples, in blocks of twins: any two of a block can be swapped."""
    automorphisms: list[Sequence[int]]
    """Further symmetries, such as rotations, that map blocks to blocks. The identity is first."""


@dataclass(frozen=True)
class _Remainder:
    rows: NDArray[np.uint64]
    sent: int
    colours: list[int]
    order: list[int]
    """The examples in an order that isomorphic remainders mostly agree on."""


class Shapes:
    """If `shrinks`, a hypothesis that was ruled out never returns, and so is left out."""

    def __init__(self, task: Task, shrinks: bool) -> None:
        self._m, self._shrinks = task.m, shrinks
        distinct = list(dict.fromkeys(task.errors))
        self._matrix = np.zeros((len(distinct), task.m), np.uint64)
        for row, errors in zip(self._matrix, distinct, strict=True):
            row[list(errors)] = 1
        self._by_rows: dict[object, tuple[Shape, list[int]]] = {}
        self._by_colours: dict[object, list[tuple[_Remainder, Shape]]] = {}

    def match(self, sent: int) -> tuple[Shape, list[int]]:
        """The shape of `sent`, and the example that each of the shape's stands for."""
        here = self._remainder(sent)
        rows = np.packbits(here.rows[:, here.order] != 0, axis=1)
        key = (
            b"".join(sorted(map(bytes, rows))),
            tuple(sent >> e & 1 for e in here.order),
        )
        if key not in self._by_rows:
            self._by_rows[key] = self._find(here)
        shape, order = self._by_rows[key]
        source = dict(zip(order, here.order, strict=True))
        return shape, [source[e] for e in range(self._m)]

    def _find(self, here: _Remainder) -> tuple[Shape, list[int]]:
        similar = self._by_colours.setdefault((len(here.rows), *sorted(here.colours)), [])
        for there, shape in similar:
            for new in _isomorphisms(here, here.colours, there, there.colours):
                return shape, [new[e] for e in here.order]
        blocks = _twin_blocks(here)
        automorphisms: list[Sequence[int]] = [range(self._m)]
        if len(blocks) > len(set(here.colours)):
            # Keeping each example's place in its block leaves out the swaps of twins.
            rank = {e: i for block in blocks for i, e in enumerate(block)}
            ranked = [(colour, rank[e]) for e, colour in enumerate(here.colours)]
            found = islice(_isomorphisms(here, ranked, here, ranked), MAX_AUTOMORPHISMS)
            automorphisms += [new for new in found if new != list(range(self._m))]
        shape = Shape(here.sent, blocks, automorphisms)
        similar.append((here, shape))
        return shape, here.order

    def _remainder(self, sent: int) -> _Remainder:
        colours = np.zeros(self._m, np.uint64)
        colours[list(members(sent))] = 1
        rows = self._matrix[self._matrix @ colours == 0] if self._shrinks else self._matrix
        for _ in range(2):
            colours = _mix(colours) + _mix(rows @ _mix(colours)) @ rows
        # Examples with equal columns stay together among those of one colour.
        columns = _mix(np.arange(len(rows), dtype=np.uint64)) @ rows
        order = (
            np.lexsort((columns, colours)) if len(rows) < 5 else np.argsort(colours, stable=True)
        )
        return _Remainder(rows, sent, colours.tolist(), order.tolist())


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(29))


def _twin_blocks(here: _Remainder) -> Blocks:
    packed = np.packbits(here.rows != 0, axis=1, bitorder="little")
    family = {int.from_bytes(row, "little") for row in packed}

    def swappable(a: int, b: int) -> bool:
        pair = mask_of((a, b))
        return here.sent & pair in (0, pair) and all(
            row ^ pair in family for row in family if row & pair not in (0, pair)
        )

    blocks: dict[int, list[list[int]]] = {}
    for e, colour in enumerate(here.colours):
        for block in blocks.setdefault(colour, []):
            if swappable(block[0], e):
                block.append(e)
                break
        else:
            blocks[colour].append([e])
    return tuple(tuple(block) for alike in blocks.values() for block in alike)


def _isomorphisms(
    one: _Remainder, its_colours: Sequence[Any], other: _Remainder, other_colours: Sequence[Any]
) -> Iterator[list[int]]:
    m = len(its_colours)
    if len(one.rows) not in SEARCHED_ROWS or m > MAX_SEARCHED_EXAMPLES:
        return
    import networkx as nx

    def graph(remainder: _Remainder, colours: Sequence[Any]) -> Any:
        incidence: Any = nx.Graph()
        for e, colour in enumerate(colours):
            incidence.add_node(e, kind=(colour, remainder.sent >> e & 1))
        incidence.add_nodes_from(range(m, m + len(remainder.rows)), kind="hypothesis")
        incidence.add_edges_from((m + h, e) for h, e in np.argwhere(remainder.rows).tolist())
        return incidence

    graphs = graph(one, its_colours), graph(other, other_colours)
    for mapping in nx.vf2pp_all_isomorphisms(*graphs, node_label="kind"):
        yield [mapping[e] for e in range(m)]
