"""A procedure as a value. A state is a key, and the steps that first led to it."""

from collections import deque
from collections.abc import Container, Hashable
from types import FrameType
from typing import Any

from teachcert.reference.errors import LimitReached
from teachcert.reference.procedures.teacher import Procedure
from teachcert.reference.protocol import Again, Chance, Reply, Send
from teachcert.reference.runs import Step
from teachcert.usercode.answering import not_repeatable, step_text
from teachcert.usercode.draws.callers import Use
from teachcert.usercode.draws.equipment import stand_ins
from teachcert.usercode.draws.replay import CheckedLoop
from teachcert.usercode.evidence.history import Script, Tape, reply_text
from teachcert.usercode.evidence.plain import Key, NotPlain
from teachcert.usercode.evidence.subject import Subject, Way
from teachcert.usercode.frames.sending import is_only_sent
from teachcert.usercode.frames.stack import Stack, is_ours, users_frames

MANY_OUTCOMES = 32
"""A round that has had more pauses at each draw from then on, so that its branches can merge."""
MAX_WAITING = 2048
"""So many runs are left suspended, since taking one up costs less than a replay."""


class State:
    """There is one for each key, so it is equal only to itself."""

    def __init__(self, space: "_Space", key: Any = None, arrival: tuple[Any, ...] = ()) -> None:
        self._space, self._key, self._arrival = space, key, arrival
        self._after: dict[Hashable, State | None] = {}
        self._waiting: list[_Run] = []

    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        space, run, tape, then = self._space, self._run(), Tape(chance), None
        reply = run.loop.step(wrong, tape, self._after)
        if isinstance(reply, Send | Again):
            if run.loop.key is None:
                space.subject.fall_back(Way.HISTORY, f"its state holds {run.loop.doubt}")
            arrival = self, wrong, tape.calls, Step.of((), reply, ())
            # Rounding may part two runs on real values, so they must be alike on those too.
            known = self._after.get(run.loop.branch)
            key = run.loop.key, known._key[1] if known else run.loop.real_keys - {run.loop.key}
            then = reply.then = space.states.setdefault(key, State(space, key, arrival))
            then._waiting.append(run)
            space.recent.append(then)
            if len(space.recent) > MAX_WAITING:
                del space.recent.popleft()._waiting[:1]
        if self._after.setdefault(run.loop.branch, then) is not then:
            space.subject.fall_back(Way.HISTORY, "a variable differs between runs that are alike")
        return reply

    def _run(self) -> "_Run":
        """One that waits here, or is brought here from the nearest state at which one waits."""
        state, way = self, []
        while state._arrival and not state._waiting:
            state, *step = state._arrival
            way.append(step)
        run = state._waiting.pop() if state._waiting else _Run(self._space)
        for wrong, calls, first in reversed(way):
            second = Step.of((), run.loop.step(wrong, script := Script(calls, [wrong]), None), ())
            if second != first or script.used != len(calls):
                texts = step_text([wrong]), reply_text(first), reply_text(second)
                raise not_repeatable("teacher", *texts)
        return run


def start(subject: Subject) -> State:
    """The first state of the subject's procedure."""
    if State not in subject.found:
        subject.found[State] = State(_Space(subject))
    first: State = subject.found[State]
    return first


class _Space:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.stack = subject, Stack(subject.first.function, subject.reader())
        self.states, self.recent = dict[Key, State](), deque[State]()


class _Run:
    """Its loop is unwound once this is dropped."""

    def __init__(self, space: _Space) -> None:
        self.loop = _PausingLoop(space.subject.first, space.stack, owner=self)


class _PausingLoop(CheckedLoop):
    """Where it pauses, with `Again`, depends only on the state at which the step began, and on the
    answers of chance since. So a state has one law of replies, however it was reached."""

    key: Key = None
    real_keys: frozenset[Key] = frozenset()
    """The keys of the replays that confirmed this step."""
    doubt: str | None = None
    """What could not be read in this step."""
    branch: tuple[Any, ...] = ()
    """The errors of this step, and the answers of chance."""
    _confirmed: Container[Hashable] = ()

    def __init__(self, procedure: Procedure, stack: Stack, owner: object) -> None:
        super().__init__(lambda: procedure.body(stand_ins), owner)
        self._stack, self._round_outcomes = stack, 1
        self._method: FrameType | None = None

    def step(self, wrong: frozenset[int], chance: Chance, confirmed: Any) -> Reply:
        """`confirmed` has the branches that real values have confirmed. It is None in a replay."""
        self.replaying, self._confirmed = confirmed is None, confirmed or ()
        self.key, self.real_keys, self.doubt, self.branch = None, frozenset(), None, (wrong,)
        try:
            return self.resume(wrong, chance)
        except LimitReached as reached:
            if self.doubt:
                reached.args = (f"{reached}. Its draws cannot merge, as it holds {self.doubt}",)
            raise
        finally:
            self._confirmed = ()  # or the suspended loop would keep its own owner alive

    def confirm(self) -> None:
        if self.branch not in self._confirmed:
            super().confirm()

    def at_end_of_replay(self) -> None:
        if key := self.key:
            found = self._key(drawing=self._drawing)
            self.key, self.real_keys = found and key, self.real_keys | {found}

    def toss(self, method: str, *arguments: Any, outcomes: int = 1) -> Any:
        self._round_outcomes *= max(outcomes, 2)
        self.branch += (answer := super().toss(method, *arguments, outcomes=outcomes),)
        return answer

    def suspend(self, reply: Reply) -> None:
        if isinstance(reply, Send):
            self._read(drawing=False)
        self._round_outcomes = 1 if isinstance(reply, Send) else MANY_OUTCOMES
        super().suspend(reply)

    def at_draw(self) -> None:
        before, self._method = self._method, users_frames()[-1]
        half_done = self._method is before
        if self._round_outcomes > MANY_OUTCOMES and not half_done and self._read(drawing=True):
            self.suspend(Again(None, self.reported()))

    def draw_set(self, law: dict[int, Any], times: int, use: Use) -> frozenset[int] | None:
        *_, frame, method = users_frames()
        if use.node and is_ours(method) and is_only_sent(use.node, frame):
            return frozenset(self.toss("draws_to_send", law, times))
        return None

    def _read(self, *, drawing: bool) -> bool:
        if self.replaying and not self._stack.has_failed:
            return True  # it was read when this step was first taken
        self.key, self._drawing = self._key(drawing=drawing), drawing
        return self.key is not None

    def _key(self, *, drawing: bool) -> Key:
        try:
            return self._stack.key(drawing=drawing), drawing and self.wrong
        except NotPlain as found:
            self.doubt, self._stack.has_failed = str(found), True
        return None
