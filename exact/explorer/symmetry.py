"""The reduction by symmetry.

Suppose that a renaming of examples maps one position onto another: its table, its examples sent,
its hypotheses in play, its last answer and its answer in hand. For a symmetric teacher and model,
it maps each learner from the first to one from the second, with the same law of counts and endings.
So one position stands for both. An orbit is a group of examples whose swaps fix the learner's side.
Each is put in the order of its rows. Its examples with equal rows are tied, and of the answers and
the draws that differ only in tied examples, one stands for all. A missed renaming only costs time.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from teachcert.exact.explorer.draws import Groups
from teachcert.reference.task import members


def orbits_of(error_sets: Collection[int], marks: Sequence[int], examples: int) -> Groups:
    """`examples` in groups, within which any swap maps `error_sets` onto themselves and fixes each
    of `marks`. All are bit sets. Swaps that share an example generate the others."""
    family, groups = set(error_sets), list[list[int]]()
    for e in members(examples):
        for group in groups:
            pair = 1 << e | 1 << group[0]
            if all(mark & pair in (0, pair) for mark in marks) and all(
                errors ^ pair in family for errors in family if errors & pair not in (0, pair)
            ):
                group.append(e)
                break
        else:
            groups.append([e])
    return tuple(map(tuple, groups))


def sorting(groups: Groups, keys: Sequence[Any], m: int) -> list[int]:
    """The renaming that puts each group in the order of its examples' keys. e becomes new[e]."""
    new = list(range(m))
    for group in groups:
        if len(group) > 1:
            for e, name in zip(sorted(group, key=keys.__getitem__), group, strict=True):
                new[e] = name
    return new


def in_order_of_roles(family: list[int], marks: list[int], m: int) -> list[int]:
    """The examples in an order on which like sides mostly agree. Any order would be sound."""
    rows = sorted(family, key=int.bit_count)
    sizes = [[errors.bit_count() for errors in rows if errors >> e & 1] for e in range(m)]
    rows.sort(key=lambda errors: sorted([sizes[e] for e in members(errors)]))
    return sorted(range(m), key=lambda e: (sizes[e], [row >> e & 1 for row in (*marks, *rows)]))


def renamed_mask(mask: int, new: Sequence[int]) -> int:
    return sum([1 << name for e, name in enumerate(new) if mask >> e & 1])


def inverse(new: Iterable[int]) -> list[int]:
    names = list(new)
    return sorted(range(len(names)), key=names.__getitem__)
