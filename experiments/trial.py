"""One run of Appendix G: A_agno and NIT teach the same learner from the same first 1% of rows."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachcert.experiments.dataset import Examples, Rows
from teachcert.experiments.student import Student
from teachcert.reference import Send, Setting
from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.replies import final_reply
from teachcert.reference.teachers.agno import agno

LEVELS = (90, 95, 99)
TEACHERS = {"agno": "A_agno", "nit": "NIT"}

Rounds = Iterator[tuple[Rows, int]]
"""After each round, the rows sent so far and the number that the learner then gets right."""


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
    student = Student(examples, classifier, learner_seed)
    interactive, chosen = taught(student, agno_rounds(student, order, seed, run))
    lessons = {"agno": interactive, "nit": taught(student, nit_rounds(student, order))[0]}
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


def nit_rounds(student: Student, order: Rows, start: int = 0) -> Rounds:
    """NIT sends the rows in their order. These are its rounds with more than `start` rows."""
    for size in nit_sizes(len(order)):
        if size > start:
            yield order[:size], len(order) - len(student.mistakes(order[:size]))


def agno_rounds(student: Student, order: Rows, seed: int, run: int) -> Rounds:
    """A_agno starts from the same rows as NIT, and is shown the mistakes not yet sent."""
    m, sent = len(order), order[: nit_sizes(len(order))[0]]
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


def taught(student: Student, rounds: Rounds) -> tuple[Lesson, list[int]]:
    """The lesson up to the top level, and its rows. All time but the learner's is the teacher's."""
    start, before, curve = time.process_time(), student.seconds, []
    for sent, correct in rounds:
        curve.append((len(sent), correct))
        if _exceeds(correct, LEVELS[-1], student.full_correct):
            break
    learning = student.seconds - before
    return Lesson(curve, time.process_time() - start - learning, learning), sent.tolist()
