"""Where a frozenset keeps its items, on which the order of every set made from it depends.

Two equal sets can iterate alike and yet differ after `| {x}`: a copy keeps each item's slot, and
items that want the same slot got theirs by who came first.
"""

import ctypes
import sys
from collections.abc import Hashable
from typing import Any

_WORD = ctypes.sizeof(ctypes.c_size_t)
_SMALL_TABLE = 8


def layout_of(items: frozenset[Any] | set[Any]) -> Hashable | None:
    """With the order of iteration, it fixes the whole table. None if that cannot be read."""
    if sys.implementation.name != "cpython":
        return None
    slots = (items.__sizeof__() - frozenset.__basicsize__) // (2 * _WORD) or _SMALL_TABLE
    # After its header, a set has the slots ever filled, those in use, their mask, the table, its
    # hash, and the slot where `pop` looks first.
    filled, used, mask, table, _, finger = words(id(items) + object.__basicsize__, 6)
    if (used, mask + 1) != (len(items), slots):
        return None
    keys, own = words(table, 2 * slots)[::2], list(map(id, items))
    in_use = set(own)
    if list(filter(in_use.__contains__, keys)) != own:
        return None
    return filled, finger, bytes(map(in_use.__contains__, keys)), bytes(map(bool, keys))


def words(address: int, count: int) -> list[int]:
    return memoryview(ctypes.string_at(address, count * _WORD)).cast("P").tolist()
