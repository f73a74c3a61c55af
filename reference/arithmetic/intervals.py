"""Intervals of rationals, so that e and ln can enter a bound and no float decides a verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import Any

import gmpy2

from teachcert.reference.arithmetic.numbers import Exact, fraction, is_exact
from teachcert.reference.errors import InputError

PRECISION = 256
EXACT_BITS = 1 << 17
"""A power that would be longer than this is rounded outward instead of computed."""


@dataclass(frozen=True)
class Interval:
    """A real number known to lie between two rationals. They are equal when it is known exactly."""

    low: Fraction
    high: Fraction

    def __post_init__(self) -> None:
        for name, end in ("low", self.low), ("high", self.high):
            if type(end) is not Fraction or {type(end.numerator), type(end.denominator)} != {int}:
                if not is_exact(end):
                    raise InputError(f"an Interval needs integers or Fractions, not {end!r}")
                object.__setattr__(self, name, fraction(end))  # NumPy's integers would overflow

    @staticmethod
    def of(value: "Real") -> "Interval":
        if isinstance(value, Interval):
            return value
        return Interval(value, value)  # type: ignore[arg-type]

    @property
    def exact(self) -> bool:
        return self.low == self.high

    def __add__(self, other: "Real") -> "Interval":
        other = Interval.of(other)
        return Interval(self.low + other.low, self.high + other.high)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __sub__(self, other: "Real") -> "Interval":
        return self + -Interval.of(other)

    def __mul__(self, other: "Real") -> "Interval":
        other = Interval.of(other)
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(corners), max(corners))

    def __truediv__(self, other: "Real") -> "Interval":
        other = Interval.of(other)
        if other.low <= 0 <= other.high:
            raise ZeroDivisionError("division by zero")
        return self * Interval(1 / other.high, 1 / other.low)

    __radd__ = __add__
    __rmul__ = __mul__


Real = Exact | Interval


def exp(x: Real) -> Interval:
    """e^x, for x up to about 10^5 in size. Below that range it is only known to be tiny."""
    x = Interval.of(x)
    least = Fraction(-EXACT_BITS)
    value = _increasing(gmpy2.exp, Interval(max(x.low, least), max(x.high, least)))
    return value if x.low >= least else Interval(Fraction(0), value.high)


def ln(x: Real) -> Interval:
    """The natural logarithm of a positive number."""
    x = Interval.of(x)
    if x.low <= 0:
        raise ValueError("logarithm of a number that is not positive")
    return _increasing(gmpy2.log, x)


def lg(x: Real) -> Interval:
    """The logarithm to base 2, exact on powers of two."""
    x = Interval.of(x)
    if x.low <= 0:
        raise ValueError("logarithm of a number that is not positive")
    return _increasing(gmpy2.log2, x)


def sqrt(x: Real) -> Interval:
    """The square root of a number that is not negative."""
    x = Interval.of(x)
    if x.low < 0:
        raise ValueError("square root of a negative number")
    return _increasing(gmpy2.sqrt, x)


def power(base: Fraction, exponent: int) -> Interval:
    """base^exponent for a base in (0, 1], exact unless it is very long."""
    if exponent * base.denominator.bit_length() <= EXACT_BITS:
        return Interval.of(base**exponent)
    return exp(exponent * ln(base))


def _increasing(function: Callable[[Any], Any], x: Interval) -> Interval:
    # MPFR rounds the argument and the result in the direction asked.
    def end(value: Fraction, direction: int) -> Fraction:
        with gmpy2.context(precision=PRECISION, round=direction):
            return fraction(gmpy2.mpq(function(gmpy2.mpfr(gmpy2.mpq(value)))))

    return Interval(end(x.low, gmpy2.RoundDown), end(x.high, gmpy2.RoundUp))


def fraction_below(
    limit: Interval, steps: int, is_within: Callable[[Fraction], bool] = lambda _: False
) -> Fraction:
    """The largest multiple of 1/steps up to a positive number, on a finer grid while that is 0.

    `is_within` decides for a multiple that lies inside the interval.
    """
    q = Fraction(0)
    while not q:
        q = Fraction(floor(limit.high * steps), steps)
        if q > limit.low and not is_within(q):
            q -= Fraction(1, steps)
        steps *= 2
    return q


def root_below(x: Fraction, degree: int, steps: int) -> Fraction:
    """`fraction_below` the root of that degree, which can lie on the grid."""
    return fraction_below(exp(ln(x) / degree), steps, lambda q: power(q, degree).high <= x)
