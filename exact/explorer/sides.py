"""The learner's side of a position, and the reduction by forgetting.

While the teacher touches only the errors offered, an example that no hypothesis still in play gets
wrong can never be read or sent again. So it counts as sent, and its entries are dropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from teachcert.exact.explorer.cells import Cells
from teachcert.exact.explorer.draws import Groups
from teachcert.exact.explorer.symmetry import (
    in_order_of_roles,
    inverse,
    orbits_of,
    renamed_mask,
    sorting,
)
from teachcert.exact.terms.game import Game
from teachcert.reference.task import mask_of, members

MAX_MATCHED = 32
"""Sides with more hypotheses in play are matched only by the orbits of the whole class."""


class Key(NamedTuple):
    mind: int | None
    """For a narrowing model, its last answer if it remembers that. For any other, its number."""
    sent: int
    """A bit set of cells."""
    pending: tuple[int, ...] = ()
    """The answer in hand, after an `Again`."""


@dataclass(eq=False)
class Side:
    key: Key
    live: int
    """The hypotheses still in play, as a bit set."""
    in_play: int
    """The cells that can still matter."""
    orbits: Groups = ()
    lumps_orbits: bool = False
    """Whether the sets drawn here are lumped by orbits, which is then better than by blocks."""


class Route(NamedTuple):
    """To the side that stands for a key. Example e is called names[e] there."""

    side: Side
    names: Sequence[int]


def is_consistent(game: Game) -> bool:
    """Whether one example rules out every hypothesis that gets it wrong."""
    return game.model.narrows and (game.model.only_consistent or game.task.k == 0)


class Sides:
    def __init__(self, game: Game, cells: Cells) -> None:
        self._cells, self._narrows, self._k = cells, game.model.narrows, game.task.k
        self._forgets, self._symmetric = game.forgets, game.symmetric
        self._consistent, self._all = is_consistent(game), (1 << cells.count) - 1
        self.same = range(cells.count)
        self._routes: dict[Key, Route] = {}
        self._sides: dict[Key, Route] = {}
        self._shapes: dict[object, tuple[Side, list[int]]] = {}
        columns = cells.columns
        self.idle = cache(lambda live: mask_of(c for c, on in enumerate(columns) if not on & live))
        """The cells that none of some hypotheses gets wrong."""

    def route(self, key: Key) -> Route:
        if key not in self._routes:
            sent = key.sent | self.idle(self._live(key.sent)) if self._forgets else key.sent
            image, first = key._replace(sent=sent), self.same
            if self._symmetric and len(self._class_orbits) < len(self.same):
                image, first = self._by_class_orbits(image)
            if image not in self._sides:
                self._sides[image] = self._side(image)
            side, then = self._sides[image]
            names = first if then is self.same else [then[e] for e in first]
            self._routes[key] = Route(side, names)
        return self._routes[key]

    def renamed(self, hypothesis: int, names: Sequence[int]) -> int:
        """The first hypothesis whose errors are this one's, renamed."""
        errors = self._cells.masks[hypothesis]
        return self._by_errors[errors if names is self.same else renamed_mask(errors, names)]

    def _live(self, sent: int) -> int:
        masks = self._cells.masks
        if self._consistent:
            return (1 << len(masks)) - 1 & ~self._cells.wrong_on(members(sent))
        return mask_of(h for h, mask in enumerate(masks) if (mask & sent).bit_count() <= self._k)

    def _side(self, key: Key) -> Route:
        """An earlier side that this one is in other names, or else a new one."""
        live = self._live(key.sent) if self._narrows else 0
        side = Side(key, live, self._all & ~self.idle(live) if self._forgets else self._all)
        if self._symmetric:
            family, marks = [self._cells.masks[h] for h in members(live)], self._marks(key)
            if len(family) <= MAX_MATCHED:
                order = inverse(in_order_of_roles(family, marks, len(self.same)))
                sets = sorted([renamed_mask(errors, order) for errors in family])
                shape = *sets, len(key.pending), tuple([renamed_mask(m, order) for m in marks])
                there, back = self._shapes.setdefault(shape, (side, inverse(order)))
                if there is not side:
                    return Route(there, [back[name] for name in order])
            side.orbits = orbits_of(family, marks, side.in_play)
            has_orbits = any(len(group) > 1 for group in side.orbits)
            side.lumps_orbits = has_orbits and (len(family) > MAX_MATCHED or not self._consistent)
        return Route(side, self.same)

    def _by_class_orbits(self, key: Key) -> tuple[Key, Any]:
        """A renaming that maps the whole class onto itself, and the key in those names."""
        marks = self._marks(key)
        roles = [[mark >> e & 1 for mark in marks] for e in self.same]
        names = sorting(self._class_orbits, roles, len(self.same))
        last = None if key.mind is None else self.renamed(key.mind, names)
        pending = tuple(self.renamed(h, names) for h in key.pending)
        return Key(last, renamed_mask(key.sent, names), pending), names

    def _marks(self, key: Key) -> list[int]:
        answers = (h for h in (*key.pending, key.mind) if h is not None)
        return [key.sent, *(self._cells.masks[h] for h in answers)]

    @cached_property
    def _by_errors(self) -> dict[int, int]:
        return {mask: h for h, mask in reversed(list(enumerate(self._cells.masks)))}

    @cached_property
    def _class_orbits(self) -> Groups:
        return orbits_of(self._cells.masks, (), self._all)
