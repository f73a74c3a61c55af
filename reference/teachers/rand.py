"""A_rand: Figure 2 and Theorem 7.

Let U be the least power of two that is at least TS·max(12·ln n, 80·ln m). Against the uniform
learner, with probability at least 1 − 2/m³ it sends at most 4U examples and asks for no batch
larger than U.

The figure leaves ties open. They go to the lowest-numbered example, so this teacher is not
symmetric.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from teachcert.reference.models import LearnerModel, Uniform
from teachcert.reference.protocol import Accept, Chance, Send, Setting


@dataclass(frozen=True)
class Rand:
    batch_size: int = 2
    """T = 2^i in phase i."""
    rounds_done: int = 0
    """In this phase."""

    learner_model: ClassVar[LearnerModel] = Uniform()

    def respond_to_batch(self, batch: Sequence[frozenset[int]], chance: Chance) -> Accept | Send:
        covered = Counter(e for wrong in batch for e in wrong)
        if not covered:
            return Accept()
        example = min(covered, key=lambda e: (-covered[e], e))
        T = self.batch_size
        if self.rounds_done + 1 < 2 * T:
            return Send(frozenset({example}), replace(self, rounds_done=self.rounds_done + 1))
        return Send(frozenset({example}), replace(self, batch_size=2 * T, rounds_done=0))


def rand(setting: Setting) -> Rand:
    """A_rand. It looks at neither m nor N."""
    return Rand()
