"""The learner's side of the game: a model's states by number, and its choices in each."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement
from math import comb, factorial, lcm, prod
from typing import Any, NamedTuple

from teachcert.reference import Task
from teachcert.reference.answers import Choice, choices_of, first_mind, no_batches, told
from teachcert.reference.errors import LimitReached
from teachcert.reference.models import Custom, LearnerModel, Offer
from teachcert.reference.runs import Step
from teachcert.reference.task import members
from teachcert.usercode.evidence.history import History, not_repeatable
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject, Way

MAX_BATCHES = 1 << 20


class Ticket(NamedTuple):
    """One thing that can come of a choice: a hypothesis or a batch, and the mind after it."""

    weight: int
    """Among the tickets of its choice."""
    offered: tuple[int, ...]
    mind: int


def subject_of(model: LearnerModel, task: Task) -> Subject | None:
    """A user's model needs the same evidence as a user's teacher."""
    if not isinstance(model, Custom):
        return None
    source = Source.of("learner model", model.maker)
    return Subject(source, lambda maker: first_mind(partial(model.begin, maker), task), task)


class Minds:
    def __init__(self, model: LearnerModel, task: Task, subject: Subject | None) -> None:
        self.model, self.task, self.subject = model, task, subject
        self.by_history = subject is not None and not subject.by_value
        self.minds: list[Any] = []
        self._told: dict[tuple[int, int], int] = {}
        self._keys: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}
        self._heard: dict[tuple[int, Step], int] = {}
        first = model(task) if subject is None else subject.first
        self.start = self.number(History(subject) if subject and self.by_history else first)

    def number(self, mind: Any) -> int:
        key = self.subject.key(mind) if self.subject and not self.by_history else mind
        if key not in self._numbers:
            self.minds.append(mind)
            self._keys.append(key)
            self._numbers[key] = len(self.minds) - 1
        return self._numbers[key]

    def told(self, mind: int, examples: int) -> int:
        """After a `Send` of this bit set."""
        if (mind, examples) not in self._told:
            step = partial(told, examples=frozenset(members(examples)))
            self._told[mind, examples] = self._after(mind, step, self._call(mind, step))
        return self._told[mind, examples]

    def heard(self, mind: int, step: Step) -> int:
        """For a model that follows the whole transcript."""
        if (mind, step) not in self._heard:  # a witness must find the same mind again
            plain = replace(step, figures=tuple(step.figures))
            self._heard[mind, step] = self._after(mind, lambda live: live.heard(plain))
        return self._heard[mind, step]

    def choices(self, mind: int, size: int) -> list[list[Ticket]]:
        """What it can decide on, when it is asked for `size` hypotheses."""
        choices = self._call(mind, self._answers)
        if self.subject and not self.by_history:
            _require_same(choices, self._call(mind, self._answers))
        if self.model.narrows and not self.model.sees_labels and self.task.wrong_labels:
            first = {self.task.masks[c[0][0].hypothesis]: c for c in reversed(choices)}
            choices = list(first.values())[::-1]
        tickets = [
            [
                Ticket(weight, (offer.hypothesis,), self._offering(mind, choices, i, j, offer))
                for j, ((offer, _), weight) in enumerate(zip(choice, _weights(choice), strict=True))
            ]
            for i, choice in enumerate(choices)
        ]
        return tickets if size == 1 or not tickets else self._batches(mind, tickets, size)

    def _answers(self, live: Any) -> list[Choice]:
        return choices_of(self.model, live, self.task)

    def _call(self, mind: int, call: Any) -> Any:
        if self.subject is None:
            return call(self.minds[mind])
        try:
            with self.subject.closely():
                return call(self.minds[mind].live() if self.by_history else self.minds[mind])
        finally:
            self.subject.require_unchanged()
            if not self.by_history and self.subject.key(self.minds[mind]) != self._keys[mind]:
                self.subject.fall_back(Way.HISTORY, "it changes its own state in place")

    def _after(self, mind: int, step: Any, then: Any = None) -> int:
        if self.subject and self.by_history:
            return self.number(History(self.subject, self.minds[mind], step, then))
        return self.number(self._call(mind, step) if then is None else then)

    def _offering(self, mind: int, choices: list[Choice], i: int, j: int, offer: Offer) -> int:
        def again(live: Any) -> Any:
            _require_same(choices, now := self._answers(live))
            return now[i][j][0].then

        return self._after(mind, again, None) if self.by_history else self.number(offer.then)

    def _batches(self, mind: int, tickets: list[list[Ticket]], size: int) -> list[list[Ticket]]:
        """Any multiset of its answers, or independent draws from its one lottery."""
        every = sorted(
            (t for c in tickets for t in c), key=lambda t: self.task.errors[t.offered[0]]
        )
        lottery = len(every) > len(tickets)
        if any(t.mind != mind for t in every) or (lottery and len(tickets) > 1):
            raise no_batches(self.model, size)
        if len(every) > 1 and (size > 4096 or comb(len(every) + size - 1, size) > MAX_BATCHES):
            raise LimitReached(f"there are too many batches of {size:,} from {len(every):,}")
        batches = list(_multisets(every, size, mind))
        return [batches] if lottery else [[batch._replace(weight=1)] for batch in batches]


def _weights(choice: Choice) -> list[int]:
    total = lcm(*{p.denominator for _, p in choice})
    return [p.numerator * (total // p.denominator) for _, p in choice]


def _multisets(tickets: Sequence[Ticket], size: int, mind: int) -> Iterator[Ticket]:
    for batch in combinations_with_replacement(range(len(tickets)), size):
        counts = Counter(batch)
        orders = factorial(size) // prod(map(factorial, counts.values())) if len(counts) > 1 else 1
        weight = orders * prod([tickets[i].weight for i in batch])
        yield Ticket(weight, tuple([tickets[i].offered[0] for i in batch]), mind)


def _require_same(*answers: list[Choice]) -> None:
    first, second = (f"offered {_listed(choices)}" for choices in answers)
    if first != second:
        raise not_repeatable("learner model", "After the same examples", first, second)


def _listed(choices: list[Choice]) -> list[Any]:
    return [
        c[0][0].hypothesis if len(c) == 1 else [(o.hypothesis, str(p)) for o, p in c]
        for c in choices
    ]
