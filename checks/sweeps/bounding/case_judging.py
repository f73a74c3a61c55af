"""Judging a claim on a case, from worst cases that none of its classes can exceed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, UndefinedClaim, between, refuse_hidden_figures
from teachcert.checks.claims.vacuity import is_vacuous
from teachcert.checks.claims.verdicts import NOT_WITH_ZERO, Verdict, title_of, unreported
from teachcert.checks.sweeps.bounding.cases import Case, LooksCloser
from teachcert.checks.sweeps.bounding.ceilings import Ceilings
from teachcert.checks.sweeps.families import (
    MAX_LISTED,
    Family,
)
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import Most, Worst
from teachcert.exact.explorer.quantities import Quantity
from teachcert.reference.arithmetic.intervals import Interval

MAX_SUSPECTS = 8


class Open(NamedTuple):
    reason: str
    on_every_run: bool = False
    hopeless: bool = False


Answer = Verdict | Open | str
"""A proof, or none, or the reason why the claim is left out."""


@dataclass
class Judge:
    ceilings: Ceilings
    budget: Budget
    suspects: list[Family]
    _suspected: set[tuple[Quantity, int | None]] = field(default_factory=set)

    def judge(self, claim: Claim | Formula, case: Case, context: Context) -> Answer:
        self.budget.poll()
        refuse_hidden_figures([claim], self.ceilings.figures)
        reports, missing = self.ceilings.figures.__contains__, None
        try:
            if isinstance(claim, Formula):
                missing = unreported(claim.quantities(context), reports)
                answer = self._formula(claim, case, context)
            elif reason := claim.reason_to_leave_out(context):
                return reason
            else:
                bounds = claim.bounds(context)
                missing = unreported((bound.quantity for bound in bounds), reports)
                answer = self._bounds(claim, bounds, case)
        except UndefinedClaim as undefined:
            return missing or str(undefined)
        except LooksCloser:
            reason = "it depends on more of the class than m, n, TS and the most errors"
            return Open(reason, hopeless=True)
        if missing and isinstance(answer, Open):
            return answer._replace(reason=missing + NOT_WITH_ZERO)
        return missing or answer

    def likeness(self, verdicts: Sequence[Verdict]) -> Answer:
        for verdict in verdicts:
            if verdict.verdict == "unknown":
                raise LimitReached(verdict.detail)
            if verdict.verdict == "violated":
                return Open("the two teachers differ on a bounding class")
        return max(verdicts, key=lambda verdict: verdict.epsilon)

    def _bounds(self, claim: Claim, bounds: Sequence[Bound], case: Case) -> Answer:
        vacuous = all(bound.is_vacuous(case.m) for bound in bounds)
        verdicts = []
        for bound in bounds:
            cap, rivals = None, case.n[1] - 1
            worst = self.ceilings.worst(bound.quantity, cap)
            if not _covers(bound, worst) and self.ceilings.can_cap(rivals):
                worst = self.ceilings.worst(bound.quantity, cap := rivals)
            if not _covers(bound, worst):
                self._suspect(bound.quantity, cap, worst)
                on_every_run = all(isinstance(one.quantity, Most) for one in bounds)
                return Open(f"the bounding class exceeds the bound for {case}", on_every_run)
            epsilon = Fraction(0) if bound.admits(worst.high) else self.ceilings.epsilon
            verdicts.append(Verdict(*title_of(claim), "proved", vacuous, bound, worst, epsilon))
        if len(verdicts) == 1:
            return verdicts[0]
        return max(verdicts, key=lambda verdict: (verdict.epsilon, verdict.tightness))

    def _formula(self, formula: Formula, case: Case, context: Context) -> Answer:
        """A smaller class may have any smaller worst cases, so it must hold from 0 up."""

        def holds(cap: int | None) -> bool:
            def values(quantity: Quantity) -> Interval:
                return between(0, self.ceilings.worst(quantity, cap).high)

            return formula.holds(context, values) is True

        rivals, vacuous = case.n[1] - 1, is_vacuous(formula, context)
        if vacuous or holds(None) or (self.ceilings.can_cap(rivals) and holds(rivals)):
            return Verdict(*title_of(formula), "proved", vacuous)
        return Open(f"upper bounds on the worst cases do not imply it for {case}")

    def _suspect(self, quantity: Quantity, cap: int | None, worst: Worst) -> None:
        if (quantity, cap) not in self._suspected and len(self._suspected) < MAX_SUSPECTS:
            self._suspected.add((quantity, cap))
            run = worst.strategy.run()
            offered = {run.task.masks[h] for step in run.steps for h in step.offered}
            whole = run.task.masks if run.task.n <= MAX_LISTED else ()
            self.suspects.append(tuple(sorted({0, *offered, *whole})))


def _covers(bound: Bound, worst: Worst) -> bool:
    # A class with no step to measure has a peak of 0, even if the bounding class's is less.
    return bound.admits(0) and bound.admits_but_for_cut(worst)
