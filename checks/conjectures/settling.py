"""`conjecture`: all classes up to five examples in order of size, and then a search."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from math import inf
from operator import methodcaller

from teachcert.checks.claims.verdicts import overall
from teachcert.checks.conjectures.jobs import Counted, Stretch, Walk, stretches, summed, walks
from teachcert.checks.conjectures.results import JUDGED, Conjecture, Counterexample, Size
from teachcert.checks.conjectures.statement import Inquiry, Table
from teachcert.checks.stored import AnyPath
from teachcert.checks.sweeps.dispatch import dispatch
from teachcert.checks.sweeps.journal import Journal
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
    table: Table = False,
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
    inquiry = Inquiry(claim, conditions, table, list_all)
    exhaustive = bool(list_all or inquiry.counted_by)
    _require_sense(examples, samples, exhaustive)
    asked = {"conjecture": claim, "conditions": conditions, "table": inquiry.counted_by}
    journal = Journal(resume, {**asked, "listing_of_all": list_all})
    deadline = time.monotonic() + (inf if seconds is None else seconds)
    say, work = progress or (lambda text: None), methodcaller("run", inquiry)
    found: list[Counterexample] = []
    limit = None

    def size(m: int) -> Size:
        nonlocal limit
        say(f"m = {m}")
        listed, findings = m <= MAX_LISTED, list[Counted]()
        method = "listing" if listed else "search"
        doing = f"m = {m}, {method}: "
        jobs: Sequence[Stretch | Walk] = stretches(m) if listed else walks(m, samples, seed)
        coming = dispatch(jobs, Counted, work, journal, executor, lambda done: say(doing + done))
        try:
            while len(findings) < len(jobs) and (exhaustive or not found):
                if time.monotonic() > deadline:
                    limit = f"the time limit of {seconds:g} s was reached"
                    break
                findings.append(next(coming))
                for code, values in findings[-1].violations:
                    named = {name: values[name] for name in inquiry.dimensions}
                    found.append(Counterexample(m, code, named))
                if len(found) > MAX_COUNTEREXAMPLES:
                    raise InputError(
                        f"there are more than {MAX_COUNTEREXAMPLES:,} counterexamples to list: "
                        "narrow them with a condition, or count them with a table"
                    )
        except BrokenExecutor as lost:
            limit = str(lost)
        finally:
            coming.close()
            journal.save()
        counts = summed([count for finding in findings for count in finding.counts])
        complete = listed and len(findings) == len(jobs)
        if complete and sum(count.classes for count in counts) != (1 << (1 << m)) - 1:
            raise RuntimeError(f"the orbits that were judged for m = {m} do not hold every class")
        return Size(m, method, counts, complete)

    sizes = [size(m) for m in range(1, examples + 1) if not limit and (exhaustive or not found)]
    smallest = witnesses = None
    if found:
        say("finding the witnesses")
        smallest, witnesses = _confirmed(found[0], inquiry, seconds)
    result = Conjecture(
        claim,
        conditions,
        inquiry.dimensions,
        overall(size.verdict for size in sizes),
        sizes,
        smallest,
        witnesses,
        found if list_all else None,
        inquiry.counted_by,
        limit,
        [journal.note] if journal.note else [],
    )
    if result.verdict == "proved" and result.listed("left out") and not result.listed(*JUDGED):
        raise InputError(f"cannot judge {claim!r}: it or a condition has no value on any class")
    return result


def _confirmed(
    found: Counterexample, inquiry: Inquiry, seconds: float | None
) -> tuple[Counterexample, Dimensions | None]:
    """With witnesses from the general solver, which must bear out the quick values."""
    if not found.values:
        return found, None
    limit = None if found.m <= MAX_LISTED else min(seconds or inf, SECONDS_FOR_WITNESSES)
    witnesses = dimensions(found.cls, only=found.values, time_limit=limit)
    values = dict(found.values)
    if "NCTD" in values:  # so far only a lower bound
        values["NCTD"] = max(values["NCTD"], witnesses.nctd.low)
    agree = all(witnesses[name].low <= values[name] <= witnesses[name].high for name in values)
    if not agree or inquiry.standing({"m": found.m, "n": found.n, **values}) != "violated":
        raise RuntimeError(f"two ways to find the dimensions differ on {' '.join(found.rows)}")
    if values.get("NCTD") not in (None, witnesses.nctd.high):
        del values["NCTD"]
    return Counterexample(found.m, found.code, values), witnesses


def _require_sense(examples: int, samples: int, exhaustive: bool) -> None:
    if not isinstance(examples, int) or not 1 <= examples <= MAX_EXAMPLES:
        raise InputError(
            f"the number of examples must be from 1 to {MAX_EXAMPLES}: classes are listed up to "
            f"{MAX_LISTED}, and searched beyond"
        )
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"the number of samples must be from 1 to {MAX_SAMPLES:,}")
    if examples > MAX_LISTED and exhaustive:
        raise InputError(
            f"all counterexamples and a table need every class, so at most {MAX_LISTED} examples"
        )
