"""Lemma 4 and inequality (3), for a smooth learner that answers h and then h′.

`old` and `new` count the errors of h and h′, and `shared` those of both.

Inequality (3) has room. A hypothesis with x·err₁ errors gains at least 1 − x/2 in all, and at least
(x − 2α)/4 in the round before its own. The larger of the two is at least (1 − α)/3.
"""

from z3 import And, Implies, Int, Ints, Or, Q, Real, Reals

from teachcert.checks.proofs.obligation import (
    Argument,
    Obligation,
    Term,
    Twin,
    not_negative,
    one_if,
)

alpha = Real("alpha")
old, new, shared, err1 = Ints("old new shared err1")
ALPHA = And(alpha >= 0, alpha < Q(1, 2))
LEMMA_4A = new <= 2 * shared + alpha * old


def _one_example() -> Obligation:
    truth, a, b = Ints("true_label old_label new_label")
    only_old, only_new = one_if(And(a != truth, b == truth)), one_if(And(a == truth, b != truth))
    both = And(a != truth, b != truth)
    differ, agree = one_if(And(both, a != b)), one_if(And(both, a == b))
    return Obligation(
        "distance-one-example",
        "With any labels, an example adds to d(h, h′) exactly when one of the two is wrong on it, "
        "or both are wrong in different ways.",
        [not_negative(truth, a, b)],
        And(
            one_if(a != b) == only_old + only_new + differ,
            one_if(a != truth) == only_old + differ + agree,
            one_if(b != truth) == only_new + differ + agree,
        ),
        Twin("two wrong labels always agree", one_if(a != b) == only_old + only_new),
    )


def _lemma_4a() -> Obligation:
    differ, distance, nearest = Ints("differ distance nearest")
    return Obligation(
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
    )


def _went_on() -> Term:
    """The round of h sent something, so its weight had to be doubled. In units of 1/(2·err₁)."""
    units = Int("old_units")
    return And(old <= units, units < 2 * err1, not_negative(shared, old - shared, new - shared))


def _lemma_4b() -> Obligation:
    return Obligation(
        "lemma-4b",
        "For every α in [0, 1/2): |wrong(h′)| ≤ (4 + 2α)·err₁.",
        [ALPHA, LEMMA_4A, _went_on()],
        new <= (4 + 2 * alpha) * err1,
        Twin("4 becomes 3.9", new <= (Q(39, 10) + 2 * alpha) * err1),
    )


def _gain(
    name: str, statement: str, alphas: Term, floor: Term, twin: str, more: Term
) -> Obligation:
    gain, units = Reals("gain new_units")
    return Obligation(
        name,
        statement,
        [
            alphas,
            err1 >= 1,
            units >= 2 * err1,  # after its own round, h′ weighs at least 1
            2 * err1 * gain == units - new,
            # h′ is the first answer, or the round of h doubled every shared error
            Or(new == err1, And(LEMMA_4A, _went_on())),
            Implies(new != err1, units - new >= shared),
        ],
        gain >= floor,
        Twin(twin, gain >= more),
    )


ARGUMENT = Argument(
    "Smooth learners: Lemma 4 and Theorem 5",
    [
        _one_example(),
        _lemma_4a(),
        _lemma_4b(),
        _gain(
            "inequality-3",
            "For every α in [0, 1/2): by the end of its round, h′ has gained (1 − 2α)/4 of weight.",
            ALPHA,
            (1 - 2 * alpha) / 4,
            "4 becomes 2.9",
            (1 - 2 * alpha) * Q(10, 29),
        ),
        _gain(
            "inequality-3-sharper",
            "It has even gained (1 − α)/3, for every α in [0, 1).",
            And(alpha >= 0, alpha < 1),
            (1 - alpha) / 3,
            "3 becomes 2.9",
            (1 - alpha) * Q(10, 29),
        ),
    ],
    "Summing over all examples for the sharper inequality, and 1 − x ≤ e^(−x). Lemma 4 and "
    "Theorems 5 and 6 are proved in Lean.",
)
