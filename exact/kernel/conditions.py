"""The conditions of a proof: one exact inequality for each answer.

A proof gives each position a value. If no answer is worth more than its position, the values bound
what any learner earns. The conditions are those of Chatterjee, Quatmann, Schäffeler, Weininger,
Winkler and Zilken (TACAS 2025), and docs/verdict-certificates.md states them in words.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, partial
from math import inf
from typing import Any, Literal

from gmpy2 import mpq

from teachcert.exact.budget import Budget
from teachcert.exact.kernel.walk import CUT, END, Transition, Walk, require
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.proof import Fact, Point, Proof
from teachcert.exact.terms.quantities import (
    Cut,
    ExpectedExamples,
    Most,
    Peak,
    Probability,
    Quantity,
    Tail,
    amount_of,
)
from teachcert.exact.terms.worst import Value, Worst, rounded_up, with_cut_runs
from teachcert.reference.arithmetic.numbers import fraction

Confirmed = Literal["whole", "part", "none"]
Step = tuple[Any, Any, Point | None]
"""A branch's probability, its gain, and where it leads unless nothing more is earned."""
START, ENDLESS = Point(0), Probability("endless")


class Kernel:
    """The worst cases that a proof establishes. Any flaw in it raises `ProofRejected`."""

    limit = None

    def __init__(self, walk: Walk) -> None:
        self.task, self._walk = walk.game.task, walk
        self.events = {one.event for one in walk.transitions()}
        self._checked: dict[Fact, Check] = {}

    @staticmethod
    def of(game: Game, proof: Proof, budget: Budget) -> "Kernel":
        with game.watched(budget):
            (walk := Walk(game, proof, budget)).list_all()
        return Kernel(walk)

    @property
    def confirmed(self) -> Confirmed:
        return "whole"

    @property
    def positions(self) -> int:
        return len(self._walk.listed)

    @cached_property
    def figures(self) -> set[str]:
        return {name for event in self.events for name, _ in event.figures}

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
        if isinstance(tail := fact.quantity, Tail):
            if tail.exceeded_by(0):
                return Fraction(1)
            most = self._bound(Fact(Most(tail.amount, opening=tail.opening), fact.cap))
            if most != inf and not tail.exceeded_by(Fraction(most)):
                return Fraction(0)
        bound = self._best_first_answer(fact)
        return inf if bound == inf else fraction(bound)

    def _best_first_answer(self, fact: Fact) -> Any:
        check = self._check(fact)
        worths = (
            check.worth(check.steps(START, transitions))
            for transitions in check.answers(START)
            if fact.quantity.opening in (None, *(_errors(one.event) for one in transitions))
        )
        return max(worths, default=0)

    def _check(self, fact: Fact) -> "Check":
        fact = fact._replace(quantity=replace(fact.quantity, opening=None))
        if fact not in self._checked:
            self._run(check := Check(fact, self._walk))
            self._checked[fact] = check
        return self._checked[fact]

    def _run(self, check: "Check") -> None:
        check.run(must_earn=lambda point: True)


class Check:
    """The conditions of one fact."""

    def __init__(self, fact: Fact, walk: Walk) -> None:
        self.fact, self._walk = fact, walk
        self._is_mean = not isinstance(fact.quantity, Most | Peak)
        self.value, self._gain = cache(self._value), cache(self._gain_of)
        self._rank = cache(partial(walk.proof.rank, fact))

    def run(self, must_earn: Callable[[Point], bool]) -> None:
        """At every point that the listed answers reach."""
        reached, seen = [START], {START, None}
        for point in reached:  # which grows meanwhile
            self._walk.budget.poll()
            answers = [self.steps(point, transitions) for transitions in self.answers(point)]
            if not self.fact.from_below:
                self.no_answer_is_worth_more(point, answers)
            elif must_earn(point):
                self.some_answer_earns_it(point, answers)
            new = dict.fromkeys(then for one in answers for _, _, then in one if then not in seen)
            seen.update(new)
            reached.extend(filter(None, new))

    def answers(self, point: Point) -> Iterator[list[Transition]]:
        """Those that were listed, and that the cap on wrong answers allows."""
        may_be_wrong = self.fact.cap is None or point.wrong_answers < self.fact.cap
        for transitions in self._walk.listed.get(point.number, {}).values():
            if may_be_wrong or not all(_is_wrong(one.event) for one in transitions):
                yield transitions

    def steps(self, point: Point, transitions: list[Transition]) -> list[Step]:
        """An irrational probability counts at the end that is safe."""
        quantity, cap, from_below = self.fact
        steps = []
        for low, high, event, target in transitions:
            gain, total, ends = self._gain(event), 0, target in (END, CUT)
            if isinstance(quantity, Tail):  # it earns 1 as the total passes the threshold
                total = point.total + gain
                gain = int(quantity.exceeded_by(total))
                ends = ends or gain == 1
            elif isinstance(quantity, Cut):
                gain = int(target == CUT)
            count = 0 if cap is None else min(cap, point.wrong_answers + _is_wrong(event))
            then = None if ends else Point(target, count, total)
            steps.append((low if from_below else high, gain, then))
        return steps

    def worth(self, steps: list[Step]) -> Any:
        """What an answer earns, with the values of where it leads."""
        shares = map(self.share, steps)
        return sum(shares) if self._is_mean else max(shares)

    def share(self, step: Step) -> Any:
        """A branch's part in that."""
        probability, gain, then = step
        value = self.value(then) if then else 0
        if self._is_mean:
            return probability * (gain + value)
        if isinstance(self.fact.quantity, Peak):
            return max(gain, value)
        return inf if value == inf else gain + value

    def no_answer_is_worth_more(self, point: Point, answers: list[list[Step]]) -> None:
        value, name = self.value(point), f"position {point.number}"
        worths = map(self.worth, answers)
        require(all(worth <= value for worth in worths), f"an answer is worth more than {name}")
        # Unless it is given up as endless, the run can always get nearer to an end.
        if self.fact.quantity == ENDLESS and value < 1:
            nearer = (self._descending(point, steps) for steps in answers)
            require(all(nearer), f"an answer at {name} lowers no rank")

    def some_answer_earns_it(self, point: Point, answers: list[list[Step]]) -> None:
        """And does not put that off for ever."""
        value = self.value(point)

        def earns(steps: list[Step]) -> bool:
            nearer = self._descending(point, steps)
            return bool(nearer) and self.worth(steps if self._is_mean else nearer) >= value

        require(value == 0 or any(map(earns, answers)), f"no answer earns position {point.number}")

    def _descending(self, point: Point, steps: list[Step]) -> list[Step]:
        """Those that end the run, or lower the rank."""
        return [one for one in steps if not one[2] or self._rank(one[2]) < self._rank(point)]

    def _value(self, point: Point) -> Any:
        value = self._walk.proof.value(self.fact, point)
        if value == inf and isinstance(self.fact.quantity, Most) and not self.fact.from_below:
            return inf
        require(type(value) in (int, mpq) and value >= 0, "a value is no rational from 0 up")
        return value

    def _gain_of(self, event: Event) -> Any:
        match self.fact.quantity:
            case Probability() as ending:
                return int(ending.happens(event, self._walk.game.task.k))
            case ExpectedExamples():
                return event.new
            case Peak(measure):
                return max(0, mpq(amount_of(event, measure)))
            case Most(amount) | Tail(amount):
                require(amount_of(event, amount) >= 0, "a total has a negative term")
                return mpq(amount_of(event, amount))
        return 0


def _errors(event: Event) -> int | None:
    return event.answer and event.answer.errors


def _is_wrong(event: Event) -> bool:
    return event.asked and bool(_errors(event))
