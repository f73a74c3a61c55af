"""The threshold teacher of Dasgupta, Hsu, Poulis and Zhu (ICML 2019), as Appendix A analyses it.

It has A_base's weights, and sends an example when its added weight passes an exponential threshold
of rate λ. It sends at most 2ω·ln(1/q)·TS·L(ω) examples on average. If no hypothesis has more than
ω errors, it fails with probability at most (n−1)·q^ω, which is at most δ when N ≥ n.

Departures from the appendix: thresholds have no memory, so each round tosses fresh coins. A
hypothesis is sure to gain only half a unit of weight, so λ = 2·ln(N/δ) (erratum E8). And a rational
q ≤ e^(−λ/(2ω)) stands for the chance that one unit of weight passes no threshold.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Self

from teachcert.reference.arithmetic.intervals import exp, fraction_below, root_below
from teachcert.reference.errors import InputError
from teachcert.reference.models import Consistent, LearnerModel
from teachcert.reference.protocol import Accept, Chance, Fail, Send, Setting
from teachcert.reference.teachers.base import doubled, initial_weights
from teachcert.reference.teachers.parameters import positive, whole
from teachcert.reference.weights import Weights

MAX_RATE = 10_000


@dataclass(frozen=True)
class Threshold:
    omega: int
    q: Fraction
    W: Weights

    learner_model: ClassVar[LearnerModel] = Consistent()

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        if not wrong:
            return Accept({"doublings": 0, "weight": 0})
        W, D, doublings = doubled(self.W.of(wrong))
        figures = {"doublings": doublings, "weight": sum(D.values())}

        # e is sent with probability 1 − q^(2ω·D_e): one trial for each 1/(2ω) of its increase.
        p, trials = 1 - self.q, 2 * self.omega
        sent = frozenset(e for e, d in D.items() if chance.draws({e: p}, int(trials * d)))
        if not sent:
            return Fail(figures)
        return Send(sent, replace(self, W=self.W.updated(W)), figures)

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, W=self.W.renamed(new))


def threshold(
    setting: Setting,
    delta: Fraction | None = None,
    rate: Fraction | None = None,
    omega: int | None = None,
) -> Threshold:
    """The teacher for failure probability δ, by default 1/N, or for a given `rate` λ."""
    omega = whole("omega", setting.m if omega is None else omega)
    if rate is not None and (delta is not None or positive("rate", rate) > MAX_RATE):
        raise InputError(f"give either delta or a rate up to {MAX_RATE:,}")
    share = positive("delta", Fraction(1, setting.N) if delta is None else delta) / setting.N
    if share >= 1:
        raise InputError("delta must be below N")
    if rate is None:  # e^(−λ/(2ω)) is then the ω-th root of δ/N, which can be rational
        q = root_below(share, omega, steps=64 * omega)
    else:
        q = fraction_below(exp(Fraction(-rate, 2 * omega)), steps=64 * omega)
    return Threshold(omega, q, initial_weights(omega))
