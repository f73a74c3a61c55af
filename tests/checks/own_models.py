"""Learner models, learners and teachers, as users write them. Tests name them as FILE.py:NAME."""

from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert.reference import Accept, Fail, Offer, Send, Task


def consistent(task, sent):
    return [h for h, wrong in enumerate(task.errors) if sent.isdisjoint(wrong)]


def kept(task, sent, last):
    """The last answer while it is consistent, then a later one, and the first if none is."""
    legal = consistent(task, sent)
    return [last] if last in legal else [h for h in legal if h > (last or 0)] or legal or [0]


@dataclass(frozen=True)
class Sticky:
    task: Task
    sent: frozenset = frozenset()
    last: int | None = None

    def told(self, examples):
        return replace(self, sent=self.sent | examples)

    def answers(self):
        return [Offer(h, replace(self, last=h)) for h in kept(self.task, self.sent, self.last)]


class Mutable:
    """The same, told in place."""

    def __init__(self, task, sent=(), last=None):
        self.task, self.sent, self.last = task, set(sent), last

    def told(self, examples):
        self.sent |= examples
        return self

    def answers(self):
        legal = kept(self.task, self.sent, self.last)
        return [Offer(h, Mutable(self.task, self.sent, h)) for h in legal]


SENT = set()


@dataclass(frozen=True)
class Outside(Sticky):
    """The same, with the examples in a global."""

    def told(self, examples):
        SENT.update(examples)
        return self

    def answers(self):
        return [Offer(h, replace(self, last=h)) for h in kept(self.task, SENT, self.last)]


@dataclass(frozen=True)
class Wavering(Sticky):
    """Picks a consistent hypothesis, but gives its last answer instead one time in three."""

    def answers(self):
        offers = [Offer(h, replace(self, last=h)) for h in consistent(self.task, self.sent) or [0]]
        if self.last is None:
            return offers
        again = Offer(self.last, self)
        return [o if o == again else {o: Fraction(2, 3), again: Fraction(1, 3)} for o in offers]


@dataclass(frozen=True)
class Nearby(Sticky):
    """Sees labels: any consistent hypothesis within 2 of the first in the file, if there is one."""

    def answers(self):
        legal = consistent(self.task, self.sent) or [0]
        return [Offer(h, self) for h in [h for h in legal if self.task.distance(0, h) < 3] or legal]


@dataclass(frozen=True)
class Biased(Sticky):
    """One lottery, in which hypothesis h has the weight h + 1."""

    def answers(self):
        legal = consistent(self.task, self.sent) or [0]
        return [{Offer(h, self): Fraction(h + 1, sum(legal) + len(legal)) for h in legal}]


def in_turn(view, chance):
    """A deterministic learner that reads the transcript."""
    return view.allowed[(1 + len(view.steps)) % len(view.allowed)]


ASKED = []


def counting(view, chance):
    """The same, with its count in a global."""
    ASKED.append(view.sent)
    return view.allowed[len(ASKED) % len(view.allowed)]


@dataclass(frozen=True)
class Lowest:
    setting: object

    def respond(self, wrong, chance):
        return Send(frozenset({min(wrong)}), self) if wrong else Accept()


@dataclass(frozen=True)
class Patient:
    """Sends a random mistake, or half the time none, and gives up after three rounds."""

    setting: object
    rounds: int = 0

    def respond(self, wrong, chance):
        if not wrong or self.rounds == 3:
            return Fail() if wrong else Accept()
        sent = chance.draws({e: Fraction(1, 2 * len(wrong)) for e in wrong}, 1)
        return Send(sent, replace(self, rounds=self.rounds + 1))


@dataclass(frozen=True)
class Pairs(Patient):
    """The same for the mistakes that two hypotheses share, or else those of either."""

    batch_size = 2

    def respond_to_batch(self, batch, chance):
        return Patient.respond(self, batch[0] & batch[1] or batch[0] | batch[1], chance)
