"""Solving a cover held as bit sets: a quick search, then reductions, then the engines."""

from collections import deque
from contextlib import ExitStack, closing

from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.engines.search import search
from teachcert.exact.cover.portfolio import take_turns
from teachcert.exact.cover.problem import Bounds, Cover, Effort, Solution, lemma
from teachcert.exact.cover.reduce import Remainder

_TINY_ROWS, _TINY_EXAMPLES = 64, 16
_TURN = 50_000


def solve_cover(cover: Cover, effort: Effort) -> Solution:
    """The best bounds that the effort allows."""
    if not cover.masks:
        return Solution([], 0, "reductions", [])
    if (
        len(cover.masks) <= _TINY_ROWS
        and cover.m <= _TINY_EXAMPLES
        and effort.engine in ("auto", "search")
    ):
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
