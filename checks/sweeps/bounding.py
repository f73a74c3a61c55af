"""A piece of a sweep that settles cases by one bounding class. docs/sweeps.md has the argument.

It can prove a claim or leave it open. A bounding class that fails is no counterexample.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from math import inf
from typing import NamedTuple

from teachcert.checks.checking import Checker
from teachcert.checks.claims import Bound, Claim
from teachcert.checks.conformance import conformance
from teachcert.checks.context import Context
from teachcert.checks.formulas import Formula, UndefinedClaim
from teachcert.checks.sweeps.cases import Case, LooksCloser, by_case
from teachcert.checks.sweeps.ceilings import Ceilings
from teachcert.checks.sweeps.families import Family, bounding_family, task_of
from teachcert.checks.sweeps.results import Tallies
from teachcert.checks.sweeps.terms import Finding, Terms
from teachcert.checks.verdicts import Verdict, title_of
from teachcert.exact.explorer import Most, Worst, explore
from teachcert.exact.explorer.exploration import SymmetryUse
from teachcert.exact.explorer.limits import Budget, LimitReached
from teachcert.exact.explorer.quantities import Quantity, ceiling_of, figure_of
from teachcert.reference import InputError, Setting, WorstCase
from teachcert.reference.intervals import Interval

MAX_SUSPECTS = 8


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


@dataclass(frozen=True)
class BoundingClass:
    """The target, and the sets of at most `most_errors` errors that meet a teaching set."""

    m: int
    teaching_sets: tuple[tuple[int, ...], ...]
    most_errors: int
    symmetry: SymmetryUse
    goals: tuple[Goal, ...]
    """All have the first one's teacher, or are on every run and have its possible runs."""

    def run(self, terms: Terms) -> Bounded:
        found = Bounded(tallies=terms.tallies())
        try:
            self._settle(terms, found)
        except LimitReached as reached:
            return Bounded(f"on a bounding class with m = {self.m}, {reached}")
        except InputError as error:
            # It may rightly refuse a class of more than N hypotheses, so only a real class counts.
            lines = str(error).partition("\nThe run that led there")[0].splitlines()
            reason = " ".join(["on a bounding class,", lines[0], *lines[1:][-1:]])
            goals = [replace(goal, reason=reason) for goal in self.goals]
            return Bounded(tallies=terms.tallies(), open=goals)
        return found

    def _settle(self, terms: Terms, found: Bounded) -> None:
        question, budget, m = terms.question, terms.budget(), self.m
        context_for = cache(lambda N: terms.started(m, N)[1])
        context = context_for(N := self.goals[0].case.N[0])
        checker = Checker(question)
        oracle = checker.oracle(Setting(m, N))
        tasks = [task_of(bounding_family(m, T, self.most_errors), m) for T in self.teaching_sets]
        explorations = []
        for task in tasks:
            one = explore(oracle, task, WorstCase(), limits=budget, symmetry=self.symmetry)
            if one.limit:
                raise LimitReached(one.limit)
            found.assumed_symmetry |= one.symmetry_tests is not None and not oracle.trusted
            explorations.append(one)
        judge = _Judge(Ceilings(explorations), budget, found.suspects)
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

    def _count(self, goal: Goal, case: Case, answer: "Answer", found: Bounded) -> None:
        if isinstance(answer, Verdict):
            found.tallies[goal.claim].count(answer, self.m, str(case))
        elif isinstance(answer, str):
            found.tallies[goal.claim].leave_out(answer)
        else:
            found.open.append(Goal(goal.claim, case, *answer))


class _Open(NamedTuple):
    reason: str
    on_every_run: bool = False
    hopeless: bool = False


Answer = Verdict | _Open | str
"""A proof, or none, or the reason why the claim is left out."""


class _Unbounded(Exception):
    pass


@dataclass
class _Judge:
    ceilings: Ceilings
    budget: Budget
    suspects: list[Family]
    _suspected: set[tuple[Quantity, int | None]] = field(default_factory=set)

    def judge(self, claim: Claim | Formula, case: Case, context: Context) -> Answer:
        self.budget.poll()
        try:
            if isinstance(claim, Formula):
                quantities = claim.quantities(context)
                return self._unreported(quantities) or self._formula(claim, case, context)
            if reason := claim.reason_to_leave_out(context):
                return reason
            bounds = claim.bounds(context)
            unreported = self._unreported([bound.quantity for bound in bounds])
            return unreported or self._bounds(claim, bounds, case)
        except UndefinedClaim as undefined:
            return str(undefined)
        except LooksCloser:
            reason = "it depends on more of the class than m, n, TS and the most errors"
            return _Open(reason, hopeless=True)

    def likeness(self, verdicts: Sequence[Verdict]) -> Answer:
        for verdict in verdicts:
            if verdict.verdict == "unknown":
                raise LimitReached(verdict.detail)
            if verdict.verdict == "violated":
                return _Open("the two teachers differ on a bounding class")
        return max(verdicts, key=lambda verdict: verdict.epsilon)

    def _unreported(self, quantities: Sequence[Quantity]) -> str | None:
        missing = {name for name in map(figure_of, quantities) if name} - self.ceilings.figures
        return f"the teacher reports no figure named {min(missing)}" if missing else None

    def _bounds(self, claim: Claim, bounds: Sequence[Bound], case: Case) -> Answer:
        vacuous = all(bound.is_vacuous(case.m) for bound in bounds)
        verdicts = []
        for bound in bounds:
            cap, rivals = None, case.n[1] - 1
            worst = self.ceilings.worst(bound.quantity, cap)
            if not bound.admits(max(worst.low, 0)) and self.ceilings.can_cap(rivals):
                worst = self.ceilings.worst(bound.quantity, cap := rivals)
            # A class with no step to measure has a peak of 0, even if the bounding class's is less.
            if not bound.admits(max(worst.low, 0)):
                self._suspect(bound.quantity, cap, worst)
                on_every_run = all(isinstance(one.quantity, Most) for one in bounds)
                return _Open(f"the bounding class exceeds the bound for {case}", on_every_run)
            epsilon = Fraction(0) if bound.admits(worst.high) else self.ceilings.epsilon
            verdicts.append(Verdict(*title_of(claim), "proved", vacuous, bound, worst, epsilon))
        if len(verdicts) == 1:
            return verdicts[0]
        return max(verdicts, key=lambda verdict: (verdict.epsilon, verdict.tightness))

    def _formula(self, formula: Formula, case: Case, context: Context) -> Answer:
        """A smaller class may have any smaller worst cases, so it must hold from 0 up."""

        def up_to(top: Fraction | float | None) -> Interval:
            if top is None or top == inf:
                raise _Unbounded
            return Interval(Fraction(0), Fraction(top))

        def holds(cap: int | None, for_any_teacher: bool = False) -> bool:
            def values(quantity: Quantity) -> Interval:
                if for_any_teacher:
                    return up_to(ceiling_of(quantity, case.m))
                return up_to(self.ceilings.worst(quantity, cap).high)

            try:
                return formula.holds(context, values) is True
            except _Unbounded:
                return False

        rivals = case.n[1] - 1
        if holds(None) or (self.ceilings.can_cap(rivals) and holds(rivals)):
            return Verdict(*title_of(formula), "proved", holds(None, for_any_teacher=True))
        return _Open(f"upper bounds on the worst cases do not imply it for {case}")

    def _suspect(self, quantity: Quantity, cap: int | None, worst: Worst) -> None:
        if (quantity, cap) not in self._suspected and len(self._suspected) < MAX_SUSPECTS:
            self._suspected.add((quantity, cap))
            run = worst.strategy.run()
            offered = {run.task.masks[h] for step in run.steps for h in step.offered}
            self.suspects.append(tuple(sorted({0, *offered})))
