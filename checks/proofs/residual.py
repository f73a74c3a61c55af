"""The `residual` teacher, while κ stands still. C is an optimal certifying set."""

from z3 import And, Implies, Ints

from teachcert.checks.proofs.obligation import (
    Argument,
    Obligation,
    Twin,
    least,
    most,
    not_negative,
)

k, kappa, errors, in_c, unsent_in_c = Ints("k kappa errors in_C unsent_in_C")
share = most(1, k - kappa)


def _overlap() -> Obligation:
    return Obligation(
        "residual-overlap",
        "The unsent errors of an answer hold max(1, k − κ) members of C, and k + 1 − κ if it has "
        "more than k errors.",
        [
            not_negative(kappa, k - kappa, errors - k, errors - kappa - 1),
            in_c >= least(errors, k + 1),
            unsent_in_c >= in_c - kappa,
        ],
        And(unsent_in_c >= share, Implies(errors > k, unsent_in_c >= k + 1 - kappa)),
        Twin("k + 1 − κ for every answer", unsent_in_c >= k + 1 - kappa),
    )


def _invariant() -> Obligation:
    cs, L, doublings, times = Ints("CS L doublings times")
    spent = share * (doublings + 1)
    return Obligation(
        "residual-invariant",
        "Each doubling keeps: max(1, k − κ)·doublings ≤ the times that members of C were doubled "
        "≤ CS·L(m).",
        [
            not_negative(kappa, k - kappa, doublings, cs, L),
            share * doublings <= times,
            unsent_in_c >= share,  # residual-overlap
            times + unsent_in_c <= cs * L,  # doubling-one-weight
        ],
        And(spent <= times + unsent_in_c, spent <= cs * L),
        Twin("the bound is strict", spent < cs * L),
    )


ARGUMENT = Argument(
    "Without the target: the residual teacher",
    [_overlap(), _invariant()],
    "Only 1 − x ≤ e^(−x). The whole theorem is proved in Lean.",
)
