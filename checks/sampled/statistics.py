"""Tests on sampled runs. They hold against any learner, since each run has coins of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, islice
from math import ceil, expm1, sqrt
from statistics import NormalDist
from typing import Any

import gmpy2

from teachcert.reference.arithmetic.intervals import PRECISION
from teachcert.reference.arithmetic.numbers import short_text

POWER = Fraction(19, 20)
CONFIDENCE = 0.99


@dataclass(frozen=True)
class Estimate:
    """A sampled mean with its confidence interval, which is approximate and decides no verdict."""

    mean: Fraction
    error: Fraction
    """Half the width of the interval."""

    @staticmethod
    def of(values: Sequence[int | Fraction], most: int) -> "Estimate":
        """By Student's t, from one or more values that lie between 0 and `most`."""
        count, freedom = len(values), len(values) - 1
        mean = Fraction(sum(values), count)
        if not freedom:
            return Estimate(mean, Fraction(most))
        # As if two more values were off by one, so that runs which all agree do not look exact.
        squares = sum(value * value for value in values) - count * mean * mean + 2
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * (8 * freedom + 3) / (8 * freedom + 1)
        t = sqrt(freedom * expm1(z * z / freedom))  # Wallace's approximation of the quantile
        error = Fraction(ceil(1000 * t * sqrt(squares / (count * freedom))), 1000)
        return Estimate(mean, min(error, Fraction(most)))

    @property
    def low(self) -> Fraction:
        return max(self.mean - self.error, Fraction(0))

    @property
    def high(self) -> Fraction:
        return self.mean + self.error

    def __str__(self) -> str:
        return f"{short_text(self.mean)} ± {float(self.error):.3f}"


@lru_cache(maxsize=1 << 10)
def critical_count(runs: int, p: Fraction, level: Fraction) -> int | None:
    """The fewest bad runs that refute "each is bad with probability at most p", if any number does.

    This is the exact binomial test: that many or more have probability at most `level`.
    """
    if p <= 0:
        return 1
    if p >= 1:
        return None
    with gmpy2.context(precision=PRECISION, round=gmpy2.RoundUp):
        enough = gmpy2.mpfr(gmpy2.mpq(1 - level))
    with gmpy2.context(precision=PRECISION, round=gmpy2.RoundDown):
        fewer = enumerate(accumulate(_binomial_terms(runs, p)), 1)
        return next((count for count, chance in fewer if chance >= enough), None)


@lru_cache(maxsize=1 << 10)
def detectable_rate(runs: int, count: int) -> Fraction:
    """A rate of bad runs from which `count` or more turn up at least 19 times in 20."""
    low, high = Fraction(0), Fraction(1)
    while high - low > high / 256:
        rate = (low + high) / 2
        with gmpy2.context(precision=PRECISION, round=gmpy2.RoundUp):
            found = sum(islice(_binomial_terms(runs, rate), count)) <= gmpy2.mpq(1 - POWER)
        low, high = (low, rate) if found else (rate, high)
    return high


def _binomial_terms(runs: int, p: Fraction) -> Iterator[Any]:
    """The chances of 0 to runs − 1 bad runs. Each errs only the way that the context rounds."""
    term = gmpy2.mpfr(gmpy2.mpq(1 - p)) ** runs
    odds = gmpy2.mpfr(gmpy2.mpq(p / (1 - p)))
    for count in range(1, runs + 1):
        yield term
        term = term * odds * (runs - count + 1) / count


def mean_is_refuted(values: Sequence[int], bound: Fraction, level: Fraction) -> bool:
    """Whether counts refute "the mean is at most `bound`".

    If it is, the product of the factors 1/2 + value/(2·bound) has mean at most 1, so by Markov's
    inequality it reaches 1/level with probability at most `level`.
    """
    if bound <= 0:
        return max(values) > bound
    with gmpy2.context(precision=PRECISION, round=gmpy2.RoundDown):
        product = gmpy2.mpfr(1)
        for value in values:
            product *= gmpy2.mpfr(gmpy2.mpq((1 + value / bound) / 2))
        return bool(product >= gmpy2.mpq(1 / level))
