"""Everything that `solve` finds out about a class, one target after another."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic
from typing import Any

from teachcert.exact import optima
from teachcert.exact.certificate import statement_of
from teachcert.exact.optima import Certify, Optimum, SetReport, deadline_in
from teachcert.reference import HypothesisClass
from teachcert.reference.formats.files import ClassOrPath, as_class
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.formats.records import Record, fields_of

_LEAST_SHARE = 0.05  # seconds; most targets need less, and fewer would give none a useful bound
_GRACE = 1  # a target with no bounds at all may still start this long after the limit


@dataclass
class Solved:
    """The optima of one target by problem: "ts", and when k > 0 also "cs" and "opt"."""

    target: str
    k: int
    optima: dict[str, Optimum]
    given: SetReport | None = None
    rival: str | None = None
    minimum_sets: list[tuple[int, ...]] = field(default_factory=list)
    listing: str | None = None
    """If minimum sets were asked for: "complete", or the limit that cut the list short."""

    @property
    def optimal(self) -> bool:
        return all(optimum.optimal for optimum in self.optima.values())

    @property
    def gap(self) -> int:
        return sum(optimum.size - optimum.lower_bound for optimum in self.optima.values())


@dataclass(frozen=True)
class SolvedClass(Tabular):
    """The results in the order of the targets, and the targets that time ran out before."""

    results: list[Solved]
    not_reached: list[str]
    complete: bool
    """Whether every optimum was found in time, and certified if that was required."""
    statements: list[dict[str, Any]]
    """With `certify=True`, what `write_certificate` takes."""
    cls: HypothesisClass

    @property
    def histogram(self) -> dict[int, int]:
        """How many targets are known to have each TS."""
        sizes = Counter(one.optima["ts"].size for one in self.results if one.optima["ts"].optimal)
        return dict(sorted(sizes.items()))

    def labelled(self, target: str, examples: Iterable[int]) -> list[str]:
        """Each example with the target's label, as in `x4=0`."""
        return [f"{self.cls.examples[e]}={self.cls.label(target, e)}" for e in examples]

    def record(self) -> Record:
        results = list(map(self._record_of, self.results))
        return {"results": results, "histogram": self.histogram, "not_reached": self.not_reached}

    def _record_of(self, one: Solved) -> Record:
        def named(examples: Iterable[int]) -> list[str]:
            return [self.cls.examples[e] for e in examples]

        ts = one.optima["ts"]
        keys: Record = {
            "target": one.target,
            "status": "optimal" if one.optimal else "bounded",
            "k": one.k,
            "ts": ts.size,
            **fields_of(ts, without=["examples"]),
            "teaching_set": named(ts.examples),
            "teaching_labels": [self.cls.label(one.target, e) for e in ts.examples],
        }
        for name in ("cs", "opt") if one.k else ():
            best = one.optima[name]
            keys |= {name: best.size, f"{name}_lower_bound": best.lower_bound}
            keys |= {f"{name}_set": named(best.examples), f"{name}_certified": best.certified}
        if given := one.given:
            spare = None if given.redundant is None else self.cls.examples[given.redundant]
            keys["test"] = {n: getattr(given, n) for n in ("teaching", "minimal", "minimum")}
            keys["test"] |= {"rival": one.rival, "redundant": spare}
        if one.listing:
            keys["minimum_sets"] = list(map(named, one.minimum_sets))
            keys["minimum_sets_complete"] = one.listing == "complete"
        return keys

    def rows(self) -> list[Row]:
        """A size that is not settled is left empty, beside its bounds."""
        problems = ["ts", "cs", "opt"] if any(one.k for one in self.results) else ["ts"]
        rows: list[Row] = []
        for one in self.results:
            row: dict[str, str | int | None] = {"target": one.target, "k": one.k}
            for name in problems:
                best = one.optima.get(name, one.optima["ts"])
                row[name] = best.size if best.optimal else None
                row |= {f"{name}_low": best.lower_bound, f"{name}_high": best.size}
                row[f"{name}_certified"] = best.certified
            row["teaching_set"] = ", ".join(self.labelled(one.target, one.optima["ts"].examples))
            rows.append(row)
        return rows + [{**dict.fromkeys(rows[0]), "target": name} for name in self.not_reached]

    def summary(self) -> str:
        sizes, count = self.histogram, len(self.results) + len(self.not_reached)
        span = " to ".join(map(str, sorted({min(sizes), max(sizes)}))) if sizes else "unknown"
        name = "TS_k" if any(one.k for one in self.results) else "TS"
        return f"{name} is {span}. Targets settled: {sum(sizes.values()):,} of {count:,}."


def solve_class(
    cls: ClassOrPath,
    targets: Sequence[str] | None = None,
    *,
    target: str | None = None,
    without_target: bool = False,
    engine: str = "auto",
    time_limit: float | None = None,
    certify: Certify = "if cheap",
    given: Collection[int] | None = None,
    most_sets: int = 0,
    progress: Callable[[str], None] = lambda text: None,
) -> SolvedClass:
    """The optima for one `target`, for several or for all, with one time limit between them."""
    deadline, cls = deadline_in(time_limit), as_class(cls)
    names = [target] if target is not None else cls.targets if targets is None else targets
    results: dict[str, Solved] = {}
    finished: dict[str, list[dict[str, Any]]] = {}  # with their statements

    def attempt(name: str, seconds: float) -> None:
        task = cls.task(name, without_target=without_target)
        solved, end = Solved(task.target, task.k, {}), monotonic() + seconds
        problems = ["ts", "cs", "opt"] if task.k else ["ts"]
        for done, problem in enumerate(problems):
            share = deadline_in((end - monotonic()) / (len(problems) - done))
            solved.optima[problem] = optima.optimum_of(task, problem, engine, share, certify)
        if given is not None:
            solved.given = optima.describe_set(task, given, optimum=solved.optima["ts"])
            solved.rival = None if solved.given.rival is None else task.names[solved.given.rival]
        if most_sets:
            sets = optima.minimum_sets(task, engine=engine, time_limit=end - monotonic())
            _list_minimum_sets(solved, sets, most_sets)
        if name not in results or solved.gap <= results[name].gap:
            results[name] = solved
        if solved.gap or solved.listing == "--time-limit":
            return
        if certify is not True:
            finished[name] = []
        elif all(optimum.certified for optimum in solved.optima.values()):
            finished[name] = [statement_of(cls, task, o, p) for p, o in solved.optima.items()]

    # Targets share the time. Those that need more than their share then get what is left over.
    for _ in range(2 if time_limit and len(names) > 1 else 1):
        waiting = [name for name in names if name not in finished]
        for done, name in enumerate(waiting):
            left = deadline - monotonic()
            if left < (0 if name in results else -_GRACE) and results:
                break
            progress(f"target {done + 1:,} of {len(waiting):,}")
            attempt(name, max(left / (len(waiting) - done), min(left, _LEAST_SHARE)))
    return SolvedClass(
        [results[name] for name in names if name in results],
        [name for name in names if name not in results],
        all(name in finished for name in names),
        [statement for name in names for statement in finished.get(name, ())],
        cls,
    )


solve = solve_class


def _list_minimum_sets(solved: Solved, sets: Iterator[tuple[int, ...]], most: int) -> None:
    try:
        solved.minimum_sets.extend(islice(sets, most))
        solved.listing = "complete" if next(sets, None) is None else "--max-sets"
    except TimeoutError:
        solved.listing = "--time-limit"
    solved.minimum_sets.sort()
