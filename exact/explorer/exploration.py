"""`explore`, and the worst cases that its result can give."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import ceil, inf, log2
from typing import Literal

from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.explorer.arena import Arena
from teachcert.exact.explorer.expectation import greatest_expectation
from teachcert.exact.explorer.graph import Graph
from teachcert.exact.explorer.maxima import Value, maximum
from teachcert.exact.explorer.oracle import Oracle
from teachcert.exact.explorer.position import Position
from teachcert.exact.explorer.quantities import Most, Peak, Quantity, ceiling_of
from teachcert.exact.explorer.search import Search
from teachcert.exact.explorer.strategy import Strategy
from teachcert.exact.explorer.symmetry import symmetry_applies, symmetry_fault
from teachcert.reference import InputError, SeededChance, Task
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.models import LearnerModel
from teachcert.reference.play import model_of
from teachcert.reference.protocol import AnyTeacher

DEFAULT_WIDTH = Fraction(1, 10**13)
PLAIN_EXAMPLES = 4
"""Up to here, symmetry saves our own teachers nothing."""
PLAIN_STATES = 2_000
"""A user's declaration of symmetry is relied on only past this many states."""
CLOSING_STATES = 5_000
CLOSING_BITS = 1 << 13
"""How far a user's chains of `Again` are followed past the cut, in case they end."""

SymmetryUse = Literal["auto", "on", "off"]


@dataclass(frozen=True)
class Worst:
    """A worst case lies from `low` to `high`. They are equal if everything was explored."""

    low: Value
    high: Value
    _strategy: Callable[[], Strategy] | None = field(default=None, repr=False, compare=False)

    def __repr__(self) -> str:
        low, high = (
            str(x) if isinstance(x, float) else short_text(x, 5) for x in (self.low, self.high)
        )
        return f"<Worst {low}>" if self.exact else f"<Worst {low} to {high}>"

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @cached_property
    def strategy(self) -> Strategy:
        """A learner that attains `low`."""
        if self._strategy is None:
            raise InputError("no learner is kept for this value; `explore` gives one")
        return self._strategy()


@dataclass(frozen=True, eq=False)
class Exploration:
    """A teacher's game against every learner of a model, on one task."""

    arena: Arena
    positions: Sequence[Position]
    graph: Graph
    budget: Budget
    epsilon: Fraction = Fraction(0)
    """No learner reaches the chains of `Again` that were cut off with a greater probability."""
    limit: str | None = None
    """Why the exploration stopped early, if it did. Then `low` values are all that is known."""
    symmetry_tests: int | None = None
    """If the teacher's symmetry was relied on, at how many states it was tested."""
    _known: dict[Quantity, Worst] = field(default_factory=dict, init=False, repr=False)

    @property
    def states(self) -> int:
        return self.graph.size - 1

    @cached_property
    def figures(self) -> list[str]:
        """The names of the figures that the teacher reports on some run."""
        return sorted({name for event in self.graph.events for name, _ in event.figures})

    def worst(self, quantity: Quantity) -> Worst:
        """The greatest value of a quantity over all learners. Raises `LimitReached` out of time."""
        if quantity not in self._known:
            self._known[quantity] = self._worst(quantity)
        return self._known[quantity]

    def _worst(self, quantity: Quantity) -> Worst:
        task = self.arena.task
        self.budget.doing = f"{self.states:,} states: finding {quantity}"
        low, witness = maximum(self.graph, quantity, task.k, self.budget)
        ceiling = ceiling_of(quantity, task.m)
        high: Value = inf if ceiling is None else ceiling
        if not self.limit and not self.epsilon:
            high = low
        elif not self.limit and not isinstance(quantity, Most | Peak):
            high = min(high, low + self.epsilon * high)
        arena, positions = self.arena, self.positions  # not self: a cycle would keep it in memory
        return Worst(low, high, lambda: Strategy(arena, positions, witness()))


def explore(
    teacher: AnyTeacher | Oracle,
    task: Task,
    model: LearnerModel | None = None,
    *,
    limits: Limits | Budget | None = None,
    symmetry: SymmetryUse = "auto",
    width: Fraction = DEFAULT_WIDTH,
) -> Exploration:
    """Play a teacher against every learner of `model`, by default its own, and every coin.

    If its chains of `Again` do not end, probabilities and means are enclosed within `width`.
    """
    if symmetry not in ("auto", "on", "off"):
        raise InputError(f"symmetry is auto, on or off, not {symmetry!r}")
    oracle = teacher if isinstance(teacher, Oracle) else Oracle(teacher, task.m)
    teacher = oracle.teacher(oracle.start)
    model = model or model_of(teacher)
    budget = limits if isinstance(limits, Budget) else Budget(limits)

    def attempt(symmetric: bool, states: int) -> Exploration:
        limits, budget.limits = budget.limits, replace(budget.limits, states=states)
        try:
            found = _explore(Arena(oracle, task, model, symmetric), budget, width)
        finally:
            budget.limits = limits
        if not symmetric or found.symmetry_tests is not None:
            return found
        # Positions merged on an untested word show nothing, not even a violation.
        extra = budget.overtime()
        extra.limits = replace(extra.limits, states=min(states, PLAIN_STATES))
        unmerged = _explore(Arena(oracle, task, model, False), extra, width)
        return replace(unmerged, limit=unmerged.limit and found.limit, budget=budget.overtime())

    states = budget.limits.states
    if symmetry == "off" or not symmetry_applies(teacher, task, model):
        return attempt(False, states)
    if symmetry == "auto" and oracle.trusted:
        return attempt(task.m > PLAIN_EXAMPLES, states)
    if symmetry == "auto" and not (plain := attempt(False, min(states, PLAIN_STATES))).limit:
        return plain
    return attempt(True, states)


def _explore(arena: Arena, budget: Budget, width: Fraction) -> Exploration:
    oracle, search = arena.oracle, Search(arena, budget)
    graph, epsilon, limit, tests = None, Fraction(0), None, None
    with oracle.watched(), _no_collection() if oracle.trusted else nullcontext():
        try:
            with nullcontext() if oracle.trusted else budget.alarm():
                graph, epsilon = _deepen(search, width / max(arena.task.m, 1))
                if epsilon and not oracle.trusted and _closes(search):
                    graph, epsilon = search.graph(), Fraction(0)
                tests = _test_symmetry(search, budget.poll) if arena.symmetry else None
                oracle.require_repeatable(budget.poll)
        except LimitReached as reached:
            limit = str(reached)
        except RecursionError:
            limit = "the teacher's state is nested too deeply"
        if limit:
            graph, epsilon = search.graph(), Fraction(0)
            if arena.symmetry and tests is None:
                with _as_far_as_possible(oracle, budget.overtime()) as poll:
                    tests = _test_symmetry(search, poll)
            # If this is cut short, a violation is still a run of the teacher's own code.
            with _as_far_as_possible(oracle, budget.overtime()) as poll:
                oracle.require_repeatable(poll)
            budget = budget.overtime()
    return Exploration(
        arena, search.positions, graph or search.graph(), budget, epsilon, limit, tests
    )


@contextmanager
def _as_far_as_possible(oracle: Oracle, budget: Budget) -> Iterator[Callable[[], None]]:
    """End the block quietly at a limit. It gets the function to poll."""
    alarm = nullcontext() if oracle.trusted else budget.alarm()
    with suppress(LimitReached, RecursionError), alarm:
        yield budget.poll


@contextmanager
def _no_collection() -> Iterator[None]:
    """The graph only grows, so looking through it for garbage would be wasted."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # age the new objects, or the next pass would visit them all
            gc.freeze()
            gc.unfreeze()
        if enabled:
            gc.enable()


def _deepen(search: Search, goal: Fraction) -> tuple[Graph, Fraction]:
    """Explore until no learner reaches what was put off with a probability above `goal`."""
    depth = log2(goal.denominator) - log2(goal.numerator) + 3
    while True:
        search.explore(depth)
        graph = search.graph()
        cut = {node: 1 for _, node in search.put_off if node not in graph.moves}
        if not cut:
            return graph, Fraction(0)
        no_rewards = [0] * len(graph.events)
        epsilon = _rounded_up(greatest_expectation(graph, no_rewards, cut, search.budget.poll)[0])
        if epsilon <= goal:
            return graph, epsilon
        depth += max(4, depth / 8)


def _closes(search: Search) -> bool:
    """Whether the chains of `Again` end after all, a modest way past the cut."""
    budget = search.budget
    limits = budget.limits
    states = min(limits.states, 4 * len(search.positions) + CLOSING_STATES)
    budget.limits, search.longest_total = replace(limits, states=states), CLOSING_BITS
    try:
        search.explore(inf)
    except (LimitReached, RecursionError):
        return False
    finally:
        budget.limits = limits
    return True


def _test_symmetry(search: Search, poll: Callable[[], None]) -> int:
    """Test the declaration by random renamings, at every state of a user's and a few of ours."""
    arena, chance = search.arena, SeededChance("symmetry")
    oracle, task = arena.oracle, arena.task
    positions = search.positions[1:]
    if oracle.trusted:
        positions = positions[:: 1 + len(positions) // 4]
    for position in positions:
        offers = [task.errors[h] for h in position.pending or arena.answers(position)]
        if oracle.trusted:  # our draws are not lumped here, so a wide offer would cost too much
            offers = [errors for errors in offers if len(errors) <= 3]
        for _ in range(min(len(offers), 1 if oracle.trusted else 4)):
            new = sorted(range(task.m), key=lambda _: chance.below(1 << 32))
            errors = offers.pop(chance.below(len(offers)))
            if fault := symmetry_fault(oracle, position.state, errors, new, poll):
                raise fault
    return len(positions)


def _rounded_up(value: Fraction) -> Fraction:
    """To two digits, so that the ε printed is the ε proved."""
    digits = (value.denominator.bit_length() - value.numerator.bit_length()) * 3 // 10
    while value * 10**digits < 10:
        digits += 1
    return Fraction(ceil(value * 10**digits), 10**digits)
