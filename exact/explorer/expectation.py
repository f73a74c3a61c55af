"""The greatest expected reward over all learners, exactly. Probabilities are a special case."""

from collections import Counter
from collections.abc import Callable, Sequence, Set
from operator import mul
from typing import Any

from gmpy2 import gcd, lcm, mpq, mpz

from teachcert.exact.explorer.graph import Graph
from teachcert.exact.explorer.loops import best_in_component
from teachcert.exact.kernel import Numbers
from teachcert.exact.rules.graph import Move

Policy = dict[int, Move]

LONG_BITS = 1 << 14
"""From this length of the values on, a single node can take long."""


def greatest_expectation(
    graph: Graph, rewards: Sequence[int], prizes: Set[int], poll: Callable[[], None]
) -> tuple[Numbers, Policy]:
    """The value of each node, and a move that attains it.

    An edge earns the reward of its event. A node in `prizes` pays 1 and ends the run. No
    reward is negative, and none lies on a cycle.
    """
    values = _Scaled(graph.size)
    policy: Policy = {}
    reward = rewards.__getitem__
    for part in graph.components:
        poll()
        if isinstance(part, frozenset):
            _solve_cycles(graph, part, reward, prizes, values, policy, poll)
        elif part in prizes:
            values.of[part] = values.scale
        elif moves := graph.moves.get(part):
            results = values.of_moves(moves, reward, poll)
            values.of[part] = best = max(results)
            policy[part] = moves[results.index(best)]
    return Numbers(values.of, values.scale), policy


class _Scaled:
    """Values as integers over one denominator, which grows on demand. That spares every gcd."""

    def __init__(self, size: int) -> None:
        self.of: list[Any] = [mpz(0)] * size
        self.scale = mpz(1)
        self._grown: Counter[int] = Counter()
        self._earned: dict[int, Any] = {}

    def of_moves(
        self, moves: Sequence[Move], reward: Callable[[int], int], poll: Callable[[], None]
    ) -> list[Any]:
        results: list[Any] = []
        value = self.of.__getitem__
        for _, total, weights, _, events, targets in moves:
            if self.scale.bit_length() > LONG_BITS:
                poll()
            worth = sum(map(mul, weights, map(value, targets)))
            if earned := self._earned.get(id(events)):
                worth += earned * self.scale
            elif earned is None:  # moves that share their events share their weights too
                self._earned[id(events)] = earned = sum(map(mul, weights, map(reward, events)))
                worth += earned * self.scale
            result, rest = divmod(worth, total)
            if rest:
                factor = self.grow(total // gcd(rest, total))
                results = [earlier * factor for earlier in results]
                result = result * factor + rest * factor // total
            results.append(result)
        return results

    def grow(self, factor: Any) -> Any:
        # A factor that keeps being needed comes in doubling powers, so a long chain stays linear.
        self._grown[factor] += 1
        factor **= 1 << max(0, self._grown[factor] - 8)
        self.scale *= factor
        self.of[:] = [value and value * factor for value in self.of]
        return factor


def _solve_cycles(
    graph: Graph,
    part: frozenset[int],
    reward: Callable[[int], int],
    prizes: Set[int],
    values: _Scaled,
    policy: Policy,
    poll: Callable[[], None],
) -> None:
    inside = part.difference(prizes)
    for node in part - inside:
        values.of[node] = values.scale

    def leaving(move: Move) -> Any:
        edges = zip(move.weights, move.events, move.targets, strict=True)
        gains = (w * (reward(e) * values.scale + values.of[t]) for w, e, t in edges)
        return mpq(sum(gains), move.total)  # the values inside are still 0

    solved, chosen = best_in_component({u: graph.moves[u] for u in inside}, leaving, poll)
    policy.update(chosen)
    if (factor := lcm(1, *(value.denominator for value in solved.values()))) > 1:
        factor = values.grow(factor)
    for node, value in solved.items():
        values.of[node] = mpz(value * factor)
