"""Checks on the parameters that users give to the reference teachers."""

from fractions import Fraction

from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.errors import InputError


def whole(name: str, value: object, least: int = 1) -> int:
    """`value`, which must be an integer from `least` up."""
    if not is_exact(value) or fraction(value).denominator != 1 or fraction(value) < least:
        raise InputError(f"{name} must be an integer, at least {least}, not {value}")
    return int(fraction(value))


def positive(name: str, value: object) -> Fraction:
    """`value`, which must be an exact rational above 0."""
    if not is_exact(value) or fraction(value) <= 0:
        raise InputError(f"{name} must be an integer or a fraction above 0, not {value}")
    return fraction(value)
