"""The claims of A_base and of the threshold teacher, which share their weights.

Each doubling doubles a member of a smallest teaching set whose weight was below 1. So there are at
most TS·L(ω) doublings, and A_base draws at most r times for each. A hypothesis with at most ω
errors has gained half a unit of weight by the end of its round, so all draws so far have missed it
with probability at most e^(−r/2).

"At least TS examples are sent" is no claim, because a learner may offer the target early.
"""

from fractions import Fraction

from teachcert.checks.claims.claim import Bound
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import Given, L, consistent_learner, errors_within
from teachcert.exact.terms.quantities import ExpectedExamples
from teachcert.reference.arithmetic.intervals import exp, ln, power


def _doublings(c: Context) -> int:
    return c.TS * L(c.reference.omega)


def _few_errors(c: Context) -> str | None:
    return errors_within(c.reference.omega, c)


def _expected(c: Context) -> list[Bound]:
    most = 2 * c.reference.omega * _doublings(c) * ln(1 / c.reference.q)
    return [Bound(ExpectedExamples(), most)]


given = Given(consistent_learner)
LEMMA_1 = (
    given.always("doublings", "doublings ≤ TS·L(ω) on every run", "Lemma 1", _doublings),
    given.always("weight", "weight added ≤ TS·L(ω) on every run", "Lemma 1", _doublings),
)
BASE = (
    *LEMMA_1,
    given.always(
        "examples",
        "examples ≤ r·TS·L(ω) on every run",
        "Theorems 1 and 8",
        lambda c: c.reference.r * _doublings(c),
    ),
    given.fails(
        "P(FAIL) ≤ (n−1)·e^(−r/2)",
        "Lemmas 2 and 3",
        lambda c: len(c.rivals) * exp(Fraction(-c.reference.r, 2)),
        _few_errors,
    ),
)
THRESHOLD = (
    *LEMMA_1,
    given.claim("examples", "expected examples ≤ 2ω·ln(1/q)·TS·L(ω)", "Appendix A", _expected),
    given.fails(
        "P(FAIL) ≤ (n−1)·q^ω",
        "Appendix A",
        lambda c: len(c.rivals) * power(c.reference.q, c.reference.omega),
        _few_errors,
    ),
)
