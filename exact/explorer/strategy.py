"""A worst-case learner, in the class's own examples however the graph has renamed them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from teachcert.exact.explorer.arena import Arena, Choice, Lot
from teachcert.exact.explorer.graph import Edge, Move
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.explorer.oracle import Branch
from teachcert.exact.explorer.position import Position
from teachcert.exact.explorer.symmetry import likeness, renamed_mask, renamed_state
from teachcert.reference import InputError, Run, SeededChance, TeacherError, View
from teachcert.reference.runs import Ending, Step

MAX_SITUATIONS = 50_000


class Outcome(NamedTuple):
    probability: Fraction
    step: Step
    then: int | None
    """The number of the next situation, or None if the run ends."""


class Situation(NamedTuple):
    """A point that runs against one learner can reach, and all that can happen next."""

    sent: int
    """A bit set."""
    outcomes: list[Outcome]
    """Empty if no hypothesis is left, or if the rest of the run no longer matters or is unknown."""


@dataclass(frozen=True)
class Place:
    """A real position, the node that stands for it, and the real name of each example there."""

    arena: Arena
    position: Position
    node: int
    names: Sequence[int] | None

    def real(self, lot: Lot) -> Lot:
        """A lot of the node's, in real names."""
        if self.names is None or self.arena.symmetry is None:
            return lot
        offered = (self.arena.symmetry.renamed_answer(lot.offered[0], self.names),)
        twins = tuple(tuple(self.names[e] for e in block) for block in lot.twins)
        return Lot(lot.weight, offered, twins)


class Strategy:
    """The learner that attains a worst case. It can be called as a learner, as `play` does."""

    def __init__(self, arena: Arena, positions: Sequence[Position], witness: Witness) -> None:
        self.task = arena.task
        self._arena, self._positions, self._witness = arena, positions, witness

    def run(self) -> Run:
        """One short run against this learner that shows the value."""
        steps, place, ending = self._walk(self._start(), self._witness.path)
        left_at: dict[Position, int] = {}
        # Under a symmetry, the real position may come back only after several turns.
        while self._witness.loop and place.position not in left_at:
            left_at[place.position] = len(steps)
            turn, place, _ = self._walk(place, self._witness.loop)
            steps += turn
        if left_at:
            return Run(self.task, tuple(steps), "loop", left_at[place.position])
        return Run(self.task, tuple(steps), ending)

    def last_place(self) -> Place:
        """Where the path of that run stops."""
        return self._walk(self._start(), self._witness.path)[1]

    @cached_property
    def situations(self) -> list[Situation]:
        """The whole strategy, from situation 0."""
        places = [self._start()]
        numbers = {(places[0].position, places[0].node): 0}
        situations = []
        for place in places:
            outcomes = []
            for probability, step, then in self._outcomes(place):
                if then and (then.position, then.node) not in numbers:
                    numbers[then.position, then.node] = len(places)
                    places.append(then)
                number = numbers[then.position, then.node] if then else None
                outcomes.append(Outcome(probability, step, number))
            situations.append(Situation(place.position.sent, outcomes))
            if len(places) > MAX_SITUATIONS:
                raise InputError(f"the learner's strategy has over {MAX_SITUATIONS:,} situations")
        return situations

    def __call__(self, view: View, chance: SeededChance) -> int:
        outcomes = self.situations[0].outcomes
        for step in view.steps:
            then = next((outcome.then for outcome in outcomes if outcome.step == step), None)
            outcomes = [] if then is None else self.situations[then].outcomes
        if len({outcome.step.offered for outcome in outcomes}) != 1:  # it has no say, or no need
            return view.allowed[chance.below(len(view.allowed))]
        return outcomes[0].step.offered[0]

    def _start(self) -> Place:
        arena = self._arena
        names = _inverse(arena.symmetry.representative(arena.start)[1]) if arena.symmetry else None
        return Place(arena, arena.start, self._witness.graph.start, names)

    def _walk(self, place: Place, path: Sequence[Edge]) -> tuple[list[Step], Place, Ending]:
        steps: list[Step] = []
        for edge in path:
            if self._witness.graph.events[edge.event].reply == "exhausted":
                return steps, place, "exhausted"
            lot, branch = self._branches(place, edge.move)[edge.number]
            real_lot = place.real(lot)
            real = self._real_branch(place, real_lot, branch)
            steps.append(self._arena.step(real_lot, real))
            then = self._next(place, place.names, edge.target, (lot, branch), (real_lot, real))
            if then is None:
                return steps, place, "accept" if real.reply == "accept" else "fail"
            place = then
        return steps, place, "unfinished"

    def _outcomes(self, place: Place) -> list[tuple[Fraction, Step, Place | None]]:
        moves = self._witness.graph.moves.get(place.node)
        if not moves or self._witness.graph.events[moves[0].events[0]].reply == "exhausted":
            return []
        move = self._witness.policy.get(place.node, moves[0])
        edges = {
            (lot, self._told(branch, None)): (target, branch)
            for (lot, branch), target in zip(self._branches(place, move), move.targets, strict=True)
        }
        choice, outcomes = self._choice(place, move), []
        for lot in choice:
            real_lot = place.real(lot)
            law = self._arena.law(place.position, real_lot._replace(twins=()), _no_limit)
            total = int(law.total) * sum(other.weight for other in choice)
            for real in law.branches:
                names = place.names
                if names is not None and self._arena.oracle.trusted:
                    names = _sent_first(names, lot, real)
                key = lot, self._told(real, names and _inverse(names))
                if key not in edges:
                    raise _broken_symmetry()
                target, branch = edges[key]
                then = self._next(place, names, target, (lot, branch), (real_lot, real))
                probability = Fraction(lot.weight * int(real.weight), total)
                outcomes.append((probability, self._arena.step(real_lot, real), then))
        return outcomes

    def _position(self, place: Place) -> Position:
        return self._positions[self._witness.graph.origin[place.node]]

    def _choice(self, place: Place, move: Move) -> Choice:
        return self._arena.choices(self._position(place))[move.choice]

    def _branches(self, place: Place, move: Move) -> list[tuple[Lot, Branch]]:
        """In the order of the move's edges."""
        position = self._position(place)
        return [
            (lot, branch)
            for lot in self._choice(place, move)
            for branch in self._arena.law(position, lot, _no_limit).branches
        ]

    def _real_branch(self, place: Place, real_lot: Lot, branch: Branch) -> Branch:
        if place.names is None:
            return branch
        wanted = self._told(branch, place.names)
        for real in self._arena.law(place.position, real_lot, _no_limit).branches:
            if self._told(real, None) == wanted:
                return real
        raise _broken_symmetry()

    def _told(self, branch: Branch, new: Sequence[int] | None) -> object:
        oracle, then, examples = self._arena.oracle, branch.then, branch.examples
        if self._arena.symmetry is None:
            return branch.reply, examples, then, branch.figures
        if new is not None:
            examples = renamed_mask(examples, new)
            then = None if then is None else renamed_state(oracle, then, new)
        return branch.reply, examples, likeness(oracle, then), branch.figures

    def _next(
        self,
        place: Place,
        names: Sequence[int] | None,
        target: int,
        in_graph: tuple[Lot, Branch],
        real: tuple[Lot, Branch],
    ) -> Place | None:
        arena = self._arena
        position = arena.after(place.position, *real)
        reached = arena.after(self._position(place), *in_graph)
        if position is None or reached is None:
            return None
        if names is not None and arena.symmetry:
            names = [names[e] for e in _inverse(arena.symmetry.representative(reached)[1])]
        return Place(arena, position, target, names)


def _sent_first(names: Sequence[int], lot: Lot, real: Branch) -> list[int]:
    """The names with twins swapped so that those sent come first, as in a lumped outcome."""
    swapped = list(names)
    blocks = ([names[e] for e in block] for block in lot.twins)
    ordered = (sorted(block, key=lambda name: not real.examples >> name & 1) for block in blocks)
    for e, name in zip(chain(*lot.twins), chain(*ordered), strict=True):
        swapped[e] = name
    return swapped


def _inverse(new: Sequence[int]) -> list[int]:
    return sorted(range(len(new)), key=new.__getitem__)


def _no_limit() -> None:
    """The work was done once already."""


def _broken_symmetry() -> TeacherError:
    return TeacherError(
        "the teacher declares a symmetry that it does not have: a run found under other names for "
        "the examples does not replay. Mend `renamed`, or remove it."
    )
