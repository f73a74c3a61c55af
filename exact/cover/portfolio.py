"""Which engines work on a cover, and in what shares. No one of them wins everywhere."""

from collections import deque
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.engines.apart import ilp, smt
from teachcert.exact.cover.engines.local import local_search, walk
from teachcert.exact.cover.engines.lp import lp_search
from teachcert.exact.cover.engines.maxsat import maxsat
from teachcert.exact.cover.engines.search import search
from teachcert.exact.cover.engines.simplex import simplex
from teachcert.exact.cover.problem import (
    MAX_DENSE_CELLS,
    Bounds,
    Cover,
    Effort,
    Engine,
    Solution,
    Steps,
    lemma,
)
from teachcert.exact.cover.reduce import Remainder

ENGINES: dict[str, Engine] = {
    "search": search,
    "lp": lp_search,
    "simplex": simplex,
    "maxsat": maxsat,
    "ilp": ilp,
    "smt": smt,
}
_PROVERS = search, lp_search, simplex
_HEURISTICS = local_search, walk
_DENSE = lp_search, simplex, local_search
_SMALL_DEMAND = 8
_TINY_ROWS, _TINY_EXAMPLES = 64, 16
_TURN = 50_000


@dataclass
class _Turn:
    """An engine's claim on the work. The one with the earliest `clock` goes next."""

    engine: Engine
    clock: float
    head_start: float
    """This much of its work is not slowed by a small share."""
    share: float
    late_share: float
    """Its share once the lp engine has closed a fair part of its tree, and is likely to win."""


def take_turns(cover: Cover, bounds: Bounds, name: str) -> Steps:
    """Run the engine of that name, or all that suit, until the bounds are settled."""
    if name != "auto":
        alone = [_Turn(local_search, 0, 2000, 0.02, 0.02), _Turn(ENGINES[name], 0, 0, 1, 1)]
        yield from _together(cover, bounds, alone)
        if bounds.settled or (ENGINES[name] in _PROVERS and bounds.lower >= bounds.upper):
            return
    yield from _together(cover, bounds, _plan(cover))


def _plan(cover: Cover) -> list[_Turn]:
    n, m, demand = len(cover.masks), cover.m, max(cover.demands)
    single = demand == 1
    shallow = 5 if single and cover.entries > 0.25 * n * m else 0.01
    clausal = 2 if single and cover.entries < 12 * n else 0.03
    sparse = 0.4 if cover.entries < 0.03 * n * m else 0.1
    large = n * m > 1_000_000
    plan = [
        _Turn(search, 0, 1200 if m <= 32 else 300, shallow, shallow),
        _Turn(lp_search, 1500, 10_000, 0.3 if large else 1, 1),
        _Turn(ilp, 500_000, 100_000, sparse, 0.05),
    ]
    if demand <= _SMALL_DEMAND:
        plan += [
            _Turn(local_search, 300 + n * m / 50, 2000, 0.1, 0.03),
            _Turn(maxsat, 4000 if clausal > 1 else 50_000, 10_000, clausal, min(clausal, 0.15)),
        ]
    if single:
        return [*plan, _Turn(walk, 1000, 1000, 4, 0.1)]
    # The more that rows demand, the tighter the relaxation is.
    share = min(demand / 10, 20)
    return [*plan, _Turn(simplex, 0, 10_000, share, share)]


def _together(cover: Cover, bounds: Bounds, plan: list[_Turn]) -> Steps:
    if max(len(cover.masks), 3) * cover.m > MAX_DENSE_CELLS:  # so m < 2^24, as float32 needs
        plan = [turn for turn in plan if turn.engine not in _DENSE]
    running: dict[Engine, Steps] = {}
    with ExitStack() as engines:
        while not bounds.settled:
            if bounds.lower >= bounds.upper:  # the optimum is known, and only a proof is missing
                plan = [turn for turn in plan if turn.engine in _PROVERS]
            if all(turn.engine in _HEURISTICS for turn in plan):
                return
            turn = min(plan, key=lambda turn: turn.clock)
            if turn.engine not in running:
                running[turn.engine] = engines.enter_context(closing(turn.engine(cover, bounds)))
            dense = turn.engine in _DENSE  # our products are small, so more threads would only spin
            with _libraries().limit(limits=1, user_api="blas") if dense else nullcontext():
                work = next(running[turn.engine], None)
            if work is None:
                if turn.engine in _PROVERS and bounds.lower >= bounds.upper:
                    return  # settled, or its proof grew too large to keep
                plan.remove(turn)
                continue
            share = turn.late_share if bounds.explored > 0.005 else turn.share
            turn.clock += work / (max(share, 1) if turn.head_start > 0 else share)
            turn.head_start -= work
            yield work


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def solve_cover(cover: Cover, effort: Effort) -> Solution:
    """The best bounds that the effort allows: a quick search, reductions, then the engines."""
    if not cover.masks:
        return Solution([], 0, "reductions", [])
    tiny = len(cover.masks) <= _TINY_ROWS and cover.m <= _TINY_EXAMPLES
    if tiny and effort.engine in ("auto", "search"):
        bounds = Bounds(cover.any_solution(), wants_tree=effort.certify)
        if next(search(cover, bounds), None) is None:
            lemmas = [lemma(bounds.upper, bounds.tree)] if effort.certify else None
            return Solution(positions(bounds.best), bounds.upper, "search", lemmas)

    remainder = Remainder(cover, effort)
    wants_tree = effort.certify and effort.proof_work > 0
    parts = [
        (part, Bounds(part.cover.any_solution(), wants_tree=wants_tree, deadline=effort.deadline))
        for part in remainder.parts()
    ]
    # Parts take turns, so that a hard one leaves none of the others without bounds.
    with ExitStack() as running:
        queue = deque(
            running.enter_context(closing(take_turns(part.cover, bounds, effort.engine)))
            for part, bounds in parts
        )
        while queue and not effort.spent:
            turn = 0.0
            for work in queue[0]:
                turn += work
                effort.proof_work -= work
                if wants_tree and effort.proof_work <= 0:
                    wants_tree = False
                    for _, bounds in parts:
                        bounds.wants_tree = False
                if turn > _TURN or effort.spent:
                    queue.rotate(-1)
                    break
            else:
                queue.popleft()

    rest = remainder.rest()
    examples = remainder.forced + positions(rest.any_solution())
    lower = len(remainder.forced) + max(rest.demands, default=0)
    for part, bounds in parts:
        examples += (part.groups[e][0] for e in positions(bounds.best))
        lower += max(bounds.lower, *part.cover.demands)
        if bounds.lower > bounds.upper:
            raise RuntimeError(f"the {bounds.engine} engine's bound exceeds a known solution")
    engines = sorted({bounds.engine for _, bounds in parts} - {"reductions"})
    solution = Solution(sorted(examples), lower, ", ".join(engines) or "reductions")
    if effort.certify and not rest.masks and all(b.proved >= b.upper for _, b in parts):
        solution.lemmas = [part.lemma(bounds.upper, bounds.tree) for part, bounds in parts]
        rows = [*remainder.forcing_rows, *range(-len(parts), 0)]
        solution.lemmas.append(lemma(lower, [["leaf", 1, *(x for r in rows for x in (r, 1))]]))
    return solution
