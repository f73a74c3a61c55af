"""What became of each claim."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import KNOWN_NAMES, SOURCE, Formula, UndefinedClaim
from teachcert.exact.budget import LimitReached
from teachcert.exact.terms.quantities import Quantity, figure_of
from teachcert.exact.terms.worst import Worst
from teachcert.reference import InputError, Run
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.formats.records import Record, fields_of

if TYPE_CHECKING:
    from teachcert.exact.explorer import Strategy

Outcome = Literal["proved", "consistent", "violated", "unknown"]


@dataclass(frozen=True)
class Verdict:
    name: str
    statement: str
    source: str
    verdict: Outcome
    vacuous: bool = False
    """No teacher could violate the claim here, so it is no evidence."""
    bound: Bound | None = None
    """Of a claim with a bound for each err₁, the one that came closest."""
    worst: Worst | None = None
    """From sampled runs, what was observed."""
    epsilon: Fraction = Fraction(0)
    """If positive, the claim is proved except with this probability."""
    detail: str = ""
    run: Run | None = None
    """One that shows a violation."""
    strategy: "Strategy | None" = field(default=None, repr=False, compare=False)
    """The learner of that run, if it came from an exploration."""
    shown_by: Worst | None = field(default=None, repr=False, compare=False)
    """Of a claim that combines worst cases, the first."""

    def __repr__(self) -> str:
        found = f", {self.bound.quantity} = {self.worst!r}" if self.bound and self.worst else ""
        limit = f", bound {short_text(self.bound.interval.low)}" if self.bound else ""
        return f"<Verdict on {self.name}: {self.verdict}{', vacuous' * self.vacuous}{found}{limit}>"

    def record(self) -> Record:
        bound = self.bound
        told = {"quantity": bound and str(bound.quantity), "bound": bound and bound.interval}
        return fields_of(self, "slack") | told

    @property
    def slack(self) -> Fraction | float | None:
        """The bound less the worst value: negative for a violation."""
        if self.bound is None or self.worst is None:
            return None
        return -inf if self.worst.low == inf else self.bound.interval.low - self.worst.low

    @property
    def tightness(self) -> Fraction | float:
        """The worst value as a share of the bound."""
        if self.bound is None or self.worst is None or self.worst.uncut <= 0:
            return 0
        worst, bound = self.worst.uncut, self.bound.interval.high
        return worst / bound if bound > 0 and worst != inf else inf


class LeftOut(NamedTuple):
    name: str
    reason: str


class Unreported(LeftOut):
    """Left out for a figure that the teacher does not report, and not by a condition of its own."""


def overall(outcomes: Iterable[Outcome], best: Outcome = "proved") -> Outcome:
    """The worst of several verdicts, and no better than `best`."""
    return min([best, *outcomes], key=("violated", "unknown", "consistent", "proved").index)


def judge_all(
    claims: Sequence[Claim | Formula],
    context: Context,
    reports: Callable[[str], bool],
    judge_bounds: Callable[[Claim, Sequence[Bound]], Verdict],
    judge_formula: Callable[[Formula], Verdict],
) -> tuple[list[Verdict], list[LeftOut]]:
    """Judge the claims that apply, and say why the others do not.

    A figure that is not reported is 0, or is misspelt. A claim about it is left out, and is also
    unknown if it fails with 0.
    """
    verdicts, left_out = [], list[LeftOut]()
    for claim in claims:
        title, verdict, reason, missing = title_of(claim), None, None, None
        try:
            if isinstance(claim, Formula):
                missing = unreported(claim.quantities(context), reports)
                verdict = judge_formula(claim)
            elif not (reason := claim.reason_to_leave_out(context)):
                bounds = claim.bounds(context)
                missing = unreported((bound.quantity for bound in bounds), reports)
                verdict = judge_bounds(claim, bounds)
        except LimitReached as reached:
            verdict, missing = Verdict(*title, "unknown", detail=str(reached)), None
        except UndefinedClaim as undefined:
            reason = str(undefined)
        if missing:
            left_out.append(Unreported(title[0], missing))
            failing = ("violated", "unknown") if isinstance(claim, Formula) else ("violated",)
            if verdict and verdict.verdict in failing:
                detail = f"{missing}, and taking it as 0 does not prove the claim"
                verdicts.append(Verdict(*title, "unknown", detail=detail))
        elif reason:
            left_out.append(LeftOut(title[0], reason))
        elif verdict:
            verdicts.append(verdict)
    return verdicts, left_out


def unreported(quantities: Iterable[Quantity], reports: Callable[[str], bool]) -> str | None:
    """Names the first figure that they need and the teacher does not report."""
    missing = [name for name in map(figure_of, quantities) if name and not reports(name)]
    return f"the teacher reports no figure named {missing[0]}" if missing else None


def title_of(claim: Claim | Formula) -> tuple[str, str, str]:
    """Its name, statement and source."""
    if isinstance(claim, Formula):
        return claim.text, claim.text, SOURCE
    return claim.name, claim.statement, claim.source


def require_own_claims_judged(
    claims: Sequence[Claim | Formula], judged: Iterable[str], left_out: Iterable[LeftOut]
) -> None:
    """A user's claim that was left out everywhere is a mistake, and must not pass in silence."""
    done = set(judged)
    in_python = {claim.name for claim in claims if isinstance(claim, Claim) and claim.is_users}
    as_text = {name for name, _, source in map(title_of, claims) if source == SOURCE} - in_python
    for one in (one for one in left_out if one.name not in done):
        if isinstance(one, Unreported) and one.name in as_text | in_python:
            hint = f" A claim may use {KNOWN_NAMES}." * (one.name in as_text)
            raise InputError(f"cannot judge {one.name!r}: {one.reason}.{hint}")
        if one.name in as_text:  # it has no value, and the reason quotes it
            raise InputError(one.reason)
