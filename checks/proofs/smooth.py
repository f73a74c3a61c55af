"""Lemma 4 and inequality (3), for a smooth learner that answers h and then h′.

`old` and `new` count the errors of h and h′, and `shared` those of both.

Inequality (3) has room. A hypothesis with x·err₁ errors gains at least 1 − x/2 in all, and at least
(x − 2α)/4 in the round before its own. The larger of the two is at least (1 − α)/3.
"""

from z3 import And, Implies, Int, Ints, Or, Q, Real, Reals

from teachcert.checks.proofs.obligation import Argument, Obligation, Twin
from teachcert.checks.proofs.terms import not_negative, one_if

alpha = Real("alpha")
old, new, shared, err1 = Ints("old new shared err1")
differ, distance, nearest = Ints("differ distance nearest")
ALPHA = And(alpha >= 0, alpha < Q(1, 2))
LEMMA_4A = new <= 2 * shared + alpha * old

# What one example adds to each count.
truth, a, b = Ints("true_label old_label new_label")
only_old, only_new = one_if(And(a != truth, b == truth)), one_if(And(a == truth, b != truth))
both = And(a != truth, b != truth)
apart, agree = one_if(And(both, a != b)), one_if(And(both, a == b))

# Units are multiples of 1/(2·err₁). The round of h sent something, so its weight had to be doubled.
weight = Int("old_units")
gain, units = Reals("gain new_units")
WENT_ON = And(old <= weight, weight < 2 * err1, not_negative(shared, old - shared, new - shared))
GAINED = [
    err1 >= 1,
    units >= 2 * err1,  # after its own round, h′ weighs at least 1
    2 * err1 * gain == units - new,
    # h′ is the first answer, or the round of h doubled every shared error
    Or(new == err1, And(LEMMA_4A, WENT_ON)),
    Implies(new != err1, units - new >= shared),
]

ARGUMENT = Argument(
    "Smooth learners: Lemma 4 and Theorem 5",
    Obligation(
        "distance-one-example",
        "With any labels, an example adds to d(h, h′) exactly when one of the two is wrong on it, "
        "or both are wrong in different ways.",
        [not_negative(truth, a, b)],
        And(
            one_if(a != b) == only_old + only_new + apart,
            one_if(a != truth) == only_old + apart + agree,
            one_if(b != truth) == only_new + apart + agree,
        ),
        Twin("two wrong labels always agree", one_if(a != b) == only_old + only_new),
    ),
    Obligation(
        "lemma-4a",
        "For every α in [0, 1/2): |wrong(h′)| ≤ 2·|wrong(h) ∩ wrong(h′)| + α·|wrong(h)|.",
        [
            ALPHA,
            not_negative(differ, shared - differ, old - shared, new - shared, nearest),
            distance == (old - shared) + (new - shared) + differ,
            distance <= (1 + alpha) * nearest,
            nearest <= old,  # the target is always consistent
        ],
        LEMMA_4A,
        Twin("2 becomes 1.99", new <= Q(199, 100) * shared + alpha * old),
    ),
    Obligation(
        "lemma-4b",
        "For every α in [0, 1/2): |wrong(h′)| ≤ (4 + 2α)·err₁.",
        [ALPHA, LEMMA_4A, WENT_ON],
        new <= (4 + 2 * alpha) * err1,
        Twin("4 becomes 3.9", new <= (Q(39, 10) + 2 * alpha) * err1),
    ),
    Obligation(
        "inequality-3",
        "For every α in [0, 1/2): by the end of its round, h′ has gained (1 − 2α)/4 of weight.",
        [ALPHA, *GAINED],
        gain >= (1 - 2 * alpha) / 4,
        Twin("4 becomes 2.9", gain >= (1 - 2 * alpha) * Q(10, 29)),
    ),
    Obligation(
        "inequality-3-sharper",
        "It has even gained (1 − α)/3, for every α in [0, 1).",
        [And(alpha >= 0, alpha < 1), *GAINED],
        gain >= (1 - alpha) / 3,
        Twin("3 becomes 2.9", gain >= (1 - alpha) * Q(10, 29)),
    ),
    on_paper="Summing over all examples for the sharper inequality, and 1 − x ≤ e^(−x). Lemma 4 "
    "and Theorems 5 and 6 are proved in Lean.",
)
