"""Branch and bound on bit sets, for small covers."""

from time import monotonic
from typing import Any

Row = tuple[int, int, int]  # examples, demand, number


def search(rows: list[Row], best: int, deadline: float) -> tuple[int, list[list[Any]] | None]:
    """The best set found, and a tree that proves it smallest unless time ran out."""
    tree: list[list[Any]] = []
    stack = [(rows, 0)]
    while stack:
        rows, chosen = stack.pop()
        if not rows and chosen.bit_count() < best.bit_count():
            best = chosen
        rows.sort(key=lambda row: row[0].bit_count() - row[1])
        if rows and rows[0][0].bit_count() < rows[0][1]:
            tree.append(["leaf", 0, rows[0][2], 1])
            continue
        used, bound = 0, chosen.bit_count()
        leaf: list[Any] = ["leaf", 1]
        for mask, demand, number in rows:
            if not mask & used:
                used |= mask
                bound += demand
                leaf += number, 1
        if bound >= best.bit_count():
            tree.append(leaf)
            continue
        if monotonic() > deadline:
            return best, None
        bit = rows[0][0] & -rows[0][0]
        tree.append(["split", bit.bit_length() - 1])
        stack.append(([(m & ~bit, d, i) for m, d, i in rows], chosen))
        rest = [(m ^ bit, d - 1, i) if m & bit else (m, d, i) for m, d, i in rows]
        stack.append(([row for row in rest if row[1]], chosen | bit))
    return best, tree
