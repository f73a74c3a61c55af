"""Playing seeded runs, here or on workers, and seeing that they would go the same way again."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from teachcert.checks.parallel import in_order
from teachcert.checks.question import Question
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.reference import (
    LearnerError,
    Run,
    Task,
)
from teachcert.reference.chance.scripted import OffScript, replayed
from teachcert.reference.learners import Learner
from teachcert.reference.models import LearnerModel
from teachcert.reference.play import play
from teachcert.reference.runs import Ending, Step
from teachcert.usercode.evidence.history import first_state, not_repeatable, reply_text, step_text
from teachcert.usercode.evidence.randomness import no_entropy
from teachcert.usercode.evidence.subject import Subject, until_settled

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
    model: LearnerModel | None
    """None for a user's, which the question gives wherever it is."""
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
        question, task = self.question, self.task
        teacher = question.subject(question.setting(task))
        model = self.model or question.context(task, teacher, Budget(self.limits)).model
        learner = question.learner_source(self.learner).maker
        for number in numbers:
            one = until_settled(partial(self._one, teacher, learner, model, number))
            yield one.steps, one.ending
            if one.ending == "unfinished":
                return

    def _one(self, teacher: Subject, learner: Learner, model: LearnerModel, number: int) -> Run:
        budget, steps = Budget(self.limits), list[Step]()
        try:
            with budget.alarm():
                return play(
                    first_state(teacher, self.task.m),
                    self.task,
                    learner,
                    f"{self.seed} {number}",
                    model=model,
                    max_steps=self.max_steps,
                    on_step=partial(_note, steps, budget),
                )
        except LimitReached:
            return Run(self.task, tuple(steps), "unfinished")
        finally:
            teacher.require_unchanged()

    def play_all(self, numbers: range) -> list[Played]:
        return list(self.play(numbers))


def _note(steps: list[Step], budget: Budget, step: Step) -> None:
    steps.append(step)
    if not budget.seconds_left:  # the alarm rings only twice a second
        budget.poll()


def require_repeatable_teacher(teacher: Subject, runs: Sequence[Run]) -> None:
    """Play the first steps again from a new start, with the coins falling as they did."""

    def replay(run: Run, steps: Sequence[Step]) -> None:
        with teacher.watched(), no_entropy("teacher"):
            again = replayed(first_state(teacher, run.task.m), run.task, steps)
            for step in steps:
                where = step_text([run.task.errors[h] for h in step.offered]), reply_text(step)
                try:
                    now = next(again)[0]
                except OffScript as error:
                    raise not_repeatable("teacher", *where, f"did not: {error}") from error
                if now != step:
                    raise not_repeatable("teacher", *where, reply_text(now))
        teacher.require_unchanged()

    left = REPEATED_STEPS
    for run in runs:
        until_settled(partial(replay, run, steps := run.steps[:left]))
        if (left := left - max(len(steps), REPEATED_STEPS // 30)) <= 0:
            break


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
