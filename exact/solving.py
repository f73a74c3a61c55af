"""Everything that `solve` finds out about one target."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic

from teachcert.exact import optima
from teachcert.exact.optima import Certify, Optimum, SetReport
from teachcert.reference import Task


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


def solve_target(
    task: Task,
    *,
    engine: str = "auto",
    time_limit: float | None = None,
    certify: Certify = "if cheap",
    given: Iterable[int] | None = None,
    most_sets: int = 0,
) -> Solved:
    """Find the optima, test the `given` set, and list up to `most_sets` minimum sets."""
    started = monotonic()

    def left(share: float = 1) -> float | None:
        return None if time_limit is None else share * (time_limit - (monotonic() - started))

    solvers = {"ts": optima.teaching_size}
    if task.k:
        solvers |= {"cs": optima.certifying_size, "opt": optima.optimal_size}
    solved = Solved(task.target, task.k, {})
    for done, (problem, solver) in enumerate(solvers.items()):
        seconds = left(1 / (len(solvers) - done))
        solved.optima[problem] = solver(task, engine=engine, time_limit=seconds, certify=certify)
    if given is not None:
        solved.given = optima.describe_set(task, given, optimum=solved.optima["ts"])
        solved.rival = None if solved.given.rival is None else task.names[solved.given.rival]
    if most_sets:
        sets = optima.minimum_sets(task, engine=engine, time_limit=left())
        try:
            for examples in islice(sets, most_sets):
                solved.minimum_sets.append(examples)
            solved.listing = "complete" if next(sets, None) is None else "--max-sets"
        except TimeoutError:
            solved.listing = "--time-limit"
        solved.minimum_sets.sort()
    return solved
