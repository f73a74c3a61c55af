"""Exact numbers: integer logarithms, and printing rationals of any size."""

from fractions import Fraction
from math import ceil, floor
from numbers import Rational
from typing import Any

import gmpy2

Exact = int | Fraction


def clg(x: Exact) -> int:
    """The least integer j ≥ 0 with 2^j ≥ x."""
    return max(-(-x.numerator // x.denominator) - 1, 0).bit_length()


def fraction(value: Any) -> Fraction:
    """Any exact rational, GMP's and NumPy's included, as a Fraction of Python integers."""
    return Fraction(int(value.numerator), int(value.denominator))


def is_exact(value: object) -> bool:
    """Whether `value` is an integer or a rational, and so not a float."""
    return isinstance(value, Rational)


def exact_text(value: Exact) -> str:
    """`p/q`, however long: Python's own `str` refuses more than 4,300 digits."""
    return f"{gmpy2.mpz(value.numerator)}/{gmpy2.mpz(value.denominator)}"


def short_text(value: Exact, digits: int = 2, *, up: bool | None = None) -> str:
    """A number for people: `3`, `2.997` or `2.4e-4`. Only a whole number looks like one.

    So 4.9999 is `4.999`. To print it after ≤ or ≥, round it `up` or down, which keeps that true.
    """
    if value < 0:
        return "-" + short_text(-value, digits, up=None if up is None else not up)
    size, rounded = Fraction(value), round if up is None else ceil if up else floor
    if size.denominator == 1 and size < 10**9:
        return str(value)
    if not Fraction(1, 10) <= size < 10**9:
        exponent = gmpy2.mpfr(gmpy2.mpq(size), 64).digits(10, 25)[1] - 1
        power = Fraction(10) ** exponent
        exponent += (size >= 10 * power) - (size < power)  # the float may be just off
        mantissa = str(rounded(size * Fraction(10) ** (digits - 1 - exponent)))
        exponent += len(mantissa) - digits
        if exponent != -1:
            return f"{mantissa[0]}.{mantissa[1:digits]}e{exponent}"
    scale = 10 ** (digits + 1)
    part = rounded(size % 1 * scale)
    whole, part = divmod(min(max(part, 1), scale - 1) if up is None else part, scale)
    return f"{floor(size) + whole}.{part:0{digits + 1}}"
