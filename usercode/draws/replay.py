"""A run with stand-ins, whose every branch is confirmed by playing it again on real values.

The run keeps a log of all that the procedure does: its draws with their laws, what it sends and
reports, how it ends, and the lines that it runs in between. A replay must give the same log.
"""

import linecache
import sys
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from types import FrameType, NoneType
from typing import Any, NamedTuple, NoReturn

from teachcert.reference.errors import TeacherError
from teachcert.reference.procedures.loop import Loop, users_line
from teachcert.reference.protocol import Chance, Fail, Reply, Send
from teachcert.usercode.evidence.origins import is_library_namespace

Body = Callable[[Loop], Reply]
Lines = list[tuple[str, int]]

_VERY_RARE = (
    "A draw lay in a range narrower than 1e-12, as when floats sum to just under 1 and the draw is "
    "above their sum. Scale it by that sum, as in np.searchsorted(ends, u * ends[-1])."
)


class StandIn:
    """A draw that is not yet known in full."""

    __slots__ = ()
    places: tuple[int, ...] = (0,)
    """Those at which its real values differ."""

    def real_value(self, place: int, found: dict[Any, Any]) -> Any:
        """One that fits all that is known of it. `found` is shared by the draws of one replay."""
        raise NotImplementedError


class Event(NamedTuple):
    does: str
    details: Any
    answer: Any
    lines: Lines | None
    """Those that ran since the last event, if they were traced."""


class LoggedLoop(Loop):
    """What the generators need of a run, be it with stand-ins or on real values."""

    def __init__(self, body: Body, owner: object) -> None:
        super().__init__(partial(_logged, body), owner)
        self._lines: Lines | None = None
        self._last: tuple[str, int] | None = None
        """The line that ran before those."""

    def event(self, does: str, details: Any = None, answer: Callable[[], Any] = NoneType) -> Any:
        """Log that the procedure `does` something, and give the answer to it."""
        raise NotImplementedError

    def begin_draw(self) -> None:
        """Each method of a generator starts with this."""
        self.require_running()
        self.event("draws")
        self.outcomes = 1

    def draw(self, function: Callable[..., Any], *law: Any) -> Any:
        """`function(self, *law)`. A replay gets the same answer, or a real value for a stand-in."""
        return self.event("draws by another law", (function, law), lambda: function(self, *law))

    def resume(self, wrong: frozenset[int], chance: Chance) -> Reply:
        try:
            return super().resume(wrong, chance)
        finally:
            self._stop_tracing()

    def unwind(self) -> None:
        self._stop_tracing()  # a timer could leave the loop for good inside the tracer
        super().unwind()

    def _stop_tracing(self) -> None:
        if self._lines is not None:
            sys.settrace(self._tracer)
            self._lines = None

    def _trace(self) -> None:
        """From here on, note each line of the user's own code."""
        self._tracer = sys.gettrace()
        lines = self._lines = []

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            if event == "line":
                lines.append((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        def on_call(frame: FrameType, *_: object) -> Any:
            # A cached function runs the first time only, and so does a module.
            if frame.f_back and frame.f_back.f_trace is on_line:
                cached = hasattr(type(frame.f_globals.get(frame.f_code.co_name)), "cache_info")
                return None if cached or is_library_namespace(frame.f_globals) else on_line

        frame: FrameType | None = sys._getframe()
        while frame:
            if not is_library_namespace(frame.f_globals):
                frame.f_trace = on_line
                self._last = self._last or (frame.f_code.co_filename, frame.f_lineno)
            frame = frame.f_back
        sys.settrace(on_call)

    def _lines_run(self) -> Lines | None:
        if self._lines is None:
            return None
        lines, self._lines[:] = self._lines[:], []
        return lines


class CheckedLoop(LoggedLoop):
    """The run with stand-ins. Each call of `bodies` gives the procedure anew."""

    def __init__(self, bodies: Callable[[], Body], owner: object) -> None:
        super().__init__(bodies(), owner)
        self.replaying = False
        """Whether the steps that it now takes were confirmed before."""
        self.elementwise = False
        """Whether comparisons of draws are now parts of one call, on an array."""
        self._bodies, self._log, self._step = bodies, list[Event](), 0
        self._places: set[int] = set()

    def event(self, does: str, details: Any = None, answer: Callable[[], Any] = NoneType) -> Any:
        given = answer()
        self._log.append(Event(does, details, given, self._lines_run()))
        if isinstance(given, StandIn):
            self._places.update(given.places)
            self._watch()
        return given

    def begin_draw(self) -> None:
        super().begin_draw()
        self.at_draw()

    def begin_comparison(self) -> None:
        if not self.elementwise:
            self.outcomes = 1

    def at_draw(self) -> None:
        """Called before each draw, where no state hides in a generator. It may `suspend`."""

    def draw_set(self, law: dict[int, Any], times: int) -> frozenset[int] | None:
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
        self._step = len(self._log)
        try:
            reply = super().resume(wrong, chance)
        except TeacherError as error:
            if error.__cause__:  # the procedure raised, and may have done so for a stand-in only
                self.confirm()
                if any(isinstance(value, StandIn) for value in self._real_values(0)):
                    error.args = (f"{error}\n{_VERY_RARE}",)
            raise
        self.confirm()
        return reply

    def confirm(self) -> None:
        """Play all so far on real values. Raises a `TeacherError` if anything comes out apart."""
        for place in () if self.replaying else sorted(self._places):
            values = self._real_values(place)
            try:
                chance: Any = self  # never asked: the log has all the answers
                _Replay(self._bodies(), self._log, self._step, values).resume(self.wrong, chance)
            except _Confirmed:
                continue

    def _real_values(self, place: int) -> list[Any]:
        draws = (event.answer for event in self._log if isinstance(event.answer, StandIn))
        found: dict[Any, Any] = {}
        return [draw.real_value(place, found) for draw in draws]

    def _watch(self) -> None:
        if self._places and self._lines is None and not self.replaying:
            self._trace()


class _Confirmed(BaseException):
    """The replay has come to the end of the log."""


class _Replay(LoggedLoop):
    """Lines are compared from the event `step` on, as those before were confirmed in their turn."""

    def __init__(self, body: Body, log: list[Event], step: int, values: list[Any]) -> None:
        super().__init__(body, owner=self)
        self._log, self._step, self._values, self._at, self._used = log, step, values, 0, 0

    def event(self, does: str, details: Any = None, answer: Callable[[], Any] = NoneType) -> Any:
        self.require_running()
        expected, found = self._log[self._at], Event(does, details, None, self._lines_run())
        if found[:2] != expected[:2] or found.lines not in (None, expected.lines):
            self._refuse_for(found, expected)
        self._at += 1
        self._last = found.lines[-1] if found.lines else self._last
        if self._at == len(self._log):
            self.stop(_Confirmed())
        if self._lines is None and self._at >= self._step and self._log[self._at].lines is not None:
            self._trace()
        self._used += (hidden := isinstance(expected.answer, StandIn))
        return self._values[self._used - 1] if hidden else expected.answer

    def suspend(self, reply: Any) -> None:
        self.event(f"sends {sorted(reply.examples)}")
        self.wrong = self.event("goes on")

    def _refuse_for(self, found: Event, expected: Event) -> NoReturn:
        real, ideal = found.does, expected.does
        for mine, theirs in zip_longest(found.lines or [], expected.lines or []):
            if mine != theirs and found.lines is not None:
                real = f"runs line {mine[1]} ({_source(mine)})" if mine else real
                ideal = f"runs line {theirs[1]} ({_source(theirs)})" if theirs else ideal
                break
            self._last = mine or self._last
        last, given = self._last, self._values[: self._used]
        shown = [value for value in given if not isinstance(value, StandIn)][-6:]
        place = f"line {last[1]} of {last[0]}: {_source(last)}" if last else users_line()
        self.stop(
            TeacherError(
                "real draws do not confirm what the checker found, so there is no proof. With the "
                f"draws {shown} the procedure {real}, but with "
                f"their stand-ins it {'does not' if ideal == real else ideal}. The likely cause is "
                "rounding, or code that depends on the type or dtype of a draw.\n"
                f"It is at {place}"
            )
        )


def _source(line: tuple[str, int]) -> str:
    return f"`{linecache.getline(*line).strip()}`"


def _logged(body: Body, loop: Any) -> Reply:
    loop.wrong = loop.event("starts", None, lambda: loop.wrong)
    try:
        reply = body(loop)
    except TeacherError as error:
        loop.event(f"raises {type(error.__cause__).__name__}")
        raise
    loop.event("gives up" if isinstance(reply, Fail) else "accepts")
    return reply
