"""Every binary class on a few examples, up to renaming examples and swapping an example's labels.

A hypothesis is the bit set of the examples that it labels 1, and bit h of a class's code says
whether it has hypothesis h. The symmetries are those of the cube. Each orbit is listed by its
least code.
"""

from dataclasses import dataclass
from functools import cache
from itertools import permutations
from math import comb, factorial

import numpy as np
from numpy.typing import NDArray

MAX_LISTED = 5
"""Six examples have more than 2^64 / 46,080, or 4·10^14, orbits."""

Codes = NDArray[np.uint32]


@dataclass(frozen=True)
class Listing:
    """The orbits of the classes that are not empty, those with the fewest hypotheses first."""

    codes: Codes
    orbit_sizes: NDArray[np.int64]

    def require_complete(self, m: int) -> None:
        """The orbits hold all C(2^m, n) classes of each n, and so 2^(2^m) − 1 in all."""
        n = np.bitwise_count(self.codes)
        held = [int(self.orbit_sizes[n == size].sum()) for size in range((1 << m) + 1)]
        if held != [0, *(comb(1 << m, size) for size in range(1, (1 << m) + 1))]:
            raise RuntimeError(f"the listing for m = {m} is not complete")


@cache
def listing(m: int) -> Listing:
    """For m from 1 to `MAX_LISTED`. It is checked for completeness each time that it is made."""
    halves = _Halves(m)
    parts = [halves.orbits_with(upper) for upper in np.unique(halves.least).tolist()]
    codes, fixing = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(np.bitwise_count(codes), kind="stable")[1:]
    found = Listing(codes[order], (factorial(m) << m) // fixing[order])
    found.require_complete(m)
    return found


@cache
def symmetries(m: int) -> NDArray[np.uint32]:
    """A row for each symmetry, with the image of each hypothesis."""
    every = np.arange(1 << m, dtype=np.uint32)
    renamings = [
        sum(((every >> e & 1) << new for e, new in enumerate(order)), 0 * every)
        for order in permutations(range(m))
    ]
    return np.array([renamed ^ swapped for renamed in renamings for swapped in every])


def images(code: int, m: int) -> Codes:
    """The orbit of a class."""
    held = [h for h in range(1 << m) if code >> h & 1]
    return np.unique((1 << symmetries(m)[:, held]).sum(1, dtype=np.uint32))


class _Halves:
    """An example and a label cut a class into two classes on m − 1 examples: its halves.

    A symmetry picks the half that becomes the upper bits of the code, and then acts on both halves
    alike. So a least code has a least upper half, and few symmetries are left to try.
    """

    def __init__(self, m: int) -> None:
        self.m, self.width = m, 1 << m - 1
        self.every = np.arange(1 << self.width, dtype=np.uint32)
        self.moved = _Mover(symmetries(m - 1))
        self.least, self.to_least = self.every.copy(), np.zeros(len(self.every), np.intp)
        for symmetry in range(len(symmetries(m - 1))):
            image = self.moved(symmetry, self.every)
            self.to_least[image < self.least] = symmetry
            self.least = np.minimum(self.least, image)
        # For each example, the symmetry that makes it the last. It is applied to each half.
        every = np.arange(1 << m)
        rows = [
            every >> e + 1 << e | every & (1 << e) - 1 | (every >> e & 1) << m - 1 for e in range(m)
        ]
        lower, upper = (_Mover(part) for part in np.hsplit(np.array(rows), 2))
        self.cuts = [(lower(e, self.every), upper(e, self.every)) for e in range(m)]

    def orbits_with(self, upper: int) -> tuple[Codes, NDArray[np.int64]]:
        """The least codes with this upper half, and how many symmetries fix each."""
        lowers = self.every
        for e in range(self.m):
            one, other = self._cut(e, upper, lowers)
            lowers = lowers[np.minimum(self.least[one], self.least[other]) >= upper]
        keeping = np.flatnonzero(self.moved(np.arange(len(symmetries(self.m - 1))), upper) == upper)
        is_least, fixing = np.ones(len(lowers), bool), np.zeros(len(lowers), np.int64)
        for e in range(self.m):
            for one, other in permutations(self._cut(e, upper, lowers)):
                tied = np.flatnonzero(self.least[one] == upper)
                rivals = self.moved(
                    keeping[:, None], self.moved(self.to_least[one[tied]], other[tied])
                )
                is_least[tied] &= (rivals >= lowers[tied]).all(0)
                fixing[tied] += (rivals == lowers[tied]).sum(0)
        return (lowers | np.uint32(upper << self.width))[is_least], fixing[is_least]

    def _cut(self, e: int, upper: int, lowers: Codes) -> tuple[Codes, Codes]:
        codes = self.cuts[e][0][lowers] | self.cuts[e][1][upper]
        return codes >> self.width, codes & len(self.every) - 1


class _Mover:
    """Moves the bits of codes of up to 16 bits, by a table for each byte and each row of places."""

    def __init__(self, places: NDArray[np.uint32]) -> None:
        weights = np.zeros((len(places), 16), np.uint32)
        weights[:, : places.shape[1]] = 1 << places
        octets = np.arange(256, dtype=np.uint32) >> np.arange(8, dtype=np.uint32)[:, None] & 1
        self._low, self._high = weights[:, :8] @ octets, weights[:, 8:] @ octets

    def __call__(self, row: int | NDArray[np.intp], codes: int | Codes) -> Codes:
        moved: Codes = self._low[row, codes & 255] | self._high[row, codes >> 8]
        return moved
