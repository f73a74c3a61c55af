"""The exact law of a teacher's replies, found by driving its own `respond`."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from math import lcm
from typing import Any, NamedTuple

from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.branching import NOT_REPEATABLE, Branching
from teachcert.exact.explorer.draws import MAX_OUTCOMES, Groups
from teachcert.exact.explorer.purity import (
    StateTable,
    global_generators_untouched,
    is_reference,
    repeating,
)
from teachcert.reference import Again, Send, TeacherError
from teachcert.reference.protocol import AnyTeacher, Reply
from teachcert.reference.replies import check_teacher, checked_reply, takes_batches
from teachcert.reference.runs import FigureItems, ReplyKind, Toss, figures_of, kind_of
from teachcert.reference.task import mask_of

REPEATED_BRANCHES = 20_000
"""About how many branches are run again after an exploration, to see that they repeat."""
OPENING_QUESTIONS = 16

State = Hashable
"""A teacher in one state: one of ours as it is, a user's inside a `Held`."""

Offer = tuple[tuple[int, ...], ...]
"""The error set of the hypothesis offered, or those of a batch."""


class Branch(NamedTuple):
    weight: int
    reply: ReplyKind
    examples: int
    """A bit set."""
    then: State | None
    figures: int
    """A position in `Oracle.figures`."""
    tosses: tuple[Toss, ...]


class ReplyLaw(NamedTuple):
    branches: list[Branch]
    total: int


class Oracle:
    """Answers for one teacher on m examples. Share one between classes to reuse its answers."""

    def __init__(self, teacher: AnyTeacher, m: int, *, trusted: bool = False) -> None:
        check_teacher(teacher)
        self.m = m
        self.trusted = trusted or is_reference(teacher)
        self.figures: list[FigureItems] = []
        self._figure_numbers: dict[Hashable, int] = {}
        self._table = StateTable()
        self._laws: dict[tuple[State, Offer], ReplyLaw] = {}
        self._repeated = 0
        self.start = self.state(teacher)

    @staticmethod
    def starting(start: Callable[[], AnyTeacher], m: int) -> "Oracle":
        """The oracle of the teacher that `start` makes, which must be the same one each time."""
        oracle = Oracle(start(), m)
        if not oracle.trusted:
            with repeating(oracle._table.kinds):
                if oracle.state(start()) != oracle.start:
                    raise TeacherError(NOT_REPEATABLE)
        return oracle

    def state(self, teacher: Any) -> State:
        """The one value that stands for all teachers in this state."""
        return teacher if self.trusted else self._table.hold(teacher)

    def teacher(self, state: Any) -> Any:
        """A teacher in that state."""
        return state if self.trusted else state.teacher

    def law(
        self, state: State, offer: Offer, poll: Callable[[], None], twins: Groups = ()
    ) -> ReplyLaw:
        """Every reply to `offer`. Only our own teachers' outcomes are lumped by `twins`.

        A user's teacher may be symmetric and yet draw positions rather than examples.
        """
        if twins and self.trusted:
            return self._ask(state, offer, poll, twins)
        if (state, offer) not in self._laws:
            self._laws[state, offer] = self._ask(state, offer, poll)
        return self._laws[state, offer]

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Refuse a user's teacher if it draws from a global generator during the block.

        What it does to its own globals is undone afterwards, so that no later check starts there.
        """
        if self.trusted:
            yield
            return
        with self._table.undoing(), global_generators_untouched():
            yield

    def require_repeatable(self, poll: Callable[[], None]) -> None:
        """Ask a user's teacher again, in another order, what it was asked since the last time.

        This belongs inside `watched`.
        """
        if self.trusted or self._repeated == len(self._laws):
            return
        asked = list(self._laws)
        new = asked[self._repeated :]
        stride = 1 + sum(len(self._laws[key].branches) for key in new) // REPEATED_BRANCHES
        keys = new[::-stride] + asked[:3]

        def repeats(key: tuple[State, Offer]) -> bool:
            return _told(self._ask(*key, poll)) == _told(self._laws[key])

        same = all(map(repeats, keys))  # this refills a cache that was emptied meanwhile
        with repeating(self._table.kinds):
            # A teacher with few questions is asked each several times, for a rare difference.
            if not (all(map(repeats, keys * (4 if len(asked) < 50 else 1))) and same):
                raise TeacherError(NOT_REPEATABLE)
        # With caches emptied, each of a few questions has its turn to come first.
        few = list(dict.fromkeys(asked[:OPENING_QUESTIONS] + keys[:: 1 + len(keys) // 8]))
        turns = 1 + REPEATED_BRANCHES // sum(len(self._laws[key].branches) for key in few)
        orders = [keys, *(few[i:] + few[:i] for i in range(min(turns, len(few))))]
        self._table.require_only_caches(map(repeats, order) for order in orders)
        self._repeated = len(asked)

    def _ask(
        self, state: Any, offer: Offer, poll: Callable[[], None], twins: Groups = ()
    ) -> ReplyLaw:
        self._table.note_globals()
        chance = Branching(twins, suspicious=not self.trusted)
        teacher, wrong = self.teacher(state), [frozenset(errors) for errors in offer]
        respond: Callable[[], Reply]
        if self.trusted and not takes_batches(teacher):
            respond = partial(teacher.respond, wrong[0], chance)
        else:
            respond = partial(checked_reply, teacher, wrong, chance, self.m)
        branches, totals = [], []
        figures, number = None, 0
        for weight, total, reply, tosses in chance.branches(respond):
            if reply.figures != figures:
                figures, number = dict(reply.figures), self._number(reply)
            if type(reply) is Send and self.trusted:
                branch = Branch(
                    weight, "send", _mask_of(reply.examples), reply.then, number, tosses
                )
            elif isinstance(reply, Send):
                examples = mask_of(map(int, reply.examples))
                branch = Branch(weight, "send", examples, self.state(reply.then), number, tosses)
            else:
                then = self.state(reply.then) if isinstance(reply, Again) else None
                branch = Branch(weight, kind_of(reply), 0, then, number, tosses)
            branches.append(branch)
            totals.append(total)
            if not len(branches) % 64:
                poll()
                if len(branches) > MAX_OUTCOMES:
                    raise LimitReached(f"one reply has more than {MAX_OUTCOMES:,} outcomes")
        if not self.trusted:
            state.require_unchanged()
        return _over_one_total(branches, totals)

    def _number(self, reply: Reply) -> int:
        key = frozenset(reply.figures.items())
        number = self._figure_numbers.get(key)
        if number is None:
            self.figures.append(figures_of(reply))
            number = self._figure_numbers[key] = len(self.figures) - 1
        return number


_mask_of = lru_cache(maxsize=1 << 14)(mask_of)


def _over_one_total(branches: list[Branch], totals: list[int]) -> ReplyLaw:
    if totals.count(totals[0]) == len(totals):
        return ReplyLaw(branches, totals[0])
    total = lcm(*set(totals))
    pairs = zip(branches, totals, strict=True)
    return ReplyLaw([b._replace(weight=b.weight * (total // own)) for b, own in pairs], total)


def _told(law: ReplyLaw) -> object:
    """A law without its tosses, whose items need not compare equal."""
    return law.total, [branch[:-1] for branch in law.branches]
