"""An exploration as a proof: it answers what the kernel asks about the kernel's own positions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from teachcert.exact.explorer.maxima import Endless, Maximum
from teachcert.exact.explorer.positions import START
from teachcert.exact.explorer.strategy import lost, real
from teachcert.exact.explorer.symmetry import inverse
from teachcert.exact.explorer.values import Values
from teachcert.exact.terms.proof import Branch, Fact, Names, Point, Position, ProofRejected


class Guide:
    """The kernel's position i is node i + 1. With `short`, means are given as rounded up."""

    def __init__(self, values: Values, short: bool = False) -> None:
        self._values, self._short, self._graph = values, short, values.graph
        self._positions = values.graph.plans.positions
        self.minds, self.events = self._positions.minds, values.graph.events
        self._maximum = cache(values.maximum)
        self.size = max(values.graph.size - 1, len(values.graph.target) // 8)
        self._first: dict[int, tuple[Position, Sequence[int]]] = {}
        """For each node, the first real position found for it, and what its examples are there."""
        self._found: dict[Position, tuple[int, Names]] = {}
        self._copies: dict[int, dict[tuple[int, int], list[tuple[Any, int]]]] = {}

    def begin(self, start: Position, branches_of: Callable[[Position], list[Branch]]) -> None:
        self._first[START] = start, self._positions.first_names

    def find(self, number: int, branch: Branch) -> tuple[int, Names]:
        positions, then, cells = self._positions, branch.then, self._positions.cells
        assert then is not None
        if then in self._found:
            return self._found[then]
        rows = then.table
        if not cells.single:
            rows = {c: rows[e] for c, e in enumerate(cells.first) if e in rows}
        step = branch.label.offered, None if then.pending else branch.examples
        names = self._first[number + 1][1]
        node, names = positions.follow(number + 1, names, *step, (then.state, rows, then.mind))
        if node is None or node >= self._graph.size:
            flaw = ProofRejected(f"it lacks a position that follows position {number}")
            raise lost(positions) if positions.game.conditional else flaw
        first, there = self._first.setdefault(node, (then, names))
        if not positions.symmetric:
            self._found[then] = node - 1, None
            return node - 1, None
        back = inverse(there)
        return node - 1, None if first is then else tuple(back[name] for name in names)

    def position(self, number: int) -> Position | None:
        return None if self._graph.unexplored[number + 1] else self._first[number + 1][0]

    def bound(self, fact: Fact) -> Any:
        return self._values.bound(fact)

    def value(self, fact: Fact, point: Point) -> Any:
        if fact.from_below and not self._values.is_attained(fact):
            return 0
        maximum = self._maximum(fact)
        nodes = self._nodes(maximum, point)
        values = (maximum.value(node, fact.from_below, self._short) for node in nodes)
        return next(values, 0) if fact.from_below else min(values, default=0)

    def rank(self, fact: Fact, point: Point) -> int:
        maximum = self._maximum(fact)
        to_an_end = isinstance(maximum, Endless) and not fact.from_below
        ranks = maximum.ranks_to_an_end if to_an_end else maximum.ranks  # type: ignore[attr-defined]
        return next((int(ranks[node]) for node in self._nodes(maximum, point)), 0)

    def worst_offer(self, fact: Fact, point: Point) -> Sequence[int] | None:
        maximum = self._maximum(fact)
        action = next(map(maximum.action, self._nodes(maximum, point)), None)
        if action is None:
            return None
        offer = maximum.graph.plans.offer(maximum.graph.plans_of(action)[0])
        return real(self._positions, offer.offered, self._first[point.number + 1][1])

    def _nodes(self, maximum: Maximum, point: Point) -> list[int]:
        """In a product, the copies whose total is at least the point's, the nearest first. Any of
        them bounds it from above, which serves where edges have only their greatest counts."""
        graph = maximum.graph
        if not graph.memory.shape[1]:
            return [point.number + 1]
        if id(graph) not in self._copies:
            copies = self._copies[id(graph)] = defaultdict(list)
            rows = zip(graph.origin.tolist(), graph.memory.tolist(), strict=True)
            for node, (origin, (count, total)) in enumerate(rows):
                copies[origin - 1, count].append((total, node))
        least = point.total * graph.unit
        found = self._copies[id(graph)][point.number, point.wrong_answers]
        return [node for total, node in sorted(found) if total >= least]
