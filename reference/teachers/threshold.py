"""The threshold teacher of Dasgupta, Hsu, Poulis and Zhu (ICML 2019), as Appendix A analyses it.

It has A_base's weights, and sends an example when its added weight passes an exponential threshold
of rate λ. It sends at most 2ω·ln(1/q)·TS·L(ω) examples on average. If no hypothesis has more than
ω errors, it fails with probability at most (n−1)·q^ω, which is at most δ when N ≥ n.

Departures from the appendix: thresholds have no memory, so each round tosses fresh coins. A
hypothesis is sure to gain only half a unit of weight, so λ = 2·ln(N/δ) (erratum E8). And a rational
q ≤ e^(−λ/(2ω)) stands for the chance that one unit of weight passes no threshold.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from teachcert.reference.arithmetic.intervals import exp, ln, power
from teachcert.reference.errors import InputError
from teachcert.reference.protocol import Chance, Setting
from teachcert.reference.teachers.base import Doubling, base
from teachcert.reference.teachers.parameters import positive

MAX_RATE = 10_000


@dataclass(frozen=True)
class Threshold(Doubling):
    q: Fraction

    def sample(self, D: dict[int, int], chance: Chance) -> frozenset[int]:
        # An increase of d units sends e with probability 1 − q^d: d draws of a coin.
        p = 1 - self.q
        return frozenset(e for e, d in D.items() if chance.draws({e: p}, times=d))


def threshold(
    setting: Setting,
    delta: Fraction | None = None,
    rate: Fraction | None = None,
    omega: int | None = None,
) -> Threshold:
    """The teacher for failure probability δ, by default 1/N, or for a given `rate` λ."""
    omega = base(setting, omega).omega
    if rate is not None and (delta is not None or positive("rate", rate) > MAX_RATE):
        raise InputError(f"give either delta or a rate up to {MAX_RATE:,}")
    share = positive("delta", Fraction(1, setting.N) if delta is None else delta) / setting.N
    if share >= 1:
        raise InputError("delta must be below N")
    limit = exp(ln(share) / omega if rate is None else Fraction(-rate, 2 * omega))

    # q is the largest multiple of 1/(64ω) up to the limit, on a finer grid while that is 0.
    q, steps = Fraction(0), 64 * omega
    while not q:
        q = Fraction(floor(limit.high * steps), steps)
        # The limit can lie on the grid, and then only its exact power tells.
        if q > limit.low and (rate is not None or power(q, omega).high > share):
            q -= Fraction(1, steps)
        steps *= 2
    return Threshold(omega, q)
