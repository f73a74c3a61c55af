"""z3's optimiser. Its set is rechecked, and its bound is taken on its word."""

from math import ceil
from time import monotonic

from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.engines.apart import Report, run_apart
from teachcert.exact.cover.problem import Bounds, Cover, Steps

_NO_TIMEOUT = 2**32 - 1


def smt(cover: Cover, bounds: Bounds) -> Steps:
    """A hard constraint for each row, and a soft one against each example."""
    return run_apart(_minimise, "smt", cover, bounds)


def _minimise(cover: Cover, seconds: float, report: Report) -> None:
    import z3

    text = [f"(declare-const x{e} Bool) (assert-soft (not x{e}))" for e in range(cover.m)]
    for mask, demand in zip(cover.masks, cover.demands, strict=True):
        operator = "or" if demand == 1 else f"(_ at-least {demand})"
        text.append(f"(assert ({operator} {' '.join(f'x{e}' for e in positions(mask))}))")
    optimiser = z3.Optimize(ctx=z3.Context())
    # Left to itself, z3 takes Ctrl-C and answers "unknown", just as it does for a time-out.
    optimiser.set(ctrl_c=False, timeout=ceil(min(1000 * seconds, _NO_TIMEOUT)))
    optimiser.from_string("\n".join(text))
    # A model is taken as optimal only if the time-out cannot have cut the search short.
    end = monotonic() + seconds
    if optimiser.check() == z3.sat and monotonic() < end:
        model = optimiser.model()
        names = [variable.name() for variable in model if z3.is_true(model[variable])]
        report(sum(1 << int(name[1:]) for name in names), len(names))
