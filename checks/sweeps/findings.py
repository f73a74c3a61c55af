"""What a job of a sweep finds. The findings of jobs add up, whatever their method."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from teachcert.checks.certificates.files import SweptClass
from teachcert.checks.claims.verdicts import LeftOut, Unreported, Verdict
from teachcert.checks.sweeps.assignment import Assignment, Finding
from teachcert.checks.sweeps.cases import Case
from teachcert.checks.sweeps.families import Family, error_sets_text, simplicity
from teachcert.exact.kernel import Confirmed
from teachcert.exact.terms.worst import Worst
from teachcert.reference.formats.records import Record, fields_of


def least_confirmed(extents: Iterable[Confirmed | None]) -> Confirmed | None:
    return min(filter(None, extents), key=("none", "part", "whole").index, default=None)


@dataclass(frozen=True)
class Margin:
    """A claim's worst case and its bound, on one class or case."""

    worst: Fraction
    bound: Fraction
    m: int
    error_sets: tuple[tuple[int, ...], ...] | None
    """None for a case of the bounding argument. Then `worst` is only an upper bound."""
    case: str | None
    quantity: str
    vacuous: bool
    violated: bool

    @property
    def tightness(self) -> tuple[bool, bool, Fraction]:
        share = self.worst / self.bound if self.bound > 0 else self.worst
        return self.violated, not self.vacuous, share

    @property
    def where(self) -> str:
        return self.case or error_sets_text(self.error_sets or ())


@dataclass(frozen=True)
class Extremes:
    """The greatest P(FAIL) and the most examples over some classes, whatever the claims are.

    They belong together, since a teacher that gives up at once meets any bound on examples.
    """

    fail_probability: Fraction
    max_examples: int
    epsilon: Fraction = Fraction(0)
    """They hold except with this probability."""
    upper: bool = field(default=False, repr=False)
    """Whether they come from bounding classes, and so are upper bounds."""

    @staticmethod
    def of(fail: Worst, examples: Worst, epsilon: Fraction, upper: bool = False) -> "Extremes":
        return Extremes(min(Fraction(fail.uncut), Fraction(1)), int(examples.low), epsilon, upper)


@dataclass
class Tally:
    """One claim over many classes, and over many cases of the bounding argument."""

    name: str
    statement: str
    source: str
    classes: int = 0
    vacuous_classes: int = 0
    cases: int = 0
    vacuous_cases: int = 0
    left_out: int = 0
    reason: str = ""
    """Why it was first left out."""
    unreported: bool = field(default=False, repr=False)
    """Whether that was for a figure that the teacher does not report."""
    epsilon: Fraction = Fraction(0)
    tightest: Margin | None = field(default=None, repr=False)
    """The first place where the worst case is the greatest share of the bound."""

    @property
    def judged(self) -> int:
        return self.classes + self.cases

    @property
    def vacuous(self) -> bool:
        """Whether it was no evidence anywhere."""
        return self.vacuous_classes + self.vacuous_cases == self.judged

    @property
    def closest(self) -> Margin | None:
        """The tightest place, if the claim holds there and could have failed."""
        near = self.tightest
        return near if near and near.worst and not (near.vacuous or near.violated) else None

    def record(self) -> Record:
        return fields_of(self, "closest", "tightest", without=["reason"])

    @property
    def why(self) -> LeftOut:
        return (Unreported if self.unreported else LeftOut)(self.name, self.reason)

    def leave_out(self, why: LeftOut, times: int = 1) -> None:
        self.left_out += times
        if not self.reason:
            self.reason, self.unreported = why.reason, isinstance(why, Unreported)

    def count(self, verdict: Verdict, m: int, where: Iterable[tuple[int, ...]] | Case) -> None:
        """Add the verdict on a class's error sets, or on a case."""
        sets, case = None, None
        if isinstance(where, Case):
            self.cases += 1
            self.vacuous_cases += verdict.vacuous
            case = str(where)
        else:
            self.classes += 1
            self.vacuous_classes += verdict.vacuous
            sets = tuple(sorted(where, key=len))
        self.epsilon = max(self.epsilon, verdict.epsilon)
        bound, worst = verdict.bound, verdict.worst
        if bound and worst and verdict.verdict != "unknown" and not isinstance(worst.uncut, float):
            numbers = Fraction(worst.uncut), bound.interval.low, m
            flags = verdict.vacuous, verdict.verdict == "violated"
            self._tighten(Margin(*numbers, sets, case, str(bound.quantity), *flags))

    def add(self, later: "Tally") -> None:
        self.classes += later.classes
        self.vacuous_classes += later.vacuous_classes
        self.cases += later.cases
        self.vacuous_cases += later.vacuous_cases
        self.leave_out(later.why, later.left_out)
        self.epsilon = max(self.epsilon, later.epsilon)
        self._tighten(later.tightest)

    def _tighten(self, margin: Margin | None) -> None:
        if margin and (not self.tightest or margin.tightness > self.tightest.tightness):
            self.tightest = margin


def tallies_for(assignment: Assignment) -> dict[str, Tally]:
    return {title[0]: Tally(*title) for title in assignment.titles}


@dataclass(frozen=True)
class Goal:
    """A claim, by name, that is still to be settled on a case."""

    claim: str | None
    """None for the expression that is maximized."""
    case: Case
    reason: str = ""
    """Why it is still open."""
    on_every_run: bool = False
    """It depends on which runs are possible, and not on their probabilities."""
    hopeless: bool = False
    """No smaller bounding class would help."""
    ceiling: Fraction | None = None
    """What the expression cannot exceed on the case, if that is known."""
    undefined: bool = False
    """The expression has a value on no class of the case."""


@dataclass(frozen=True)
class Violation:
    rounds: int
    claim: str
    family: Family


@dataclass(frozen=True)
class Best:
    """The greatest value of the expression on some classes, and the simplest that attains it."""

    low: Fraction
    high: Fraction
    family: Family
    unreported: str | None
    """Names a figure that the expression needs, and that the teacher reports on none of them."""

    def merged(self, other: "Best") -> "Best":
        winner = min(self, other, key=lambda one: (-one.low, simplicity(one.family)))
        high, unreported = max(self.high, other.high), self.unreported and other.unreported
        return replace(winner, high=high, unreported=unreported)


@dataclass(kw_only=True)
class Found(Finding):
    classes: int = 0
    """How many were settled."""
    tallies: dict[str, Tally] = field(default_factory=dict, repr=False)
    undecided: dict[str, str] = field(default_factory=dict)
    """The claims that are not proved, each with the reason."""
    violation: Violation | None = field(default=None, repr=False)
    """The first of those with the fewest rounds."""
    open: list[Goal] = field(default_factory=list, repr=False)
    all_open: bool = field(default=False, repr=False)
    """Whether any class may be open, and not only those in the cases of the open goals."""
    suspects: list[Family] = field(default_factory=list, repr=False)
    """Classes to search, made of what the learners offered who broke a bound."""
    extremes: Extremes | None = None
    best: Best | None = field(default=None, repr=False)
    undefined: int = field(default=0, repr=False)
    """On how many classes the expression has no value."""
    assumed_symmetry: bool = field(default=False, repr=False)
    confirmed: Confirmed | None = None
    """The least that the kernel checked of any game."""
    proofs: list[SweptClass] = field(default_factory=list, repr=False, compare=False)

    @property
    def final(self) -> bool:
        return super().final and not self.undecided

    def add(self, later: "Found") -> None:
        self.limit, self.by_history = self.limit or later.limit, self.by_history or later.by_history
        self.classes += later.classes
        for one in later.tallies.values():
            self.tallies.setdefault(one.name, Tally(one.name, one.statement, one.source)).add(one)
        self.undecided = later.undecided | self.undecided
        violations = filter(None, [self.violation, later.violation])
        self.violation = min(violations, key=lambda one: one.rounds, default=None)
        self.open += later.open
        self.suspects += later.suspects
        if later.extremes:
            pair = vars(later.extremes), vars(self.extremes or later.extremes)
            self.extremes = Extremes(*map(max, *(one.values() for one in pair)))
        if later.best:
            self.best = later.best.merged(self.best or later.best)
        self.undefined += later.undefined
        self.assumed_symmetry |= later.assumed_symmetry
        self.confirmed = least_confirmed([self.confirmed, later.confirmed])
        self.proofs += later.proofs
