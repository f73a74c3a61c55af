"""The VC dimension: a largest set of examples that is labelled in every possible way."""

from teachcert.exact.cover.problem import Effort
from teachcert.exact.dimensions.distinct import Distinct


def largest_shattered(cls: Distinct, effort: Effort) -> tuple[int, int]:
    """The largest shattered set found, as a bit set, and a size that none exceeds."""
    most = 0
    while cls.labels ** (most + 1) <= cls.n and most < cls.m:
        most += 1
    best = 0
    try:
        for size in range(1, most + 1):
            found = _extend(cls, [(1 << cls.n) - 1], list(range(cls.m)), size, effort)
            if not found:
                return best, size - 1
            best = found
    except TimeoutError:
        pass
    return best, most


def _extend(cls: Distinct, cells: list[int], options: list[int], more: int, effort: Effort) -> int:
    """`more` of `options` that every cell shatters, or 0. A cell is the hypotheses of a pattern."""
    least = cls.labels ** (more - 1)  # what each part of a cell needs for the examples after this
    usable = []
    for e in options:
        if effort.spent:
            raise TimeoutError
        sides = [cls.labelling(e, label) for label in range(cls.labels)]
        if _splits(cells, sides, least):
            if more == 1:
                return 1 << e
            usable.append((e, sides))
    for at, (e, sides) in enumerate(usable[: max(0, len(usable) - more + 1)]):
        # The smallest cells go first, since they are the likeliest to refuse an example.
        parts = sorted([cell & side for cell in cells for side in sides], key=int.bit_count)
        if found := _extend(cls, parts, [e for e, _ in usable[at + 1 :]], more - 1, effort):
            return found | 1 << e
    return 0


def _splits(cells: list[int], sides: list[int], least: int) -> bool:
    for cell in cells:
        for side in sides:
            if (cell & side).bit_count() < least:
                return False
    return True
