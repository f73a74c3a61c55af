"""A focused random walk (after probSAT) for a set that meets the bound from disjoint rows."""

from random import Random

from teachcert.exact.cover.bitsets import positions
from teachcert.exact.cover.problem import Bounds, Cover, Steps


def walk(cover: Cover, bounds: Bounds) -> Steps:
    """Such a set has one example in each of those rows and no others, so swap within them."""
    if max(cover.demands) > 1:
        return
    used = 0
    held: list[int] = []  # the example chosen in each disjoint row
    home: dict[int, int] = {}
    for mask in sorted(cover.masks, key=int.bit_count):
        if not mask & used:
            used |= mask
            home.update(dict.fromkeys(positions(mask), len(held)))
            held.append(mask.bit_length() - 1)
    yield len(cover.masks) / 2
    if bounds.lower > len(held):
        return
    rows: list[list[int]] = []
    rows_of: list[list[int]] = [[] for _ in range(cover.m)]
    for i, mask in enumerate(cover.masks):
        rows.append(positions(mask & used))
        for e in rows[i]:
            rows_of[e].append(i)
        if i % 64 == 63:
            yield 64 * (2 + len(rows[i]) / 4)
    hits = [sum(held[home[e]] == e for e in row) for row in rows]
    unmet = [i for i, count in enumerate(hits) if not count]
    random, work = Random(0), 0.0
    while unmet:
        options = rows[random.choice(unmet)]
        # Each option is rated by the rows that only the example it displaces meets.
        breaks = [[hits[i] for i in rows_of[held[home[e]]]].count(1) for e in options]
        [new] = random.choices(options, [1 / ((b - 0.1) * (b - 0.1)) for b in breaks])
        old, held[home[new]] = held[home[new]], new
        for i in rows_of[new]:
            hits[i] += 1
            if hits[i] == 1:
                unmet.remove(i)
        for i in rows_of[old]:
            hits[i] -= 1
            if not hits[i]:
                unmet.append(i)
        work += 3 + (2 + len(options)) * (0.5 + len(rows_of[old]) / 20)
        if work > 1000:
            yield work
            work = 0
            if bounds.lower > len(held):
                return
    bounds.offer(cover, sum(1 << e for e in held))
