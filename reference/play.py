"""One run of a teacher against a learner."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from teachcert.reference.errors import InputError, LearnerError, TeacherError
from teachcert.reference.learners import Learner, View
from teachcert.reference.models import LearnerModel, WorstCase
from teachcert.reference.protocol import Accept, Again, AnyTeacher, Chance, Fail, Item, Rational
from teachcert.reference.replies import batch_size, check_teacher, checked_reply, own_traceback
from teachcert.reference.runs import Run, Step, Toss
from teachcert.reference.sampling import SeededChance
from teachcert.reference.task import Task

MAX_STEPS = 100_000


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
) -> Run:
    """Play until the teacher stops. The learner is held to `model`, by default the teacher's."""
    check_teacher(teacher)
    model = model or model_of(teacher)
    teacher_coins, learner_coins = SeededChance(seed), SeededChance(f"learner {seed}")
    steps: list[Step] = []
    sent: set[int] = set()
    mistakes = [0] * len(task.errors)
    offered: tuple[int, ...] = ()
    while len(steps) < max_steps:
        if not steps or steps[-1].reply != "again":
            allowed = model.allowed(task, mistakes, offered[-1] if offered else None)
            if not allowed:
                return Run(task, tuple(steps), "exhausted")
            view = View(task, tuple(allowed), sent, steps, teacher)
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
        if isinstance(reply, Accept | Fail):
            return Run(task, tuple(steps), "accept" if isinstance(reply, Accept) else "fail")
        teacher = reply.then
        if not isinstance(reply, Again):
            for example in set(steps[-1].examples) - sent:
                sent.add(example)
                for h in task.wrong_on.get(example, ()):
                    mistakes[h] += 1
    return Run(task, tuple(steps), "unfinished")


def in_run(error: TeacherError, run: Run, offered: tuple[int, ...]) -> TeacherError:
    """`error`, with the run that led to it."""
    names = ", ".join(run.task.names[h] for h in offered[:12])
    story = [*run.story()[-40:], f"It happened on the answer {names}."]
    return TeacherError("\n".join([str(error), "The run that led there:", *story]))


def _ask(learner: Learner, view: View, chance: SeededChance, model: LearnerModel) -> int:
    try:
        answer: object = learner(view, chance)
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise LearnerError(f"the learner raised:\n{own_traceback(error)}") from error
    names = view.task.names
    if not isinstance(answer, Integral) or not 0 <= int(answer) < len(names):
        raise LearnerError(f"the learner is at fault: {answer!r} is not a hypothesis's number")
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
        return bool(self._noted(Toss("coin", self._chance.coin(p))))

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        item: Item = self._noted(Toss("pick", self._chance.pick(law)))
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        seen: frozenset[Item] = self._noted(Toss("draws", self._chance.draws(law, times)))
        return seen

    def _noted(self, toss: Toss) -> Any:
        self.tosses.append(toss)
        return toss.answer
