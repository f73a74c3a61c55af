"""A_base: Figure 1 and Theorem 1.

With r = clg(N⁴) and L(ω) = 1 + clg(ω), every run sends at most r·TS·L(ω) examples. If no
hypothesis has more than ω errors, it fails with probability at most (n−1)·e^(−r/2), which is at
most 1/N when N ≥ n.

Departures from the figure: the increases D can sum to almost 2, and are then no law, so such a
round makes 2r draws from D/2. The weight of an example that was sent never matters again, and is
forgotten.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from gmpy2 import mpq

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.models import Consistent, LearnerModel
from teachcert.reference.protocol import Accept, Chance, Fail, Send, Setting
from teachcert.reference.teachers.parameters import whole
from teachcert.reference.teachers.weights import NO_WEIGHTS, Weights


@dataclass(frozen=True)
class Doubling(ABC):
    """Figure 1 but for its sampling step, in which alone the threshold teacher differs."""

    omega: int
    weights: Weights = field(default=NO_WEIGHTS, kw_only=True)
    """In units of 1/(2ω). An example that is not listed has its initial weight, one unit."""

    learner_model: ClassVar[LearnerModel] = Consistent()

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        if not wrong:
            return Accept({"doublings": 0, "weight": 0})
        one = 2 * self.omega
        before = self.weights.of(wrong, initial=1)
        total, doublings = sum(before.values()), 0
        while total << doublings < one:
            doublings += 1
        W = {e: w << doublings for e, w in before.items()}
        D = {e: W[e] - before[e] for e in wrong}
        figures = {"doublings": doublings, "weight": mpq(sum(D.values()), one)}

        sent = self.sample(D, chance)
        if not sent:
            return Fail(figures)
        return Send(sent, replace(self, weights=self.weights.updated(W, forgetting=sent)), figures)

    @abstractmethod
    def sample(self, D: dict[int, int], chance: Chance) -> frozenset[int]:
        """The examples to send, given the increase of each weight."""

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, weights=self.weights.renamed(new))


@dataclass(frozen=True)
class Base(Doubling):
    r: int

    def sample(self, D: dict[int, int], chance: Chance) -> frozenset[int]:
        one = 2 * self.omega
        halve = 2 if sum(D.values()) > one else 1
        return chance.draws({e: mpq(d, halve * one) for e, d in D.items()}, halve * self.r)


def base(setting: Setting, omega: int | None = None) -> Base:
    """A_base(N, ω), with ω = m unless given."""
    return Base(whole("omega", setting.m if omega is None else omega), max(1, clg(setting.N**4)))
