"""The claims of `residual`, the teacher that repairs erratum E6, and why they hold.

κ is the fewest errors that any hypothesis has on S, so it never falls and never passes k. Call the
rounds with one value of κ a stage. Lemma 7's argument bounds the rounds.

Examples. Let C be a smallest certifying set. An answer that is not accepted has more than κ errors,
and at least k. C holds min(|B|, k + 1) of them, and only κ were sent, so at least max(1, k − κ)
members of C are unsent errors. Each doubling doubles all of those. Within a stage no example is
doubled more than L(m) times, so the stage has at most CS·L(m)/max(1, k − κ) doublings. The sum over
κ from 0 to k is CS·L(m)·(1 + H_k), and A_base draws at most r times for each doubling. Told k, an
answer that is not accepted has more than k errors, so k + 1 − κ members of a k-extended teaching
set are unsent errors.

Failure. Suppose that the teacher fails on h in stage κ. When the stage began, h had at least κ
errors on S, and it still has κ. So its unsent errors were one fixed set all along, and none was
drawn. That set weighed at most 1/2 when the stage began, and weighs at least 1 now. By Lemma 2,
this has probability at most e^(−r/2). There are n hypotheses and at most k + 1 stages.
"""

from fractions import Fraction

from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import L
from teachcert.checks.paper.nonrealizable import LEMMA_7, given
from teachcert.reference.arithmetic.intervals import exp

SOURCE = "not in the paper; see erratum E6"


def _harmonic(k: int) -> Fraction:
    return sum((Fraction(1, i) for i in range(1, k + 1)), Fraction(0))


def _doublings(c: Context) -> Fraction:
    k = c.task.k
    if c.parameters.get("k", -1) >= k:
        return c.TS * L(c.m) * _harmonic(k + 1)
    return c.CS * L(c.m) * (1 + _harmonic(k))


RESIDUAL = (
    *LEMMA_7,
    given.always(
        "doublings",
        "doublings ≤ CS·L(m)·(1 + H_k) on every run, or TS_k·L(m)·H_(k+1) if it is told k",
        SOURCE,
        _doublings,
    ),
    given.always(
        "examples",
        "examples ≤ r times the bound on doublings, on every run",
        SOURCE,
        lambda c: c.reference.inner.r * _doublings(c),
    ),
    given.fails(
        "P(FAIL) ≤ (k+1)·n·e^(−r/2)",
        SOURCE,
        lambda c: (c.task.k + 1) * c.task.n * exp(Fraction(-c.reference.inner.r, 2)),
    ),
)
