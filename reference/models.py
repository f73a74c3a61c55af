"""Learner models: which answers a learner may give."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from teachcert.reference.arithmetic.numbers import is_exact
from teachcert.reference.errors import InputError
from teachcert.reference.task import Task


@dataclass(frozen=True)
class WorstCase:
    """Any hypothesis with the fewest errors on the examples sent."""

    def allowed(self, task: Task, mistakes: Sequence[int], last: int | None) -> list[int]:
        """The legal answers, given the last one and each hypothesis's errors on what was sent."""
        fewest = min(mistakes)
        return [h for h, count in enumerate(mistakes) if count == fewest]

    def __str__(self) -> str:
        return "worst-case"


@dataclass(frozen=True)
class Consistent:
    """Any hypothesis with no error on the examples sent. It stops when none is left (Theorem 8).

    With the target in the class, this is the worst-case learner.
    """

    def allowed(self, task: Task, mistakes: Sequence[int], last: int | None) -> list[int]:
        return [h for h, count in enumerate(mistakes) if count == 0]

    def __str__(self) -> str:
        return "consistent"


@dataclass(frozen=True)
class Uniform(Consistent):
    """Independent uniform draws from the distinct consistent hypotheses."""

    def __str__(self) -> str:
        return "uniform"


@dataclass(frozen=True)
class Smooth(Consistent):
    """First any hypothesis, then a consistent one within 1 + α times the least distance."""

    alpha: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        if not is_exact(self.alpha) or self.alpha < 0:
            raise InputError(f"alpha must be an exact rational, at least 0, not {self.alpha!r}")

    def allowed(self, task: Task, mistakes: Sequence[int], last: int | None) -> list[int]:
        consistent = super().allowed(task, mistakes, last)
        if last is None or not consistent:
            return consistent
        distance = {h: task.distance(last, h) for h in consistent}
        furthest = (1 + self.alpha) * min(distance.values())
        return [h for h in consistent if distance[h] <= furthest]

    def __str__(self) -> str:
        return f"smooth({self.alpha})"


LearnerModel = WorstCase | Consistent


def is_within(inner: LearnerModel, outer: LearnerModel, task: Task) -> bool:
    """Whether every learner of `inner` is a learner of `outer` on this task."""
    if isinstance(outer, Smooth):
        return isinstance(inner, Smooth) and inner.alpha <= outer.alpha
    if isinstance(outer, Uniform):
        return isinstance(inner, Uniform)
    return task.k == 0 or isinstance(inner, Consistent) == isinstance(outer, Consistent)


def refuse_smooth_batch(model: LearnerModel, size: int) -> None:
    """A smooth learner moves from its last answer, and a batch has no last."""
    if size > 1 and isinstance(model, Smooth):
        raise InputError(
            f"a {model} learner gives one hypothesis a round, so it cannot give a batch of {size}: "
            "choose another learner model"
        )
