"""Random numbers in bulk, the same on every machine."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


class Stream:
    """Built on PCG64's raw output, which NumPy keeps fixed; its `Generator` methods may change."""

    def __init__(self, seed: int) -> None:
        self._bits = np.random.PCG64(2 * abs(seed) - (seed < 0))

    def below(self, bound: int, count: int) -> Numbers:
        """Independent draws from 0 to `bound` − 1, each uniform to within `bound` / 2^64."""
        return (self._bits.random_raw(count) % np.uint64(bound)).view(np.int64)

    def subset(self, bound: int, size: int) -> Numbers:
        """`size` different numbers from 0 to `bound` − 1, in increasing order."""
        if 2 * size > bound:
            return np.delete(np.arange(bound), self.subset(bound, bound - size))
        chosen = np.empty(0, np.int64)
        while len(chosen) < size:
            drawn = np.sort(np.concatenate((chosen, self.below(bound, size - len(chosen)))))
            chosen = drawn[np.concatenate(([True], drawn[1:] != drawn[:-1]))]
        return chosen

    def order(self, count: int) -> Numbers:
        """The numbers from 0 to `count` − 1, shuffled."""
        return np.argsort(self._bits.random_raw(count), kind="stable")
