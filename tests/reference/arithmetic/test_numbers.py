"""A printed number never says what is false."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teachcert.reference.arithmetic.numbers import short_text

VALUES = st.builds(
    lambda whole, part, power: (whole + part) * Fraction(10) ** power,
    st.integers(-20, 20),
    st.fractions(-1, 1) | st.sampled_from([Fraction(1, 10**30), Fraction(-1, 10**30)]),
    st.sampled_from([0, 0, 0, -1, -2, -3, -40, 8, 9, 40]),
)


@given(VALUES)
def test_it_is_near_and_rounds_the_way_that_is_asked(value):
    low, near, high = (Fraction(short_text(value, up=up)) for up in (False, None, True))
    assert low <= value <= high and low <= near <= high
    assert high - low <= abs(value) / 10
    if abs(value) < 10**9 - 1:
        assert (near.denominator == 1) == (value.denominator == 1)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("4.99999", "4.999"),
        ("5.00001", "5.001"),
        ("0.99999", "0.999"),
        ("-4.99999", "-4.999"),
        ("0.099999", "0.100"),
        ("0.0099999", "1.0e-2"),
        ("1e-3", "1.0e-3"),
        ("1e9", "1.0e9"),
    ],
)
def test_near_round_numbers(value, text):
    assert short_text(Fraction(value)) == text
