"""What the learner can decide on at a position. An action is one offer, or a lottery of offers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, pairwise
from math import comb, factorial, prod
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from teachcert.exact.explorer.arrays import Array, Column, Numbering, bit_rows, keys_of
from teachcert.exact.explorer.positions import Positions
from teachcert.exact.explorer.sides import Side
from teachcert.exact.terms.events import Offered, numbers_of
from teachcert.reference.answers import choices_of, no_batches
from teachcert.reference.errors import LimitReached
from teachcert.reference.models import Narrowing
from teachcert.reference.task import members

MAX_BATCHES = 1 << 20


class Offer(NamedTuple):
    share: Fraction | int
    """Its probability within its action."""
    offered: tuple[int, ...]
    """A hypothesis or a batch, or nothing if no hypothesis is left."""
    mind: int | None
    """As in a `Key`, after the offer."""
    side: Side


class Actions:
    def __init__(self, positions: Positions) -> None:
        self._positions, self._task = positions, positions.game.task
        self.offers: list[Offer] = []
        self.opens, self.share = Column(bool), Column(float)
        """Of each offer: whether it is its action's first, and its probability."""
        self.wrong = Column(np.uint16, positions.width)
        self.answers, self.lumps_orbits = Column(bool), Column(bool)
        self.facts = Column(np.int32, 3)
        """Numbers for what it offers, for its `openings`, and for the learner that it leaves."""
        self.openings: list[tuple[Offered | None, bool]] = []
        self.listed, self.menus = Column(np.int32), Column(np.intp, 2)
        """Each menu of offers is a range of that list."""
        self._menus, self._kind_of = Numbering(), Column(np.int32)
        self._kinds, self._shown, self._left = Numbering(), Numbering(), Numbering()
        self._openings: dict[Any, int] = {}
        self._untied: dict[Any, tuple[Array, Array]] = {}

    def menus_of(self, nodes: Array) -> Array:
        positions = self._positions
        whole, unseen = positions.game.conditional, positions.places[self._kind_of.size :]
        kinds = [(side, state if whole else state.batch_size) for state, side in unseen]
        self._kind_of.extend(self._kinds.of(kinds)[0])
        places, columns = positions.place[nodes], []
        if positions.symmetric and positions.width:
            tables, before = positions.table[nodes], positions.previous[places]
            columns = [np.packbits(tables == np.take_along_axis(tables, before, axis=1), axis=1)]
        menus, new = self._menus.of(keys_of(self._kind_of[places], *columns))
        for node in nodes[new].tolist():
            positions.budget.poll()
            state, side = positions.places[positions.place[node]]
            groups = positions.ties(node) if positions.symmetric else ()
            ties = tuple(pair for group in groups for pair in pairwise(group))
            offers = self._without_images(side, state.batch_size, ties)[0]
            self.menus.append((self.listed.size, len(offers)))
            self.listed.extend(offers)
        return menus

    def errors_of(self, offer: Offer) -> int:
        """As a bit set of cells."""
        return reduce(or_, map(self._positions.cells.masks.__getitem__, offer.offered), 0)

    def _without_images(self, side: Side, size: int, ties: Sequence[Any]) -> tuple[Array, Array]:
        """An answer with the later of two tied examples, and not the earlier, is an image."""
        if (key := (side, size, ties)) not in self._untied:
            if ties:
                offers, errors = self._without_images(side, size, ties[:-1])
                kept = errors >> ties[-1][0] & 1 >= errors >> ties[-1][1] & 1
                self._untied[key] = offers[kept], errors[kept]
            else:
                self._untied[key] = self._add(list(self._actions(side, size)))
        return self._untied[key]

    def _add(self, actions: list[list[Offer]]) -> tuple[Array, Array]:
        """The numbers of their offers, and the errors by which each may be left out."""
        positions, offers = self._positions, [offer for action in actions for offer in action]
        opens = [i == 0 for action in actions for i in range(len(action))]
        errors = list(map(self.errors_of, offers))
        numbers = np.arange(len(self.offers), len(self.offers) + len(offers))
        shown = self._shown.of([offer.offered for offer in offers])[0]
        left = self._left.of([(offer.mind, offer.side.key.sent) for offer in offers])[0]
        self.facts.extend(np.column_stack([shown, list(map(self._opening, offers)), left]))
        self.offers += offers
        self.opens.extend(opens)
        self.answers.extend([bool(offer.offered) for offer in offers])
        self.lumps_orbits.extend([offer.side.lumps_orbits for offer in offers])
        self.share.extend([float(offer.share) for offer in offers])
        width = positions.width
        self.wrong.extend(bit_rows(errors if width else [0] * len(offers), width))
        may_go = positions.symmetric and all(opens)
        return numbers, np.array(errors if may_go else [0] * len(offers), np.uint64)

    def _opening(self, offer: Offer) -> int:
        (mind, sent, pending), offered = offer.side.key, offer.offered
        masks, asked = self._positions.cells.masks, not pending
        last = mind if asked and self._positions.game.model.remembers_answers else None
        errors_sent = max([(masks[h] & sent).bit_count() for h in offered], default=0)
        if (key := (offered, errors_sent, last, asked)) not in self._openings:
            numbers = numbers_of(self._task, offered, errors_sent, last) if offered else None
            opening = numbers, asked and bool(offered)
            if opening not in self._openings:
                self._openings[opening] = len(self.openings)
                self.openings.append(opening)
            self._openings[key] = self._openings[opening]
        return self._openings[key]

    def _actions(self, side: Side, size: int) -> Iterator[list[Offer]]:
        mind, _, pending = side.key
        if pending or not (answers := self._answers(side)):
            yield [Offer(1, pending, mind, side)]
        elif size == 1:
            yield from ([Offer(p, (h,), then, side) for p, h, then in one] for one in answers)
        else:
            yield from self._batches(side, answers, size)

    def _answers(self, side: Side) -> Sequence[Sequence[tuple[Any, int, Any]]]:
        model, task, masks = self._positions.game.model, self._task, self._positions.cells.masks
        if not model.narrows:
            return self._positions.minds.answers(side.key.mind or 0)
        mistakes = {h: (masks[h] & side.key.sent).bit_count() for h in members(side.live)}
        mind = Narrowing(model, task, frozenset(), side.key.mind, (frozenset(), mistakes))  # type: ignore[arg-type]
        choices = choices_of(model, mind, task)
        if task.wrong_labels and not model.sees_labels:  # equal errors make equal answers
            choices = list({masks[c[0][0].hypothesis]: c for c in choices[::-1]}.values())
            choices.sort(key=lambda choice: choice[0][0].hypothesis)
        return [[(p, h, then.last) for (h, then), p in choice] for choice in choices]

    def _batches(self, side: Side, answers: Sequence[Any], size: int) -> Iterator[list[Offer]]:
        """Any multiset of its answers, or independent draws from its one lottery."""
        mind, errors = side.key.mind, self._task.errors
        every = sorted((entry for one in answers for entry in one), key=lambda e: errors[e[1]])
        is_lottery = len(every) > len(answers)
        if any(then != mind for _, _, then in every) or (is_lottery and len(answers) > 1):
            raise no_batches(self._positions.game.model, size)
        if len(every) > 1 and (size > 4096 or comb(len(every) + size - 1, size) > MAX_BATCHES):
            raise LimitReached(f"there are too many batches of {size:,} from {len(every):,}")
        offers = []
        for batch in combinations_with_replacement(range(len(every)), size):
            self._positions.budget.poll()
            share: Fraction | int = 1
            if is_lottery:
                counts = Counter(batch).items()
                top = prod([every[i][0].numerator ** n for i, n in counts]) * factorial(size)
                bottom = prod([every[i][0].denominator ** n * factorial(n) for i, n in counts])
                share = Fraction(top, bottom)
            offers.append(Offer(share, tuple([every[i][1] for i in batch]), mind, side))
        yield from [offers] if is_lottery else ([offer] for offer in offers)
