"""`growth`: what teachers send as a class grows, exactly where `check` reaches and else sampled."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import ceil
from typing import Any

from teachcert.checks.claims.claim import Claim
from teachcert.checks.compare import (
    Contender,
    Costs,
    Found,
    cost_columns,
    cost_record,
    questions_for,
)
from teachcert.checks.findings import Result, as_class
from teachcert.checks.lower_bound import closed_forms
from teachcert.checks.question import AnyModel, Question, name_of
from teachcert.exact.budget import Limits
from teachcert.reference import HypothesisClass, InputError, Ordered, families
from teachcert.reference.errors import Blame
from teachcert.reference.formats.frames import Row
from teachcert.reference.formats.records import Record
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.tree import Tree
from teachcert.usercode.loading import Program, is_file_reference

REACH = Limits(states=20_000, seconds=60)
MOST_TARGETS = 32
TWO_SETS = Tree.of([[0], [1]], sets=2)

Family = Callable[[int], Any]
"""From a size to a class, or to a `Tree`, of which the learner holds a uniform leaf."""


@dataclass(frozen=True)
class Point:
    """One teacher at one size."""

    size: int
    teacher: str
    found: Found
    best_expected: Fraction | None
    """On a tree and against the ordered learner, the mean of the best possible teacher."""

    def row(self) -> Row:
        sizes = {name: self.found.constants[name] for name in ("m", "n")}
        names = {"mean_examples": "expected_examples", "most_examples": "max_examples"}
        cost = cost_columns(self.teacher, self.found)
        return {"size": self.size, **sizes, **{names.get(k, k): v for k, v in cost.items()}}

    def record(self) -> Record:
        found = self.found
        mean = found.expected_examples if isinstance(found, Result) else found.mean_examples
        more = {"expected_examples": mean, "best_expected": self.best_expected}
        return {**self.row(), **cost_record(self.teacher, found), **more}


@dataclass(frozen=True)
class Growth(Costs):
    points: Sequence[Point]
    """By size, and then by teacher."""

    @property
    def series(self) -> dict[str, list[Point]]:
        names = dict.fromkeys(point.teacher for point in self.points)
        return {name: [point for point in self.points if point.teacher == name] for name in names}

    @property
    def by_teacher(self) -> Mapping[str, Sequence[Found]]:
        return {name: [point.found for point in own] for name, own in self.series.items()}

    def rows(self) -> list[Row]:
        return [point.row() for point in self.points]

    def record(self) -> Record:
        return {"verdict": self.verdict, "rows": self.points}


def growth(
    family: str | Family,
    sizes: Iterable[int],
    teachers: str | TeacherMaker | Sequence[str | TeacherMaker] | Mapping[str, Question] = "base",
    *,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    limits: Limits = REACH,
    runs: int = 100,
    seed: int = 0,
    progress: Callable[[str], None] = lambda text: None,
) -> Growth:
    """`check` each teacher at each size within `limits`, and sample it from where that fails.

    `family` is a function of the size, `FILE.py:NAME`, the name of one in `families`, or
    "lower-bound" and perhaps a cover's path. `teachers` may also map labels to whole questions.
    """
    classes = _classes(family, sizes)
    if not isinstance(teachers, Mapping):
        trees = any(isinstance(cls, Tree) for cls in classes.values())
        asked = {"claims": claims, "claims_of": claims_of, "learner": learner}
        several = [teachers] if isinstance(teachers, str) or callable(teachers) else teachers
        model = model or ("ordered" if trees and not learner else None)
        teachers = questions_for(several, parameters or {}, model=model, **asked)
    if not teachers:
        raise InputError("give at least one teacher")

    contenders = {name: Contender(one, limits, runs, seed) for name, one in teachers.items()}
    points = []
    for (size, cls), (name, contender) in product(classes.items(), contenders.items()):
        progress(f"size {size:,}: {name}")
        best = None
        if not isinstance(cls, Tree):
            targets = cls.targets if target is None else [target]
            found = contender.on(cls, targets[:: ceil(len(targets) / MOST_TARGETS)], without_target)
        elif target or without_target:
            raise InputError("the classes of a tree have one target, and always hold it")
        elif (found := contender.on_tree(cls)).model == Ordered() and found.ts:
            best = closed_forms(found.ts - 1, cls.depth)[1]
        points.append(Point(size, name, found, best))
    return Growth(points)


def _classes(family: str | Family, sizes: Iterable[int]) -> dict[int, HypothesisClass | Tree]:
    """All are made first, so that one which is too large costs no work."""
    make, classes = _named(family) if isinstance(family, str) else family, {}
    for size in sorted(set(map(int, sizes))):
        with Blame(f"{name_of(family)}({size}) raised", InputError):
            made = make(size)
        classes[size] = made if isinstance(made, Tree) else as_class(made)
    if not classes:
        raise InputError("give at least one size")
    return classes


def _named(name: str) -> Family:
    """One of ours gets the size for each argument that it needs."""
    if is_file_reference(name):
        loaded: Family = Program(name, sampled=True).load()
        return loaded
    if name.startswith("lower-bound"):
        cover = name.removeprefix("lower-bound").strip()
        return (Tree.from_cover(as_class(cover)) if cover else TWO_SETS).at_depth
    make = families.named(name)
    needed = [p for p in inspect.signature(make).parameters.values() if p.default is p.empty]
    return lambda size: make(*[size] * max(1, len(needed)))
