"""Proofs for the kernel to doubt. benchmarks/kernel_mutants.py runs this folder's tests."""

from fractions import Fraction
from functools import cache, partial
from math import inf

from support import task_of

from teachcert.exact.budget import Budget, Limits
from teachcert.exact.explorer import explore
from teachcert.exact.kernel.sampling import kernel_within


class Forged:
    """An exploration's proof. Each change is given the honest method, and then its arguments."""

    def __init__(self, exploration, **changes):
        self.game, self.honest = exploration.game, exploration.proof()
        for name, change in changes.items():
            setattr(self, name, partial(change, getattr(self.honest, name)))

    def __getattr__(self, name):
        return getattr(self.honest, name)

    def kernel(self, branches=inf, budget=None):
        return kernel_within(self.game, self, budget or Budget(), branches)


@cache
def explored(teacher, sets, model=None, **options):
    """Chains of `Again` are cut off early."""
    limits = Limits(states=1000, seconds=inf)
    return explore(teacher, task_of(sets), model, width=Fraction(1, 2), limits=limits, **options)
