"""The kernel: it checks a proof against the teacher's own code, and searches for nothing.

A proof lists the positions to expand, and gives each position a number for each quantity. The
kernel expands them in an arena of its own, so it has every legal answer and every branch of chance.
A position that they lead to and that is not listed is cut off, and counts towards ε. Then it checks
one inequality for each answer. The conditions are those of Chatterjee, Quatmann, Schäffeler,
Weininger, Winkler and Zilken (TACAS 2025), and docs/verdict-certificates.md states them in words.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import inf
from operator import add, mul
from typing import Any, NamedTuple, Protocol

from gmpy2 import mpz

from teachcert.exact.budget import Budget
from teachcert.exact.rules.graph import END, START, Goal, Graph, Move, goal_of
from teachcert.exact.rules.graph import with_wrong_answers_capped as capped
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.quantities import Cut, Most, Quantity, Tail
from teachcert.exact.terms.worst import Value, Worst, rounded_up, with_cut_runs


class ProofRejected(RuntimeError):
    """The proof does not hold for this teacher on this class."""


class Fact(NamedTuple):
    """What some numbers are to show."""

    quantity: Quantity
    cap: int | None = None
    """Of the learners that give at most this many wrong answers."""
    from_below: bool = False


class Numbers(NamedTuple):
    """Node i has the value values[i] / scale. A total's may be infinite."""

    values: Sequence[Any]
    scale: int
    ranks: Sequence[int] = ()


class Proof(Protocol):
    @property
    def order(self) -> Sequence[int]:
        """The positions to expand. Each is numbered when one of these first leads to it."""

    @property
    def size(self) -> int:
        """One more than the number of positions."""

    def numbers(self, fact: Fact) -> Numbers: ...


class Kernel:
    """The worst cases that a proof establishes. Any flaw in it raises `ProofRejected`."""

    limit = None

    def __init__(self, game: Game, proof: Proof, budget: Budget) -> None:
        self.task, self._proof, self._budget = game.task, proof, budget
        stated = proof.size
        with game.watched(budget):
            arena = game.arena("kernel", budget)
            moves: dict[int, Sequence[Move]] = {END: []}
            for node in proof.order:
                _require(START <= node < len(arena.positions), f"nothing leads to position {node}")
                _require(node not in moves, f"position {node} is listed twice")
                moves[node] = arena.moves(node)
                _require(len(arena.positions) <= stated, "the game has more positions than it")
        size = len(arena.positions)
        _require(START in moves, "the first position is not listed")
        _require(size == stated, f"the game has {size - 1} positions, not {stated - 1}")
        self._graphs: dict[int | None, Graph] = {
            None: Graph(size, moves, arena.events, range(size))
        }
        self._checked: dict[Fact, tuple[Goal, Numbers]] = {}
        self.oracle, self.events = arena.oracle, arena.events
        self.figures = {name for event in arena.events for name, _ in event.figures}

    @cached_property
    def epsilon(self) -> Fraction:
        """No learner reaches a position that was cut off with a greater probability."""
        return rounded_up(self._bound(Fact(Cut())))

    def worst(
        self, quantity: Quantity, cap: int | None = None, *, from_below: bool = False
    ) -> Worst:
        """Its low end is 0, unless it is to be confirmed from below too."""
        uncut = self._bound(Fact(quantity, cap))
        low = self._bound(Fact(quantity, cap, True)) if from_below else Fraction(0)
        return Worst(low, with_cut_runs(uncut, quantity, self.task.m, self.epsilon), uncut)

    def _bound(self, fact: Fact) -> Value:
        quantity, cap, from_below = fact
        if isinstance(quantity, Tail):
            if quantity.exceeded_by(0):
                return Fraction(1)
            most = self._bound(Fact(Most(quantity.amount, opening=quantity.opening), cap))
            if most != inf and not quantity.exceeded_by(Fraction(most)):
                return Fraction(0)
        fact = fact._replace(quantity=replace(quantity, opening=None))
        if fact not in self._checked:
            if cap not in self._graphs:
                self._graphs[cap] = capped(self._graphs[None], cap or 0, self._budget)
            goal = goal_of(self._graphs[cap], fact.quantity, self.task.k, self._budget)
            if goal.kind != "endless" and not goal.prizes and not any(goal.gains):
                return Fraction(0)
            numbers = self._proof.numbers(fact)
            _require_well_formed(goal, numbers, from_below)
            (_check_from_below if from_below else _check)(goal, numbers, self._budget.poll)
            self._checked[fact] = goal, numbers
        return first_value(*self._checked[fact], quantity.opening, from_below)


def first_value(goal: Goal, numbers: Numbers, opening: int | None, from_below: bool) -> Value:
    """The most that a first answer is worth, if it has that many errors."""
    worth, best = worth_of(goal, numbers, from_below), Fraction(0)
    for move in goal.graph.opening_moves(opening):
        top, bottom = worth(move)
        if top == inf:
            return inf
        best = max(best, Fraction(int(top), int(bottom * numbers.scale * goal.unit)))
    return best


def worth_of(goal: Goal, numbers: Numbers, from_below: bool) -> Callable[[Move], tuple[Any, int]]:
    """What an answer earns, with the values of where it leads, as a fraction."""
    gain = [gain * numbers.scale for gain in goal.gains].__getitem__
    value = numbers.values.__getitem__

    def mean(move: Move) -> tuple[Any, int]:
        earned = map(add, map(gain, move.events), map(value, move.targets))
        return sum(map(mul, move.weights if from_below else move.most, earned)), move.total

    def total(move: Move) -> tuple[Any, int]:
        return max(map(add, map(gain, move.events), map(value, move.targets))), 1

    def peak(move: Move) -> tuple[Any, int]:
        return max(*map(gain, move.events), *map(value, move.targets)), 1

    return {"mean": mean, "endless": mean, "total": total, "peak": peak}[goal.kind]


def _check(goal: Goal, numbers: Numbers, poll: Callable[[], None]) -> None:
    """No answer is worth more than its position, so the values bound what any learner earns."""
    values, scale, ranks = numbers
    worth = worth_of(goal, numbers, from_below=False)
    for node in goal.prizes:
        _require(values[node] >= scale, f"position {node} is worth 1")
    for node, moves in goal.graph.moves.items():
        poll()
        for move in moves:
            top, bottom = worth(move)
            if top > values[node] * bottom:
                raise ProofRejected(f"an answer is worth more than position {node}")
        # Unless it is given up as endless, the run can always get nearer to an end.
        if goal.kind == "endless" and values[node] < scale:
            for move in moves:
                if min(map(ranks.__getitem__, move.targets)) >= ranks[node]:
                    raise ProofRejected(f"an answer at position {node} lowers no rank")


def _check_from_below(goal: Goal, numbers: Numbers, poll: Callable[[], None]) -> None:
    """Play the witness: some answer earns each value, and does not put that off for ever."""
    values, scale, ranks = numbers
    worth = worth_of(goal, numbers, from_below=True)

    def earns(node: int, move: Move) -> bool:
        if goal.kind == "total":
            return any(
                goal.gains[event] * scale + values[target] >= values[node]
                and ranks[target] < ranks[node]
                for event, target in zip(move.events, move.targets, strict=True)
            )
        top, bottom = worth(move)
        nearer = min(map(ranks.__getitem__, move.targets)) < ranks[node]
        return nearer and bool(top >= values[node] * bottom)

    _require(goal.kind in ("mean", "total"), "a worst case of that kind has no witness")
    for node, value in enumerate(values):
        poll()
        if value > (scale if node in goal.prizes else 0):
            moves = goal.graph.moves.get(node, ())
            _require(any(earns(node, move) for move in moves), f"no answer earns position {node}")


def _require_well_formed(goal: Goal, numbers: Numbers, from_below: bool) -> None:
    values, scale, ranks = numbers
    size = goal.graph.size
    may_be_infinite = goal.kind == "total" and not from_below and scale == 1
    finite = [value for value in values if value != inf] if may_be_infinite else values
    _require(
        {type(scale), *map(type, finite), *map(type, ranks)} <= {int, mpz}, "it needs integers"
    )
    _require(len(values) == size and scale > 0, "it needs a value for each position")
    _require(min(values) >= 0 and min(goal.gains, default=0) >= 0, "a value is negative")
    if from_below or goal.kind == "endless":
        _require(len(ranks) == size, "it needs a rank for each position")


def _require(condition: bool, flaw: str) -> None:
    if not condition:
        raise ProofRejected(flaw)
