"""What a running frame holds: its variables and cells, and after them each `for` loop's iterator.

Python shows neither cells nor iterators, so they are read from memory. Where they lie is found by
a probe whose own frame is known, and nothing is read if that fails.
"""

import ctypes
import sys
from functools import cache
from types import CodeType, FrameType
from typing import Any

from teachcert.usercode.evidence.plain import NotPlain

UNBOUND = object()
_WORD = ctypes.sizeof(ctypes.c_size_t)
_TAG = 1
"""Python 3.14 marks a borrowed reference in this bit."""


def slot_names(code: CodeType) -> tuple[str, ...]:
    cells = (name for name in code.co_cellvars if name not in code.co_varnames)
    return *code.co_varnames, *cells, *code.co_freevars


def slots_of_frame(frame: FrameType, count: int) -> list[Any]:
    """The first `count`, which must all be in use."""
    if (header := _header()) is None:
        raise NotPlain("a frame that cannot be read on this Python")
    addresses = _addresses(frame, header + count)[header:]
    return [ctypes.cast(one, ctypes.py_object).value if one else UNBOUND for one in addresses]


def set_history(items: set[Any]) -> tuple[int, bytes]:
    """Where `pop` will look first, and the slots that are or once were in use."""
    _, _, mask, table, _, finger = _words(id(items) + object.__basicsize__, 6)
    return finger, bytes(map(bool, _words(table, 2 * (mask + 1))[::2]))


@cache
def _header() -> int | None:
    """How many words of a frame's data come before its slots."""
    if sys.implementation.name != "cpython" or sys.version_info >= (3, 15):
        return None
    unbound = outer = inner = None
    del unbound
    for _ in (outer := iter([0])):
        for _ in (inner := iter(range(1))):
            count = len(slot_names(sys._getframe().f_code))
            words = _addresses(sys._getframe(), 12 + count + 2)
    for header in range(13):
        slots = words[header : header + count + 2]
        if slots[:3] + slots[count:] == [0, *map(id, [outer, inner] * 2)]:
            return header
    return None


def _addresses(frame: FrameType, count: int) -> list[int]:
    _, data = _words(id(frame) + object.__basicsize__, 2)  # after the frame that called it
    return [word & ~_TAG for word in _words(data, count)]


def _words(address: int, count: int) -> list[int]:
    return memoryview(ctypes.string_at(address, count * _WORD)).cast("P").tolist()
