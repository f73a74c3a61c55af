"""The kernel: the definition of the game, and the conditions of a proof. It searches for nothing.

Read `chance`, `rules`, `walk` and `conditions`, in that order. They ask the teacher's own code for
every branch, and share no rule with the explorer. `sampling` is only for games confirmed in part.
"""

from teachcert.exact.kernel.conditions import Confirmed, Kernel
from teachcert.exact.terms.proof import ProofRejected

__all__ = ["Confirmed", "Kernel", "ProofRejected"]
