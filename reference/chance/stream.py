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
        # Both ways draw again for each repeat, so they give the same set.
        if bound > 200 * size:
            chosen: set[int] = set()
            while missing := size - len(chosen):
                chosen.update(self.below(bound, missing).tolist())
            return np.array(sorted(chosen), np.int64)
        marked = np.zeros(bound, bool)
        while missing := size - int(np.count_nonzero(marked)):
            marked[self.below(bound, missing)] = True
        return marked.nonzero()[0]

    def order(self, count: int) -> Numbers:
        """The numbers from 0 to `count` − 1, shuffled."""
        return np.argsort(self._bits.random_raw(count), kind="stable")
