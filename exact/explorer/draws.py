"""The exact law of the set of items seen in independent draws."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from math import comb, prod

from gmpy2 import mpz

from teachcert.reference.errors import LimitReached

MAX_OUTCOMES = 1 << 18
MAX_GROUPS = 250
MAX_BITS = 1 << 31
"""For all the probabilities of one call together."""
MAX_BITS_EACH = 1 << 20
"""Past this, single sums and products take so long that no time limit could be kept."""

Groups = tuple[tuple[int, ...], ...]


def seen_sets(
    groups: Groups, weights: Sequence[int], total: int, times: int
) -> tuple[list[tuple[int, ...]], list[int], int]:
    """The outcomes, their weights, and the sum of those weights.

    Each item of group i has probability weights[i] / total in one draw. Outcomes that differ only
    in which items of a group were seen are lumped into the one that has the group's first items.
    """
    if not groups:
        return [()], [1], 1
    sizes = tuple(map(len, groups))
    items = sum(sizes)
    outcomes = prod(size + 1 for size in sizes)
    if outcomes > MAX_OUTCOMES and len(groups) <= MAX_GROUPS:
        outcomes = sum(comb(items, seen) for seen in range(min(times, items, 64) + 1))
    if outcomes > MAX_OUTCOMES or len(groups) > MAX_GROUPS:
        raise LimitReached(f"{times:,} draws from {items:,} items have too many outcomes to list")
    bits = times * total.bit_length()
    if outcomes * bits > MAX_BITS or (bits > MAX_BITS_EACH and total > 1):
        raise LimitReached(f"the probabilities of {times:,} draws are too long to compute")
    idle = total - sum(size * weight for size, weight in zip(sizes, weights, strict=True))
    room = min(times, items)
    chances = _weights(sizes, tuple(weights), idle, times, room)
    possible = list(compress(_sets(groups, room), chances))
    return possible, list(filter(None, chances)), mpz(total) ** times


@lru_cache(maxsize=1 << 12)
def _sets(groups: Groups, room: int) -> list[tuple[int, ...]]:
    sets: list[tuple[int, ...]] = [()]
    for group in groups:
        sets = [
            seen + group[:count]
            for seen in sets
            for count in range(min(len(group), room - len(seen)) + 1)
        ]
    return [tuple(sorted(seen)) for seen in sets]  # a sampler builds its set in this order


@lru_cache(maxsize=1 << 15)
def _weights(
    sizes: tuple[int, ...], weights: tuple[int, ...], free: int, times: int, room: int
) -> list[int]:
    """By inclusion and exclusion, one group at a time. A draw may also land on the weight `free`.

    At most `room` items are seen.
    """
    if not sizes:
        return [mpz(free) ** times]
    result: list[int] = []
    for seen in range(min(sizes[0], room) + 1):
        left = min(room - seen, sum(sizes[1:]))
        terms = []
        for kept in range(seen + 1):
            factor = (-1) ** (seen - kept) * comb(seen, kept) * comb(sizes[0], seen)
            rest = _weights(sizes[1:], weights[1:], free + kept * weights[0], times, left)
            terms.append(rest if factor == 1 else [factor * weight for weight in rest])
        result += map(sum, zip(*terms, strict=True)) if seen else terms[0]
    return result
