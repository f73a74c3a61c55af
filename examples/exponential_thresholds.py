"""The teacher of Dasgupta, Hsu, Poulis and Zhu (ICML 2019), as the paper's Appendix A gives it.

It has A_base's weights, and sends an example when its weight passes a threshold that was drawn at
the start. It fails with probability at most δ, by default 1/N. The built-in `threshold` differs:
it counts only the weight that was added, and so needs twice the rate.
"""

import math

import numpy as np

from teachcert import GiveUp, procedure


@procedure
def teach(setting, learner, rng, delta=None):
    N = max(setting.N, 2)
    rate = math.log(N / (delta or 1 / N))
    thresholds = rng.exponential(1 / rate, size=setting.m)
    weights = np.full(setting.m, 1 / (2 * setting.m))
    while wrong := learner.errors():
        while weights[wrong].sum() < 1:
            weights[wrong] *= 2
        passed = weights[wrong] > thresholds[wrong]
        if not passed.any():
            raise GiveUp
        learner.send(np.array(wrong)[passed])
