"""The claims of `residual`, the teacher that repairs erratum E6. docs/errata.md proves them."""

from fractions import Fraction

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import L
from teachcert.checks.paper.nonrealizable import LEMMA_7
from teachcert.exact.rules.quantities import Most, Probability
from teachcert.reference.arithmetic.intervals import exp

SOURCE = "not in the paper; see erratum E6"
_LEARNER = LEMMA_7[0].preconditions


def _harmonic(k: int) -> Fraction:
    return sum((Fraction(1, i) for i in range(1, k + 1)), Fraction(0))


def _doublings(c: Context) -> Fraction:
    k = c.task.k
    if c.parameters.get("k", -1) >= k:
        return c.TS * L(c.m) * _harmonic(k + 1)
    return c.CS * L(c.m) * (1 + _harmonic(k))


def _failure(c: Context) -> list[Bound]:
    each = exp(Fraction(-c.reference.inner.r, 2))
    return [Bound(Probability("fail"), (c.task.k + 1) * c.task.n * each)]


RESIDUAL = (
    *LEMMA_7,
    Claim(
        "doublings",
        "doublings ≤ CS·L(m)·(1 + H_k) on every run, or TS_k·L(m)·H_(k+1) if it is told k",
        SOURCE,
        lambda c: [Bound(Most("doublings"), _doublings(c))],
        _LEARNER,
    ),
    Claim(
        "examples",
        "examples ≤ r times the bound on doublings, on every run",
        SOURCE,
        lambda c: [Bound(Most("examples"), c.reference.inner.r * _doublings(c))],
        _LEARNER,
    ),
    Claim("fail_probability", "P(FAIL) ≤ (k+1)·n·e^(−r/2)", SOURCE, _failure, _LEARNER),
)
