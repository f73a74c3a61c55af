"""Worst cases on bounding classes, which no class inside them can exceed."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property

from teachcert.checks.sweeps.results import Extremes
from teachcert.exact.explorer import Exploration, Most, Probability, Worst
from teachcert.exact.explorer.derived import with_wrong_answers_capped
from teachcert.exact.explorer.quantities import Quantity
from teachcert.reference.task import mask_of
from teachcert.reference.teachers.base import Base
from teachcert.reference.teachers.threshold import Threshold


class Ceilings:
    """For the realizable classes that lie inside one of those explored."""

    def __init__(self, explorations: Sequence[Exploration]) -> None:
        self._capped: dict[int | None, Sequence[Exploration]] = {None: explorations}
        self._worst: dict[tuple[Quantity, int | None], Worst] = {}
        self._explorations = explorations
        self.m = explorations[0].arena.task.m
        self.epsilon = max(exploration.epsilon for exploration in explorations)
        self.figures = {name for exploration in explorations for name in exploration.figures}

    def can_cap(self, rivals: int) -> bool:
        """Whether that many rivals limit the wrong answers, to fewer than the m of any class."""
        return rivals == 0 or (rivals < self.m and self._rules_out_each_answer)

    def worst(self, quantity: Quantity, cap: int | None) -> Worst:
        """Over the learners that give at most `cap` wrong answers."""
        if cap is not None and cap not in self._capped:
            self._capped[cap] = [
                replace(one, graph=with_wrong_answers_capped(one.graph, cap, one.budget))
                for one in self._explorations
            ]
        if (quantity, cap) not in self._worst:
            worsts = [exploration.worst(quantity) for exploration in self._capped[cap]]
            high = max(worst.high for worst in worsts)
            self._worst[quantity, cap] = replace(max(worsts, key=lambda w: w.low), high=high)
        return self._worst[quantity, cap]

    def extremes(self, rivals: int) -> Extremes:
        """For the classes with at most that many rivals."""
        cap = rivals if self.can_cap(rivals) else None
        fail, examples = self.worst(Probability("fail"), cap), self.worst(Most("examples"), cap)
        return Extremes.of(fail, examples, self.epsilon, upper=True)

    @cached_property
    def _rules_out_each_answer(self) -> bool:
        return all(map(_sends_a_mistake, self._explorations))


def _sends_a_mistake(exploration: Exploration) -> bool:
    """Whether every reply to a wrong answer ends the run or sends one of its mistakes."""
    arena = exploration.arena
    for node in exploration.graph.moves.keys() - {0}:
        position = exploration.positions[node]
        for lot in (lot for choice in arena.choices(position) for lot in choice):
            exploration.budget.poll()
            if wrong := mask_of(e for h in lot.offered for e in arena.task.errors[h]):
                branches = arena.law(position, lot, exploration.budget.poll).branches
                if any(b.reply == "send" and not b.examples & wrong for b in branches):
                    return False
    return True


def possible_runs(teacher: object, m: int) -> Hashable | None:
    """Equal for two reference teachers that have the same runs, with other probabilities.

    From m draws on, more draws make no new set possible. Any q between 0 and 1 allows every set.
    """
    if type(teacher) is Base:
        return replace(teacher, r=min(teacher.r, m))
    if type(teacher) is Threshold and 0 < teacher.q < 1:
        return Threshold, teacher.omega, teacher.weights
    return None
