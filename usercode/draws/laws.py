"""Laws, made of calls to `chance`. A wide law costs one coin for each halving.

One that has no end is asked only how likely a draw in a range is to lie below a cut.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from math import comb, inf, lcm
from typing import Any

import gmpy2
from gmpy2 import mpq, mpz

from teachcert.reference.arithmetic.intervals import Interval, exp
from teachcert.reference.procedures.loop import Loop, exact

NARROW = 16
"""A law on at most so many items is one `pick`, which reads better in a counterexample."""
TRIALS_AT_ONCE = 256
BITS = 128

Odds = tuple[Interval, Interval]
"""Of an event and of its opposite. Only their ratio counts."""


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


def happens(loop: Loop, odds: Callable[..., Odds], *law: Any) -> bool:
    rarer, p = _rarer_side(odds, *law)
    if type(p) is not Interval:
        return coin(loop, p, 1)
    if not p.low:
        loop.refuse("a key is too far below another for its chance to be written. Use -np.inf.")
    return bool(loop.toss("coin", p, outcomes=2)) == rarer


def exponential(cut: Any, high: Any) -> Odds:
    """That a standard exponential number below `high` is below `cut`."""

    def within(x: Any) -> Interval:  # 1 − e^(−x), which stays precise for a tiny x
        return Interval.of(1) if x == inf else -_rounded(gmpy2.expm1, Interval.of(-x))

    return within(cut), exp(-cut) * within(high - cut)


def geometric(p: Any, cut: int, high: Any) -> Odds:
    """That a number of failures below `high` is below `cut`."""
    past_cut, past_high = (1 - p) ** cut, 0 if high == inf else (1 - p) ** high
    return Interval.of(1 - past_cut), Interval.of(past_cut - past_high)


def poisson(mean: Any, low: int, cut: int, high: Any) -> Odds:
    """That a Poisson number, at least `low` and below `high`, is below `cut`."""
    sums, term, k = [mpq(0), mpq(0)], mpq(1), low
    while k < high and (high < inf or k <= max(cut, 2 * mean) or term * 2**BITS > sums[1]):
        sums[k >= cut] += term
        k += 1
        term *= mean / k
    tail = 2 * term if k < high else 0  # past twice the mean, each term is under half the last
    return Interval.of(sums[0]), Interval(sums[1], sums[1] + tail)


def softmax(first: tuple[Any, ...], second: tuple[Any, ...]) -> Odds:
    """The sums of e^x over each of two lists."""
    top = max(first + second)
    yes, no = (sum((exp(x - top) for x in side), Interval.of(0)) for side in (first, second))
    return yes, no


@lru_cache(maxsize=4096)
def _rarer_side(odds: Callable[..., Odds], *law: Any) -> tuple[bool, Any]:
    """Tossing for the lesser of two irrational chances keeps both precise, however small one is."""
    yes, no = odds(*law)
    if yes.exact and no.exact:
        return True, yes.low / (yes.low + no.low)
    rarer = yes.low <= no.low
    return rarer, _rounded(gmpy2.mpfr, (yes if rarer else no) / (yes + no))


def _rounded(increasing: Callable[[Any], Any], x: Interval) -> Interval:
    def end(value: Any, direction: int) -> Any:
        with gmpy2.context(precision=BITS, round=direction):
            return mpq(increasing(gmpy2.mpfr(mpq(value))))

    return Interval(end(x.low, gmpy2.RoundDown), end(x.high, gmpy2.RoundUp))
