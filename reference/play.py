"""One run of a teacher against a learner."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from teachcert.reference.answers import Choice, choices_of, first_mind, no_batches, told
from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.errors import Blame, LearnerError, TeacherError
from teachcert.reference.learners import Learner, View
from teachcert.reference.models import LearnerModel, Offer, WorstCase, as_model
from teachcert.reference.protocol import Accept, AnyTeacher, Chance, Fail, Item, Rational
from teachcert.reference.replies import batch_size, check_teacher, checked_reply
from teachcert.reference.runs import Run, Step, Toss
from teachcert.reference.task import Task

MAX_STEPS = 100_000
_LEARNERS_FAULT = Blame("the learner raised", LearnerError)

# A round may toss once for each error, so transcripts share the commonest answers.
_HEADS, _TAILS, _NOTHING = Toss("coin", True), Toss("coin", False), Toss("draws", frozenset())


def model_of(teacher: object) -> LearnerModel:
    """The learner model that a teacher names, or the worst case."""
    return as_model(getattr(teacher, "learner_model", WorstCase()))


def play(
    teacher: AnyTeacher,
    task: Task,
    learner: Learner,
    seed: int | str = 0,
    *,
    model: LearnerModel | Callable[[Task], Any] | None = None,
    max_steps: int = MAX_STEPS,
    on_step: Callable[[Step], None] | None = None,
) -> Run:
    """Play until the teacher stops. The learner is held to `model`, by default the teacher's."""
    check_teacher(teacher)
    model = as_model(model) if model else model_of(teacher)
    teacher_coins, learner_coins = SeededChance(seed), SeededChance(f"learner {seed}")
    steps: list[Step] = []
    lesson = Classroom(task, model)
    offered: tuple[int, ...] = ()
    while len(steps) < max_steps:
        if not steps or steps[-1].reply != "again":
            allowed = lesson.options()
            if not allowed:
                return Run(task, tuple(steps), "exhausted")
            view = View(task, tuple(allowed), lesson.sent, _ReadOnly(steps), teacher)
            answers = [
                lesson.draw(ask(learner, view, learner_coins, model), learner_coins)
                for _ in range(batch_size(teacher))
            ]
            lesson.give(answers)
            offered = tuple(sorted((h for h, _ in answers), key=task.errors.__getitem__))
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
        lesson.hear(steps[-1])
    return Run(task, tuple(steps), "unfinished")


class _ReadOnly(Sequence[Step]):
    """A copy in each round would cost as much as the run is long."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, place: Any) -> Any:
        return self._steps[place]


class Classroom:
    """The learner's side of a run: what has been sent, and which answers its model allows."""

    def __init__(self, task: Task, model: LearnerModel) -> None:
        self._task, self._model = task, model
        self._mind = first_mind(model, task)
        self._choices: list[Choice] = []
        self._sent: dict[int, None] = {}
        self.sent = self._sent.keys()  # a set that a learner cannot change

    def follow(self, steps: Sequence[Step]) -> None:
        """Go through the steps of a run that is known to be legal."""
        for before, step in zip([None, *steps], steps, strict=False):
            if before is None or before.reply != "again":
                self.allowed()
                self.give(list(map(self.offer_of, step.offered)))
            self.hear(step)

    def allowed(self) -> list[int]:
        """The hypotheses that can come next."""
        self._choices = choices_of(self._model, self._mind, self._task)
        return sorted({offer.hypothesis for choice in self._choices for offer, _ in choice})

    def options(self) -> list[int]:
        """What a learner picks from. A lottery goes by its likeliest hypothesis."""
        allowed = self.allowed()
        if self._model.drawn_by_learner or all(len(choice) == 1 for choice in self._choices):
            return allowed
        return sorted(set(map(_likeliest, self._choices)))

    def draw(self, option: int, chance: SeededChance) -> Offer:
        """What comes of an option. Chance decides where several choices go by its name."""
        if self._model.drawn_by_learner:
            return self.offer_of(option)
        named = [choice for choice in self._choices if _likeliest(choice) == option]
        choice = named[chance.below(len(named))]
        return choice[chance.pick({number: p for number, (_, p) in enumerate(choice)})][0]

    def offer_of(self, hypothesis: int) -> Offer:
        """The first way to give an allowed hypothesis."""
        return next(o for choice in self._choices for o, _ in choice if o.hypothesis == hypothesis)

    def give(self, offers: Sequence[Offer]) -> None:
        """The learner answers with one hypothesis, or with a batch."""
        first = offers[0].then
        if len(offers) > 1 and (
            self._model.remembers_answers or any(offer.then != first for offer in offers)
        ):
            raise no_batches(self._model, len(offers))
        self._mind = first

    def hear(self, step: Step) -> None:
        if step.reply == "send":
            self._sent.update(dict.fromkeys(step.examples))
            self._mind = told(self._mind, frozenset(step.examples))


def _likeliest(choice: Choice) -> int:
    return (choice[0] if len(choice) == 1 else max(choice, key=lambda pair: pair[1]))[0].hypothesis


def in_run(error: TeacherError, run: Run, offered: tuple[int, ...]) -> TeacherError:
    """`error`, with the run that led to it."""
    names = ", ".join(run.task.names[h] for h in offered[:12])
    if not run.steps:
        return TeacherError(f"{error}\nIt happened on the first answer, {names}.", error.gist)
    story = [*run.story()[-40:], f"It happened on the answer {names}."]
    return TeacherError("\n".join([str(error), "The run that led there:", *story]), error.gist)


def ask(learner: Learner, view: View, chance: SeededChance, model: LearnerModel) -> int:
    """The learner's answer, which must be one that its model allows."""
    with _LEARNERS_FAULT:
        answer: object = learner(view, chance)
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
