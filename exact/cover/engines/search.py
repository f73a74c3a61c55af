"""Depth-first search on bit sets. It has no set-up, so it wins on tiny and on shallow problems."""

from typing import Any

from teachcert.exact.cover.problem import MAX_TREE_NUMBERS, Bounds, Cover, ProofTree, Steps

_SLICE = 250
_size = int.bit_count


def search(cover: Cover, bounds: Bounds) -> Steps:
    """Branch on the tightest row, and bound by rows that share no example.

    An empty row that demands nothing is allowed, so that a caller can keep its own numbering.
    """
    return (_hitting if max(cover.demands) == 1 else _multicover)(cover, bounds)


def _hitting(cover: Cover, bounds: Bounds) -> Steps:
    tree: ProofTree | None = [] if bounds.wants_tree else None
    number = {} if tree is None else {mask: i for i, mask in enumerate(cover.masks)}
    rows = sorted(filter(None, cover.masks), key=_size)
    free, chosen, work, cost = (1 << cover.m) - 1, 0, 0.0, 0.15 + cover.m / 3000
    # Each frame holds a node, and the row whose free examples it is trying in turn.
    stack: list[tuple[list[int], int, int, int]] = []
    while True:
        if not rows:
            bounds.offer(cover, chosen)
        room = bounds.upper - 1 - _size(chosen)
        work += 2 + len(rows) * cost
        scale, witnesses = 1, rows[: room + 1] if room >= 0 else []
        if room == 1:
            common, witnesses = free, []
            for row in rows:
                if common & row != common:
                    common &= row
                    witnesses.append(row)
                    if not common:
                        break
            if common:
                bounds.offer(cover, chosen | common & -common)
                witnesses = rows[:1]
            else:  # no example is in all of these rows, so it takes two to meet them
                witnesses = witnesses or rows[:1]
                scale = len(witnesses) - 1
        elif room > 1:
            sizes = [_size(row & free) for row in rows]
            tightest = rows[sizes.index(min(sizes))]
            used, witnesses = tightest & free, [tightest]
            for row in rows:
                if not row & used:
                    used |= row & free
                    witnesses.append(row)
            if not tightest & free:
                scale, witnesses = 0, [tightest]
            elif len(witnesses) <= room:
                if not chosen:
                    bounds.claim(len(witnesses), "search")
                stack.append((rows, free, chosen, tightest))
                scale = -1
        if tree is not None and scale >= 0:
            tree.append(_leaf(scale, [number[row] for row in witnesses]))

        while stack:
            rows, free, chosen, row = stack.pop()
            untried = row & free
            room = bounds.upper - 1 - _size(chosen)
            if room == 2 and tree is None:
                # Nearly all nodes are here, so those that end at once are never built.
                while untried:
                    bit = untried & -untried
                    common = free
                    for other in rows:
                        if not other & bit:
                            common &= other
                            if not common:
                                break
                    if common:
                        break
                    untried ^= bit
                    free ^= bit
                    work += 1 + 4 * cost
                    if work > _SLICE:
                        yield work
                        work = 0
            if untried and room > 0:
                break
            if tree is not None:
                tree.append(_leaf(1 if untried else 0, [number[row]]))
        else:
            bounds.claim(bounds.upper, "search", tree)
            return
        bit = untried & -untried
        free ^= bit
        chosen |= bit
        stack.append((rows, free, chosen ^ bit, row))
        rows = [other for other in rows if not other & bit]
        if tree is not None:
            tree.append(["split", bit.bit_length() - 1])
        if work > _SLICE:
            yield work
            work, tree = 0, _within_limit(tree, bounds)


def _multicover(cover: Cover, bounds: Bounds) -> Steps:
    tree: ProofTree | None = [] if bounds.wants_tree else None
    # A row is (examples to spare, free examples, demand left, number), so the tightest sorts first.
    pairs = enumerate(zip(cover.masks, cover.demands, strict=True))
    stack = [([(_size(mask) - need, mask, need, i) for i, (mask, need) in pairs if need], 0)]
    work = 0.0
    while stack:
        rows, chosen = stack.pop()
        if not rows:
            bounds.offer(cover, chosen)
        rows.sort()
        used, least, witnesses = 0, _size(chosen), []
        for _, mask, need, i in rows:
            if not mask & used:
                used |= mask
                least += need
                witnesses.append(i)
        if rows and rows[0][0] < 0:
            node = _leaf(0, witnesses[:1])
        elif least >= bounds.upper:
            node = _leaf(1, witnesses)
        else:
            bit = rows[0][1] & -rows[0][1]
            node = ["split", bit.bit_length() - 1]
            hit = [row for row in rows if row[1] & bit]
            rest = [row for row in rows if not row[1] & bit]
            without = [(spare - 1, mask ^ bit, need, i) for spare, mask, need, i in hit]
            stack.append((without + rest if rows[0][0] else without[:1], chosen))
            rest += [(spare, mask ^ bit, need - 1, i) for spare, mask, need, i in hit if need > 1]
            stack.append((rest, chosen | bit))
        if tree is not None:
            tree.append(node)
        work += 2 + len(rows) * (0.4 + cover.m / 3000)
        if work > _SLICE:
            yield work
            work, tree = 0, _within_limit(tree, bounds)
    bounds.claim(bounds.upper, "search", tree)


def _leaf(scale: int, rows: list[int]) -> list[Any]:
    leaf: list[Any] = ["leaf", scale]
    for row in rows:
        leaf += row, 1
    return leaf


def _within_limit(tree: ProofTree | None, bounds: Bounds) -> ProofTree | None:
    # A short node takes as much memory as ten numbers.
    return tree if bounds.wants_tree and 10 * len(tree or ()) < MAX_TREE_NUMBERS else None
