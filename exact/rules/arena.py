"""The positions of a game, numbered as they are met, and the moves from each.

A position is the teacher's state with its table, and the learner's side. Equal positions have the
same future. For a symmetric teacher and model, twins are put in the order of their rows, and of
the answers and the draws that differ only in twins with equal rows, one stands for all.

Stored certificates go by these numbers, so the order of answers and branches is part of a format.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import lcm
from operator import eq
from typing import Any, NamedTuple
from weakref import proxy

from teachcert.exact.budget import Budget
from teachcert.exact.rules.graph import END, Move
from teachcert.exact.rules.minds import Minds, Ticket
from teachcert.exact.rules.oracle import Branch, Oracle, Prompt, ReplyLaw, State
from teachcert.exact.rules.sides import Route, Side, Sides
from teachcert.exact.rules.table import ROW, ROW_BITS, Codes, Edit, applied, rows_of
from teachcert.exact.rules.twins import Pairs, Renamed, inverse, sorting
from teachcert.exact.terms.events import EXHAUSTED, Event, Offered, numbers_of
from teachcert.reference.runs import Step
from teachcert.reference.task import mask_of, members
from teachcert.usercode.evidence.subject import Way

Position = tuple[State, Side, int]


class Door(dict[int, int]):
    """For one state and one route, the number of the position that each table leads to."""

    __slots__ = ("arena", "route", "state")

    def __init__(self, arena: "Arena", state: State, route: Route) -> None:
        self.arena, self.state, self.route = arena, state, route

    def __missing__(self, table: int) -> int:
        self[table] = node = self.arena.node(self.arena.in_order(self.state, self.route, table))
        return node


class Doors(dict[int, tuple[Door, int]]):
    """For one mind and one next state, the door that each set sent leads to, and its live rows."""

    def __init__(self, arena: "Arena", state: State, mind: int, sent: int) -> None:
        self.arena, self.state, self.mind, self.sent = arena, state, mind, sent

    def __missing__(self, examples: int) -> tuple[Door, int]:
        side = self.arena.minds.told(self.mind, examples), self.sent | examples, ()
        self[examples] = door = self.arena.door(self.state, side)
        return door


class Replies(NamedTuple):
    """A law, with its branches in runs that go on alike but for the examples that they send."""

    law: ReplyLaw
    runs: list[tuple[Branch, Edit, list[int]]]
    events: dict[Any, list[int]]


class Plan(NamedTuple):
    """The replies to a choice, for all tables that agree on its errors."""

    total: int
    weights: Sequence[int]
    most: Sequence[int]
    events: Sequence[int]
    runs: Sequence[tuple[int, int, Sequence[tuple[Any, int]]]]
    """The bits of the table to keep, those to set, and the doors that it then goes through."""


class Shown(NamedTuple):
    """What a ticket shows the teacher, at one side."""

    ticket: Ticket
    places: list[tuple[int, int, int]]
    """For each error: where its row starts, the first of its twins, and the example itself."""
    opening: tuple[Offered, bool]
    wrong: int


class Option(NamedTuple):
    """Something that the learner can decide on: one ticket, or a lottery."""

    tickets: list[Ticket]
    shown: list[Shown]
    rows: list[int]
    """Those that it shows the teacher. Both lists are filled in when it is first taken."""
    plans: dict[tuple[State, int], Plan]


_ENDED, _CERTAIN = ({0: END}, 0), (1,)


class Arena:
    def __init__(self, oracle: Oracle, minds: Minds, symmetric: bool, budget: Budget) -> None:
        self.oracle, self.minds, self.budget = oracle, minds, budget
        self.task, self.model, self.symmetric = minds.task, minds.model, symmetric
        self.sides = Sides(minds, oracle.lends and self.model.narrows, symmetric)
        self.codes = Codes(oracle.subject, self.task.m, oracle.lends)
        self.positions: list[Position] = [(oracle.start, Side(0, 0, (), 0), 0)]  # END has none
        self.numbers: dict[Position, int] = {}
        self.events: list[Event] = []
        self.asking: Ticket | None = None
        self.said_again = False
        self._door: dict[Any, tuple[Door, int]] = {}
        self._doors: dict[Any, Doors] = {}
        self._replies: dict[Any, Replies] = {}
        self._renamed: dict[Sequence[int], Renamed] = {}
        self._event_numbers: dict[Event, int] = {}
        self._same = range(self.task.m)
        self._weakly = proxy(self)  # so that a finished game is freed at once
        door, live = self.door(oracle.start, (minds.start, 0, ()))
        self.start_route = door.route
        self.start_table = applied(self.codes.edit(oracle.opening), self._same)[1] & live
        door[self.start_table]

    def moves(self, node: int) -> list[Move]:
        """Every legal answer at a position, and every branch of the reply."""
        state, side, table = self.positions[node]
        moves = []
        for number, (tickets, shown, rows, plans) in enumerate(self.options(node)):
            if not shown:
                shown += [self.show(side, ticket) for ticket in tickets]
                rows.append(rows_of({e for one in shown for _, _, e in one.places}))
            if (plan := plans.get(key := (state, table & rows[0]))) is None:
                plan = _lottery(tickets, [self._plan(state, side, table, one) for one in shown])
                if self.oracle.lends:
                    plans[key] = plan
            total, weights, most, events, runs = plan
            targets = [
                door[after & live]
                for keep, put, doors in runs
                for after in [table & keep | put]
                for door, live in doors
            ]
            moves.append(Move(number, total, weights, most, events, targets))
        self.budget.poll()
        return moves or [Move(0, 1, _CERTAIN, _CERTAIN, [self.event(EXHAUSTED)], [END])]

    def options(self, node: int) -> list[Option]:
        """What the learner can decide on."""
        state, side, table = self.positions[node]
        return self._options(side, state.batch_size, self.ties(state, side, table))

    def ties(self, state: State, side: Side, table: int) -> Pairs:
        """The neighbouring twins whose swap fixes the whole position."""
        pairs = side.neighbours
        return tuple(
            [p for p in pairs if not (table >> p[0] * ROW_BITS ^ table >> p[1] * ROW_BITS) & ROW]
        )

    def in_order(self, state: State, route: Route, table: int) -> Position:
        """The position that stands for this one."""
        ordered = table & route.fixed
        for here, there in route.moved:
            if len(here) == 1:
                ordered |= (table >> here[0] & ROW) << there[0]
            else:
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
        return [table >> e * ROW_BITS & ROW for e in self._same]

    def node(self, position: Position) -> int:
        if (node := self.numbers.get(position)) is None:
            self.budget.count(node := len(self.positions))
            self.positions.append(position)
            self.numbers[position] = node
        return node

    def event(self, event: Event) -> int:
        if event not in self._event_numbers:
            self.events.append(event)
            self._event_numbers[event] = len(self.events) - 1
        return self._event_numbers[event]

    def event_of(self, shown: Shown, side: Side, branch: Branch, examples: int) -> int:
        new, corrects = (examples & ~side.sent).bit_count(), examples & shown.wrong > 0
        return self.event(Event(*shown.opening, branch.reply, new, corrects, branch.figures))

    def door(self, state: State, side: tuple[int, int, tuple[int, ...]]) -> tuple[Door, int]:
        if (state, side) not in self._door:
            route = self.sides.route(side)
            self._door[state, side] = Door(self._weakly, state, route), route.live
        return self._door[state, side]

    def doors(self, side: Side, ticket: Ticket, branch: Branch, sent: list[int]) -> list[Any]:
        """Where replies like this one lead, if they send these examples."""
        mind, state = ticket.mind, branch.then
        if state is None:
            return [_ENDED] * len(sent)
        if self.model.hears_steps:  # each of its runs has one branch
            step = Step(ticket.offered, branch.reply, members(sent[0]), *branch[-2:])
            mind = self.minds.heard(mind, step)
        if branch.reply == "again":
            self.said_again = True
            return [self.door(state, (mind, side.sent, ticket.offered))] * len(sent)
        if (doors := self._doors.get(key := (state, mind, side.sent))) is None:
            doors = self._doors[key] = Doors(self._weakly, *key)
        return list(map(doors.__getitem__, sent))

    def show(self, side: Side, ticket: Ticket) -> Shown:
        task, offered = self.task, ticket.offered
        errors = task.errors[offered[0]]
        if len(offered) > 1:
            errors = tuple(sorted({e for h in offered for e in task.errors[h]}))
        first = side.first_twins
        places = [(e * ROW_BITS, first.get(e, e), e) for e in errors if self.oracle.lends]
        remembers = self.model.remembers_answers and not side.pending
        last = self.minds.minds[side.mind].last if remembers else None
        errors_sent = max([(task.masks[h] & side.sent).bit_count() for h in offered])
        opening = numbers_of(task, offered, errors_sent, last), not side.pending
        return Shown(ticket, places, opening, mask_of(errors))

    def _plan(self, state: State, side: Side, table: int, shown: Shown) -> Plan:
        self.asking = ticket = shown.ticket
        places = shown.places if state.has_table or self.symmetric else ()
        keyed = [(table >> start & ROW, twin, e) for start, twin, e in places]
        names: Sequence[int] = self._same
        if keyed and self.symmetric:  # it is asked about 0, 1, 2, …, in the order of their rows
            rows, twins, names = zip(*sorted(keyed), strict=True)
            key: Any = state, None, rows, tuple(map(eq, twins, twins[1:]))
        else:
            key = state, ticket.offered, tuple([row for row, _, _ in keyed]), None
        if (replies := self._replies.get(key)) is None:
            replies = self._replies[key] = self._ask(state, shown, keyed)
        law, runs, known = replies
        if names is not self._same:
            if (renamed := self._renamed.get(names)) is None:
                renamed = self._renamed[names] = Renamed(names)
            runs = [(b, edit, list(map(renamed.__getitem__, sent))) for b, edit, sent in runs]
        again = side.sent & shown.wrong if self.oracle.lends else side.sent
        if (events := known.get(key := (shown.opening, again, again and names))) is None:
            sent = (examples for _, _, some in runs for examples in some)
            pairs = zip(law.branches, sent, strict=True)
            events = known[key] = [self.event_of(shown, side, *pair) for pair in pairs]
        plan = [
            (*applied(edit, names), self.doors(side, ticket, b, sent)) for b, edit, sent in runs
        ]
        return Plan(law.total, law.weights, law.most, events, plan)

    def _ask(self, state: State, shown: Shown, keyed: list[tuple[int, int, int]]) -> Replies:
        self.budget.poll()
        errors = tuple([self.task.errors[h] for h in shown.ticket.offered])
        twins, wrong = [], shown.wrong
        if keyed and self.symmetric:
            keyed = [(row, twin, e) for e, (row, twin, _) in enumerate(sorted(keyed))]
            twins = [tuple(e for *_, e in group) for _, group in groupby(keyed, lambda k: k[:2])]
            errors, wrong = (tuple(range(len(keyed))),), (1 << len(keyed)) - 1
        entries = tuple((e, self.codes.entries(row)) for row, _, e in keyed)
        law = self.oracle.law(Prompt(state, errors, entries, tuple(twins)), self.budget.poll)
        runs = []
        alike = id if self.model.hears_steps else lambda b: (b.reply, b.then, b.change)
        for _, group in groupby(law.branches, alike):
            first, *_ = branches = list(group)
            runs.append((first, self.codes.edit(first.change), [b.examples for b in branches]))
            touched = *runs[-1][2], *(1 << e for e, _, _ in first.change.writes)
            if self.oracle.lends and any(examples & ~wrong for examples in touched):
                self.oracle.subject.fall_back(Way.VALUE)
        return Replies(law, runs, {})

    def _options(self, side: Side, size: int, ties: Pairs) -> list[Option]:
        if (options := side.options.get((size, ties))) is None:
            if side.pending:
                options = [Option([Ticket(1, side.pending, side.mind)], [], [], {})]
                options = side.options.setdefault(None, options)
            elif (
                ties
            ):  # an answer with the later of two tied twins, and not the first, has an image
                masks, later = self.task.masks, 1 << ties[-1][1]
                both = later | 1 << ties[-1][0]
                options = [
                    option
                    for option in self._options(side, size, ties[:-1])
                    if len(option[0]) > 1 or masks[option[0][0].offered[0]] & both != later
                ]
            else:
                options = [Option(c, [], [], {}) for c in self.minds.choices(side.mind, size)]
            side.options[size, ties] = options
        return options


def _lottery(tickets: list[Ticket], plans: list[Plan]) -> Plan:
    if len(plans) == 1:
        return plans[0]
    common = lcm(*{plan.total for plan in plans})
    total = common * sum(ticket.weight for ticket in tickets)

    def scaled(upper: bool) -> Iterator[int]:
        for ticket, plan in zip(tickets, plans, strict=True):
            factor = ticket.weight * (common // plan.total)
            yield from (factor * weight for weight in (plan.most if upper else plan.weights))

    weights = list(scaled(False))
    most = weights if all(plan.most is plan.weights for plan in plans) else list(scaled(True))
    events, runs = [e for p in plans for e in p.events], [run for p in plans for run in p.runs]
    return Plan(total, weights, most, events, runs)
