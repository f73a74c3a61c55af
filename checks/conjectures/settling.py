"""`conjecture`: all classes up to five examples in order of size, and then a search."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from math import inf

from teachcert.checks.claims.verdicts import overall
from teachcert.checks.conjectures.pieces import (
    Counted,
    Inquiry,
    Stretch,
    Walk,
    stretches,
    summed,
    walks,
)
from teachcert.checks.conjectures.results import JUDGED, Conjecture, Counterexample, Size
from teachcert.checks.conjectures.statement import Implication
from teachcert.checks.stored import AnyPath
from teachcert.checks.sweeps.dispatch import dispatch
from teachcert.checks.sweeps.journal import Journal
from teachcert.exact.dimension_names import dimensions_named
from teachcert.exact.dimensions import Dimensions, dimensions
from teachcert.exact.dimensions.listing import MAX_LISTED
from teachcert.reference import InputError

MAX_EXAMPLES = 12
MAX_SAMPLES = 1_000_000
MAX_COUNTEREXAMPLES = 100_000
SECONDS_FOR_WITNESSES = 60
"""For what a search has found. On a listed class they take a moment."""


def conjecture(
    claim: str,
    examples: int,
    *,
    where: str | Sequence[str] = (),
    list_all: bool = False,
    table: bool | str | Sequence[str] = False,
    samples: int = 4000,
    seed: int = 0,
    seconds: float | None = None,
    executor: Executor | None = None,
    resume: AnyPath | None = None,
    progress: Callable[[str], None] | None = None,
) -> Conjecture:
    """Settle a claim on every binary class with at most that many examples that meets `where`.

    It stops at the smallest counterexample, unless it is to `list_all` or to fill a `table`, which
    counts the classes by the dimensions that are named: there, or else in the claim and conditions.
    Neither `executor` nor `resume` changes a result.
    """
    conditions = [where] if isinstance(where, str) else list(where)
    statement = Implication.parsed(claim, conditions)
    inquiry = Inquiry(statement, _counted_by(table, statement), list_all)
    _require_sense(examples, samples, inquiry)
    asked = {"conjecture": claim, "conditions": conditions, "table": [*inquiry.counted_by]}
    journal = Journal(resume, {**asked, "listing_of_all": list_all})
    census = _Census(inquiry, journal, executor, progress or (lambda text: None), seconds)
    sizes: list[Size] = []
    try:
        while len(sizes) < examples and not census.is_over:
            m = len(sizes) + 1
            census.progress(f"m = {m}")
            sizes.append(
                census.size(m, stretches(m) if m <= MAX_LISTED else walks(m, samples, seed))
            )
    finally:
        journal.save()
    smallest = witnesses = None
    if census.found:
        census.progress("finding the witnesses")
        smallest, witnesses = _confirmed(census.found[0], statement, seconds)
    result = Conjecture(
        claim,
        conditions,
        statement.dimensions,
        overall(size.verdict for size in sizes),
        sizes,
        smallest,
        witnesses,
        census.found if list_all else None,
        inquiry.counted_by,
        census.limit,
        [journal.note] if journal.note else [],
    )
    if result.verdict == "proved" and result.listed("left out") and not result.listed(*JUDGED):
        raise InputError(f"cannot judge {claim!r}: it or a condition has no value on any class")
    return result


@dataclass
class _Census:
    inquiry: Inquiry
    journal: Journal
    executor: Executor | None
    progress: Callable[[str], None]
    seconds: float | None
    began: float = field(default_factory=time.monotonic)
    found: list[Counterexample] = field(default_factory=list)
    limit: str | None = None

    @property
    def is_over(self) -> bool:
        goes_on = self.inquiry.list_all or self.inquiry.counted_by
        return bool(self.limit or (self.found and not goes_on))

    def size(self, m: int, pieces: Sequence[Stretch | Walk]) -> Size:
        findings: list[Counted] = []
        method = "listing" if m <= MAX_LISTED else "search"
        work = partial(_run, self.inquiry)

        def tell(done: str) -> None:
            self.progress(f"m = {m}, {method}: {done}")

        with closing(dispatch(pieces, Counted, work, self.journal, self.executor, tell)) as coming:
            while len(findings) < len(pieces) and not self.is_over:
                if time.monotonic() - self.began > (inf if self.seconds is None else self.seconds):
                    self.limit = f"the time limit of {self.seconds:g} s was reached"
                    break
                try:
                    findings.append(next(coming))
                except BrokenExecutor as lost:
                    self.limit = str(lost)
                else:
                    self._note(m, findings[-1])
        counts = summed([count for finding in findings for count in finding.counts])
        if m > MAX_LISTED:
            return Size(m, "search", counts, complete=False)
        complete = len(findings) == len(pieces)
        if complete and sum(count.classes for count in counts) != (1 << (1 << m)) - 1:
            raise RuntimeError(f"the orbits that were judged for m = {m} do not hold every class")
        return Size(m, "listing", counts, complete)

    def _note(self, m: int, finding: Counted) -> None:
        names = self.inquiry.statement.dimensions
        for code, values in finding.violations:
            if self.inquiry.list_all or not self.found:
                self.found.append(Counterexample(m, code, {name: values[name] for name in names}))
        if len(self.found) > MAX_COUNTEREXAMPLES:
            raise InputError(
                f"there are more than {MAX_COUNTEREXAMPLES:,} counterexamples to list: narrow them "
                "with a condition, or count them with a table"
            )


def _run(inquiry: Inquiry, piece: Stretch | Walk) -> Counted:
    return piece.run(inquiry)


def _confirmed(
    found: Counterexample, statement: Implication, seconds: float | None
) -> tuple[Counterexample, Dimensions | None]:
    """With witnesses from the general solver, which must bear out the quick values."""
    if not found.values:
        return found, None
    limit = None if found.m <= MAX_LISTED else min(seconds or inf, SECONDS_FOR_WITNESSES)
    witnesses = dimensions(found.cls, only=found.values, time_limit=limit)
    values = dict(found.values)
    if "NCTD" in values:  # so far only a lower bound
        values["NCTD"] = max(values["NCTD"], witnesses.nctd.low)
    agree = all(
        witnesses[name].low <= value <= witnesses[name].high for name, value in values.items()
    )
    if not agree or statement.standing({"m": found.m, "n": found.n, **values}) != "violated":
        raise RuntimeError(f"two ways to find the dimensions differ on {' '.join(found.rows)}")
    if values.get("NCTD") not in (None, witnesses.nctd.high):
        del values["NCTD"]
    return Counterexample(found.m, found.code, values), witnesses


def _counted_by(table: bool | str | Sequence[str], statement: Implication) -> tuple[str, ...]:
    if table is True and not statement.dimensions:
        raise InputError("a table counts classes by their dimensions, and none is named")
    if isinstance(table, bool):
        return tuple(statement.dimensions) if table else ()
    return tuple(dimensions_named(table))


def _require_sense(examples: int, samples: int, inquiry: Inquiry) -> None:
    if not isinstance(examples, int) or not 1 <= examples <= MAX_EXAMPLES:
        raise InputError(
            f"the number of examples must be from 1 to {MAX_EXAMPLES}: classes are listed up to "
            f"{MAX_LISTED}, and searched beyond"
        )
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"the number of samples must be from 1 to {MAX_SAMPLES:,}")
    if examples > MAX_LISTED and (inquiry.list_all or inquiry.counted_by):
        raise InputError(
            f"all counterexamples and a table need every class, so at most {MAX_LISTED} examples"
        )
