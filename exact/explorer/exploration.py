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
from teachcert.exact.explorer.graph import Graph
from teachcert.exact.explorer.maxima import Maximum, Witness, maximum
from teachcert.exact.explorer.ranks import ranks_of_a_witness, ranks_to_an_end
from teachcert.exact.explorer.search import Search
from teachcert.exact.explorer.strategy import Strategy
from teachcert.exact.explorer.symmetry import try_symmetry
from teachcert.exact.kernel import Fact, Kernel, Numbers, first_value
from teachcert.exact.rules.arena import Arena
from teachcert.exact.rules.graph import END, Goal, goal_of, with_wrong_answers_capped
from teachcert.exact.rules.repeats import require_repeatable
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.game import Game, SymmetryUse
from teachcert.exact.terms.quantities import Cut, ExpectedExamples, Most, Quantity, Tail
from teachcert.exact.terms.worst import Value, Worst, rounded_up, with_cut_runs
from teachcert.reference import Task
from teachcert.reference.models import LearnerModel, as_model
from teachcert.reference.play import model_of
from teachcert.reference.protocol import AnyTeacher
from teachcert.reference.replies import check_teacher
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject, until_settled

DEFAULT_WIDTH = Fraction(1, 10**13)
CLOSING_STATES = 5_000
CLOSING_REPLIES = 16
CLOSING_BITS = 1 << 13
"""How far a user's runs are followed past the cut, in case they end."""


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """A teacher's game against every learner of a model, on one task. It is a `Proof` too."""

    game: Game
    arena: Arena
    graph: Graph
    budget: Budget
    epsilon: Fraction = Fraction(0)
    """No learner reaches the runs that were cut off with a greater probability."""
    limit: str | None = None
    """Why the exploration stopped early, if it did. Then `low` values are all that is known."""
    symmetry_tests: int | None = None
    """If a user's word on symmetry was taken, at how many states it was tried."""
    _graphs: dict[int, Graph] = field(default_factory=dict, init=False)
    _solved: dict[Fact, tuple[Goal, Maximum]] = field(default_factory=dict, init=False)
    _known: dict[Fact, Worst] = field(default_factory=dict, init=False)

    @property
    def task(self) -> Task:
        return self.game.task

    @property
    def states(self) -> int:
        return self.graph.size - 1

    @property
    def events(self) -> Sequence[Event]:
        return self.graph.events

    @cached_property
    def figures(self) -> list[str]:
        """The names of the figures that the teacher reports on some run."""
        return sorted({name for event in self.graph.events for name, _ in event.figures})

    def worst(
        self, quantity: Quantity, cap: int | None = None, *, from_below: bool = True
    ) -> Worst:
        """The greatest value of a quantity over all learners. Raises `LimitReached` out of time."""
        if (fact := Fact(quantity, cap)) not in self._known:
            self.budget.doing = f"{self.states:,} states: finding {quantity}"
            low, uncut = self._value(fact._replace(from_below=True)), self._value(fact)
            epsilon = Fraction(1) if self.limit else self.epsilon
            high = with_cut_runs(uncut, quantity, self.task.m, epsilon)
            witness, arena = self._witness(fact), self.arena  # a cycle would keep self in memory
            self._known[fact] = Worst(low, high, uncut, lambda: Strategy(arena, witness()))
        return self._known[fact]

    @property
    def order(self) -> Sequence[int]:
        return [node for node in self.graph.moves if node != END]

    @property
    def size(self) -> int:
        return self.graph.size

    def numbers(self, fact: Fact) -> Numbers:
        goal, (numbers, _) = self._solve(fact)
        if fact.from_below:
            return numbers._replace(ranks=ranks_of_a_witness(goal, numbers))
        if goal.kind == "endless":
            return numbers._replace(ranks=ranks_to_an_end(self._graph(fact.cap), numbers))
        return numbers

    def goal(self, fact: Fact) -> Goal:
        """What its numbers are the values of."""
        return self._solve(fact)[0]

    def kernel(self, game: Game | None = None) -> Kernel:
        """The kernel, with this proof before it."""
        self.budget.doing = f"{self.states:,} states: the kernel checks the proof"
        with _no_collection(self.game):
            return Kernel(game or self.game, self, self.budget)

    def _value(self, fact: Fact) -> Value:
        quantity = fact.quantity
        if isinstance(quantity, Tail) and (plain := self._plain_tail(quantity, fact.cap)):
            return plain[0]
        goal, (numbers, _) = self._solve(fact._replace(quantity=replace(quantity, opening=None)))
        return first_value(goal, numbers, quantity.opening, fact.from_below)

    def _plain_tail(self, tail: Tail, cap: int | None) -> tuple[Fraction] | None:
        """Its value, if every run or no run passes the threshold."""
        most = self._value(Fact(Most(tail.amount, opening=tail.opening), cap))
        if tail.exceeded_by(0) or (most != inf and not tail.exceeded_by(Fraction(most))):
            return (Fraction(tail.exceeded_by(0)),)
        return None

    def _solve(self, fact: Fact) -> tuple[Goal, Maximum]:
        graph = self._graph(fact.cap)
        if graph.is_exact:
            fact = fact._replace(from_below=False)
        if fact not in self._solved:
            with _no_collection(self.game):
                goal = goal_of(graph, fact.quantity, self.task.k, self.budget)
                solved = goal
                if not graph.is_exact and not fact.from_below and goal.kind in ("mean", "endless"):
                    solved = goal._replace(graph=Graph.at_most(goal.graph))
                likeliest = isinstance(fact.quantity, ExpectedExamples)
                self._solved[fact] = goal, maximum(solved, self.budget, likeliest)
        return self._solved[fact]

    def _witness(self, fact: Fact) -> Callable[[], Witness]:
        quantity, graph, k = fact.quantity, self._graph(fact.cap), self.task.k
        if isinstance(quantity, Tail) and self._plain_tail(quantity, fact.cap):
            quantity = Most(quantity.amount, opening=quantity.opening)
        if quantity.opening is None:
            return self._solve(Fact(quantity, fact.cap, True))[1][1]

        def for_that_opening() -> Witness:
            budget = Budget(Limits(seconds=inf))
            goal = goal_of(graph, quantity, k, budget)
            opened = Graph.opening_with(goal.graph, quantity.opening)
            return maximum(goal._replace(graph=opened), budget)[1]()

        return for_that_opening

    def _graph(self, cap: int | None) -> Graph:
        if cap is not None and cap not in self._graphs:
            self._graphs[cap] = with_wrong_answers_capped(self.graph, cap, self.budget)
        return self.graph if cap is None else self._graphs[cap]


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
    with _no_collection(game), game.watched(budget):
        search = Search(arena := game.arena("explorer", budget))
        try:
            graph, epsilon = _deepen(search, width / max(game.task.m, 1))
            if epsilon and not game.teacher.is_ours and _closes(search):
                graph, epsilon = search.graph(), Fraction(0)
            return Exploration(
                game, arena, graph, budget, epsilon, None, _doubt(game, arena, budget)
            )
        except LimitReached as reached:
            limit = str(reached)
    # If this is cut short, a violation is still a run of the teacher's own code.
    tests, extra = 0 if game.conditional else None, budget.overtime()
    with suppress(LimitReached), game.watched(extra):
        tests = _doubt(game, arena, extra)
    if game.conditional:  # positions that were merged on a word bound nothing from below
        extra = budget.overtime()
        extra.limits = replace(extra.limits, states=min(budget.limits.states, CLOSING_STATES))
        unmerged = explored(replace(game, symmetry="off"), extra, width)
        return replace(unmerged, limit=unmerged.limit and limit, budget=budget.overtime())
    return Exploration(game, arena, search.graph(), budget.overtime(), Fraction(0), limit, tests)


def _doubt(game: Game, arena: Arena, budget: Budget) -> int | None:
    """Look for what would make a refusal more useful than a verdict."""
    tests = try_symmetry(arena, budget.poll) if game.conditional else None
    require_repeatable(arena.oracle, budget.poll)
    return tests


@contextmanager
def _no_collection(game: Game) -> Iterator[None]:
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
    depth, budget = log2(goal.denominator) - log2(goal.numerator) + 3, search.arena.budget
    while True:
        search.explore(depth)
        graph = search.graph()
        if len(graph.moves) == graph.size:
            return graph, Fraction(0)
        cut = goal_of(graph if graph.is_exact else Graph.at_most(graph), Cut(), 0, budget)
        epsilon = rounded_up(first_value(cut, maximum(cut, budget)[0], None, False))
        if epsilon <= goal:
            return graph, epsilon
        depth += max(4, depth / 8)


def _closes(search: Search) -> bool:
    """Whether the runs that were put off end after all, a modest way past the cut."""
    budget = search.arena.budget
    limits = budget.limits
    states = min(limits.states, 4 * len(search.arena.positions) + CLOSING_STATES)
    budget.limits, search.longest_total = replace(limits, states=states), CLOSING_BITS
    search.allow_only(CLOSING_REPLIES)
    try:
        search.explore(inf)
    except LimitReached:
        return False
    finally:
        budget.limits = limits
    return True
