"""What became of a conjecture."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from teachcert.checks.claims.verdicts import Outcome
from teachcert.checks.conjectures.jobs import Count
from teachcert.checks.conjectures.statement import Standing
from teachcert.exact.cover.bitsets import positions
from teachcert.exact.dimensions import Dimensions
from teachcert.exact.dimensions.batches import class_of
from teachcert.reference import HypothesisClass
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.formats.records import Record, fields_of
from teachcert.reference.task import members
from teachcert.reference.writing import write_class

JUDGED: tuple[Standing, ...] = "holds", "violated"


@dataclass(frozen=True)
class Counterexample:
    m: int
    code: int
    """Bit h says whether it has the hypothesis that labels the examples of the bit set h with 1."""
    values: Mapping[str, int]
    """Of the dimensions that are named. After a search, NCTD is missing if it is not settled."""

    @property
    def n(self) -> int:
        return self.code.bit_count()

    @cached_property
    def cls(self) -> HypothesisClass:
        return class_of(self.code, self.m)

    @property
    def rows(self) -> list[str]:
        """The labels of each hypothesis, such as `01011`."""
        return sorted(f"{h:0{self.m}b}"[::-1] for h in positions(self.code))

    @property
    def error_sets(self) -> list[list[int]]:
        """With the first of `rows` as the target."""
        target = int(self.rows[0][::-1], 2)
        sets = (list(members(h ^ target)) for h in positions(self.code))
        return sorted(sets, key=lambda errors: (len(errors), errors))

    def record(self) -> Record:
        values = {name.lower(): value for name, value in self.values.items()}
        return fields_of(self, "error_sets", "n", "rows", without=["code", "values"]) | values

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a class file."""
        write_class(self.cls, path)


@dataclass(frozen=True)
class Size:
    """The classes on m examples."""

    m: int
    method: str
    """Either "listing" or "search"."""
    counts: Sequence[Count]
    complete: bool
    """Every class on m examples was reached."""

    def listed(self, *standings: Standing) -> int:
        """How many were looked at, and came out so if any standings are given."""
        return sum(c.listed for c in self.counts if c.standing in standings or not standings)

    @property
    def classes(self) -> int:
        """How many met the conditions and were judged, with each renaming and swap counted."""
        return sum(count.classes for count in self.counts if count.standing in JUDGED)

    @property
    def verdict(self) -> Outcome:
        if self.listed("violated"):
            return "violated"
        return "proved" if self.complete and not self.listed("unknown") else "unknown"

    @property
    def vacuous(self) -> bool:
        return self.verdict == "proved" and not self.classes


@dataclass(frozen=True)
class Conjecture(Tabular):
    claim: str
    conditions: Sequence[str]
    dimensions: Sequence[str]
    """Those that the claim and the conditions name."""
    verdict: Outcome
    sizes: Sequence[Size]
    counterexample: Counterexample | None
    witnesses: Dimensions | None
    """Of the counterexample, from the general solver. They agree with its `values`."""
    counterexamples: Sequence[Counterexample] | None
    """If all were asked for, one for each orbit."""
    counted_by: Sequence[str]
    limit: str | None
    notes: Sequence[str]

    @property
    def classes(self) -> int:
        return sum(size.classes for size in self.sizes)

    def listed(self, *standings: Standing) -> int:
        return sum(size.listed(*standings) for size in self.sizes)

    @property
    def vacuous(self) -> bool:
        """It is proved only because no class meets the conditions."""
        return self.verdict == "proved" and not self.classes

    @property
    def smallest(self) -> bool:
        """Whether no class with fewer examples, or as many and fewer hypotheses, violates it."""
        if not (found := self.counterexample):
            return False
        *before, own = self.sizes[: found.m]
        settled = all(size.verdict == "proved" for size in before)
        return settled and own.method == "listing" and not own.listed("unknown")

    def record(self) -> Record:
        hidden = "dimensions", "counterexample", "witnesses", "counterexamples", "counted_by"
        keys = fields_of(self, "classes", "vacuous", without=hidden)
        sizes = zip(self.size_rows(), self.sizes, strict=True)
        keys["sizes"] = [{**row, "complete": size.complete} for row, size in sizes]
        keys["left_out"] = self.listed("left out")
        if self.counterexample:
            shown_by = {"smallest": self.smallest, "witnesses": self.witnesses}
            keys["counterexample"] = self.counterexample.record() | shown_by
        if self.counterexamples is not None:
            keys["counterexamples"] = self.counterexamples
        if self.counted_by:
            keys["table"] = [{k.lower(): v for k, v in row.items()} for row in self.count_rows()]
        return keys

    def summary(self) -> str:
        where = " and ".join(self.conditions)
        return f"{self.claim}{f' where {where}' if where else ''}: {self.verdict}{self.scope()}"

    def scope(self) -> str:
        """What follows the verdict in its sentence."""
        most = f"at most {self.sizes[-1].m} example{'s' * (self.sizes[-1].m > 1)}"
        if found := self.counterexample:
            values = {"m": found.m, "n": found.n, **found.values}
            return f" by a class with {', '.join(f'{k} = {v}' for k, v in values.items())}."
        if self.vacuous:
            return f", but vacuous: no binary class with {most} meets the conditions."
        if self.verdict == "proved":
            which = " that meets the conditions" if self.conditions else ""
            left = self.listed("left out")
            but = f", except {left:,} on which it has no value" if left else ""
            return f" for every binary class with {most}{which}{but}."
        first = next(size for size in self.sizes if size.verdict != "proved")
        why = "a search found no violation, and that is no proof"
        if first.method == "listing":
            why = "the two sides agree to more digits than were computed"
        so_far = f" It is proved up to m = {first.m - 1}." if first.m > 1 else ""
        return f" from m = {first.m} on: {self.limit or why}.{so_far}"

    def rows(self) -> list[Row]:
        """The counts by values if asked for, else all counterexamples if asked for, else each m."""
        if self.counted_by:
            return self.count_rows()
        if self.counterexamples is None:
            return self.size_rows()
        return [
            {"m": one.m, "n": one.n, **one.values, "hypotheses": " ".join(one.rows)}
            for one in self.counterexamples
        ]

    def size_rows(self) -> list[Row]:
        return [
            {
                "m": size.m,
                "method": size.method,
                "listed": size.listed(),
                "judged": size.listed(*JUDGED),
                "violating": size.listed("violated"),
                "classes": size.classes if size.method == "listing" else None,
                "verdict": size.verdict,
            }
            for size in self.sizes
        ]

    def count_rows(self) -> list[Row]:
        return [
            {
                "m": size.m,
                **dict(zip(self.counted_by, count.values, strict=True)),
                "listed": count.listed,
                "classes": count.classes,
                "claim": count.standing,
            }
            for size in self.sizes
            if size.complete
            for count in size.counts
            if count.standing != "outside"
        ]
