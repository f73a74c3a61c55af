"""What a teacher keeps for each example, as immutable values.

The checker sees which entries a reply reads and writes. So it asks once for all the states that
agree on the errors offered, and forgets the entries that no hypothesis can touch any more.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import index
from typing import Any, SupportsIndex


class Weights:
    """A value for each example: `initial`, until it is updated."""

    __slots__ = ("_initial", "_listed")
    __iter__ = None  # it has an entry for every integer

    def __init__(self, initial: Any = 0) -> None:
        self._initial = initial
        self._listed: dict[int, Any] = {}

    def __getitem__(self, example: SupportsIndex) -> Any:
        return self._listed.get(index(example), self._initial)

    def of(self, examples: Iterable[SupportsIndex]) -> dict[int, Any]:
        """The entries of these examples."""
        get, initial = self._listed.get, self._initial
        return {e: get(e, initial) for e in map(index, examples)}

    def updated(self, entries: Mapping[Any, Any]) -> "Weights":
        """A copy with these entries replaced."""
        copy = Weights(self._initial)
        copy._listed = self._listed | dict(zip(map(index, entries), entries.values(), strict=True))
        return copy

    def renamed(self, new: Sequence[int]) -> "Weights":
        """A copy with each example e called `new[e]`."""
        return Weights(self._initial).updated({new[e]: w for e, w in self._listed.items()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self._value() == other._value()

    def __hash__(self) -> int:
        return hash(self._value())

    def __repr__(self) -> str:
        initial, changed = self._value()
        return f"Weights({initial!r})" + (f".updated({dict(changed)})" if changed else "")

    def _value(self) -> tuple[Any, tuple[tuple[int, Any], ...]]:
        entries = sorted(self._listed.items())
        return self._initial, tuple((e, w) for e, w in entries if w != self._initial)


@dataclass(frozen=True)
class Marks:
    """A set of examples, such as those sent, that the checker can see into in the same way."""

    flags: Weights = Weights(False)  # noqa: RUF009 (it is immutable)

    def among(self, examples: Iterable[int]) -> frozenset[int]:
        """Those of these examples that are marked."""
        return frozenset(e for e, marked in self.flags.of(examples).items() if marked)

    def plus(self, examples: Iterable[int]) -> "Marks":
        return Marks(self.flags.updated(dict.fromkeys(examples, True)))

    def renamed(self, new: Sequence[int]) -> "Marks":
        return Marks(self.flags.renamed(new))
