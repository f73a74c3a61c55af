"""One run of a teacher against a learner."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.errors import InputError, LearnerError, TeacherError
from teachcert.reference.learners import Learner, View
from teachcert.reference.models import LearnerModel, WorstCase, refuse_smooth_batch
from teachcert.reference.protocol import Accept, AnyTeacher, Chance, Fail, Item, Rational
from teachcert.reference.replies import batch_size, check_teacher, checked_reply, own_traceback
from teachcert.reference.runs import Run, Step, Toss
from teachcert.reference.task import Task

MAX_STEPS = 100_000

# A round may toss once for each error, so transcripts share the commonest answers.
_HEADS, _TAILS, _NOTHING = Toss("coin", True), Toss("coin", False), Toss("draws", frozenset())


def model_of(teacher: object) -> LearnerModel:
    """The learner model that a teacher names, or the worst case."""
    model = getattr(teacher, "learner_model", WorstCase())
    if not isinstance(model, LearnerModel):
        raise TeacherError(
            f"learner_model is {model!r}, not WorstCase(), Consistent(), Smooth(alpha) or Uniform()"
        )
    return model


def play(
    teacher: AnyTeacher,
    task: Task,
    learner: Learner,
    seed: int | str = 0,
    *,
    model: LearnerModel | None = None,
    max_steps: int = MAX_STEPS,
    on_step: Callable[[Step], None] | None = None,
) -> Run:
    """Play until the teacher stops. The learner is held to `model`, by default the teacher's."""
    check_teacher(teacher)
    model = model or model_of(teacher)
    teacher_coins, learner_coins = SeededChance(seed), SeededChance(f"learner {seed}")
    steps: list[Step] = []
    lesson = Lesson(task, model)
    offered: tuple[int, ...] = ()
    while len(steps) < max_steps:
        if not steps or steps[-1].reply != "again":
            allowed = lesson.allowed()
            if not allowed:
                return Run(task, tuple(steps), "exhausted")
            view = View(task, tuple(allowed), lesson.sent, steps, teacher)
            answers = [
                _ask(learner, view, learner_coins, model) for _ in range(batch_size(teacher))
            ]
            offered = tuple(sorted(answers, key=task.errors.__getitem__))
        chance = Recorded(teacher_coins)
        try:
            reply = checked_reply(teacher, [task.wrong(h) for h in offered], chance, task.m)
        except TeacherError as error:
            raise in_run(error, Run(task, tuple(steps), "unfinished"), offered) from error
        steps.append(Step.of(offered, reply, chance.tosses))
        if on_step:
            on_step(steps[-1])
        if isinstance(reply, Accept | Fail):
            return Run(task, tuple(steps), "accept" if isinstance(reply, Accept) else "fail")
        teacher = reply.then
        lesson.add(steps[-1])
    return Run(task, tuple(steps), "unfinished")


class Lesson:
    """What has been sent in a run so far, and so which answers the learner's model allows."""

    def __init__(self, task: Task, model: LearnerModel) -> None:
        self._task, self._model = task, model
        self._sent: dict[int, None] = {}
        self._mistakes = [0] * len(task.errors)
        self._contenders = list(range(len(task.errors)))
        self._last: int | None = None
        self.sent = self._sent.keys()  # a set that a learner cannot change

    def allowed(self) -> Sequence[int]:
        return self._model.allowed(self._task, self._mistakes, self._last)

    def add(self, step: Step) -> None:
        refuse_smooth_batch(self._model, len(step.offered))
        self._last = step.offered[-1]
        if new := {e for e in step.examples if e not in self._sent}:
            self._sent.update(dict.fromkeys(sorted(new)))
            for h in self._contenders:
                self._mistakes[h] += _shared(self._task.errors[h], new)
            # Past k mistakes a hypothesis is out for good, so the count need not go on.
            self._contenders = [h for h in self._contenders if self._mistakes[h] <= self._task.k]


def _shared(errors: Sequence[int], examples: set[int]) -> int:
    """How many of a few examples are among errors, which are sorted and may be many."""
    if len(errors) <= 16 * len(examples):
        return len(examples.intersection(errors))
    return sum(errors[bisect_right(errors, e) - 1] == e for e in examples)


def in_run(error: TeacherError, run: Run, offered: tuple[int, ...]) -> TeacherError:
    """`error`, with the run that led to it."""
    names = ", ".join(run.task.names[h] for h in offered[:12])
    if not run.steps:
        return TeacherError(f"{error}\nIt happened on the first answer, {names}.")
    story = [*run.story()[-40:], f"It happened on the answer {names}."]
    return TeacherError("\n".join([str(error), "The run that led there:", *story]))


def without_run(error: InputError) -> str:
    """The message in one line, without its traceback and without what `in_run` adds."""
    lines = re.split("\n(?:The run that led there|It happened on)", str(error))[0].splitlines()
    return " ".join([lines[0], *lines[1:][-1:]])


def _ask(learner: Learner, view: View, chance: SeededChance, model: LearnerModel) -> int:
    try:
        answer: object = learner(view, chance)
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise LearnerError(f"the learner raised:\n{own_traceback(error)}") from error
    names = view.task.names
    if isinstance(answer, bool) or not isinstance(answer, Integral):
        raise LearnerError(
            f"the learner is at fault: it returned {answer!r}, not a number from view.allowed"
        )
    if not 0 <= int(answer) < len(names):
        raise LearnerError(f"the learner is at fault: no hypothesis has the number {answer}")
    if int(answer) not in view.allowed:
        number = 1 + sum(step.reply != "again" for step in view.steps)
        raise LearnerError(
            f"the learner is at fault: in round {number} it offered {names[int(answer)]}, which a "
            f"{model} learner may not. It could have offered {names[view.allowed[0]]}."
        )
    return int(answer)


class Recorded:
    """A `Chance` that notes the answers of another."""

    def __init__(self, chance: Chance) -> None:
        self._chance = chance
        self.tosses: list[Toss] = []

    def coin(self, p: Rational) -> bool:
        return bool(self._noted(_HEADS if self._chance.coin(p) else _TAILS))

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        item: Item = self._noted(Toss("pick", self._chance.pick(law)))
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        seen = self._chance.draws(law, times)
        self._noted(Toss("draws", seen) if seen else _NOTHING)
        return seen

    def _noted(self, toss: Toss) -> Any:
        self.tosses.append(toss)
        return toss.answer
