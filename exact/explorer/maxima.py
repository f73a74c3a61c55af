"""The worst value of each kind of quantity on a graph, with a learner and a run that show it."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from math import inf, lcm
from operator import add

from teachcert.exact.budget import Budget
from teachcert.exact.explorer.derived import opening_with, with_total
from teachcert.exact.explorer.expectation import Policy, greatest_expectation
from teachcert.exact.explorer.graph import END, Edge, Graph, shortest_path
from teachcert.exact.explorer.loops import traps
from teachcert.exact.explorer.quantities import (
    Amount,
    ExpectedExamples,
    Most,
    Peak,
    Probability,
    Quantity,
    Tail,
    amount_of,
)

Value = Fraction | float
"""The only float is infinity."""


@dataclass(frozen=True)
class Witness:
    """A learner that attains a value, and one of its runs. Where it has no move, any will do."""

    graph: Graph
    policy: Policy
    path: Sequence[Edge]
    loop: Sequence[Edge] = ()
    """A cycle that starts where the path ends."""


Maximum = tuple[Value, Callable[[], Witness]]


def maximum(graph: Graph, quantity: Quantity, k: int, budget: Budget) -> Maximum:
    """The worst value over the explored part of a graph. The witness is made when asked for."""
    if quantity.opening is not None:
        graph = opening_with(graph, quantity.opening)
    events = graph.events
    match quantity:
        case Probability("endless"):
            return _endless(graph, budget)
        case Probability():
            return _chance(graph, [int(quantity.happens(e, k)) for e in events], set(), budget)
        case Tail() if quantity.exceeded_by(0):
            return _chance(graph, [0] * len(events), {graph.start}, budget)
        case Tail("examples"):
            over = quantity.exceeded_by
            crossings = [int(over(e.sent_after) and not over(e.sent_before)) for e in events]
            return _chance(graph, crossings, set(), budget)
        case Tail(amount):
            if not quantity.exceeded_by(_most(graph, amount, budget)[0]):  # type: ignore[arg-type]
                return _chance(graph, [0] * len(events), set(), budget)
            graph, exceeded = with_total(graph, amount, quantity.exceeded_by, budget)
            return _chance(graph, [0] * len(events), exceeded, budget)
        case ExpectedExamples():
            return _mean(graph, budget)
        case Most(amount):
            return _most(graph, amount, budget)
        case Peak():
            return _peak(graph, quantity)


def _chance(graph: Graph, hits: Sequence[int], goals: Set[int], budget: Budget) -> Maximum:
    value, policy = Fraction(0), Policy()
    if goals or any(hits):
        value, policy = greatest_expectation(graph, hits, dict.fromkeys(goals, 1), budget.poll)

    def witness() -> Witness:
        def is_goal(edge: Edge) -> bool:
            return bool(hits[edge.event]) or edge.target in goals

        return Witness(graph, policy, _run_under(graph, policy, is_goal))

    return value, witness


def _endless(graph: Graph, budget: Budget) -> Maximum:
    trapped = traps(graph, budget.poll)
    value, witness = _chance(graph, [0] * len(graph.events), trapped.keys(), budget)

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

    return value, lasso if value else witness


def _mean(graph: Graph, budget: Budget) -> Maximum:
    new = [event.sent_after - event.sent_before for event in graph.events]
    value, policy = greatest_expectation(graph, new, {}, budget.poll)

    def witness() -> Witness:
        path: dict[int, Edge] = {}
        node = graph.start
        while node in policy and node not in path:  # by the likeliest reply at each step
            weights = policy[node].weights
            path[node] = Edge(node, policy[node], weights.index(max(weights)))
            node = path[node].target
        return Witness(graph, policy, list(path.values()))

    return value, witness


def _most(graph: Graph, amount: Amount, budget: Budget) -> Maximum:
    amounts = [amount_of(event, amount) for event in graph.events]
    scale = lcm(*{a.denominator for a in amounts})
    gain = [a.numerator * (scale // a.denominator) for a in amounts].__getitem__
    best = [0] * graph.size
    for part in graph.components:
        budget.poll()
        nodes = part if isinstance(part, frozenset) else (part,)
        most = 0
        for node in nodes:
            for move in graph.moves.get(node, ()):
                onward = map(best.__getitem__, move.targets)
                most = max(most, *map(add, map(gain, move.events), onward))
        if isinstance(part, frozenset):
            inner = (edge for node in part for edge in graph.edges(node) if edge.target in part)
            if gaining := next((edge for edge in inner if gain(edge.event)), None):
                return inf, lambda: _lasso_through(graph, gaining)
        for node in nodes:
            best[node] = most

    def tight(node: int) -> Iterator[Edge]:
        return (e for e in graph.edges(node) if gain(e.event) + best[e.target] == best[node])

    def witness() -> Witness:
        path = shortest_path(graph.start, tight, lambda edge: edge.target == END)
        path = path or shortest_path(graph.start, tight, lambda edge: not best[edge.target])
        return _following(graph, path or [])

    return Fraction(best[graph.start], scale), witness


def _peak(graph: Graph, quantity: Peak) -> Maximum:
    measures = {event: quantity.measure.of(graph.events[event]) for event in graph.used_events}
    value = max((measure for measure in measures.values() if measure is not None), default=0)

    def witness() -> Witness:
        path = shortest_path(graph.start, graph.edges, lambda edge: measures[edge.event] == value)
        return _following(graph, path or [])

    return Fraction(value), witness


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
