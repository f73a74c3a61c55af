"""The claims of A_base and of the threshold teacher, which share their weights.

Each doubling doubles a member of a smallest teaching set whose weight was below 1. So there are at
most TS·L(ω) doublings, and A_base draws at most r times for each. A hypothesis with at most ω
errors has gained half a unit of weight by the end of its round, so all draws so far have missed it
with probability at most e^(−r/2).

"At least TS examples are sent" is no claim, because a learner may offer the target early.
"""

from fractions import Fraction

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import L, consistent_learner, errors_within
from teachcert.exact.terms.quantities import ExpectedExamples, Most, Probability
from teachcert.reference.arithmetic.intervals import exp, ln, power


def _doublings(c: Context) -> int:
    return c.TS * L(c.reference.omega)


def _few_errors(c: Context) -> str | None:
    return errors_within(c.reference.omega, c)


DOUBLINGS = Claim(
    "doublings",
    "doublings ≤ TS·L(ω) on every run",
    "Lemma 1",
    lambda c: [Bound(Most("doublings"), _doublings(c))],
    [consistent_learner],
)
WEIGHT = Claim(
    "weight",
    "weight added ≤ TS·L(ω) on every run",
    "Lemma 1",
    lambda c: [Bound(Most("weight"), _doublings(c))],
    [consistent_learner],
)

BASE = (
    DOUBLINGS,
    WEIGHT,
    Claim(
        "examples",
        "examples ≤ r·TS·L(ω) on every run",
        "Theorems 1 and 8",
        lambda c: [Bound(Most("examples"), c.reference.r * _doublings(c))],
        [consistent_learner],
    ),
    Claim(
        "fail_probability",
        "P(FAIL) ≤ (n−1)·e^(−r/2)",
        "Lemmas 2 and 3",
        lambda c: [Bound(Probability("fail"), len(c.rivals) * exp(Fraction(-c.reference.r, 2)))],
        [consistent_learner, _few_errors],
    ),
)

THRESHOLD = (
    DOUBLINGS,
    WEIGHT,
    Claim(
        "examples",
        "expected examples ≤ 2ω·ln(1/q)·TS·L(ω)",
        "Appendix A",
        lambda c: [
            Bound(ExpectedExamples(), 2 * c.reference.omega * _doublings(c) * ln(1 / c.reference.q))
        ],
        [consistent_learner],
    ),
    Claim(
        "fail_probability",
        "P(FAIL) ≤ (n−1)·q^ω",
        "Appendix A",
        lambda c: [
            Bound(Probability("fail"), len(c.rivals) * power(c.reference.q, c.reference.omega))
        ],
        [consistent_learner, _few_errors],
    ),
)
