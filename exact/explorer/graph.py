"""The explored game as a Markov decision process, with no teacher in it any more."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from teachcert.exact.explorer.events import Event

END = 0
"""The node at which every finished run arrives."""


class Move(NamedTuple):
    """A choice of the learner's. Edge i has probability weights[i] / total, which is positive."""

    choice: int
    """Its position among the arena's choices."""
    total: int
    weights: Sequence[int]
    events: Sequence[int]
    targets: Sequence[int]


class Edge(NamedTuple):
    node: int
    move: Move
    number: int

    @property
    def event(self) -> int:
        return self.move.events[self.number]

    @property
    def target(self) -> int:
        return self.move.targets[self.number]


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered below `size`. One that is not in `moves` was not explored."""

    size: int
    start: int
    moves: Mapping[int, Sequence[Move]]
    events: Sequence[Event]
    origin: Sequence[int]
    """For each node, the number of the position that it is, or is a copy of."""

    @cached_property
    def successors(self) -> dict[int, set[int]]:
        """For each node that the start reaches."""
        found: dict[int, set[int]] = {}
        todo = [self.start]
        while todo:
            if (node := todo.pop()) not in found:
                found[node] = set().union(*(move.targets for move in self.moves.get(node, ())))
                todo += found[node]
        return found

    @cached_property
    def components(self) -> list[int | frozenset[int]]:
        """Those nodes, each after all that it leads to. Nodes on common cycles come as one set."""
        waiting = dict.fromkeys(self.successors, 0)
        for targets in self.successors.values():
            for target in targets:
                waiting[target] += 1
        order = [] if waiting[self.start] else [self.start]
        for node in order:
            for target in self.successors[node]:
                waiting[target] -= 1
                if not waiting[target]:
                    order.append(target)
        behind_cycles = {node: self.successors[node] for node in waiting if waiting[node]}
        return [*strong_components(behind_cycles), *reversed(order)]

    @cached_property
    def used_events(self) -> set[int]:
        """The events on edges that the start reaches."""
        moves = (move for node in self.successors for move in self.moves.get(node, ()))
        return set().union(*(move.events for move in moves))

    def edges(self, node: int, moves: Sequence[Move] | None = None) -> Iterator[Edge]:
        """The edges of a node, or of some of its moves."""
        for move in self.moves.get(node, ()) if moves is None else moves:
            yield from (Edge(node, move, number) for number in range(len(move.targets)))


def strong_components(successors: Mapping[int, set[int]]) -> list[int | frozenset[int]]:
    """As `Graph.components`, for these nodes and the edges among them."""
    if not successors:
        return []
    import networkx as nx

    digraph: nx.DiGraph[int] = nx.DiGraph()
    digraph.add_nodes_from(successors)
    digraph.add_edges_from((u, v) for u in successors for v in successors[u] if v in successors)
    condensed = nx.condensation(digraph)
    parts = [condensed.nodes[c]["members"] for c in nx.topological_sort(condensed)]
    return [
        frozenset(part) if len(part) > 1 or min(part) in successors[min(part)] else min(part)
        for part in reversed(parts)
    ]


def shortest_path(
    start: int, edges: Callable[[int], Iterator[Edge]], is_goal: Callable[[Edge], bool]
) -> list[Edge] | None:
    """The fewest edges from `start` of which the last is a goal."""
    reached_by: dict[int, Edge | None] = {start: None}
    queue = deque([start])
    while queue:
        for edge in edges(queue.popleft()):
            if is_goal(edge):
                path = [edge]
                while earlier := reached_by[path[-1].node]:
                    path.append(earlier)
                return path[::-1]
            if edge.target not in reached_by:
                reached_by[edge.target] = edge
                queue.append(edge.target)
    return None
