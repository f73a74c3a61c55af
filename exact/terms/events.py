"""A step of a run reduced to the numbers that claims speak of. Renaming examples keeps them."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from teachcert.reference import Run, Task
from teachcert.reference.arithmetic.numbers import Exact
from teachcert.reference.runs import FigureItems, ReplyKind
from teachcert.reference.task import shared_errors


class Offered(NamedTuple):
    """What the learner offered. Of a batch, the counts are the largest."""

    errors: int
    errors_sent: int
    """Its errors among the examples sent: Lemma 7's κ."""
    batch: int
    last_errors: int | None
    """The errors of the answer before. Exploration tracks that for smooth learners only."""
    shared_errors: int | None
    """The errors that the two have in common."""


class Event(NamedTuple):
    answer: Offered | None
    """None when no consistent hypothesis is left."""
    asked: bool
    """Whether this step opens a round, rather than following an `Again`."""
    reply: ReplyKind | Literal["exhausted"]
    new: int
    """How many examples it sends for the first time."""
    corrects: bool
    """Whether it sends one of the errors offered."""
    figures: FigureItems

    def amount(self, name: str) -> Exact:
        """What this step adds to `examples`, to `rounds`, or to a figure of the teacher's."""
        if name == "examples":
            return self.new
        if name == "rounds":
            return int(self.asked)
        return dict(self.figures).get(name, 0)


EXHAUSTED = Event(None, False, "exhausted", 0, False, ())


def numbers_of(task: Task, offered: tuple[int, ...], errors_sent: int, last: int | None) -> Offered:
    """The numbers of an offer that comes after the hypothesis `last`."""
    errors = max(len(task.errors[h]) for h in offered)
    if last is None:
        return Offered(errors, errors_sent, len(offered), None, None)
    shared = len(task.wrong(last).intersection(task.errors[offered[0]]))
    return Offered(errors, errors_sent, len(offered), len(task.errors[last]), shared)


def events_of(run: Run) -> Iterator[Event]:
    """The events of a played or recorded run."""
    task, sent = run.task, set[int]()
    asked, last = True, None
    for step in run.steps:
        errors_sent = max(shared_errors(task.errors[h], sent) for h in set(step.offered))
        answer = numbers_of(task, step.offered, errors_sent, last if asked else None)
        before = len(sent)
        sent.update(step.examples)
        corrects = any(shared_errors(task.errors[h], set(step.examples)) for h in set(step.offered))
        yield Event(answer, asked, step.reply, len(sent) - before, corrects, step.figures)
        asked, last = step.reply != "again", step.offered[-1]
    if run.ending == "exhausted":
        yield EXHAUSTED
