"""Plans: all that can come of one offer, in one state, with given rows at its errors.

Many positions share a plan, and many plans a law. A symmetric teacher is asked about the examples
0, 1, 2, … in the order of their rows, so that still more do. A law has branches, and a branch has
outcomes: one if it sends a given set, and several if it has a spread. A slot is an outcome of a
plan: what all the edges that come of it have in common, whatever their nodes.
"""

from collections.abc import Sequence
from itertools import groupby
from math import inf, lcm
from typing import Any, NamedTuple

import numpy as np

from teachcert.exact.explorer.actions import Actions, Offer
from teachcert.exact.explorer.arrays import Array, Column, Numbering, keys_of, ranges
from teachcert.exact.explorer.blocks import TINY, Floats, Spread, Unions, unions_of
from teachcert.exact.explorer.branching import Leaf
from teachcert.exact.explorer.laws import Prompt, Reply
from teachcert.exact.explorer.positions import KEEP, Positions
from teachcert.exact.explorer.sides import Key
from teachcert.exact.terms.events import Event
from teachcert.reference.errors import LimitReached
from teachcert.reference.task import mask_of, members
from teachcert.usercode.lending import Change
from teachcert.usercode.states import Outcome, State

_EXHAUSTED = Outcome("exhausted", frozenset(), None, Change(), (), (), ())  # type: ignore[arg-type]
_NO_ANSWER = [Reply(Leaf(1, 1, 1, _EXHAUSTED), ())]
_LAST = 0xFFFFFFFF


class Slots(NamedTuple):
    """The slots of some plans, in order."""

    plan: Array
    event: Array
    probability: Array
    """Never too low, but for a few roundings."""
    examples: Array
    """Its part of the mean of new examples. A spread's first slot has all of the spread's."""
    is_lump: Array
    """Whether it is an outcome of a spread, so that its probability may be well above the truth."""


class Planned(NamedTuple):
    slots: Slots
    arrival: Array
    branch: Array
    """Of each slot. The rest is of each branch."""
    kept: Array
    written: Array


class Weights(NamedTuple):
    """Of a plan, exactly. Slot i has a probability from low[i] / total to high[i] / total."""

    total: int
    low: list[int]
    high: list[int]
    examples: tuple[int, int]
    """The mean of new examples, at both ends."""


class Plans:
    def __init__(self, positions: Positions, actions: Actions, by_blocks: bool) -> None:
        self.positions, self.actions, self._by_blocks = positions, actions, by_blocks
        self._renames = positions.symmetric and positions.width > 0
        self.events: list[Event] = []
        self.changes = Numbering()
        """Which columns a reply keeps, and how many there are afterwards."""
        self.asking = -1
        """Which of the present plans the teacher is being asked about."""
        self.is_exact, self.used_blocks, self.hides_counts, self.said_again = True, *[False] * 3
        self.most_bits = self.most_branches = inf
        """Give up on a longer probability, or on a law with more branches."""
        width = positions.width
        self._laws: list[list[Reply]] = []
        self._leaves: list[Leaf] = []
        self._branches = Column(np.intp, 2)  # of each law
        self._numbers, self._floats = Column(np.int64, 5), Column(float, 2)  # of each branch
        self._sent = Column(np.uint64)
        self._written = Column(np.uint16, width)
        self._ranges, self._outcomes = Column(np.intp, 3), Column(np.intp, 2)
        self._plans, self._orders = Column(np.int32, 2), Column(np.uint8, width * self._renames)
        self._blocks = Floats(positions.cells.count)
        self._heads, self._onward, self._sets = Numbering(), Numbering(), Numbering()
        self._law_keys, self._range_keys, self._event_keys = Numbering(), Numbering(), Numbering()
        self._unions: dict[Any, tuple[int, Unions]] = {}
        self._weights: dict[int, Weights] = {}

    def make(self, places: Array, states: Array, offers: Array, rows: Array) -> Planned:
        """The states go by any numbers, and rows are 0 outside the errors."""
        facts, order = self.actions.facts[offers], None
        if self._renames:
            order, columns = self._sorted(places, offers, rows)
            keys = keys_of(states, self.actions.answers[offers], *columns)
        else:
            keys = keys_of(states, facts[:, 0], rows)
        laws, new = self._law_keys.of(keys)
        added: list[tuple[Any, ...]] = []
        for at, place, number in np.column_stack([new, places[new], offers[new]]).tolist():
            self.asking, state = at, self.positions.places[place][0]
            names = None if order is None else order[at].tolist()
            added += self._add_law(state, self.actions.offers[number], rows[at].tolist(), names)
        self.asking = -1
        of_branches = self._numbers, self._sent, self._floats, self._written
        for column, values in zip(of_branches, zip(*added, strict=True), strict=False):
            column.extend(values)
        branches, plans = ranges(*self._branches[laws].T)
        head, onward, kept, personal, spread = self._numbers[branches].T
        sent, written = self._sent[branches], self._written[branches]
        if order is not None:
            sent, written = _renamed(sent, written, order, plans)
        who = np.where(personal, ~offers[plans], facts[plans, 2])
        ranged, new = self._range_keys.of(keys_of(who, onward, sent))
        for at in new.tolist():
            names = self.positions.sides.same if order is None else order[plans[at]].tolist()
            offer = self.actions.offers[offers[plans[at]]]
            self._add_outcomes(offer, self._leaves[branches[at]], names)
        starts, sizes, unions = self._ranges[ranged].T
        outcomes, owners = ranges(starts, sizes)
        arrivals, counts = self._outcomes[outcomes].T
        floats = self._floats[branches] * self.actions.share[offers][plans, None]
        probability = floats[owners, 0]
        examples = probability * counts
        if len(spreads := (spread >= 0).nonzero()[0]):
            lumps, names = spread[owners] >= 0, None if order is None else order[plans[spreads]]
            found = self._blocks.probabilities(
                spread[spreads], unions[spreads], sizes[spreads], names
            )
            probability[lumps] *= found
            examples[lumps] = 0
            possible = (arrivals >= 0).nonzero()[0]
            owners, arrivals, counts = owners[possible], arrivals[possible], counts[possible]
            probability, examples = probability[possible], examples[possible]
            examples[owners.searchsorted(spreads)] = floats[spreads, 1]
        events = self._events(facts[plans, 1][owners], head[owners], counts)
        numbers = (self._plans.size + plans[owners]).astype(np.int32)
        self._plans.extend(np.column_stack([offers, laws]))
        self._orders.extend(rows[:, :0] if order is None else order)
        examples = np.where(counts > 0, np.maximum(examples, TINY), 0)
        slots = Slots(numbers, events, np.maximum(probability, TINY), examples, spread[owners] >= 0)
        return Planned(slots, arrivals, owners, kept, written)

    def offer(self, plan: int) -> Offer:
        return self.actions.offers[int(self._plans[plan][0])]

    def weights(self, plan: int) -> Weights:
        if plan not in self._weights:
            offer, leaves = self.offer(plan), [one.leaf for one in self._laws[self._plans[plan][1]]]
            names = self._orders[plan].tolist() or self.positions.sides.same
            totals = [leaf.total * (leaf.spread.total if leaf.spread else 1) for leaf in leaves]
            total, ends, means = lcm(*set(totals)), (list[int](), list[int]()), [0, 0]
            for leaf, own in zip(leaves, totals, strict=True):
                parts, mean = [1], self._new(offer, leaf.outcome, names)
                if spread := leaf.spread:
                    unions = self.unions(offer.side.live, spread, names)[1]
                    parts, mean = unions.weights(spread, names), spread.mean
                factor = offer.share.numerator * (total // own)
                for end in (0, 1)[self.is_exact :]:
                    ends[end].extend([leaf[end] * factor * part for part in parts])
                    means[end] += leaf[end] * factor * mean
            low, total = int(self.is_exact), total * offer.share.denominator
            self._weights[plan] = Weights(total, ends[low], ends[1], (means[low], means[1]))
        return self._weights[plan]

    def unions(self, live: int, spread: Spread, names: Sequence[int]) -> tuple[int, Unions]:
        counts = tuple(sorted([(names[c], len(some)) for c, some in spread.examples.items()]))
        if (key := (live, counts, spread.times)) not in self._unions:
            rivals = {c: self.positions.cells.columns[c] & live for c, _ in counts}
            unions = unions_of(rivals, dict(counts), spread.times)
            self._unions[key] = self._blocks.add_unions(unions), unions
        return self._unions[key]

    def mind_after(self, offer: Offer, outcome: Outcome) -> int | None:
        model, minds, mind = self.positions.game.model, self.positions.minds, offer.mind
        if model.narrows or mind is None:
            return mind
        if model.hears_steps:
            mind = minds.heard(mind, outcome.step(offer.offered))
        return mind if outcome.reply == "again" else minds.told(mind, outcome.examples)

    def _sorted(self, places: Array, offers: Array, rows: Array) -> tuple[Array, list[Array]]:
        """The errors in the order of their rows, and keys that tell the prompts apart."""
        lumps = self.actions.lumps_orbits[offers]
        keys = (rows.astype(np.uint32) << 8) + self.positions.orbit_of[places] * lumps[:, None]
        keys[self.actions.wrong[offers] == 0] = _LAST
        order = keys.argsort(axis=1, kind="stable")
        keys = np.take_along_axis(keys, order, axis=1)
        tied = np.packbits((keys[:, 1:] == keys[:, :-1]) & lumps[:, None], axis=1)
        return order, [(keys >> 8).astype(np.uint16), tied, lumps]

    def _add_law(self, state: State, offer: Offer, codes: list[int], order: Any) -> list[Any]:
        """For each branch, its numbers, the set that it sends, its floats and the row written."""
        positions, side = self.positions, offer.side
        errors = tuple([positions.game.task.errors[h] for h in offer.offered])
        wrong = self.actions.errors_of(offer)
        cells, orbits = members(wrong) if positions.width else (), []
        if order is not None and errors:
            names = order[: len(cells)]
            codes, cells = [codes[e] for e in names], tuple(range(len(names)))
            errors, wrong = (cells,), (1 << len(cells)) - 1
            if side.lumps_orbits:
                first = {e: group[0] for group in side.orbits for e in group}
                orbits = [
                    tuple(g) for _, g in groupby(cells, lambda c: (codes[c], first[names[c]]))
                ]
        rows = tuple([(c, positions.rows[codes[c]]) for c in cells])
        prompt = Prompt(state, errors, rows, tuple(orbits), self._by_blocks or bool(orbits))
        law = positions.laws.of(prompt, positions.budget.poll) if errors else _NO_ANSWER
        bits = max(reply.leaf.total.bit_length() for reply in law)
        if bits > self.most_bits or len(law) > self.most_branches:
            raise LimitReached("the laws grew too large")
        branches, rows_before, row = [], None, list[int]()
        for leaf, after in law:
            if after is not rows_before:
                rows_before, row = after, [KEEP] * positions.width
                for c, entries in zip(cells, after, strict=False):
                    row[c] = positions.code(entries)
            p, spread = int(leaf.high) / int(leaf.total), leaf.spread
            mean = p * (int(spread.mean) / int(spread.total)) if spread else 0
            branches.append((*self._numbers_of(leaf, wrong), (p, mean), row))
            self.is_exact &= leaf.low == leaf.high
        self._branches.append((len(self._leaves), len(law)))
        self._leaves += [reply.leaf for reply in law]
        self._laws.append(law)
        return branches

    def _numbers_of(self, leaf: Leaf, wrong: int) -> tuple[tuple[int, ...], int]:
        """Equal numbers stand for branches that count alike, go on alike, or send the same."""
        (reply, examples, then, change, figures, *_), spread = leaf.outcome, leaf.spread
        hears_steps = self.positions.game.model.hears_steps
        mask = mask_of(spread.examples) if spread else self.positions.cells.mask(examples)
        counts = spread and tuple([(c, len(some)) for c, some in spread.examples.items()])
        self.said_again |= reply == "again"
        numbers = (
            self._heads[reply, bool(mask & wrong), figures],
            self._onward[id(leaf) if hears_steps else (reply, then, spread and (spread.times,))],
            self.changes[change.kept, len(change.writes)],
            reply == "again" or hears_steps,
            self._blocks.add_spread(spread) if spread else -1,
        )
        return numbers, mask if self._renames else self._sets[mask, counts or len(examples)]

    def _add_outcomes(self, offer: Offer, leaf: Leaf, names: Sequence[int]) -> None:
        positions, outcome, side = self.positions, leaf.outcome, offer.side
        positions.budget.poll()
        number, outcomes = -1, [(0, 0)]
        if outcome.then and leaf.spread:
            number, unions = self.unions(side.live, leaf.spread, names)
            idle = (positions.sides.idle(side.live & ~some) for some in unions.ruled_out)
            outcomes = [
                (positions.arrival(outcome.then, Key(offer.mind, cells)) if most else -1, most)
                for cells, most in zip(idle, unions.most, strict=True)
            ]
            self.used_blocks = True
            self.hides_counts |= max(unions.most) > 1
        elif outcome.then:
            sent = map(names.__getitem__, outcome.examples) if self._renames else outcome.examples
            cells = side.key.sent | positions.cells.mask(sent)
            pending = offer.offered * (outcome.reply == "again")
            key = Key(self.mind_after(offer, outcome), cells, pending)
            outcomes = [(positions.arrival(outcome.then, key), self._new(offer, outcome, names))]
        self._ranges.append((self._outcomes.size, len(outcomes), number))
        self._outcomes.extend(outcomes)

    def _new(self, offer: Offer, outcome: Outcome, names: Sequence[int]) -> int:
        if self.positions.by_blocks:  # they are errors of a consistent hypothesis
            return len(outcome.examples)
        return sum([not offer.side.key.sent >> names[e] & 1 for e in outcome.examples])

    def _events(self, openings: Array, heads: Array, counts: Array) -> Array:
        keys = (openings.astype(np.int64) << 44) + (heads << 22) + counts
        if max(len(self._heads.numbers), counts.max()) >> 22 or len(self.actions.openings) >> 19:
            raise LimitReached("the game has too many different steps")
        numbers, new = self._event_keys.of(keys.tolist())
        known = list(self._heads.numbers) if len(new) else []
        for at in new.tolist():
            answer, asked = self.actions.openings[openings[at]]
            reply, corrects, figures = known[heads[at]]
            self.events.append(Event(answer, asked, reply, int(counts[at]), corrects, figures))
        return numbers.astype(np.int32)


def _renamed(sent: Array, written: Array, order: Array, plans: Array) -> tuple[Array, Array]:
    """The branches' sets and rows, if each plan's example c is order[c]."""
    back = np.empty_like(order)
    np.put_along_axis(back, order, np.arange(order.shape[1]), axis=1)
    renamed, bits = np.zeros(len(sent), np.uint64), np.ascontiguousarray(order.T, np.uint64)
    for c in range(int(sent.max()).bit_length()):
        renamed |= (sent >> c & 1) << bits[c].take(plans)
    starts = np.arange(0, written.size, order.shape[1])
    return renamed, written.ravel().take(back.take(plans, axis=0) + starts[:, None])
