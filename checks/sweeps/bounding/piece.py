"""A piece of a sweep that settles cases by bounding classes. `argument.py` says why it may.

It can prove a claim or leave it open. A bounding class that fails is no counterexample.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from teachcert.checks.certificates.files import ClassProof, Submission
from teachcert.checks.certificates.verifying import Verifier
from teachcert.checks.checker import Checker, why_by_history
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, refuse_hidden_figures
from teachcert.checks.claims.verdicts import Verdict, judge_all, title_of
from teachcert.checks.sweeps.assignment import Assignment, Finding, Span
from teachcert.checks.sweeps.bounding.argument import Ceilings, bounding_family
from teachcert.checks.sweeps.bounding.cases import Case, LooksCloser, by_case
from teachcert.checks.sweeps.families import MAX_LISTED, Family, small_families, small_TS, task_of
from teachcert.checks.sweeps.results import Extremes, Tallies
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.rules.repeats import require_no_carry_over
from teachcert.exact.terms.game import SymmetryUse
from teachcert.exact.terms.quantities import Most, Probability, Quantity
from teachcert.reference import InputError, Setting
from teachcert.reference.play import without_run
from teachcert.usercode.evidence.subject import Subject

if TYPE_CHECKING:
    from teachcert.exact.explorer import Exploration

MAX_SUSPECTS = 8


@dataclass(frozen=True)
class OpenCase:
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
    open: list[OpenCase] = field(default_factory=list)
    suspects: list[Family] = field(default_factory=list)
    """Classes to search, made of what the learners offered who broke a bound."""
    assumed_symmetry: bool = False
    extremes: Extremes | None = None


@dataclass(frozen=True)
class Bounding(ABC):
    """Goals, and classes such that each class of each goal's case lies inside one of them."""

    m: int
    symmetry: SymmetryUse
    goals: tuple[OpenCase, ...]
    """All have the first one's teacher, or are on every run and have its possible runs."""

    @abstractmethod
    def families(self) -> Iterable[Family]: ...

    def run(self, assignment: Assignment) -> Bounded:
        checker, budget = Checker(assignment.question, self.symmetry), assignment.budget()
        try:
            return checker.settled(partial(self._settle, assignment, checker, budget), budget)
        except LimitReached as reached:
            return Bounded(f"on a bounding class with m = {self.m}, {reached}")
        except InputError as error:
            # It may rightly refuse a class of more than N hypotheses, so only a real class counts.
            return self._all_open(assignment, f"on a bounding class, {without_run(error)}")
        finally:
            checker.forget()

    def verify(self, assignment: Assignment, submissions: Sequence[Submission | None]) -> Bounded:
        """As `run`, from a certificate."""
        if None in submissions:
            return self._all_open(assignment, "it has no proof for a bounding class")
        verifier, budget = Verifier(assignment.question, self.symmetry), assignment.budget()
        setting, found = Setting(self.m, self.goals[0].case.N[0]), self._nothing(assignment)
        games = [
            (*verifier.game(task_of(family, self.m), submission, budget, setting), submission)
            for family, submission in zip(self.families(), filter(None, submissions), strict=True)
        ]
        if games:
            found.assumed_symmetry = any(game.conditional for game, _, _ in games)
            ceilings = Ceilings(
                [verifier.kernel(game, submission, budget) for game, _, submission in games]
            )
            self._count(
                assignment,
                _Attempt(ceilings, [], found),
                budget,
                lambda: [verifier.likeness(*game) for game in games],
            )
        return found

    def _all_open(self, assignment: Assignment, reason: str) -> Bounded:
        found = self._nothing(assignment)
        found.open = [replace(goal, reason=reason) for goal in self.goals]
        found.proofs = [None for _ in self.families() if assignment.certify]
        return found

    def _nothing(self, assignment: Assignment) -> Bounded:
        anything = Extremes(Fraction(1), Fraction(self.m), upper=True)
        return Bounded(tallies=assignment.tallies(), extremes=anything)

    def _settle(self, assignment: Assignment, checker: Checker, budget: Budget) -> Bounded:
        from teachcert.exact.explorer.exploration import explored

        m, found = self.m, self._nothing(assignment)
        setting = Setting(m, self.goals[0].case.N[0])
        games = [checker.game(task_of(family, m), budget, setting) for family in self.families()]
        if not games:  # no class has the numbers of these cases
            return found
        explorations = []
        for game, _ in games:
            explorations.append(explored(game, budget))
            if limit := explorations[-1].limit:
                raise LimitReached(limit)
            require_no_carry_over(explorations[-1].arena.oracle, budget.poll)
            found.assumed_symmetry |= game.conditional
            found.by_history = why_by_history(game)
        ceilings = Ceilings([exploration.kernel() for exploration in explorations])
        self._count(
            assignment,
            _Attempt(ceilings, explorations, found),
            budget,
            lambda: [checker.likeness(*game) for game in games],
        )
        if assignment.certify:
            found.proofs += self._proofs(assignment, found, explorations, checker.liked(setting))
        if games[0][0].task.n == 1 << m:  # only the class of all subsets bounds every class
            cap, whole = ceilings.with_rivals(self.goals[0].case.n[1] - 1).cap, explorations[0]
            with suppress(LimitReached):
                worsts = whole.worst(Probability("fail"), cap), whole.worst(Most("examples"), cap)
                found.extremes = Extremes.of(*worsts, whole.epsilon, upper=True)
        return found

    def _count(
        self,
        assignment: Assignment,
        attempt: "_Attempt",
        budget: Budget,
        likenesses: Callable[[], Sequence[Verdict]],
    ) -> None:
        question = assignment.question
        refuse_hidden_figures(question.all_claims, attempt.ceilings.figures)
        context_for = cache(lambda N: assignment.started(self.m, N)[1])
        for goal in self.goals:
            if goal.claim == "like" and question.like:
                attempt.count_likeness(goal, likenesses())
            for claim in question.all_claims:
                if title_of(claim)[0] == goal.claim:
                    known = context_for(goal.case.N[0]), question.parameters
                    by_case(goal.case, *known, partial(attempt.count, claim, budget))

    def _proofs(
        self,
        assignment: Assignment,
        found: Bounded,
        explorations: Sequence["Exploration"],
        liked: Subject | None,
    ) -> list[ClassProof]:
        """They must leave the same goals open, or the verifier would follow another plan."""
        from teachcert.checks.certificates.recording import Grounds, recorded

        def verify(submissions: Sequence[Submission]) -> None:
            if self.verify(assignment, submissions).open != found.open:
                raise ProofRejected("the stored values leave other cases open")

        liked = liked if liked and found.tallies["like"].judged else None
        grounds = [Grounds(exploration, liked) for exploration in explorations]
        return recorded(grounds, assignment.question, verify)


@dataclass
class _Attempt:
    """Counts a claim on a case as proved or left out, or else leaves it open with the reason."""

    ceilings: Ceilings
    explorations: Sequence["Exploration"]
    found: Bounded
    suspected: set[tuple[Quantity, int | None]] = field(default_factory=set)

    def count(self, claim: Claim | Formula, budget: Budget, case: Case, context: Context) -> None:
        budget.poll()
        name, rivals, found = title_of(claim)[0], case.n[1] - 1, self.found

        def judged(*_: object) -> Verdict:
            verdict = self.ceilings.judge(claim, context, rivals)
            return verdict if verdict.verdict == "proved" else replace(verdict, verdict="violated")

        try:
            verdicts, left_out = judge_all([claim], context, self.reported, judged, judged)
        except LooksCloser:
            reason = "it depends on more of the class than m, n, TS and the most errors"
            found.open.append(OpenCase(name, case, reason, hopeless=True))
            return
        if not verdicts:
            found.tallies[name].leave_out(left_out[0].reason)
        elif (verdict := verdicts[0]).verdict == "proved":
            found.tallies[name].count(verdict, case.m, str(case))
        elif left_out:
            found.open.append(OpenCase(name, case, verdict.detail))
        elif verdict.verdict == "unknown":
            raise LimitReached(verdict.detail)
        elif isinstance(claim, Formula) or verdict.bound is None:
            reason = f"upper bounds on the worst cases do not imply it for {case}"
            found.open.append(OpenCase(name, case, reason))
        else:
            self._suspect(verdict.bound.quantity, self.ceilings.with_rivals(rivals).cap)
            on_every_run = all(isinstance(b.quantity, Most) for b in claim.bounds(context))
            reason = f"the bounding class exceeds the bound for {case}"
            found.open.append(OpenCase(name, case, reason, on_every_run))

    def count_likeness(self, goal: OpenCase, verdicts: Sequence[Verdict]) -> None:
        worst = max(
            verdicts, key=lambda v: (v.verdict == "violated", v.verdict != "proved", v.epsilon)
        )
        if worst.verdict == "unknown":
            raise LimitReached(worst.detail)
        if worst.verdict == "proved":
            self.found.tallies[goal.claim].count(worst, goal.case.m, str(goal.case))
        else:
            reason = "the two teachers differ on a bounding class"
            self.found.open.append(OpenCase(goal.claim, goal.case, reason))

    @cached_property
    def reported(self) -> Callable[[str], bool]:
        return self.ceilings.figures.__contains__

    def _suspect(self, quantity: Quantity, cap: int | None) -> None:
        """Keep what the learner who broke the bound has offered, for a search."""
        is_new = self.explorations and (quantity, cap) not in self.suspected
        if is_new and len(self.suspected) < MAX_SUSPECTS:
            self.suspected.add((quantity, cap))
            worsts = (exploration.worst(quantity, cap) for exploration in self.explorations)
            run = max(worsts, key=lambda worst: worst.low).strategy.run()
            offered = {run.task.masks[h] for step in run.steps for h in step.offered}
            whole = run.task.masks if run.task.n <= MAX_LISTED else ()
            self.found.suspects.append(tuple(sorted({0, *offered, *whole})))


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
