"""The teacher protocol.

A teacher is an immutable value. `respond` is a pure function of that value, the
learner's errors and the answers of `chance`. The sampler answers at random and the checker
answers in every possible way, so the code that is proved is the code that runs.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

Item = TypeVar("Item", bound=Hashable)

Rational = Any
"""An `int`, a `Fraction` or a `gmpy2.mpq`. Never a float."""

Figures = Mapping[str, Rational]
"""Named amounts, none negative, that add up along a run."""


@dataclass(frozen=True)
class Setting:
    """All that a teacher is told: there are `m` examples, and at most `N` hypotheses."""

    m: int
    N: int


@dataclass(slots=True)
class Accept:
    """End the run: the hypothesis offered is the answer."""

    figures: Figures = field(default_factory=dict)


@dataclass(slots=True)
class Fail:
    """End the run without an answer."""

    figures: Figures = field(default_factory=dict)


@dataclass(slots=True)
class Send:
    """Send `examples` with their true labels. The teacher `then` gets the next hypothesis."""

    examples: frozenset[int]
    then: Any
    figures: Figures = field(default_factory=dict)


@dataclass(slots=True)
class Again:
    """Hand the same hypothesis to the teacher `then`, without asking the learner."""

    then: Any
    figures: Figures = field(default_factory=dict)


Reply = Accept | Fail | Send | Again


class Chance(Protocol):
    """A teacher's only source of randomness."""

    def coin(self, p: Rational) -> bool:
        """True with probability `p`. An irrational one is given as an `Interval` around it."""

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        """One item, from a law that sums to 1."""

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        """The items seen in `times` independent draws from a law that sums to at most 1."""


class Teacher(Protocol):
    """A teacher that is offered one hypothesis a round.

    It may also have a `learner_model`, and it may be `Symmetric`.
    """

    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        """Answer a hypothesis that is wrong on the examples `wrong`."""


class BatchTeacher(Protocol):
    """A teacher that asks for several hypotheses a round, as A_rand does."""

    @property
    def batch_size(self) -> int:
        """How many hypotheses to ask for now."""

    def respond_to_batch(self, batch: Sequence[frozenset[int]], chance: Chance) -> Reply:
        """Answer a batch. It is a multiset, listed in the order of its sorted error sets."""


class Symmetric(Protocol):
    """A teacher that treats examples alike: renaming its input renames its law of replies."""

    def renamed(self, new: Sequence[int]) -> Any:
        """This state, with each example e called `new[e]`."""


AnyTeacher = Teacher | BatchTeacher

TeacherMaker = Callable[..., AnyTeacher]
"""Called as `maker(setting, **parameters)`: usually the teacher's class."""
