"""z3's optimiser. Its set is rechecked, and its bound is taken on its word."""

from threading import Event

from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.engines.background import in_background
from teachcert.exact.cover.problem import Bounds, Cover, Steps


def smt(cover: Cover, bounds: Bounds) -> Steps:
    """A hard constraint for each row, and a soft one against each example."""
    import z3

    text = [f"(declare-const x{e} Bool) (assert-soft (not x{e}))" for e in range(cover.m)]
    for mask, demand in zip(cover.masks, cover.demands, strict=True):
        operator = "or" if demand == 1 else f"(_ at-least {demand})"
        text.append(f"(assert ({operator} {' '.join(f'x{e}' for e in positions(mask))}))")
        yield 5 + len(text[-1]) / 30
    context = z3.Context()
    optimiser = z3.Optimize(ctx=context)
    # Left to itself, z3 takes Ctrl-C and answers "unknown", just as it does for a time-out.
    optimiser.set("ctrl_c", False)
    stopping = Event()
    answers = []

    def run() -> None:
        optimiser.from_string("\n".join(text))
        if not stopping.is_set() and optimiser.check() == z3.sat:
            model = optimiser.model()
            names = [variable.name() for variable in model if z3.is_true(model[variable])]
            answers.append(sum(1 << int(name[1:]) for name in names))

    def stop() -> None:
        stopping.set()
        context.interrupt()

    yield from in_background(run, stop, Event())
    for chosen in answers:
        bounds.offer(cover, chosen)
        if bounds.upper == chosen.bit_count():
            bounds.claim(bounds.upper, "smt")
