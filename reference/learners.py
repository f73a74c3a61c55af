"""Concrete learners, for sampled runs. A learner is a function from a `View` to its answer."""

from collections import Counter
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, fields, is_dataclass
from numbers import Number
from types import FunctionType
from typing import Any

from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.errors import InputError
from teachcert.reference.models import LearnerModel, Smooth, Uniform, WorstCase
from teachcert.reference.protocol import Fail, Send
from teachcert.reference.replies import checked_reply, takes_batches
from teachcert.reference.runs import Step
from teachcert.reference.task import Task
from teachcert.reference.weights import Weights


@dataclass(frozen=True)
class View:
    """What a learner knows when it is asked. Hypotheses go by their number in `task`."""

    task: Task
    allowed: Sequence[int]
    """The answers that its model allows now, in file order."""
    sent: Set[int]
    steps: Sequence[Step]
    teacher: Any
    """The teacher's state: a worst-case learner knows the past coins, but not the next."""


Learner = Callable[[View, SeededChance], int]


def first(view: View, chance: SeededChance) -> int:
    """The first legal answer in file order."""
    return view.allowed[0]


def uniform(view: View, chance: SeededChance) -> int:
    """A uniformly random legal answer."""
    return view.allowed[chance.below(len(view.allowed))]


def stubborn(view: View, chance: SeededChance) -> int:
    """A uniformly random legal answer, but a best one only when nothing else is left."""
    rivals = _rivals(view)
    return rivals[chance.below(len(rivals))]


def closest(view: View, chance: SeededChance) -> int:
    """A random rival at first, then one nearest to the last, on a tie a wrong one."""
    if not view.steps:
        return stubborn(view, chance)
    task, last = view.task, view.steps[-1].offered[-1]
    return min(view.allowed, key=lambda h: (task.distance(last, h), not task.errors[h]))


def adversary(view: View, chance: SeededChance) -> int:
    """Tries to draw a run out, or to make it fail.

    It shortlists the rivals whose errors rule out the fewest others, and the one that overlaps most
    with earlier offers, whose weight is spent. It rehearses the teacher's reply to each with coins
    of its own, and takes the one that goes worst for the teacher. A teacher that a rehearsal might
    change gets the first of the shortlist.
    """
    task, rivals = view.task, _rivals(view)
    crowd = Counter(e for h in rivals for e in task.errors[h])
    offered = {e for step in view.steps for h in step.offered for e in task.errors[h]}

    def ruled_out_per_example(h: int) -> int:
        return (sum(map(crowd.__getitem__, task.errors[h])) << 32) // max(len(task.errors[h]), 1)

    def harm(h: int) -> tuple[bool, int, int]:
        reply = checked_reply(view.teacher, [task.wrong(h)], chance, task.m)
        sent = frozenset(reply.examples if isinstance(reply, Send) else ())
        left = len(set(rivals).difference(*(task.wrong_on.get(e, ()) for e in sent)))
        return isinstance(reply, Fail), left, len(sent.difference(view.sent))

    shortlist = sorted(rivals, key=ruled_out_per_example)[:3]
    if takes_batches(view.teacher) or not _is_immutable(view.teacher):
        return shortlist[0]
    spent = max(rivals, key=lambda h: len(offered.intersection(task.errors[h])))
    return max([*shortlist, spent], key=harm)


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_immutable, value))
    if is_dataclass(value) and value.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return all(_is_immutable(getattr(value, field.name)) for field in fields(value))
    return isinstance(value, Number | str | Weights | type | FunctionType | None)


def _rivals(view: View) -> Sequence[int]:
    return [h for h in view.allowed if len(view.task.errors[h]) > view.task.k] or view.allowed


LEARNERS: dict[str, tuple[Learner, LearnerModel]] = {
    "uniform": (uniform, Uniform()),
    "first": (first, WorstCase()),
    "closest": (closest, Smooth()),
    "stubborn": (stubborn, WorstCase()),
    "adversary": (adversary, WorstCase()),
}
"""Each learner by name, with the narrowest model that it belongs to."""


def learner_named(name: str) -> Learner:
    if name.lower() not in LEARNERS:
        raise InputError(
            f"there is no learner named {name!r}: choose from {', '.join(LEARNERS)}, "
            "or give your own learner as FILE.py:NAME"
        )
    return LEARNERS[name.lower()][0]
