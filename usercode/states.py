"""A teacher's states, told apart on the evidence, and one run of its `respond` from any of them.

The kernel and the explorer share this, and each decides for itself which runs to ask for.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, NoReturn

from teachcert.reference import Again, Send
from teachcert.reference.errors import Blame
from teachcert.reference.protocol import Reply
from teachcert.reference.replies import batch_size, check_teacher, checked_reply, takes_batches
from teachcert.reference.runs import FigureItems, ReplyKind, Step, Toss, figures_of, kind_of
from teachcert.usercode.answering import (
    Answering,
    Call,
    Extend,
    Script,
    calls_apart,
    not_repeatable,
    step_text,
    transcript,
)
from teachcert.usercode.evidence.history import first_state, reply_text
from teachcert.usercode.evidence.subject import Subject, Way
from teachcert.usercode.lending import Change, Lender, Row

REPEATED_RUNS = 300
FEW_RUNS = 50
MAX_RECORDED_ERRORS = 4096

Errors = tuple[tuple[int, ...], ...]
"""The error set of the hypothesis offered, or those of a batch."""


class State:
    """A teacher in one state, or the skeleton of many. It is equal only to itself."""

    __slots__ = ("batch_size", "has_table", "key", "teacher")

    def __init__(self, teacher: Any, key: Any, has_table: bool = False) -> None:
        self.teacher, self.key, self.has_table = teacher, key, has_table
        self.batch_size = batch_size(teacher)


class Outcome(NamedTuple):
    """What came of one run of `respond`."""

    reply: ReplyKind
    examples: frozenset[int]
    then: State | None
    change: Change
    figures: FigureItems
    calls: Script
    tosses: tuple[Toss, ...]

    @property
    def answers(self) -> tuple[Any, ...]:
        return tuple([answer for _, answer in self.calls])

    def step(self, offered: tuple[int, ...]) -> Step:
        return Step(offered, self.reply, tuple(sorted(self.examples)), self.figures, self.tosses)


class States:
    """Of one teacher on m examples. If it is `local`, its `Weights` are kept in a table outside
    its states, and every reply is seen to touch no example but the errors offered."""

    def __init__(self, subject: Subject, m: int, local: bool) -> None:
        self.subject, self.m, self.local = subject, m, local
        self.found: dict[Hashable, Any] = {}
        """For the laws that others have worked out, which serve from one class to the next."""
        self._lender = Lender(subject) if local else None
        self._states: dict[Hashable, State] = {}
        self._figures: dict[Hashable, FigureItems] = {}
        self._runs: dict[tuple[Any, ...], Outcome] = {}
        self._repeated = 0
        self.start, self.opening = self.state(first_state(subject, m))

    @staticmethod
    def of(subject: Subject, m: int, *, whole: bool = False) -> "States":
        local = not whole and subject.way is Way.LOCAL
        if (States, local) not in subject.found:
            subject.found[States, local] = States(subject, m, local)
        states: States = subject.found[States, local]
        return states

    def state(self, teacher: Any, history: Hashable = None) -> tuple[State, Change]:
        """The one value that stands for all teachers in this state, and what is in its table."""
        if not self.subject.by_value:
            return self._states.setdefault(history, State(teacher, None)), Change()
        key, change = self._split(teacher)
        if key not in self._states:
            skeleton = self._lender.skeleton(teacher) if self._lender else teacher
            self._states[key] = State(skeleton, self._split(skeleton), skeleton is not teacher)
            self._require_unchanged(self._states[key])
        return self._states[key], change

    def run(
        self,
        state: State,
        errors: Errors,
        rows: Mapping[int, Row],
        script: Script,
        extend: Extend,
        branch: int = 1,
    ) -> Outcome:
        """If the teacher is local, `rows` has the row of each of the errors."""
        chance = Answering(script, extend, errors, branch)
        reply = self._reply(state, errors, rows, chance)
        calls, tosses = transcript(chance)
        asked = None
        if not self.subject.is_ours:
            asked = state, errors, tuple(rows.values()), tuple([answer for _, answer in calls])
        then, change = None, Change()
        if isinstance(reply, Send | Again):
            then, change = self.state(reply.then, asked)
        examples = frozenset(map(int, reply.examples) if isinstance(reply, Send) else ())
        if self.local and not all(rows.keys() >= e for e in (examples, *map(dict.keys, change[1]))):
            self.subject.fall_back(Way.VALUE)
        figures = self._shared(reply)
        outcome = Outcome(kind_of(reply), examples, then, change, figures, calls, tosses)
        if asked and len(rows) <= MAX_RECORDED_ERRORS:
            _require_same(errors, self._runs.setdefault(asked, outcome), outcome)
        return outcome

    def repeat(self, poll: Callable[[], None], *, everything: bool = False) -> None:
        """Run again, in another order, some of what was run since the last time."""
        new = list(islice(self._runs.items(), 0 if everything else self._repeated, None))
        stride = 1 if everything else 1 + len(new) // REPEATED_RUNS
        times = 4 if len(new) == len(self._runs) < FEW_RUNS else 1  # for a rare difference
        for (state, errors, rows, _), outcome in new[::-stride] * times:
            poll()

            def beyond(call: Call, *_: object, errors: Errors = errors) -> NoReturn:
                calls_apart(errors, None, call)

            lent = dict(zip(sorted(set().union(*errors)), rows, strict=False))
            self.run(state, errors, lent, outcome.calls, beyond)
        self._repeated = len(self._runs)

    def renamed(self, state: State, new: Sequence[int]) -> State:
        """The teacher's own renaming of a whole state."""
        with self.subject.closely(), Blame("the teacher's `renamed` raised"):
            renamed = state.teacher.renamed(tuple(new))
        check_teacher(renamed)
        self._require_unchanged(state)
        return self.state(renamed)[0]

    def likeness(self, state: State | None) -> Hashable:
        """Equal for states that differ at most in how their sets iterate."""
        return state and self.subject.key(state.teacher, self.subject.reader(ordered=False))

    def _reply(self, state: State, errors: Errors, rows: Mapping[int, Row], chance: Any) -> Reply:
        teacher, offer = state.teacher, tuple(map(frozenset, errors))
        if self._lender:
            self._lender.entries = rows
        try:
            if self.subject.is_made_by_us:  # our teachers' replies need no checking
                reply: Reply = (
                    teacher.respond_to_batch(offer, chance)
                    if takes_batches(teacher)
                    else teacher.respond(offer[0], chance)
                )
                return reply
            with self.subject.closely():
                return checked_reply(teacher, offer, chance, self.m)
        finally:  # what it raised may come of a memory, too
            if self._lender:
                self._lender.entries = {}
            self._require_unchanged(state)

    def _require_unchanged(self, state: State) -> None:
        if not self.subject.is_ours:
            self.subject.require_unchanged()
            if state.key is not None and self._split(state.teacher) != state.key:
                self.subject.fall_back(Way.HISTORY, "it changes its own state in place")

    def _split(self, teacher: Any) -> tuple[Hashable, Change]:
        if self._lender:
            return self._lender.split(teacher)
        return self.subject.key(teacher), Change()

    def _shared(self, reply: Reply) -> FigureItems:
        amounts = reply.figures.items()
        key = frozenset([(name, int(a.numerator), int(a.denominator)) for name, a in amounts])
        if key not in self._figures:
            self._figures[key] = _Figures(figures_of(reply))
        return self._figures[key]


def declares_symmetry(teacher: object) -> bool:
    """Whether it has `renamed`. A subclass does not inherit that claim about other code."""
    owners = [kind for kind in type(teacher).__mro__ if "renamed" in vars(kind)]
    ours = type(teacher).__module__.startswith("teachcert.reference.")
    return bool(owners) and (ours or owners[0] is type(teacher))


def _require_same(errors: Errors, first: Outcome, second: Outcome) -> None:
    """All but the tosses, whose items need not compare equal."""
    if first[:-1] != second[:-1]:
        for (call, _), (other, _) in zip(first.calls, second.calls, strict=True):
            if call != other:
                calls_apart(errors, call, other)
        one, two = (reply_text(outcome.step(())) for outcome in (first, second))
        if one == two:
            one, two = f"{one}, and went on in one state", f"{two}, and went on in another state"
        raise not_repeatable("teacher", step_text(errors), one, two)


class _Figures(tuple[Any, ...]):
    """Hashed once, since a Fraction's hash is slow."""

    def __hash__(self) -> int:
        if "hash" not in vars(self):
            self.hash = tuple.__hash__(self)
        return self.hash
