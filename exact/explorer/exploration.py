"""`explore`, and the worst cases and proofs that its result can give."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf, log2
from typing import Any

from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.explorer.blocks import FewerSets
from teachcert.exact.explorer.cells import Unlike
from teachcert.exact.explorer.declared import try_symmetry
from teachcert.exact.explorer.graph import Graph
from teachcert.exact.explorer.guide import Guide
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.explorer.positions import START, NeedsTable, Positions
from teachcert.exact.explorer.search import Search
from teachcert.exact.explorer.strategy import Strategy
from teachcert.exact.explorer.values import Values
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.game import Game, SymmetryUse
from teachcert.exact.terms.proof import Fact
from teachcert.exact.terms.quantities import Cut, Quantity
from teachcert.exact.terms.worst import Value, Worst, rounded_up, with_cut_runs
from teachcert.reference import Task, TeacherError
from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.models import LearnerModel, as_model
from teachcert.reference.play import in_run, model_of
from teachcert.reference.protocol import AnyTeacher
from teachcert.reference.replies import check_teacher
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject, until_settled

DEFAULT_WIDTH = Fraction(1, 10**13)
CLOSING_STATES = 5_000
CLOSING_REPLIES, CLOSING_LEVELS = 16, 1_000
CLOSING_BITS, CLOSING_BRANCHES = 1 << 13, 64
"""How far a user's runs are followed past the cut, in case they end."""


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """A teacher's game against every learner of a model, on one task."""

    game: Game
    graph: Graph
    budget: Budget
    epsilon: Fraction = Fraction(0)
    """No learner reaches the runs that were cut off with a greater probability."""
    limit: str | None = None
    """Why the exploration stopped early, if it did. Then `low` values are all that is known."""
    symmetry_tests: int | None = None
    """If a user's word on symmetry was taken, at how many states it was tried."""
    _known: dict[Fact, Worst] = field(default_factory=dict, init=False)

    @property
    def task(self) -> Task:
        return self.game.task

    @property
    def states(self) -> int:
        """At the limit on states, those that were met beyond it are not counted."""
        met = self.graph.size - 1
        return min(met, self.budget.limits.states) if self.limit else met

    @property
    def events(self) -> Sequence[Event]:
        return self.graph.events

    @cached_property
    def figures(self) -> list[str]:
        """The names of the figures that the teacher reports on some run."""
        return sorted({name for event in self.graph.events for name, _ in event.figures})

    @property
    def reductions(self) -> tuple[str, ...]:
        game, plans = self.game, self.graph.plans
        used = {"forgetting": game.forgets, "symmetry": game.symmetric, "blocks": plans.used_blocks}
        return tuple(name for name in used if used[name])

    @cached_property
    def values(self) -> Values:
        return Values(self.graph, self.budget)

    def worst(
        self, quantity: Quantity, cap: int | None = None, *, from_below: bool = True
    ) -> Worst:
        """The greatest value of a quantity over all learners. Raises `LimitReached` out of time."""
        if (fact := Fact(quantity, cap)) not in self._known:
            self.budget.doing = f"{self.states:,} states: finding {quantity}"
            with no_collection(self.game):
                low = _value(self.values.bound(Fact(quantity, cap, from_below=True)))
                uncut = _value(self.values.bound(fact))
            epsilon = Fraction(1) if self.limit else self.epsilon
            high = with_cut_runs(uncut, quantity, self.task.m, epsilon)
            witness = self.values.witness(fact)
            self._known[fact] = Worst(low, high, uncut, lambda: Strategy(witness()))
        return self._known[fact]

    def proof(self, *, short: bool = False) -> Guide:
        """For the kernel. `short` values are rounded up, and may fail to prove a tight claim."""
        self.budget.doing = f"{self.states:,} states: the kernel checks the proof"
        return Guide(self.values, short)


def explore(
    teacher: AnyTeacher | Subject,
    task: Task,
    model: LearnerModel | Callable[[Task], Any] | None = None,
    *,
    limits: Limits | Budget | None = None,
    symmetry: SymmetryUse = "auto",
    width: Fraction = DEFAULT_WIDTH,
) -> Exploration:
    """Play a teacher against every learner of `model`, by default its own, and every coin.

    If some of its runs do not end, probabilities and means are enclosed within `width`.
    """
    if not isinstance(teacher, Subject):
        check_teacher(instance := teacher)
        teacher = Subject(Source("teacher", lambda: instance), lambda maker: maker())
    game = Game.of(teacher, task, as_model(model) if model else model_of(teacher.first), symmetry)
    budget = limits if isinstance(limits, Budget) else Budget(limits)
    return until_settled(lambda: explored(game, budget, width))


def explored(game: Game, budget: Budget, width: Fraction = DEFAULT_WIDTH) -> Exploration:
    """One attempt, which ends in `StartOver` if a user's code turns out to need a slower way."""
    single, has_table, blocks = False, False, True
    while True:
        try:
            return _explored(game, budget, width, blocks, single, has_table)
        except Unlike:
            single = True
        except NeedsTable:
            has_table = True
        except FewerSets:
            blocks = False


def _explored(
    game: Game, budget: Budget, width: Fraction, blocks: bool, *layout: bool
) -> Exploration:
    search = None
    try:
        with no_collection(game), game.watched(budget):
            positions = Positions(game, budget, *layout)
            search = Search(positions, blocks and positions.by_blocks)
            try:
                graph, epsilon = _deepen(search, width / max(game.task.m, 1))
                if epsilon and not game.teacher.is_ours and _closes(search):
                    graph, epsilon = search.graph(), Fraction(0)
                return Exploration(game, graph, budget, epsilon, None, _doubt(positions, budget))
            except LimitReached as reached:  # here, so that the watch still makes its last checks
                limit = str(reached)
    except LimitReached as reached:  # the alarm can ring again before the block is left
        if search is None:
            raise
        limit = str(reached)
    # If this is cut short, a violation is still a run of the teacher's own code.
    extra = budget.overtime()
    with suppress(LimitReached), game.watched(extra):
        _doubt(positions, extra)
    if game.conditional:  # positions that were merged on a word bound nothing from below
        extra = budget.overtime()
        extra.limits = replace(extra.limits, states=min(budget.limits.states, CLOSING_STATES))
        unmerged = explored(replace(game, symmetry="off"), extra, width)
        return replace(unmerged, limit=unmerged.limit and limit, budget=budget.overtime())
    return Exploration(game, search.graph(), budget.overtime(), Fraction(0), limit)


def _value(bound: Any) -> Value:
    return inf if bound == inf else fraction(bound)


def _doubt(positions: Positions, budget: Budget) -> int | None:
    """Look for what would make a refusal more useful than a verdict."""
    states, declared = positions.states, positions.game.conditional
    tests = try_symmetry(states, positions.laws, budget.poll) if declared else None
    states.repeat(budget.poll)
    return tests


@contextmanager
def no_collection(game: Game) -> Iterator[None]:
    """The graph only grows, so looking through it for garbage is wasted. Users' code makes some."""
    thresholds = gc.get_threshold()
    makes_garbage = any(subject.is_users for subject in game.subjects)
    gc.set_threshold(*((100_000, 50, 1_000) if makes_garbage else (0,)))
    try:
        yield
    finally:
        # Age the new objects, or the next pass would visit them all.
        if thresholds[0] and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*thresholds)


def _deepen(search: Search, goal: Fraction) -> tuple[Graph, Fraction]:
    """Explore until no learner reaches what was put off with a probability above `goal`."""
    depth, budget = log2(goal.denominator) - log2(goal.numerator) + 3, search.positions.budget
    while True:
        _explore(search, depth)
        graph = search.graph()
        if not graph.unexplored.any():
            return graph, Fraction(0)
        epsilon = rounded_up(_value(Values(graph, budget).bound(Fact(Cut()))))
        if epsilon <= goal:
            return graph, epsilon
        depth += max(4, depth / 8)


def _closes(search: Search) -> bool:
    """Whether the runs that were put off end after all, a modest way past the cut."""
    budget = search.positions.budget
    limits = budget.limits
    states = min(limits.states, 4 * search.positions.size + CLOSING_STATES)
    budget.limits = replace(limits, states=states)
    search.plans.most_bits, search.plans.most_branches = CLOSING_BITS, CLOSING_BRANCHES
    search.allow_only(CLOSING_REPLIES, CLOSING_LEVELS)
    try:
        _explore(search, inf)
    except LimitReached:
        return False
    finally:
        budget.limits = limits
    return True


def _explore(search: Search, depth: float) -> None:
    """An error of the teacher's comes with the run that led to it."""
    try:
        search.explore(depth)
    except TeacherError as error:
        graph, (node, offered) = search.graph(), search.asking
        try:
            strategy = Strategy(Witness(graph, {}, graph.path_between(START, node)))
            located = in_run(error, strategy.run(), strategy.real(offered))
        except TeacherError:  # the run itself does not repeat
            raise error from None
        raise located from error
