"""Arrays that grow, and numbers for their distinct rows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = TypeVar("Arrays", bound=tuple[Array, ...])


class Column:
    """An array that can be appended to. With a `width`, each item is a row."""

    def __init__(self, dtype: Any, width: int | None = None) -> None:
        self._array, self.size = np.zeros((32,) if width is None else (32, width), dtype), 0

    @property
    def all(self) -> Array:
        return self._array[: self.size]

    def __getitem__(self, places: Any) -> Any:
        return self._array.take(places, axis=0)

    def append(self, item: Any) -> int:
        self._make_room(1)
        self._array[self.size] = item
        self.size += 1
        return self.size - 1

    def extend(self, items: Any) -> None:
        if len(items):
            self._make_room(len(items))
            self._array[self.size : self.size + len(items)] = items
            self.size += len(items)

    def _make_room(self, more: int) -> None:
        if self.size + more > len(self._array):
            larger = np.zeros((2 * self.size + more, *self._array.shape[1:]), self._array.dtype)
            larger[: self.size] = self.all
            self._array = larger


class Numbering:
    """Numbers for keys, in the order in which they are first met. Keys are compared whole."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = defaultdict(count().__next__)

    def __getitem__(self, key: Any) -> int:
        return self.numbers[key]

    def of(self, keys: list[Any]) -> tuple[Array, Array]:
        """The number of each key, and the place of the first copy of each one that is new."""
        known = len(self.numbers)
        numbers = np.fromiter(map(self.numbers.__getitem__, keys), np.intp, len(keys))
        if len(self.numbers) == known:
            return numbers, numbers[:0]
        highest = np.maximum.accumulate(numbers)
        return numbers, highest.searchsorted(np.arange(known, len(self.numbers)))


def keys_of(*columns: Array) -> list[bytes]:
    """The bytes of each row of these columns, side by side."""
    parts = [np.ascontiguousarray(c[:, None] if c.ndim == 1 else c) for c in columns if c.size]
    if not parts:
        return []
    rows = np.concatenate([part.view(np.uint8) for part in parts], axis=1)
    keys: list[bytes] = rows.view(f"V{rows.shape[1]}").ravel().tolist()
    return keys


def ranges(starts: Array, counts: Array) -> tuple[Array, Array]:
    """All those ranges in a row, and for each item the range that it came from."""
    owners = np.arange(len(counts)).repeat(counts)
    return np.arange(len(owners)) + (starts - offsets(counts)).repeat(counts), owners


def joined(parts: Sequence[Arrays]) -> Arrays:
    """Named tuples of arrays, end to end."""
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def offsets(counts: Array) -> Array:
    """Where each of some runs starts, if they have these lengths."""
    starts: Array = counts.cumsum() - counts
    return starts


def bit_rows(masks: list[int], width: int) -> Array:
    """A row of bits for each bit set."""
    size = width // 8 + 1
    data = np.frombuffer(b"".join([mask.to_bytes(size, "little") for mask in masks]), np.uint8)
    return np.unpackbits(data.reshape(-1, size), axis=1, count=width, bitorder="little")
