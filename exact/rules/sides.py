"""The learner's side of a position, and the side that stands for it.

- While the teacher touches only the errors offered, an example that no hypothesis still in play
  gets wrong can never matter again. Its entries are dropped, and it counts as sent.
- For a symmetric teacher and model, a side stands for any that a renaming maps onto it: with its
  hypotheses in play, its examples sent, its last answer and its answer in hand.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

from teachcert.exact.rules.minds import Minds
from teachcert.exact.rules.table import ROW, rows_of, starts_of
from teachcert.exact.rules.twins import Blocks, inverse, renamed_mask, sorting, twin_blocks
from teachcert.reference.task import members

MAX_MATCHED = 32
"""Sides with more hypotheses in play are matched only by the twins of the whole class."""

Key = tuple[int, int, tuple[int, ...]]
"""A mind, the examples sent as a bit set, and the answer in hand after an `Again`."""


class Side:
    def __init__(self, mind: int, sent: int, pending: tuple[int, ...], in_play: int) -> None:
        self.mind, self.sent, self.pending, self.in_play = mind, sent, pending, in_play
        self.twins: Blocks = ()
        self.options: dict[Any, Any] = {}

    @cached_property
    def first_twins(self) -> dict[int, int]:
        return {e: block[0] for block in self.twins for e in block}

    @cached_property
    def neighbours(self) -> list[tuple[int, int]]:
        return [pair for block in self.twins for pair in pairwise(block)]


class Route(NamedTuple):
    """From a side to the one that stands for it."""

    side: Side
    names: Sequence[int]
    """Example e is called names[e] there, before twins are put in order."""
    live: int
    """The rows of the table that can still matter."""
    fixed: int
    """Those of them that stay where they are."""
    moved: list[tuple[list[int], list[int]]]
    """For each other block of twins, where its rows start, here and there."""


class Sides:
    def __init__(self, minds: Minds, forgets: bool, symmetric: bool) -> None:
        self._minds, self._task = minds, minds.task
        self._forgets, self._symmetric = forgets, symmetric
        self._same, self._all = range(minds.task.m), (1 << minds.task.m) - 1
        self._routes: dict[Key, Route] = {}
        self._sides: dict[Key, tuple[Side, Sequence[int]]] = {}
        self._counted: dict[frozenset[int], Any] = {}
        self._shapes: dict[Any, tuple[Side, list[int]]] = {}

    def __del__(self) -> None:
        for side, _ in self._sides.values():  # each leads to others, and often back to itself
            side.options.clear()

    def route(self, key: Key) -> Route:
        if key not in self._routes:
            first, image = self._by_class_twins(*key) if self._symmetric else (self._same, key)
            side, then = self._side(*image)
            names = first if then is self._same else [then[name] for name in first]
            fixed, moved = -1, []
            if self._forgets and self._symmetric:
                old = inverse(names)
                blocks = [([old[e] for e in block], block) for block in side.twins]
                fixed = rows_of([b[0] for a, b in blocks if a == [b[0]]])
                moved = [(starts_of(a), starts_of(b)) for a, b in blocks if a != [b[0]]]
            elif self._forgets:
                fixed = rows_of(members(side.in_play))
            live = fixed | sum([ROW << start for here, _ in moved for start in here])
            self._routes[key] = Route(side, names, live, fixed, moved)
        return self._routes[key]

    def renamed_answer(self, hypothesis: int, names: Sequence[int]) -> int:
        return self._by_errors[renamed_mask(self._task.masks[hypothesis], tuple(names))]

    def _side(self, mind: int, sent: int, pending: tuple[int, ...]) -> tuple[Side, Sequence[int]]:
        if (key := (mind, sent, pending)) not in self._sides:
            family = self._family(mind) if self._forgets or self._symmetric else []
            in_play = reduce(or_, family, 0) if self._forgets else self._all
            if idle := self._all & ~in_play & ~sent:
                mind = self._minds.told(mind, idle)
                self._sides[key] = self._side(mind, sent | idle, pending)
            elif self._symmetric:
                self._sides[key] = self._matched(Side(*key, in_play), family)
            else:
                self._sides[key] = Side(*key, in_play), self._same
        return self._sides[key]

    def _matched(self, side: Side, family: list[int]) -> tuple[Side, Sequence[int]]:
        """An earlier side that this one is in other names, or else itself."""
        marks = self._marks(side.mind, side.sent, side.pending)
        if len(family) <= MAX_MATCHED:
            order = tuple(inverse(_in_order_of_roles(family, marks, self._task.m)))
            sets = sorted([renamed_mask(errors, order) for errors in family])
            shape = *sets, len(side.pending), tuple([renamed_mask(mark, order) for mark in marks])
            there, back = self._shapes.setdefault(shape, (side, inverse(order)))
            if there is not side:
                return there, [back[name] for name in order]
        side.twins = twin_blocks(family, marks, side.in_play)
        return side, self._same

    def _by_class_twins(
        self, number: int, sent: int, pending: tuple[int, ...]
    ) -> tuple[Sequence[int], Key]:
        """A renaming that maps the whole class onto itself, and the side in those names."""
        marks, m = self._marks(number, sent, pending), self._task.m
        if len(self._class_twins) == m:
            return self._same, (number, sent, pending)
        names = sorting(self._class_twins, [[k >> e & 1 for k in marks] for e in range(m)], m)
        mind, sent = self._minds.minds[number], renamed_mask(sent, tuple(names))
        last = None if mind.last is None else self.renamed_answer(mind.last, names)
        mind = replace(mind, sent=frozenset(members(sent)), last=last)
        mind = replace(mind, counted=self._counted.get(mind.sent))
        pending = tuple(self.renamed_answer(h, names) for h in pending)
        return names, (self._minds.number(mind), sent, pending)

    def _family(self, mind: int) -> list[int]:
        live = self._minds.minds[mind]
        self._counted[live.sent] = live.sent, live.mistakes
        return list(map(self._task.masks.__getitem__, live.mistakes))

    def _marks(self, mind: int, sent: int, pending: tuple[int, ...]) -> list[int]:
        last = self._minds.minds[mind].last
        return [sent, *(self._task.masks[h] for h in (*pending, last) if h is not None)]

    @cached_property
    def _by_errors(self) -> dict[int, int]:
        return {mask: h for h, mask in reversed(list(enumerate(self._task.masks)))}

    @cached_property
    def _class_twins(self) -> Blocks:
        return twin_blocks(self._task.masks, (), self._all)


def _in_order_of_roles(family: list[int], marks: list[int], m: int) -> list[int]:
    """The examples in an order on which like sides mostly agree. Any order would be sound."""
    rows = sorted(family, key=int.bit_count)
    sizes = [[errors.bit_count() for errors in rows if errors >> e & 1] for e in range(m)]
    rows.sort(key=lambda errors: sorted([sizes[e] for e in members(errors)]))
    return sorted(range(m), key=lambda e: (sizes[e], [row >> e & 1 for row in (*marks, *rows)]))
