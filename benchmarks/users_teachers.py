"""A_base as a user would write it, with a tuple of weights and with `Weights`."""

from dataclasses import dataclass, replace
from fractions import Fraction

from teachcert.reference import Accept, Fail, Send, clg


def round_of(setting, weights, chance):
    """The doubled weights, the examples drawn, and the figures."""
    times = clg(1 / sum(weights.values()))
    increases = {e: weight * (2**times - 1) for e, weight in weights.items()}
    added = sum(increases.values())
    halve = 2 if added > 1 else 1
    law = {e: increase / halve for e, increase in increases.items()}
    sent = chance.draws(law, halve * max(1, clg(setting.N**4)))
    doubled = {e: weight * 2**times for e, weight in weights.items()}
    return doubled, sent, {"doublings": times, "weight": added}


@dataclass(frozen=True)
class InTuple:
    setting: object
    weights: tuple

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        mine = {e: self.weights[e] for e in sorted(wrong)}
        doubled, sent, figures = round_of(self.setting, mine, chance)
        weights = tuple(doubled.get(e, weight) for e, weight in enumerate(self.weights))
        return Send(sent, replace(self, weights=weights), figures) if sent else Fail(figures)


@dataclass(frozen=True)
class InWeights:
    setting: object
    weights: object

    def respond(self, wrong, chance):
        if not wrong:
            return Accept()
        doubled, sent, figures = round_of(self.setting, self.weights.of(sorted(wrong)), chance)
        then = replace(self, weights=self.weights.updated(doubled))
        return Send(sent, then, figures) if sent else Fail(figures)


def in_tuple(setting):
    return InTuple(setting, (Fraction(1, 2 * setting.m),) * setting.m)


def in_weights(setting):
    from teachcert.reference import Weights  # release 0.1.1 has none

    return InWeights(setting, Weights(Fraction(1, 2 * setting.m)))
