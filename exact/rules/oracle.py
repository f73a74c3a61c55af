"""The exact law of a teacher's replies, found by driving its own `respond`."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from functools import partial
from math import lcm
from typing import Any, NamedTuple

from teachcert.exact.rules.branching import Branching
from teachcert.exact.rules.draws import MAX_OUTCOMES, Groups
from teachcert.exact.rules.lending import Change, Entries, Lender
from teachcert.reference import Again, Send
from teachcert.reference.errors import LimitReached
from teachcert.reference.protocol import Reply
from teachcert.reference.replies import batch_size, checked_reply, takes_batches
from teachcert.reference.runs import FigureItems, ReplyKind, Toss, figures_of, kind_of
from teachcert.reference.task import mask_of
from teachcert.usercode.evidence.history import calls_apart, first_state
from teachcert.usercode.evidence.subject import Subject, Way

MAX_LENT = 256
"""On more examples, a table of all their entries would cost more than it saves."""
NO_CHANGE = Change((), ())

Errors = tuple[tuple[int, ...], ...]
"""The error set of the hypothesis offered, or those of a batch."""


class State:
    """A teacher in one state, or the skeleton of many. It is equal only to itself."""

    __slots__ = ("batch_size", "has_table", "key", "teacher")

    def __init__(self, teacher: Any, key: Hashable, has_table: bool = False) -> None:
        self.teacher, self.key, self.has_table = teacher, key, has_table
        self.batch_size = batch_size(teacher)


class Prompt(NamedTuple):
    state: State
    errors: Errors
    entries: tuple[tuple[int, tuple[int, ...]], ...] = ()
    """What is lent: each of the errors, with its row of the table."""
    twins: Groups = ()


class Branch(NamedTuple):
    reply: ReplyKind
    examples: int
    """A bit set."""
    then: State | None
    change: Change
    figures: FigureItems
    tosses: tuple[Toss, ...]


class ReplyLaw(NamedTuple):
    """Branch i has a positive probability, from weights[i] / total to most[i] / total."""

    branches: Sequence[Branch]
    total: int
    weights: Sequence[int]
    most: Sequence[int]
    """The very same object as `weights`, unless a coin was irrational."""


class Oracle:
    """Answers for one teacher on m examples. Unless it `lends`, it keeps whole states."""

    def __init__(self, subject: Subject, m: int, lends: bool, closely: bool = False) -> None:
        self.subject, self.m, self.lends, self.closely = subject, m, lends, closely
        self.laws: dict[Prompt, ReplyLaw] = {}
        self._lender = Lender(subject) if lends else None
        self._states: dict[Hashable, State] = {}
        self._shared: dict[Any, Any] = {}
        self._unchecked = subject.is_made_by_us
        self.start, self.opening = self.state(first_state(subject, m))

    @staticmethod
    def of(subject: Subject, m: int, asker: str, *, whole: bool = False) -> "Oracle":
        """The one that keeps this asker's answers, from one class to the next.

        Only the explorer's are not closely watched, since no proof rests on them unconfirmed.
        """
        lends = not whole and subject.way is Way.LOCAL and m <= MAX_LENT
        if (asker, lends) not in subject.found:
            subject.found[asker, lends] = Oracle(subject, m, lends, closely=asker != "explorer")
        oracle: Oracle = subject.found[asker, lends]
        return oracle

    def state(self, teacher: Any) -> tuple[State, Change]:
        """The one value that stands for all teachers in this state, and what is in its table."""
        if not self.subject.by_value:
            return State(teacher, None), NO_CHANGE
        key, change = self._split(teacher)
        if key not in self._states:
            skeleton = self._lender.skeleton(teacher) if self._lender else teacher
            self._states[key] = State(skeleton, self._split(skeleton), skeleton is not teacher)
            self.require_unchanged(self._states[key])
        return self._states[key], self._shared.setdefault(change, change)

    def likeness(self, state: State | None) -> Hashable:
        """Equal for states that differ at most in how their sets iterate."""
        return state and self.subject.key(state.teacher, self.subject.reader(ordered=False))

    def law(self, question: Prompt, poll: Callable[[], None]) -> ReplyLaw:
        if question not in self.laws:
            self.laws[question] = self.ask(question, poll)
        return self.laws[question]

    def ask(self, question: Prompt, poll: Callable[[], None]) -> ReplyLaw:
        """Run the teacher's code, once for each way that chance can answer."""
        state, errors, entries, twins = question
        chance = Branching(partial(calls_apart, errors), twins)
        branches, chances = [], []
        for least, most, total, reply, tosses in chance.branches(
            partial(self._reply, state, errors, dict(entries), chance)
        ):
            then, change = None, NO_CHANGE
            if isinstance(reply, Send | Again):
                then, change = self.state(reply.then)
            examples = mask_of(map(int, reply.examples)) if isinstance(reply, Send) else 0
            branches.append(
                Branch(kind_of(reply), examples, then, change, self._figures(reply), tosses)
            )
            chances.append((least, most, total))
            if not len(branches) % 64:
                poll()
                if len(branches) > MAX_OUTCOMES:
                    raise LimitReached(f"one reply has more than {MAX_OUTCOMES:,} outcomes")
        total = lcm(*{own for _, _, own in chances})
        weights, upper = ([c[end] * (total // c[2]) for c in chances] for end in (0, 1))
        return ReplyLaw(branches, total, weights, weights if upper == weights else upper)

    def _reply(self, state: State, errors: Errors, entries: Entries, chance: Branching) -> Reply:
        teacher, offer = state.teacher, tuple(map(frozenset, errors))
        if self._lender:
            self._lender.entries = entries
        try:
            if self._unchecked:  # our teachers' replies need no checking
                reply: Reply = (
                    teacher.respond_to_batch(offer, chance)
                    if takes_batches(teacher)
                    else teacher.respond(offer[0], chance)
                )
                return reply
            with self.subject.closely() if self.closely else nullcontext():
                return checked_reply(teacher, offer, chance, self.m)
        finally:  # what it raised may come of a memory, too
            if self._lender:
                self._lender.entries = {}
            self.require_unchanged(state)

    def require_unchanged(self, state: State) -> None:
        if not self.subject.is_ours:
            self.subject.require_unchanged()
            if state.key is not None and self._split(state.teacher) != state.key:
                self.subject.fall_back(Way.HISTORY, "it changes its own state in place")

    def _split(self, teacher: Any) -> tuple[Hashable, Change]:
        if self._lender:
            return self._lender.split(teacher)
        return self.subject.key(teacher), NO_CHANGE

    def _figures(self, reply: Reply) -> FigureItems:
        amounts = reply.figures.items()
        key = frozenset([(name, int(a.numerator), int(a.denominator)) for name, a in amounts])
        if key not in self._shared:
            self._shared[key] = _Figures(figures_of(reply))
        figures: FigureItems = self._shared[key]
        return figures


class _Figures(tuple[Any, ...]):
    """Hashed once, since a Fraction's hash is slow."""

    def __hash__(self) -> int:
        if "hash" not in vars(self):
            self.hash = tuple.__hash__(self)
        return self.hash
