"""The best possible teacher, when the learner holds one of several classes and does not say which.

The teacher knows every candidate class. It sees the errors of each answer, pays for each example,
and may accept only a hypothesis that has the fewest errors in every class that is still possible.

It is enough to send one error of the current answer at a time. After any other example the learner
can repeat that answer, so such an example can wait. And a teacher that sends several at once can
send them singly and ignore the answers in between. The solver tries every remaining move.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from math import inf
from operator import or_
from time import monotonic
from typing import NamedTuple

from teachcert.reference import Accept, Chance, Fail, InputError, Send, Task
from teachcert.reference.task import mask_of, members


@dataclass(frozen=True)
class BestTeacher:
    """A solved strategy. It returns FAIL only to a learner that is none of the candidates."""

    moves: Mapping[tuple[int, frozenset[int]], tuple[int, int] | None] = field(
        repr=False, hash=False
    )
    """For a state and an answer: the example to send and the next state, or None to accept."""
    state: int = 0

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        if (self.state, wrong) not in self.moves:
            return Fail()
        move = self.moves[self.state, wrong]
        if move is None:
            return Accept()
        return Send(frozenset({move[0]}), replace(self, state=move[1]))


@dataclass(frozen=True)
class GameValue:
    """What the best teachers send. The two goals may need different teachers."""

    worst_case: int
    """The least, over deterministic teachers, of the most examples sent for any class."""
    worst_case_teacher: BestTeacher
    expected: Fraction | None
    """The least mean over the classes. By Yao's principle, no randomised teacher that never fails
    averages less. None unless the learners are ordered."""
    expected_teacher: BestTeacher | None
    positions: int


def solve_game(
    tasks: Sequence[Task], *, ordered: bool = True, time_limit: float | None = None
) -> GameValue | None:
    """The value of the game on these candidate classes, or None if `time_limit` seconds pass.

    With `ordered`, each class's learner gives the first legal answer in the order of its task.
    Without it, the learner is the worst-case one. A class listed twice counts twice in the mean.
    """
    deadline = monotonic() + (inf if time_limit is None else time_limit)
    if not tasks:
        raise InputError("the game needs at least one class")
    if any(task.m != tasks[0].m for task in tasks):
        raise InputError("the classes of a game must have the same examples")
    rules = _Rules(tasks, ordered)
    opening = rules.answers(rules.start)
    values = _solve(rules, opening, deadline)
    if values is None:
        return None
    worst, total = _combined(opening, values)
    return GameValue(
        worst,
        _teacher(rules, {turn: value.for_worst for turn, value in values.items()}),
        Fraction(total, len(tasks)) if ordered else None,
        _teacher(rules, {turn: v.for_total for turn, v in values.items()}) if ordered else None,
        len(values),
    )


class _Known(NamedTuple):
    """All of the past that can still matter, as bit sets."""

    classes: int
    live: int
    """The hypotheses of those classes that have few enough mistakes to be offered again."""
    sent: int
    """The examples sent that a live hypothesis gets wrong: none, when every k is 0."""


_Turn = tuple[_Known, int]
"""The teacher is to move, and this hypothesis is on offer."""

_Orders = dict[int, tuple[int, "_Orders"]]
"""A trie of the classes' orders: for each next hypothesis, the classes that go on with it."""


class _Value(NamedTuple):
    worst: int
    total: int
    """Summed over the classes that are still possible."""
    for_worst: int | None
    for_total: int | None
    """The example that attains each, or None to accept."""


class _Rules:
    """What the learner may answer. Hypotheses with the same errors are one, in every class."""

    def __init__(self, tasks: Sequence[Task], ordered: bool) -> None:
        self.ordered = ordered
        self.k = max(task.k for task in tasks)
        number: dict[tuple[int, ...], int] = {}
        self.held_by: dict[int, int] = defaultdict(int)
        self.best_in: dict[int, int] = defaultdict(int)
        self.orders: _Orders = {}
        self.holds = []
        for c, task in enumerate(tasks):
            order = [number.setdefault(wrong, len(number)) for wrong in task.errors]
            self.holds.append(mask_of(order))
            node = self.orders
            for h, wrong in zip(order, task.errors, strict=True):
                self.held_by[h] |= 1 << c
                self.best_in[h] |= (len(wrong) == task.k) << c
                classes, rest = node.get(h, (0, {}))
                node[h] = classes | 1 << c, rest
                node = rest
        self.errors = list(number)
        self.masks = [mask_of(wrong) for wrong in number]
        self.wrong_on: dict[int, int] = defaultdict(int)
        for h, wrong in enumerate(number):
            for e in wrong:
                self.wrong_on[e] |= 1 << h
        self._held: dict[int, int] = {}
        self.start = _Known((1 << len(tasks)) - 1, (1 << len(number)) - 1, 0)

    def moves(self, turn: _Turn) -> list[int]:
        """The examples worth sending: none, if the teacher may accept."""
        known, h = turn
        if not known.classes & ~self.best_in[h]:
            return []
        return [e for e in self.errors[h] if not known.sent >> e & 1]

    def after(self, known: _Known, e: int) -> _Known:
        hit, sent = known.live & self.wrong_on[e], 0
        if self.k:
            sent = known.sent | 1 << e
            hit = mask_of([h for h in members(hit) if self._mistakes(h, sent) > self.k])
        return _Known(known.classes, known.live ^ hit, sent)

    def answers(self, known: _Known) -> list[_Turn]:
        """Each answer that may come, with what the teacher knows once it has."""
        offers: dict[int, int] = defaultdict(int)
        silent = known.classes
        for level in self._by_mistakes(known):
            found = self._first(level, silent) if self.ordered else self._any(level, silent)
            for h, classes in found:
                offers[h] |= classes
                silent &= ~classes
        return [(self._narrowed(known, classes), h) for h, classes in offers.items()]

    def _mistakes(self, h: int, sent: int) -> int:
        return (self.masks[h] & sent).bit_count()

    def _by_mistakes(self, known: _Known) -> list[int]:
        if not known.sent:
            return [known.live]
        levels = [0] * (self.k + 1)
        for h in members(known.live):
            levels[self._mistakes(h, known.sent)] |= 1 << h
        return levels

    def _any(self, level: int, among: int) -> Iterator[tuple[int, int]]:
        return ((h, classes) for h in members(level) if (classes := self.held_by[h] & among))

    def _first(self, level: int, among: int) -> Iterator[tuple[int, int]]:
        nodes = [self.orders]
        for node in nodes:
            for h, (classes, rest) in node.items():
                if classes := classes & among:
                    if level >> h & 1:
                        yield h, classes
                    else:
                        nodes.append(rest)

    def _narrowed(self, known: _Known, classes: int) -> _Known:
        if classes not in self._held:
            self._held[classes] = reduce(or_, (self.holds[c] for c in members(classes)), 0)
        live = known.live & self._held[classes]
        sent = known.sent and known.sent & reduce(or_, (self.masks[h] for h in members(live)), 0)
        return _Known(classes, live, sent)


def _solve(rules: _Rules, opening: list[_Turn], deadline: float) -> dict[_Turn, _Value] | None:
    """The value of every turn that can arise. A game can be longer than Python's call stack."""
    values: dict[_Turn, _Value] = {}
    stack: list[tuple[_Turn, dict[int, list[_Turn]]]] = [(turn, {}) for turn in opening]
    while stack:
        turn, outcomes = stack.pop()
        if outcomes:  # all that can follow has its value by now
            costs = [(*_combined(turns, values), e) for e, turns in outcomes.items()]
            worst, _, for_worst = min(costs)
            _, total, for_total = min(costs, key=lambda cost: cost[1])
            total += turn[0].classes.bit_count()
            values[turn] = _Value(1 + worst, total, for_worst, for_total)
        elif turn not in values:
            if not (moves := rules.moves(turn)):
                values[turn] = _Value(0, 0, None, None)
            stack.append((turn, outcomes))
            for e in moves:
                if monotonic() > deadline:
                    return None
                outcomes[e] = rules.answers(rules.after(turn[0], e))
                stack += ((after, {}) for after in outcomes[e] if after not in values)
    return values


def _combined(turns: list[_Turn], values: dict[_Turn, _Value]) -> tuple[int, int]:
    found = [values[turn] for turn in turns]
    return max(value.worst for value in found), sum(value.total for value in found)


def _teacher(rules: _Rules, choice: dict[_Turn, int | None]) -> BestTeacher:
    """The part of a solution that its teacher can reach, as a table."""
    moves: dict[tuple[int, frozenset[int]], tuple[int, int] | None] = {}
    states, number = [rules.start], {rules.start: 0}
    for state, known in enumerate(states):
        for turn in rules.answers(known):
            key = state, frozenset(rules.errors[turn[1]])
            moves[key] = None
            if (e := choice[turn]) is not None:
                then = rules.after(turn[0], e)
                if number.setdefault(then, len(states)) == len(states):
                    states.append(then)
                moves[key] = e, number[then]
    return BestTeacher(moves)
