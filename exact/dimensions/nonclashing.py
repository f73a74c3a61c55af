"""The no-clash teaching dimension: no two hypotheses may each fit the other's examples."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import combinations, islice
from math import comb

import networkx as nx
import numpy as np

from teachcert.exact.cover.bitsets import bits, positions, unpacked
from teachcert.exact.cover.problem import Effort
from teachcert.exact.cover.sat import open_sat
from teachcert.exact.dimensions.distinct import Distinct
from teachcert.reference.task import mask_of

_MAX_EAGER, _MAX_REPAIRED = 300, 8000


def smallest_assignment(cls: Distinct, start: list[int], effort: Effort) -> tuple[list[int], int]:
    """Improve on `start`, a bit set for each hypothesis. Give the best found and a lower bound."""
    best, lower = start, _counting_bound(cls, effort)
    while (most := max(map(int.bit_count, best)) - 1) >= lower and not effort.spent:
        try:
            found = _repaired(cls, best, most, effort) or assignment_by_sat(cls, most, effort)
        except TimeoutError:
            break
        best, lower = (found, lower) if found else (best, most + 1)
    return best, lower


def assignment_by_sat(cls: Distinct, most: int, effort: Effort) -> list[int] | None:
    """One of at most `most` examples each, if there is one. It may raise `TimeoutError`."""
    with closing(_assign(cls, most)) as steps:
        try:
            while not effort.spent:
                next(steps)
        except StopIteration as answer:
            return answer.value  # type: ignore[no-any-return]
    raise TimeoutError


def clashes(cls: Distinct, assignment: list[int]) -> Iterator[tuple[int, int]]:
    """The pairs in which each hypothesis is consistent with the other's examples."""
    fits = [cls.consistent(h, examples) for h, examples in enumerate(assignment)]
    for h in range(cls.n):
        yield from ((h, g) for g in positions(fits[h] & (1 << h) - 1) if fits[g] >> h & 1)


def _counting_bound(cls: Distinct, effort: Effort) -> int:
    """Bounds that need counting, which SAT solvers are poor at."""
    # Sets may be padded to one size, and no two hypotheses can then have the same labelled set.
    lower = next(k for k in range(cls.m + 1) if cls.labels**k * comb(cls.m, k) >= cls.n)
    # Of two hypotheses that differ on one example, one must be given it. With two labels, no other
    # pair can use that, so some hypothesis of any subgraph gets edges / nodes examples or more.
    if cls.labels == 2 and cls.m:
        rows = [0, *cls.differences(0, list(range(cls.n)))]
        graph: nx.Graph[int] = nx.empty_graph(rows)
        for row in rows:
            if not effort.spent:
                graph.add_edges_from(
                    (row, row ^ 1 << e) for e in bits(row) if row ^ 1 << e in graph
                )
        core = nx.core_number(graph)
        for k in set(core.values()):
            edges = sum(min(core[a], core[b]) >= k for a, b in graph.edges)
            lower = max(lower, -(-edges // sum(number >= k for number in core.values())))
    return lower


def _repaired(cls: Distinct, start: list[int], most: int, effort: Effort) -> list[int] | None:
    """Local search for an assignment of at most `most` examples each, which may well miss one."""
    if not most or cls.n > _MAX_REPAIRED:
        return None
    random = np.random.default_rng(0)
    assignment = list(start)
    # fits[g, h]: h is consistent with the examples of g. Then h must rule out g.
    fits = unpacked((cls.consistent(h, own) for h, own in enumerate(start)), cls.n).view(bool)
    np.fill_diagonal(fits, False)
    weights = np.ones((cls.n, cls.n), np.float32)  # pairs that keep clashing come to count more
    waiting = [h for h, own in enumerate(start) if own.bit_count() > most]
    for _ in range(100 * cls.n):
        if not waiting or effort.spent:
            break
        h = waiting.pop(int(random.integers(len(waiting))))
        rivals = np.flatnonzero(fits[:, h])
        differs = cls.codes[rivals] != cls.codes[h]
        left, chosen = weights[h, rivals], []
        for _ in range(most):
            chosen.append(int((left @ differs + random.random(cls.m)).argmax()))
            left = left * ~differs[:, chosen[-1]]
        assignment[h] = mask_of(chosen)
        fits[h] = (cls.codes[:, chosen] == cls.codes[h, chosen]).all(1)
        fits[h, h] = False
        clashing = rivals[left > 0]
        weights[h, clashing] += 1
        weights[clashing, h] += 1
        waiting += set(clashing.tolist()).difference(waiting)
    return None if waiting else assignment


def _assign(cls: Distinct, most: int) -> Generator[float, None, list[int] | None]:
    """In a large class most pairs never clash, so a pair gets its clause only once it has."""
    from pysat.card import CardEnc

    n, m = cls.n, cls.m
    with open_sat() as solver:
        top = n * m  # variable h·m + e + 1 gives example e to hypothesis h
        for h in range(n):
            own = list(range(h * m + 1, h * m + m + 1))
            limit = solver.call(CardEnc.atmost, own, most, top_id=top)
            solver.add(limit.clauses)
            top = max(top, limit.nv)
            yield m
        pairs = list(combinations(range(n), 2)) if n <= _MAX_EAGER else []
        while True:
            for h, g in pairs:
                differing = positions(cls.differences(h, [g])[0])
                solver.add([[one * m + e + 1 for one in (h, g) for e in differing]])
                yield len(differing)
            if not (yield from solver.solve([])):
                return None
            assignment = [0] * n
            for variable in solver.model()[: n * m]:
                if variable > 0:
                    assignment[(variable - 1) // m] |= 1 << (variable - 1) % m
            if not (pairs := list(islice(clashes(cls, assignment), 20 * n))):
                return assignment
