"""Reductions: forced examples, dominated rows and examples, and independent parts.

A row gives way only to a subset that demands as much, and an example is kept if one of its rows
demands several.

None needs a rule of its own in a certificate. A dropped row is simply never given weight. A
dropped example joins the group of the one that dominates it, and proofs split on whole groups.
Rows that forced an example get weight 1 in the last leaf, beside one lemma for each part.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from teachcert.exact.cover.bitsets import bits, packed, positions, unpacked
from teachcert.exact.cover.problem import Cover, Effort, ProofTree, lemma
from teachcert.exact.cover.trees import with_avoided


@dataclass
class Part:
    """A connected piece of what is left, renumbered from 0."""

    cover: Cover
    rows: list[int]
    groups: list[list[int]]
    """For each of its examples, the original one and then those that it stands for."""

    def lemma(self, least: int, tree: ProofTree) -> dict[str, Any]:
        """The part's proof, as a lemma about the original rows and examples."""
        shared = sum(1 << e for e, group in enumerate(self.groups) if len(group) > 1)
        shared_in = [positions(mask & shared) for mask in self.cover.masks] if shared else []
        lifted = []
        for node, avoided in with_avoided(tree):
            if node[0] == "split":
                lifted.append(["split", *(e for own in node[1:] for e in self.groups[own])])
                continue
            leaf = _without_overloads(node, shared_in, avoided) if shared else node.copy()
            leaf[2::2] = map(self.rows.__getitem__, leaf[2::2])
            lifted.append(leaf)
        return lemma(least, lifted, sorted(e for group in self.groups for e in group))


def _without_overloads(leaf: list[Any], shared_in: list[list[int]], avoided: set[int]) -> list[Any]:
    """A leaf as strong, with no group's load above the scale, where each member would pay for it.

    The rows of a group all demand one, so weight taken off them loses what the overload did.
    """
    scale, lighter = leaf[1], leaf[:2]
    loads: dict[int, int] = {}
    for row, weight in zip(leaf[2::2], leaf[3::2], strict=True):
        shared = [e for e in shared_in[row] if e not in avoided]
        for e in shared:
            weight = min(weight, scale - loads.get(e, 0))
        if weight:
            lighter += row, weight
            for e in shared:
                loads[e] = loads.get(e, 0) + weight
    return lighter


class Remainder:
    """What is left of a cover once no reduction applies, or the effort is spent."""

    def __init__(self, cover: Cover, effort: Effort) -> None:
        self._masks, self._columns, self._m = cover.masks, cover.columns, cover.m
        self._effort = effort
        self._need = list(cover.demands)  # 0 once a row is gone
        self._plural = sum(1 << i for i, need in enumerate(self._need) if need > 1)
        self._groups: dict[int, list[int]] = {}
        self._rows = self._stale_rows = (1 << len(self._need)) - 1
        self._examples = self._stale_examples = reduce(or_, cover.masks)
        self.forced: list[int] = []
        self.forcing_rows: list[int] = []
        while (self._stale_rows or self._stale_examples) and not effort.spent:
            self._reduce_rows()
            self._reduce_examples()

    def _reduce_rows(self) -> None:
        stale, self._stale_rows = positions(self._stale_rows & self._rows), 0
        masks, columns, need = self._masks, self._columns, self._need
        stale.sort(key=lambda i: (masks[i] & self._examples).bit_count() - need[i])
        for i in stale:
            if not need[i]:
                continue
            if self._effort.spent:
                return
            row = masks[i] & self._examples
            if row.bit_count() == need[i]:
                self.forcing_rows.append(i)
                self._force(row)
                continue
            supersets = self._rows ^ 1 << i
            while row and supersets:
                e = row.bit_length() - 1
                supersets &= columns[e]
                row ^= 1 << e
            if supersets:
                for j in positions(supersets & self._plural):
                    if need[j] > need[i]:
                        supersets ^= 1 << j
                self._drop_rows(supersets)

    def _reduce_examples(self) -> None:
        stale, self._stale_examples = positions(self._stale_examples & self._examples), 0
        for e in stale:
            if self._effort.spent:
                return
            column = self._columns[e] & self._rows
            if column & self._plural:
                continue  # where a row demands several, a set may need `e` beside a better one
            better = self._examples ^ 1 << e
            for i in bits(column):
                better &= self._masks[i]
                if not better:
                    break
            if not column or (better and self._join_group(e, better)):
                self._examples ^= 1 << e
                self._stale_rows |= column

    def _join_group(self, e: int, better: int) -> bool:
        """Let one of the examples that are in all the rows of `e` stand for it, if one can."""
        for other in bits(better):
            if not self._columns[other] & self._plural:
                self._groups.setdefault(other, []).extend([e, *self._groups.pop(e, ())])
                return True
        return False

    def _force(self, examples: int) -> None:
        self._examples ^= examples
        touched = 0
        for e in positions(examples):
            self.forced.append(e)
            touched |= self._columns[e]
        met = touched & self._rows & ~self._plural
        for i in positions(touched & self._plural):
            self._need[i] -= (self._masks[i] & examples).bit_count()
            self._stale_rows |= 1 << i
            self._stale_examples |= self._masks[i]
            if self._need[i] <= 0:
                met |= 1 << i
            elif self._need[i] == 1:
                self._plural ^= 1 << i
        self._drop_rows(met)

    def _drop_rows(self, rows: int) -> None:
        self._rows ^= rows
        self._plural &= self._rows
        for i in positions(rows):
            self._need[i] = 0
            self._stale_examples |= self._masks[i]

    def parts(self) -> Iterator[Part]:
        """Take out the connected parts one by one, for as long as the effort lasts."""
        while self._rows and not self._effort.spent:
            rows = frontier = 1 << self._rows.bit_length() - 1
            examples = 0
            while frontier:
                reached = 0
                for i in positions(frontier):
                    reached |= self._masks[i]
                reached &= self._examples & ~examples
                examples |= reached
                frontier = 0
                for e in positions(reached):
                    frontier |= self._columns[e]
                frontier &= self._rows & ~rows
                rows |= frontier
            numbers, kept = positions(rows), positions(examples)
            masks = self._renumbered(numbers, examples, kept)
            if len(masks) == len(numbers):
                self._rows ^= rows
                cover = Cover(masks, [self._need[i] for i in numbers], len(kept))
                yield Part(cover, numbers, [[e, *self._groups.get(e, ())] for e in kept])

    def _renumbered(self, rows: list[int], examples: int, kept: list[int]) -> list[int]:
        masks: list[int] = []
        new = {e: number for number, e in enumerate(kept)}
        chunk = 1 + 2**22 // self._m
        for start in range(0, len(rows), chunk):
            if self._effort.spent:
                break
            old = [self._masks[i] & examples for i in rows[start : start + chunk]]
            if sum(map(int.bit_count, old)) > 50 + len(old) * self._m // 500:
                masks += packed(unpacked(old, self._m).take(kept, 1))
            else:
                masks += (sum(1 << new[e] for e in bits(mask)) for mask in old)
        return masks

    def rest(self) -> Cover:
        """The rows that are in no part taken so far, in the original numbering of examples."""
        rows = positions(self._rows)
        masks = [self._masks[i] & self._examples for i in rows]
        return Cover(masks, [self._need[i] for i in rows], self._m)
