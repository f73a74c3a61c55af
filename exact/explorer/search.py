"""Building the graph: every legal answer and every branch, with equal positions merged."""

from heapq import heappop, heappush
from math import inf, lcm, log2

from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer.arena import Arena, Choice, Lot
from teachcert.exact.explorer.events import Answer, Event
from teachcert.exact.explorer.graph import END, Edge, Graph, Move, shortest_path
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.explorer.oracle import ReplyLaw
from teachcert.exact.explorer.position import Position
from teachcert.exact.explorer.strategy import Strategy
from teachcert.reference import TeacherError
from teachcert.reference.play import in_run

MAX_ALIASES = 400_000


class Search:
    """Expands the likeliest positions first, so that it can put off unlikely chains of `Again`."""

    def __init__(self, arena: Arena, budget: Budget) -> None:
        self.arena, self.budget = arena, budget
        self.positions = [arena.start]  # END has no position, so this one only holds its place
        self.put_off: list[tuple[float, int]] = []
        self.longest_total: float = inf
        """Give up on a probability with more bits than this."""
        self._moves: dict[int, list[Move]] = {END: []}
        self._nodes: dict[Position, int] = {}
        self._aliases = {} if arena.symmetry else self._nodes
        """Positions met lately, and the nodes that stand for them."""
        self._events: dict[tuple[Answer | None, bool, int], dict[tuple[str, int, int], int]] = {}
        self._event_list: list[Event] = []
        self._surprise = [0.0]
        """About −lg of the probability of each node's likeliest run. It only sets an order."""
        self._start = self._node(arena.start)
        self._surprise[self._start] = 0
        self._queue = [(0.0, self._start)]

    def graph(self) -> Graph:
        """What has been explored so far."""
        size = len(self.positions)
        return Graph(size, self._start, dict(self._moves), list(self._event_list), range(size))

    def explore(self, depth: float) -> None:
        """Expand everything but the `Again`s whose likeliest run has probability below 2^−depth."""
        queue, self.put_off = sorted(self._queue + self.put_off), []
        self._queue = queue
        while queue:
            surprise, node = heappop(queue)
            if node in self._moves:
                continue
            if surprise > depth and self.positions[node].pending:
                self.put_off.append((surprise, node))
                continue
            choices = self.arena.choices(self.positions[node])
            moves = [self._move(node, number, choice) for number, choice in enumerate(choices)]
            self._moves[node] = moves or [self._exhausted(node)]
            self.budget.doing = f"{len(self.positions) - 1:,} states"

    def _move(self, node: int, number: int, choice: Choice) -> Move:
        if len(choice) == 1:
            return self._replies(node, number, choice[0])
        parts = [self._replies(node, number, lot) for lot in choice]
        common = lcm(*{part.total for part in parts})
        weights: list[int] = []
        for lot, part in zip(choice, parts, strict=True):
            factor = lot.weight * (common // part.total)
            weights += [factor * weight for weight in part.weights]
        total = common * sum(lot.weight for lot in choice)
        events = [event for part in parts for event in part.events]
        return Move(number, total, weights, events, [t for part in parts for t in part.targets])

    def _replies(self, node: int, number: int, lot: Lot) -> Move:
        """The move that offers one lot for certain. This is the inner loop."""
        arena, position, surprises = self.arena, self.positions[node], self._surprise
        branches, total = self._law(node, lot)
        if (bits := total.bit_length()) > self.longest_total:
            raise LimitReached("the probabilities grew too long")
        sent, here = position.sent, surprises[node]
        opening = arena.answer(position, lot), not position.pending, sent.bit_count()
        known = self._events.setdefault(opening, {})
        weights, events, targets = [], [], []
        for branch in branches:
            weight, reply, examples, _, figures, _ = branch
            event = known.get(key := (reply, (sent | examples).bit_count(), figures))
            if event is None:
                told = Event(*opening[:2], reply, opening[2], key[1], arena.oracle.figures[figures])
                event = known[key] = self._add(told)
            target = END
            if after := arena.after(position, lot, branch):
                target = self._aliases.get(after) or self._node(after)
                if reply == "again":
                    surprise = here + max(0, log2(int(total)) - log2(int(weight)))
                else:
                    surprise = here + max(0, bits - 1 - weight.bit_length())
                if surprise < surprises[target]:
                    surprises[target] = surprise
                    heappush(self._queue, (surprise, target))
            weights.append(weight)
            events.append(event)
            targets.append(target)
        return Move(number, total, weights, events, targets)

    def _law(self, node: int, lot: Lot) -> ReplyLaw:
        self.budget.poll()
        try:
            return self.arena.law(self.positions[node], lot, self.budget.poll)
        except TeacherError as error:
            raise self._with_its_run(error, node, lot) from error

    def _with_its_run(self, error: TeacherError, node: int, lot: Lot) -> TeacherError:
        graph = self.graph()
        path: list[Edge] | None = []
        if node != graph.start:
            path = shortest_path(graph.start, graph.edges, lambda edge: edge.target == node)
        strategy = Strategy(self.arena, self.positions, Witness(graph, {}, path or []))
        return in_run(error, strategy.run(), strategy.last_place().real(lot).offered)

    def _exhausted(self, node: int) -> Move:
        sent = self.positions[node].sent.bit_count()
        known = self._events.setdefault((None, False, sent), {})
        if not known:
            known["exhausted", sent, 0] = self._add(Event(None, False, "exhausted", sent, sent, ()))
        return Move(0, 1, [1], list(known.values()), [END])

    def _add(self, event: Event) -> int:
        self._event_list.append(event)
        return len(self._event_list) - 1

    def _node(self, position: Position) -> int:
        """The node of a position that has no alias."""
        if not self.arena.symmetry:
            return self._new_node(position)
        representative = self.arena.symmetry.representative(position)[0]
        node = self._nodes.get(representative) or self._new_node(representative)
        if len(self._aliases) > MAX_ALIASES:
            self._aliases.clear()
        self._aliases[position] = node
        return node

    def _new_node(self, position: Position) -> int:
        self.budget.count(len(self.positions))
        self._surprise.append(inf)
        self.positions.append(position)
        self._nodes[position] = node = len(self.positions) - 1
        return node
