"""Without the target: Lemma 7, the weight of Figure 5's covering step, and `residual`.

A weight w is in units of 1/m, g = clg(m), and C is an optimal certifying set. `errors` is |B|.
"""

from z3 import And, If, Implies, Int, Ints, Reals

from teachcert.checks.proofs.obligation import Argument, Obligation, Twin
from teachcert.checks.proofs.terms import least, most, not_negative, one_if, pow2

k, kappa, errors, in_c, cs, L = Ints("k kappa errors in_C CS L")
n, rounds, kappa_next, others, others_next = Ints("n rounds kappa_next others others_next")
of_best = Int("best_on_sent")
_ORDERED = [kappa >= 0, kappa <= k, k <= errors]

LEMMA_7 = Argument(
    "Without the target: Lemma 7",
    Obligation(
        "kappa-at-most-k",
        "κ ≤ k.",
        [kappa >= 0, kappa <= of_best, of_best <= k],  # the answer is no worse on S than the best
        kappa <= k,
        Twin("κ < k", kappa < k),
    ),
    Obligation(
        "accepts-only-the-best",
        "A hypothesis with κ errors in all has k errors.",
        [*_ORDERED, errors == kappa],
        errors == k,
        Twin("κ + 1 errors are accepted too", assumptions=[*_ORDERED, errors <= kappa + 1]),
    ),
    Obligation(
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
    ),
    on_paper="The same for `nonrealizable-agno`. Lean proves the lemma for Figure 5 itself.",
)

m, g, w, after, full, moves, moving = Ints("m g w w_next full moves moving")
w_next, unsaturated = least(m, most(1, 2 * w)), If(w < m, w, 0)
# These are plain weights. `started` is 1/m for each example that has weight.
total, added, rest, started, starting = Reals("total added rest started starting")
_REFUSED = [not_negative(kappa, k - kappa, errors - k, in_c, errors - in_c), kappa < errors]

WEIGHT = Argument(
    "Without the target: the weight of the covering step",
    Obligation(
        "cover-demand",
        "A certifying set meets every demand that is made: |C ∩ B| ≥ κ + 1.",
        [*_REFUSED, in_c >= least(errors, k + 1)],
        in_c >= kappa + 1,
        Twin(
            "so does a k-extended teaching set, as Lemma 8 says (E5)",
            assumptions=[*_REFUSED, Implies(errors > k, in_c >= k + 1)],
        ),
    ),
    Obligation(
        "cover-one-weight",
        "A step moves a weight below 1, by at most itself or, from 0, by 1/m. A weight of 1 stays.",
        [m >= 1, w >= 0, w <= m, after == w_next],
        And(after <= m, (after > w) == (w < m), after - w <= unsaturated + one_if(w == 0)),
        Twin("the move from 0 is free", after - w <= unsaturated),
    ),
    Obligation(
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
    ),
    Obligation(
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
    ),
    on_paper="1 + x ≤ e^x, and the weight of `nonrealizable-agno`. Lean proves Lemma 8 with CS, "
    "or with TS_k if k is told. Theorem 4 does not follow, since it also needs Lemma 9, which is "
    "false.",
)

# The steps of `residual`, while κ stands still.
unsent_in_c, doublings, times = Ints("unsent_in_C doublings times")
share = most(1, k - kappa)
spent = share * (doublings + 1)

RESIDUAL = Argument(
    "Without the target: the residual teacher",
    Obligation(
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
    ),
    Obligation(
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
    ),
    on_paper="Only 1 − x ≤ e^(−x). The whole theorem is proved in Lean.",
)
