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

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.optima import smallest_cover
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
SOLVER_EXAMPLES = 200
"""With more examples than this, classes like Appendix F's are beyond an exact solver."""

Indices = NDArray[np.integer[Any]]


class BitClass:
    """A class too large for a `Task`, as bits: `n` wrong hypotheses, and a target of zeros."""

    def __init__(self, error_sets: Iterable[Indices], n: int, m: int) -> None:
        self.n, self.m = n, m
        self._bits = np.empty((n, -(-m // 8)), np.uint8)
        self._sizes = np.empty(n, np.int64)
        for h, wrong in zip(range(n), error_sets, strict=True):
            row = np.zeros(m, bool)
            row[wrong] = True
            self._bits[h], self._sizes[h] = np.packbits(row), len(wrong)
        self._columns: dict[int, int] = {}

    def labels(self, hypothesis: int) -> bytes:
        """The hypothesis's label for each example."""
        return np.unpackbits(self._bits[hypothesis], count=self.m).tobytes()

    def errors(self, hypothesis: int) -> list[int]:
        """The examples that it gets wrong, in increasing order."""
        return np.flatnonzero(np.frombuffer(self.labels(hypothesis), bool)).tolist()

    def wrong_on(self, example: int) -> NDArray[np.bool_]:
        """For each hypothesis, whether it gets `example` wrong."""
        return (self._bits[:, example >> 3] & (128 >> (example & 7))).astype(bool)

    def best_fit(self, query: Mapping[int, int]) -> bytes:
        """The memoryless learner, for a query with one false label: the target errs only there."""
        assert sum(query.values()) == 1
        fitting = (1 << self.n) - 1
        for example, label in query.items():
            if example not in self._columns:
                column = np.packbits(self.wrong_on(example), bitorder="little")
                self._columns[example] = int.from_bytes(column.tobytes(), "little")
            fitting &= self._columns[example] if label else ~self._columns[example]
        return self.labels(fitting.bit_length() - 1) if fitting else bytes(self.m)

    def is_minimal_teaching_set(self, examples: Iterable[int]) -> bool:
        """Whether they rule out every hypothesis, and each is alone in ruling out one."""
        columns = [self.wrong_on(e) for e in examples]
        hits = np.sum(columns, axis=0)
        return bool(hits.all()) and all((column & (hits == 1)).any() for column in columns)

    def ts_bounds(self, seconds: float) -> tuple[int, int]:
        """Integers that enclose TS. On a narrow class, the solver gets `seconds` to find it."""
        low, high = self._counting_bound(), len(self._greedy_set())
        if low < high and seconds > 0 and self.m <= SOLVER_EXAMPLES:
            best = smallest_cover([self.errors(h) for h in range(self.n)], time_limit=seconds)
            low, high = max(low, best.lower_bound), min(high, best.size)
        return low, high

    def _counting_bound(self) -> int:
        """To rule out the hypotheses with the fewest errors takes at least this many examples.

        Even the best examples, taken as if no two ruled out the same hypothesis, need that many.
        """
        hardest = np.flatnonzero(self._sizes == self._sizes.min())
        at_best = np.cumsum(np.sort(self._ruled_out_by_each(hardest))[::-1])
        return 1 + int(np.searchsorted(at_best, len(hardest)))

    def _greedy_set(self) -> list[int]:
        """A teaching set: the example that rules out the most, again and again, less any spare."""
        alive, hits = np.arange(self.n), np.zeros(self.n, np.int64)
        gains, chosen = self._ruled_out_by_each(alive), []
        while len(alive):
            chosen.append(int(gains.argmax()))
            hits += self.wrong_on(chosen[-1])
            gains -= self._ruled_out_by_each(alive[hits[alive] > 0])
            alive = alive[hits[alive] == 0]
        for example in chosen.copy():
            if (without := hits - self.wrong_on(example)).all():
                hits = without
                chosen.remove(example)
        return chosen

    def _ruled_out_by_each(self, hypotheses: Indices) -> NDArray[np.int64]:
        """For each example, how many of these hypotheses get it wrong."""
        counts = np.zeros(self.m, np.int64)
        for start in range(0, len(hypotheses), 255):  # so that a sum fits in a byte
            rows = np.unpackbits(self._bits[hypotheses[start : start + 255]], axis=1, count=self.m)
            counts += rows.sum(axis=0, dtype=np.uint8)
        return counts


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
