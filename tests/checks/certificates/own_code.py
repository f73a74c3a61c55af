"""Users' code that goes each of the ways, for certificates to name."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert.reference import Accept, Fail, Offer, Send, Setting, Task, Weights

ONES = Weights(1)
CLAIMS = ["max_examples <= m", "fail_probability <= 1/2"]


@dataclass(frozen=True)
class OneMistake:
    setting: Setting
    slip: Fraction = Fraction(0)

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(self.slip):
            return Fail()
        return Send(frozenset({chance.pick({e: Fraction(1, len(wrong)) for e in wrong})}), self)

    def renamed(self, new):
        return self


@dataclass(frozen=True)
class Dithers:
    """Loops, with probabilities that are worth rounding."""

    setting: Setting
    parity: bool = False

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(Fraction(1, 3**40 + self.parity)):
            return Fail()
        return Send(
            chance.pick({wrong: Fraction(1, 2), frozenset(): Fraction(1, 2)}),
            replace(self, parity=not self.parity),
        )


@dataclass(frozen=True)
class Peeks:
    """It reads the weight of an example that is no mistake."""

    setting: Setting
    weights: Weights = ONES

    def respond(self, wrong, chance):
        heavier = self.weights.updated(dict.fromkeys(wrong, 1 + self.weights[0]))
        return Send(wrong, replace(self, weights=heavier)) if wrong else Accept()


class Mutable:
    def __init__(self, setting):
        self.sent = []

    def respond(self, wrong, chance):
        self.sent.append(wrong)
        return Send(wrong, self) if wrong else Accept()


LOG = []


class Logs(OneMistake):
    def respond(self, wrong, chance):
        LOG.append(wrong)
        return super().respond(wrong, chance)


class Gambles(OneMistake):
    """It nearly always does as `OneMistake`, so one look would not tell them apart."""

    def respond(self, wrong, chance):
        return (
            Accept() if random.SystemRandom().random() < 1e-12 else super().respond(wrong, chance)
        )


@dataclass(frozen=True)
class Sticky:
    task: Task
    sent: frozenset = frozenset()

    def told(self, examples):
        return replace(self, sent=self.sent | examples)

    def answers(self):
        errors = enumerate(self.task.errors)
        return [Offer(h, self) for h, wrong in errors if self.sent.isdisjoint(wrong)]


class Forgetful:
    """A model that is no plain data."""

    def __init__(self, task, sent=()):
        self.task, self.sent = task, set(sent)

    def told(self, examples):
        return Forgetful(self.task, self.sent | examples)

    answers = Sticky.answers


def most_wrong(view, chance):
    return max(view.allowed, key=lambda h: len(view.task.errors[h]))
