"""Guess and double: the wrapper that Figure 3 and Theorems 4 and 6 put around a teacher.

When the teacher of a phase fails, the next phase starts with fresh weights and the same examples
sent. The hypothesis that failed opens it, so the learner is not asked again.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from teachcert.reference.models import LearnerModel
from teachcert.reference.protocol import Accept, Again, Chance, Fail, Send


@dataclass(frozen=True)
class Phases(ABC):
    phase: int
    inner: Any

    @abstractmethod
    def next_teacher(self) -> Any:
        """The teacher of the phase after this one."""

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Send | Again:
        reply: Accept | Fail | Send = self.inner.respond(wrong, chance)
        match reply:
            case Fail(figures):
                then = replace(self, phase=self.phase + 1, inner=self.next_teacher())
                return Again(then, {**figures, "restarts": 1})
            case Send(examples, inner, figures):
                return Send(examples, replace(self, inner=inner), {**figures, "restarts": 0})
        return Accept({**reply.figures, "restarts": 0})

    @property
    def learner_model(self) -> LearnerModel:
        model: LearnerModel = self.inner.learner_model
        return model

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, inner=self.inner.renamed(new))
