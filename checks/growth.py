"""`growth`: what teachers send as a class grows, exactly where `check` reaches and else sampled."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.verdicts import Outcome, overall
from teachcert.checks.compare import (
    claims_of_each,
    cost_columns,
    exact_or_reason,
    questions_for,
    sampled_because,
    why_not_compared,
)
from teachcert.checks.findings import Result, as_class
from teachcert.checks.lower_bound import closed_forms, leaves_that_differ, over_leaves
from teachcert.checks.question import AnyModel, Question, name_of
from teachcert.checks.sampled.running import Plan, Sample, sample
from teachcert.exact.budget import Limits
from teachcert.reference import HypothesisClass, InputError, Ordered, families
from teachcert.reference.errors import Blame
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.formats.records import Record
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.tree import Tree
from teachcert.usercode.loading import Program, is_file_reference

REACH = Limits(states=20_000, seconds=60)
MOST_TARGETS = 32
PILOT_RUNS = 5
TWO_SETS = Tree.of([[0], [1]], sets=2)

Family = Callable[[int], Any]
"""From a size to a class, or to a `Tree`, of which the learner holds a uniform leaf."""


@dataclass(frozen=True)
class Point:
    """One teacher at one size. A `Result` is exact, and a `Sample` is not."""

    size: int
    teacher: str
    found: Result | Sample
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
        more = {"best_expected": self.best_expected, "not_compared": why_not_compared(found)}
        return {**self.row(), **found.record(), "expected_examples": mean, **more}


@dataclass(frozen=True)
class Growth(Tabular):
    points: Sequence[Point]
    """By size, and then by teacher."""

    @property
    def verdict(self) -> Outcome:
        return overall(point.found.verdict for point in self.points)

    @property
    def by_teacher(self) -> dict[str, list[Point]]:
        names = dict.fromkeys(point.teacher for point in self.points)
        return {name: [point for point in self.points if point.teacher == name] for name in names}

    def rows(self) -> list[Row]:
        return [point.row() for point in self.points]

    def record(self) -> Record:
        return {"verdict": self.verdict, "rows": self.points}

    def summary(self) -> str:
        return f"{self.verdict}. {self.claims_summary()}"

    def claims_summary(self) -> str:
        return claims_of_each([p.found for p in points] for points in self.by_teacher.values())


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
    "lower-bound". `teachers` may also map labels to whole questions.
    """
    plan, classes = Plan(runs, seed), _classes(family, sizes)
    if not isinstance(teachers, Mapping):
        trees = any(isinstance(cls, Tree) for cls in classes.values())
        asked = {"claims": claims, "claims_of": claims_of, "learner": learner}
        several = [teachers] if isinstance(teachers, str) or callable(teachers) else teachers
        model = model or ("ordered" if trees and not learner else None)
        teachers = questions_for(several, parameters or {}, model=model, **asked)
    if not teachers:
        raise InputError("give at least one teacher")

    points, reasons = [], dict[str, str]()
    for size, cls in classes.items():
        if isinstance(cls, Tree) and (target or without_target):
            raise InputError("the classes of a tree have one target, and always hold it")
        for name, question in teachers.items():
            progress(f"size {size:,}: {name}")
            where = _Tree(cls) if isinstance(cls, Tree) else _Class(cls, target, without_target)
            found: Result | Sample | str = reasons.get(name) or where.exact(question, limits)
            if isinstance(found, str):
                reasons[name] = found
                played = where.sampled(replace(question, learner=None), question.learner, plan)
                found = sampled_because(found, question, played)
            points.append(Point(size, name, found, _best_expected(cls, found)))
    return Growth(points)


@dataclass(frozen=True)
class _Class:
    """It counts with its costliest target, of at most `MOST_TARGETS` that are evenly spaced."""

    cls: HypothesisClass
    target: str | None
    without_target: bool

    @property
    def targets(self) -> Sequence[str]:
        names = self.cls.targets if self.target is None else [self.target]
        return names[:: -(-len(names) // MOST_TARGETS)]

    def exact(self, question: Question, limits: Limits) -> Result | str:
        results: list[Result] = []
        shapes: set[Hashable] = set()
        for name in self.targets:
            if results and question.shape_of(self.cls, name, results[0].model) in shapes:
                continue
            found = exact_or_reason(question, self.cls, limits, name, self.without_target)
            if isinstance(found, str) or found.verdict == "violated":
                return found
            results.append(found)
            shapes.add(question.shape_of(self.cls, name, found.model))
        return max(
            results, key=lambda r: (r.verdict != "proved", r.expected_examples.low, r.ts or 0)
        )

    def sampled(self, question: Question, learner: str | Learner | None, plan: Plan) -> Sample:
        """Other runs choose the target, since the greatest of several means would be too high."""
        task = partial(self.cls.task, without_target=self.without_target)
        pilot = Plan(PILOT_RUNS, ~plan.seed)

        def cost(name: str) -> int:
            return sum(sample(question, task(name), learner, pilot).examples)

        name = max(self.targets, key=cost) if self.targets[1:] else self.targets[0]
        return sample(question, task(name), learner, plan)


@dataclass(frozen=True)
class _Tree:
    """It counts with the mean over its leaves."""

    tree: Tree

    def exact(self, question: Question, limits: Limits) -> Result | str:
        leaves, results = leaves_that_differ(question, self.tree), []
        if limits.states < len(leaves):
            return "the tree has more leaves than there may be states"
        each = replace(limits, states=limits.states // len(leaves))
        for leaf in leaves:
            found = exact_or_reason(question, self.tree.leaf_class(leaf), each)
            if isinstance(found, str):
                return found
            results.append(found)
        return replace(
            max(results, key=lambda r: (r.verdict == "violated", r.verdict != "proved")),
            expected_examples=over_leaves([one.expected_examples for one in results]),
            fail_probability=over_leaves([one.fail_probability for one in results]),
            max_examples=over_leaves([one.max_examples for one in results], max),
        )

    def sampled(self, question: Question, learner: str | Learner | None, plan: Plan) -> Sample:
        return sample(question, self.tree, learner, plan)


def _best_expected(cls: HypothesisClass | Tree, found: Result | Sample) -> Fraction | None:
    if isinstance(cls, Tree) and found.model == Ordered() and found.ts:
        return closed_forms(found.ts - 1, cls.depth)[1]
    return None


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
    if name.replace("_", "-") == "lower-bound":
        return TWO_SETS.at_depth
    make: Any = vars(families).get("random_class" if name == "random" else name.replace("-", "_"))
    if name.startswith("_") or getattr(make, "__module__", None) != families.__name__:
        raise InputError(f"there is no family named {name!r}: `teachcert make --help` lists them")
    needed = [p for p in inspect.signature(make).parameters.values() if p.default is p.empty]
    return lambda size: make(*[size] * max(1, len(needed)))
