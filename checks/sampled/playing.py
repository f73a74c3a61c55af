"""Playing seeded runs, here or on workers, and seeing that they would go the same way again."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from teachcert.checks import loading
from teachcert.checks.parallel import in_order
from teachcert.checks.question import Question
from teachcert.checks.sampled.learner_choice import learner_function
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import Limits
from teachcert.exact.explorer.branching import NOT_REPEATABLE
from teachcert.exact.explorer.purity import StateTable, repeating
from teachcert.reference import (
    LearnerError,
    Run,
    Task,
    TeacherError,
)
from teachcert.reference.chance.scripted import OffScript, replayed
from teachcert.reference.learners import Learner
from teachcert.reference.models import LearnerModel
from teachcert.reference.play import play
from teachcert.reference.protocol import AnyTeacher
from teachcert.reference.runs import Ending, Step

PIECES = 16
"""Each takes a copy of the class to its worker, so there are few."""
REPEATED_STEPS = 300

Played = tuple[tuple[Step, ...], Ending]
"""A run without its task, which a worker need not send back."""


@dataclass(frozen=True)
class Match:
    """A teacher and a learner on one task. A run depends on the seed and its number alone."""

    question: Question
    task: Task
    learner: str | Learner
    learner_source: bytes | None
    model: LearnerModel
    seed: int
    max_steps: int
    limits: Limits
    """For each run."""

    def runs(self, count: int, executor: Executor | None) -> Iterator[Run]:
        """That many, or up to the first that reaches a limit and so is unfinished."""
        if executor is None:
            yield from (Run(self.task, *played) for played in self.play(range(count)))
            return
        size = -(-count // PIECES)
        pieces = [range(start, min(count, start + size)) for start in range(0, count, size)]
        with closing(in_order(executor, self.play_all, pieces)) as results:
            for piece in results:
                yield from (Run(self.task, *played) for played in piece)
                if piece[-1][1] == "unfinished":
                    return

    def play(self, numbers: range) -> Iterator[Played]:
        if self.learner_source is not None:
            loading.ship(str(self.learner), self.learner_source)
        teacher = self.question.start(self.question.setting(self.task))
        learner = learner_function(self.learner)
        for number in numbers:
            budget = Budget(self.limits)
            steps: list[Step] = []
            try:
                with budget.alarm():
                    one = play(
                        teacher,
                        self.task,
                        learner,
                        f"{self.seed} {number}",
                        model=self.model,
                        max_steps=self.max_steps,
                        on_step=partial(_note, steps, budget),
                    )
            except LimitReached:
                one = Run(self.task, tuple(steps), "unfinished")
            yield one.steps, one.ending
            if one.ending == "unfinished":
                return

    def play_all(self, numbers: range) -> list[Played]:
        return list(self.play(numbers))


def _note(steps: list[Step], budget: Budget, step: Step) -> None:
    steps.append(step)
    if not budget.seconds_left:  # the alarm rings only twice a second
        budget.poll()


def require_repeatable_teacher(question: Question, start: AnyTeacher, runs: Sequence[Run]) -> None:
    """Play the first steps again from a new teacher, with the coins falling as they did."""
    table, left = StateTable(), REPEATED_STEPS
    held = [table.hold(start)]
    with repeating(set(table.kinds)):
        for one in runs:
            steps = one.steps[:left]
            try:
                again = list(replayed(question.start(question.setting(one.task)), one.task, steps))
            except OffScript as error:
                raise TeacherError(NOT_REPEATABLE) from error
            if tuple(step for step, _ in again) != steps:
                raise TeacherError(NOT_REPEATABLE)
            held += [table.hold(state) for _, state in again[:20] if state is not None]
            if (left := left - len(steps)) <= 0:
                break
    if table.hold(question.start(question.setting(runs[0].task))) is not held[0]:
        raise TeacherError(NOT_REPEATABLE)


def require_repeatable_learner(match: Match, runs: Sequence[Run]) -> None:
    """Play the first runs again, since a seed is worth nothing if they then go another way."""
    left = REPEATED_STEPS
    for one, (steps, ending) in zip(runs, match.play(range(len(runs))), strict=False):
        offers = [step.offered for step in steps]
        if ending != "unfinished" and offers != [step.offered for step in one.steps]:
            raise LearnerError(
                "the learner is at fault: with the same seed it gave other answers. Take its "
                "randomness from `chance`, and its memory from `view.steps`."
            )
        if (left := left - max(len(steps), REPEATED_STEPS // 10)) <= 0:
            break
