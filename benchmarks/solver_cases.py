"""The covering problems that the solver is timed on. Each is rows, and a demand for each row."""

import random
from collections.abc import Iterator
from pathlib import Path

from teachcert.exact.verify import covers
from teachcert.reference import Task, families, read_class

Case = tuple[list[tuple[int, ...]], list[int]]

FAMILIES = {
    "conjunctions 14 300": lambda: families.conjunctions(14, 300),
    "monomials 7": lambda: families.monomials(7),
    "rectangles 10 10": lambda: families.rectangles(10, 10),
    "boolean-thresholds 4": lambda: families.boolean_thresholds(4),
    "random 2000 32": lambda: families.random_class(2000, 32),
    "random 1000 60": lambda: families.random_class(1000, 60),
    "random 5000 30 --labels 3": lambda: families.random_class(5000, 30, labels=3),
    "planted 2000": lambda: families.planted(2000, 2000, 50, 5),
    "planted 4000": lambda: families.planted(4000, 8000, 20, 40),
}
WITHOUT_TARGET = {
    "random 200 30": lambda: families.random_class(200, 30),
    "random 1000 40": lambda: families.random_class(1000, 40),
    "conjunctions 11 200": lambda: families.conjunctions(11, 200),
}
# The middle conjunction has one variable, and is too easy to teach.
TARGETS = {"conjunctions 14 300": "v11_v12_v13_v14"}
TWICE = "stn27", "scpe1", "pace_grid_2d_graph_10_10", "pace_random_lobster_300_0.1_0.3"


def case_of(task: Task) -> Case:
    [rows] = covers(task.errors, "ts")
    return [row for row, demand in rows if demand], [demand for _, demand in rows if demand]


def cases(folder: Path) -> Iterator[tuple[str, Case]]:
    """The folder's files, then families, then multicovers."""
    files = {path.stem: case_of(read_class(path).task()) for path in sorted(folder.glob("*.hgr"))}
    yield from files.items()
    for without_target, makers in (False, FAMILIES), (True, WITHOUT_TARGET):
        for name, make in makers.items():
            cls = make()
            target = TARGETS.get(name, cls.targets[len(cls.targets) // 2])
            task = cls.task(target, without_target=without_target)
            yield name + f", k = {task.k}" * without_target, case_of(task)
    if "stn45" in files:
        yield "stn45, shuffled", shuffled(files["stn45"], 1)
    for name in filter(files.__contains__, TWICE):
        rows, _ = files[name]
        yield f"{name}, twice", (rows, [min(2, len(row)) for row in rows])


def shuffled(case: Case, seed: int) -> Case:
    """The same problem, with its examples renumbered and its rows in another order."""
    rng, m = random.Random(seed), 1 + max(map(max, case[0]))
    name = rng.sample(range(m), m)
    pairs = rng.sample(list(zip(*case, strict=True)), len(case[0]))
    return [tuple(sorted(name[e] for e in row)) for row, _ in pairs], [d for _, d in pairs]
