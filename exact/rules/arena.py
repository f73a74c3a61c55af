"""The positions of a game, numbered as they are met, and the moves from each.

A position is the teacher's state, the learner's mind, the examples sent, and the answer in hand
after an `Again`. Equal positions have the same future. Two more kinds of position are merged:

- While the teacher touches only the errors offered, an example that no hypothesis still in play
  gets wrong can never matter again. Its entries are dropped, and it counts as sent.
- For a symmetric teacher and model, twins are put in the order of their entries. Of the answers
  and the draws that differ only in twins with equal entries, one stands for all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import groupby, pairwise
from math import lcm
from operator import or_
from typing import Any, NamedTuple

from teachcert.exact.budget import Budget
from teachcert.exact.evidence.subject import Way
from teachcert.exact.rules.events import EXHAUSTED, Event, numbers_of
from teachcert.exact.rules.graph import END, Move
from teachcert.exact.rules.lending import MAX_COLUMNS, Change
from teachcert.exact.rules.minds import Minds, Ticket
from teachcert.exact.rules.oracle import Branch, Oracle, Question, State
from teachcert.exact.rules.twins import Blocks, Pairs, inverse, renamed_mask, sorting, twin_blocks
from teachcert.reference.runs import Step
from teachcert.reference.task import members

# The teacher's table is one integer, with a row of bits for each example.
ENTRY_BITS = 12
ROW_BITS = MAX_COLUMNS * ENTRY_BITS
ENTRY, ROW = (1 << ENTRY_BITS) - 1, (1 << ROW_BITS) - 1


class Side:
    """The learner's part of a position."""

    def __init__(self, mind: int, sent: int, pending: tuple[int, ...], twins: Blocks) -> None:
        self.mind, self.sent, self.pending, self.twins = mind, sent, pending, twins
        self.neighbours = [pair for block in twins for pair in pairwise(block)]
        self.choices: dict[tuple[int, Pairs], list[Option]] = {}


class Route(NamedTuple):
    """From a learner's part to the one that stands for it."""

    side: Side
    names: Sequence[int]
    """Example e is called names[e] there, before twins are put in order."""
    live: int
    """The rows that can still matter."""
    fixed: int
    """Those of them that stay where they are."""
    moved: list[tuple[list[int], list[int]]]
    """For each other block, where its rows start, here and there."""


class Door(dict[int, int]):
    """For one state and one route, the number of the position that each table leads to."""

    __slots__ = ("arena", "route", "state")

    def __init__(self, arena: "Arena", state: State, route: Route) -> None:
        self.arena, self.state, self.route = arena, state, route

    def __missing__(self, table: int) -> int:
        self[table] = node = self.arena.node(*self.arena.in_order(self.state, self.route, table))
        return node


class Plan(NamedTuple):
    """The replies to a ticket, for all tables that agree on its errors."""

    total: int
    weights: Sequence[int]
    most: Sequence[int]
    events: Sequence[int]
    doors: Sequence[tuple[dict[int, int], int, int]]
    """With the bits of the table to keep, and those to set."""


class Option(NamedTuple):
    """Something that the learner can decide on: one ticket, or a lottery."""

    tickets: list[Ticket]
    rows: int
    """Those that it shows the teacher."""
    plans: dict[tuple[State, int], Plan]


_ENDED = {0: END}, 0, 0
_CERTAIN = (1,)


class Arena:
    def __init__(self, oracle: Oracle, minds: Minds, symmetric: bool, budget: Budget) -> None:
        self.oracle, self.minds, self.budget = oracle, minds, budget
        self.task, self.model, self.symmetric = minds.task, minds.model, symmetric
        self.positions: list[tuple[State, Side, int]] = [(oracle.start, Side(0, 0, (), ()), 0)]
        self.events: list[Event] = []
        self.asking: Ticket | None = None
        self.said_again = False
        self.numbers: dict[tuple[State, Side, int], int] = {}
        self._sides: dict[tuple[int, int, tuple[int, ...]], Side] = {}
        self._routes: dict[tuple[int, int, tuple[int, ...]], Route] = {}
        self._doors: dict[tuple[State, int, int, int, tuple[int, ...]], Door] = {}
        self._told: dict[tuple[int, int], int] = {}
        self._event_numbers: dict[Event, int] = {}
        self._by_opening: dict[Any, dict[Any, int]] = {}
        self._values, self._codes = [0], {0: 0}  # numbered anew, so that no other game bears on it
        self._all = (1 << self.task.m) - 1
        self._forgets = oracle.lends and self.model.narrows
        self.start_route = self.route(minds.start, 0, ())
        self.start_table = self.bits(oracle.opening, range(self.task.m))[1] & self.start_route.live
        Door(self, oracle.start, self.start_route)[self.start_table]

    def moves(self, node: int) -> list[Move]:
        """Every legal answer at a position, and every branch of the reply."""
        state, side, table = self.positions[node]
        moves = []
        for number, (tickets, rows, plans) in enumerate(self.choices(node)):
            if (plan := plans.get(key := (state, table & rows))) is None:
                plan = _lottery(tickets, [self._plan(state, side, table, t) for t in tickets])
                if self.oracle.lends:
                    plans[key] = plan
            total, weights, most, events, doors = plan
            targets = [door[table & keep | put] for door, keep, put in doors]
            moves.append(Move(number, total, weights, most, events, targets))
        self.budget.poll()
        return moves or [Move(0, 1, _CERTAIN, _CERTAIN, [self.event(EXHAUSTED)], [END])]

    def choices(self, node: int) -> list[Option]:
        """What the learner can decide on."""
        state, side, table = self.positions[node]
        return self._choices(side, state.batch_size, self.ties(state, side, table))

    def ties(self, state: State, side: Side, table: int) -> Pairs:
        """The neighbouring twins whose swap fixes the whole position."""
        pairs = side.neighbours
        return tuple([(a, b) for a, b in pairs if _row(table, a) == _row(table, b)])

    def in_order(self, state: State, route: Route, table: int) -> tuple[State, Side, int]:
        """The position that stands for this one."""
        ordered = table & route.fixed
        for here, there in route.moved:
            for row, start in zip(sorted([table >> s & ROW for s in here]), there, strict=True):
                ordered |= row << start
        return state, route.side, ordered

    def renaming(self, state: State, route: Route, table: int) -> list[int]:
        """What each example is called in the position that stands for this one."""
        keys = self.keys(state, table)
        new = sorting(route.side.twins, [keys[e] for e in inverse(route.names)], self.task.m)
        return [new[name] for name in route.names]

    def keys(self, state: State, table: int) -> Sequence[Any]:
        """What twins are put in the order of."""
        return [_row(table, e) for e in range(self.task.m)]

    def node(self, *position: Any) -> int:
        if position not in self.numbers:
            self.budget.count(len(self.positions))
            self.positions.append(position)
            self.numbers[position] = len(self.positions) - 1
        return self.numbers[position]

    def event(self, event: Event) -> int:
        if event not in self._event_numbers:
            self.events.append(event)
            self._event_numbers[event] = len(self.events) - 1
        return self._event_numbers[event]

    def alike(self, side: Side, table: int, errors: Sequence[int]) -> list[list[int]]:
        """These errors in groups of twins with equal rows, in the order of those rows."""
        block_of = {e: block for block in side.twins for e in block}
        keyed = sorted((_row(table, e), block_of[e], e) for e in errors)
        return [[e for *_, e in group] for _, group in groupby(keyed, lambda key: key[:2])]

    def door(self, side: Side, ticket: Ticket, branch: Branch, examples: int) -> Door:
        """Where a `Send` of these examples, or an `Again`, leads."""
        mind, again = ticket.mind, branch.reply == "again"
        if self.model.hears_steps:
            step = Step(ticket.offered, branch.reply, members(examples), *branch[-2:])
            mind = self.minds.heard(mind, step)
        key = branch.then, mind, side.sent, examples, ticket.offered if again else ()
        if key not in self._doors:
            self.said_again |= again
            if not again and (mind, examples) not in self._told:
                self._told[mind, examples] = self.minds.told(mind, frozenset(members(examples)))
            then = mind if again else self._told[mind, examples]
            route = self.route(then, side.sent | examples, key[-1])
            self._doors[key] = Door(self, branch.then, route)  # type: ignore[arg-type, index]
        return self._doors[key]  # type: ignore[index]

    def route(self, mind: int, sent: int, pending: tuple[int, ...]) -> Route:
        if (key := (mind, sent, pending)) not in self._routes:
            names: Sequence[int] = range(self.task.m)
            if self.symmetric:
                names, mind, sent, pending = self._by_class_twins(mind, sent, pending)
            side = self._side(mind, sent, pending)
            fixed, moved = -1, []
            if self._forgets and self.symmetric:
                old = inverse(names)
                blocks = [([old[e] for e in block], block) for block in side.twins]
                fixed = _rows([b[0] for a, b in blocks if a == [b[0]]])
                moved = [(_starts(a), _starts(b)) for a, b in blocks if a != [b[0]]]
            elif self._forgets:
                fixed = _rows(members(self._in_play(mind)))
            live = fixed | sum(ROW << start for here, _ in moved for start in here)
            self._routes[key] = Route(side, names, live, fixed, moved)
        return self._routes[key]

    def bits(self, change: Change, names: Sequence[int]) -> tuple[int, int]:
        """A change to the table, as the bits to keep and those to set."""
        keep, put = self._columns * sum(ENTRY << c * ENTRY_BITS for c in change.kept), 0
        for e, column, value in change.writes:
            if value not in self._codes:
                self._codes[value] = len(self._values)
                self._values.append(value)
            if not 0 <= e < len(names) or self._codes[value] > ENTRY:
                self.oracle.subject.fall_back(Way.VALUE)
            start = names[e] * ROW_BITS + column * ENTRY_BITS
            keep, put = keep & ~(ENTRY << start), put | self._codes[value] << start
        return keep, put

    def _plan(self, state: State, side: Side, table: int, ticket: Ticket) -> Plan:
        self.budget.poll()
        self.asking, task = ticket, self.task
        question, names = self._question(state, side, table, ticket)
        law = self.oracle.law(question, self.budget.poll)
        wrong = reduce(or_, [task.masks[h] for h in ticket.offered])
        sent = [branch.examples for branch in law.branches]
        if isinstance(names, tuple):
            sent = [renamed_mask(examples, names) for examples in sent]
        doors, change = [], None
        for branch, examples in zip(law.branches, sent, strict=True):
            if branch.then is None:
                doors.append(_ENDED)
                continue
            if branch.change is not change:
                keep, put = self.bits(change := branch.change, names)
                if self.oracle.lends and any(not wrong >> names[e] & 1 for e, *_ in change.writes):
                    self.oracle.subject.fall_back(Way.VALUE)
            door = self.door(side, ticket, branch, examples)
            doors.append((door, keep & door.route.live, put & door.route.live))
        if self.oracle.lends and reduce(or_, sent) & ~wrong:
            self.oracle.subject.fall_back(Way.VALUE)
        events = self.events_of(side, ticket, law.branches, sent)
        return Plan(law.total, law.weights, law.most, events, doors)

    def events_of(
        self, side: Side, ticket: Ticket, branches: Sequence[Branch], sent: Sequence[int]
    ) -> list[int]:
        """The event of each branch, which sends these examples."""
        masks = [self.task.masks[h] for h in ticket.offered]
        remembers = self.model.remembers_answers and not side.pending
        last = self.minds.minds[side.mind].last if remembers else None
        errors_sent = max([(mask & side.sent).bit_count() for mask in masks])
        opening = numbers_of(self.task, ticket.offered, errors_sent, last), not side.pending
        known, events = self._by_opening.setdefault(opening, {}), []
        wrong, unsent = reduce(or_, masks), ~side.sent
        for branch, some in zip(branches, sent, strict=True):
            key = branch.reply, (some & unsent).bit_count(), some & wrong > 0, branch.figures
            if key not in known:
                known[key] = self.event(Event._make((*opening, *key)))
            events.append(known[key])
        return events

    def _question(
        self, state: State, side: Side, table: int, ticket: Ticket
    ) -> tuple[Question, Sequence[int]]:
        """What to ask, and the example that each of the question's stands for."""
        offer = tuple(self.task.errors[h] for h in ticket.offered)
        if not self.oracle.lends:
            return Question(state, offer), range(self.task.m)
        if not self.symmetric:
            rows = tuple((e, self._entries(table, e)) for e in sorted(set().union(*offer)))
            return Question(state, offer, rows), range(self.task.m)
        # A symmetric teacher is asked about the examples 0, 1, 2, …, in the order of their rows.
        groups = self.alike(side, table, offer[0])
        names = tuple(e for group in groups for e in group)
        numbers = iter(range(len(names)))
        twins = tuple(tuple(next(numbers) for _ in group) for group in groups)
        rows = tuple(enumerate([self._entries(table, e) for e in names]))
        return Question(state, (tuple(range(len(names))),), rows, twins), names

    def _entries(self, table: int, e: int) -> tuple[int, ...]:
        row = _row(table, e)
        return tuple([self._values[row >> s & ENTRY] for s in range(0, ROW_BITS, ENTRY_BITS)])

    def _choices(self, side: Side, size: int, ties: Pairs) -> list[Option]:
        if (size, ties) not in side.choices:
            masks = self.task.masks
            if ties:  # an answer with the later of two tied twins, and not the first, has an image
                first, later = (1 << e for e in ties[-1])
                side.choices[size, ties] = [
                    choice
                    for choice in self._choices(side, size, ties[:-1])
                    if side.pending
                    or len(choice.tickets) > 1
                    or masks[choice.tickets[0].offered[0]] & (first | later) != later
                ]
            else:
                pending = [[Ticket(1, side.pending, side.mind)]] if side.pending else None
                side.choices[size, ties] = [
                    Option(tickets, self._shown(tickets), {})
                    for tickets in pending or self.minds.choices(side.mind, size)
                ]
        return side.choices[size, ties]

    def _shown(self, tickets: list[Ticket]) -> int:
        shown = {e for t in tickets for h in t.offered for e in self.task.errors[h]}
        return _rows(shown) if self.oracle.lends else 0

    def _side(self, mind: int, sent: int, pending: tuple[int, ...]) -> Side:
        if (key := (mind, sent, pending)) not in self._sides:
            in_play = self._in_play(mind) if self._forgets else self._all
            if idle := self._all & ~in_play & ~sent:
                mind = self.minds.told(mind, frozenset(members(idle)))
                self._sides[key] = self._side(mind, sent | idle, pending)
                return self._sides[key]
            twins: Blocks = ()
            if self.symmetric:
                family = [self.task.masks[h] for h in self.minds.minds[mind].mistakes]
                twins = twin_blocks(family, self._marks(mind, sent, pending), in_play)
            self._sides[key] = Side(mind, sent, pending, twins)
        return self._sides[key]

    def _in_play(self, mind: int) -> int:
        return reduce(or_, map(self.task.masks.__getitem__, self.minds.minds[mind].mistakes), 0)

    def _marks(self, mind: int, sent: int, pending: tuple[int, ...]) -> list[int]:
        last = self.minds.minds[mind].last
        return [sent, *(self.task.masks[h] for h in (*pending, last) if h is not None)]

    def _by_class_twins(
        self, number: int, sent: int, pending: tuple[int, ...]
    ) -> tuple[list[int], int, int, tuple[int, ...]]:
        """The learner's part, after a renaming that maps the whole class onto itself."""
        marks, m = self._marks(number, sent, pending), self.task.m
        names = sorting(self._class_twins, [[k >> e & 1 for k in marks] for e in range(m)], m)
        if names == list(range(m)):
            return names, number, sent, pending
        mind, sent = self.minds.minds[number], renamed_mask(sent, tuple(names))
        last = None if mind.last is None else self.renamed_answer(mind.last, names)
        mind = replace(mind, sent=frozenset(members(sent)), last=last, counted=None)
        pending = tuple(self.renamed_answer(h, names) for h in pending)
        return names, self.minds.number(mind), sent, pending

    def renamed_answer(self, hypothesis: int, names: Sequence[int]) -> int:
        return self._by_errors[renamed_mask(self.task.masks[hypothesis], tuple(names))]

    @cached_property
    def _by_errors(self) -> dict[int, int]:
        return {mask: h for h, mask in reversed(list(enumerate(self.task.masks)))}

    @cached_property
    def _class_twins(self) -> Blocks:
        return twin_blocks(self.task.masks, (), self._all)

    @cached_property
    def _columns(self) -> int:
        """The lowest bit of each row."""
        return _rows(range(self.task.m)) // ROW if self.oracle.lends else 0


def _lottery(tickets: list[Ticket], plans: list[Plan]) -> Plan:
    if len(plans) == 1:
        return plans[0]
    shares = [(t.probability.numerator, t.probability.denominator) for t in tickets]
    total = lcm(*{bottom * plan.total for (_, bottom), plan in zip(shares, plans, strict=True)})

    def scaled(end: int) -> Iterator[int]:
        for (top, bottom), plan in zip(shares, plans, strict=True):
            factor = top * (total // (bottom * plan.total))
            yield from (factor * weight for weight in (plan.weights, plan.most)[end])

    weights = list(scaled(0))
    most = weights if all(plan.most is plan.weights for plan in plans) else list(scaled(1))
    events, doors = [e for p in plans for e in p.events], [d for p in plans for d in p.doors]
    return Plan(total, weights, most, events, doors)


def _row(table: int, e: int) -> int:
    return table >> e * ROW_BITS & ROW


def _rows(examples: Any) -> int:
    return sum([ROW << e * ROW_BITS for e in examples])


def _starts(examples: Sequence[int]) -> list[int]:
    return [e * ROW_BITS for e in examples]
