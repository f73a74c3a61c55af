"""Learner models: which answers a learner may give.

A model is called with a task, and gives a `Mind`: an immutable value that is all that the learner
remembers. A user's class of minds is wrapped in `Custom`, of which nothing is assumed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.errors import InputError
from teachcert.reference.task import Task, shared_errors


class Offer(NamedTuple):
    """Give the hypothesis of that number, and go on as the mind `then`."""

    hypothesis: int
    then: Any


Lottery = Mapping[Offer, Fraction]


class Mind(Protocol):
    def told(self, examples: frozenset[int]) -> Any:
        """The mind after a `Send` of these examples."""

    def answers(self) -> Sequence[Offer | Lottery]:
        """All that it may do next. The worst case is over this list."""


@dataclass(frozen=True)
class LearnerModel(ABC):
    """The facts below allow shortcuts, so they are believed of the models in this file alone."""

    narrows: ClassVar[bool] = False
    """Its minds are `Narrowing`: a hypothesis that the examples have ruled out never returns."""
    symmetric: ClassVar[bool] = False
    """It narrows, and renaming the examples only renames its answers."""
    sees_labels: ClassVar[bool] = True
    """Two hypotheses with the same errors may be unlike to it."""
    sees_order: ClassVar[bool] = True
    """The order of the hypotheses in the file may matter to it."""
    monotone: ClassVar[bool] = False
    """With the target in the class, more hypotheses take no answer away from it."""
    only_consistent: ClassVar[bool] = False
    """It never contradicts an example sent, and stops when no hypothesis is left."""
    remembers_answers: ClassVar[bool] = False
    """It moves from its last answer, so it gives no batches."""
    drawn_by_learner: ClassVar[bool] = False
    """In a played run, the learner itself is to draw its one lottery."""
    hears_steps: ClassVar[bool] = False
    """Its minds are told each whole step, by `heard`."""
    demanding_learner: ClassVar[str] = "stubborn"
    """The learner that sampled runs use by default."""

    @abstractmethod
    def __call__(self, task: Task) -> Mind:
        """The mind before any example."""

    def holds(self, inner: "LearnerModel", task: Task) -> bool:
        """Whether every learner of `inner` is known to be one of this model's, on this task."""
        return inner == self

    @property
    def rests_on(self) -> "LearnerModel":
        """A model of ours that holds all its learners, if one is known, or else itself."""
        return self


@dataclass(frozen=True)
class Narrowing:
    """The mind of a learner that counts each hypothesis's mistakes on the examples sent."""

    model: "WorstCase"
    task: Task = field(compare=False, repr=False)
    sent: frozenset[int] = frozenset()
    last: int | None = None
    counted: tuple[frozenset[int], Mapping[int, int]] | None = field(
        default=None, compare=False, repr=False
    )
    """The mistakes on a part of `sent`, which spare a long run counting from the start."""

    def told(self, examples: frozenset[int]) -> Self:
        counted = (self.sent, self.mistakes) if "mistakes" in vars(self) else self.counted
        return replace(self, sent=self.sent | examples, counted=counted)

    def answers(self) -> Sequence[Offer | Lottery]:
        return self.model.offers(replace(self, counted=(self.sent, self.mistakes)))

    @cached_property
    def mistakes(self) -> Mapping[int, int]:
        """Of each hypothesis that it can still offer, now or later."""
        errors = self.task.errors
        seen, before = self.counted or (frozenset(), dict.fromkeys(range(len(errors)), 0))
        if len(seen) == len(self.sent):
            return before
        new, most = self.sent - seen, 0 if self.model.only_consistent else self.task.k
        counts = ((h, count + shared_errors(errors[h], new)) for h, count in before.items())
        return {h: count for h, count in counts if count <= most}

    @property
    def best(self) -> list[int]:
        """Those with the fewest mistakes."""
        fewest = min(self.mistakes.values(), default=0)
        return [h for h, count in self.mistakes.items() if count == fewest]


@dataclass(frozen=True)
class WorstCase(LearnerModel):
    """Any hypothesis with the fewest errors on the examples sent."""

    narrows = symmetric = monotone = True
    sees_labels = sees_order = False

    def __call__(self, task: Task) -> Narrowing:
        return Narrowing(self, task)

    def offers(self, mind: Narrowing) -> Sequence[Offer | Lottery]:
        return [Offer(h, mind) for h in mind.best]

    def holds(self, inner: LearnerModel, task: Task) -> bool:
        return inner.narrows and (task.k == 0 or inner.only_consistent == self.only_consistent)

    def __str__(self) -> str:
        return "worst-case"


@dataclass(frozen=True)
class Consistent(WorstCase):
    """Any hypothesis with no error on the examples sent. It stops when none is left (Theorem 8).

    With the target in the class, this is the worst-case learner.
    """

    only_consistent = True

    def __str__(self) -> str:
        return "consistent"


@dataclass(frozen=True)
class Ordered(Consistent):
    """The first consistent hypothesis in file order (Gao, Ries, Simon and Zilles, 2017)."""

    symmetric = monotone = False
    sees_order = True
    demanding_learner = "first"
    holds = LearnerModel.holds

    def offers(self, mind: Narrowing) -> Sequence[Offer]:
        return [Offer(h, mind) for h in mind.best[:1]]

    def __str__(self) -> str:
        return "ordered"


@dataclass(frozen=True)
class Uniform(Consistent):
    """Independent uniform draws from the distinct consistent hypotheses."""

    sees_labels = drawn_by_learner = True
    monotone = False
    demanding_learner = "uniform"
    holds = LearnerModel.holds

    def offers(self, mind: Narrowing) -> Sequence[Lottery]:
        offers = [Offer(h, mind) for h in mind.best]
        return [dict.fromkeys(offers, Fraction(1, len(offers)))] if offers else []

    def __str__(self) -> str:
        return "uniform"


@dataclass(frozen=True)
class Smooth(Consistent):
    """First any hypothesis, then a consistent one within 1 + α times the least distance."""

    alpha: Fraction = Fraction(0)

    sees_labels = remembers_answers = True
    monotone = False
    demanding_learner = "closest"

    def __post_init__(self) -> None:
        if not is_exact(self.alpha) or self.alpha < 0:
            raise InputError(f"alpha must be an exact rational, at least 0, not {self.alpha!r}")
        object.__setattr__(self, "alpha", fraction(self.alpha))

    def offers(self, mind: Narrowing) -> Sequence[Offer]:
        task, last = mind.task, mind.last
        distance = {h: 0 if last is None else task.distance(last, h) for h in mind.best}
        furthest = (1 + self.alpha) * min(distance.values(), default=0)
        near = (h for h in distance if distance[h] <= furthest)
        return [Offer(h, Narrowing(self, task, mind.sent, h, mind.counted)) for h in near]

    def holds(self, inner: LearnerModel, task: Task) -> bool:
        return type(inner) is type(self) and vars(inner)["alpha"] <= self.alpha

    def __str__(self) -> str:
        return f"smooth({self.alpha})"


@dataclass(frozen=True)
class FirstOf(WorstCase):
    """The learner `first` alone: the first answer in file order that a narrowing model allows."""

    within: Any

    symmetric = monotone = False
    sees_order = sees_labels = True
    only_consistent = property(lambda self: self.within.only_consistent)
    remembers_answers = property(lambda self: self.within.remembers_answers)

    def offers(self, mind: Narrowing) -> Sequence[Offer]:
        offers = self.within.offers(mind)[:1]
        return [Offer(h, replace(then, model=self)) for h, then in offers]

    def __str__(self) -> str:
        return "first"


@dataclass(frozen=True)
class Window(LearnerModel):
    """Any hypothesis with the fewest errors on what the last `rounds` rounds sent."""

    rounds: int

    sees_labels = sees_order = False

    def __post_init__(self) -> None:
        if type(self.rounds) is not int or self.rounds < 1:
            raise InputError(f"a window is a whole number of rounds from 1 up, not {self.rounds}")

    def __call__(self, task: Task) -> "_Recent":
        return _Recent(self.rounds, task)

    def __str__(self) -> str:
        return f"window({self.rounds})"


@dataclass(frozen=True)
class _Recent:
    rounds: int
    task: Task = field(compare=False)
    messages: tuple[frozenset[int], ...] = ()

    def told(self, examples: frozenset[int]) -> Self:
        return replace(self, messages=(*self.messages, examples)[-self.rounds :])

    def answers(self) -> list[Offer]:
        mind = WorstCase()(self.task).told(frozenset().union(*self.messages))
        return [Offer(h, self) for h in mind.best]


@dataclass(frozen=True)
class Noisy(LearnerModel):
    """With probability η a uniform hypothesis of the class, and otherwise any best one."""

    eta: Fraction

    sees_order = False

    def __post_init__(self) -> None:
        if not is_exact(self.eta) or not 0 <= self.eta <= 1:
            raise InputError(f"the noise must be an exact rational from 0 to 1, not {self.eta}")
        object.__setattr__(self, "eta", fraction(self.eta))

    def __call__(self, task: Task) -> "_Slipping":
        return _Slipping(self.eta, WorstCase()(task))

    def __str__(self) -> str:
        return f"noisy({self.eta})"


@dataclass(frozen=True)
class _Slipping:
    eta: Fraction
    sober: Narrowing

    def told(self, examples: frozenset[int]) -> Self:
        return replace(self, sober=self.sober.told(examples))

    def answers(self) -> list[Lottery]:
        offers = [Offer(h, self) for h in range(len(self.sober.task.errors))]
        slip = self.eta / len(offers)
        noise = dict.fromkeys(offers, slip)
        return [noise | {offers[h]: slip + 1 - self.eta} for h in self.sober.best]


@dataclass(frozen=True)
class Custom(LearnerModel):
    """A user's class of minds, or a function from a task to a mind."""

    maker: Callable[[Task], Any]
    name: str

    def __call__(self, task: Task) -> Any:
        return self.begin(self.maker, task)

    def begin(self, maker: Callable[..., Any], task: Task) -> Any:
        """The first mind, from one load of the user's code."""
        return maker(task)

    def __str__(self) -> str:
        return self.name


_KNOWN = WorstCase, Consistent, Ordered, Uniform, Smooth, Window, Noisy, Custom


def is_within(inner: LearnerModel, outer: LearnerModel, task: Task) -> bool:
    """Whether every learner of `inner` is known to be a learner of `outer` on this task."""
    return outer.holds(inner.rests_on, task)


def as_model(model: object) -> LearnerModel:
    """One of the models above, or a user's class or function as a `Custom` one."""
    if isinstance(model, _KNOWN) and type(model) in _KNOWN:
        return model
    kind = model if isinstance(model, type) else type(model)
    if callable(model) and not issubclass(kind, LearnerModel):
        return Custom(model, getattr(model, "__name__", kind.__name__))
    if model in _KNOWN:
        raise InputError(f"give the learner model as {kind.__name__}(), with its brackets")
    raise InputError(
        f"the learner model {kind.__name__} is not one that the checker knows. Name one of ours, "
        "such as WorstCase(), or a class that takes a task and has the methods told and answers."
    )
