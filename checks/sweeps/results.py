"""What a sweep found: for each claim, for each number of examples, and in all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Literal

from teachcert.checks.certificates.files import ClassProof
from teachcert.checks.claims.summary import Standing, claims_summary
from teachcert.checks.claims.verdicts import Outcome, Verdict
from teachcert.checks.findings import IF_SYMMETRIC
from teachcert.exact.terms.worst import Worst
from teachcert.reference.formats.frames import Figure, Number, Row, Tabular
from teachcert.reference.models import LearnerModel

if TYPE_CHECKING:
    from teachcert.checks.counterexamples import Counterexample

Method = Literal["enumeration", "bounding", "random"]
Precision = Literal["exact", "at most", "at least"]
"""How a figure stands to the worst case over all classes of its size."""
Renaming = Literal["unused", "reference", "verified", "assumed"]
"""Whether a result rests on the teacher's symmetry, and what backs that."""


@dataclass(frozen=True)
class Closest:
    """A claim's worst case and its bound, on one class or case."""

    worst: Fraction
    bound: Fraction
    m: int
    error_sets: tuple[tuple[int, ...], ...] | None
    """None for a case of the bounding argument. Then `worst` is only an upper bound."""
    case: str = ""
    quantity: str = ""
    vacuous: bool = False

    @property
    def share(self) -> Fraction:
        return self.worst / self.bound

    @property
    def height(self) -> tuple[bool, Fraction, Fraction]:
        return self.worst > self.bound, self.worst, -self.bound


@dataclass(frozen=True)
class Extremes:
    """The greatest P(FAIL) and the most examples over some classes, whatever the claims are.

    They belong together, since a teacher that gives up at once meets any bound on examples.
    """

    fail_probability: Fraction
    max_examples: Fraction
    epsilon: Fraction = Fraction(0)
    """They hold except with this probability."""
    upper: bool = False
    """Whether they come from bounding classes, and so are upper bounds."""

    @staticmethod
    def of(fail: Worst, examples: Worst, epsilon: Fraction, upper: bool = False) -> "Extremes":
        return Extremes(
            min(Fraction(fail.uncut), Fraction(1)), Fraction(examples.low), epsilon, upper
        )


def greater(one: Extremes | None, other: Extremes | None) -> Extremes | None:
    if one is None or other is None:
        return one or other
    return Extremes(*map(max, vars(one).values(), vars(other).values()))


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
    closest: Closest | None = field(default=None, repr=False)
    """Where the worst case of a claim that holds, and could fail, is the greatest share of it."""
    highest: Closest | None = field(default=None, repr=False)
    """Where the worst case is greatest. A violation goes first."""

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
        bound, worst = verdict.bound, verdict.worst
        if bound and worst and not isinstance(worst.uncut, float):
            sets, case = (None, where) if isinstance(where, str) else (tuple(where), "")
            pair = Fraction(worst.uncut), bound.interval.low
            here = Closest(*pair, m, sets, case, str(bound.quantity), verdict.vacuous)
            self._climb(here)
            if verdict.verdict == "proved" and not verdict.vacuous and here.worst > 0:
                self._approach(here)

    def add(self, later: "Tally") -> None:
        self.classes += later.classes
        self.vacuous_classes += later.vacuous_classes
        self.cases += later.cases
        self.vacuous_cases += later.vacuous_cases
        self.leave_out(later.reason, later.left_out)
        self.epsilon = max(self.epsilon, later.epsilon)
        if later.closest:
            self._approach(later.closest)
        if later.highest:
            self._climb(later.highest)

    def _climb(self, point: Closest) -> None:
        if self.highest is None or point.height > self.highest.height:
            self.highest = point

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
    tallies: Tallies = field(default_factory=dict, repr=False)
    undecided: dict[str, str] = field(default_factory=dict)
    """The claims that are not proved here, each with the reason."""
    violated: str | None = None
    extremes: Extremes | None = field(default=None, repr=False)
    proofs: list[ClassProof | None] = field(default_factory=list, repr=False, compare=False)
    from_certificate: bool = False
    """Then its worst cases are only upper bounds."""

    @property
    def verdict(self) -> Outcome:
        return "violated" if self.violated else "unknown" if self.undecided else "proved"

    @property
    def extremes_are(self) -> Precision:
        return "at most" if self.extremes and self.extremes.upper else self._of_classes

    def worst_is(self, point: Closest) -> Precision:
        return "at most" if point.error_sets is None else self._of_classes

    @property
    def _of_classes(self) -> Precision:
        if self.from_certificate:
            return "at most"
        return "exact" if self.method == "enumeration" and self.verdict == "proved" else "at least"

    def rows(self, claims: Iterable[str]) -> Iterator[Row]:
        extremes, precision = self.extremes, self.extremes_are
        spare = extremes.epsilon if extremes else 0
        columns = {
            "m": self.m,
            "method": self.method,
            "fail_probability": _figure(
                extremes.fail_probability if extremes else None, precision, 1, spare
            ),
            "max_examples": _figure(
                extremes.max_examples if extremes else None,
                precision,
                self.m,
                self.m if spare else 0,
            ),
        }
        for name in claims:
            tally = self.tallies.get(name) or Tally(name, "", "")
            top, verdict = tally.highest, self._verdict_on(tally)
            yield {
                **columns,
                "claim": name,
                "verdict": verdict,
                "vacuous": verdict == "proved" and tally.vacuous,
                "quantity": top.quantity if top else None,
                "worst": _figure(top.worst, self.worst_is(top)) if top else Figure.of(None),
                "bound": Figure.of(top.bound if top else None),
                "epsilon": Figure.of(tally.epsilon),
            }

    def _verdict_on(self, tally: Tally) -> str:
        if self.violated:  # the sweep stopped short of proving any other
            return "violated" if tally.name == self.violated else "unknown"
        return (
            "unknown" if tally.name in self.undecided else "proved" if tally.judged else "left out"
        )


def _figure(
    value: Fraction | None, precision: Precision, most: Number = inf, spare: Number = 0
) -> Figure:
    """`spare` is what the runs that were not explored could add."""
    if value is None:
        return Figure.of(None)
    high = most if precision == "at least" else min(value + spare, most)
    return Figure(value, 0 if precision == "at most" else value, high)


@dataclass(frozen=True)
class Sweep(Tabular):
    verdict: Outcome
    sizes: Sequence[Size]
    """From m = 1, up to the last that was asked for or to where the sweep stopped."""
    tallies: Mapping[str, Tally]
    verdicts: Mapping[str, Outcome]
    """On each claim that was not left out everywhere."""
    counterexample: "Counterexample | None"
    limit: str | None
    notes: Sequence[str]
    model: LearnerModel
    least_N: int | None
    """N defaults to the larger of this and n. None if N was set."""
    by_history: str | None = None
    """Why states could not be merged by value, if on some class they could not."""
    python_claims: bool = False

    @property
    def sees_labels(self) -> bool:
        """Whether only binary classes are covered."""
        return self.model.sees_labels or self._claims_saw_classes

    @property
    def sees_order(self) -> bool:
        """Whether only some orders of the hypotheses are covered."""
        return self.model.sees_order or self._claims_saw_classes

    @property
    def _claims_saw_classes(self) -> bool:
        """Bounding shows a claim only a few numbers."""
        return self.python_claims and any(size.method != "bounding" for size in self.sizes)

    @property
    def condition(self) -> str | None:
        """What "proved" is conditional on."""
        return IF_SYMMETRIC if any(size.renaming == "assumed" for size in self.sizes) else None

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

    def rows(self) -> list[Row]:
        return [row for size in self.sizes for row in size.rows(self.tallies)]

    def summary(self) -> str:
        broken = f" ({self.counterexample.claim})" if self.counterexample else ""
        broken += f", {self.condition}," if self.condition and self.verdict == "proved" else ""
        return f"{self.verdict}{broken} for m ≤ {self.sizes[-1].m}. {self.claims_summary()}"

    def claims_summary(self) -> str:
        if self.counterexample:
            return "The sweep stopped there, so no claim is proved."
        return claims_summary(
            Standing(
                name,
                self.verdicts.get(name, "left out"),
                tally.judged,
                tally.vacuous_classes + tally.vacuous_cases,
                tally.left_out,
            )
            for name, tally in self.tallies.items()
        )
