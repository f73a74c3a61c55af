"""What a sweep found, for each number of examples and in all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Literal

from teachcert.checks.claims.summary import Standing, claims_summary
from teachcert.checks.claims.verdicts import Outcome
from teachcert.checks.findings import IF_SYMMETRIC
from teachcert.checks.frames import worst_figure
from teachcert.checks.question import FIRST_LESSON
from teachcert.checks.sweeps.families import error_sets_text
from teachcert.checks.sweeps.findings import Found, Margin, Tally, least_confirmed
from teachcert.checks.sweeps.maxima import Maximum
from teachcert.exact.kernel import Confirmed
from teachcert.reference.formats.frames import Figure, Number, Row, Tabular
from teachcert.reference.formats.records import Record, fields_of
from teachcert.reference.models import LearnerModel

if TYPE_CHECKING:
    from teachcert.checks.counterexamples import Counterexample

Method = Literal["enumeration", "bounding", "random"]
Precision = Literal["exact", "at most", "at least"]
"""How a figure stands to the worst case over all classes of its size."""
Renaming = Literal["unused", "reference", "verified", "assumed"]
"""Whether a result rests on the teacher's symmetry, and what backs that."""


@dataclass(kw_only=True)
class Size(Found):
    """The classes on exactly m examples."""

    m: int
    method: Method
    enumerated: int = 0
    """How many were checked one by one: all, or those that bounding left open."""
    sampled: int = 0
    """How many a search checked, which settles nothing about the others."""
    every_N: bool = False
    """Whether it holds for every N from the default up to 2^m, too."""
    renaming: Renaming = field(default="unused", repr=False)
    from_certificate: bool = field(default=False, repr=False)
    """Then its worst cases are only upper bounds."""
    maximum: Maximum | None = field(default=None, repr=False)

    @property
    def violated(self) -> str | None:
        return self.violation.claim if self.violation else None

    @property
    def verdict(self) -> Outcome:
        return "violated" if self.violation else "unknown" if self.undecided else "proved"

    @property
    def extremes_are(self) -> Precision:
        if self.from_certificate or (self.extremes and self.extremes.upper):
            return "at most"
        return "exact" if self.method == "enumeration" and self.verdict == "proved" else "at least"

    def worst_is(self, margin: Margin) -> Precision:
        """On that class or case."""
        return "at most" if margin.case or self.from_certificate else "exact"

    def record(self) -> Record:
        extremes = self.extremes and fields_of(self.extremes) | {"precision": self.extremes_are}
        first = {"m": self.m, "method": self.method, "verdict": self.verdict}
        return first | fields_of(self) | {"symmetry": self.renaming, "extremes": extremes}

    def rows(self, claims: Iterable[str]) -> Iterator[Row]:
        columns: Row = {"m": self.m, "method": self.method}
        fail = examples = Figure.of(None)
        if extremes := self.extremes:
            precision, cut = self.extremes_are, extremes.epsilon
            fail = _figure(extremes.fail_probability, precision, 1, cut)
            examples = _figure(extremes.max_examples, precision, self.m, self.m if cut else 0)
        columns = {**columns, "fail_probability": fail, "max_examples": examples}
        if top := self.maximum:
            where = top.error_sets and error_sets_text(top.error_sets, most=1 << self.m)
            columns = {**columns, "maximum": worst_figure(top.value), "attained_on": where or None}
        for name in claims:
            tally = self.tallies.get(name) or Tally(name, "", "")
            near, verdict = tally.tightest, self._verdict_on(tally)
            yield {
                **columns,
                "claim": name,
                "verdict": verdict,
                "vacuous": verdict == "proved" and tally.vacuous,
                "quantity": near.quantity if near else None,
                "worst": _figure(near.worst, self.worst_is(near)) if near else Figure.of(None),
                "bound": Figure.of(near.bound if near else None),
                "tightest_on": near.where if near else None,
                "epsilon": Figure.of(tally.epsilon),
            }

    def _verdict_on(self, tally: Tally) -> str:
        if self.violation:  # the sweep stopped short of proving any other
            return "violated" if tally.name == self.violated else "unknown"
        return (
            "unknown" if tally.name in self.undecided else "proved" if tally.judged else "left out"
        )


def _figure(value: Number, precision: Precision, most: Number = inf, spare: Number = 0) -> Figure:
    """`spare` is what the runs that were not explored could add."""
    high = most if precision == "at least" else min(value + spare, most)
    return Figure(value, 0 if precision == "at most" else value, high)


@dataclass(frozen=True)
class Sweep(Tabular):
    verdict: Outcome
    sizes: Sequence[Size]
    """From m = 1, up to the last that was asked for or to where the sweep stopped."""
    tallies: Mapping[str, Tally] = field(repr=False)
    verdicts: Mapping[str, Outcome] = field(repr=False)
    """On each claim that was not left out everywhere."""
    counterexample: "Counterexample | None" = field(repr=False)
    limit: str | None
    notes: Sequence[str]
    model: LearnerModel
    least_N: int | None = field(repr=False)
    """N defaults to the larger of this and n. None if N was set."""
    claims_saw_classes: bool = field(repr=False)
    """Whether a claim in Python was judged on whole classes. Bounding shows it a few numbers."""
    fresh: bool
    maximized: str | None
    """The expression."""

    @property
    def maxima(self) -> list[Maximum]:
        return [size.maximum for size in self.sizes if size.maximum]

    @property
    def by_history(self) -> str | None:
        """Why states could not be merged by value, if on some class they could not."""
        return next(filter(None, (size.by_history for size in self.sizes)), None)

    @property
    def confirmed(self) -> Confirmed:
        return least_confirmed(size.confirmed for size in self.sizes) or "none"

    @property
    def sees_labels(self) -> bool:
        """Whether only binary classes are covered."""
        return self.model.sees_labels or self.claims_saw_classes

    @property
    def sees_order(self) -> bool:
        """Whether only some orders of the hypotheses are covered."""
        return self.model.sees_order or self.claims_saw_classes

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

    def record(self) -> Record:
        claims = [
            self.tallies[name].record()
            | {"verdict": verdict, "vacuous": self.tallies[name].vacuous and verdict == "proved"}
            for name, verdict in self.verdicts.items()
        ]
        left_out = [t.why for n, t in self.tallies.items() if n not in self.verdicts]
        more = "classes", "confirmed", "every_N", "condition", "by_history", "epsilon", "maxima"
        how = {"method": self.sizes[-1].method, "model": str(self.model)}
        return fields_of(self, *more) | how | {"claims": claims, "left_out": left_out}

    def rows(self) -> list[Row]:
        return [row for size in self.sizes for row in size.rows(self.tallies)]

    def summary(self) -> str:
        broken = f" ({self.counterexample.claim})" if self.counterexample else ""
        broken += f", {self.condition}," if self.condition and self.verdict == "proved" else ""
        broken += f" {FIRST_LESSON}," if self.fresh else ""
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
