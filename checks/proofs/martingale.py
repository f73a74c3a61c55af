"""Lemma 2, by a potential.

While no X has been 1, let p be the product of the Z so far and φ = min(1, α/p). After a 1, φ = 0.
φ starts at most at α, is 1 on the event that the lemma bounds, and its mean never grows.
"""

from z3 import And, If, Implies, Q, Reals

from teachcert.checks.proofs.obligation import Argument, Obligation, Twin
from teachcert.checks.proofs.terms import Term

alpha, p, z, phi, phi_next = Reals("alpha p z phi phi_next")


def _is_potential(value: Term, product: Term) -> Term:
    return If(product <= alpha, value == 1, value * product == alpha)


_NOW = [And(alpha >= 0, p >= 0, p <= 1), _is_potential(phi, p)]

ARGUMENT = Argument(
    "A_base's failure: Lemma 2",
    Obligation(
        "supermartingale-step",
        "With φ(p) = min(1, α/p), a coin that misses with any probability z has z·φ(p·z) ≤ φ(p).",
        [*_NOW, And(z >= 0, z <= 1), _is_potential(phi_next, p * z)],
        z * phi_next <= phi,
        Twin("φ shrinks by 1% when z ≤ 1/2", Implies(2 * z <= 1, z * phi_next <= phi * Q(99, 100))),
    ),
    Obligation(
        "supermartingale-ends",
        "φ is never negative, starts at most at α, and is 1 once the product is at most α.",
        _NOW,
        And(phi >= 0, Implies(p == 1, phi <= alpha), Implies(p <= alpha, phi == 1)),
        Twin("it starts below α", Implies(p == 1, phi < alpha)),
    ),
    on_paper="Irrational probabilities, and 1 − x ≤ e^(−x). Lemmas 2 and 3 are proved in Lean.",
)
