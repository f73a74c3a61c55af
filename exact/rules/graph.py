"""The game as a Markov decision process, and each quantity as a goal on it."""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from math import lcm
from typing import Literal, NamedTuple, TypeVar

from teachcert.exact.budget import Budget
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.quantities import (
    Cut,
    ExpectedExamples,
    Most,
    Peak,
    Probability,
    Quantity,
    Tail,
    amount_of,
)

END, START = 0, 1
"""Every finished run arrives at the first."""


class Move(NamedTuple):
    """A choice of the learner's. Edge i has a positive probability, which lies from
    weights[i] / total to most[i] / total. The two differ only after an irrational coin."""

    choice: int
    """Its place among the arena's choices."""
    total: int
    weights: Sequence[int]
    most: Sequence[int]
    events: Sequence[int]
    targets: Sequence[int]


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered below `size`. One that is not in `moves` was left unexplored."""

    size: int
    moves: Mapping[int, Sequence[Move]]
    events: Sequence[Event]
    origin: Sequence[int]
    """For each node, the number of the position that it is, or is a copy of."""

    def opening_moves(self, errors: int | None) -> list[Move]:
        """The first moves that can offer a hypothesis with that many errors, or with any."""

        def can(move: Move) -> bool:
            answers = (self.events[event].answer for event in move.events)
            return errors is None or any(one and one.errors == errors for one in answers)

        return list(filter(can, self.moves.get(START, ())))


Node = TypeVar("Node", bound=Graph)
Memory = TypeVar("Memory", bound=Hashable)


class Goal(NamedTuple):
    """What a run earns: `gains[event] / unit` on each edge, and 1 at a node of `prizes`."""

    kind: Literal["mean", "total", "peak", "endless"]
    """The learner wants the most of its mean, of its total or of its largest term on some run, or
    the likeliest run with no end."""
    graph: Graph
    gains: Sequence[int]
    unit: int = 1
    prizes: Set[int] = frozenset()


def goal_of(graph: Graph, quantity: Quantity, k: int, budget: Budget) -> Goal:
    """The goal whose greatest value is that of the quantity, whatever its opening."""
    events, nothing = graph.events, [0] * len(graph.events)
    match quantity:
        case Probability("endless"):
            return Goal("endless", graph, nothing)
        case Probability():
            return Goal("mean", graph, [int(quantity.happens(event, k)) for event in events])
        case ExpectedExamples():
            return Goal("mean", graph, [event.new for event in events])
        case Cut():
            return Goal("mean", graph, nothing, prizes=set(range(graph.size)) - graph.moves.keys())
        case Most(amount):
            return Goal("total", graph, *_whole([amount_of(event, amount) for event in events]))
        case Peak(measure):
            return Goal("peak", graph, *_whole([max(0, amount_of(e, measure)) for e in events]))
        case Tail(amount):
            return with_total(graph, [amount_of(e, amount) for e in events], quantity, budget)


def with_total(graph: Graph, amounts: Sequence[Fraction | int], tail: Tail, budget: Budget) -> Goal:
    """The graph that also counts a total. Its prizes are where that has just passed a threshold."""
    gains, unit = _whole(amounts)
    above = tail.above * unit
    least = -(-above // 1) if tail.or_equal else above // 1 + 1
    product, totals = _product(
        graph,
        0,
        lambda total, event: total + gains[event],
        lambda total, moves: () if total >= least else moves,
        budget,
    )
    prizes = {node for node, total in enumerate(totals) if node and total >= least}
    return Goal("mean", product, [0] * len(gains), prizes=prizes)


def with_wrong_answers_capped(graph: Node, cap: int, budget: Budget) -> Node:
    """The runs in which the learner gives at most `cap` answers that have errors."""
    wrong = [e.asked and e.answer is not None and e.answer.errors > 0 for e in graph.events]

    def allowed(count: int, moves: Sequence[Move]) -> Sequence[Move]:
        return [move for move in moves if count < cap or not wrong[move.events[0]]]

    return _product(graph, 0, lambda count, event: count + wrong[event], allowed, budget)[0]


def _whole(amounts: Sequence[Fraction | int]) -> tuple[list[int], int]:
    unit = lcm(*{int(amount.denominator) for amount in amounts})
    return [int(amount.numerator) * (unit // int(amount.denominator)) for amount in amounts], unit


def _product(
    graph: Node,
    initial: Memory,
    update: Callable[[Memory, int], Memory],
    allowed: Callable[[Memory, Sequence[Move]], Sequence[Move]],
    budget: Budget,
) -> tuple[Node, list[Memory]]:
    """Nodes are pairs of a node and a memory, numbered breadth first."""
    pairs = [(END, initial), (START, initial)]
    numbers = {pair: number for number, pair in enumerate(pairs)}

    def number_of(pair: tuple[int, Memory]) -> int:
        if pair not in numbers:
            numbers[pair] = len(pairs)
            pairs.append(pair)
        return numbers[pair]

    moves: dict[int, Sequence[Move]] = {}
    for number, (node, memory) in enumerate(pairs):
        budget.poll()
        budget.count(len(pairs) // 10)
        if node in graph.moves:
            moves[number] = [
                move._replace(
                    targets=[
                        number_of((target, update(memory, event)))
                        for event, target in zip(move.events, move.targets, strict=True)
                    ]
                )
                for move in allowed(memory, graph.moves[node])
            ]
    origin = [graph.origin[node] for node, _ in pairs]
    product = replace(graph, size=len(pairs), moves=moves, origin=origin)
    return product, [memory for _, memory in pairs]
