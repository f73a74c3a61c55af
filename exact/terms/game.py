"""A teacher, a learner model and a task: which shortcuts the evidence allows on them."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal, get_args

from teachcert.exact.budget import Budget
from teachcert.exact.rules import twins
from teachcert.exact.rules.arena import Arena
from teachcert.exact.rules.declared import Declared, declares_symmetry
from teachcert.exact.rules.minds import Minds, subject_of
from teachcert.exact.rules.oracle import Oracle
from teachcert.reference import InputError, Task
from teachcert.reference.models import LearnerModel
from teachcert.reference.replies import takes_batches
from teachcert.usercode.evidence.subject import Subject

SymmetryUse = Literal["auto", "on", "off"]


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
        return Game(teacher, task, model, symmetry, subject_of(model, task))

    @property
    def subjects(self) -> list[Subject]:
        return [self.teacher, *([self.learner] if self.learner else [])]

    @property
    def conditional(self) -> bool:
        """Whether positions are merged on a user's word alone."""
        return self.symmetry == "on" and not self.teacher.is_ours and self._may_be_symmetric

    def arena(self, asker: str, budget: Budget) -> Arena:
        """A new one. Askers share no answer of the teacher's."""
        whole = self.conditional or self.model.hears_steps
        oracle = Oracle.of(self.teacher, self.task.m, asker, whole=whole)
        minds = Minds(self.model, self.task, self.learner)
        if self.conditional:
            return Declared(oracle, minds, True, budget)
        # The tests establish the symmetry of our own teachers, which keep all in `Weights`.
        symmetric = self.teacher.is_ours and oracle.lends and self._may_be_symmetric
        return Arena(oracle, minds, symmetric, budget)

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
            and task.m <= twins.MAX_EXAMPLES
        )
