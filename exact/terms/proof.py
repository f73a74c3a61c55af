"""What the kernel asks of a proof, which the explorer or a certificate then answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from teachcert.exact.terms.events import Event
from teachcert.exact.terms.quantities import Quantity
from teachcert.usercode.lending import Row
from teachcert.usercode.minds import Minds
from teachcert.usercode.states import State


class ProofRejected(RuntimeError):
    """The proof does not hold for this teacher on this class."""


@dataclass(frozen=True, eq=False, slots=True)
class Position:
    """All that the rest of a run depends on."""

    state: State
    table: Mapping[int, Row]
    """The entries of the teacher's `Weights` that are not at their initial values."""
    mind: int
    sent: frozenset[int]
    pending: tuple[int, ...]
    """The answer in hand, after an `Again`."""


class Label(NamedTuple):
    """What sets a branch apart from the others at its position."""

    offered: tuple[int, ...]
    variant: int
    """Which of the minds that the model may have after this offer, in the model's own order."""
    chance: tuple[Any, ...]


class Branch(NamedTuple):
    """It has a positive probability, from `low` to `high`."""

    low: Any
    high: Any
    label: Label
    examples: frozenset[int]
    event: Event
    then: Position | None


class Fact(NamedTuple):
    """What some values are to show."""

    quantity: Quantity
    cap: int | None = None
    """Of the learners that give at most this many wrong answers."""
    from_below: bool = False


class Point(NamedTuple):
    """A position by its number, with what a fact must remember of the run so far."""

    number: int
    wrong_answers: int = 0
    total: Any = 0


Names = tuple[int, ...] | None
"""A renaming: example e is called names[e]."""


class Proof(Protocol):
    """Nothing that it says is believed."""

    @property
    def minds(self) -> Minds: ...

    def begin(self, start: Position, branches_of: Callable[[Position], list[Branch]]) -> None:
        """The first position gets the number 0."""

    def find(self, number: int, branch: Branch) -> tuple[int, Names]:
        """Where a branch of that position leads, and under which renaming."""

    def position(self, number: int) -> Position | None:
        """None for a run that is cut off."""

    def value(self, fact: Fact, point: Point) -> Any:
        """A rational, or infinity."""

    def rank(self, fact: Fact, point: Point) -> int: ...


class Guide(Proof, Protocol):
    """A proof that may be confirmed in part. What it says of the rest is then taken as true."""

    @property
    def size(self) -> int:
        """About an eighth of its branches, or less. It only spares a vain try at the whole game."""

    @property
    def events(self) -> Collection[Event]: ...

    def bound(self, fact: Fact) -> Any:
        """The most that a first answer is worth."""

    def worst_offer(self, fact: Fact, point: Point) -> Sequence[int] | None:
        """What the worst learner offers there."""
