"""A seeded `Chance` that samples from the exact law, alike on every machine."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from threading import RLock

import numpy as np

from teachcert.reference.arithmetic.numbers import is_exact
from teachcert.reference.chance.laws import coin_law, draws_law, pick_law
from teachcert.reference.protocol import Item, Rational

_global_generators = RLock()


class SeededChance:
    """Turns random bits into answers with integer arithmetic alone."""

    def __init__(self, seed: int | str) -> None:
        # Python keeps the bits of a seed the same across versions, but not `randrange`.
        self._bits = random.Random(str(seed)).getrandbits

    def below(self, bound: int) -> int:
        """A uniform integer from 0 to bound − 1."""
        if bound < 1:
            raise ValueError(f"there is no integer from 0 up that is below {bound}")
        while (value := self._bits((bound - 1).bit_length())) >= bound:
            pass
        return value

    def coin(self, p: Rational) -> bool:
        if not (is_exact(p) and 0 <= p.numerator <= p.denominator):
            _, (heads, _), total = coin_law(p)  # an interval, or it says what is wrong
            return self.below(total) < heads
        return self.below(int(p.denominator)) < int(p.numerator)

    def pick(self, law: Mapping[Item, Rational]) -> Item:
        checked = pick_law(law)
        ends = list(accumulate(checked.weights))
        item: Item = checked.items[bisect_right(ends, self.below(checked.total))]
        return item

    def draws(self, law: Mapping[Item, Rational], times: int) -> frozenset[Item]:
        items, weights, total = draws_law(law, times)
        if len(items) == 1:
            missed = self._always(total - weights[0], total, int(times))
            return frozenset(() if missed else items)
        ends = list(accumulate(weights))
        seen = {bisect_right(ends, self.below(total)) for _ in range(times if items else 0)}
        return frozenset(items[i] for i in sorted(seen) if i < len(items))

    def _always(self, top: int, bottom: int, times: int) -> bool:
        """True with probability (top/bottom)^times, a number too long to build.

        Reveals digits of a uniform number until an enclosure of the power settles which is less.
        """
        bits, uniform = 64, self._bits(64)
        while True:
            low, high = _enclose_power(top, bottom, times, bits)
            if uniform < low or uniform >= high:
                return uniform < low
            uniform, bits = uniform << bits | self._bits(bits), 2 * bits


@contextmanager
def seeded_globals(seed: int | str) -> Iterator[None]:
    """Seed `random` and `np.random` for one block, in one thread at a time, and put them back."""
    with _global_generators:
        python, numpy = random.getstate(), np.random.get_state(legacy=False)
        random.seed(f"globals {seed}")
        np.random.seed([random.getrandbits(32) for _ in range(4)])
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


@lru_cache(maxsize=256)
def _enclose_power(top: int, bottom: int, times: int, bits: int) -> tuple[int, int]:
    """Integers below and above 2^bits·(top/bottom)^times."""
    low = high = 1 << bits
    for digit in f"{times:b}":
        low, high = low * low >> bits, -(-high * high >> bits)
        if digit == "1":
            low, high = low * top // bottom, -(-high * top // bottom)
    return low, high
