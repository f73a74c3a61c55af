"""`@procedure`, which makes a teacher of a function with a loop in it."""

import inspect
import random
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, update_wrapper
from numbers import Integral
from typing import Any, overload

import numpy as np

from teachcert.reference.errors import TeacherError
from teachcert.reference.procedures.loop import Loop, exact
from teachcert.reference.protocol import Accept, Chance, Fail, Reply, Send, Setting, TeacherMaker
from teachcert.reference.replies import TEACHERS_FAULT
from teachcert.reference.runs import SEED_DIGITS

Function = Callable[..., object]

GENERATORS: dict[type, Callable[[int], Any]] = {
    np.random.Generator: np.random.default_rng,
    np.random.RandomState: lambda seed: np.random.RandomState(divmod(seed, 1 << 32)),
    random.Random: random.Random,
}
"""Those that a procedure may ask for, and how each is made from a seed of 64 bits."""


class GiveUp(Exception):
    """Raised by a procedure to end the run with FAIL."""


class Learner:
    """The learner as a procedure sees it."""

    def __init__(self, loop: Loop, m: int) -> None:
        self._loop, self._m = loop, m

    def errors(self) -> list[int]:
        """The examples on which the present hypothesis is wrong, in order."""
        self._loop.require_running()
        return sorted(self._loop.wrong)

    def send(self, examples: Iterable[int]) -> None:
        """Send examples with their true labels, and let the learner answer."""
        if not np.iterable(examples):
            self._loop.refuse(f"learner.send takes a list of examples, and {examples!r} is no list")
        sent = frozenset([self._example(e) for e in examples])
        self._loop.suspend(Send(sent, None, self._loop.reported()))

    def report(self, **figures: Any) -> None:
        """Add to named figures, on which claims can be made."""
        for name, amount in figures.items():
            value = exact(self._loop, amount, f"the figure {name}")
            if value < 0:
                self._loop.refuse(f"the figure {name} is {amount}, but figures cannot be negative")
            self._loop.figures[name] = self._loop.figures.get(name, 0) + value

    def _example(self, e: object) -> int:
        if isinstance(e, bool | np.bool_):
            self._loop.refuse("learner.send takes example numbers: write np.flatnonzero(mask)")
        if not isinstance(e, Integral) or not 0 <= int(e) < self._m:
            self._loop.refuse(
                f"the teacher sent {e.item() if isinstance(e, np.generic) else e!r}, which is out "
                f"of range: examples are the integers from 0 to {self._m - 1}"
            )
        return int(e)


Equip = Callable[[Loop, type, int], tuple[Learner, Any]]
"""Gives a loop its `learner` and its `rng`, from the kind of generator and the number m."""


def seeded(loop: Loop, kind: type, m: int) -> tuple[Learner, Any]:
    """A real generator. Its seed comes from `chance`, so a transcript is enough to repeat a run."""
    law = dict.fromkeys(SEED_DIGITS, Fraction(1, 16))
    digits = "".join(SEED_DIGITS[loop.toss("pick", law)] for _ in range(16))
    return Learner(loop, m), GENERATORS[kind](int(digits, 16))


class Procedure:
    """One run of a procedure. Each `respond` takes it up where the last one left it.

    It gets a real generator, unless the first `chance` has a `loop_for` it.
    """

    def __init__(self, function: Function, rng: type, setting: Setting, parameters: Any) -> None:
        self.function, self.rng, self.setting, self.parameters = function, rng, setting, parameters
        self._loop: Loop | None = None

    def body(self, equip: Equip) -> Callable[[Loop], Reply]:
        """What a loop runs. It does not keep this object alive."""
        return partial(_body, self.function, self.rng, self.setting, self.parameters, equip)

    def respond(self, wrong: frozenset[int], chance: Chance) -> Reply:
        if self._loop is None:
            loop_for = getattr(chance, "loop_for", None)
            self._loop = loop_for(self) if loop_for else Loop(self.body(seeded), owner=self)
        reply = self._loop.resume(wrong, chance)
        return Send(reply.examples, self, reply.figures) if isinstance(reply, Send) else reply


class Maker:
    """What `@procedure` gives: `maker(setting, **parameters)` starts a run."""

    def __init__(self, function: Function, rng: type) -> None:
        update_wrapper(self, function)
        self.function, self.rng = function, rng
        _makers_signature(function)

    def __call__(self, setting: Setting, **parameters: Any) -> Procedure:
        return Procedure(self.function, self.rng, setting, parameters)

    @property
    def __signature__(self) -> inspect.Signature:
        return _makers_signature(self.function)

    def __reduce__(self) -> str:
        return self.function.__qualname__  # pickled by its name, as a function is


@overload
def procedure(function: Function, /, *, rng: type = ...) -> TeacherMaker: ...
@overload
def procedure(*, rng: type = ...) -> Callable[[Function], TeacherMaker]: ...
def procedure(function: Function | None = None, /, *, rng: type = np.random.Generator) -> Any:
    """Make a teacher of `function(setting, learner, rng, **parameters)`.

    Returning accepts the learner's present hypothesis, and `GiveUp` is FAIL. The function's `rng`
    is a `numpy.random.Generator`, unless `rng=random.Random` or `rng=np.random.RandomState`.
    """
    if function is None:
        return partial(procedure, rng=rng)
    if not isinstance(rng, type) or rng not in GENERATORS:
        raise TeacherError(
            f"rng is numpy.random.Generator, numpy.random.RandomState or random.Random, not {rng!r}"
        )
    return Maker(function, rng)


def _makers_signature(function: Function) -> inspect.Signature:
    given = list(inspect.signature(function).parameters.values())
    if len(given) < 3 or any(p.kind > p.POSITIONAL_OR_KEYWORD for p in given[:3]):
        raise TeacherError("a procedure's first three arguments are setting, learner and rng")
    keywords = [
        p if p.kind == p.VAR_KEYWORD else p.replace(kind=p.KEYWORD_ONLY)
        for p in given[3:]
        if p.kind != p.VAR_POSITIONAL
    ]
    return inspect.Signature([given[0].replace(name="setting"), *keywords])


def _body(
    function: Function, kind: type, setting: Setting, parameters: Any, equip: Equip, loop: Loop
) -> Reply:
    learner, rng = equip(loop, kind, setting.m)
    with TEACHERS_FAULT:
        try:
            result = function(setting, learner, rng, **parameters)
        except GiveUp:
            return Fail(loop.reported())
    if inspect.isgenerator(result) or inspect.isawaitable(result) or inspect.isasyncgen(result):
        raise TeacherError("a procedure is a plain function, with no `yield` or `async`")
    if isinstance(result, Reply | GiveUp) or result is GiveUp or result is Fail:
        raise TeacherError(
            f"the procedure returned {result!r}, but any return accepts the learner's hypothesis. "
            "Call learner.send to send, and raise GiveUp to fail."
        )
    return Accept(loop.reported())
