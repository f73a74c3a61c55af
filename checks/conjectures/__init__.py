"""Claims about the dimensions of classes, with no teacher in them."""

from teachcert.checks.conjectures.results import Conjecture, Counterexample
from teachcert.checks.conjectures.settling import conjecture

__all__ = ["Conjecture", "Counterexample", "conjecture"]
