"""A user's loop, which is suspended whenever the learner is to answer.

It runs in a greenlet. Errors and limits leave it by a switch and not as exceptions, so no `except`
of the user's can swallow them.
"""

import linecache
import sys
import threading
import weakref
from collections.abc import Callable
from contextvars import copy_context
from fractions import Fraction
from math import isfinite
from traceback import walk_stack
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from greenlet import GreenletExit, getcurrent, greenlet

from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.errors import LimitReached, TeacherError
from teachcert.reference.protocol import Chance, Reply

MAX_OUTCOMES = 50_000
"""Of one call to the generator, where every outcome is followed."""
MAX_BRANCHES = 2_000
"""Of a reply whose calls seem to have more outcomes than that together. Most may end early."""
PATIENCE = 20
"""How often an abandoned loop may catch the order to exit before it is left suspended for good."""

REMEDY = (
    "draw fewer things, or draw them in one call whose result goes straight to np.unique, set or "
    "learner.send"
)
_NOT_THE_USERS = {"teachcert", "numpy", "scipy", *sys.stdlib_module_names}


class Loop(greenlet):
    """Runs `body`, which may `suspend` with replies and ends with one, while `owner` lives."""

    def __init__(self, body: Callable[["Loop"], Reply], owner: object) -> None:
        super().__init__()
        self.gr_context = copy_context()
        self.body = body
        self.wrong: frozenset[int] = frozenset()
        self.figures: dict[str, Fraction] = {}
        self.outcomes = 1
        """How many ways the present call to the generator could have gone so far."""
        self._reply_outcomes = 1
        self._chance: Chance | None = None
        self._fault: BaseException | None = None
        self._exits, self._unwound = 0, False
        while _abandoned.loops:
            _abandoned.loops.pop().loop.unwind()
        # The callback runs no Python, in which a Ctrl-C would be lost.
        self._owner = _Owner(owner, _abandoned.loops.append)
        self._owner.loop = self

    def run(self) -> Reply | None:
        try:
            return self.body(self)
        except BaseException as error:
            if not (self._fault and isinstance(error, Exception | GreenletExit)):
                self._fault = error
            return None

    def resume(self, wrong: frozenset[int], chance: Chance) -> Reply:
        """Run until the next reply."""
        if self.dead or self._fault:
            raise TeacherError("the procedure has already ended")
        self.wrong, self._chance, self.parent = wrong, chance, getcurrent()
        self._reply_outcomes = 1
        try:
            reply: Reply = self.switch()
        finally:
            self._chance = None
        if fault := self._fault:
            self.unwind()
            raise fault
        return reply

    def suspend(self, reply: Reply) -> None:
        """Hand over a reply, and come back with the learner's next hypothesis."""
        self.require_running()
        self._leave(reply)

    def reported(self) -> dict[str, Fraction]:
        """The figures since the last reply."""
        figures, self.figures = self.figures, {}
        return figures

    def stop(self, error: BaseException) -> NoReturn:
        """Have `resume` raise `error`."""
        self._fault = self._fault or error
        if getcurrent() is not self:
            raise error
        self._exits += 1
        if not 1 < self._exits <= PATIENCE:
            self._leave(None)
        raise GreenletExit

    def refuse(self, problem: str) -> NoReturn:
        self.stop(TeacherError(f"{problem}\nIt is at {users_line()}"))

    def require_running(self) -> Chance:
        if self._fault:
            self.stop(self._fault)
        if self._chance is None or getcurrent() is not self:
            self.refuse("rng and learner work only in the run and the thread that they were given")
        return self._chance

    def toss(self, method: str, *arguments: Any, outcomes: int = 1) -> Any:
        """The answer of the present `chance` to a call that has so many `outcomes`."""
        chance = self.require_running()
        try:
            if branch := getattr(chance, "branch", 0):
                self._count(outcomes, branch)
            return getattr(chance, method)(*arguments)
        except LimitReached as reached:
            reached.args = (f"{reached}, at {users_line()} ({REMEDY})",)
            error: BaseException = reached
        except BaseException as other:
            error = other
        del chance  # it may hold the owner, who must be free to die
        self.stop(error)

    def unwind(self) -> None:
        """Free a suspended loop's memory. Its `finally` clauses run, and can reach nothing."""
        if self._unwound:
            return  # it would not exit, and must not be woken again
        self._fault, self._exits, self._unwound = GreenletExit(), 1, True
        if self:
            self.parent = getcurrent()
            self.throw()
        if not isinstance(self._fault, GreenletExit):
            raise self._fault  # a Ctrl-C or a time limit, which came meanwhile

    def _count(self, outcomes: int, branch: int) -> None:
        self.outcomes *= outcomes
        self._reply_outcomes *= outcomes
        if self.outcomes > MAX_OUTCOMES:
            raise LimitReached(f"one call has over {MAX_OUTCOMES:,} outcomes")
        if self._reply_outcomes > MAX_OUTCOMES and branch > MAX_BRANCHES:
            raise LimitReached("the calls of one round have too many outcomes together")

    def _leave(self, reply: Reply | None) -> None:
        assert self.parent is not None
        self.parent.switch(reply)


class _Owner(weakref.ref[object]):
    loop: Loop


class _Abandoned(threading.local):
    def __init__(self) -> None:
        self.loops: list[_Owner] = []


_abandoned = _Abandoned()


def escape(error: BaseException) -> None:
    """For a timer: if a loop is running, raise `error` past all its `except` clauses."""
    if isinstance(running := getcurrent(), Loop):
        running._exits = PATIENCE
        sys.call_tracing(running.stop, (error,))  # leaving a tracer would end tracing for good


def exact(loop: Loop, number: Any, what: str) -> Fraction:
    """A number of the user's at its exact value."""
    if issubclass(type(number), np.generic | np.ndarray) and number.ndim == 0:
        number = number.item()
    if is_exact(number):
        return fraction(number)
    if not (isinstance(number, float) and isfinite(number)):
        loop.refuse(f"{what} is {number!r}, which is no finite float, integer or Fraction")
    return Fraction(number)


def is_users(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THE_USERS


def users_line() -> str:
    """The innermost line of the user's that is running, outside installed packages if it can be."""
    frames = [frame for frame, _ in walk_stack(sys._getframe())]
    own = list(filter(is_users, frames)) or frames[-1:]
    return line_of(min(own, key=lambda frame: "-packages" in frame.f_code.co_filename))


def line_of(frame: FrameType) -> str:
    path = frame.f_code.co_filename
    text = linecache.getline(path, frame.f_lineno).strip()
    return f"line {frame.f_lineno} of {path}" + (f": `{text}`" if text else "")
