"""What a procedure is handed when it is checked, in the place of a real generator."""

import random
from collections.abc import Callable, Iterable
from types import NoneType
from typing import Any

import numpy as np

from teachcert.reference.procedures.teacher import Learner, Procedure
from teachcert.usercode.draws.numpy_rng import NumPyGenerator, NumPyRandomState
from teachcert.usercode.draws.python_rng import PythonRandom
from teachcert.usercode.draws.replay import CheckedLoop, LoggedLoop
from teachcert.usercode.draws.samples import ORDER_BLIND, Selection

STAND_INS: dict[type, Any] = {
    np.random.Generator: NumPyGenerator,
    np.random.RandomState: NumPyRandomState,
    random.Random: PythonRandom,
}


class SampleLearner(Learner):
    """It takes a sample without drawing its order."""

    _loop: LoggedLoop

    def send(self, examples: Iterable[int]) -> None:
        super().send(examples._for(SampleLearner.send) if type(examples) is Selection else examples)

    def report(self, **figures: Any) -> None:
        super().report(**figures)
        self._loop.event("reports other figures", figures)


ORDER_BLIND.append(SampleLearner.send)


def checked_loop(procedure: Procedure, start: Callable[[], Any] = NoneType) -> CheckedLoop:
    """A run whose every outcome is a call to `chance`.

    If `start` gives the procedure anew, replays use that, and leave this run's memory alone.
    """
    body = procedure.body(stand_ins)
    loop = CheckedLoop(lambda: body, owner=procedure)
    loop.bodies = lambda: again.body(stand_ins) if type(again := start()) is Procedure else body
    return loop


def stand_ins(loop: Any, kind: type, m: int) -> tuple[Learner, Any]:
    """The `learner` and the `rng` of a `LoggedLoop`."""
    return SampleLearner(loop, m), STAND_INS[kind](loop)
