"""Building proof trees out of order, and walking them."""

from collections.abc import Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from teachcert.exact.cover.problem import MAX_TREE_NUMBERS, ProofTree, lemma


def leaf_of(scale: int, weights: NDArray[Any]) -> list[Any]:
    """The leaf with a weight for each row."""
    rows = weights.nonzero()[0]
    leaf: list[Any] = ["leaf", scale] * (1 + len(rows))
    leaf[2::2], leaf[3::2] = rows.tolist(), weights[rows].tolist()
    return leaf


class Recorder:
    """A tree with numbered slots for the subtrees still to come. Slot 0 is the root."""

    def __init__(self, on: bool) -> None:
        self.on = on
        self._slots: list[list[list[Any] | int]] = [[]]
        self._numbers = 0

    @property
    def too_large(self) -> bool:
        return self._numbers > MAX_TREE_NUMBERS

    def close(self, slot: int, leaf: list[Any]) -> None:
        if self.on:
            self._slots[slot].append(leaf)
            self._numbers += len(leaf) + 20

    def split(self, slot: int, example: int) -> tuple[int, int]:
        """Give the slots for the cases with and without `example`."""
        if not self.on:
            return 0, 0
        first = len(self._slots)
        self._slots += [], []
        self._slots[slot] += ["split", example], first, first + 1
        return first, first + 1

    def include(self, slot: int, example: int, otherwise: list[Any]) -> int:
        """Close the case without `example`, and give the slot for the case with it."""
        taking, leaving = self.split(slot, example)
        self.close(leaving, otherwise)
        return taking

    def exclude(self, slot: int, examples: list[int], otherwise: list[Any]) -> None:
        """Close the case with some of `examples`. The slot goes on as the case with none."""
        if examples:
            self._slots[slot].append(["split", *examples])
            self.close(slot, otherwise)

    def tree(self) -> ProofTree | None:
        if not self.on:
            return None
        tree: ProofTree = []
        waiting: list[list[Any] | int] = [0]
        while waiting:
            item = waiting.pop()
            if isinstance(item, int):
                waiting += reversed(self._slots[item])
            else:
                tree.append(item)
        return tree


def with_avoided(tree: ProofTree) -> Iterator[tuple[list[Any], set[int]]]:
    """Each node, with the examples that its path rules out."""
    path: list[list[int]] = []
    avoided: set[int] = set()
    for node in tree:
        yield node, avoided
        if node[0] == "split":
            path.append(node[1:])
            continue
        while path and path[-1][0] in avoided:
            avoided.difference_update(path.pop())
        if path:
            avoided.update(path[-1])


def renumbered(
    lemmas: list[dict[str, Any]], rows: Sequence[int], examples: Sequence[int] | None = None
) -> list[dict[str, Any]]:
    """The same lemmas, with row i called `rows[i]` and example e called `examples[e]`."""
    # Lemmas are rows −1, −2 and so on, which this list leaves as they are.
    row_name = [*rows, *range(-len(lemmas), 0)].__getitem__
    name = int if examples is None else examples.__getitem__
    result = []
    for old in lemmas:
        tree = [node.copy() for node in old["tree"]]
        for node in tree:
            if node[0] == "split":
                node[1:] = map(name, node[1:])
            else:
                node[2::2] = map(row_name, node[2::2])
        result.append(lemma(old["at_least"], tree, old["among"] and [*map(name, old["among"])]))
    return result
