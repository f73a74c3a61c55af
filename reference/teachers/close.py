"""A_close and its wrapper: Section 3.1, Theorems 5 and 6.

A_close is A_base with ω = err₁, the first hypothesis's number of errors, and r the least integer
with 2^(r·(1−2α)) ≥ N⁸. Against a smooth(α) learner, every run sends at most r·TS·L(err₁) examples,
and it fails with probability at most (n−1)·e^(−r·(1−2α)/4), which is at most 1/N when N ≥ n.
A learner that may jump to a hypothesis with 2·err₁ errors can make it fail with certainty.

The wrapper runs it for N = 2^(2^i), and each phase takes err₁ from the hypothesis that opens it.
There is no departure from the paper but A_base's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import Self

from teachcert.reference.arithmetic.numbers import clg, fraction, is_exact
from teachcert.reference.errors import InputError
from teachcert.reference.models import Smooth
from teachcert.reference.protocol import Accept, Again, Chance, Fail, Send, Setting
from teachcert.reference.teachers.agno import phase_reaching
from teachcert.reference.teachers.base import Base, initial_weights
from teachcert.reference.teachers.parameters import whole
from teachcert.reference.teachers.phases import Phases


@dataclass(frozen=True)
class Close:
    alpha: Fraction
    r: int
    base: Base | None = None
    """Starts when the first hypothesis tells ω."""

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        err1 = max(len(wrong), 1)
        reply = (self.base or Base(err1, self.r, initial_weights(err1))).respond(wrong, chance)
        if isinstance(reply, Send):
            return Send(reply.examples, replace(self, base=reply.then), reply.figures)
        return reply

    @property
    def learner_model(self) -> Smooth:
        return Smooth(self.alpha)

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, base=self.base and self.base.renamed(new))


@dataclass(frozen=True)
class CloseAgno(Phases):
    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Send | Again:
        reply = super().respond(wrong, chance)
        # Lemma 4 (b) speaks of the phase's err₁, which only the teacher knows.
        growth = Fraction(len(wrong), self.inner.base.omega) if self.inner.base else 1
        return replace(reply, figures={**reply.figures, "growth": growth})

    def next_teacher(self) -> Close:
        return Close(self.inner.alpha, draws_in_phase(self.phase + 1, self.inner.alpha))


def close(setting: Setting, alpha: Fraction = Fraction(0)) -> Close:
    """A_close(α, N)."""
    alpha = _checked(alpha)
    top, bottom = (1 - 2 * alpha).as_integer_ratio()
    return Close(alpha, max(1, ceil(Fraction(clg(setting.N ** (8 * bottom)), top))))


def close_agno(setting: Setting, alpha: Fraction = Fraction(0), N0: int = 4) -> CloseAgno:
    """Theorem 6's teacher. It does not look at N."""
    alpha, i = _checked(alpha), phase_reaching(whole("N0", N0))
    return CloseAgno(i, Close(alpha, draws_in_phase(i, alpha)))


def draws_in_phase(i: int, alpha: Fraction) -> int:
    """r for N = 2^(2^i)."""
    return ceil((8 << i) / (1 - 2 * alpha))


def _checked(alpha: Fraction) -> Fraction:
    if not is_exact(alpha) or not 0 <= 2 * alpha < 1 or alpha.denominator > 10_000:
        raise InputError(
            f"alpha must be a fraction in [0, 1/2) with a denominator up to 10,000, not {alpha}"
        )
    return fraction(alpha)
