"""A binary class too large for a `Task`, as a matrix of bits, with proved bounds on its TS."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.optima import smallest_cover

SOLVER_EXAMPLES = 200
"""With more examples than this, classes like Appendix F's are beyond an exact solver."""

Indices = NDArray[np.integer[Any]]


class BitClass:
    """`n` wrong hypotheses beside a target that labels every example 0. No error set is empty."""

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
