"""Rounding a proof's values up, since exact probabilities run to thousands of digits."""

from collections.abc import Callable
from typing import cast

from teachcert.exact.explorer.graph import Graph
from teachcert.exact.kernel import Numbers, worth_of
from teachcert.exact.rules.graph import START, Goal

BITS = 32
"""Of the first position's value. It grows by about one unit for each round of the longest run."""
PASSES = 64


def shortened(goal: Goal, numbers: Numbers, poll: Callable[[], None]) -> Numbers:
    """Numbers that still bound a mean from above, or the same ones if they are short already."""
    if goal.kind != "mean":
        return numbers
    graph, exact = cast(Graph, goal.graph), numbers.values
    scale = 1 << BITS + max(0, numbers.scale.bit_length() - exact[START].bit_length())
    if scale >= numbers.scale:
        return numbers
    values = [int(-(-value * scale // numbers.scale)) for value in exact]
    worth = worth_of(goal, short := Numbers(values, scale), from_below=False)

    def raised(node: int) -> bool:
        poll()
        before, worths = values[node], map(worth, graph.moves.get(node, ()))
        values[node] = max([before, *(int(-(-top // bottom)) for top, bottom in worths)])
        return values[node] > before

    for part in graph.components:
        if not isinstance(part, frozenset):
            raised(part)
        elif all(sum(map(raised, part)) for _ in range(PASSES)):  # the loop does not settle
            return numbers
    return short
