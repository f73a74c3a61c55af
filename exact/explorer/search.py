"""Expanding positions a level at a time. Unlikely runs that may have no end are put off."""

from math import inf

import numpy as np

from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.actions import Actions
from teachcert.exact.explorer.arrays import (
    Array,
    Column,
    Numbering,
    joined,
    keys_of,
    offsets,
    ranges,
)
from teachcert.exact.explorer.graph import Expanded, Graph
from teachcert.exact.explorer.plans import Plans, Slots
from teachcert.exact.explorer.positions import END, KEEP, START, Positions
from teachcert.usercode.lending import Change

MAX_HISTORY = 500
"""Replies in one run that is explored by history."""
MIN_LEVELS = 30_000
"""A run may have so many replies, or one for each 100 states allowed."""
EDGES = 1 << 20
"""About so many are made at a time."""
EDGES_PER_STATE = 50
CELLS = 1 << 19
"""So many entries of tables are in hand at a time."""


class Search:
    def __init__(self, positions: Positions, by_blocks: bool) -> None:
        self.positions, self.actions = positions, Actions(positions)
        self.plans, game = Plans(positions, self.actions, by_blocks), positions.game
        self.asking: tuple[int, tuple[int, ...]] = START, ()
        """The node and the offer of the last question that the teacher did not answer."""
        self._by_history = not game.teacher.by_value or positions.minds.by_history
        self._by_history |= game.model.hears_steps
        self._cuts_long_runs = self._by_history or game.teacher.by_frames
        most = max(MIN_LEVELS, positions.budget.limits.states // 100)
        self._longest_run = MAX_HISTORY if self._by_history else most
        self._waiting = np.array([START])
        self._surprise, self._length = Column(float), Column(np.int32)
        """Of each node: −lg of its likeliest run so far, which sets an order, and its level."""
        self._surprise.extend(np.zeros(positions.size))
        self._length.extend(np.zeros(positions.size))
        self._states, self._state_of, self._pending = Numbering(), Column(np.int32), Column(bool)
        self._found: list[tuple[Expanded, Slots]] = []
        self._slots, self._edges, self._offers_at_a_time = 0, 0, 256.0

    def graph(self) -> Graph:
        """What has been explored so far."""
        none = [np.zeros(0, np.int32)] * 5
        batches, slots = zip(*self._found or [(Expanded(*none), Slots(*none))], strict=True)
        self._found = [(joined(batches), joined(slots))]
        return Graph(self.positions.size, *self._found[0], self.plans)

    def explore(self, depth: float) -> None:
        """Expand all but what may be cut and has no run of probability 2^−depth or more."""
        positions = self.positions
        while True:
            self._note_places()
            waiting = self._waiting
            later = self._surprise[waiting] > depth
            if self._cuts_long_runs:  # a run that sends an example in each round is over by then
                later &= self._length[waiting] > 2 * positions.game.task.m + 2
            else:
                later &= self._pending[positions.place[waiting]]
            if later.all():
                return
            if self._length[waiting[~later]].max() >= self._longest_run:
                replies = MAX_HISTORY if self._by_history else self._longest_run
                raise LimitReached(f"a run goes on for {replies:,} replies, and may never end")
            known = positions.size
            self.expand(waiting[~later])
            self._waiting = np.concatenate([waiting[later], np.arange(known, positions.size)])

    def allow_only(self, replies: int, levels: int) -> None:
        """Give up on a run that gets longer than any so far by so many `replies`, if runs are cut
        by their length, and otherwise by so many `levels`."""
        longest = int(self._length.all.max()) + (replies if self._cuts_long_runs else levels)
        self._longest_run = min(self._longest_run, longest)

    def expand(self, nodes: Array) -> None:
        positions, budget = self.positions, self.positions.budget
        self._note_places()
        if len(nodes) > self._offers_at_a_time:  # neighbours then share their plans
            nodes = nodes[positions.place[nodes].argsort(kind="stable")]
        menus = self.actions.menus_of(nodes)
        ends, done = self.actions.menus[menus][:, 1].cumsum(), 0
        while done < len(nodes):
            offers = ends[done - 1] if done else 0
            until = max(done + 1, int(ends.searchsorted(offers + self._offers_at_a_time)))
            edges = self._expand(nodes[done:until], menus[done:until])
            fitting = (ends[until - 1] - offers) * EDGES / edges / (1 + positions.width / 16)
            grown = self._offers_at_a_time * (1.5 if until < len(nodes) else 1)
            self._offers_at_a_time, done = min(fitting, grown), until
            budget.doing = f"{positions.size - 1:,} states"
            budget.count(positions.size - 1)
            if self._edges > max(EDGES, EDGES_PER_STATE * budget.limits.states):
                raise LimitReached(
                    f"the limit of {budget.limits.states:,} states was reached in its transitions"
                )
            budget.poll()

    def _expand(self, nodes: Array, menus: Array) -> int:
        positions, actions = self.positions, self.actions
        listed, owners = ranges(*actions.menus[menus].T)
        offers, places = actions.listed[listed], positions.place[nodes][owners]
        tables, states = positions.table[nodes], self._state_of[places]
        rows = tables.take(owners, axis=0) * actions.wrong[offers]
        plans, new = Numbering().of(keys_of(states, offers, rows))
        try:
            planned = self.plans.make(places[new], states[new], offers[new], rows[new])
        finally:
            at = new[self.plans.asking]
            self.asking = int(nodes[owners[at]]), actions.offers[offers[at]].offered
        sizes = np.bincount(planned.slots.plan - planned.slots.plan[0])
        slots, pairs = ranges(offsets(sizes)[plans], sizes[plans])
        sources, targets = owners[pairs], np.full(len(slots), END, np.int32)
        going, step = planned.arrival[slots].nonzero()[0], CELLS // (positions.width + 4)
        versions = self._versions(tables)
        for some in (going[start : start + step] for start in range(0, len(going), step)):
            branches = planned.branch[slots[some]]
            after = versions.take(planned.kept[branches] * len(nodes) + sources[some], axis=0)
            written = planned.written.take(branches, axis=0)
            after = np.where(written == KEEP, after, written)
            targets[some] = positions.arrive(planned.arrival[slots[some]], after)
            positions.budget.poll()
        opens = actions.opens[offers].nonzero()[0]
        counts = np.bincount(owners[opens]), np.add.reduceat(sizes[plans], opens).astype(np.int32)
        batch = Expanded(nodes, *counts, targets, (slots + self._slots).astype(np.int32))
        self._found.append((batch, planned.slots))
        self._slots, self._edges = self._slots + len(planned.arrival), self._edges + len(slots)
        self._note_runs(nodes[sources[going]], targets[going], planned.slots, slots[going])
        return len(slots)

    def _versions(self, tables: Array) -> Array:
        """The tables under each way of keeping columns, one way after another."""
        positions, versions = self.positions, []
        for kept, columns in self.plans.changes.numbers:
            if kept and not set(kept) >= set(range(positions.columns)):
                change = Change(kept, ({},) * columns)
                rows = positions.rows[: int(tables.max()) + 1]
                codes = np.array([positions.code(change.applied(row)) for row in rows], np.uint16)
                versions.append(codes.take(tables))
            else:
                versions.append(tables if kept else np.zeros_like(tables))
        return np.concatenate(versions)

    def _note_runs(self, sources: Array, targets: Array, slots: Slots, taken: Array) -> None:
        new = self.positions.size - self._length.size
        may_cut = self.plans.said_again or self._cuts_long_runs
        self._length.extend(np.full(new, 1 << 30))
        np.minimum.at(self._length.all, targets, self._length[sources] + 1)
        self._surprise.extend(np.full(new, inf if may_cut else 0))
        if may_cut:
            surprises = self._surprise[sources] - np.minimum(np.log2(slots.probability), 0)[taken]
            np.minimum.at(self._surprise.all, targets, surprises)

    def _note_places(self) -> None:
        if places := self.positions.places[self._pending.size :]:
            self._state_of.extend(self._states.of([state for state, _ in places])[0])
            self._pending.extend([bool(side.key.pending) for _, side in places])
