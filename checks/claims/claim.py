"""Claims as named values, and the three that every teacher is held to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

from teachcert.checks.claims.context import Context
from teachcert.exact.terms.quantities import Most, Peak, Probability, Quantity, ceiling_of
from teachcert.exact.terms.worst import Worst
from teachcert.reference.arithmetic.intervals import Interval, Real
from teachcert.reference.arithmetic.numbers import Exact, is_exact
from teachcert.reference.errors import InputError

_QUANTITIES = get_args(Quantity)


@dataclass(frozen=True)
class Bound:
    """The worst case of `quantity` is at most `value`, or below it if `strict`."""

    quantity: Quantity
    value: Real
    strict: bool = False
    ceiling: Exact | None = None
    """What no teacher can exceed on this class, if that is less than the quantity's own range."""

    def __post_init__(self) -> None:
        if type(self.quantity) not in _QUANTITIES:
            raise InputError(
                f'a Bound is on a quantity such as Most("examples"), not {self.quantity!r}'
            )
        if not (is_exact(self.value) or isinstance(self.value, Interval)):
            raise InputError(
                f"a Bound needs an integer, a Fraction or an Interval, and {self.value!r} is none. "
                "teachcert.reference.arithmetic.intervals has exact forms of exp, ln and sqrt."
            )
        if isinstance(self.value, Interval) and self.value.low > self.value.high:
            raise InputError("a Bound's Interval has its low end above its high end")

    @property
    def interval(self) -> Interval:
        return Interval.of(self.value)

    def admits(self, value: Exact | float) -> bool:
        """Whether `value` is certainly within the bound."""
        return value < self.interval.low if self.strict else value <= self.interval.low

    def excludes(self, value: Exact | float) -> bool:
        """Whether `value` is certainly beyond the bound."""
        return value >= self.interval.high if self.strict else value > self.interval.high

    def admits_but_for_cut(self, worst: Worst) -> bool:
        """Whether it holds, except perhaps on the chains of `Again` that were cut off.

        Those could bring a probability or a mean up to the bound, which a strict one must rule out.
        """
        whole = self.strict and not isinstance(self.quantity, Most | Peak)
        return self.admits(worst.high if whole else worst.uncut)

    def is_vacuous(self, m: int) -> bool:
        """Whether no teacher at all could violate it."""
        ceiling = ceiling_of(self.quantity, m) if self.ceiling is None else self.ceiling
        return ceiling is not None and self.admits(Interval.of(ceiling).high)


Precondition = Callable[[Context], str | None]
"""Gives the reason why a claim does not apply, or None if it does."""


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    source: str
    """Its place in the paper."""
    bounds: Callable[[Context], Sequence[Bound]]
    """One bound, or one for each number of errors that the first hypothesis can have."""
    preconditions: Sequence[Precondition] = ()
    taken_names: frozenset[str] = frozenset()
    """The names in a user's text that do not stand for a figure of that very name."""
    is_users: bool = False

    def reason_to_leave_out(self, context: Context) -> str | None:
        return next(filter(None, (holds(context) for holds in self.preconditions)), None)


CORRECT = Claim(
    "correct",
    "it accepts only a hypothesis with the fewest errors",
    "Section 1.1",
    lambda c: [Bound(Probability("wrong"), 0, ceiling=int(c.most_errors > c.task.k))],
)
TERMINATES = Claim(
    "terminates",
    "it stops with probability 1",
    "Section 1.1",
    lambda c: [Bound(Probability("endless"), 0)],
)
SUCCEEDS = Claim(
    "succeeds",
    "no learner makes FAIL certain",
    "Section 1.1",
    lambda c: [Bound(Probability("fail"), 1, strict=True)],
)
FOR_EVERYONE = CORRECT, TERMINATES, SUCCEEDS
