"""Figure 5: Lemma 7, and the weight of the fractional covering step.

A weight w is in units of 1/m, g = clg(m), and C is an optimal certifying set. `errors` is |B|.
"""

from z3 import And, If, Implies, Ints, Reals

from teachcert.checks.proofs.obligation import (
    Argument,
    Obligation,
    Twin,
    least,
    most,
    not_negative,
    one_if,
    pow2,
)

k, kappa, errors, m, w = Ints("k kappa errors m w")
w_next = least(m, most(1, 2 * w))


def _kappa() -> Obligation:
    (of_best,) = Ints("best_on_sent")
    return Obligation(
        "kappa-at-most-k",
        "κ ≤ k.",
        [kappa >= 0, kappa <= of_best, of_best <= k],  # the answer is no worse on S than the best
        kappa <= k,
        Twin("κ < k", kappa < k),
    )


def _accepts() -> Obligation:
    known = [kappa >= 0, kappa <= k, k <= errors]
    return Obligation(
        "accepts-only-the-best",
        "A hypothesis with κ errors in all has k errors.",
        [*known, errors == kappa],
        errors == k,
        Twin("κ + 1 errors are accepted too", assumptions=[*known, errors <= kappa + 1]),
    )


def _rounds() -> Obligation:
    n, rounds, kappa_next, others, others_next = Ints("n rounds kappa_next others others_next")
    return Obligation(
        "rounds-invariant",
        "Each round that sends keeps: such rounds ≤ Σ_h min(k + 1, errors of h on S) ≤ (k + 1)·n.",
        [
            not_negative(n - 1, rounds, kappa, k - kappa, others),
            rounds <= kappa + others,  # `others` sums over all hypotheses but the answer
            kappa_next > kappa,  # or the teacher would have failed
            And(others <= others_next, others_next <= (k + 1) * (n - 1)),
        ],
        And(rounds + 1 <= least(k + 1, kappa_next) + others_next, rounds + 1 <= (k + 1) * n),
        Twin("the bound is strict", rounds + 1 < (k + 1) * n),
    )


def _demand() -> Obligation:
    (in_c,) = Ints("in_C")
    known = [not_negative(kappa, k - kappa, errors - k, in_c, errors - in_c), kappa < errors]
    return Obligation(
        "cover-demand",
        "A certifying set meets every demand that is made: |C ∩ B| ≥ κ + 1.",
        [*known, in_c >= least(errors, k + 1)],
        in_c >= kappa + 1,
        Twin(
            "so does a k-extended teaching set, as Lemma 8 says (E5)",
            assumptions=[*known, Implies(errors > k, in_c >= k + 1)],
        ),
    )


def _one_weight() -> Obligation:
    (after,) = Ints("w_next")
    unsaturated = If(w < m, w, 0)
    return Obligation(
        "cover-one-weight",
        "A step moves a weight below 1, by at most itself or, from 0, by 1/m. A weight of 1 stays.",
        [m >= 1, w >= 0, w <= m, after == w_next],
        And(after <= m, (after > w) == (w < m), after - w <= unsaturated + one_if(w == 0)),
        Twin("the move from 0 is free", after - w <= unsaturated),
    )


def _moves() -> Obligation:
    g, moves = Ints("g moves")
    return Obligation(
        "cover-moves",
        "A weight that has moved t ≥ 1 times is min(1, 2^(t−1)/m), and moves again only if "
        "t < L(m).",
        [
            And(m >= 1, m <= pow2(g), not_negative(g, moves)),
            If(moves == 0, w == 0, w == least(m, pow2(most(moves - 1, 0)))),
            w < m,
            And(pow2(0) == 1, pow2(most(moves - 1, 0)) >= 1),
            Implies(moves >= 1, pow2(moves) == 2 * pow2(most(moves - 1, 0))),
            Implies(moves - 1 >= g, pow2(most(moves - 1, 0)) >= pow2(g)),
        ],
        And(w_next == least(m, pow2(moves)), moves + 1 <= 1 + g),
        Twin("L(m) loses its 1", moves + 1 <= g),
        exponents=[g, moves],
    )


def _invariant() -> Obligation:
    cs, L, full, moves, moving = Ints("CS L full moves moving")
    # Plain weights here. `started` is 1/m for each example that has weight.
    total, added, rest, started, starting = Reals("total added rest started starting")
    return Obligation(
        "cover-invariant",
        "Each step keeps: total weight ≤ (examples that have weight)/m + moves of C's members "
        "≤ 1 + CS·L(m).",
        [
            not_negative(kappa, total, added, full, rest, started, starting, moves, cs, L),
            total <= started + moves,
            full + rest < kappa + 1,  # B has `full` weights at 1, and falls short
            added <= rest + starting,  # cover-one-weight
            moving >= kappa + 1 - full,  # cover-demand
            And(started + starting <= 1, moves + moving <= cs * L),  # cover-moves
        ],
        And(total + added <= started + starting + moves + moving, total + added <= 1 + cs * L),
        Twin("the bound loses its 1", total + added <= cs * L),
    )


LEMMA_7 = Argument(
    "Without the target: Lemma 7",
    [_kappa(), _accepts(), _rounds()],
    "The same for `nonrealizable-agno`. Lean proves the lemma for Figure 5 itself.",
)
WEIGHT = Argument(
    "Without the target: the weight of the covering step",
    [_demand(), _one_weight(), _moves(), _invariant()],
    "1 + x ≤ e^x, and the weight of `nonrealizable-agno`. Lean proves Lemma 8 with CS, or with "
    "TS_k if k is told. Theorem 4 does not follow, since it also needs Lemma 9, which is false.",
)
