"""An explored game as a Markov decision process on flat arrays: nodes, actions and edges."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import lcm
from typing import NamedTuple

import numpy as np

from teachcert.exact.budget import Budget
from teachcert.exact.explorer.arrays import Array, Numbering, joined, offsets, ranges
from teachcert.exact.explorer.plans import Plans, Slots
from teachcert.exact.explorer.positions import END, START

MAX_ACTIONS = 1 << 17


class Move(NamedTuple):
    """An action, exactly. Edge i has the probability weights[i] / total."""

    action: int
    total: int
    weights: Sequence[int]
    events: Sequence[int]
    targets: Sequence[int]
    examples: int
    """The mean of new examples, over the same total."""


class Layer(NamedTuple):
    """Nodes that lead only to later layers or, if it `is_cyclic`, to each other as well."""

    nodes: Array
    actions: Array
    node_starts: Array
    """Among the layer's actions."""
    action_starts: Array
    """Among its edges."""
    target: Array
    slot: Array
    is_cyclic: bool


class Expanded(NamedTuple):
    """Some nodes, their actions and those actions' edges, each in the order of the one before."""

    nodes: Array
    actions: Array
    """How many each node has."""
    edges: Array
    """How many each action has."""
    target: Array
    slot: Array


class Graph:
    def __init__(self, size: int, expanded: Expanded, slots: Slots, plans: Plans) -> None:
        self.size, self.start, self._expanded = size, START, expanded
        self.nodes, actions, self.edges, self.target, self.slot = expanded
        self.slots, self.plans, self.events = slots, plans, list(plans.events)
        self.first_action, self.actions = np.zeros((2, size), np.intp)
        self.first_action[self.nodes], self.actions[self.nodes] = offsets(actions), actions
        self.first_edge = offsets(self.edges)
        self.origin: Array = np.arange(size)
        """For each node, the position that it is, or is a copy of."""
        self.memory: Array = np.zeros((size, 0), np.intp)
        """In a product, each node's count of wrong answers, and its total in units of 1 / unit."""
        self.unit, self.passed = 1, np.zeros(size, bool)
        """Whether a node's total is enough."""

    @cached_property
    def unexplored(self) -> Array:
        left: Array = self.origin != END
        left[self.nodes] = False
        return left

    @cached_property
    def node_of(self) -> Array:
        """For each action."""
        return self.nodes.repeat(self._expanded.actions)

    @cached_property
    def action_of(self) -> Array:
        """For each edge."""
        return np.arange(len(self.edges), dtype=np.int32).repeat(self.edges)

    @cached_property
    def event(self) -> Array:
        """For each edge."""
        return self.slots.event.take(self.slot)

    def actions_at(self, node: int) -> range:
        return range(self.first_action[node], self.first_action[node] + self.actions[node])

    def edges_of(self, action: int) -> slice:
        return slice(self.first_edge[action], self.first_edge[action] + self.edges[action])

    def plans_of(self, action: int) -> list[int]:
        """One for each of its offers."""
        return list(dict.fromkeys(self.slots.plan[self.slot[self.edges_of(action)]].tolist()))

    def move(self, action: int, upper: bool = False) -> Move:
        """An irrational probability is taken at one end."""
        edges, parts = self.edges_of(action), list(map(self.plans.weights, self.plans_of(action)))
        total, weights, examples = lcm(*{part.total for part in parts}), list[int](), 0
        for part in parts:
            own, factor = part.high if upper else part.low, total // part.total
            weights += own if factor == 1 else [factor * weight for weight in own]
            examples += factor * part.examples[upper]
        events = self.slots.event[self.slot[edges]].tolist()
        return Move(action, total, weights, events, self.target[edges].tolist(), examples)

    def opening_actions(self, errors: int | None) -> list[int]:
        """The first actions that can offer a hypothesis with that many errors, or with any."""

        def can(action: int) -> bool:
            offers = map(self.plans.offer, self.plans_of(action))
            sets = self.plans.positions.game.task.errors
            return any(o.offered and max(len(sets[h]) for h in o.offered) == errors for o in offers)

        return [action for action in self.actions_at(START) if errors is None or can(action)]

    def opening_with(self, errors: int | None) -> "Graph":
        """With a new start, whose first hypothesis has that many errors."""
        first = np.array(self.opening_actions(errors), np.intp)
        edges = self.edges_in(first)[0]
        node, count = np.array([self.size]), np.array([len(first)])
        start = Expanded(node, count, self.edges[first], self.target[edges], self.slot[edges])
        graph = Graph(self.size + 1, joined([self._expanded, start]), self.slots, self.plans)
        graph.start, graph.origin = self.size, np.append(self.origin, self.origin[START])
        graph.passed[:-1] = self.passed
        return graph

    @cached_property
    def layers(self) -> list[Layer]:
        """All nodes that have actions, each before all that it leads to."""
        waiting = np.bincount(self.target, minlength=self.size)
        acting, layers = self.actions > 0, []
        ready = ((waiting == 0) & acting).nonzero()[0]
        while len(ready):
            freed = []
            for layer in self._layers(ready):
                layers.append(layer)
                np.subtract.at(waiting, layer.target, 1)
                freed.append(np.unique(layer.target[waiting[layer.target] == 0]))
            ready = np.concatenate(freed)
            ready = ready[acting[ready]]
        behind_cycles = ((waiting > 0) & acting).nonzero()[0]
        targets = (self.target[self.edges_at(node)].tolist() for node in behind_cycles[:, None])
        successors = dict(zip(behind_cycles.tolist(), map(set, targets), strict=True))
        for parts in generations(successors):
            plain = [part[0] for part in parts if successors[part[0]].isdisjoint(part)]
            layers += self._layers(np.array(plain)) if plain else []
            cyclic = (part for part in parts if not successors[part[0]].isdisjoint(part))
            layers += [self._layer(np.array(part), True) for part in cyclic]
        return layers

    @cached_property
    def has_cycles(self) -> bool:
        return any(layer.is_cyclic for layer in self.layers)

    def shortest_path(
        self, start: int, goal: Array, usable: Array | None = None
    ) -> list[int] | None:
        """The fewest edges from `start`, of which the last is a goal. Both are masks on edges."""
        reached_by, level = np.full(self.size, -1), np.array([start])
        reached_by[start] = len(self.target)
        while len(level):
            edges = self.edges_at(level)
            edges = edges if usable is None else edges[usable[edges]]
            if len(goals := edges[goal[edges]]):
                path = [int(goals[0])]
                while (node := self.node_of[self.action_of[path[-1]]]) != start:
                    path.append(int(reached_by[node]))
                return path[::-1]
            edges = edges[reached_by[self.target[edges]] < 0]
            edges = edges[np.sort(np.unique(self.target[edges], return_index=True)[1])]
            reached_by[level := self.target[edges]] = edges
        return None

    def path_between(self, start: int, end: int) -> list[int]:
        return (start != end and self.shortest_path(start, self.target == end)) or []

    def product(self, cap: int | None, gains: Array | None, enough: int, budget: Budget) -> "Graph":
        """The graph that remembers a run's wrong answers, of which it allows only `cap`, and its
        total of `gains` by event. A node whose total is `enough` has no actions."""
        wrong = np.array([bool(e.asked and e.answer and e.answer.errors) for e in self.events], int)
        wrong, counts = (wrong * 0, 1) if cap is None else (wrong, cap + 1)
        kind = np.int64 if 2 * enough * counts * self.size < 1 << 62 else object
        gains = (wrong * 0 if gains is None else np.minimum(gains, enough)).astype(kind)
        numbering, found = Numbering(), []
        level = np.array([END, START], kind)
        keys, numbers = [level], numbering.of(level.tolist())[0]
        while len(level):
            budget.poll()
            budget.count(len(numbering.numbers) // 10)
            nodes = (level % self.size).astype(np.intp)
            actions, owners = self.actions_in(nodes)
            memory, is_wrong = (
                level[owners] // self.size,
                wrong[self.event[self.first_edge[actions]]],
            )
            allowed = (memory % counts + is_wrong < counts) & (memory // counts < enough)
            actions, memory = actions[allowed], (memory + is_wrong)[allowed]
            edges, of = self.edges_in(actions)
            after = memory[of] + gains[self.event[edges]] * counts
            reached = after * self.size + self.target[edges]
            targets, new = numbering.of(reached.tolist())
            known = ~self.unexplored[nodes]
            sizes = np.bincount(owners[allowed], minlength=len(nodes))[known], self.edges[actions]
            found.append(Expanded(numbers[known], *sizes, targets, self.slot[edges]))
            keys.append(level := reached[new])
            numbers = targets[new]
        pairs = np.concatenate(keys)
        graph = Graph(len(pairs), joined(found), self.slots, self.plans)
        graph.origin, memory = (pairs % self.size).astype(np.intp), pairs // self.size
        graph.memory = np.column_stack([memory % counts, memory // counts])
        graph.passed = memory // counts >= enough
        return graph

    def actions_in(self, nodes: Array) -> tuple[Array, Array]:
        """Their actions, and for each the place of its node among them."""
        return ranges(self.first_action[nodes], self.actions[nodes])

    def edges_in(self, actions: Array) -> tuple[Array, Array]:
        return ranges(self.first_edge[actions], self.edges[actions])

    def edges_at(self, nodes: Array) -> Array:
        return self.edges_in(self.actions_in(nodes)[0])[0]

    def _layer(self, nodes: Array, is_cyclic: bool = False) -> Layer:
        edges = self.edges_in(actions := self.actions_in(nodes)[0])[0]
        starts = offsets(self.actions[nodes]), offsets(self.edges[actions])
        return Layer(nodes, actions, *starts, self.target[edges], self.slot[edges], is_cyclic)

    def _layers(self, nodes: Array) -> list[Layer]:
        """Several, if one would make the arrays of a pass too large."""
        parts = min(len(nodes), 1 + int(self.actions[nodes].sum()) // MAX_ACTIONS)
        return [self._layer(nodes[part::parts]) for part in range(parts)]


def generations(successors: Mapping[int, set[int]]) -> list[list[list[int]]]:
    """The strong components of these nodes, in generations that lead only to later ones."""
    if not successors:
        return []
    import networkx as nx

    digraph: nx.DiGraph[int] = nx.DiGraph()
    digraph.add_nodes_from(successors)
    digraph.add_edges_from((u, v) for u in successors for v in successors[u] if v in successors)
    condensed = nx.condensation(digraph)
    return [
        [sorted(condensed.nodes[part]["members"]) for part in generation]
        for generation in nx.topological_generations(condensed)
    ]
