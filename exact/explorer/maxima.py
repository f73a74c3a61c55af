"""The worst value of a goal at each node, with a learner and a run that show it."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from math import inf
from operator import add
from typing import Any, cast

from teachcert.exact.budget import Budget
from teachcert.exact.explorer.expectation import Policy, greatest_expectation
from teachcert.exact.explorer.graph import Edge, Graph, shortest_path
from teachcert.exact.explorer.loops import traps
from teachcert.exact.kernel import Numbers
from teachcert.exact.rules.graph import END, Goal


@dataclass(frozen=True)
class Witness:
    """A learner that attains a value, and one of its runs. Where it has no move, any will do."""

    graph: Graph
    policy: Policy
    path: Sequence[Edge]
    loop: Sequence[Edge] = ()
    """A cycle that starts where the path ends."""


Maximum = tuple[Numbers, Callable[[], Witness]]


def maximum(goal: Goal, budget: Budget, likeliest: bool = False) -> Maximum:
    """Over the explored part of the goal's graph. The witness is made when asked for.

    Its run leads to a gain or a prize or, for a mean of examples, is the `likeliest`.
    """
    graph = cast(Graph, goal.graph)
    if goal.kind == "endless":
        return _endless(graph, budget)
    if goal.kind != "mean":
        return _most(graph, goal.gains, goal.kind == "peak", budget)
    return _mean(graph, goal.gains, goal.prizes, budget, likeliest)


def _mean(
    graph: Graph, gains: Sequence[int], prizes: Set[int], budget: Budget, likeliest: bool = False
) -> Maximum:
    numbers, policy = Numbers([0] * graph.size, 1), Policy()
    if prizes or any(gains):
        numbers, policy = greatest_expectation(graph, gains, prizes, budget.poll)

    def to_a_gain() -> Witness:
        def is_goal(edge: Edge) -> bool:
            return bool(gains[edge.event]) or edge.target in prizes

        return Witness(graph, policy, _run_under(graph, policy, is_goal))

    def by_likeliest_replies() -> Witness:
        path: dict[int, Edge] = {}
        node = graph.start
        while graph.moves.get(node) and node not in path:
            move = policy.get(node, graph.moves[node][0])
            path[node] = Edge(node, move, move.weights.index(max(move.weights)))
            node = path[node].target
        return Witness(graph, policy, list(path.values()))

    return numbers, by_likeliest_replies if likeliest else to_a_gain


def _endless(graph: Graph, budget: Budget) -> Maximum:
    trapped = traps(graph, budget.poll)
    numbers, witness = _mean(graph, [0] * len(graph.events), trapped.keys(), budget)

    def lasso() -> Witness:
        reaching = witness()
        path = [] if graph.start in trapped else list(reaching.path)
        node = path[-1].target if path else graph.start
        left_at: dict[int, int] = {}
        while node not in left_at:
            left_at[node] = len(path)
            path.append(Edge(node, trapped[node], 0))
            node = path[-1].target
        start = left_at[node]
        return Witness(graph, reaching.policy | trapped, path[:start], path[start:])

    return numbers, lasso if numbers.values[graph.start] else witness


def _most(graph: Graph, gains: Sequence[int], peak: bool, budget: Budget) -> Maximum:
    """The greatest total, or the greatest term."""
    best: list[Any] = [0] * graph.size
    gain, value, join = gains.__getitem__, best.__getitem__, max if peak else add
    gaining: Edge | None = None
    for part in graph.components if any(gains) else ():
        if not isinstance(part, frozenset):
            events, targets = graph.steps[part]
            best[part] = max(map(join, map(gain, events), map(value, targets)), default=0)
            continue
        budget.poll()
        edges = [edge for node in part for edge in graph.edges(node)]
        most = max(join(gain(edge.event), best[edge.target]) for edge in edges)
        if not peak and (inner := [e for e in edges if e.target in part and gain(e.event)]):
            most, gaining = inf, gaining or inner[0]
        for node in part:
            best[node] = most
    budget.poll()

    def tight(node: int) -> Iterator[Edge]:
        return (e for e in graph.edges(node) if gain(e.event) + best[e.target] == best[node])

    def witness() -> Witness:
        start, value = graph.start, best[graph.start]
        if gaining:
            return _lasso_through(graph, gaining)
        if peak:
            path = shortest_path(start, graph.edges, lambda edge: gain(edge.event) == value)
        else:
            path = shortest_path(start, tight, lambda edge: graph.origin[edge.target] == END)
            path = path or shortest_path(start, tight, lambda edge: not best[edge.target])
        return _following(graph, path or [])

    return Numbers(best, 1), witness


def _run_under(graph: Graph, policy: Policy, is_goal: Callable[[Edge], bool]) -> list[Edge]:
    """The shortest run of a learner to a goal or, if there is none, to the end."""

    def edges(node: int) -> Iterator[Edge]:
        return graph.edges(
            node, [policy[node]] if node in policy else graph.moves.get(node, ())[:1]
        )

    path = shortest_path(graph.start, edges, is_goal)
    return path or shortest_path(graph.start, edges, lambda e: graph.origin[e.target] == END) or []


def _lasso_through(graph: Graph, gaining: Edge) -> Witness:
    def between(start: int, end: int) -> list[Edge]:
        if start == end:
            return []
        return shortest_path(start, graph.edges, lambda edge: edge.target == end) or []

    loop = [gaining, *between(gaining.target, gaining.node)]
    return _following(graph, between(graph.start, gaining.node), loop)


def _following(graph: Graph, path: Sequence[Edge], loop: Sequence[Edge] = ()) -> Witness:
    return Witness(graph, {edge.node: edge.move for edge in (*path, *loop)}, path, loop)
