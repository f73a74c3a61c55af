"""Choosing which positions to expand, so that unlikely runs with no end can be put off."""

from heapq import heappop, heappush
from math import inf, log2

from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.graph import Edge, Graph, shortest_path
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.explorer.strategy import Strategy
from teachcert.exact.rules.arena import Arena
from teachcert.exact.rules.graph import END, START, Move
from teachcert.reference import TeacherError
from teachcert.reference.play import in_run

MAX_HISTORY = 500
"""Replies in one run that is explored by history."""


class Search:
    """Breadth first until something could be put off, and from then on the likeliest first."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.put_off: list[tuple[float, int]] = []
        self.longest_total: float = inf
        """Give up on a probability with more bits than this."""
        self._longest_run = MAX_HISTORY
        self._by_history = not arena.oracle.subject.by_value or arena.minds.by_history
        self._by_history |= arena.model.hears_steps
        self._moves: dict[int, list[Move]] = {END: []}
        self._surprise: list[float] = []
        """About −lg of the probability of each node's likeliest run. It only sets an order."""
        self._length = {START: 0}
        self._queue: list[tuple[float, int]] = []

    def graph(self) -> Graph:
        """What has been explored so far."""
        size = len(self.arena.positions)
        return Graph(size, dict(self._moves), list(self.arena.events), range(size))

    def explore(self, depth: float) -> None:
        """Expand all but what may be cut and has no run of probability 2^−depth or more."""
        arena, moves = self.arena, self._moves
        if not self._surprise:
            while len(moves) < len(arena.positions) and not (arena.said_again or self._by_history):
                self._expand(len(moves))
            self._surprise = [0] * len(arena.positions)
            self._queue = [(0, node) for node in range(len(moves), len(arena.positions))]
        queue = self._queue = sorted(self._queue + self.put_off)
        self.put_off = []
        while queue:
            surprise, node = heappop(queue)
            if node in moves:
                continue
            if surprise > depth and self._may_be_cut(node):
                self.put_off.append((surprise, node))
            else:
                self._expand(node)
                self._queue_targets(node)

    def allow_only(self, replies: int) -> None:
        """Give up on a run by history that gets so much longer than any so far."""
        self._longest_run = min(MAX_HISTORY, max(self._length.values()) + replies)

    def _may_be_cut(self, node: int) -> bool:
        if self._by_history:  # a run that sends an example in each round is over by then
            return self._length[node] > 2 * self.arena.task.m + 2
        return bool(self.arena.positions[node][1].pending)

    def _expand(self, node: int) -> None:
        try:
            self._moves[node] = self.arena.moves(node)
        except TeacherError as error:
            raise self._with_its_run(error, node) from error
        if not node % 64:
            self.arena.budget.doing = f"{len(self.arena.positions) - 1:,} states"

    def _queue_targets(self, node: int) -> None:
        surprises, positions = self._surprise, self.arena.positions
        if self._by_history:
            if self._length[node] >= self._longest_run:
                raise LimitReached(f"a run goes on for {MAX_HISTORY} replies, and may never end")
            new = range(len(surprises), len(positions))
            self._length.update(dict.fromkeys(new, self._length[node] + 1))
        surprises += [inf] * (len(positions) - len(surprises))
        here = surprises[node]
        for move in self._moves[node]:
            if (bits := move.total.bit_length()) > self.longest_total:
                raise LimitReached("the probabilities grew too long")
            for weight, target in zip(move.weights, move.targets, strict=True):
                if surprises[target] <= here:
                    continue
                if self._may_be_cut(target):
                    surprise = here + max(0, log2(int(move.total)) - log2(int(weight)))
                else:
                    surprise = here + max(0, bits - 1 - weight.bit_length())
                if surprise < surprises[target]:
                    surprises[target] = surprise
                    heappush(self._queue, (surprise, target))

    def _with_its_run(self, error: TeacherError, node: int) -> TeacherError:
        graph, ticket = self.graph(), self.arena.asking
        path: list[Edge] | None = []
        if node != START:
            path = shortest_path(START, graph.edges, lambda edge: edge.target == node)
        try:
            strategy = Strategy(self.arena, Witness(graph, {}, path or []))
            offered = strategy.last_place().real(ticket.offered if ticket else ())
            return in_run(error, strategy.run(), offered)
        except TeacherError:  # the run itself does not repeat
            return error
