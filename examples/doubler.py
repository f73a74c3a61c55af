"""A port of A_base, with a bug for `sweep` to find. doubler_mended.py is without it."""

from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert import Accept, Chance, Fail, Send, Setting, clg


@dataclass(frozen=True)
class Doubler:
    """Double the weights of the learner's mistakes, and draw examples by their increase."""

    setting: Setting
    doubled: tuple[int, ...] = ()
    """How often each example's weight has doubled. It is empty at the start."""

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        if not wrong:
            return Accept()
        m, mistakes = self.setting.m, sorted(wrong)
        doubled = self.doubled or (0,) * m
        weights = [Fraction(2 ** doubled[e], 2 * m) for e in mistakes]
        times = clg(1 / sum(weights))
        increases = [weight * (2**times - 1) for weight in weights]
        figures = {"doublings": times, "weight": sum(increases)}

        halve = 2 if sum(increases) > 1 else 1
        law = {e: increase / halve for e, increase in enumerate(increases)}
        sent = chance.draws(law, halve * max(1, clg(self.setting.N**4)))
        if not sent:
            return Fail(figures)
        doubled = tuple(count + times * (e in wrong) for e, count in enumerate(doubled))
        return Send(sent, replace(self, doubled=doubled), figures)
