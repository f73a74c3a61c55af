"""Covers on a few examples, by trying every subset at once. Bit S of a table is subset S."""

from collections.abc import Sequence
from functools import cache, lru_cache

from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.engines.search import search
from teachcert.exact.cover.problem import Bounds, Cover, Solution, lemma

MAX_EXAMPLES = 12
_ALL: int = (1 << 2**MAX_EXAMPLES) - 1


def solve_tiny(rows: Sequence[tuple[tuple[int, ...], int]], certify: bool) -> Solution | None:
    """The optimum for rows with their demands, or None if its proof is not found at once."""
    table = _ALL
    for row in rows:
        table &= _meeting(row)
    for layer in _layers():
        if smallest := table & layer:
            break
    chosen = (smallest & -smallest).bit_length() - 1
    examples = list(_members(chosen))
    if not certify or not examples:
        return Solution(examples, len(examples), "search", [])
    masks = [_mask(row) if demand else 0 for row, demand in rows]
    bounds = Bounds(chosen, wants_tree=True)
    if next(search(Cover(masks, [d for _, d in rows], MAX_EXAMPLES), bounds), None) is not None:
        return None
    return Solution(examples, bounds.upper, "search", [lemma(bounds.upper, bounds.tree)])


@lru_cache(2**14)
def _meeting(row: tuple[tuple[int, ...], int]) -> int:
    """The subsets that hold as many of a row's examples as it demands."""
    examples, demand = row
    at_least = [_ALL] + [0] * demand
    for e in examples:
        for count in range(demand, 0, -1):
            at_least[count] |= at_least[count - 1] & _holding(e)
    return at_least[demand]


@cache
def _holding(e: int) -> int:
    return int(("1" * 2**e + "0" * 2**e) * 2 ** (MAX_EXAMPLES - e - 1), 2)


@cache
def _layers() -> list[int]:
    """For each size, the subsets of that size."""
    at_least = [_meeting((tuple(range(MAX_EXAMPLES)), size)) for size in range(MAX_EXAMPLES + 2)]
    return [at_least[size] ^ at_least[size + 1] for size in range(MAX_EXAMPLES + 1)]


@cache
def _mask(examples: tuple[int, ...]) -> int:
    return sum(1 << e for e in examples)


@cache
def _members(mask: int) -> tuple[int, ...]:
    return tuple(positions(mask))
