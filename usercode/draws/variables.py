"""What is known so far of a continuous draw, and the coins that narrow it."""

from functools import lru_cache
from math import inf
from typing import Any

import gmpy2
from gmpy2 import mpq

from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.arithmetic.numbers import fraction
from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.draws.discrete import coin

BITS = 120
STRIDE = 4096
"""An exponential draw passes a far number in such strides, as e^(−far) is too long to write."""


class Variable:
    """A uniform or a standard exponential number, known to lie between `low` and `high`."""

    __slots__ = "exponential", "high", "loop", "low"

    low: Any
    high: Any

    def __init__(self, loop: Loop, exponential: bool) -> None:
        self.loop, self.exponential = loop, exponential
        self.low, self.high = 0, inf if exponential else 1

    def is_below(self, x: Any) -> bool:
        while self.low < x < self.high:
            cut = mpq(min(x, self.low + STRIDE))
            if self._falls_below(cut):
                self.high = cut
            else:
                self.low = cut
        return bool(self.high <= x)

    def _falls_below(self, cut: Any) -> bool:
        if not self.exponential:
            return coin(self.loop, cut - self.low, self.high - self.low)
        width = None if self.high is inf else self.high - self.low
        below, p = _rarer_side(cut - self.low, width)
        return bool(self.loop.toss("coin", p, outcomes=2)) == below


@lru_cache(maxsize=4096)
def _rarer_side(cut: Any, width: Any) -> tuple[bool, Interval]:
    """Whether an exponential number below `width` is seldom below `cut`, and the lesser chance.

    Taking the lesser keeps both chances precise, however small one of them is.
    """
    down, up = (
        gmpy2.context(precision=BITS + 8, round=way) for way in (gmpy2.RoundDown, gmpy2.RoundUp)
    )

    def ends(toward: Any, away: Any) -> tuple[Any, Any]:
        def within(x: Any, toward: Any, away: Any) -> Any:  # 1 − e^(−x)
            return 1 if x is None else toward.minus(away.expm1(gmpy2.mpfr(-x, context=away)))

        past = toward.exp(gmpy2.mpfr(-cut, context=toward))
        above = toward.mul(past, within(width and width - cut, toward, away))
        whole = within(width, away, toward)
        return toward.div(within(cut, toward, away), whole), toward.div(above, whole)

    below, above = (
        Interval(fraction(mpq(low)), fraction(mpq(high)))
        for low, high in zip(ends(down, up), ends(up, down), strict=True)
    )
    return (True, below) if below.low <= above.low else (False, above)
