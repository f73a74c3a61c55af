"""Discrete laws, made of calls to `chance`. A wide law costs one coin for each halving."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from math import comb, lcm
from typing import Any

from gmpy2 import mpq, mpz

from teachcert.reference.procedures.loop import Loop, exact

NARROW = 16
"""A law on at most so many items is one `pick`, which reads better in a counterexample."""
TRIALS_AT_ONCE = 256


def whole_weights(loop: Loop, numbers: Any) -> list[int]:
    """Integers in exactly the proportions of `numbers`."""
    values = [exact(loop, number, "a probability") for number in numbers]
    if any(value < 0 for value in values):
        loop.refuse("a probability is negative")
    unit = lcm(*{value.denominator for value in values})
    return [value.numerator * (unit // value.denominator) for value in values]


def coin(loop: Loop, part: Any, whole: Any) -> bool:
    """True with probability part/whole."""
    return bool(loop.toss("coin", mpq(part, whole), outcomes=2) if 0 < part < whole else part)


def pick(loop: Loop, weights: dict[Any, Any]) -> Any:
    """One item, in proportion to its weight."""
    total = sum(weights.values())
    law = {item: mpq(weight, total) for item, weight in weights.items() if weight}
    return loop.toss("pick", law, outcomes=len(law)) if len(law) > 1 else next(iter(law))


def below(loop: Loop, count: int) -> int:
    """A uniform integer from 0 to count − 1."""
    return index(loop, range(count + 1), count)


def index(loop: Loop, ends: Sequence[int], count: int) -> int:
    """An i below `count`, in proportion to ends[i + 1] − ends[i]."""
    if count <= NARROW:
        return int(pick(loop, {i: b - a for i, (a, b) in enumerate(pairwise(ends))}))
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        left = coin(loop, ends[middle] - ends[low], ends[high] - ends[low])
        low, high = (low, middle) if left else (middle, high)
    return low


def with_repeats(loop: Loop, count: int, weights: list[int] | None, times: int) -> list[int]:
    """Independent numbers below `count`. They are uniform if there are no weights."""
    ends = range(count + 1) if weights is None else [0, *accumulate(weights)]
    return [index(loop, ends, count) for _ in range(times)]


def without_repeats(loop: Loop, count: int, weights: list[int] | None, times: int) -> list[int]:
    """Numbers below `count`, each drawn by its weight from those that are left."""
    drawn: list[int] = []
    for _ in range(times):
        if drawn:
            weights = list(weights or [1] * count)
            weights[drawn[-1]] = 0
        drawn += with_repeats(loop, count, weights, 1)
    return drawn


def successes(loop: Loop, trials: int, p: Fraction) -> int:
    """A binomial number."""
    parts = [min(TRIALS_AT_ONCE, trials - done) for done in range(0, trials, TRIALS_AT_ONCE)]
    return sum(index(loop, _binomial_ends(part, p), part + 1) for part in parts)


@lru_cache(maxsize=64)
def _binomial_ends(n: int, p: Fraction) -> list[int]:
    hit, miss = mpz(p.numerator), mpz(p.denominator - p.numerator)
    return [0, *accumulate(comb(n, k) * hit**k * miss ** (n - k) for k in range(n + 1))]
