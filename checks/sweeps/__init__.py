"""`check` on every class with at most M examples."""

from teachcert.checks.sweeps.results import Size, Sweep, Tally
from teachcert.checks.sweeps.sweeping import sweep

__all__ = ["Size", "Sweep", "Tally", "sweep"]
