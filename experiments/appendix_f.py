"""Appendix F: how much of A_agno's teaching set pruning removes, and how near TS the rest is.

The learner picks a consistent hypothesis at random, the target last. Where TS is not solved, it
lies between a counting bound and a greedy set. The defaults give these means over 70 classes, and
at m = 100, 60 of the pruned sets are smallest ones.

         m   sent   kept  pruned  TS
       100   53.5   30.8   48.2%  30.6
       500  167.0  106.4   38.2%  27.3 to 86.6
     2,500  223.1  135.6   39.9%  26.6 to 97.5
    12,500  240.4  140.6   41.8%  25.9 to 92.9
    75,000  242.9  140.1   42.0%  24.9 to 86.4
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np

from teachcert.experiments.bit_class import BitClass
from teachcert.experiments.store import Series, run_series
from teachcert.reference import Send, Setting
from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.families import APPENDIX_F_PERCENTS, appendix_f_errors
from teachcert.reference.formats import limits
from teachcert.reference.pruning import Brief, Prune, play_pruner
from teachcert.reference.replies import final_reply
from teachcert.reference.teachers.agno import agno

SIZES = (100, 500, 2_500, 12_500, 75_000)
DIFFICULTIES = (("0", "0"), *product(("0.1", "0.2", "0.3"), ("0.25", "0.5")))
"""The pairs (α, β)."""
BITS = limits.Limit(2**34, "hypotheses times examples")


@dataclass(frozen=True)
class Pruning:
    """One class, taught and then pruned."""

    m: int
    alpha: str
    beta: str
    class_seed: int
    sent: int
    kept: int
    ts_low: int
    ts_high: int

    @property
    def percent_pruned(self) -> float:
        return 100 * (self.sent - self.kept) / self.sent


def pruning_experiment(
    sizes: Sequence[int], classes: int, group: int, seed: int, solver_seconds: float, **running: Any
) -> list[list[Pruning]]:
    """For each m in `sizes` and each (α, β), teach and prune some classes, by `run_series`."""
    series = []
    for m, (alpha, beta) in product(dict.fromkeys(sizes), DIFFICULTIES):
        # Refuse a bad size now, not after the others have run.
        limits.HYPOTHESES.check(len(APPENDIX_F_PERCENTS) * group)
        BITS.check(len(APPENDIX_F_PERCENTS) * group * m)
        appendix_f_errors(m, Fraction(alpha), Fraction(beta), group=group)
        run = partial(prune_class, m, alpha, beta, group, float(solver_seconds), seed)
        series.append(Series(f"pruning-{m}-{alpha}-{beta}", {"arguments": run.args}, run))
    return run_series(series, classes, Pruning, **running)


def prune_class(
    m: int, alpha: str, beta: str, group: int, solver_seconds: float, seed: int, number: int
) -> Pruning:
    """Make one class, teach it, and prune the examples in the order that they were sent."""
    seed = Random(f"class {seed} {number} {m} {alpha} {beta}").getrandbits(32)
    errors = appendix_f_errors(m, Fraction(alpha), Fraction(beta), group=group, seed=seed)
    cls = BitClass(errors, len(APPENDIX_F_PERCENTS) * group, m)
    sent = teach(cls, seed)
    kept, _ = play_pruner(Prune(Brief(tuple(sent), (0,) * m, labels=2)), cls.best_fit)
    if not cls.is_minimal_teaching_set(kept):
        raise RuntimeError("the pruned set is not a minimal teaching set")
    low, high = cls.ts_bounds(solver_seconds)
    return Pruning(m, alpha, beta, seed, len(sent), len(kept), low, min(high, len(kept)))


def teach(cls: BitClass, seed: int) -> list[int]:
    """What A_agno sends if the learner offers random consistent hypotheses, the target last."""
    teacher = agno(Setting(cls.m, cls.n + 1))
    coins, learner = SeededChance(seed), SeededChance(f"learner {seed}")
    sent: list[int] = []
    alive = np.ones(cls.n, bool)
    while len(rivals := np.flatnonzero(alive)):
        wrong = cls.errors(rivals[learner.below(len(rivals))])
        reply = final_reply(teacher, frozenset(wrong), coins)
        assert isinstance(reply, Send)
        teacher = reply.then
        for example in sorted(reply.examples):
            sent.append(example)
            alive &= ~cls.wrong_on(example)
    return sent
