"""The conditions of a proof: one exact inequality for each answer.

A proof gives each position a value. If no answer is worth more than its position, the values bound
what any learner earns. The conditions are those of Chatterjee, Quatmann, Schäffeler, Weininger,
Winkler and Zilken (TACAS 2025), and docs/verdict-certificates.md states them in words.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, partial
from math import inf
from typing import Any, Literal, NamedTuple, cast

from gmpy2 import mpq

from teachcert.exact.budget import Budget
from teachcert.exact.kernel.walk import CUT, END, Transition, Walk, require
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.proof import Fact, Guide, Point, Proof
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
START = Point(0)


class Kernel:
    """The worst cases that a proof establishes. Any flaw in it raises `ProofRejected`.

    A game with more than so many `branches` is confirmed in part, for which the proof is a `Guide`.
    """

    limit = None

    def __init__(self, game: Game, proof: Proof, budget: Budget, branches: float = inf) -> None:
        self.task, self._game, self._proof, self._budget = game.task, game, proof, budget
        self._guide, self._branches = cast(Guide, proof), branches
        self._checked: dict[Fact, _Check] = {}
        with game.watched(budget):
            self._walk = walk = Walk(game, proof, budget)
            may_fit = branches == inf or 8 * self._guide.size <= branches
            self._whole = may_fit and walk.list_all(branches)
            if not self._whole:
                walk.list_some(branches / 4)
        listed = (one for answers in walk.listed.values() for one in answers.values())
        self.events = {one.event for transitions in listed for one in transitions}
        if not self._whole:
            self.events.update(self._guide.events)
        self.figures = {name for event in self.events for name, _ in event.figures}

    @property
    def positions(self) -> int:
        return len(self._walk.listed)

    @property
    def confirmed(self) -> Confirmed:
        listed = (one for answers in self._walk.listed.values() for one in answers.values())
        goes_on = any(one.target != END for transitions in listed for one in transitions)
        return "whole" if self._whole else "part" if goes_on else "none"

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
        """The most that a first answer is worth."""
        quantity, cap, from_below = fact
        if isinstance(quantity, Tail):
            if quantity.exceeded_by(0):
                return Fraction(1)
            most = self._bound(Fact(Most(quantity.amount, opening=quantity.opening), cap))
            if most != inf and not quantity.exceeded_by(Fraction(most)):
                return Fraction(0)
        stated = None if self._whole else self._guide.bound(fact)
        check = self._check(fact._replace(quantity=replace(quantity, opening=None)))
        worths = [
            check.worth(steps)
            for transitions, steps in check.answers(START)
            if quantity.opening in (None, *(_errors(one.event) for one in transitions))
        ]
        bound = max(worths, default=0)
        if stated is not None:
            found, bound = bound, stated
            require(from_below or found <= bound, "a first answer is worth more than the bound")
            start = check.value(START)
            agrees = (
                bound <= start if from_below or quantity.opening is not None else bound == start
            )
            require(agrees, "the bound is not the value of the first position")
        return inf if bound == inf else fraction(bound)

    def _check(self, fact: Fact) -> "_Check":
        if fact not in self._checked:
            check = _Check(fact, self._walk, self._proof)
            followed = {} if self._whole else self._follow_the_worst_learner(check)
            reached, seen = [START], {START}
            for point in reached:  # which grows meanwhile
                self._budget.poll()
                answers = [steps for _, steps in check.answers(point)]
                if not fact.from_below:
                    check.no_answer_is_worth_more(point, answers)
                elif self._whole or point in followed:
                    check.some_answer_earns_it(point, answers)
                for then in (step.then for steps in answers for step in steps):
                    if then is not None and then not in seen:
                        seen.add(then)
                        reached.append(then)
            self._checked[fact] = check
        return self._checked[fact]

    def _follow_the_worst_learner(self, check: "_Check") -> set[Point]:
        """List its answers along the branches that add the most to its value."""
        walk, followed = self._walk, set[Point]()
        walk.left, point = self._branches / 16, cast(Point | None, START)
        with self._game.watched(self._budget):
            while point and point not in followed and walk.left > 0:
                walk.left -= 1
                offered = self._guide.worst_offer(check.fact, point)
                answers = enumerate(walk.answers(point.number))
                places = [i for i, one in answers if any(o.offered == offered for o in one)]
                listed = [walk.list_answer(point.number, place, walk.left) for place in places]
                if not listed or None in listed:
                    break
                followed.add(point)
                steps = [s for one in listed for s in check.steps(point, one or []) if s.then]
                point = max(steps, key=check.share).then if steps else None
        return followed


class _Step(NamedTuple):
    probability: Any
    gain: Any
    then: Point | None
    """None if nothing more is earned."""


class _Check:
    """The conditions of one fact."""

    def __init__(self, fact: Fact, walk: Walk, proof: Proof) -> None:
        self.fact, self._walk, self._proof = fact, walk, proof
        self.value, self._gain = cache(self._value), cache(self._gain_of)
        self._rank = cache(partial(proof.rank, fact))

    def answers(self, point: Point) -> Iterator[tuple[list[Transition], list[_Step]]]:
        """Those that were listed, and that the cap on wrong answers allows."""
        for transitions in self._walk.listed.get(point.number, {}).values():
            is_wrong = all(_is_wrong(one.event) for one in transitions)
            if self.fact.cap is None or point.wrong_answers < self.fact.cap or not is_wrong:
                yield transitions, self.steps(point, transitions)

    def steps(self, point: Point, transitions: list[Transition]) -> list[_Step]:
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
            steps.append(_Step(low if from_below else high, gain, then))
        return steps

    def worth(self, steps: list[_Step]) -> Any:
        """What an answer earns, with the values of where it leads."""
        if isinstance(self.fact.quantity, Most | Peak):
            return max(map(self.share, steps))
        return sum(map(self.share, steps))

    def share(self, step: _Step) -> Any:
        """A branch's part in that."""
        value = self.value(step.then) if step.then else 0
        match self.fact.quantity:
            case Peak():
                return max(step.gain, value)
            case Most():
                return inf if value == inf else step.gain + value
        return step.probability * (step.gain + value)

    def no_answer_is_worth_more(self, point: Point, answers: list[list[_Step]]) -> None:
        value, name = self.value(point), f"position {point.number}"
        for steps in answers:
            require(self.worth(steps) <= value, f"an answer is worth more than {name}")
            # Unless it is given up as endless, the run can always get nearer to an end.
            if self.fact.quantity == Probability("endless") and value < 1:
                nearer = any(self._is_nearer(step, point) for step in steps)
                require(nearer, f"an answer at {name} lowers no rank")

    def some_answer_earns_it(self, point: Point, answers: list[list[_Step]]) -> None:
        """And does not put that off for ever."""
        value = self.value(point)

        def earns(steps: list[_Step]) -> bool:
            nearer = [step for step in steps if self._is_nearer(step, point)]
            counted = nearer if isinstance(self.fact.quantity, Most | Peak) else steps
            return bool(nearer) and self.worth(counted) >= value

        require(value == 0 or any(map(earns, answers)), f"no answer earns position {point.number}")

    def _is_nearer(self, step: _Step, point: Point) -> bool:
        return step.then is None or self._rank(step.then) < self._rank(point)

    def _value(self, point: Point) -> Any:
        value = self._proof.value(self.fact, point)
        if value == inf and isinstance(self.fact.quantity, Most) and not self.fact.from_below:
            return inf
        require(type(value) in (int, mpq) and value >= 0, "a value is no rational from 0 up")
        return value

    def _gain_of(self, event: Event) -> Any:
        match self.fact.quantity:
            case Probability() as ending:
                return int(ending.happens(event, self._walk.rules.task.k))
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
