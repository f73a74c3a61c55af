"""The optima of a task: TS, TS_k, CS and OPT."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from time import monotonic

from teachcert.exact import verify
from teachcert.exact.cover.search import search
from teachcert.reference import InputError, Task
from teachcert.reference.task import mask_of, members


@dataclass(frozen=True)
class Optimum:
    """The best set found, and a bound below which there is none."""

    examples: tuple[int, ...]
    lower_bound: int
    certified: bool

    @property
    def size(self) -> int:
        return len(self.examples)

    @property
    def optimal(self) -> bool:
        return self.lower_bound == len(self.examples)


def smallest_cover(
    rows: Sequence[Collection[int]],
    demands: Sequence[int] | None = None,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    certify: bool = False,
) -> Optimum:
    """A smallest S with |S ∩ rows[i]| ≥ demands[i], which defaults to 1."""
    given = [(set(row), d) for row, d in zip(rows, demands or [1] * len(rows), strict=True)]
    if any(len(row) < d for row, d in given):
        raise InputError("no cover exists: a row has fewer examples than it demands")
    masks = [(mask_of(row), d, i) for i, (row, d) in enumerate(given) if d > 0]
    start = mask_of(e for row, d in given for e in row if d > 0)
    best, tree = search(masks, start, monotonic() + (inf if time_limit is None else time_limit))
    examples = members(best)
    if tree is None:
        return Optimum(examples, max(d for _, d in given), False)
    if certify:
        lemma = {"among": None, "at_least": len(examples), "tree": tree}
        verify.check_optimum([given], list(examples), [[lemma]])
    return Optimum(examples, len(examples), certify)


def _solve(
    task: Task, problem: str, engine: str, time_limit: float | None, certify: bool
) -> Optimum:
    found = [
        smallest_cover(
            [row for row, _ in rows],
            [demand for _, demand in rows],
            engine=engine,
            time_limit=time_limit,
            certify=certify,
        )
        for rows in verify.covers(task.errors, problem)
    ]
    return Optimum(
        min((one.examples for one in found), key=len),
        min(one.lower_bound for one in found),
        all(one.certified for one in found),
    )


def teaching_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: bool = False
) -> Optimum:
    """TS, or TS_k when the best hypothesis has k > 0 errors."""
    return _solve(task, "ts", engine, time_limit, certify)


def certifying_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: bool = False
) -> Optimum:
    """CS."""
    return _solve(task, "cs", engine, time_limit, certify)


def optimal_size(
    task: Task, *, engine: str = "auto", time_limit: float | None = None, certify: bool = False
) -> Optimum:
    """OPT."""
    return _solve(task, "opt", engine, time_limit, certify)


@dataclass(frozen=True)
class SetReport:
    """What a given set of examples is, with the evidence for each "no"."""

    teaching: bool
    minimal: bool
    minimum: bool | None
    rival: int | None = None
    redundant: int | None = None
    optimum: Optimum | None = None


def describe_set(
    task: Task,
    examples: Iterable[int],
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    certify: bool = False,
) -> SetReport:
    """Whether `examples` teach, whether each is needed, and whether no smaller set teaches."""
    chosen, needed = set(examples), set()
    for h, wrong in enumerate(task.errors):
        if len(wrong) > task.k:
            hit = chosen.intersection(wrong)
            if len(hit) <= task.k:
                return SetReport(False, False, False, rival=h)
            if len(hit) == task.k + 1:
                needed |= hit
    if chosen - needed:
        return SetReport(True, False, False, redundant=min(chosen - needed))
    best = teaching_size(task, engine=engine, time_limit=time_limit, certify=certify)
    minimum = False if best.size < len(chosen) else best.lower_bound == len(chosen) or None
    return SetReport(True, True, minimum, optimum=best)
