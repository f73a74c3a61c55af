"""The dimensions by brute force, straight from their definitions."""

from itertools import combinations


def fits(g, h, examples):
    return all(g[e] == h[e] for e in examples)


def teaches(h, rows, examples):
    return not any(g != h and fits(g, h, examples) for g in rows)


def shatters(rows, examples, labels):
    return len({tuple(h[e] for e in examples) for h in rows}) == labels ** len(examples)


def brute_force(rows, labels):
    m = len(rows[0])
    subsets = [s for size in range(m + 1) for s in combinations(range(m), size)]

    def ts(h, rivals):
        return next(len(s) for s in subsets if teaches(h, rivals, s))

    def assignable(given, k):
        if len(given) == len(rows):
            return True
        h = rows[len(given)]
        return any(
            assignable([*given, (h, s)], k)
            for s in combinations(range(m), k)
            if not any(fits(g, h, s) and fits(g, h, t) for g, t in given)
        )

    stages, left = [], rows
    while left:
        least = min(ts(h, left) for h in left)
        stages.append((least, {h for h in left if ts(h, left) == least}))
        left = [h for h in left if h not in stages[-1][1]]
    return stages, (
        max(ts(h, rows) for h in rows),
        max(least for least, _ in stages),
        max(len(s) for s in subsets if shatters(rows, s, labels)),
        next(k for k in range(m + 1) if assignable([], k)),
    )
