"""Local searches. They find small sets and prove nothing."""

from random import Random

import numpy as np

from teachcert.exact.cover.bitsets import packed, positions
from teachcert.exact.cover.problem import Bounds, Cover, Steps


def local_search(cover: Cover, bounds: Bounds) -> Steps:
    """Keep a set one smaller than the best, and swap examples. Rows left short grow heavier."""
    rows = cover.matrix
    columns = np.ascontiguousarray(rows.T)
    short = np.array(cover.demands, np.float32)
    weights = np.ones(len(rows), np.float32)
    chosen: list[int] = []  # oldest first, so that ties drop the oldest
    inside = np.zeros(cover.m, bool)
    rested = np.zeros(cover.m)  # breaks ties for the example that has been out the longest
    dropped, step = -1, 0
    while bounds.upper > 1:
        work = 0.0
        while work < 500:
            step += 1
            work += 20 + len(rows) * (20 + len(chosen)) / 3000 + cover.m / 200
            lacking = (short > 0).nonzero()[0]
            if not len(lacking):
                bounds.offer(cover, packed(inside[None])[0])
                yield work
                work = 0
                if bounds.upper <= 1:
                    return
            while chosen and len(chosen) >= bounds.upper - 1:
                losses = columns[chosen[:-1] or chosen] @ (weights * (short >= 0))
                dropped = chosen.pop(losses.argmin())
                inside[dropped], rested[dropped] = False, -step * 2.0**-32
                short += columns[dropped]
                lacking = (short > 0).nonzero()[0]
                if len(chosen) >= bounds.upper - 1:  # another engine has found a far smaller set
                    yield 20 + len(rows) * len(chosen) / 3000
            if not len(lacking):
                continue
            work += len(lacking) * cover.m / 5000
            gains = weights[lacking] @ rows[lacking] + rested
            if len(chosen) >= bounds.upper - 2:
                gains *= rows[lacking[step * 7919 % 10007 % len(lacking)]]
                gains[dropped] *= 2.0**-30
            gains[inside] = -1
            added = int(gains.argmax())
            chosen.append(added)
            inside[added] = True
            short -= columns[added]
            if len(chosen) >= bounds.upper - 1:
                weights += short > 0
        yield work


def walk(cover: Cover, bounds: Bounds) -> Steps:
    """A focused random walk (after probSAT) for a set that meets the bound from disjoint rows.

    Such a set has one example in each of those rows and no others, so swap within them.
    """
    if max(cover.demands) > 1:
        return
    disjoint = [cover.masks[i] for i in cover.packing()]
    used, home = sum(disjoint), {e: at for at, mask in enumerate(disjoint) for e in positions(mask)}
    held = [mask.bit_length() - 1 for mask in disjoint]  # the example chosen in each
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
