"""The exact law of the set of items seen in independent draws."""

from functools import lru_cache
from itertools import chain
from math import comb, prod
from typing import Any

from gmpy2 import mpz

from teachcert.exact.budget import LimitReached
from teachcert.reference.runs import Toss

MAX_OUTCOMES = 1 << 18
MAX_GROUPS = 250
MAX_BITS = 1 << 31
"""For all the probabilities of one call together."""
MAX_BITS_EACH = 1 << 20
"""Past this, single sums and products take so long that no time limit could be kept."""

Groups = tuple[tuple[Any, ...], ...]


def seen_sets(
    groups: Groups, weights: tuple[int, ...], total: int, times: int
) -> tuple[list[Toss], list[int], int]:
    """The outcomes, their weights (some may be 0), and the sum of those weights.

    Each item of group i has probability weights[i] / total in one draw. Outcomes that differ only
    in which items of a group were seen are lumped into the one that has the group's first items.
    """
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
    # Items such as 1 and True are equal but not alike, so only plain integers share a cache.
    tosses = _tosses if {*map(type, chain(*groups))} <= {int} else _tosses.__wrapped__
    return tosses(groups, room), _weights(sizes, weights, idle, times, room), mpz(total) ** times


@lru_cache(maxsize=1 << 12)
def _tosses(groups: Groups, room: int) -> list[Toss]:
    sets: list[tuple[Any, ...]] = [()]
    for group in groups:
        sets = [
            seen + group[:count]
            for seen in sets
            for count in range(min(len(group), room - len(seen)) + 1)
        ]
    return [Toss("draws", frozenset(seen)) for seen in sets]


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
