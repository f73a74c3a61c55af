"""The game: at a position the learner answers, chance falls, and the teacher replies.

Two positions are one if their descriptions are equal. A description forgets each example that no
hypothesis still in play gets wrong, if the teacher touches only the errors offered: such an example
can never be read or sent again.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Any, NamedTuple

from gmpy2 import mpq

from teachcert.exact.kernel.chance import law_of
from teachcert.exact.terms.events import EXHAUSTED, Event, numbers_of
from teachcert.exact.terms.game import Game
from teachcert.exact.terms.proof import Branch, Label, Names, Position
from teachcert.reference.answers import no_batches
from teachcert.usercode.minds import Minds
from teachcert.usercode.states import Outcome


class Offer(NamedTuple):
    probability: Any
    offered: tuple[int, ...]
    mind: int
    variant: int = 0


Answer = list[Offer]
"""What the learner can decide on: one offer, or a lottery. It is empty if no hypothesis is left."""


class Rules:
    def __init__(self, game: Game, minds: Minds, poll: Callable[[], None]) -> None:
        self.task, self.model, self.states, self.minds = game.task, game.model, game.states, minds
        self._forgets, self._conditional, self._poll = game.forgets, game.conditional, poll
        self._positions: dict[Hashable, Position] = {}
        self._in_play, self._family = cache(self._errors_of), cache(self._error_sets_of)
        opening = self.states.opening
        table = {e: opening.applied((), e) for written in opening.writes for e in written}
        self.start = self._position(self.states.start, table, 0, frozenset(), ())

    def answers(self, position: Position) -> Iterator[Answer]:
        if position.pending:
            yield [Offer(1, position.pending, position.mind)]
            return
        listed, size = self.minds.answers(position.mind), position.state.batch_size
        minds_after: dict[int, dict[int, int]] = {}
        if not listed:
            yield []
        elif size == 1:
            for answer in listed:
                yield [
                    Offer(mpq(p), (h,), mind, minds.setdefault(mind, len(minds)))
                    for p, h, mind in answer
                    for minds in [minds_after.setdefault(h, {})]
                ]
        else:  # any multiset of its answers, or independent draws from its one lottery
            entries = sorted((e for a in listed for e in a), key=lambda e: self.task.errors[e[1]])
            is_lottery = len(entries) > len(listed)
            if any(e.mind != position.mind for e in entries) or (is_lottery and len(listed) > 1):
                raise no_batches(self.model, size)
            lottery = []
            for batch in combinations_with_replacement(range(len(entries)), size):
                self._poll()
                offer = Offer(1, tuple(entries[i].hypothesis for i in batch), position.mind)
                if is_lottery:
                    orders = factorial(size) // prod(map(factorial, Counter(batch).values()))
                    p = orders * prod(mpq(entries[i].probability) for i in batch)
                    lottery.append(offer._replace(probability=p))
                else:
                    yield [offer]
            if is_lottery:
                yield lottery

    def branches(self, at: Position, answer: Answer, most: float) -> list[Branch]:
        """All that can come of an answer. `most` limits the branches of each reply."""
        if not answer:
            return [Branch(1, 1, Label((), 0, ()), frozenset(), EXHAUSTED, None)]
        branches = []
        for p, offered, mind, variant in answer:
            errors = tuple(self.task.errors[h] for h in offered)
            wrong = set().union(*errors)
            rows = {e: at.table.get(e, ()) for e in sorted(wrong)} if self.states.local else {}
            errors_sent = max(len(at.sent.intersection(one)) for one in errors)
            asked = not at.pending
            last = self._last(at.mind) if asked else None
            numbers = numbers_of(self.task, offered, errors_sent, last)
            for low, high, outcome in law_of(self.states, at.state, errors, rows, self._poll, most):
                sent = outcome.examples
                new, corrects = len(sent - at.sent), not wrong.isdisjoint(sent)
                event = Event(numbers, asked, outcome.reply, new, corrects, outcome.figures)
                label = Label(offered, variant, outcome.answers)
                then = self._after(at, offered, mind, outcome)
                branches.append(Branch(p * low, p * high, label, sent, event, then))
        return branches

    def description(self, position: Position, names: Names) -> Hashable:
        """With each example renamed. For a symmetric game, equal ones have the same future."""
        new = names or range(self.task.m)

        def renamed(examples: Iterable[int]) -> frozenset[int]:
            return frozenset(new[e] for e in examples)

        state: Hashable = position.state
        if self._conditional:
            state = self.states.likeness(self.states.renamed(position.state, new))
        live, last = self._live(position.mind), self._last(position.mind)
        return (
            state,
            frozenset((new[e], row) for e, row in position.table.items()),
            self._family(live, new),
            renamed(position.sent & self._in_play(live) if self._forgets else position.sent),
            None if last is None else renamed(self.task.errors[last]),
            tuple(renamed(self.task.errors[h]) for h in position.pending),
        )

    def _after(
        self, at: Position, offered: tuple[int, ...], mind: int, outcome: Outcome
    ) -> Position | None:
        if outcome.then is None:
            return None
        self._poll()
        change = outcome.change
        touched = set(at.table).union(*change.writes)
        table = {e: change.applied(at.table.get(e, ()), e) for e in touched}
        if self.model.hears_steps:
            mind = self.minds.heard(mind, outcome.step(offered))
        if outcome.reply == "again":
            return self._position(outcome.then, table, mind, at.sent, offered)
        mind = self.minds.told(mind, outcome.examples)
        return self._position(outcome.then, table, mind, at.sent | outcome.examples, ())

    def _position(
        self, state: Any, table: Any, mind: int, sent: frozenset[int], pending: tuple[int, ...]
    ) -> Position:
        learner: Hashable = mind, sent
        if self._forgets:
            in_play = self._in_play(live := self._live(mind))
            table = {e: row for e, row in table.items() if e in in_play}
            learner = live, self._last(mind), sent & in_play
        table = {e: row for e, row in table.items() if row}
        by_errors = self.model.narrows and not self.model.sees_labels
        in_hand = tuple(self.task.errors[h] for h in pending) if by_errors else pending
        key = state, frozenset(table.items()), learner, in_hand
        return self._positions.setdefault(key, Position(state, table, mind, sent, pending))

    def _live(self, mind: int) -> tuple[int, ...]:
        """The hypotheses that a narrowing learner can still offer, now or later."""
        return tuple(self.minds.values[mind].mistakes)

    def _last(self, mind: int) -> int | None:
        return self.minds.values[mind].last if self.model.remembers_answers else None

    def _errors_of(self, live: tuple[int, ...]) -> frozenset[int]:
        return frozenset().union(*(self.task.errors[h] for h in live))

    def _error_sets_of(self, live: tuple[int, ...], new: Any) -> frozenset[int]:
        return frozenset(sum(1 << new[e] for e in self.task.errors[h]) for h in live)
