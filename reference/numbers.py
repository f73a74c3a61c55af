"""Exact numbers: integer logarithms, and printing rationals of any size."""

from fractions import Fraction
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


def short_text(value: Exact) -> str:
    """A number for people: `3`, `2.997` or `2.4e-4`. Only a whole number looks like one."""
    if value.denominator == 1 and abs(value) < 10**9:
        return str(value)
    digits = 4 if Fraction(1, 10) <= abs(value) < 10**9 else 2
    mantissa, exponent, _ = gmpy2.mpfr(gmpy2.mpq(value)).digits(10, digits)
    if digits == 4:
        return f"{float(value):.3f}"
    return f"{mantissa[:-1]}.{mantissa[-1]}e{exponent - 1}"
