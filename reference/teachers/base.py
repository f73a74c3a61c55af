"""A_base: Figure 1 and Theorem 1.

With r = clg(N⁴) and L(ω) = 1 + clg(ω), every run sends at most r·TS·L(ω) examples. If no
hypothesis has more than ω errors, it fails with probability at most (n−1)·e^(−r/2), which is at
most 1/N when N ≥ n.

Departure from the figure: the increases D can sum to almost 2, and are then no law, so such a
round makes 2r draws from D/2 (erratum E1).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from gmpy2 import mpq

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.models import Consistent, LearnerModel
from teachcert.reference.protocol import Accept, Chance, Fail, Rational, Send, Setting
from teachcert.reference.teachers.parameters import whole
from teachcert.reference.weights import Weights


@dataclass(frozen=True)
class Base:
    omega: int
    r: int
    W: Weights

    learner_model: ClassVar[LearnerModel] = Consistent()

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        if not wrong:
            return Accept({"doublings": 0, "weight": 0})
        W, D, doublings = doubled(self.W.of(wrong))
        added = sum(D.values())
        figures = {"doublings": doublings, "weight": added}

        if added <= 1:
            sent = chance.draws(D, self.r)
        else:
            sent = chance.draws({e: d / 2 for e, d in D.items()}, 2 * self.r)
        if not sent:
            return Fail(figures)
        return Send(sent, replace(self, W=self.W.updated(W)), figures)

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, W=self.W.renamed(new))


def doubled(W: dict[int, Rational]) -> tuple[dict[int, Rational], dict[int, Rational], int]:
    """Double these weights until they sum to at least 1. Gives them, the increases, the count."""
    total, doublings = sum(W.values()), 0
    while 2**doublings * total < 1:
        doublings += 1
    factor = mpq(2**doublings)
    gain = factor - 1
    return {e: factor * w for e, w in W.items()}, {e: gain * w for e, w in W.items()}, doublings


def initial_weights(omega: int) -> Weights:
    return Weights(mpq(1, 2 * omega))


def base(setting: Setting, omega: int | None = None) -> Base:
    """A_base(N, ω), with ω = m unless given."""
    omega = whole("omega", setting.m if omega is None else omega)
    return Base(omega, max(1, clg(setting.N**4)), initial_weights(omega))
