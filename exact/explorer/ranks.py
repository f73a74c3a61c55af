"""Ranks for the kernel, which show that a run can always get nearer to an end."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from teachcert.exact.explorer.graph import Graph
from teachcert.exact.kernel import Numbers, worth_of
from teachcert.exact.rules.graph import Goal, Move


def ranks_to_an_end(graph: Graph, numbers: Numbers) -> list[int]:
    """Every answer has a branch to a lower rank, unless the position is given up as endless."""
    if not any(isinstance(part, frozenset) for part in graph.components):
        return _numbered(graph.size, graph.components)  # type: ignore[arg-type]
    moves = {u: ms for u, ms in graph.moves.items() if numbers.values[u] < numbers.scale}
    needs = {node: [move.targets for move in some] for node, some in moves.items()}
    return _attractor(graph.size, needs)


def ranks_of_a_witness(goal: Goal, numbers: Numbers) -> list[int]:
    """Some answer earns the position's value and has a branch to a lower rank."""
    values, scale, _ = numbers
    worth: Callable[[Move], tuple[int, int]] = worth_of(goal, numbers, from_below=True)

    def onward(node: int, move: Move) -> Iterable[int]:
        if goal.kind == "total":
            edges = zip(move.events, move.targets, strict=True)
            return (t for e, t in edges if goal.gains[e] * scale + values[t] >= values[node])
        top, bottom = worth(move)
        return move.targets if top >= values[node] * bottom else ()

    needs = {
        node: [[target for move in moves for target in onward(node, move)]]
        for node, moves in goal.graph.moves.items()
        if values[node] and node not in goal.prizes
    }
    return _attractor(goal.graph.size, needs)


def _attractor(size: int, needs: Mapping[int, Sequence[Sequence[int]]]) -> list[int]:
    """A node comes once a member of each of its lists has."""
    waiting = {node: set(range(len(lists))) for node, lists in needs.items()}
    users = defaultdict(list)
    for node, lists in needs.items():
        for number, targets in enumerate(lists):
            for target in set(targets):
                users[target].append((node, number))
    order = [node for node in range(size) if not waiting.get(node)]
    for done in order:  # grows meanwhile
        for node, number in users[done]:
            if number in waiting[node]:
                waiting[node].remove(number)
                if not waiting[node]:
                    order.append(node)
    return _numbered(size, order)


def _numbered(size: int, order: Iterable[int]) -> list[int]:
    ranks = [size] * size
    for rank, node in enumerate(order):
        ranks[node] = rank
    return ranks
