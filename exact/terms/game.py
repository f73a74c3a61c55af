"""A teacher, a learner model and a task, and which reductions the evidence allows on them."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal, get_args

from teachcert.exact.budget import Budget
from teachcert.reference import InputError, Task
from teachcert.reference.learners import first
from teachcert.reference.models import FirstOf, LearnerModel
from teachcert.reference.procedures.teacher import Procedure
from teachcert.reference.replies import takes_batches
from teachcert.usercode.evidence.subject import Subject
from teachcert.usercode.minds import Minds, subject_of
from teachcert.usercode.states import States, declares_symmetry

SymmetryUse = Literal["auto", "on", "off"]

MAX_RENAMED = 64
"""On more examples, no symmetry is used."""


@dataclass(frozen=True, eq=False)
class Game:
    teacher: Subject
    task: Task
    model: LearnerModel
    symmetry: SymmetryUse
    learner: Subject | None
    """Of a user's model."""

    @staticmethod
    def of(teacher: Subject, task: Task, model: LearnerModel, symmetry: SymmetryUse) -> "Game":
        if symmetry not in get_args(SymmetryUse):
            raise InputError(f"symmetry is auto, on or off, not {symmetry!r}")
        if model.hears_steps and getattr(vars(model)["maker"], "maker", None) is first:
            model = FirstOf(model.rests_on)  # our own learner, which reads no transcript
        return Game(teacher, task, model, symmetry, subject_of(model, task))

    @property
    def subjects(self) -> list[Subject]:
        return [self.teacher, *([self.learner] if self.learner else [])]

    @property
    def states(self) -> States:
        whole = self.conditional or self.model.hears_steps
        return States.of(self.teacher, self.task.m, whole=whole)

    def minds(self) -> Minds:
        return Minds(self.model, self.task, self.learner, type(self.teacher.first) is Procedure)

    @property
    def forgets(self) -> bool:
        """Whether an example that no hypothesis still in play gets wrong can never matter again."""
        return self.states.local and self.model.narrows

    @property
    def conditional(self) -> bool:
        """Whether positions are merged on a user's word alone."""
        return self.symmetry == "on" and not self.teacher.is_ours and self._may_be_symmetric

    @property
    def symmetric(self) -> bool:
        """The tests establish the symmetry of our own teachers, which keep all in `Weights`."""
        ours = self.teacher.is_ours and self._may_be_symmetric and self.states.local
        return ours or self.conditional

    @contextmanager
    def watched(self, budget: Budget) -> Iterator[None]:
        """For a block in which users' code runs."""
        ours = self.teacher.is_ours and self.learner is None
        learner = self.learner.watched() if self.learner else nullcontext()
        with self.teacher.watched(), learner, nullcontext() if ours else budget.alarm():
            yield

    @property
    def _may_be_symmetric(self) -> bool:
        teacher, task, model = self.teacher, self.task, self.model
        return (
            self.symmetry != "off"
            and teacher.by_value
            and declares_symmetry(teacher.first)
            and not takes_batches(teacher.first)
            and model.symmetric
            and not (model.sees_labels and task.wrong_labels)  # renamings see error sets alone
            and task.m <= MAX_RENAMED
        )
