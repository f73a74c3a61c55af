"""A checked loop that gives its key wherever it waits, and that may pause inside a round."""

from types import FrameType
from typing import Any

from teachcert.reference.procedures.teacher import Learner, Procedure
from teachcert.reference.protocol import Again, Chance, Reply, Send
from teachcert.usercode.draws.equipment import stand_ins
from teachcert.usercode.draws.replay import CheckedLoop
from teachcert.usercode.evidence.plain import Key, NotPlain
from teachcert.usercode.frames.sending import is_only_sent
from teachcert.usercode.frames.stack import Stack, is_ours, users_frames

MANY_OUTCOMES = 32
"""A round that has had more pauses at each draw from then on, so that its branches can merge."""


class PausingLoop(CheckedLoop):
    """Where it pauses, with `Again`, depends only on the state at which the step began, and on the
    answers of chance since. So a state has one law of replies, however it was reached."""

    def __init__(self, procedure: Procedure, stack: Stack, owner: object) -> None:
        super().__init__(lambda: procedure.body(_equipped), owner)
        self.learner: Learner
        self.key: Key = None
        self.doubt: str | None = None
        """What could not be read in this step."""
        self.draws = 0
        """In this step."""
        self._stack, self._m = stack, procedure.setting.m
        self._method: FrameType | None = None
        self._pause_at: int | None = None
        self._outcomes = 1

    def step(self, wrong: frozenset[int], chance: Chance, paused: bool) -> Reply:
        """Go on to the next reply."""
        self.replaying, self.draws, self.key, self.doubt = False, 0, None, None
        self._outcomes = MANY_OUTCOMES if paused else 1
        return self.resume(wrong, chance)

    def replay(self, wrong: frozenset[int], chance: Chance, pause_at: int | None) -> Reply:
        """Take a step again, and read nothing."""
        self.replaying, self.draws, self._pause_at = True, 0, pause_at
        return self.resume(wrong, chance)

    def suspend(self, reply: Reply) -> None:
        if isinstance(reply, Send) and not self.replaying:
            self._read(drawing=False)
        super().suspend(reply)

    def toss(self, method: str, *arguments: Any, outcomes: int = 1) -> Any:
        self._outcomes *= max(outcomes, 2)
        return super().toss(method, *arguments, outcomes=outcomes)

    def at_draw(self) -> None:
        self.draws += 1
        method, before = users_frames()[-1], self._method
        self._method = method
        if self.replaying:
            pauses = self.draws == self._pause_at
        else:  # a call that comes here a second time is half done
            due = self._outcomes > MANY_OUTCOMES and method is not before
            pauses = due and self._read(drawing=True)
        if pauses:
            self.suspend(Again(None, self.learner._reported()))

    def draw_set(self, law: dict[int, Any], times: int, use: Any) -> frozenset[int] | None:
        if not self.replaying and all(0 <= item < self._m for item in law):
            *_, frame, method = users_frames()
            try:
                caller = self._stack.frame(frame)
                if is_ours(method) and caller.calls(method) and is_only_sent(caller, law):
                    return frozenset(self.toss("draws_to_send", law, times))
            except NotPlain:
                pass
        return super().draw_set(law, times, use)

    def _read(self, *, drawing: bool) -> bool:
        try:
            self.key = self._stack.key(drawing=drawing)
        except NotPlain as found:
            self.doubt = str(found)
        return self.key is not None


def _equipped(loop: Any, kind: type, m: int) -> tuple[Learner, Any]:
    loop.learner, rng = stand_ins(loop, kind, m)
    return loop.learner, rng
