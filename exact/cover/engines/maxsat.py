"""Core-guided MaxSAT (the OLL algorithm) on PySAT's CaDiCaL, a few conflicts at a time."""

from collections.abc import Iterator
from itertools import count

from teachcert.exact.cover.bitsets import bits, positions
from teachcert.exact.cover.problem import Bounds, Cover, Steps
from teachcert.exact.cover.sat import open_sat


def maxsat(cover: Cover, bounds: Bounds) -> Steps:
    """Assume that no example is taken. Each core that refutes this costs one, and is relaxed."""
    from pysat.card import ITotalizer

    with open_sat(inprocessing=0, stabilizeonly=1, walk=0) as solver:
        top = cover.m
        # Each literal that is assumed false, with the counter and the count that it stands for.
        costs: dict[int, tuple[ITotalizer, int] | None] = dict.fromkeys(range(1, top + 1))

        def charge_above(counter: ITotalizer, most: int) -> None:
            nonlocal top
            if most < len(counter.lits):
                solver.call(counter.increase, ubound=most, top_id=top)
                solver.add(counter.cnf.clauses)
                counter.cnf.clauses.clear()
                top = max(top, counter.top_id)
                costs[counter.rhs[most]] = counter, most

        def relax(core: list[int], least: int) -> None:
            nonlocal top
            counter = solver.call(ITotalizer, core, ubound=1, top_id=top)
            top = max(top, counter.top_id)
            charge_above(counter, least)

        work = 0.0
        for mask, demand in zip(cover.masks, cover.demands, strict=True):
            literals = [e + 1 for e in positions(mask)]
            fresh = count(top + 1)
            for clauses in _at_least(literals, demand, fresh):
                solver.add(clauses)
                work += 3 + (0.2 * len(literals) if demand == 1 else 3 * demand)
                if work > 1000:
                    yield work
                    work = 0
            top = next(fresh) - 1

        pending = [([e + 1 for e in positions(mask)], least) for mask, least in _free_cores(cover)]
        for core, _ in pending:
            for literal in core:
                del costs[literal]
        lower = sum(least for _, least in pending)
        bounds.claim(lower, "maxsat")

        while True:
            for core, least in pending:
                relax(core, least)
                yield 20 + 3 * len(core)
            pending = []
            # Relaxing waits until no core is left among the rest, which keeps cores small.
            while not (yield from solver.solve([-literal for literal in costs])):
                core = [-literal for literal in solver.core()]
                lower += 1
                bounds.claim(lower, "maxsat")
                for literal in core:
                    if counted := costs.pop(literal):
                        charge_above(counted[0], counted[1] + 1)
                pending.append((core, 1))
            model = solver.model()[: cover.m]
            bounds.offer(cover, sum(1 << v - 1 for v in model if v > 0))
            if not pending:
                return


def _free_cores(cover: Cover) -> Iterator[tuple[int, int]]:
    """Disjoint sets with a known demand: rows, and cliques of pairs, which can spare only one."""
    paired = [0] * cover.m
    for mask in cover.masks:
        if mask.bit_count() == 2:
            for e in bits(mask):
                paired[e] |= mask ^ 1 << e
    used = 0
    for first in sorted(range(cover.m), key=lambda e: paired[e].bit_count()):
        if (common := paired[first] & ~used) and not used >> first & 1:
            clique = 1 << first
            while common:
                shared = {e: (paired[e] & common).bit_count() for e in bits(common)}
                e = max(shared, key=shared.__getitem__)
                clique |= 1 << e
                common &= paired[e]
            used |= clique
            yield clique, clique.bit_count() - 1
    yield from ((cover.masks[i], cover.demands[i]) for i in cover.packing(used))


def _at_least(literals: list[int], demand: int, fresh: Iterator[int]) -> Iterator[list[list[int]]]:
    """Clauses for a counter whose size is the length times the demand, a stage at a time."""
    if demand == 1:
        yield [literals]
        return
    before: list[list[int]] = [[] for _ in range(demand)]  # [j] implies over j true so far
    for literal in literals:
        after = [next(fresh) for _ in range(demand)]
        clauses = [[-reached, *before[j], literal] for j, reached in enumerate(after)]
        yield clauses + [[-after[j], *before[j - 1]] for j in range(1, demand)]
        before = [[reached] for reached in after]
    yield [before[-1]]
