"""Learner models by name, and a deterministic learner as a model."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self, cast

from teachcert.checks.claims.expressions import parse_number
from teachcert.reference import (
    Consistent,
    InputError,
    LearnerError,
    Noisy,
    Offer,
    Ordered,
    SeededChance,
    Smooth,
    Task,
    Uniform,
    View,
    Window,
    WorstCase,
)
from teachcert.reference.errors import none_swallowed, noted
from teachcert.reference.learners import Learner
from teachcert.reference.models import Custom, LearnerModel
from teachcert.reference.play import Classroom, ask
from teachcert.reference.runs import Step

_PLAIN: Mapping[str, LearnerModel] = {
    "worst": WorstCase(),
    "worst-case": WorstCase(),
    "consistent": Consistent(),
    "uniform": Uniform(),
    "ordered": Ordered(),
    "smooth": Smooth(),
}
_WITH_NUMBER: Mapping[str, Callable[[Any], LearnerModel]] = {
    "smooth": Smooth,
    "noisy": Noisy,
    "window": lambda rounds: Window(int(rounds) if rounds.denominator == 1 else rounds),
}
NAMES = "worst-case, consistent, uniform, ordered, smooth, smooth:ALPHA, window:J and noisy:ETA"


def is_model_name(text: str) -> bool:
    """Whether it names a model of ours, and so no file."""
    name, _, number = text.lower().replace("(", ":").rstrip(")").partition(":")
    return name in (_WITH_NUMBER if number else _PLAIN) and ".py" not in number


def model_named(text: str, default: LearnerModel) -> LearnerModel:
    """One of ours. A bare `smooth` takes its α from `default`."""
    name, _, number = text.lower().replace("(", ":").rstrip(")").partition(":")
    if number and name in _WITH_NUMBER:
        return _WITH_NUMBER[name](parse_number(number))
    if number or name not in _PLAIN:
        raise InputError(
            f"there is no learner model {text!r}: choose from {NAMES}, or give your own as "
            "FILE.py:NAME"
        )
    return default if type(default) is type(_PLAIN[name]) else _PLAIN[name]


@dataclass(frozen=True)
class OneLearner(Custom):
    """The model that holds one deterministic learner of `within`, and no other."""

    within: LearnerModel

    hears_steps = True

    def begin(self, maker: Callable[..., Any], task: Task) -> "Follower":
        return Follower(maker, task, self.within)

    @property
    def rests_on(self) -> LearnerModel:
        return self.within


def one_learner(learner: Callable[..., Any], name: str, model: LearnerModel) -> OneLearner:
    if model.drawn_by_learner:  # no deterministic learner draws
        model = Consistent()
    if not model.narrows:
        raise InputError(f"a single learner cannot be checked within the model {model}")
    return OneLearner(learner, name, model)


@dataclass(frozen=True)
class Follower:
    """It remembers the whole transcript, since the learner may read all of it."""

    learner: Learner
    task: Task
    model: LearnerModel
    steps: tuple[Step, ...] = ()

    def heard(self, step: Step, of_loop: bool) -> Self:
        """A real run of a procedure has neither the checker's pauses nor its coins."""
        before = self.steps
        if of_loop:
            figures = Counter(dict(step.figures))
            if before and before[-1].reply == "again":
                figures.update(dict(before[-1].figures))
                before = before[:-1]
            step = replace(step, figures=tuple(sorted(figures.items())), tosses=())  # type: ignore[arg-type]
        return replace(self, steps=(*before, step))

    def told(self, examples: frozenset[int]) -> Self:
        return self

    def answers(self) -> list[Offer]:
        lesson = Classroom(self.task, self.model)
        lesson.follow(self.steps)
        if not (allowed := lesson.allowed()):
            return []
        view = _Blind(self.task, tuple(allowed), lesson.sent, self.steps, None)
        with none_swallowed():
            return [
                Offer(ask(self.learner, view, cast(SeededChance, _NoChance()), self.model), self)
            ]


def _refuse(*_: object) -> NoReturn:
    raise noted(
        LearnerError(
            "only a learner that uses neither `chance` nor `view.teacher` can be checked exactly: "
            "sample this one with run, or write it as a model with lotteries"
        )
    )


class _Blind(View):
    teacher = property(_refuse, lambda *_: None)


class _NoChance:
    __getattribute__ = _refuse
