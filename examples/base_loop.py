"""A_base, the paper's Figure 1, as a NumPy loop."""

import math
from fractions import Fraction

import numpy as np

from teachcert import GiveUp, procedure


@procedure
def teach(setting, learner, rng):
    one = 2 * setting.m  # weights are integers, in units of 1/(2m)
    weights = np.ones(setting.m, dtype=int)
    r = max(1, math.ceil(4 * math.log2(setting.N)))
    while wrong := learner.errors():
        before = weights[wrong]
        while weights[wrong].sum() < one:
            weights[wrong] *= 2
            learner.report(doublings=1)
        increases = [Fraction(int(d), one) for d in weights[wrong] - before]
        learner.report(weight=sum(increases))
        halve = 2 if sum(increases) > 1 else 1  # they can sum to almost 2
        p = [d / halve for d in increases]
        draws = rng.choice([*wrong, -1], size=halve * r, p=[*p, 1 - sum(p)])
        sent = np.unique(draws[draws >= 0])
        if sent.size == 0:
            raise GiveUp
        learner.send(sent)
