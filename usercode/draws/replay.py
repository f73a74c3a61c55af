"""A run with stand-ins, whose every branch is confirmed by playing it again on real values.

The run keeps a log of all that the procedure does: its draws with their laws, what it sends and
reports, how it ends, and the lines that it runs in between. A replay must give the same log.
"""

import gc
import linecache
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache, partial
from traceback import walk_stack
from types import CodeType, FrameType, NoneType
from typing import Any

from teachcert.reference.errors import TeacherError
from teachcert.reference.procedures.loop import Loop, users_line
from teachcert.reference.protocol import Chance, Fail, Reply, Send
from teachcert.usercode.draws.callers import Use
from teachcert.usercode.evidence.origins import is_library_namespace
from teachcert.usercode.tracing import traced_by

Body = Callable[[Loop], Reply]
Entry = tuple[str, Any]
"""What the procedure does, and the details."""

_VERY_RARE = (
    "A draw lay in a range narrower than 1e-12, as when floats sum to just under 1 and the draw is "
    "above their sum. Scale it by that sum, as in np.searchsorted(ends, u * ends[-1])."
)


class StandIn:
    """A draw that is not yet known in full."""

    __slots__ = ()
    places = 1
    """How many real values it is played with."""

    def real_value(self, place: int, found: dict[Any, Any]) -> Any:
        """One that fits all that is known of it. `found` is shared by the draws of one replay."""
        raise NotImplementedError


class LoggedLoop(Loop):
    """What the generators need of a run, be it with stand-ins or on real values."""

    elementwise = False
    """Whether comparisons of draws are now parts of one call, on an array."""

    def __init__(self, body: Body, owner: object) -> None:
        super().__init__(partial(_logged, body), owner)
        self._log: list[Entry] = []
        self._tracing, self._is_tracing = ExitStack(), False

    def event(self, does: str, details: Any = None, answer: Callable[[], Any] = NoneType) -> Any:
        """Log that the procedure `does` something, and give the answer to it."""
        raise NotImplementedError

    def begin_draw(self) -> None:
        """Each method of a generator starts with this."""
        self.require_running()
        self.event("draws")
        self.outcomes = 1
        self.at_draw()

    def begin_comparison(self) -> None:
        if not self.elementwise:
            self.outcomes = 1

    def at_draw(self) -> None:
        """Called before each draw, where no state hides in a generator. It may `suspend`."""

    def draw(self, function: Callable[..., Any], *law: Any) -> Any:
        """`function(self, *law)`. A replay gets the same answer, or a real value for a stand-in."""
        return self.event("draws by another law", (function, law), lambda: function(self, *law))

    def resume(self, wrong: frozenset[int], chance: Chance) -> Reply:
        try:
            return super().resume(wrong, chance)
        finally:
            self._tracing.close()
            self._is_tracing = False

    def _trace(self) -> None:
        """Until the next reply, log each line of the user's own code, from the present one on."""

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            if event == "line":
                self._log.append(("runs", (frame.f_code.co_filename, frame.f_lineno)))
            return on_line

        def on_call(frame: FrameType, *_: object) -> Any:
            # A cached function runs the first time only, and so does a module.
            if frame.f_back and frame.f_back.f_trace is on_line:
                skipped = is_library_namespace(frame.f_globals) or _is_cached(frame.f_code)
                return None if skipped else on_line

        for frame, _ in reversed([*walk_stack(sys._getframe())]):
            if not is_library_namespace(frame.f_globals):
                frame.f_trace = on_line(frame, "line", None)
        self._is_tracing = True
        self._tracing.enter_context(traced_by(on_call))


class CheckedLoop(LoggedLoop):
    """The run with stand-ins. Each call of `bodies` gives the procedure anew."""

    replaying = False
    """Whether the steps that it now takes were confirmed before."""

    def __init__(self, bodies: Callable[[], Body], owner: object) -> None:
        super().__init__(bodies(), owner)
        self.bodies, self._answers, self._places = bodies, list[Any](), 0

    def event(self, does: str, details: Any = None, answer: Callable[[], Any] = NoneType) -> Any:
        self._answers.append(given := answer())
        self._log.append((does, details))
        if isinstance(given, StandIn):
            self._places = max(self._places, given.places)
            self._watch()
        return given

    def draw_set(self, law: dict[int, Any], times: int, use: Use) -> frozenset[int] | None:
        """For a subclass that may know a shortcut for a sample which is only made into a set."""
        return None

    def suspend(self, reply: Reply) -> None:
        if isinstance(reply, Send):
            self.event(f"sends {sorted(reply.examples)}")
        super().suspend(reply)
        self._watch()
        if isinstance(reply, Send):
            self.event("goes on", None, lambda: self.wrong)

    def resume(self, wrong: frozenset[int], chance: Chance) -> Reply:
        # The lines of earlier steps were confirmed in their turn.
        self._log = [entry for entry in self._log if entry[0] != "runs"]
        try:
            reply = super().resume(wrong, chance)
        except TeacherError as error:
            if error.__cause__:  # the procedure raised, and may have done so for a stand-in only
                self.confirm()
                if any(isinstance(answer, StandIn) for answer in self._real_answers(0)):
                    error.args = (f"{error}\n{_VERY_RARE}",)
            raise
        self.confirm()
        return reply

    def at_end_of_replay(self) -> None:
        """Called inside each replay, at the place where this run stands."""

    def confirm(self) -> None:
        """Play all so far on real values. Raises a `TeacherError` if anything comes out apart."""
        never_asked: Any = self  # the log has all the answers of chance
        for place in range(0 if self.replaying else self._places):
            replay = _Replay(self, self._real_answers(place))
            with suppress(_Confirmed):
                replay.resume(self.wrong, never_asked)

    def _real_answers(self, place: int) -> list[Any]:
        found: dict[Any, Any] = {}
        return [a.real_value(place, found) if isinstance(a, StandIn) else a for a in self._answers]

    def _watch(self) -> None:
        if self._places and not (self._is_tracing or self.replaying):
            self._trace()


class _Confirmed(BaseException):
    """The replay has come to the end of the log."""


class _Replay(LoggedLoop):
    def __init__(self, run: CheckedLoop, answers: list[Any]) -> None:
        super().__init__(run.bodies(), owner=self)
        self._run, self._expected, self._answers, self._agreed = run, run._log, iter(answers), 0

    def event(self, does: str, details: Any = None, answer: Callable[[], Any] = NoneType) -> Any:
        self.require_running()
        self._log.append((does, details))
        while self._agreed < len(self._log):
            if self._log[self._agreed] != self._expected[self._agreed]:
                self.stop(self._difference())
            self._agreed += 1
        if self._agreed == len(self._expected):
            self._run.at_end_of_replay()
            self.stop(_Confirmed())
        if self._expected[self._agreed][0] == "runs" and not self._is_tracing:
            self._trace()
        return next(self._answers)

    def suspend(self, reply: Any) -> None:
        self.event(f"sends {sorted(reply.examples)}")
        self.wrong = self.event("goes on")

    def _difference(self) -> TeacherError:
        real, ideal = (
            f"runs {_line(*details)}" if does == "runs" else does
            for does, details in (self._log[self._agreed], self._expected[self._agreed])
        )
        lines = [details for does, details in self._log[: self._agreed] if does == "runs"]
        return TeacherError(
            "real draws do not confirm what the checker found, so there is no proof. The likely "
            "cause is rounding, or code that depends on the type or dtype of a draw.\n"
            f"It is at {_line(*lines[-1]) if lines else users_line()}\n"
            f"With real values it then {real}\n"
            f"With stand-ins it {'does not' if ideal == real else ideal}"
        )


@lru_cache(maxsize=4096)
def _is_cached(code: CodeType) -> bool:
    """Whether a `functools.cache` wraps it. Nothing leads from a frame to the cache that calls."""
    kind = type(_is_cached)
    wrapped = (one.__wrapped__ for one in gc.get_referrers(kind) if type(one) is kind)
    return any(getattr(function, "__code__", None) == code for function in wrapped)


def _line(path: str, number: int) -> str:
    return f"line {number} of {path}: `{linecache.getline(path, number).strip()}`"


def _logged(body: Body, loop: Any) -> Reply:
    loop.wrong = loop.event("starts", None, lambda: loop.wrong)
    try:
        reply = body(loop)
    except TeacherError as error:
        loop.event(f"raises {type(error.__cause__).__name__}")
        raise
    loop.event("gives up" if isinstance(reply, Fail) else "accepts")
    return reply
