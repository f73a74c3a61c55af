"""A worst-case learner, against the real teacher and in the class's own examples.

The graph has dropped and renamed much. So real positions are played beside it, and each real step
is looked up there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from gmpy2 import mpq

from teachcert.exact.explorer.actions import Offer
from teachcert.exact.explorer.laws import Prompt, with_set
from teachcert.exact.explorer.loops import solve_linear
from teachcert.exact.explorer.maxima import Witness
from teachcert.exact.explorer.positions import END, Positions
from teachcert.exact.explorer.symmetry import inverse
from teachcert.reference import InputError, Run, SeededChance, TeacherError, View
from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.runs import Ending, Step
from teachcert.reference.task import mask_of, members
from teachcert.usercode.evidence.subject import StartOver
from teachcert.usercode.lending import Row
from teachcert.usercode.states import Outcome, State

MAX_SITUATIONS = 50_000
MAX_LISTED = 10
"""With more errors in one answer of the class, a strategy lists one set for all that act alike."""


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


class Place(NamedTuple):
    """A point of a real run, the node that stands for it, and what each example is called there."""

    state: State
    rows: tuple[tuple[int, Row], ...]
    sent: frozenset[int]
    node: int
    names: Sequence[int]


class _Turn(NamedTuple):
    probability: Any
    step: Step
    edge: tuple[Any, ...]
    """Its event's reply, count and figures, and its target."""
    then: Place | None


class Strategy:
    """The learner that attains a worst case. It can be called as a learner, as `play` does."""

    def __init__(self, witness: Witness) -> None:
        self._witness, self._graph = witness, witness.graph
        self._plans, self._positions = witness.graph.plans, witness.graph.plans.positions
        self.task = self._positions.game.task
        wide = max(map(len, self.task.errors)) > MAX_LISTED
        self.lumps = wide and (self._plans.used_blocks or self._positions.symmetric)
        """Whether each set in its situations stands for all that rule out the same hypotheses."""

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

    def real(self, offered: tuple[int, ...]) -> tuple[int, ...]:
        """An answer at the node where the path of that run stops, in the run's own names."""
        place = self._walk(self._start(), self._witness.path)[1]
        return real(self._positions, offered, place.names)

    @cached_property
    def situations(self) -> list[Situation]:
        """The whole strategy, from situation 0."""
        graph, places, situations = self._graph, [self._start()], []
        numbers = {self._seen(places[0]): 0}
        for place in places:
            outcomes = []
            action = self._witness.policy.get(place.node, graph.first_action[place.node])
            turns = self._turns(place, action, self.lumps) if graph.actions[place.node] else ()
            for probability, step, _, then in turns:
                if then and numbers.setdefault(self._seen(then), len(places)) == len(places):
                    places.append(then)
                onward = numbers[self._seen(then)] if then else None
                outcomes.append(Sequel(fraction(probability), step, onward))
            situations.append(Situation(mask_of(place.sent), outcomes))
            if len(places) > MAX_SITUATIONS:
                raise InputError(f"the learner's strategy has over {MAX_SITUATIONS:,} situations")
        return situations

    def law_of_count(self) -> dict[int, Fraction] | None:
        """Of the examples sent, over the runs that end. None if its `lumps` hide the counts."""
        if self.lumps and self._plans.hides_counts:
            return None
        points, numbers, ends = [(0, 0)], {(0, 0): 0}, defaultdict[int, Any](list)
        entering: dict[int, Any] = {0: (mpq(1), Counter())}
        for number, (situation, count) in enumerate(points):  # which grows meanwhile
            sent, outcomes = self.situations[situation]
            for p, step, then in outcomes:
                if then is not None:
                    point = then, count + (mask_of(step.examples) & ~sent).bit_count()
                    if numbers.setdefault(point, len(points)) == len(points):
                        points.append(point)
                    entering.setdefault(numbers[point], (mpq(0), Counter()))[1][number] += mpq(p)
            ends[count].append((number, 1 - sum(p for p, _, then in outcomes if then is not None)))
        visits = solve_linear(entering, _no_limit)
        law = {count: sum(visits[n] * mpq(p) for n, p in ends[count]) for count in sorted(ends)}
        return {count: fraction(p) for count, p in law.items() if p}

    def __call__(self, view: View, chance: SeededChance) -> int:
        sent, outcomes = self.situations[0]
        for step in view.steps:
            alike = (one.then for one in outcomes if self._is_like(one.step, step, sent))
            then = next(alike, None)
            sent, outcomes = (0, []) if then is None else self.situations[then]
        if len({outcome.step.offered for outcome in outcomes}) != 1:  # it has no say, or no need
            return view.allowed[chance.below(len(view.allowed))]
        return outcomes[0].step.offered[0]

    def _is_like(self, listed: Step, step: Step, sent: int) -> bool:
        if not self.lumps or listed == step:
            return listed == step
        cells, before = self._positions.cells, members(sent)
        ruled_out = {
            cells.wrong_on(cells.of[e] for e in (*before, *s.examples)) for s in (listed, step)
        }
        return len(ruled_out) == len({(s.offered, s.reply, s.figures) for s in (listed, step)}) == 1

    def _seen(self, place: Place) -> object:
        return (place.node, place.names) if self.lumps else place[:-1]

    def _start(self) -> Place:
        positions = self._positions
        rows, names = tuple(positions.opening.items()), positions.first_names
        return Place(positions.states.start, rows, frozenset(), self._graph.start, names)

    def _walk(self, place: Place, path: Sequence[int]) -> tuple[list[Step], Place, Ending]:
        graph, steps = self._graph, list[Step]()
        for edge in path:
            event = graph.events[graph.slots.event[graph.slot[edge]]]
            if event.reply == "exhausted":
                return steps, place, "exhausted"
            wanted = event.reply, event.new, event.figures, graph.target[edge]
            offered = self._plans.offer(graph.slots.plan[graph.slot[edge]])
            turns = self._turns(place, graph.action_of[edge], True, offered)
            if (turn := next((one for one in turns if one.edge == wanted), None)) is None:
                raise lost(self._positions)
            steps.append(turn.step)
            if turn.then is None:
                return steps, place, "accept" if turn.step.reply == "accept" else "fail"
            place = turn.then
        return steps, place, "unfinished"

    def _turns(
        self, place: Place, action: int, lumps: bool, only: Offer | None = None
    ) -> Iterator[_Turn]:
        """All that can really come of an action."""
        graph, positions, targets = self._graph, self._positions, dict[Any, int]()
        edges, node = graph.edges_of(action), graph.origin[place.node]
        events = graph.slots.event[graph.slot[edges]]
        for number, target in zip(events, graph.target[edges].tolist(), strict=True):
            _, _, reply, most, _, figures = graph.events[number]
            for new in (most, None):  # an edge by blocks has only its greatest count
                targets[reply, new, figures, graph.origin[target]] = target
        for offer in [only] if only else map(self._plans.offer, graph.plans_of(action)):
            offered = real(positions, offer.offered, place.names)
            for p, outcome, rows in self._replies(place, offer, offered, lumps) if offered else ():
                reply, examples, state, _, figures, *_ = outcome
                found: int | None = END
                names = place.names
                if state:
                    after = state, rows, self._plans.mind_after(offer, outcome)
                    sent = None if reply == "again" else examples
                    found, names = positions.follow(node, names, offered, sent, after)
                new = len(examples - place.sent)
                any_count = targets.get((reply, None, figures, found))
                if (target := targets.get((reply, new, figures, found), any_count)) is None:
                    raise lost(positions)
                table, edge = tuple(rows.items()), (reply, new, figures, target)
                then = Place(state, table, place.sent | examples, target, names) if state else None
                yield _Turn(p * mpq(offer.share), outcome.step(offered), edge, then)

    def _replies(
        self, place: Place, offer: Offer, offered: tuple[int, ...], lumps: bool
    ) -> Iterator[tuple[Any, Outcome, dict[int, Row]]]:
        """Each with its probability, and all the teacher's rows afterwards."""
        positions, before, orbits = self._positions, dict(place.rows), []
        errors, cells = tuple(self.task.errors[h] for h in offered), positions.cells
        wrong = self._plans.actions.errors_of(offer._replace(offered=offered))
        rows = tuple((c, before.get(c, ())) for c in members(wrong)) if positions.width else ()
        if lumps and offer.side.lumps_orbits and rows:
            tie = {e: t[0] for t in positions.ties(self._graph.origin[place.node]) for e in t}
            first = {e: tie.get(place.names[e], place.names[e]) for e in errors[0]}
            orbits = [tuple(g) for _, g in groupby(sorted(first, key=first.__getitem__), first.get)]
        blind = lumps and (self._plans.used_blocks or bool(orbits))
        prompt = Prompt(place.state, errors, rows, tuple(orbits), blind)
        try:
            law = positions.laws.of(prompt, _no_limit)
        except StartOver:
            raise lost(positions) from None
        for leaf, written in law:
            low, _, total, outcome, spread, _ = leaf
            after = {c: outcome.change.applied(row) for c, row in before.items()}
            after |= zip(dict(rows), written, strict=False)
            after = {c: row for c, row in sorted(after.items()) if row}
            if spread is None:
                yield mpq(low, total), outcome, after
                continue
            live = ~cells.wrong_on(cells.of[e] for e in place.sent)
            unions = self._plans.unions(live, spread, positions.sides.same)[1]
            possible = (number for number, most in enumerate(unions.most) if most)
            weights = unions.weights(spread, positions.sides.same)
            for number, weight in zip(possible, weights, strict=True):
                drawn = with_set(leaf, unions.largest_set(number, spread))
                yield mpq(low * weight, total * spread.total), drawn, after


def _no_limit() -> None:
    """The work was done once already."""


def real(positions: Positions, offered: tuple[int, ...], names: Sequence[int]) -> tuple[int, ...]:
    """An answer at a node, for a position whose example e is names[e] there."""
    if not positions.symmetric:
        return offered
    return tuple(positions.sides.renamed(h, inverse(names)) for h in offered)


def lost(positions: Positions) -> TeacherError:
    if positions.symmetric:
        return TeacherError(
            "the teacher declares a symmetry that it does not have: a run found under other "
            "names for the examples does not replay. Mend `renamed`, or remove it."
        )
    return TeacherError("the teacher is not repeatable: a run that it took does not replay")
