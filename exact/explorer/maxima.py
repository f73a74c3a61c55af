"""The worst value of a quantity at each node, with a learner and a run that show it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import inf, lcm
from typing import Any

import numpy as np
from gmpy2 import mpq, mpz

from teachcert.exact.explorer.arrays import Array
from teachcert.exact.explorer.expectation import Expectation, Reward
from teachcert.exact.explorer.graph import Graph
from teachcert.exact.explorer.positions import END


@dataclass(frozen=True)
class Witness:
    """A learner that attains a value, and one of its runs. Where it has no action, any will do."""

    graph: Graph
    policy: Mapping[int, int]
    path: Sequence[int]
    """Its edges."""
    loop: Sequence[int] = ()
    """A cycle that starts where the path ends."""


class Maximum(ABC):
    """Over the explored part of a graph."""

    def __init__(self, graph: Graph, poll: Callable[[], None]) -> None:
        self.graph, self._poll = graph, poll

    @abstractmethod
    def value(self, node: int, from_below: bool = False, short: bool = False) -> Any:
        """A bound, which is exact at the start unless it is to be `short`."""

    @abstractmethod
    def worth(self, action: int) -> Any:
        """Of a first action."""

    @abstractmethod
    def witness(self) -> Witness: ...

    @abstractmethod
    def _attaining(self) -> tuple[Array, Array]:
        """The edges by which a learner attains the values, and the nodes that have a value."""

    @abstractmethod
    def action(self, node: int) -> int | None:
        """One that attains the node's value, and gets nearer to doing so."""

    @cached_property
    def ranks(self) -> Array:
        return ranks_of(self.graph, self._attaining, self._poll)


class Mean(Maximum):
    """Its witness's run leads to a gain or a prize or, for the examples, is the likeliest."""

    def __init__(
        self, graph: Graph, reward: Reward, upper: bool, every_first: bool, poll: Callable[[], None]
    ) -> None:
        super().__init__(graph, poll)
        self._reward, self._solved = reward, Expectation(graph, reward, upper, every_first, poll)
        self._policy = self._solved.policy

    def value(self, node: int, from_below: bool = False, short: bool = False) -> Any:
        return self._solved.value(node, from_below, short)

    def worth(self, action: int) -> Any:
        return self._solved.worth(action)

    def action(self, node: int) -> int | None:
        return self._policy.get(node)

    def witness(self) -> Witness:
        graph, (gains, prizes) = self.graph, self._reward
        if gains is None:
            path: dict[int, int] = {}
            node = graph.start
            while graph.actions[node] and node not in path:
                move = graph.move(self._policy.get(node, graph.first_action[node]))
                path[node] = graph.first_edge[move.action] + move.weights.index(max(move.weights))
                node = int(graph.target[path[node]])
            return Witness(graph, self._policy, list(path.values()))
        usable = self._edges_of_policy()
        earns = np.array(gains, bool)[graph.event] | prizes[graph.target]
        run = graph.shortest_path(graph.start, earns, usable)
        run = run or graph.shortest_path(graph.start, graph.origin[graph.target] == END, usable)
        return Witness(graph, self._policy, run or [])

    def _edges_of_policy(self) -> Array:
        graph, chosen = self.graph, self.graph.first_action.copy()
        chosen[list(self._policy)] = list(self._policy.values())
        usable: Array = (chosen[graph.node_of] == np.arange(len(graph.edges)))[graph.action_of]
        return usable

    def _attaining(self) -> tuple[Array, Array]:
        valued = np.zeros(self.graph.size, bool)
        valued[[node for node in self._policy if self.value(node, True)]] = True
        return self._edges_of_policy(), valued


class Endless(Mean):
    """The probability of reaching a node from which a learner can keep the run going for ever."""

    def __init__(
        self, graph: Graph, upper: bool, every_first: bool, poll: Callable[[], None]
    ) -> None:
        self.ranks_to_an_end = ranks_of(graph, lambda: (None, graph.actions > 0), poll)
        self._trapped = self.ranks_to_an_end == graph.size
        reward = Reward([0] * len(graph.events), self._trapped)
        super().__init__(graph, reward, upper, every_first, poll)

    def witness(self) -> Witness:
        graph, reaching = self.graph, super().witness()
        if not self.value(graph.start):
            return reaching
        stays = np.logical_and.reduceat(self._trapped[graph.target], graph.first_edge).nonzero()[0]
        trap = dict(zip(graph.node_of[stays[::-1]].tolist(), stays[::-1].tolist(), strict=True))
        trap = {node: action for node, action in trap.items() if self._trapped[node]}
        path = [] if graph.start in trap else list(reaching.path)
        node, left_at = int(graph.target[path[-1]]) if path else graph.start, dict[int, int]()
        while node not in left_at:
            left_at[node] = len(path)
            path.append(int(graph.first_edge[trap[node]]))
            node = int(graph.target[path[-1]])
        start = left_at[node]
        return Witness(graph, {**reaching.policy, **trap}, path[:start], path[start:])


class Total(Maximum):
    """The greatest total of some amounts by event or, for a `peak`, the greatest term."""

    def __init__(
        self, graph: Graph, amounts: Sequence[Fraction | int], peak: bool, poll: Callable[[], None]
    ) -> None:
        super().__init__(graph, poll)
        gains, self._unit = whole(amounts)
        large = graph.has_cycles or max(gains, default=0) * (len(graph.layers) + 1) >> 62
        # A long int cannot be added to infinity, and an mpz can.
        exact = np.array(list(map(mpz, gains)), object) if large else np.array(gains, np.int64)
        self._gains = exact[graph.slots.event]
        self._join, self._peak = np.maximum if peak else np.add, peak
        self._best = best = np.zeros(graph.size, self._gains.dtype)
        self._gaining: int | None = None
        for layer in reversed(graph.layers) if any(gains) else ():
            poll()
            worths = self._join(self._gains.take(layer.slot), best.take(layer.target))
            if not layer.is_cyclic:
                starts = layer.action_starts[layer.node_starts]
                best[layer.nodes] = np.maximum.reduceat(worths, starts)
                continue
            best[layer.nodes] = worths.max()
            inner = np.isin(layer.target, layer.nodes) & (self._gains[layer.slot] > 0)
            if not peak and inner.any():
                best[layer.nodes] = inf
                if self._gaining is None:
                    self._gaining = graph.edges_at(layer.nodes)[inner.argmax()]

    def value(self, node: int, from_below: bool = False, short: bool = False) -> Any:
        return self._rational(self._best[node])

    def worth(self, action: int) -> Any:
        return self._rational(self._worths(self.graph.edges_of(action)).max())

    def action(self, node: int) -> int | None:
        graph = self.graph
        edges, owners = graph.edges_in(actions := np.array(graph.actions_at(node), np.intp))
        attains = self._worths(edges) == self._best[node]
        ranks = np.where(attains, self.ranks[graph.target[edges]], inf)
        return int(actions[owners[ranks.argmin()]]) if len(edges) else None

    def witness(self) -> Witness:
        graph, start = self.graph, self.graph.start
        if self._gaining is not None and self._best[start] == inf:
            node = graph.node_of[graph.action_of[self._gaining]]
            loop = [self._gaining, *graph.path_between(graph.target[self._gaining], node)]
            return self._following(graph.path_between(start, node), loop)
        if self._peak:
            path = graph.shortest_path(start, self._gains[graph.slot] == self._best[start])
        else:
            tight, valued = self._attaining()
            path = graph.shortest_path(start, graph.origin[graph.target] == END, tight)
            path = path or graph.shortest_path(start, ~valued[graph.target], tight)
        return self._following(path or [])

    def _attaining(self) -> tuple[Array, Array]:
        graph, best = self.graph, self._best
        return self._worths(slice(None)) == best[graph.node_of].repeat(graph.edges), best > 0

    def _worths(self, edges: Array | slice) -> Any:
        slot, target = self.graph.slot[edges], self.graph.target[edges]
        return self._join(self._gains.take(slot), self._best.take(target))

    def _following(self, path: Sequence[int], loop: Sequence[int] = ()) -> Witness:
        actions = self.graph.action_of[[*path, *loop]]
        policy = dict(zip(self.graph.node_of[actions].tolist(), actions.tolist(), strict=True))
        return Witness(self.graph, policy, path, loop)

    def _rational(self, value: Any) -> Any:
        return inf if value == inf else mpq(int(value), self._unit)


def ranks_of(
    graph: Graph, wanted: Callable[[], tuple[Any, Array]], poll: Callable[[], None]
) -> Array:
    """For some edges and some nodes: each of the nodes has such an edge to a lower rank or, given
    None, each of its actions has any edge to one. Where that cannot be, its rank is the size."""
    if not graph.has_cycles:
        ranks = np.zeros(graph.size, int)
        for rank, layer in enumerate(reversed(graph.layers), 1):
            ranks[layer.nodes] = rank
        return ranks
    usable, ranked = wanted()
    ranks = np.where(ranked, graph.size, 0)
    nodes = graph.nodes[graph.actions[graph.nodes] > 0]
    join = np.logical_and if usable is None else np.logical_or
    for rank in range(1, graph.size):
        poll()
        nearer = (ranks < rank)[graph.target] & (True if usable is None else usable)
        actions = np.logical_or.reduceat(nearer, graph.first_edge)
        new = nodes[join.reduceat(actions, graph.first_action[nodes]) & (ranks[nodes] > rank)]
        if not len(new):
            break
        ranks[new] = rank
    return ranks


def whole(amounts: Sequence[Fraction | int]) -> tuple[list[int], int]:
    """As integers, and their common denominator."""
    unit = lcm(*{int(amount.denominator) for amount in amounts})
    return [int(amount.numerator) * (unit // int(amount.denominator)) for amount in amounts], unit
