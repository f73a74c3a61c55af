"""Steps of the paper's proofs that z3 proves for all sizes.

Each obligation speaks of counts and sums, not of a class. The tests read those quantities off real
runs, and check that they meet the assumptions.
"""

from teachcert.checks.proofs import covering, doubling, martingale, smooth, tree
from teachcert.checks.proofs.obligation import Argument, Obligation, Proof, Twin, prove

ARGUMENTS = (
    doubling.ARGUMENT,
    martingale.ARGUMENT,
    smooth.ARGUMENT,
    covering.LEMMA_7,
    covering.WEIGHT,
    covering.RESIDUAL,
    tree.ARGUMENT,
)
OBLIGATIONS = {one.name: one for argument in ARGUMENTS for one in argument.obligations}

__all__ = ["ARGUMENTS", "OBLIGATIONS", "Argument", "Obligation", "Proof", "Twin", "prove"]
