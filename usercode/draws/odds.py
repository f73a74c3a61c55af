"""Coins for the laws that have no end: how likely a draw in a range is to lie below a cut."""

from collections.abc import Callable
from functools import lru_cache
from math import inf
from typing import Any

import gmpy2
from gmpy2 import mpq

from teachcert.reference.arithmetic.intervals import Interval, exp
from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws.discrete import coin

BITS = 128

Odds = tuple[Interval, Interval]
"""Of an event and of its opposite. Only their ratio counts."""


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
