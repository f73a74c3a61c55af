"""A worst-case learner, against the teacher's whole states and in the class's own examples.

The graph has dropped and renamed much. So the real teacher is played beside it, and each of its
replies is looked up there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

from teachcert.exact.explorer.graph import Edge
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.rules.arena import Arena
from teachcert.exact.rules.declared import renamed_state
from teachcert.exact.rules.graph import END, Move
from teachcert.exact.rules.minds import Ticket
from teachcert.exact.rules.oracle import Branch, Oracle, Prompt, State
from teachcert.exact.rules.table import ROW, applied
from teachcert.exact.rules.twins import inverse, renamed_mask
from teachcert.reference import InputError, Run, SeededChance, TeacherError, View
from teachcert.reference.runs import Ending, Step
from teachcert.reference.task import members
from teachcert.usercode.evidence.subject import StartOver

MAX_SITUATIONS = 50_000


class Sequel(NamedTuple):
    probability: Fraction
    step: Step
    then: int | None
    """The number of the next situation, or None if the run ends."""


class Situation(NamedTuple):
    """A point that runs against one learner can reach, and all that can happen next."""

    sent: int
    """A bit set."""
    outcomes: list[Sequel]
    """Empty if no hypothesis is left, or if the rest of the run no longer matters or is unknown."""


@dataclass(frozen=True)
class Place:
    """A point of a real run, the node that stands for it, and each example's real name there."""

    arena: Arena = field(compare=False)
    state: State
    sent: int
    node: int
    names: tuple[int, ...]

    def real(self, offered: tuple[int, ...]) -> tuple[int, ...]:
        """An answer of the node's, as a hypothesis of the real run."""
        if not self.arena.symmetric:
            return offered
        return tuple(self.arena.sides.renamed_answer(h, self.names) for h in offered)


class _Turn(NamedTuple):
    probability: Fraction
    step: Step
    event: int
    target: int
    then: Place | None


class Strategy:
    """The learner that attains a worst case. It can be called as a learner, as `play` does."""

    def __init__(self, arena: Arena, witness: Witness) -> None:
        self.task = arena.task
        self._arena, self._witness, self._graph = arena, witness, witness.graph
        self._whole = arena.oracle
        if arena.oracle.lends:
            self._whole = Oracle.of(arena.oracle.subject, self.task.m, "explorer", whole=True)

    def run(self) -> Run:
        """One short run against this learner that shows the value."""
        steps, place, ending = self._walk(self._start(), self._witness.path)
        left_at: dict[Place, int] = {}
        # Under a symmetry, the real position may come back only after several turns.
        while self._witness.loop and place not in left_at:
            left_at[place] = len(steps)
            turn, place, _ = self._walk(place, self._witness.loop)
            steps += turn
        if left_at:
            return Run(self.task, tuple(steps), "loop", left_at[place])
        return Run(self.task, tuple(steps), ending)

    def last_place(self) -> Place:
        """Where the path of that run stops."""
        return self._walk(self._start(), self._witness.path)[1]

    @cached_property
    def situations(self) -> list[Situation]:
        """The whole strategy, from situation 0."""
        places, situations = [self._start()], []
        numbers = {_seen(places[0]): 0}
        for place in places:
            outcomes, moves = [], self._graph.moves.get(place.node)
            move = moves and self._witness.policy.get(place.node, moves[0])
            for probability, step, _, _, then in self._turns(place, move) if move else ():
                if then and _seen(then) not in numbers:
                    numbers[_seen(then)] = len(places)
                    places.append(then)
                outcomes.append(Sequel(probability, step, numbers[_seen(then)] if then else None))
            situations.append(Situation(place.sent, outcomes))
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
        new = arena.renaming(arena.oracle.start, arena.start_route, arena.start_table)
        return Place(arena, self._whole.start, 0, self._graph.start, tuple(inverse(new)))

    def _walk(self, place: Place, path: Sequence[Edge]) -> tuple[list[Step], Place, Ending]:
        steps: list[Step] = []
        for edge in path:
            if self._graph.events[edge.event].reply == "exhausted":
                return steps, place, "exhausted"
            turns = self._turns(place, edge.move)
            turn = next(
                (t for t in turns if (t.event, t.target) == (edge.event, edge.target)), None
            )
            if turn is None:
                raise self._lost()
            steps.append(turn.step)
            if turn.then is None:
                return steps, place, "accept" if turn.step.reply == "accept" else "fail"
            place = turn.then
        return steps, place, "unfinished"

    def _turns(self, place: Place, move: Move) -> Iterator[_Turn]:
        """All that can really come of a move."""
        if self._graph.events[move.events[0]].reply == "exhausted":
            return
        origin, errors = self._graph.origin, self.task.errors
        targets = {(e, origin[t]): t for e, t in zip(move.events, move.targets, strict=True)}
        try:
            tickets = self._arena.options(origin[place.node])[move.choice].tickets
            total = sum(ticket.weight for ticket in tickets)
            for ticket in tickets:
                offered = place.real(ticket.offered)
                question = Prompt(place.state, tuple(errors[h] for h in offered))
                law = self._whole.law(question, _no_limit)
                for branch, weight in zip(law.branches, law.weights, strict=True):
                    for lumped in False, True:  # draws are lumped, and coins are not
                        event, position, names = self._locate(place, ticket, branch, lumped)
                        target = targets.get((event, -1 if position is None else position))
                        if target is not None:
                            break
                    else:
                        raise self._lost()
                    then, sent = branch.then, place.sent | branch.examples
                    yield _Turn(
                        Fraction(ticket.weight * int(weight), total * int(law.total)),
                        Step(offered, branch.reply, members(branch.examples), *branch[-2:]),
                        event,
                        target,
                        Place(self._arena, then, sent, target, names) if then else None,
                    )
        except StartOver:
            raise self._lost() from None

    def _locate(
        self, place: Place, ticket: Ticket, real: Branch, lumped: bool
    ) -> tuple[int, int | None, tuple[int, ...]]:
        """The event and the position that stand for a real reply, and the real names there."""
        arena, names, then = self._arena, place.names, real.then
        _, side, table = arena.positions[self._graph.origin[place.node]]
        shown = arena.show(side, ticket)
        if lumped and arena.symmetric:
            keyed = sorted((table >> start & ROW, twin, e) for start, twin, e in shown.places)
            groups = [[e for *_, e in group] for _, group in groupby(keyed, lambda key: key[:2])]
            names = _sent_first(names, groups, real.examples)
        back = tuple(inverse(names))
        examples = renamed_mask(real.examples, back) if arena.symmetric else real.examples
        event = arena.event_of(shown, side, real, examples)
        if then is None:
            return event, END, names
        if arena.symmetric:
            then = renamed_state(self._whole, then, back)
        table = 0
        if arena.oracle.lends:
            then, change = arena.oracle.state(then.teacher)
            table = applied(arena.codes.edit(change), range(self.task.m))[1]
        route = arena.doors(side, ticket, real._replace(then=then), [examples])[0][0].route
        position = arena.numbers.get(arena.in_order(then, route, table & route.live))
        new = arena.renaming(then, route, table & route.live)
        return event, position, tuple(names[e] for e in inverse(new))

    def _lost(self) -> TeacherError:
        if self._arena.symmetric:
            return TeacherError(
                "the teacher declares a symmetry that it does not have: a run found under other "
                "names for the examples does not replay. Mend `renamed`, or remove it."
            )
        return TeacherError("the teacher is not repeatable: a run that it took does not replay")


def _seen(place: Place) -> object:
    return place.state, place.sent, place.node


def _sent_first(names: Sequence[int], groups: list[list[int]], sent: int) -> tuple[int, ...]:
    """The names with twins swapped so that those sent come first, as in a lumped outcome."""
    swapped = list(names)
    ordered = (sorted((names[e] for e in g), key=lambda e: not sent >> e & 1) for g in groups)
    for e, name in zip(chain(*groups), chain(*ordered), strict=True):
        swapped[e] = name
    return tuple(swapped)


def _no_limit() -> None:
    """The work was done once already."""
