"""The claims of A_agno and of A_err, which is built from it."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import L, consistent_learner, errors_within, never_fails
from teachcert.exact.terms.quantities import Tail
from teachcert.reference.teachers.agno import phase_reaching
from teachcert.reference.teachers.err import bucket_of, first_guess


class Totals(NamedTuple):
    """What A_agno spends at most, if it stops by the first phase whose N is large enough."""

    restarts: int
    doublings: int
    examples: int


def _totals(TS: int, n: int, N0: int, omega: int) -> Totals:
    i0, j = phase_reaching(N0), phase_reaching(max(n, N0))
    per_phase = TS * L(omega)
    return Totals(j - i0, (j - i0 + 1) * per_phase, 4 * (2 ** (j + 1) - 2**i0) * per_phase)


def _agno(amount: str, statement: str) -> Claim:
    def bounds(c: Context) -> list[Bound]:
        N0 = c.parameters.get("N0", 4)
        total = getattr(_totals(c.TS, c.task.n, N0, c.reference.inner.omega), amount)
        return [Bound(Tail(amount, total), Fraction(1, max(c.task.n, N0)))]

    return Claim(
        amount,
        f"{statement}, with probability ≥ 1 − 1/max(n, N⁰)",
        "Theorems 2 and 9",
        bounds,
        [consistent_learner, lambda c: errors_within(c.reference.inner.omega, c)],
    )


def _err(amount: str) -> Claim:
    def bounds(c: Context) -> list[Bound]:
        buckets = defaultdict(list)
        for errors in c.rivals:
            buckets[bucket_of(len(errors))].append(errors)
        totals = (
            _totals(c.TS_of(f"TS of bucket {i}", rows), len(rows), first_guess(i, c.m), 2**2**i)
            for i, rows in sorted(buckets.items())
        )
        return [Bound(Tail(amount, sum(getattr(one, amount) for one in totals)), Fraction(1, 5))]

    return Claim(
        amount,
        f"{amount} ≤ the sum of A_agno's bound over the buckets, with probability ≥ 4/5",
        "Theorem 3",
        bounds,
        [consistent_learner],
    )


AGNO = (
    _agno("restarts", "it stops by phase j"),
    _agno("doublings", "doublings ≤ (j−i₀+1)·TS·L(ω)"),
    _agno("examples", "examples ≤ 4·(2^(j+1) − 2^i₀)·TS·L(ω)"),
    never_fails("Figure 3"),
)
ERR = (_err("restarts"), _err("doublings"), _err("examples"), never_fails("Figure 4"))
