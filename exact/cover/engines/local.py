"""Local search with row weights. It finds small sets and proves nothing."""

import numpy as np

from teachcert.exact.cover.bitsets import packed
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
