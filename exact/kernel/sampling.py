"""Confirming a large game in part: random runs, and for each fact a run of its worst learner.

What the proof says of the rest is taken as true. The budget is counted in branches, so that no
report depends on the clock.
"""

from contextlib import suppress
from math import inf
from random import Random
from typing import Any

from teachcert.exact.budget import Budget
from teachcert.exact.kernel.chance import TooManyBranches
from teachcert.exact.kernel.conditions import START, Check, Confirmed, Kernel
from teachcert.exact.kernel.rules import Answer
from teachcert.exact.kernel.walk import END, Transition, Walk, require
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.proof import Branch, Fact, Guide, Point, Position

ITEMS = 256
"""A branch costs one more for each so many hypotheses and examples that it handles."""
TRIES = 4
"""The answers that a random run tries at a position, before it takes the smallest."""


def kernel_within(game: Game, guide: Guide, budget: Budget, branches: float) -> Kernel:
    """It takes the whole game, if that has no more than so many branches."""
    if branches == inf:
        return Kernel.of(game, guide, budget)
    with game.watched(budget):
        sample = _Sample(game, guide, budget)
        if 8 * guide.size <= branches:  # or else it can hardly fit
            sample.allow(branches)
            with suppress(TooManyBranches):
                sample.list_all()
                return Kernel(sample)
        sample.list_random_runs(branches / 4)
    return _PartialKernel(sample, guide, branches / 16)


class _Sample(Walk):
    """A walk that raises `TooManyBranches` for an answer that it cannot afford."""

    def allow(self, branches: float, for_one_answer: float = inf) -> None:
        self.left, self._for_one_answer = branches, for_one_answer

    def if_affordable(self, number: int, place: int) -> list[Transition]:
        try:
            return self.list_answer(number, place)
        except TooManyBranches:
            return []

    def list_random_runs(self, branches: float) -> None:
        """In these, every branch is as likely as any other."""
        self.allow(branches, branches / 4)
        random, number, smallest = Random(0), 0, dict[int, int]()
        while self.left > 0:
            self.left -= 1 + len(answers := self.answers(number)) // ITEMS
            if number not in smallest:
                sizes = [self._most_errors(answer) or inf for answer in answers]
                smallest[number] = sizes.index(min(sizes))
            places = [*(random.randrange(len(answers)) for _ in range(TRIES)), smallest[number]]
            found = (self.if_affordable(number, place) for place in places)
            onward = [one.target for one in next(filter(None, found), []) if one.target >= 0]
            number = random.choice(onward) if onward else 0

    def _branches(self, position: Position, answer: Answer) -> list[Branch]:
        if min(self._for_one_answer, self.left) < len(answer):  # before looking through a lottery
            raise TooManyBranches
        errors, mind = self.game.task.errors, self.rules.minds.values[position.mind]
        live = mind.mistakes if self.game.model.narrows else errors
        each = 1 + (len(live) + len(position.table) + self._most_errors(answer)) // ITEMS
        if (most := min(self._for_one_answer, self.left) / each / max(len(answer), 1)) < 1:
            raise TooManyBranches
        try:
            branches = self.rules.branches(position, answer, most)
        except TooManyBranches:
            self.left -= each * max(1, most / 4)
            raise
        self.left -= each * len(branches)
        return branches

    def _most_errors(self, answer: Answer) -> int:
        errors = self.game.task.errors
        return max((len(errors[h]) for offer in answer for h in offer.offered), default=0)


class _PartialKernel(Kernel):
    def __init__(self, sample: _Sample, guide: Guide, branches_for_a_fact: float) -> None:
        super().__init__(sample)
        self._sample, self._guide, self._branches = sample, guide, branches_for_a_fact
        self.events.update(guide.events)

    @property
    def confirmed(self) -> Confirmed:
        return "part" if any(one.target != END for one in self._walk.transitions()) else "none"

    def _best_first_answer(self, fact: Fact) -> Any:
        """As the proof states it, since not all first answers are listed."""
        stated = self._guide.bound(fact)
        found, start = super()._best_first_answer(fact), self._check(fact).value(START)
        require(fact.from_below or found <= stated, "a first answer is worth more than the bound")
        may_be_less = fact.from_below or fact.quantity.opening is not None
        agrees = stated <= start if may_be_less else stated == start
        require(agrees, "the bound is not the value of the first position")
        return stated

    def _run(self, check: Check) -> None:
        with self._sample.game.watched(self._sample.budget):
            followed = self._follow_the_worst_learner(check)
        check.run(must_earn=followed.__contains__)

    def _follow_the_worst_learner(self, check: Check) -> set[Point]:
        """List its answers along the branches that add the most to its value. From below nothing
        else is checked, so then along its other branches too, as far as the budget goes."""
        sample, followed, reached = self._sample, set[Point](), [START]
        sample.allow(self._branches)
        while reached and sample.left > 0:
            if (point := reached.pop()) in followed:
                continue
            sample.left -= 1
            offered = self._guide.worst_offer(check.fact, point)
            answers = enumerate(sample.answers(point.number))
            places = [i for i, one in answers if any(offer.offered == offered for offer in one)]
            listed = [sample.if_affordable(point.number, place) for place in places]
            if listed and all(listed):
                followed.add(point)
                steps = (step for one in listed for step in check.steps(point, one))
                best = sorted(steps, key=check.share, reverse=True)
                onward = [then for _, _, then in best if then]
                reached = [*onward[:0:-1] * check.fact.from_below, *reached, *onward[:1]]
        return followed
