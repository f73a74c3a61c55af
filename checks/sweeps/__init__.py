"""`check` on every class with at most M examples."""

from teachcert.checks.sweeps.certificates import verify_sweep
from teachcert.checks.sweeps.findings import Tally
from teachcert.checks.sweeps.maxima import Maximum
from teachcert.checks.sweeps.methods import sweep
from teachcert.checks.sweeps.results import Size, Sweep

__all__ = ["Maximum", "Size", "Sweep", "Tally", "sweep", "verify_sweep"]
