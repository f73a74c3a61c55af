"""A class seen from one target: all that teachers, learners and solvers work on."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Task:
    """The distinct hypotheses of a class, in file order, as their errors against one target.

    Examples and hypotheses are numbered from 0. Of equal hypotheses, the first gives the name.
    """

    target: str
    examples: Sequence[str]
    names: Sequence[str]
    errors: tuple[tuple[int, ...], ...]
    """For each hypothesis, the examples that it gets wrong, in increasing order."""
    wrong_labels: tuple[tuple[int, ...], ...] | None = None
    """A code for the label given at each of those examples; None when labels are binary."""

    def __hash__(self) -> int:
        """Cheap, since a mind that holds a task is hashed with each offer of a lottery."""
        return hash((self.target, self.m, len(self.errors)))

    @property
    def m(self) -> int:
        """The number of examples."""
        return len(self.examples)

    @cached_property
    def n(self) -> int:
        """The number of distinct error sets, the empty one included."""
        return len(set(self.errors))

    @cached_property
    def k(self) -> int:
        """The fewest errors of any hypothesis: 0 when the target is in the class."""
        return min(map(len, self.errors))

    @cached_property
    def masks(self) -> tuple[int, ...]:
        """The error sets as bit sets: bit e stands for example e."""
        return tuple(map(mask_of, self.errors))

    @cached_property
    def wrong_on(self) -> dict[int, list[int]]:
        """For each example that some hypothesis gets wrong, the hypotheses that do."""
        columns = defaultdict(list)
        for hypothesis, errors in enumerate(self.errors):
            for example in errors:
                columns[example].append(hypothesis)
        return dict(columns)

    def wrong(self, hypothesis: int) -> frozenset[int]:
        """What a teacher sees of a hypothesis. Built in one order, so iteration is repeatable."""
        return frozenset(self.errors[hypothesis])

    def distance(self, first: int, second: int) -> int:
        """The Hamming distance, which needs the labels when there are more than two."""
        if self.wrong_labels is None:
            return len(self.wrong(first).symmetric_difference(self.errors[second]))
        one, other = (
            dict(zip(self.errors[h], self.wrong_labels[h], strict=True)) for h in (first, second)
        )
        return sum(one.get(e) != other.get(e) for e in one.keys() | other.keys())


def mask_of(examples: Iterable[int]) -> int:
    """The bit set of some examples."""
    distinct = frozenset(examples)
    if len(distinct) < 64:
        return sum([1 << e for e in distinct])
    bits = bytearray(max(distinct) // 8 + 1)  # shifting would copy a long integer each time
    for e in distinct:
        bits[e >> 3] |= 1 << (e & 7)
    return int.from_bytes(bits, "little")


def members(mask: int) -> tuple[int, ...]:
    """The examples of a bit set, in increasing order."""
    return tuple(e for e, bit in enumerate(reversed(f"{mask:b}")) if bit == "1")


def shared_errors(errors: Sequence[int], examples: set[int] | frozenset[int]) -> int:
    """How many of a few examples are among errors, which are sorted and may be many."""
    if len(errors) <= 16 * len(examples):
        return len(examples.intersection(errors))
    return sum(errors[bisect_right(errors, e) - 1] == e for e in examples)
