"""The shape of an explored game: its components, its edges and its shortest paths."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from teachcert.exact.budget import LimitReached
from teachcert.exact.rules import graph
from teachcert.exact.rules.graph import START, Move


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
class Graph(graph.Graph):
    start: int = START

    @staticmethod
    def opening_with(whole: graph.Graph, errors: int | None) -> "Graph":
        """The runs whose first hypothesis has that many errors."""
        moves = {**whole.moves, whole.size: whole.opening_moves(errors)}
        origin = [*whole.origin, whole.origin[START]]
        return Graph(whole.size + 1, moves, whole.events, origin, whole.size)

    @staticmethod
    def at_most(whole: graph.Graph) -> "Graph":
        """With each irrational probability at its upper end."""
        moves = {u: [m._replace(weights=m.most) for m in ms] for u, ms in whole.moves.items()}
        upper = Graph(whole.size, moves, whole.events, whole.origin)
        if any(isinstance(part, frozenset) for part in upper.components):
            raise LimitReached("a loop has an irrational probability")
        return upper

    @cached_property
    def is_exact(self) -> bool:
        return all(move.most is move.weights for moves in self.moves.values() for move in moves)

    @cached_property
    def steps(self) -> list[tuple[Sequence[int], Sequence[int]]]:
        """For each node, the events and the targets of all its edges."""
        steps: list[tuple[Sequence[int], Sequence[int]]] = [((), ())] * self.size
        for node, moves in self.moves.items():
            events = chain.from_iterable([move.events for move in moves])
            steps[node] = list(events), list(chain.from_iterable([m.targets for m in moves]))
        return steps

    @cached_property
    def successors(self) -> dict[int, set[int]]:
        """For each node that the start reaches."""
        found: dict[int, set[int]] = {}
        todo, steps = [self.start], self.steps
        while todo:
            if (node := todo.pop()) not in found:
                found[node] = set(steps[node][1])
                todo += found[node].difference(found)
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
