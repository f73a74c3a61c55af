"""A piece of a sweep that settles cases by bounding classes. docs/sweeps.md has the argument.

It can prove a claim or leave it open. A bounding class that fails is no counterexample.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial

from teachcert.checks.checking import Checker
from teachcert.checks.claims.verdicts import Verdict, title_of
from teachcert.checks.conformance import conformance
from teachcert.checks.sweeps.assignment import Assignment, Finding, Span
from teachcert.checks.sweeps.bounding.case_judging import Answer, Judge
from teachcert.checks.sweeps.bounding.cases import Case, by_case
from teachcert.checks.sweeps.bounding.ceilings import Ceilings
from teachcert.checks.sweeps.families import (
    Family,
    bounding_family,
    small_families,
    small_TS,
    task_of,
)
from teachcert.checks.sweeps.results import Extremes, Tallies
from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer import explore
from teachcert.exact.explorer.exploration import SymmetryUse
from teachcert.reference import InputError, Setting, WorstCase
from teachcert.reference.play import without_run


@dataclass(frozen=True)
class Goal:
    """A claim, by name, to be proved on a case."""

    claim: str
    case: Case
    reason: str = ""
    """Why it is still open."""
    on_every_run: bool = False
    """It depends on which runs are possible, and not on their probabilities."""
    hopeless: bool = False
    """No smaller bounding class would help."""


@dataclass
class Bounded(Finding):
    tallies: Tallies = field(default_factory=dict)
    open: list[Goal] = field(default_factory=list)
    suspects: list[Family] = field(default_factory=list)
    """Classes to search, made of what the learners offered who broke a bound."""
    assumed_symmetry: bool = False
    extremes: Extremes | None = None


@dataclass(frozen=True)
class Bounding(ABC):
    """Goals, and classes such that each class of each goal's case lies inside one of them."""

    m: int
    symmetry: SymmetryUse
    goals: tuple[Goal, ...]
    """All have the first one's teacher, or are on every run and have its possible runs."""

    @abstractmethod
    def families(self) -> Iterable[Family]: ...

    def run(self, assignment: Assignment) -> Bounded:
        anything = Extremes(Fraction(1), Fraction(self.m), upper=True)
        found = Bounded(tallies=assignment.tallies(), extremes=anything)
        try:
            self._settle(assignment, found)
        except LimitReached as reached:
            return Bounded(f"on a bounding class with m = {self.m}, {reached}")
        except InputError as error:
            # It may rightly refuse a class of more than N hypotheses, so only a real class counts.
            reason = f"on a bounding class, {without_run(error)}"
            goals = [replace(goal, reason=reason) for goal in self.goals]
            return Bounded(tallies=assignment.tallies(), open=goals, extremes=anything)
        return found

    def _settle(self, assignment: Assignment, found: Bounded) -> None:
        question, budget, m = assignment.question, assignment.budget(), self.m
        context_for = cache(lambda N: assignment.started(m, N)[1])
        context = context_for(N := self.goals[0].case.N[0])
        checker = Checker(question)
        oracle = checker.oracle(Setting(m, N))
        tasks = [task_of(family, m) for family in self.families()]
        if not tasks:  # no class has the numbers of these cases
            return
        explorations = []
        for task in tasks:
            one = explore(oracle, task, WorstCase(), limits=budget, symmetry=self.symmetry)
            if one.limit:
                raise LimitReached(one.limit)
            found.assumed_symmetry |= one.symmetry_tests is not None and not oracle.trusted
            explorations.append(one)
        judge = Judge(Ceilings(explorations), budget, found.suspects)
        for goal in self.goals:
            if goal.claim == "like" and question.liked:
                theirs = checker.oracle(Setting(m, N), question.liked)
                contexts = (replace(context, task=task, budget=budget) for task in tasks)
                verdicts = [conformance(oracle, theirs, str(question.like), c) for c in contexts]
                self._count(goal, goal.case, judge.likeness(verdicts), found)
            for claim in question.all_claims:
                if title_of(claim)[0] == goal.claim:
                    known = context_for(goal.case.N[0]), question.parameters
                    for case, answer in by_case(goal.case, *known, partial(judge.judge, claim)):
                        self._count(goal, case, answer, found)
        if tasks[0].n == 1 << m:  # only the class of all subsets bounds every class
            with suppress(LimitReached):
                found.extremes = judge.ceilings.extremes(self.goals[0].case.n[1] - 1)

    def _count(self, goal: Goal, case: Case, answer: Answer, found: Bounded) -> None:
        if isinstance(answer, Verdict):
            found.tallies[goal.claim].count(answer, self.m, str(case))
        elif isinstance(answer, str):
            found.tallies[goal.claim].leave_out(answer)
        else:
            found.open.append(Goal(goal.claim, case, *answer))


@dataclass(frozen=True)
class BoundingClass(Bounding):
    """The target, and the sets of at most `most_errors` errors that meet a teaching set."""

    teaching_sets: tuple[tuple[int, ...], ...]
    most_errors: int

    def families(self) -> Iterable[Family]:
        return (bounding_family(self.m, T, self.most_errors) for T in self.teaching_sets)


@dataclass(frozen=True)
class ListedClasses(Bounding):
    """The very classes of the goals' one case, which has few hypotheses, up to renaming.

    In a larger class, a learner picks its few answers after seeing the coins. That can be too much.
    """

    def families(self) -> Iterable[Family]:
        case = self.goals[0].case
        for n in range(case.n[0], case.n[1] + 1):
            for family in small_families(self.m, n):
                errors = max(map(int.bit_count, family))
                if _within(errors, case.most_errors) and _within(small_TS(family), case.TS):
                    yield family


def _within(value: int, span: Span) -> bool:
    return span[0] <= value <= span[1]
