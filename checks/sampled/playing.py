"""Playing seeded runs of any code as it is, here or on workers. Nothing is assumed of it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from teachcert.checks.parallel import in_order
from teachcert.checks.question import Question
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.reference import Run, SeededChance, Task
from teachcert.reference.chance.seeded import seeded_globals
from teachcert.reference.learners import Learner
from teachcert.reference.models import LearnerModel
from teachcert.reference.play import play
from teachcert.reference.runs import Ending, Step
from teachcert.reference.tree import Tree

PIECES = 16
"""Each takes a copy of the class to its worker, so there are few."""
REPEATED_STEPS = 300

Played = tuple[tuple[Step, ...], Ending]
"""A run without its task, which a worker need not send back."""


@dataclass(frozen=True)
class Match:
    """A teacher and a learner on one task. A run's coins depend on the seed and its number."""

    question: Question
    task: Task | Tree
    """Of a tree, each run draws a leaf."""
    learner: str | Learner
    model: LearnerModel | None
    """None for a user's, which the question gives wherever it is."""
    seed: int
    max_steps: int
    limits: Limits
    """For each run."""

    def runs(self, count: int, executor: Executor | None = None) -> Iterator[Run]:
        """That many, or up to the first that reaches a limit and so is unfinished."""
        if executor is None:
            yield from self._play(range(count))
            return
        size = -(-count // PIECES)
        pieces = [range(start, min(count, start + size)) for start in range(0, count, size)]
        with closing(in_order(executor, self.on_worker, pieces)) as results:
            for numbers, piece in zip(pieces, results, strict=True):
                for number, played in zip(numbers, piece, strict=False):
                    yield Run(self.task_of(number), *played)
                if piece[-1][1] == "unfinished":
                    return

    def on_worker(self, numbers: range) -> list[Played]:
        return [(one.steps, one.ending) for one in self._play(numbers)]

    def repeats(self, runs: Sequence[Run]) -> bool:
        """Whether the last run and the first few go the same way when they are played again."""
        numbers, left = [len(runs) - 1, *range(len(runs) - 1)], REPEATED_STEPS
        for number, again in zip(numbers, self._play(numbers), strict=False):
            if again.ending != "unfinished" and _replies(again) != _replies(runs[number]):
                return False
            if (left := left - max(len(again.steps), REPEATED_STEPS // 10)) <= 0:
                break
        return True

    def task_of(self, number: int) -> Task:
        if isinstance(self.task, Task):
            return self.task
        leaves, chance = self.task.leaves, SeededChance(f"leaf {self.seed} {number}")
        return self.task.leaf_task(leaves[chance.below(len(leaves))])

    def _play(self, numbers: Sequence[int]) -> Iterator[Run]:
        question, learner = self.question, self.question.learner_source(self.learner).maker
        for number in numbers:
            task, seed = self.task_of(number), f"{self.seed} {number}"
            budget, steps = Budget(self.limits), list[Step]()
            try:
                with seeded_globals(seed), budget.alarm():
                    one = play(
                        question.start(question.setting(task)),
                        task,
                        learner,
                        seed,
                        model=self.model or question.context(task, None, budget).model,
                        max_steps=self.max_steps,
                        on_step=partial(_note, steps, budget),
                    )
            except LimitReached:
                one = Run(task, tuple(steps), "unfinished")
            yield one
            if one.ending == "unfinished":
                return


def _note(steps: list[Step], budget: Budget, step: Step) -> None:
    steps.append(step)
    if not budget.seconds_left:  # the alarm rings only twice a second
        budget.poll()


def _replies(run: Run) -> list[object]:
    """Without the tosses, whose items are the teacher's own and need not compare equal."""
    return [(step.offered, step.reply, step.examples, step.figures) for step in run.steps]
