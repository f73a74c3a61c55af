"""Whether NCTD ≤ k, for many small binary classes at once.

A yes comes from an assignment that was found, for the class or for one that holds it. A no comes
from counting, from a search that ended, or from a SAT solver.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import bits, packed, positions
from teachcert.exact.cover.problem import Effort
from teachcert.exact.dimensions.batches import Batch, class_of, examples_of
from teachcert.exact.dimensions.distinct import Distinct
from teachcert.exact.dimensions.listing import MAX_LISTED, Codes, images
from teachcert.exact.dimensions.nonclashing import assignment_by_sat
from teachcert.reference.task import mask_of

YES, NO, OPEN = 1, 0, -1
WORK = 10_000
"""How many hypotheses a search for one assignment may look at."""
MOST_LARGE_ORBITS = 64
"""Looking through more takes longer than a search."""


def nctd_at_most(batch: Batch, k: int, *, by_size: bool = True) -> NDArray[np.int8]:
    """For each class, `YES` or `NO`. Past `MAX_LISTED` examples, it may be left `OPEN`.

    Without `by_size`, it does not use that such a class has at most 2^k·C(m, k) hypotheses.
    """
    m = examples_of(batch)
    answers = np.full(batch.shape[1], NO, np.int8)
    possible = ~_too_dense(batch, k)
    if by_size:
        possible &= batch.sum(0) <= comb(m, k) << k
    todo = np.flatnonzero(possible)
    codes = packed(batch[:, todo].T)
    if m > MAX_LISTED:
        answers[todo] = [_search(code, m, k) for code in codes]
    else:
        answers[todo] = _known(m, k).settle(np.array(codes, np.uint32))
    return answers


def _too_dense(batch: Batch, k: int) -> NDArray[np.bool_]:
    """Whether some n of its hypotheses plainly have more than k·n pairs that differ on one example.

    One of such a pair must be given that example, which then serves no other such pair.
    """
    every = np.arange(len(batch))
    while True:
        neighbours = (batch[every ^ 1 << e].view(np.uint8) for e in range(examples_of(batch)))
        degrees = sum(neighbours, np.uint8(0)) * batch
        if np.array_equal(core := degrees > k, batch):
            dense: NDArray[np.bool_] = degrees.sum(0) > 2 * k * batch.sum(0)
            return dense
        batch = core


class _Known:
    """What is settled for one m and k. NCTD never rises as hypotheses go, so a few settle many."""

    def __init__(self, m: int, k: int) -> None:
        self.m, self.k = m, k
        self.large: list[Codes] = []
        """Orbits with NCTD ≤ k."""
        self.lacking: list[Codes] = []
        """What the classes of orbits with NCTD > k lack."""

    def settle(self, codes: Codes) -> NDArray[np.int8]:
        answers, todo = np.full(len(codes), YES, np.int8), np.arange(len(codes))
        for orbit in self.large:
            todo = todo[_outside(codes[todo], orbit)]
        while len(todo):
            at, todo = todo[0], todo[1:]
            answers[at] = self._settle_one(code := int(codes[at]))
            if answers[at] == YES and len(self.large) < MOST_LARGE_ORBITS:
                self.large.append(images(self._grown(code), self.m))
                todo = todo[_outside(codes[todo], self.large[-1])]
        return answers

    def _settle_one(self, code: int) -> int:
        if (answer := _search(code, self.m, self.k)) != OPEN:
            return answer
        lacks = ~np.uint32(code)
        if any(not (lacks & ~orbit).all() for orbit in self.lacking):
            return NO
        if assignment_by_sat(Distinct(class_of(code, self.m)), self.k, Effort()):
            return YES
        self.lacking.append(~images(code, self.m))
        return NO

    def _grown(self, code: int) -> int:
        for h in positions(~code & (1 << (1 << self.m)) - 1):
            if _search(code | 1 << h, self.m, self.k) == YES:
                code |= 1 << h
        return code


_known = cache(_Known)


def _outside(codes: Codes, orbit: Codes) -> NDArray[np.intp]:
    """The positions of the classes that lie in none of the orbit's."""
    left = np.arange(len(codes))
    for start in range(0, len(orbit), 256):
        if len(left):
            left = left[(codes[left] & ~orbit[start : start + 256, None]).all(0)]
    return left


def _search(code: int, m: int, k: int) -> int:
    """Give each hypothesis k examples, first to the one that has the fewest choices left."""
    sets, missing = _choices(m, k)
    work = 0

    def extend(choices: dict[int, int]) -> int:
        nonlocal work
        if not choices:
            return YES
        h = min(choices, key=lambda h: choices[h].bit_count())
        for choice in bits(choices.pop(h)):
            if (work := work + len(choices)) > WORK:
                return OPEN
            own = sets[choice]  # a rival that fits these examples must rule out h with its own
            rest = {
                g: its if (g ^ h) & own else its & ~missing[g ^ h] for g, its in choices.items()
            }
            if (answer := extend(rest)) != NO:
                return answer
        return NO

    return extend(dict.fromkeys(positions(code), missing[0]))


@cache
def _choices(m: int, k: int) -> tuple[Sequence[int], Sequence[int]]:
    """The sets of k examples, and for each set of examples, those of them that miss it."""
    sets = [mask_of(chosen) for chosen in combinations(range(m), k)]
    return sets, packed(np.arange(1 << m)[:, None] & np.array(sets) == 0)
