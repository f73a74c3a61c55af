"""One run of Appendix G: A_agno and NIT teach the same learner from the same first 1% of rows."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachcert.experiments.examples import Examples, Rows
from teachcert.experiments.student import Student
from teachcert.reference import Send, Setting
from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.replies import final_reply
from teachcert.reference.teachers.agno import agno

LEVELS = (90, 95, 99)
TEACHERS = {"agno": "A_agno", "nit": "NIT"}


@dataclass(frozen=True)
class Lesson:
    """What one teacher did in one run."""

    curve: Sequence[tuple[int, int]]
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

    def __post_init__(self) -> None:
        if self.lessons.keys() != TEACHERS.keys():
            raise ValueError("a run has a lesson of each teacher")


def run_trial(examples: Examples, classifier: Any, seed: int, run: int) -> Trial:
    """Run number `run`. It depends on `seed`, but not on how many other runs there are."""
    order, learner_seed = shuffled(len(examples), seed, run)
    student, sizes = Student(examples, classifier, learner_seed), nit_sizes(len(examples))
    interactive, chosen = teach_by_agno(student, order[: sizes[0]], seed, run)
    lessons = {"agno": interactive, "nit": _teach_by_nit(student, order, sizes)}
    return Trial(len(examples), student.full_correct, lessons, chosen, list(student.notes))


def shuffled(m: int, seed: int, run: int) -> tuple[Rows, int]:
    """A run's order of the rows, and its learner's seed."""
    shuffler = random.Random(f"rows {seed} {run}")
    return np.array(shuffler.sample(range(m), m), np.intp), shuffler.randrange(2**31)


def nit_sizes(m: int) -> list[int]:
    """1%, 1.5%, … and 100% of `m`, rounded up."""
    return sorted({-(-m * step // 200) for step in range(2, 201)})


def _exceeds(correct: int, level: int, full_correct: int) -> bool:
    return 100 * correct > level * full_correct


def agno_rounds(student: Student, first: Rows, seed: int, run: int) -> Iterator[tuple[Rows, int]]:
    """The rows sent so far and the number then right. A_agno is shown mistakes not yet sent."""
    m, sent = len(student.examples), first
    teacher = agno(Setting(m, N=4))  # A_agno never reads N
    chance = SeededChance(f"coins {seed} {run}")
    unsent = np.ones(m, bool)
    while True:
        unsent[sent] = False
        mistakes = student.mistakes(sent)
        yield sent, m - len(mistakes)
        reply = final_reply(teacher, frozenset(mistakes[unsent[mistakes]].tolist()), chance)
        if not isinstance(reply, Send):  # A_agno never fails, so it had nothing left to send
            stop = "A_agno stopped early, as every remaining mistake was already sent"
            student.notes[stop] = None
            return
        sent, teacher = np.append(sent, np.array(sorted(reply.examples), np.intp)), reply.then


def teach_by_agno(student: Student, first: Rows, seed: int, run: int) -> tuple[Lesson, list[int]]:
    """A_agno's lesson, and the rows that it sent."""
    start, trained = time.process_time(), student.seconds
    curve = []
    for sent, correct in agno_rounds(student, first, seed, run):
        curve.append((len(sent), correct))
        if _exceeds(correct, LEVELS[-1], student.full_correct):
            break
    return _lesson(curve, start, student.seconds - trained), sent.tolist()


def _teach_by_nit(student: Student, order: Rows, sizes: Sequence[int]) -> Lesson:
    start, trained = time.process_time(), student.seconds
    curve = []
    for size in sizes:
        correct = len(order) - len(student.mistakes(order[:size]))
        curve.append((size, correct))
        if _exceeds(correct, LEVELS[-1], student.full_correct):
            break
    return _lesson(curve, start, student.seconds - trained)


def _lesson(curve: Sequence[tuple[int, int]], start: float, learner_seconds: float) -> Lesson:
    """All time that was not the learner's is charged to the teacher."""
    return Lesson(curve, time.process_time() - start - learner_seconds, learner_seconds)
