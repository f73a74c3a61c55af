"""Small teachers, each made to defeat one shortcut that a sweep might take."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert.reference import Accept, Fail, Send, Setting


@dataclass(frozen=True)
class OneMistake:
    setting: Setting

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Send(frozenset({chance.pick({e: Fraction(1, len(wrong)) for e in wrong})}), self)


class Declared(OneMistake):
    def renamed(self, new):
        return self


class Chatty(OneMistake):
    def respond(self, wrong, chance):
        print("offered", sorted(wrong))
        return super().respond(wrong, chance)


class AlwaysZero(OneMistake):
    def respond(self, wrong, chance):
        return Send(frozenset({0}), self) if wrong else Accept()


@dataclass(frozen=True)
class Waits:
    setting: Setting
    waited: bool = False

    def respond(self, wrong, chance):
        return Accept() if self.waited else Send(frozenset(), replace(self, waited=True))

    def renamed(self, new):
        return self


class BlindToTheLast(OneMistake):
    """It declares a symmetry, and is wrong only on a class that stands for no other."""

    def respond(self, wrong, chance):
        if self.setting.m == 3 and wrong == {2}:
            return Accept()
        return super().respond(wrong, chance)

    def renamed(self, new):
        return self


class FirstMistake(OneMistake):
    """Not symmetric, although it says so."""

    def respond(self, wrong, chance):
        return Send(frozenset({min(wrong)}), self) if wrong else Accept()

    def renamed(self, new):
        return self


@dataclass(frozen=True)
class Lowest:
    """A class that example 0 teaches takes one round, and one that the last teaches takes m."""

    def respond(self, wrong, chance):
        return Send(frozenset({min(wrong)}), self) if wrong else Accept()


def lowest(setting):
    return Lowest()


@dataclass(frozen=True)
class Dawdler:
    """It first sends an example that is no mistake, so a rival can be offered twice."""

    m: int
    ready: bool = False

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        examples = wrong if self.ready else sorted(set(range(self.m)) - wrong)[:1]
        return Send(frozenset(examples), replace(self, ready=not self.ready))


def dawdler(setting):
    return Dawdler(setting.m)


@dataclass(frozen=True)
class Counts:
    """Right whenever N bounds the class, and wrong or raising on a larger one."""

    setting: Setting
    strict: bool = False
    refuted: int = 0

    def respond(self, wrong, chance):
        if not wrong or self.refuted == self.setting.N - 1:
            assert not (self.strict and wrong), "more hypotheses than N"
            return Accept()
        return Send(frozenset({min(wrong)}), replace(self, refuted=self.refuted + 1))


@dataclass(frozen=True)
class Flaky:
    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        if chance.coin(Fraction(1, 10)):
            return Fail()
        return Send(frozenset({max(wrong)}), self, {"cost": len(wrong)})


def flaky(setting):
    return Flaky()


class FailsOnFive(OneMistake):
    def respond(self, wrong, chance):
        return Accept() if len(wrong) == 5 else super().respond(wrong, chance)


SIZE = [0]


@dataclass(frozen=True)
class ReadsGlobal:
    def respond(self, wrong, chance):
        return Send(wrong, self) if wrong and SIZE[0] != 3 else Accept()


def reads_global(setting):
    SIZE[0] = setting.N
    return ReadsGlobal()


@dataclass(frozen=True)
class Endless:
    setting: Setting
    rounds: int = 0

    def respond(self, wrong, chance):
        return Send(frozenset(), replace(self, rounds=self.rounds + 1)) if wrong else Accept()


class Raises(OneMistake):
    def respond(self, wrong, chance):
        return Send(wrong, self, {"x": Fraction(1, 2 - len(wrong))}) if wrong else Accept()


class UsesRandom(OneMistake):
    def respond(self, wrong, chance):
        return Send(frozenset({random.choice(sorted(wrong))}), self) if wrong else Accept()


@dataclass(frozen=True)
class Stalls:
    """It ends with probability 1, after any number of rounds."""

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        return Send(wrong if chance.coin(Fraction(1, 2)) else frozenset(), self)


def stalls(setting):
    return Stalls()
