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


def short_text(value: Exact, digits: int = 2) -> str:
    """A number for people: `3`, `2.997` or `2.4e-4`. Only a whole number looks like one."""
    size = abs(Fraction(value))
    sign = "-" if value < 0 else ""
    if size.denominator == 1 and size < 10**9:
        return str(value)
    if Fraction(1, 10) <= size < 10**9:
        whole, part = divmod(round(size * 10 ** (digits + 1)), 10 ** (digits + 1))
        return f"{sign}{whole}.{part:0{digits + 1}}"
    mantissa, exponent, _ = gmpy2.mpfr(gmpy2.mpq(size), 4 * digits + 64).digits(10, digits)
    return f"{sign}{mantissa[0]}.{mantissa[1:]}e{exponent - 1}"
