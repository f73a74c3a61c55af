"""Appendix D: a set cover instance, hidden in a binary tree.

The instance has N = 2^d items and M sets. Nodes 1 to N − 1 form a binary tree whose leaves are N/2
to N − 1. There is an example for each pair (leaf, set) and one more, Ẽ. The hypothesis (node, item)
is wrong on (leaf, set) when the set holds the item and the leaf lies under the node. If the
smallest cover has c sets, every leaf's class has TS = c + 1.

Departure from the paper: its definition of the hypotheses swaps items and sets (erratum E9).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.classes import ErrorSets, HypothesisClass
from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.task import Task

MAX_DEPTH = 20


@dataclass(frozen=True)
class Tree:
    """The construction for one instance. Items and sets are numbered from 0, and named from 1."""

    sets: int
    holders: tuple[tuple[int, ...], ...]
    """For each item before padding, the sets that hold it."""
    depth: int

    @staticmethod
    def of(holders: Iterable[Iterable[int]], sets: int, depth: int | None = None) -> "Tree":
        """The tree of the least depth, or of `depth`. The last item is repeated to fill it."""
        items = tuple(tuple(sorted(set(item))) for item in holders)
        if not items:
            raise InputError("a set cover instance needs at least one item")
        for number, item in enumerate(items, 1):
            if not item:
                raise InputError(f"no set holds item {number}, so there is no cover")
            if item[0] < 0 or item[-1] >= sets:
                raise InputError(f"item {number} names a set outside 0 to {sets - 1}")
        least = max(1, clg(len(items)))
        depth = least if depth is None else depth
        if not least <= depth <= MAX_DEPTH:
            raise InputError(
                f"the depth must be at most {MAX_DEPTH}, and at least {least} for "
                f"{len(items):,} items, not {depth}"
            )
        tree = Tree(sets, items, depth)
        limits.EXAMPLES.check(tree.m)
        limits.HYPOTHESES.check(depth * tree.items + 2)
        return tree

    @staticmethod
    def from_cover(cover: HypothesisClass, depth: int | None = None) -> "Tree":
        """From a `.hgr` file as `read_class` reads it: a line lists the sets that hold one item."""
        if not isinstance(cover, ErrorSets):
            raise InputError(
                "a set cover instance is a .hgr file, in which each line lists the sets that hold "
                "one item, but this is a table"
            )
        (target,) = cover.targets
        lines = (
            line for name, line in zip(cover.names, cover.errors, strict=True) if name != target
        )
        return Tree.of(lines, len(cover.examples), depth)

    def at_depth(self, depth: int) -> "Tree":
        """The same instance, padded to another depth."""
        return Tree.of(self.holders, self.sets, depth)

    @property
    def items(self) -> int:
        """N, the number of items after padding."""
        return 1 << self.depth

    @property
    def leaves(self) -> range:
        """The leaves, by their numbers as nodes."""
        return range(self.items // 2, self.items)

    @property
    def m(self) -> int:
        """The number of examples. The last is Ẽ."""
        return self.sets * len(self.leaves) + 1

    @cached_property
    def examples(self) -> list[str]:
        """The names of the examples."""
        pairs = (f"leaf{leaf}_set{s + 1}" for leaf in self.leaves for s in range(self.sets))
        return [*pairs, "extra"]

    def example(self, leaf: int, s: int) -> int:
        """The number of the example (leaf, set)."""
        return (leaf - self.leaves.start) * self.sets + s

    def path(self, leaf: int) -> list[int]:
        """The nodes from the root to `leaf`."""
        if leaf not in self.leaves:
            raise InputError(
                f"there is no leaf {leaf}: the leaves of this tree are the nodes "
                f"{self.leaves[0]} to {self.leaves[-1]}"
            )
        return [leaf >> up for up in reversed(range(self.depth))]

    def under(self, node: int) -> range:
        """The leaves under a node."""
        down = self.depth - node.bit_length()
        return range(node << down, (node + 1) << down)

    def leaf_task(self, leaf: int) -> Task:
        """It is the same with or without the copies that padding adds."""
        return self.leaf_class(leaf, copies=False).task()

    def leaf_class(self, leaf: int, *, copies: bool = True) -> ErrorSets:
        """A leaf's class, in the order in which its learner, `first`, offers the hypotheses."""
        items = self.holders + self.holders[-1:] * (self.items - len(self.holders)) * copies
        path = self.path(leaf)
        limits.ERRORS.check((self.items - 1) * sum(map(len, set(self.holders))))
        names, errors = ["near"], list[tuple[int, ...]]([(self.m - 1,)])
        for node in path:
            wrong = {
                item: tuple(self.example(j, s) for j in self.under(node) for s in item)
                for item in set(self.holders)
            }
            names += (f"node{node}_item{t + 1}" for t in range(len(items)))
            errors += (wrong[item] for item in items)
        return ErrorSets([*names, "target"], self.examples, (*errors, ()))
