"""What a procedure is handed when it is checked, in the place of a real generator."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np

from teachcert.reference.procedures.loop import Loop
from teachcert.reference.procedures.teacher import Learner
from teachcert.usercode.draws.numpy_rng import NumPyGenerator
from teachcert.usercode.draws.python_rng import PythonRandom
from teachcert.usercode.draws.samples import ORDER_BLIND, Selection

STAND_INS: dict[type, Any] = {np.random.Generator: NumPyGenerator, random.Random: PythonRandom}


class SampleLearner(Learner):
    """It takes a sample without drawing its order."""

    def send(self, examples: Iterable[int]) -> None:
        super().send(examples._for(SampleLearner.send) if type(examples) is Selection else examples)


ORDER_BLIND.append(SampleLearner.send)


def stand_ins(loop: Loop, kind: type, m: int) -> tuple[Learner, Any]:
    """A `learner` and an `rng` whose every outcome is a call to `chance`."""
    if kind not in STAND_INS:
        loop.refuse(f"a {kind.__name__} can be played by `run`, but not checked.")
    return SampleLearner(loop, m), STAND_INS[kind](loop)
