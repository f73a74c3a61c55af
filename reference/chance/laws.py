"""Checking a law that a teacher hands to `chance`, and putting it over one denominator."""

from collections.abc import Mapping
from math import lcm
from numbers import Integral
from typing import Any, NamedTuple

from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.arithmetic.numbers import is_exact
from teachcert.reference.errors import TeacherError
from teachcert.reference.protocol import Rational


class Law(NamedTuple):
    """Item i has probability weights[i] / total, which is positive."""

    items: tuple[Any, ...]
    weights: tuple[int, ...]
    total: int


def require_exact(value: object, what: str) -> None:
    """Refuse anything but an integer or a rational."""
    if not is_exact(value):
        raise TeacherError(
            f"{what} is {value!r}, a {type(value).__name__}, which is not exact. Write "
            "Fraction(1, 3) for 1/3, with `from fractions import Fraction`."
        )


def coin_law(p: Rational | Interval) -> Law:
    """The law of `coin(p)`. An irrational p comes as an interval, and this takes its low end."""
    if isinstance(p, Interval):
        if not 0 < p.low <= p.high < 1:
            raise TeacherError("a coin's interval must lie strictly between 0 and 1")
        p = p.low
    require_exact(p, "a coin's probability")
    if not 0 <= p <= 1:
        raise TeacherError(f"a coin's probability must lie between 0 and 1, but it is {p}")
    return pick_law({True: p, False: 1 - p})


def pick_law(law: Mapping[Any, Rational]) -> Law:
    """The law of `pick(law)`."""
    checked = _checked(law)
    if sum(checked.weights) != checked.total:
        raise TeacherError(
            f"the law given to pick is no distribution: it sums to {sum(law.values())}, not 1"
        )
    return checked


def draws_law(law: Mapping[Any, Rational], times: int) -> Law:
    """The law of one draw of `draws(law, times)`."""
    if not isinstance(times, int | Integral) or times < 0:
        raise TeacherError(f"draws needs a whole number of times, not {times!r}")
    checked = _checked(law)
    if sum(checked.weights) > checked.total:
        raise TeacherError(
            f"the law given to draws is no distribution: it sums to {sum(law.values())}, above 1"
        )
    return checked


def _checked(law: Mapping[Any, Rational]) -> Law:
    if not isinstance(law, Mapping):
        raise TeacherError(f"a law maps items to probabilities, but this is a {type(law).__name__}")
    for p in {type(p): p for p in law.values()}.values():
        require_exact(p, "a probability")
    ratios = {item: (int(p.numerator), int(p.denominator)) for item, p in law.items() if p}
    total = lcm(*{denominator for _, denominator in ratios.values()})
    weights = tuple(top * (total // bottom) for top, bottom in ratios.values())
    if weights and min(weights) < 0:
        raise TeacherError(f"a law is no distribution: it holds {min(law.values())}, below 0")
    return Law(tuple(ratios), weights, total)
