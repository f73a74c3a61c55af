"""The greatest mean over all learners, exactly. A probability is a special case.

A first pass in floats bounds every action's worth from above. Exact arithmetic is then spent, from
the start down, only on the actions that come near the best. Each action that was passed over must
lie below the exact value of its node, or more are taken. Values often lie nearer to a whole number
than floats can show, so a second look measures those actions from that number.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import gcd, lcm, mpq, mpz

from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.arrays import Array, offsets
from teachcert.exact.explorer.blocks import TINY
from teachcert.exact.explorer.graph import Graph, Move
from teachcert.exact.explorer.loops import best_in_component

SLACK = 2.0**-36
"""Each float is raised by this share. That covers the roundings in a probability, and those that
set apart two positions which are each other's image."""
MANY = 64
"""So many actions in a layer are worth a second look."""
MARGINS = 2.0**-26, 2.0**-10, 1.0
"""How near to the best an action must come, on each try."""


class Reward(NamedTuple):
    """None of it is negative, and none lies on a cycle."""

    gains: Sequence[int] | None
    """By event. None for the new examples."""
    prizes: Array
    """The nodes that pay 1 and end the run, as a mask."""


class Expectation:
    """With `every_first`, each first action has its exact worth."""

    def __init__(
        self, graph: Graph, reward: Reward, upper: bool, every_first: bool, poll: Callable[[], None]
    ) -> None:
        self._graph, self._reward, self._upper, self._poll = graph, reward, upper, poll
        self.policy: dict[int, int] = {}
        self.floats: Array | None = None
        """Never below the values, and no action is worth more than its node by them."""
        self._values = _Scaled(reward.prizes)
        if not (reward.gains is None or any(reward.gains) or reward.prizes.any()):
            return
        if graph.has_cycles:
            if upper and not graph.plans.is_exact:
                raise LimitReached("a loop has an irrational probability")
            self._solve(np.ones(len(graph.edges), bool))
            return
        self.floats, self.worths = self._in_floats()
        for margin in MARGINS:
            self._solve(taken := self._near_the_best(margin, every_first))
            if self._rules_out_the_rest(taken):
                break

    def value(self, node: int, from_below: bool, short: bool) -> Any:
        """Exact wherever the worst learner goes. Elsewhere it is a bound, from the side asked."""
        if from_below or self.floats is None or (node in self._values.of and not short):
            return mpq(self._values.at(node), self._values.scale)
        return mpq(float(self.floats[node]))

    def worth(self, action: int) -> Any:
        """Of a first action."""
        move = self._graph.move(action, self._upper)
        return mpq(self._scaled_worth(move), self._values.scale * move.total)

    def _in_floats(self) -> tuple[Array, Array]:
        graph, (gains, prizes) = self._graph, self._reward
        slots, earned = graph.slots, graph.slots.examples
        if gains is not None:
            earned = np.array(gains, float)[slots.event] * slots.probability
        values, worths = prizes.astype(float), np.zeros(len(graph.edges))
        for layer in reversed(graph.layers):
            self._poll()
            terms = slots.probability.take(layer.slot) * values.take(layer.target)
            worth = np.add.reduceat(terms + earned.take(layer.slot), layer.action_starts)
            worth *= 1 + SLACK + 2.0**-52 * graph.edges[layer.actions]
            # No true value nears 1 / TINY, but loose bounds can multiply up to infinity.
            worths[layer.actions] = worth = np.where(worth > 0, worth.clip(TINY, 1 / TINY), 0)
            values[layer.nodes] = np.maximum.reduceat(worth, layer.node_starts)
        return values, worths

    def _near_the_best(self, margin: float, every_first: bool) -> Array:
        graph, values = self._graph, self.floats
        assert values is not None
        taken, needed = np.zeros(len(graph.edges), bool), np.zeros(graph.size, bool)
        needed[graph.start] = True
        for layer in graph.layers:
            nodes = layer.nodes[needed[layer.nodes]]
            actions, owners = graph.actions_in(nodes)
            least = values[nodes] * (1 - margin) * ((nodes != graph.start) | (not every_first))
            actions = actions[self.worths[actions] > least[owners]]
            taken[actions] = True
            needed[graph.target[graph.edges_in(actions)[0]]] = True
        return taken

    def _rules_out_the_rest(self, taken: Array) -> bool:
        graph, values = self._graph, self._values
        nodes = np.array(list(self.policy), np.intp)
        exact = np.array([int(values.of[node]) / int(values.scale) for node in self.policy])
        actions, owners = graph.actions_in(nodes)
        below = self.worths[actions] <= exact[owners] * (1 - 2.0**-50)
        return bool((below | taken[actions]).all()) or not (self._upper or graph.plans.is_exact)

    def _solve(self, taken: Array) -> None:
        graph, prizes = self._graph, self._reward.prizes
        self._values = values = _Scaled(prizes)
        wholes, rests = prizes.astype(float), np.zeros(graph.size)
        looks_again = self.floats is not None and graph.plans.is_exact
        for layer in reversed(graph.layers):
            moves: dict[int, list[Move]] = {}
            actions = layer.actions[taken[layer.actions]]
            if looks_again and len(actions) > MANY:
                actions = self._second_look(actions, wholes, rests)
            for action, node in zip(actions.tolist(), graph.node_of[actions].tolist(), strict=True):
                if not prizes[node]:
                    self._poll()
                    moves.setdefault(node, []).append(graph.move(action, self._upper))
            if layer.is_cyclic:
                self._solve_cycles(moves)
                continue
            for node, some in moves.items():
                results = values.of_moves(some, self._scaled_worth, self._poll)
                values.of[node] = best = max(results)
                self.policy[node] = some[results.index(best)].action
                if looks_again:
                    wholes[node] = whole = (2 * best + values.scale) // (2 * values.scale)
                    if rest := best - whole * values.scale:
                        rests[node] = int(rest) / int(values.scale) or TINY

    def _second_look(self, actions: Array, wholes: Array, rests: Array) -> Array:
        """Those that may be the best. Each target's value is a whole number and a rest."""
        graph, slots = self._graph, self._graph.slots
        nodes, sizes = graph.node_of[actions], graph.edges[actions]
        edges, owners = graph.edges_in(actions)
        slot, target, starts = graph.slot[edges], graph.target[edges], offsets(sizes)
        gains = np.array(self._reward.gains or [event.new for event in graph.events], float)
        assert self.floats is not None
        gaps = gains[slots.event[slot]] + wholes[target] - self.floats[nodes].round()[owners]
        p, size = slots.probability[slot], abs(gaps) + abs(rests[target])
        middle = np.add.reduceat(p * (gaps + rests[target]), starts)
        error = np.add.reduceat(p * size, starts) * 2.0**-51 * (sizes + 8)
        error += np.add.reduceat(size + (size > 0), starts) * 2 * TINY
        error[np.logical_or.reduceat(slots.is_lump[slot], starts)] = np.inf
        first = np.flatnonzero(opens := np.diff(nodes, prepend=-1) != 0)
        surest = np.lexsort((error - middle, opens.cumsum()))[first]
        kept = middle + error > (middle - error)[surest].repeat(np.diff(first, append=len(nodes)))
        kept[surest] = True
        return actions[kept]  # type: ignore[no-any-return]

    def _solve_cycles(self, moves: Mapping[int, Sequence[Move]]) -> None:
        values = self._values

        def leaving(move: Move) -> Any:  # the values inside are still 0
            return mpq(self._scaled_worth(move), move.total)

        solved, chosen = best_in_component(moves, leaving, self._poll)
        self.policy.update({node: move.action for node, move in chosen.items()})
        if (factor := lcm(1, *(value.denominator for value in solved.values()))) > 1:
            factor = values.grow(factor)
        values.of.update({node: mpz(value * factor) for node, value in solved.items()})

    def _scaled_worth(self, move: Move) -> Any:
        """Times the move's total, and the scale of the values."""
        gains, values, earned = self._reward.gains, self._values, move.examples
        if gains is not None:
            earned = sum(compress(move.weights, map(gains.__getitem__, move.events)))
        return earned * values.scale + sum(map(mul, move.weights, map(values.at, move.targets)))


class _Scaled:
    """Values as integers over one denominator, which grows on demand. That spares every gcd."""

    def __init__(self, prizes: Array) -> None:
        self.of: dict[int, Any] = {}
        self.scale, self._prizes = mpz(1), prizes
        self._grown: Counter[int] = Counter()

    def at(self, node: int) -> Any:
        return self.of.get(node) or (self.scale if self._prizes[node] else 0)

    def of_moves(
        self, moves: Sequence[Move], worth: Callable[[Move], int], poll: Callable[[], None]
    ) -> list[Any]:
        results: list[Any] = []
        for move in moves:
            poll()
            result, rest = divmod(worth(move), move.total)
            if rest:
                factor = self.grow(move.total // gcd(rest, move.total))
                results = [earlier * factor for earlier in results]
                result = result * factor + rest * factor // move.total
            results.append(result)
        return results

    def grow(self, factor: Any) -> Any:
        # A factor that keeps being needed comes in doubling powers, so a long chain stays linear.
        self._grown[factor] += 1
        factor **= 1 << max(0, self._grown[factor] - 8)
        self.scale *= factor
        self.of.update({node: value * factor for node, value in self.of.items()})
        return factor
