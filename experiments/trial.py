"""One run of Appendix G: A_agno and NIT teach the same learner from the same first 1% of rows."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachcert.experiments.dataset import Dataset
from teachcert.experiments.student import Rows, Student
from teachcert.reference import Send, Setting
from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.replies import final_reply
from teachcert.reference.teachers.agno import agno

LEVELS = (90, 95, 99)
TEACHERS = {"agno": "A_agno", "nit": "NIT"}


@dataclass(frozen=True)
class Lesson:
    """What one teacher did in one run."""

    curve: Sequence[Sequence[int]]
    """After each round, the rows sent so far and the rows that the learner then got right."""
    teacher_seconds: float
    learner_seconds: float


@dataclass(frozen=True)
class Trial:
    """Both teachers' lessons in one run."""

    rows: int
    full_correct: int
    lessons: dict[str, Lesson]
    chosen: Sequence[int]
    """The rows that A_agno sent, in order, the first 1% included."""
    notes: Sequence[str]

    def needed(self, teacher: str, level: int) -> int | None:
        """The rows sent when accuracy first exceeded `level`% of full accuracy, if it ever did."""
        curve = self.lessons[teacher].curve
        return next((sent for sent, ok in curve if _exceeds(ok, level, self.full_correct)), None)

    @staticmethod
    def restore(fields: dict[str, Any]) -> "Trial":
        """The inverse of `dataclasses.asdict`."""
        lessons = {}
        for teacher in TEACHERS:
            lesson = fields["lessons"][teacher]
            curve = [(int(sent), int(correct)) for sent, correct in lesson["curve"]]
            lessons[teacher] = Lesson(**{**lesson, "curve": curve})
        return Trial(**{**fields, "lessons": lessons})


def run_trial(dataset: Dataset, classifier: Any, seed: int, run: int) -> Trial:
    """Run number `run`. It depends on `seed`, but not on how many other runs there are."""
    order, learner_seed = shuffled(len(dataset), seed, run)
    student, sizes = Student(dataset, classifier, learner_seed), nit_sizes(len(dataset))
    interactive, chosen = teach_by_agno(student, order[: sizes[0]], seed, run)
    lessons = {"agno": interactive, "nit": _teach_by_nit(student, order, sizes)}
    return Trial(len(dataset), student.full_correct, lessons, chosen, list(student.notes))


def shuffled(m: int, seed: int, run: int) -> tuple[Rows, int]:
    """A run's order of the rows, and its learner's seed."""
    shuffler = random.Random(f"rows {seed} {run}")
    return np.array(shuffler.sample(range(m), m), np.intp), shuffler.randrange(2**31)


def nit_sizes(m: int) -> list[int]:
    """1%, 1.5%, … and 100% of `m`, rounded up."""
    return sorted({-(-m * step // 200) for step in range(2, 201)})


def _exceeds(correct: int, level: int, full_correct: int) -> bool:
    return 100 * correct > level * full_correct


def teach_by_agno(student: Student, first: Rows, seed: int, run: int) -> tuple[Lesson, list[int]]:
    """A_agno's lesson, and the rows that it sent. It is shown only mistakes not yet sent."""
    m = len(student.dataset)
    start, trained = time.process_time(), student.seconds
    teacher = agno(Setting(m, N=4))  # A_agno never reads N
    chance = SeededChance(f"coins {seed} {run}")
    sent: list[int] = first.tolist()
    unsent = np.ones(m, bool)
    curve = []
    while True:
        rows = np.array(sent, np.intp)
        unsent[rows] = False
        mistakes = student.mistakes(rows)
        curve.append((len(sent), m - len(mistakes)))
        if _exceeds(m - len(mistakes), LEVELS[-1], student.full_correct):
            break
        reply = final_reply(teacher, frozenset(mistakes[unsent[mistakes]].tolist()), chance)
        if not isinstance(reply, Send):  # A_agno never fails, so it had nothing left to send
            student.notes["A_agno stopped early, as every remaining mistake was already sent"] = (
                None
            )
            break
        sent += sorted(reply.examples)
        teacher = reply.then
    return _lesson(curve, start, student.seconds - trained), sent


def _teach_by_nit(student: Student, order: Rows, sizes: Sequence[int]) -> Lesson:
    start, trained = time.process_time(), student.seconds
    curve = []
    for size in sizes:
        correct = len(order) - len(student.mistakes(order[:size]))
        curve.append((size, correct))
        if _exceeds(correct, LEVELS[-1], student.full_correct):
            break
    return _lesson(curve, start, student.seconds - trained)


def _lesson(curve: Sequence[Sequence[int]], start: float, learner_seconds: float) -> Lesson:
    """All time that was not the learner's is charged to the teacher."""
    return Lesson(curve, time.process_time() - start - learner_seconds, learner_seconds)
