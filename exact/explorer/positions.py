"""The positions of a game, numbered as they are met.

A position is a row of integers: its place, which is a state of the teacher's with a side of the
learner's, and a code for each cell's row of the table. Node 0 is the end of every run.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, pairwise

import numpy as np

from teachcert.exact.budget import Budget
from teachcert.exact.explorer.arrays import Array, Column, Numbering, keys_of
from teachcert.exact.explorer.cells import Cells
from teachcert.exact.explorer.declared import colours
from teachcert.exact.explorer.draws import Groups
from teachcert.exact.explorer.laws import Laws
from teachcert.exact.explorer.sides import Key, Side, Sides, is_consistent
from teachcert.exact.explorer.symmetry import inverse, sorting
from teachcert.exact.terms.game import MAX_RENAMED, Game
from teachcert.usercode.evidence.subject import Way
from teachcert.usercode.lending import Row
from teachcert.usercode.states import State

END, START = 0, 1
KEEP = 0xFFFF
"""No row has this code."""
MAX_WIDTH = 4096
"""With more cells, a table would cost more than it saves."""


class NeedsTable(BaseException):
    """A teacher that began without `Weights` has come to hold some."""


class Positions:
    def __init__(self, game: Game, budget: Budget, single: bool, has_table: bool) -> None:
        self.game, self.budget, self.states, self.minds = game, budget, game.states, game.minds()
        self.symmetric, self._conditional = game.symmetric, game.conditional
        self.by_blocks = game.forgets and is_consistent(game)
        single = single or not self.by_blocks or game.task.m <= MAX_RENAMED
        self.cells = cells = Cells(game.task, single, budget.poll)
        self.sides, self.laws = Sides(game, cells), Laws(self.states, cells)
        has_table |= self.states.start.has_table or (self.symmetric and self.states.local)
        self.width = width = cells.count if has_table else 0
        if width > MAX_WIDTH:
            game.teacher.fall_back(Way.VALUE)
        self.rows: list[Row] = [()]
        self.columns = 0
        """The length of the longest row."""
        self._codes: dict[Row, int] = {(): 0}
        self.places: list[tuple[State, Side]] = []
        self._places: dict[tuple[State, Side], int] = {}
        self._arrivals: dict[tuple[State, Key], int] = {}
        self._nodes = Numbering()
        self.place, self.table = Column(np.uint32), Column(np.uint16, width)
        """Of each node."""
        self.orbit_of, self.previous = Column(np.uint32, width), Column(np.intp, width)
        """Of each place: for each cell, the first of its orbit, and the one before it there."""
        self._sorted_at, self._sorts = Column(np.intp, width), Column(bool)
        """Of each place: where each cell is after sorting by orbits, and whether that is needed."""
        self._leads_to, self._source = Column(np.uint32), Column(np.int32, width)
        """Of each arrival: a place, and the cell that each cell there was, or −1 if dropped."""
        self._leads_to.append(0)
        self._source.append(-1)
        self._nodes.of([None])
        self.place.append(0)
        self.table.append(0)
        self.opening, first = self._opening(), Key(None if game.model.narrows else 0, 0)
        table = np.array([[self.code(self.opening.get(c, ())) for c in range(width)]], np.uint16)
        self.arrive(np.array([self.arrival(self.states.start, first)]), table)
        names = self._locate(self.states.start, self.opening, first)[1]
        self.first_names = tuple(names) if self.symmetric else self.sides.same

    @property
    def size(self) -> int:
        return self.place.size

    def code(self, row: Row) -> int:
        if (code := self._codes.get(row)) is None:
            if (code := len(self.rows)) == KEEP:
                self.game.teacher.fall_back(Way.VALUE)
            self.rows.append(row)
            self._codes[row], self.columns = code, max(self.columns, len(row))
        return code

    def arrival(self, state: State, key: Key) -> int:
        """A number for a step that ends in this state and at this key. 0 ends the run."""
        if (arrival := self._arrivals.get((state, key))) is None:
            if state.has_table and not self.width:
                raise NeedsTable
            then, side, names = self._routed(state, key)
            old = inverse(names) if self.width else ()
            self._source.append([e if side.in_play >> c & 1 else -1 for c, e in enumerate(old)])
            arrival = self._arrivals[state, key] = self._leads_to.append(self._place(then, side))
        return arrival

    def arrive(self, arrivals: Array, tables: Array) -> Array:
        """The node that each table stands for, after its arrival."""
        places = self._leads_to[arrivals]
        if self.width:
            source = self._source[arrivals]
            if self.symmetric:
                starts = np.arange(0, tables.size, self.width, dtype=np.int32)
                tables = tables.ravel().take(source + starts[:, None])
            tables = tables * (source >= 0)
            if len(unsorted := self._sorts[places].nonzero()[0]):
                some = places[unsorted]
                ordered = self.orbit_of[some] << 16 | tables.take(unsorted, axis=0)
                ordered.sort(axis=1)
                starts = np.arange(0, ordered.size, self.width)
                tables[unsorted] = ordered.ravel().take(self._sorted_at[some] + starts[:, None])
        nodes, new = self._nodes.of(keys_of(places, tables))
        self.table.extend(tables[new])
        self.place.extend(places[new])
        return nodes

    def side(self, node: int) -> Side:
        return self.places[int(self.place[node])][1]

    def ties(self, node: int) -> Groups:
        """The parts of orbits whose swaps fix the whole position."""
        state, side = self.places[self.place[node]]
        if self._conditional:
            return self._declared_ties(state, side)
        code = self.table[node].tolist().__getitem__
        runs = (tuple(run) for one in side.orbits if one[1:] for _, run in groupby(one, code))
        return tuple(run for run in runs if run[1:])

    def _declared_ties(self, state: State, side: Side) -> Groups:
        colour, groups = colours(state.teacher, self.states.m), list[list[int]]()
        for orbit in side.orbits:
            groups.append([orbit[0]])
            for a, b in pairwise(orbit):
                swap = [{a: b, b: a}.get(e, e) for e in self.sides.same]
                if colour[a] != colour[b] or self.states.renamed(state, swap) is not state:
                    groups.append([])
                groups[-1].append(b)
        return tuple(tuple(group) for group in groups if group[1:])

    def follow(
        self,
        node: int,
        names: Sequence[int],
        offered: tuple[int, ...],
        sent: Iterable[int] | None,
        then: tuple[State, Mapping[int, Row], int | None],
    ) -> tuple[int | None, Sequence[int]]:
        """The node that stands for a real step from a position, and what examples are called there.

        The position's example e is names[e] at `node`. The step sends nothing after an `Again`,
        and leaves the teacher's state, its rows and the learner's mind as in `then`.
        """
        state, rows, mind = then
        side, model, examples = self.side(node), self.game.model, set(sent or ())
        if self.symmetric:
            # Among tied examples, the search has only tried the first ones as errors, or as drawn.
            wrong = self.game.task.errors[offered[0]]
            drawn = examples if side.lumps_orbits else ()
            roles = [(e not in wrong, e not in drawn) for e in inverse(names)]
            first = sorting(self.ties(node), roles, len(names))
            names = [first[name] for name in names]
            examples, rows = {names[e] for e in examples}, {names[e]: rows[e] for e in rows}
            state = self.states.renamed(state, names) if self._conditional else state
        if self.symmetric or (model.narrows and not model.sees_labels):
            offered = tuple(self.sides.renamed(h, names) for h in offered)
        if model.narrows:
            mind = offered[-1] if model.remembers_answers else None
        key = Key(mind, side.key.sent | self.cells.mask(examples), offered * (sent is None))
        found, new = self._locate(state, rows, key)
        return found, tuple([new[name] for name in names]) if self.symmetric else names

    def _locate(
        self, state: State, rows: Mapping[int, Row], key: Key
    ) -> tuple[int | None, Sequence[int]]:
        """As `arrive`, for one position. It numbers nothing, and gives the renaming too."""
        state, side, names = self._routed(state, key)
        table = [0] * self.width
        for cell, row in rows.items():
            if side.in_play >> names[cell] & 1:
                table[names[cell]] = self._codes.get(row, KEEP)
        if side.orbits and self.width:
            new = sorting(side.orbits, table, self.width)
            names, table = [new[name] for name in names], [table[c] for c in inverse(new)]
        if (place := self._places.get((state, side))) is None:
            return None, names
        packed = np.uint32(place).tobytes() + np.array(table, np.uint16).tobytes()
        return self._nodes.numbers.get(packed), names

    def _routed(self, state: State, key: Key) -> tuple[State, Side, Sequence[int]]:
        side, names = self.sides.route(key)
        if self._conditional:
            colour = colours(state.teacher, len(names))
            new = sorting(side.orbits, [colour[e] for e in inverse(names)], len(names))
            names = [new[name] for name in names]
            state = self.states.renamed(state, names)
        return state, side, names

    def _place(self, state: State, side: Side) -> int:
        if (place := self._places.get((state, side))) is None:
            first, before = list(range(self.width)), list(range(self.width))
            for orbit in side.orbits if self.width else ():
                for earlier, e in pairwise(orbit):
                    first[e], before[e] = orbit[0], earlier
            self.orbit_of.append(first)
            self.previous.append(before)
            self._sorted_at.append(inverse(inverse(first)))
            self._sorts.append(len(set(first)) < self.width)
            self.places.append((state, side))
            place = self._places[state, side] = len(self.places) - 1
        return place

    def _opening(self) -> dict[int, Row]:
        change, task = self.states.opening, self.game.task
        if not any(change.writes):
            return {}
        rows: dict[int, Row] = dict.fromkeys(range(self.width), ())
        return dict(enumerate(self.cells.rows_after(change, rows, range(task.m))))
