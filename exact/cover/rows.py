"""From rows as callers give them to whichever form suits their size."""

from collections.abc import Sequence

import numpy as np

from teachcert.exact.cover.bitsets import packed
from teachcert.exact.cover.large import solve_large
from teachcert.exact.cover.parts import solve_cover
from teachcert.exact.cover.problem import MAX_DENSE_CELLS, Cover, Effort, NoCover, Solution
from teachcert.exact.cover.sparse import Rows, entries_of
from teachcert.exact.cover.trees import renumbered

_FEW_ENTRIES, _MANY_ENTRIES = 400, 4_000_000
_WIDE, _MANY_CELLS = 4096, 2**25
_WIDE_IF_SPARSE, _SPARSE = 1024, 0.25
_SMALL_DEMAND, _SPARSE_IF_DEMANDING = 3, 0.002
_BIT = {e: 1 << e for e in range(_WIDE)}


def solve_rows(rows: Rows, demands: Sequence[int], effort: Effort) -> Solution:
    """Bounds on the smallest S with |S ∩ rows[i]| ≥ demands[i], the set rechecked in integers."""
    kept = [i for i, demand in enumerate(demands) if demand > 0]
    if not kept:
        return Solution([], 0, "reductions", [])
    rows, demands = [rows[i] for i in kept], [demands[i] for i in kept]
    if not all(map(len, rows)):
        raise NoCover
    masks = _masks(rows, max(demands) > _SMALL_DEMAND)
    if masks is None:
        solution = solve_large(rows, demands, effort)
    else:
        cover = Cover(masks, demands, max(masks).bit_length())
        if max(demands) > 1 and not cover.satisfied_by(-1):
            raise NoCover
        solution = solve_cover(cover, effort)
        if not cover.satisfied_by(sum([1 << e for e in solution.examples])):
            raise RuntimeError("the solver's set leaves a row short")
    if effort.certify and solution.lemmas and kept[-1] >= len(kept):
        solution.lemmas = renumbered(solution.lemmas, kept)
    return solution


def _masks(rows: Rows, demanding: bool) -> list[int] | None:
    """The rows as bit sets, unless the path for large covers is likely to be quicker.

    Its greedy sets seldom meet its bounds where rows demand many examples.
    """
    entries = sum(map(len, rows))
    if entries > (MAX_DENSE_CELLS if demanding else _MANY_ENTRIES):
        return None
    if entries <= _FEW_ENTRIES:
        masks = []
        for row in rows:
            mask = 0
            for e in row:
                if e not in _BIT:
                    return None
                mask |= _BIT[e]
            masks.append(mask)
        return masks
    if not demanding and max(rows[0]) >= _WIDE:
        return None
    row_numbers, examples = entries_of(rows)
    m = int(examples.max()) + 1
    cells = len(rows) * m
    if demanding and m > _WIDE_IF_SPARSE:
        if cells > min(MAX_DENSE_CELLS, entries / _SPARSE_IF_DEMANDING):
            return None
    elif m > (_WIDE_IF_SPARSE if entries < _SPARSE * cells else _WIDE) or cells > _MANY_CELLS:
        return None
    flags = np.zeros(cells, bool)
    flags[row_numbers * m + examples] = True
    return packed(flags.reshape(-1, m))
