"""The simplest teacher. It is good on most classes, and far from the bound of `base` on some."""

from dataclasses import dataclass
from fractions import Fraction

from teachcert import Accept, Chance, Send, Setting


@dataclass(frozen=True)
class OneMistake:
    """Send one of the learner's mistakes, chosen uniformly."""

    setting: Setting

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Send:
        if not wrong:
            return Accept()
        example = chance.pick({e: Fraction(1, len(wrong)) for e in wrong})
        return Send(frozenset({example}), then=self)
