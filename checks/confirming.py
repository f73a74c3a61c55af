"""Where the two games meet: the explorer's values are put before the kernel."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from teachcert.exact.kernel import Kernel, ProofRejected
from teachcert.exact.kernel.sampling import kernel_within

if TYPE_CHECKING:  # `verify` loads no explorer
    from teachcert.exact.explorer import Exploration

_kernels: "WeakKeyDictionary[Exploration, Kernel]" = WeakKeyDictionary()


def kernel_of(exploration: "Exploration") -> Kernel:
    """It takes the whole game, if that has no more branches than the limits allow it."""
    if exploration not in _kernels:
        game, budget = exploration.game, exploration.budget
        kernel = kernel_within(game, exploration.proof(), budget, budget.limits.branches)
        if not kernel.figures <= set(exploration.figures):  # claims on it would be left out
            raise ProofRejected("it leaves out a figure")
        _kernels[exploration] = kernel
    return _kernels[exploration]
