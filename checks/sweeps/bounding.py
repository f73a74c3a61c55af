"""The job that settles cases by bounding classes. `argument.py` says why it may.

It can prove a claim or leave it open. A bounding class that fails is no counterexample.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from math import inf
from typing import TYPE_CHECKING

from teachcert.checks.certificates.files import ClassProof, Submission, SweptClass
from teachcert.checks.certificates.recording import Grounds, recorded
from teachcert.checks.certificates.verifier import Verifier
from teachcert.checks.checker import Checker, why_by_history
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import (
    Formula,
    Undecided,
    UndefinedClaim,
    refuse_hidden_figures,
)
from teachcert.checks.claims.verdicts import Verdict, judge_all, title_of
from teachcert.checks.confirming import kernel_of
from teachcert.checks.sweeps.argument import Ceilings
from teachcert.checks.sweeps.assignment import Assignment, forget_checker
from teachcert.checks.sweeps.cases import Case, LooksCloser, by_case, require_same_on_classes
from teachcert.checks.sweeps.families import MAX_ENUMERATED, MAX_LISTED, Family, task_of
from teachcert.checks.sweeps.findings import Extremes, Found, Goal, least_confirmed, tallies_for
from teachcert.checks.sweeps.maxima import value_of
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.game import SymmetryUse
from teachcert.exact.terms.quantities import Most, Probability, Quantity
from teachcert.reference import InputError, Setting

if TYPE_CHECKING:
    from teachcert.exact.explorer import Exploration

MAX_SUSPECTS = 8
MAX_BRANCHES = 2_000
"""For the kernel, on each game. There are dozens for each m, and it is slow."""
MAX_CONFIRMED = 32
"""Of a job with more classes, the kernel confirms about so many, unless it is to take all."""


@dataclass(frozen=True)
class Bounding:
    m: int
    symmetry: SymmetryUse
    families: tuple[Family, ...]
    """Each class of each goal's case lies inside one of them."""
    goals: tuple[Goal, ...]
    """All have the first one's teacher, or are on every run and have its possible runs."""
    proofs: Sequence[ClassProof | None] | None = field(default=None, repr=False)
    """From a certificate, to take the explorer's place."""

    @property
    def setting(self) -> Setting:
        return Setting(self.m, self.goals[0].case.N[0])

    def run(self, assignment: Assignment) -> Found:
        if not self.families:  # no class has the numbers of these cases
            return Found()
        if self.proofs is not None:
            if None in self.proofs:
                return self._all_open(assignment, "it has no proof for a bounding class")
            return self._verify(assignment, [one.submission() for one in self.proofs if one])
        checker = assignment.checker(self.m, self.setting.N, self.symmetry)
        # A large game gets enough for a few answers, each of which has up to 2^m replies.
        few = 4 << self.m if self.m > MAX_ENUMERATED else inf
        budget = assignment.budget(min(few, MAX_BRANCHES))
        try:
            return checker.settled(partial(self._explore, assignment, checker, budget), budget)
        except LimitReached as reached:
            forget_checker()
            return Found(f"on a bounding class with m = {self.m}, {reached}")
        except InputError as error:
            # It may rightly refuse a class of more than N hypotheses, so only a real class counts.
            forget_checker()
            return self._all_open(assignment, f"on a bounding class, {error.gist}")

    def _all_open(self, assignment: Assignment, reason: str) -> Found:
        return Found(
            open=[replace(goal, reason=reason) for goal in self.goals],
            extremes=Extremes(Fraction(1), self.m, upper=True),
        )

    def _verify(self, assignment: Assignment, submissions: Sequence[Submission]) -> Found:
        verifier, budget = Verifier(assignment.question, self.symmetry), assignment.budget()
        games = [
            (*verifier.game(task_of(family, self.m), submission, budget, self.setting), submission)
            for family, submission in zip(self.families, submissions, strict=True)
        ]
        ceilings = Ceilings([verifier.kernel(game, one, budget) for game, _, one in games])
        judge = _Judge(assignment, budget, ceilings, lambda: [verifier.likeness(*g) for g in games])
        conditional = any(game.conditional for game, _, _ in games)
        return replace(judge.settle(self.goals), assumed_symmetry=conditional, confirmed="whole")

    def _explore(self, assignment: Assignment, checker: Checker, budget: Budget) -> Found:
        from teachcert.exact.explorer.exploration import explored

        games = [checker.game(task_of(one, self.m), budget, self.setting) for one in self.families]
        explorations = []
        for game, _ in games:
            explorations.append(explored(game, budget))
            if limit := explorations[-1].limit:
                raise LimitReached(limit)
        step = 1 if budget.limits.branches == inf else -(-len(games) // MAX_CONFIRMED)
        kernels = {at: kernel_of(explorations[at]) for at in range(0, len(games), step)}
        ceilings = Ceilings([kernels.get(at, one) for at, one in enumerate(explorations)])
        judge = _Judge(assignment, budget, ceilings, lambda: [checker.likeness(*g) for g in games])
        found = judge.settle(self.goals)
        found.assumed_symmetry = any(game.conditional for game, _ in games)
        found.by_history = why_by_history(games[-1][0])
        if self.m > MAX_ENUMERATED:
            exceeded = list(judge.exceeded)[:MAX_SUSPECTS]
            found.suspects = [_offered(explorations, *worst) for worst in exceeded]
        extents = [kernel.confirmed for kernel in kernels.values()]
        found.confirmed = least_confirmed([*extents, "part" if step > 1 else None])
        if assignment.certify:
            found.proofs = self._recorded(assignment, checker, found, explorations)
            found.confirmed = "whole"
        if len(self.families[0]) == 1 << self.m:  # only the class of all subsets holds every class
            cap, whole = ceilings.with_rivals(self.goals[0].case.n[1] - 1).cap, explorations[0]
            found.extremes = Extremes(Fraction(1), self.m, upper=True)
            with suppress(LimitReached):
                worsts = whole.worst(Probability("fail"), cap), whole.worst(Most("examples"), cap)
                found.extremes = Extremes.of(*worsts, whole.epsilon, upper=True)
        return found

    def _recorded(
        self,
        assignment: Assignment,
        checker: Checker,
        found: Found,
        explorations: Sequence["Exploration"],
    ) -> list[SweptClass]:
        """Proofs that leave the same goals open, or the verifier would follow another plan."""

        def verify(submissions: Sequence[Submission]) -> None:
            if self._verify(assignment, submissions).open != found.open:
                raise ProofRejected("the stored values leave other cases open")

        liked = checker.liked(self.setting)
        liked = liked if liked and found.tallies["like"].judged else None
        grounds = [Grounds(exploration, liked) for exploration in explorations]
        pairs = zip(explorations, recorded(grounds, assignment.question, verify), strict=True)
        return [SweptClass(self.setting.N, one.task.errors, proof) for one, proof in pairs]


def _offered(explorations: Sequence["Exploration"], quantity: Quantity, cap: int | None) -> Family:
    """What the worst learner offers on its worst run, as a class to search."""
    worsts = (exploration.worst(quantity, cap) for exploration in explorations)
    run = max(worsts, key=lambda worst: worst.low).strategy.run()
    offered = {run.task.masks[h] for step in run.steps for h in step.offered}
    whole = run.task.masks if run.task.n <= MAX_LISTED else ()
    return tuple(sorted({0, *offered, *whole}))


@dataclass
class _Judge:
    """Counts a goal as proved or left out, case by case, or else leaves it open with the reason."""

    assignment: Assignment
    budget: Budget
    ceilings: Ceilings
    likenesses: Callable[[], Sequence[Verdict]]
    exceeded: dict[tuple[Quantity, int | None], None] = field(default_factory=dict)
    """The worst cases that were above a bound, each with its cap."""

    def settle(self, goals: Sequence[Goal]) -> Found:
        assignment, question = self.assignment, self.assignment.question
        refuse_hidden_figures(question.all_claims, self.ceilings.figures)
        self.tallies, left = tallies_for(assignment), list[Goal | None]()
        context_for = cache(lambda m, N: assignment.started(m, N)[1])
        for goal in goals:
            case, context = goal.case, context_for(goal.case.m, goal.case.N[0])
            if goal.claim is None and assignment.objective:
                left += by_case(case, context, partial(self._ceiling, assignment.objective))
            if goal.claim == "like" and question.like:
                left.append(self._likeness(goal))
            for claim in question.all_claims:
                if title_of(claim)[0] == goal.claim:
                    claim = _without_idle_preconditions(claim, case, context)
                    left += by_case(case, context, partial(self._claim, claim, context))
        return Found(tallies=self.tallies, open=list(filter(None, left)))

    def _ceiling(self, objective: Formula, case: Case, context: Context) -> Goal:
        try:
            value = value_of(objective, self.ceilings.with_rivals(case.n[1] - 1), context)
        except (Undecided, UndefinedClaim, LooksCloser) as why:
            hopeless, undefined = not isinstance(why, Undecided), isinstance(why, UndefinedClaim)
            return Goal(None, case, hopeless=hopeless, undefined=undefined)
        return Goal(None, case, ceiling=value.high)

    def _claim(
        self, claim: Claim | Formula, real: Context, case: Case, context: Context
    ) -> Goal | None:
        self.budget.poll()
        name, rivals, figures = title_of(claim)[0], case.n[1] - 1, self.ceilings.figures

        def judged(*_: object) -> Verdict:
            verdict = self.ceilings.judge(claim, context, rivals)
            return verdict if verdict.verdict == "proved" else replace(verdict, verdict="violated")

        try:
            verdicts, left_out = judge_all([claim], context, figures.__contains__, judged, judged)
            if isinstance(claim, Claim) and claim.is_users:
                require_same_on_classes(claim, case, real)
        except LooksCloser:
            reason = "it depends on more of the class than m, n, TS and the most errors"
            return Goal(name, case, reason, hopeless=True)
        if not verdicts:
            self.tallies[name].leave_out(left_out[0])
        elif (verdict := verdicts[0]).verdict == "proved":
            vacuous = verdict.vacuous or not rivals
            self.tallies[name].count(replace(verdict, vacuous=vacuous), case.m, case)
        elif left_out:
            return Goal(name, case, verdict.detail)
        elif verdict.verdict == "unknown":
            raise LimitReached(verdict.detail)
        elif isinstance(claim, Formula) or verdict.bound is None:
            return Goal(name, case, f"upper bounds on the worst cases do not imply it for {case}")
        else:
            self.exceeded[verdict.bound.quantity, self.ceilings.with_rivals(rivals).cap] = None
            on_every_run = all(isinstance(b.quantity, Most) for b in claim.bounds(context))
            reason = f"the bounding class exceeds the bound for {case}"
            return Goal(name, case, reason, on_every_run)
        return None

    def _likeness(self, goal: Goal) -> Goal | None:
        ranks = ["proved", "unknown", "violated"]
        worst = max(self.likenesses(), key=lambda one: (ranks.index(one.verdict), one.epsilon))
        if worst.verdict == "unknown":
            raise LimitReached(worst.detail)
        if worst.verdict == "violated":
            return replace(goal, reason="the two teachers differ on a bounding class")
        self.tallies["like"].count(worst, goal.case.m, goal.case)
        return None


def _without_idle_preconditions(
    claim: Claim | Formula, case: Case, context: Context
) -> Claim | Formula:
    """If they hold on the whole case, what they read need not split it."""
    if isinstance(claim, Formula) or claim.is_users:
        return claim
    with suppress(LooksCloser):
        if not any(by_case(case, context, lambda _, part: claim.reason_to_leave_out(part))):
            return replace(claim, preconditions=())
    return claim
