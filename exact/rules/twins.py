"""Twins: examples that can be swapped without changing what the learner may do."""

from collections.abc import Collection, Iterable, Sequence

from teachcert.reference.task import members

MAX_EXAMPLES = 64

Blocks = tuple[tuple[int, ...], ...]
Pairs = tuple[tuple[int, int], ...]


def twin_blocks(error_sets: Collection[int], marks: Sequence[int], examples: int) -> Blocks:
    """`examples` in blocks, within which any swap maps `error_sets` onto themselves and fixes each
    of `marks`. All are bit sets. Swaps that share an example generate the others."""
    family, blocks = set(error_sets), list[list[int]]()
    for e in members(examples):
        for block in blocks:
            pair = 1 << e | 1 << block[0]
            if all(mark & pair in (0, pair) for mark in marks) and all(
                errors ^ pair in family for errors in family if errors & pair not in (0, pair)
            ):
                block.append(e)
                break
        else:
            blocks.append([e])
    return tuple(map(tuple, blocks))


def sorting(blocks: Blocks, keys: Sequence[object], m: int) -> list[int]:
    """The renaming that puts each block in the order of its examples' keys. e becomes new[e]."""
    new = list(range(m))
    for block in blocks:
        for e, name in zip(sorted(block, key=keys.__getitem__), block, strict=True):  # type: ignore[arg-type]
            new[e] = name
    return new


def renamed_mask(mask: int, new: Sequence[int]) -> int:
    return sum([1 << name for e, name in enumerate(new) if mask >> e & 1])


class Renamed(dict[int, int]):
    """The image of each bit set under one renaming."""

    def __init__(self, new: Sequence[int]) -> None:
        self._new, self[0] = new, 0

    def __missing__(self, mask: int) -> int:
        last = mask.bit_length() - 1
        self[mask] = image = self[mask ^ 1 << last] | 1 << self._new[last]
        return image


def inverse(new: Iterable[int]) -> list[int]:
    return [e for _, e in sorted((name, e) for e, name in enumerate(new))]
