"""The rules of the game between a teacher and every learner of a model."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations_with_replacement, repeat
from math import comb, factorial, prod
from typing import NamedTuple

from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.events import Answer, answer_of
from teachcert.exact.explorer.isomorphism import Blocks
from teachcert.exact.explorer.oracle import Branch, Oracle, ReplyLaw
from teachcert.exact.explorer.position import Position
from teachcert.exact.explorer.symmetry import Symmetry
from teachcert.reference import Smooth, Task, Uniform
from teachcert.reference.models import LearnerModel, refuse_smooth_batch
from teachcert.reference.replies import batch_size
from teachcert.reference.runs import Step
from teachcert.reference.task import members

MAX_BATCHES = 1 << 20


class Lot(NamedTuple):
    """One thing that the learner may offer, with its weight among the lots of a choice."""

    weight: int
    offered: tuple[int, ...]
    twins: Blocks = ()
    """Its errors, in blocks that nothing tells apart."""


Choice = list[Lot]
"""What a learner can decide on: one lot, or for the uniform learner, a lottery over all."""


class Arena:
    def __init__(self, oracle: Oracle, task: Task, model: LearnerModel, symmetric: bool) -> None:
        self.oracle, self.task, self.model = oracle, task, model
        self.symmetry = Symmetry(oracle, task, model) if symmetric else None
        self.start = Position(oracle.start, 0)
        self._remembers = isinstance(model, Smooth)
        self._random = isinstance(model, Uniform)
        self._answers: dict[tuple[int, int | None], list[int]] = {}
        self._numbers: dict[object, Answer] = {}

    def choices(self, position: Position) -> list[Choice]:
        """What the learner can do here. There is nothing when no hypothesis is left."""
        if position.pending:
            twins = self.symmetry.twins(position) if self.symmetry else ()
            return [[self._lot(1, position.pending, twins)]]
        answers, twins = self.answers(position), ()
        if self.symmetry and any(self.task.errors[h] for h in answers):
            twins = self.symmetry.twins(position)
            if not self._random:
                answers = self.symmetry.distinct_answers(position, twins, answers)
        size = batch_size(self.oracle.teacher(position.state))
        refuse_smooth_batch(self.model, size)
        batches = self._batches(answers, size)
        if self._random and answers:
            return [[self._lot(weight, batch, twins) for weight, batch in batches]]
        return [[self._lot(1, batch, twins)] for _, batch in batches]

    def answers(self, position: Position) -> list[int]:
        """The hypotheses that the model allows, one per error set where labels do not count."""
        key = position.sent, position.last
        if key not in self._answers:
            masks = self.task.masks
            mistakes = [(mask & position.sent).bit_count() for mask in masks]
            allowed = self.model.allowed(self.task, mistakes, position.last)
            if self.task.wrong_labels and not self._remembers and not self._random:
                allowed = sorted({masks[h]: h for h in reversed(allowed)}.values())
            self._answers[key] = allowed
        return self._answers[key]

    def law(self, position: Position, lot: Lot, poll: Callable[[], None]) -> ReplyLaw:
        """The teacher's replies to a lot."""
        offer = tuple(map(self.task.errors.__getitem__, lot.offered))
        return self.oracle.law(position.state, offer, poll, lot.twins)

    def answer(self, position: Position, lot: Lot) -> Answer:
        """The numbers of an offer."""
        key = lot.offered, position.sent, position.last
        if key not in self._numbers:
            sent = max((self.task.masks[h] & position.sent).bit_count() for h in lot.offered)
            self._numbers[key] = answer_of(self.task, lot.offered, sent, position.last)
        return self._numbers[key]

    def after(self, position: Position, lot: Lot, branch: Branch) -> Position | None:
        """Where a reply leads, or None if it ends the run."""
        if branch.reply == "send":
            last = lot.offered[-1] if self._remembers else None
            return Position(branch.then, position.sent | branch.examples, last)
        if branch.reply == "again":
            return Position(branch.then, position.sent, None, lot.offered)
        return None

    def step(self, lot: Lot, branch: Branch) -> Step:
        """A reply as a transcript shows it."""
        figures = self.oracle.figures[branch.figures]
        return Step(lot.offered, branch.reply, members(branch.examples), figures, branch.tosses)

    def _lot(self, weight: int, offered: tuple[int, ...], twins: Blocks) -> Lot:
        if not twins:
            return Lot(weight, offered)
        inside = map(_inside, twins, repeat(self.task.masks[offered[0]]))
        return Lot(weight, offered, tuple(filter(None, inside)))

    def _batches(self, answers: list[int], size: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each multiset of answers, with the number of orders in which it can be drawn."""
        if size == 1 or len(answers) <= 1:
            yield from ((1, (h,) * size) for h in answers)
            return
        if size > 4096 or comb(len(answers) + size - 1, size) > MAX_BATCHES:
            raise LimitReached(f"there are too many batches of {size:,} from {len(answers):,}")
        ordered = sorted(answers, key=self.task.errors.__getitem__)
        for batch in combinations_with_replacement(ordered, size):
            yield factorial(size) // prod(map(factorial, Counter(batch).values())), batch


@lru_cache(maxsize=1 << 16)
def _inside(block: tuple[int, ...], mask: int) -> tuple[int, ...]:
    return tuple([e for e in block if mask >> e & 1])
