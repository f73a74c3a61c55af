"""A SAT solver that gives control back often, so that time limits and Ctrl-C work."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any


class Sat:
    """PySAT's CaDiCaL, which keeps to a budget of conflicts. Glucose overruns one by seconds."""

    def __init__(self, solver: Any, worker: ThreadPoolExecutor) -> None:
        self._solver, self._worker = solver, worker
        self.add = solver.append_formula
        self.core = solver.get_core
        self.model = solver.get_model

    def call(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Call PySAT off the main thread, where it would answer Ctrl-C with a long jump.

        Its encoders must be called so too: that jump makes them free their memory twice.
        """
        return self._worker.submit(function, *arguments, **keywords).result()

    def solve(self, assumptions: list[int]) -> Generator[float, None, bool]:
        """Yield the work done, as an engine does, and return whether there is a model."""
        solver, conflicts = self._solver, 500
        while True:
            before = solver.accum_stats()
            solver.conf_budget(conflicts)
            answer = self.call(solver.solve_limited, assumptions)
            done = {name: total - before[name] for name, total in solver.accum_stats().items()}
            work = 100 + len(assumptions) / 3 + done["propagations"] / 8 + done["conflicts"] * 15
            yield work
            if answer is not None:
                return bool(answer)
            conflicts = max(50, min(2 * conflicts, int(conflicts * 50_000 / work)))


@contextmanager
def open_sat(**options: int) -> Iterator[Sat]:
    """A solver with these CaDiCaL options. It is freed only once its last slice has ended."""
    from pysat.solvers import Solver

    with Solver(name="cadical195") as solver, ThreadPoolExecutor(1) as worker:
        solver.configure({"phase": 0, **options})
        yield Sat(solver, worker)
