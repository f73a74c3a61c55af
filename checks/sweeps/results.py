"""What a sweep found: for each claim, for each number of examples, and in all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from teachcert.checks.claims.verdicts import Outcome, Verdict
from teachcert.checks.counterexamples import Counterexample

Method = Literal["enumeration", "bounding", "random"]
Renaming = Literal["unused", "reference", "verified", "assumed"]
"""Whether a result rests on the teacher's symmetry, and what backs that."""


@dataclass(frozen=True)
class Closest:
    """Where a worst case is the greatest share of its bound."""

    worst: Fraction
    bound: Fraction
    m: int
    error_sets: tuple[tuple[int, ...], ...] | None
    """None for a case of the bounding argument. Then `worst` is only an upper bound."""
    case: str = ""

    @property
    def share(self) -> Fraction:
        return self.worst / self.bound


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
    epsilon: Fraction = Fraction(0)
    closest: Closest | None = None

    @property
    def judged(self) -> int:
        return self.classes + self.cases

    @property
    def vacuous(self) -> bool:
        """Whether no teacher could have violated it anywhere."""
        return self.vacuous_classes + self.vacuous_cases == self.judged

    def leave_out(self, reason: str, times: int = 1) -> None:
        self.left_out += times
        self.reason = self.reason or reason

    def count(self, verdict: Verdict, m: int, where: Sequence[tuple[int, ...]] | str) -> None:
        """Add the verdict on a class's error sets, or on a case that is described."""
        if isinstance(where, str):
            self.cases += 1
            self.vacuous_cases += verdict.vacuous
        else:
            self.classes += 1
            self.vacuous_classes += verdict.vacuous
        self.epsilon = max(self.epsilon, verdict.epsilon)
        if verdict.verdict == "proved" and not verdict.vacuous and verdict.bound and verdict.worst:
            worst, bound = Fraction(verdict.worst.low), verdict.bound.interval.low
            if worst > 0:
                sets, case = (None, where) if isinstance(where, str) else (tuple(where), "")
                self._approach(Closest(worst, bound, m, sets, case))

    def add(self, later: "Tally") -> None:
        self.classes += later.classes
        self.vacuous_classes += later.vacuous_classes
        self.cases += later.cases
        self.vacuous_cases += later.vacuous_cases
        self.leave_out(later.reason, later.left_out)
        self.epsilon = max(self.epsilon, later.epsilon)
        if later.closest:
            self._approach(later.closest)

    def _approach(self, closest: Closest) -> None:
        if self.closest is None or closest.share > self.closest.share:
            self.closest = closest


Tallies = dict[str, Tally]


def add_tallies(total: Tallies, more: Iterable[Tally]) -> None:
    for one in more:
        total.setdefault(one.name, Tally(one.name, one.statement, one.source)).add(one)


@dataclass
class Size:
    """The classes on exactly m examples."""

    m: int
    method: Method
    classes: int = 0
    """How many were settled: one by one, or all at once by bounding."""
    sampled: int = 0
    """How many a search checked, which settles nothing about the others."""
    every_N: bool = False
    """Whether it holds for every N from the default up to 2^m, too."""
    renaming: Renaming = "unused"
    tallies: Tallies = field(default_factory=dict)
    undecided: dict[str, str] = field(default_factory=dict)
    """The claims that are not proved here, each with the reason."""
    violated: str | None = None

    @property
    def verdict(self) -> Outcome:
        return "violated" if self.violated else "unknown" if self.undecided else "proved"


@dataclass(frozen=True)
class Sweep:
    verdict: Outcome
    sizes: Sequence[Size]
    """From m = 1, up to the last that was asked for or to where the sweep stopped."""
    tallies: Mapping[str, Tally]
    verdicts: Mapping[str, Outcome]
    """On each claim that was not left out everywhere."""
    counterexample: Counterexample | None
    limit: str | None
    notes: Sequence[str]
    model: str
    least_N: int | None
    """N defaults to the larger of this and n. None if N was set."""

    @property
    def classes(self) -> int:
        """How many classes the verdict covers."""
        return sum(size.classes for size in self.sizes)

    @property
    def every_N(self) -> bool:
        return self.verdict == "proved" and all(size.every_N for size in self.sizes)

    @property
    def epsilon(self) -> Fraction:
        return max((tally.epsilon for tally in self.tallies.values()), default=Fraction(0))
