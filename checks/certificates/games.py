"""The proof of one game as it is stored, and the two ways between that and the kernel."""

from collections.abc import Callable
from math import inf
from typing import Annotated, Any

import msgspec
from gmpy2 import mpq

from teachcert.exact.terms.proof import (
    Branch,
    Fact,
    Label,
    Names,
    Point,
    Position,
    Proof,
    ProofRejected,
)
from teachcert.exact.terms.quantities import Peak, Tail
from teachcert.reference import InputError
from teachcert.reference.arithmetic.numbers import exact_text
from teachcert.usercode.minds import Minds

MAX_DIGITS = 1 << 19
"""Dividing longer numbers would take so long that no time limit could be kept."""

Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 53)]
Ratio = Annotated[str, msgspec.Meta(pattern=r"\A[0-9]+/[1-9][0-9]*\Z", max_length=MAX_DIGITS)]


class Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Step(Part, frozen=True):
    """A branch, by the position that it leaves and by what happens on it."""

    after: Count
    offered: tuple[Count, ...]
    chance: tuple[bool | Count | tuple[Count, ...], ...] = ()
    variant: Count = 0

    @property
    def key(self) -> tuple[int, Label]:
        return self.after, Label(self.offered, self.variant, self.chance)


class Link(Step, frozen=True):
    to: Count | None = None
    """None if the run is cut off there."""
    names: tuple[Count, ...] | None = None


class StoredFact(Part, frozen=True):
    values: dict[str, Count | Ratio | None] = {}
    """None is infinity. What is left out is 0."""
    ranks: dict[str, Count] = {}


class GameProof(Part, frozen=True):
    positions: list[Step] = []
    """From position 1 on. Position 0 is the start."""
    links: list[Link] = []
    facts: dict[str, StoredFact] = {}


class Stored:
    """A `Proof` from a file."""

    def __init__(self, stored: GameProof, minds: Minds) -> None:
        self.minds, self._stored = minds, stored
        self._positions: list[Position] = []
        self._named: dict[tuple[int, Label], tuple[int | None, Names]] = {}
        self._equal: dict[Position | None, tuple[int | None, Names]] = {}
        self._facts: dict[Fact, StoredFact] = {}

    def begin(self, start: Position, branches_of: Callable[[Position], list[Branch]]) -> None:
        self._positions, self._equal = [start], {start: (0, None)}
        reached: dict[int, dict[Label, Position | None]] = {}
        for step in [*self._stored.positions, *self._stored.links]:
            if step.after not in reached and step.after < len(self._positions):
                branches = branches_of(self._positions[step.after])
                reached[step.after] = {branch.label: branch.then for branch in branches}
            if (position := reached.get(step.after, {}).get(step.key[1])) is None:
                raise ProofRejected(f"it names a step from position {step.after} that cannot be")
            if isinstance(step, Link):
                self._named[step.key] = step.to, step.names
            else:
                self._named[step.key] = len(self._positions), None
                self._positions.append(position)
            self._equal.setdefault(position, self._named[step.key])

    def find(self, number: int, branch: Branch) -> tuple[int, Names]:
        default = self._equal.get(branch.then, (None, None))
        target, names = self._named.get((number, branch.label), default)
        return len(self._positions) if target is None else target, names

    def position(self, number: int) -> Position | None:
        return self._positions[number] if number < len(self._positions) else None

    def value(self, fact: Fact, point: Point) -> Any:
        value = self._fact(fact).values.get(_name_of_point(point), 0)
        return inf if value is None else mpq(value)

    def rank(self, fact: Fact, point: Point) -> int:
        return self._fact(fact).ranks.get(_name_of_point(point), 0)

    def _fact(self, fact: Fact) -> StoredFact:
        if fact not in self._facts:
            self._facts[fact] = self._stored.facts.get(name_of_fact(fact), StoredFact())
        return self._facts[fact]


class Recording:
    """A `Proof` that hands on what another says, and keeps all that the kernel asks for."""

    def __init__(self, proof: Proof) -> None:
        self._proof, self.minds, self.position = proof, proof.minds, proof.position
        self._found: list[tuple[int, Branch, int, Names]] = []
        self._numbers = {0: 0}
        self._facts: dict[Fact, StoredFact] = {}

    def begin(self, start: Position, branches_of: Callable[[Position], list[Branch]]) -> None:
        self._proof.begin(start, branches_of)

    def find(self, number: int, branch: Branch) -> tuple[int, Names]:
        target, names = self._proof.find(number, branch)
        self._found.append((number, branch, target, names))
        if self.position(target) is not None:
            self._numbers.setdefault(target, len(self._numbers))
        return target, names

    def value(self, fact: Fact, point: Point) -> Any:
        if value := self._proof.value(fact, point):
            self._fact(fact).values[self._name(point)] = _stored(value)
        return value

    def rank(self, fact: Fact, point: Point) -> int:
        if rank := self._proof.rank(fact, point):
            self._fact(fact).ranks[self._name(point)] = rank
        return rank

    def stored(self) -> GameProof:
        """A link is left out where the position that it leads to is equal to one that is named."""
        stored, equal = GameProof([], [], {}), {self.position(0): (0, None)}
        others: list[tuple[Position | None, Link]] = []
        for number, (_, _, label, _, _, then), target, names in self._found:
            step = self._numbers[number], label.offered, label.chance, label.variant
            if self._numbers.get(target) == len(stored.positions) + 1:
                stored.positions.append(Step(*step))
                equal.setdefault(then, (len(stored.positions), None))
            else:
                to = self._numbers.get(target)
                others.append((then, Link(*step, to, None if to is None else names)))
        known: dict[Position | None, tuple[int | None, Names]] = dict(equal)
        for then, link in sorted(others, key=lambda pair: pair[1].to is None):
            if (link.to, link.names) != known.get(then, (None, None)):
                stored.links.append(link)
                known.setdefault(then, (link.to, link.names))
        stored.facts.update({name_of_fact(fact): one for fact, one in self._facts.items()})
        if len(stored.facts) < len(self._facts):
            raise InputError("two different measures are named alike: rename one")
        return stored

    def _fact(self, fact: Fact) -> StoredFact:
        return self._facts.get(fact) or self._facts.setdefault(fact, StoredFact({}, {}))

    def _name(self, point: Point) -> str:
        return _name_of_point(point._replace(number=self._numbers[point.number]))


def name_of_fact(fact: Fact) -> str:
    quantity, cap, from_below = fact
    name = str(quantity)
    if isinstance(quantity, Tail):
        name = f"P({quantity.amount} >{'=' * quantity.or_equal} {exact_text(quantity.above)})"
    elif isinstance(quantity, Peak):
        name = f"peak({name})"
    return name + (f", cap {cap}" if cap is not None else "") + ", from below" * from_below


def _name_of_point(point: Point) -> str:
    number, wrong_answers, total = point
    return f"{number} {wrong_answers} {total}" if wrong_answers or total else str(number)


def _stored(value: Any) -> int | str | None:
    """Other languages lose digits of a JSON number from 2^53 on."""
    if value == inf:
        return None
    if value.denominator == 1 and value < 1 << 53:
        return int(value)
    if len(text := exact_text(value)) > MAX_DIGITS:
        raise InputError("the proof needs numbers that are too long for a certificate")
    return text
