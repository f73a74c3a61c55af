"""Teachers with a violation that one fault in the explorer would hide."""

from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert.reference import Accept, Send, Setting


@dataclass(frozen=True)
class Sound:
    setting: Setting
    last: frozenset = frozenset()

    def respond(self, wrong, chance):
        return Send(wrong, replace(self, last=wrong)) if wrong else Accept()


class Careless(Sound):
    def respond(self, wrong, chance):
        slips = self.last and chance.coin(Fraction(1, 10))
        return Accept() if slips else super().respond(wrong, chance)


class Tires(Sound):
    def respond(self, wrong, chance):
        return Accept() if self.last else super().respond(wrong, chance)


@dataclass(frozen=True)
class Lopsided:
    setting: Setting
    done: bool = False

    def respond(self, wrong, chance):
        return (
            Send(wrong, replace(self, done=wrong == {1})) if wrong and not self.done else Accept()
        )

    def renamed(self, new):
        return self


class Stalls(Sound):
    def respond(self, wrong, chance):
        return Send(frozenset(), self) if wrong else Accept()


class Overlooks(Sound):
    """It sends every example, unless it is offered one hypothesis in particular."""

    def respond(self, wrong, chance):
        everything = frozenset(range(self.setting.m))
        return Send(everything, self) if wrong - {88} else Accept()
