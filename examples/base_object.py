"""A_base once more: in plain Python, with its weights in an object and the standard generator."""

import math
import random
from fractions import Fraction

from teachcert import GiveUp, procedure


class Weights:
    def __init__(self, m):
        self.one = 2 * m  # weights are integers, in units of 1/(2m)
        self.of = dict.fromkeys(range(m), 1)

    def double(self, examples):
        """Double until they weigh 1 together. Gives how often, and what each has gained."""
        total, doublings = sum(self.of[e] for e in examples), 0
        while total << doublings < self.one:
            doublings += 1
        gains = []
        for e in examples:
            gains.append((self.of[e] << doublings) - self.of[e])
            self.of[e] <<= doublings
        return doublings, gains


def send_some(learner, rng, examples, gains, one, r):
    halve = 2 if sum(gains) > one else 1  # they can sum to almost 2
    rest = halve * one - sum(gains)
    drawn = set(rng.choices([*examples, -1], [*gains, rest], k=halve * r)) - {-1}
    if drawn:
        learner.send(sorted(drawn))
    else:
        raise GiveUp


@procedure(rng=random.Random)
def teach(setting, learner, rng):
    weights, r = Weights(setting.m), max(1, math.ceil(4 * math.log2(setting.N)))
    while True:
        wrong = learner.errors()
        if not wrong:
            return
        doublings, gains = weights.double(wrong)
        learner.report(doublings=doublings, weight=Fraction(sum(gains), weights.one))
        send_some(learner, rng, wrong, gains, weights.one, r)
