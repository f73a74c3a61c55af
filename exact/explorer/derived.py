"""Graphs made from an explored one, to ask about some of its runs or about a running total."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from teachcert.exact.budget import Budget
from teachcert.exact.explorer.events import Event
from teachcert.exact.explorer.graph import END, Graph, Move
from teachcert.exact.explorer.quantities import Amount, amount_of
from teachcert.reference.arithmetic.numbers import Exact

Memory = TypeVar("Memory", bound=Hashable)


def opening_with(graph: Graph, errors: int) -> Graph:
    """The runs whose first hypothesis has that many errors."""
    moves = [move for move in graph.moves.get(graph.start, ()) if errors in _errors(graph, move)]
    return replace(
        graph,
        size=graph.size + 1,
        start=graph.size,
        moves={**graph.moves, graph.size: moves},
        origin=[*graph.origin, graph.origin[graph.start]],
    )


def with_total(
    graph: Graph, amount: Amount, exceeds: Callable[[Exact], bool], budget: Budget
) -> tuple[Graph, set[int]]:
    """The graph that also counts an amount, and its nodes at which the total has just exceeded."""
    amounts = [amount_of(event, amount) for event in graph.events]
    product, memories = _product(
        graph,
        Fraction(0),
        lambda total, event: total + amounts[event],
        lambda total, moves: () if exceeds(total) else moves,
        budget,
    )
    return product, {node for node, total in enumerate(memories) if exceeds(total)}


def with_wrong_answers_capped(graph: Graph, cap: int, budget: Budget) -> Graph:
    """The runs in which the learner gives at most `cap` answers that have errors."""

    def is_wrong(event: Event) -> bool:
        return event.asked and event.answer is not None and event.answer.errors > 0

    wrong = list(map(is_wrong, graph.events))

    def allowed(count: int, moves: Sequence[Move]) -> Sequence[Move]:
        return [move for move in moves if count < cap or not wrong[move.events[0]]]

    return _product(graph, 0, lambda count, event: count + wrong[event], allowed, budget)[0]


def _errors(graph: Graph, move: Move) -> set[int]:
    answers = (graph.events[event].answer for event in move.events)
    return {answer.errors for answer in answers if answer}


def _product(
    graph: Graph,
    initial: Memory,
    update: Callable[[Memory, int], Memory],
    allowed: Callable[[Memory, Sequence[Move]], Sequence[Move]],
    budget: Budget,
) -> tuple[Graph, list[Memory]]:
    pairs = [(END, initial), (graph.start, initial)]
    numbers = {pair: number for number, pair in enumerate(pairs)}

    def number_of(pair: tuple[int, Memory]) -> int:
        if pair not in numbers:
            numbers[pair] = len(pairs)
            pairs.append(pair)
            budget.count(len(pairs) // 10)
        return numbers[pair]

    moves: dict[int, Sequence[Move]] = {}
    for number, (node, memory) in enumerate(pairs):
        budget.poll()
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
    return Graph(len(pairs), 1, moves, graph.events, origin), [memory for _, memory in pairs]
