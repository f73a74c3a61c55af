"""A learner model's minds by number, told apart on the evidence, and what each says when asked."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from teachcert.reference import Task
from teachcert.reference.answers import Choice, choices_of, first_mind, told
from teachcert.reference.models import Custom, LearnerModel
from teachcert.reference.runs import Step
from teachcert.usercode.answering import not_repeatable
from teachcert.usercode.evidence.history import History
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject, Way


class Entry(NamedTuple):
    """Of a lottery, or the only one of an answer that is certain."""

    probability: Fraction | int
    hypothesis: int
    mind: int


def subject_of(model: LearnerModel, task: Task) -> Subject | None:
    """A user's model needs the same evidence as a user's teacher."""
    if not isinstance(model, Custom):
        return None
    source = Source.of("learner model", model.maker)
    return Subject(source, lambda maker: first_mind(partial(model.begin, maker), task), task)


class Minds:
    """The first mind has the number 0. `of_loop` says that the teacher is a procedure."""

    def __init__(
        self, model: LearnerModel, task: Task, subject: Subject | None, of_loop: bool
    ) -> None:
        self.model, self.task, self.subject, self._of_loop = model, task, subject, of_loop
        self.by_history = subject is not None and not subject.by_value
        self.values: list[Any] = []
        self._keys: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}
        self._next: dict[tuple[int, Hashable], int] = {}
        self._answers: dict[int, tuple[tuple[Entry, ...], ...]] = {}
        first = model(task) if subject is None else subject.first
        self._number(History(subject) if subject and self.by_history else first)

    def told(self, mind: int, examples: frozenset[int]) -> int:
        if (mind, examples) not in self._next:
            step = partial(told, examples=frozenset(sorted(examples)))  # built in one order
            self._next[mind, examples] = self._after(mind, step, self._call(mind, step))
        return self._next[mind, examples]

    def heard(self, mind: int, step: Step) -> int:
        """For a model that follows the whole transcript."""
        if (mind, step) not in self._next:
            plain = replace(step, figures=tuple(step.figures))
            self._next[mind, step] = self._after(
                mind, lambda live: live.heard(plain, self._of_loop)
            )
        return self._next[mind, step]

    def answers(self, mind: int) -> tuple[tuple[Entry, ...], ...]:
        """Immutable, since the kernel and the explorer both get them."""
        if mind not in self._answers:
            choices = self._call(mind, self._ask)
            if self.subject and not self.by_history:
                _require_same(choices, self._call(mind, self._ask))
            self._answers[mind] = tuple(
                tuple(
                    Entry(p, offer.hypothesis, self._offering(mind, choices, i, j))
                    for j, (offer, p) in enumerate(choice)
                )
                for i, choice in enumerate(choices)
            )
        return self._answers[mind]

    def _number(self, mind: Any) -> int:
        key = self.subject.key(mind) if self.subject and not self.by_history else mind
        if (number := self._numbers.get(key)) is None:
            self.values.append(mind)
            self._keys.append(key)
            number = self._numbers[key] = len(self.values) - 1
        return number

    def _ask(self, live: Any) -> list[Choice]:
        return choices_of(self.model, live, self.task)

    def _call(self, mind: int, call: Callable[[Any], Any]) -> Any:
        if self.subject is None:
            return call(self.values[mind])
        try:
            with self.subject.closely():
                return call(self.values[mind].live() if self.by_history else self.values[mind])
        finally:
            self.subject.require_unchanged()
            if not self.by_history and self.subject.key(self.values[mind]) != self._keys[mind]:
                self.subject.fall_back(Way.HISTORY, "it changes its own state in place")

    def _after(self, mind: int, step: Callable[[Any], Any], then: Any = None) -> int:
        if self.subject and self.by_history:
            return self._number(History(self.subject, self.values[mind], step, then))
        return self._number(self._call(mind, step) if then is None else then)

    def _offering(self, mind: int, choices: list[Choice], i: int, j: int) -> int:
        def again(live: Any) -> Any:
            _require_same(choices, now := self._ask(live))
            return now[i][j][0].then

        return self._after(mind, again) if self.by_history else self._number(choices[i][j][0].then)


def _require_same(*answers: list[Choice]) -> None:
    first, second = (f"offered {_listed(choices)}" for choices in answers)
    if first != second:
        raise not_repeatable("learner model", "After the same examples", first, second)


def _listed(choices: list[Choice]) -> list[Any]:
    return [
        c[0][0].hypothesis if len(c) == 1 else [(o.hypothesis, str(p)) for o, p in c]
        for c in choices
    ]
