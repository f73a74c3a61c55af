"""What every engine is given, and what it reports into."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import packed, unpacked

ProofTree = list[list[Any]]
"""Splits and leaves in preorder, as docs/certificates.md defines them."""

MAX_DENSE_CELLS = 50_000_000
"""Rows times examples past which the engines that hold a whole matrix are left out."""

MAX_TREE_NUMBERS = 30_000_000
"""An engine stops recording a proof that grows past this, about a gigabyte in memory."""


class NoCover(Exception):
    """Some row has fewer examples than it demands."""


@dataclass
class Cover:
    """Find the fewest of m examples with `demands[i]` ≥ 1 of them in each bit set `masks[i]`."""

    masks: Sequence[int]
    demands: Sequence[int]
    m: int

    @cached_property
    def matrix(self) -> NDArray[np.float32]:
        """Zeros and ones, as floats because only those have a fast matrix product."""
        return unpacked(self.masks, self.m).astype(np.float32)

    @cached_property
    def columns(self) -> Sequence[int]:
        """For each example, the bit set of the rows that hold it."""
        return packed(unpacked(self.masks, self.m).T)

    @cached_property
    def entries(self) -> int:
        return sum(map(int.bit_count, self.masks))

    def satisfied_by(self, chosen: int) -> bool:
        for mask, demand in zip(self.masks, self.demands, strict=True):
            if (mask & chosen).bit_count() < demand:
                return False
        return True

    def packing(self, used: int = 0) -> Iterator[int]:
        """The numbers of rows that share no example with each other or `used`, shortest first."""
        for i in sorted(range(len(self.masks)), key=lambda i: self.masks[i].bit_count()):
            if not self.masks[i] & used:
                used |= self.masks[i]
                yield i

    def any_solution(self) -> int:
        """A solution found in one pass, for the engines to beat."""
        chosen = 0
        for mask, demand in zip(self.masks, self.demands, strict=True):
            while (mask & chosen).bit_count() < demand:
                chosen |= 1 << (mask & ~chosen).bit_length() - 1
        return chosen


class Bounds:
    """What the engines know so far. They share one, so each gains from the others' sets."""

    def __init__(self, best: int, *, wants_tree: bool = False, deadline: float = inf) -> None:
        self.best = best
        self.upper = best.bit_count()  # engines look for sets smaller than this
        self.lower, self.engine = 0, "reductions"  # a lower bound, and on whose word
        self.proved = 0  # a lower bound with a proof, which is `tree`
        self.tree: ProofTree = [["leaf", 1]]
        self.wants_tree = wants_tree
        self.deadline = deadline  # for the solvers that keep a time limit of their own
        self.explored = 0.0  # roughly how much of its tree the lp engine has closed

    @property
    def settled(self) -> bool:
        return (self.proved if self.wants_tree else self.lower) >= self.upper

    def offer(self, cover: Cover, chosen: int) -> None:
        """Keep a smaller set, once it is rechecked in integers."""
        if chosen.bit_count() < self.upper and cover.satisfied_by(chosen):
            self.best, self.upper = chosen, chosen.bit_count()

    def claim(self, lower: int, engine: str, tree: ProofTree | None = None) -> None:
        """Keep a better lower bound."""
        if lower > self.lower:
            self.lower, self.engine = lower, engine
        if tree and lower > self.proved:
            self.proved, self.tree = lower, tree


@dataclass(slots=True)
class Effort:
    """How one problem is to be solved, and what is left of its limits."""

    engine: str = "auto"
    deadline: float = inf
    certify: bool = False
    proof_work: float = inf
    """Once this much work is done, a proof is kept only if it comes for nothing."""

    @property
    def spent(self) -> bool:
        return monotonic() >= self.deadline


@dataclass(slots=True)
class Solution:
    """A set, a lower bound and on whose word, and lemmas if they prove that the two meet."""

    examples: list[int]
    lower: int
    engine: str
    lemmas: list[dict[str, Any]] | None = None


def lemma(least: int, tree: ProofTree, among: list[int] | None = None) -> dict[str, Any]:
    return {"among": among, "at_least": least, "tree": tree}


Steps = Generator[float, None, None]
Engine = Callable[[Cover, Bounds], Steps]
"""A generator that improves the bounds, and often yields the work done since it last did.

Work is counted in nominal microseconds and not read from a clock, so that answers repeat.
Whoever drives an engine stops it by closing it.
"""
