"""The claims of A_agno and of A_err, which is built from it."""

from collections import defaultdict
from fractions import Fraction

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import L, consistent_learner, errors_within, never_fails
from teachcert.exact.terms.quantities import Tail
from teachcert.reference.teachers.agno import phase_reaching
from teachcert.reference.teachers.err import bucket_of, first_guess


def _total(amount: str, TS: int, n: int, N0: int, omega: int) -> int:
    """What A_agno spends at most, if it stops by the first phase whose N is large enough."""
    i0, j = phase_reaching(N0), phase_reaching(max(n, N0))
    return {
        "restarts": j - i0,
        "doublings": (j - i0 + 1) * TS * L(omega),
        "examples": 4 * ((2 << j) - (1 << i0)) * TS * L(omega),
    }[amount]


def _agno(amount: str, statement: str) -> Claim:
    def bounds(c: Context) -> list[Bound]:
        N0 = c.parameters.get("N0", 4)
        total = _total(amount, c.TS, c.task.n, N0, c.reference.inner.omega)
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
        total = 0
        for i, rows in sorted(buckets.items()):
            TS = c.TS_of(f"TS of bucket {i}", rows)
            total += _total(amount, TS, len(rows), first_guess(i, c.m), 2**2**i)
        return [Bound(Tail(amount, total), Fraction(1, 5))]

    statement = f"{amount} ≤ the sum of A_agno's bound over the buckets, with probability ≥ 4/5"
    return Claim(amount, statement, "Theorem 3", bounds, [consistent_learner])


AGNO = (
    _agno("restarts", "it stops by phase j"),
    _agno("doublings", "doublings ≤ (j−i₀+1)·TS·L(ω)"),
    _agno("examples", "examples ≤ 4·(2^(j+1) − 2^i₀)·TS·L(ω)"),
    never_fails("Figure 3"),
)
ERR = (_err("restarts"), _err("doublings"), _err("examples"), never_fails("Figure 4"))
