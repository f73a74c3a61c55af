"""A procedure as a value. A state is a key, and a way to get back there by replay."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from teachcert.reference.errors import LimitReached
from teachcert.reference.protocol import Again, Chance, Reply, Send
from teachcert.reference.runs import Step
from teachcert.usercode.evidence.history import Script, Tape, not_repeatable, reply_text, step_text
from teachcert.usercode.evidence.plain import Key
from teachcert.usercode.evidence.subject import Subject, Way
from teachcert.usercode.frames.pausing import PausingLoop
from teachcert.usercode.frames.stack import Stack

MAX_WAITING = 2048
"""So many runs are left suspended, since taking one up costs less than a replay."""


class Arrival(NamedTuple):
    """The step that first led to a state."""

    before: "State"
    errors: list[int]
    calls: Sequence[tuple[Hashable, Any]]
    pause_at: int | None
    reply: Step


@dataclass(eq=False, repr=False)
class State:
    """There is one for each key, so it is equal only to itself."""

    space: "Space"
    arrival: Arrival | None = None
    after: dict[Hashable, "State"] = field(default_factory=dict)
    """By the errors and the answers of chance."""

    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        return self.space.respond(self, wrong, chance)


class _Run:
    """Its loop is unwound once this is dropped."""

    loop: PausingLoop


class Space:
    """The states of one procedure that have been found so far."""

    def __init__(self, subject: Subject) -> None:
        reader = subject.reader()
        self.start = State(self)
        self._subject, self._states = subject, dict[Key, State]()
        self._stack = Stack(subject.first.function, reader.watched, reader.by_identity)
        self._waiting: OrderedDict[State, list[_Run]] = OrderedDict()
        self._count = 0

    def respond(self, state: State, wrong: frozenset[int], chance: Chance) -> Reply:
        run, tape, errors = self._run_at(state), Tape(chance), sorted(wrong)
        loop, paused = run.loop, bool(state.arrival and state.arrival.pause_at)
        try:
            reply = loop.step(wrong, tape, paused)
        except LimitReached as reached:
            if loop.doubt:
                reached.args = (f"{reached}. Its draws cannot merge, as it holds {loop.doubt}",)
            raise
        if not isinstance(reply, Send | Again):
            return reply
        if loop.key is None:
            self._subject.fall_back(Way.HISTORY, f"its state holds {loop.doubt}")
        if (then := self._states.get(loop.key)) is None:
            pause_at = loop.draws if isinstance(reply, Again) else None
            arrival = Arrival(state, errors, tape.calls, pause_at, Step.of((), reply, ()))
            then = self._states[loop.key] = State(self, arrival)
        if state.after.setdefault((wrong, str([a for _, a in tape.calls])), then) is not then:
            self._subject.fall_back(
                Way.HISTORY, "its variables differ when a run is played again, as np.empty's do"
            )
        self._leave(run, then)
        reply.then = then
        return reply

    def _run_at(self, state: State) -> _Run:
        way = []
        while state.arrival and state not in self._waiting:
            way.append(state.arrival)
            state = state.arrival.before
        if state.arrival:
            run = self._take(state)
        else:
            run = _Run()
            run.loop = PausingLoop(self._subject.first, self._stack, owner=run)
        for _, errors, calls, pause_at, first in reversed(way):
            script = Script(calls, [errors])
            second = Step.of((), run.loop.replay(frozenset(errors), script, pause_at), ())
            if second != first or script.used != len(calls):
                raise not_repeatable(
                    "teacher", step_text([errors]), *map(reply_text, (first, second))
                )
        return run

    def _leave(self, run: _Run, state: State) -> None:
        self._waiting.setdefault(state, []).append(run)
        self._count += 1
        if self._count > MAX_WAITING:
            self._take(next(iter(self._waiting)))

    def _take(self, state: State) -> _Run:
        run = self._waiting[state].pop()
        self._count -= 1
        if not self._waiting[state]:
            del self._waiting[state]
        return run


def start(subject: Subject) -> State:
    """The first state of the subject's procedure."""
    if Space not in subject.found:
        subject.found[Space] = Space(subject)
    first: State = subject.found[Space].start
    return first
