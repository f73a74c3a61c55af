"""A worst case, and what the runs that were cut off can add to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import ceil, inf
from typing import Any

from gmpy2 import mpq

from teachcert.exact.terms.quantities import Most, Peak, Quantity, ceiling_of
from teachcert.reference import InputError
from teachcert.reference.arithmetic.numbers import fraction, short_text

Value = Fraction | float
"""The only float is infinity."""
CLOSE = Fraction(1, 10**12)


@dataclass(frozen=True)
class Worst:
    """A worst case lies from `low` to `high`. They are equal if everything was explored."""

    low: Value
    high: Value
    _uncut: Value | None = field(default=None, repr=False, compare=False)
    _strategy: Callable[[], Any] | None = field(default=None, repr=False, compare=False)

    def __repr__(self) -> str:
        low, high = (
            str(x) if isinstance(x, float) else short_text(x, 5) for x in (self.low, self.high)
        )
        return f"<Worst {low}>" if self.exact else f"<Worst {low} to {high}>"

    def __float__(self) -> float:
        if float(self.low) != float(self.high) and self.high - self.low > CLOSE:
            raise InputError(f"this worst case is not known closely enough for a float: {self!r}")
        return float(self.low)

    def __reduce__(self) -> tuple[type, tuple[Value, ...]]:
        return Worst, (self.low, self.high, self.uncut)  # its learner stays where the game is

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @property
    def uncut(self) -> Value:
        """The most that it can be, apart from what happens where a run was cut off."""
        return self.high if self._uncut is None else self._uncut

    @cached_property
    def strategy(self) -> Any:
        """The explorer's `Strategy`: a learner that attains `low`."""
        if self._strategy is None:
            raise InputError("no learner is kept for this value; `explore` gives one")
        return self._strategy()


def with_cut_runs(uncut: Value, quantity: Quantity, m: int, epsilon: Fraction) -> Value:
    """The most that a quantity can be, if runs are cut off with probability ε at most."""
    ceiling = ceiling_of(quantity, m)
    most: Value = inf if ceiling is None else ceiling
    if epsilon and isinstance(quantity, Most | Peak):
        return most
    return min(most, uncut + epsilon * most if epsilon else uncut)


def rounded_up(epsilon: Value) -> Fraction:
    """To two digits, so that the ε printed is the ε proved."""
    value = mpq(epsilon)
    digits = max(0, value.denominator.num_digits() - value.numerator.num_digits() - 1)
    while 0 < value * 10**digits < 10:
        digits += 1
    return fraction(mpq(ceil(value * 10**digits), 10**digits))
