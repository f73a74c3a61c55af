"""The key of a running procedure: the place in each of its frames, and what is live there.

A frame's slots hold its variables and cells, and after them each `for` loop's iterator. Python
shows neither cells nor iterators, so the slots are read from memory. A probe finds where they lie.
"""

import ast
import ctypes
import random
import sys
from functools import cache, lru_cache
from inspect import getattr_static
from itertools import pairwise
from traceback import walk_stack
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from teachcert.reference.procedures.loop import is_users, line_of
from teachcert.usercode.draws.callers import value_of
from teachcert.usercode.evidence.plain import Key, NotPlain, Reader
from teachcert.usercode.evidence.set_layout import words
from teachcert.usercode.frames.places import Place, place_of
from teachcert.usercode.frames.values import UNBOUND, Values, contents

_OURS = "teachcert.usercode.draws.", "teachcert.reference.procedures."
_BORROWED = 1
"""Python 3.14 marks a borrowed reference in this bit."""


class Stack:
    """Reads the frames of one procedure, from inside its loop."""

    has_failed = False
    """Whether any of its states could not be read."""

    def __init__(self, function: Any, reader: Reader) -> None:
        self._code, self._values = getattr(function, "__code__", None), Values(reader)
        self._places: dict[tuple[CodeType, str, int], Place] = {}

    def key(self, *, drawing: bool) -> Key:
        """In `learner.send`, or else `drawing`: at the start of a method of the generator.

        Raises `NotPlain`, with what could not be read and where.
        """
        frames, values, keys, dead_cells = users_frames(), self._values, [], list[CellType]()
        if frames[0].f_code is not self._code:
            raise NotPlain("a library's function, which is wrapped around the procedure")
        with values:
            for frame, callee in pairwise(frames):
                try:
                    place = self._place(frame)
                    known = is_ours(callee) if callee is frames[-1] else is_users(callee)
                    if not (known and _calls(frame, place, callee)):
                        raise NotPlain("a call through other code, which may have a state too")
                    keys.append(self._frame(frame, place, dead_cells))
                    if drawing and callee is frames[-1]:  # its variables are the arguments
                        keys.append((id(callee.f_code), *map(values.key, _slots(callee))))
                except NotPlain as found:
                    raise NotPlain(f"{found}, at {line_of(frame)}") from None
            # A closure may show what is later put into one of them.
            return *keys, *map(values.number, dead_cells)

    def _place(self, frame: FrameType) -> Place:
        site = frame.f_code, frame.f_code.co_filename, frame.f_lasti
        if site not in self._places:
            self._places[site] = place_of(frame)
        return self._places[site]

    def _frame(self, frame: FrameType, place: Place, dead_cells: list[CellType]) -> Key:
        for method in place.methods:  # a field or a property may have changed since
            owner, found = value_of(frame, method.value), value_of(frame, method)
            of_class = callable(found) and found is getattr_static(type(owner), method.attr, None)
            if not (of_class or type(owner) is ModuleType):
                raise NotPlain(f"an earlier value of `{ast.unparse(method)}`")
        code, call = frame.f_code, place.call
        keys = [id(code), id(frame.f_globals), call.end_lineno, call.end_col_offset]
        names = [*_slot_names(code), *["for"] * place.loops]
        for name, value in zip(names, _slots(frame, place.loops), strict=True):
            try:
                if name in place.live or name == "for" or "__" in name:  # a class renames those
                    keys.append(self._values.key(value))
                    continue
                if type(value) is CellType:
                    dead_cells.append(value)
                    value = contents(value)
                if hasattr(type(value), "__del__") and getattr(value, "gi_frame", True):
                    raise NotPlain(f"a {type(value).__name__} that runs code when it is dropped")
            except (NotPlain, RecursionError) as error:
                raise NotPlain(f"{error}, in `{name}`") from None
        return tuple(keys)


def users_frames() -> list[FrameType]:
    """From the outermost to the innermost, with all between, and then the frame that it called."""
    frames = [frame for frame, _ in walk_stack(sys._getframe())][::-1]
    own = [number for number, frame in enumerate(frames) if is_users(frame)]
    return frames[own[0] : own[-1] + 2] if own else frames


def is_ours(frame: FrameType) -> bool:
    """Whether it is a method of `learner` or of `rng`, which inherits some from `random.Random`."""
    return frame.f_globals is vars(random) or str(frame.f_globals.get("__name__")).startswith(_OURS)


def _calls(frame: FrameType, place: Place, callee: FrameType) -> bool:
    """Whether no function that is written in C stands between the two."""
    function = value_of(frame, place.call.func)
    function = function.__func__ if type(function) is MethodType else function
    return type(function) is FunctionType and function.__code__ is callee.f_code


@lru_cache(maxsize=256)
def _slot_names(code: CodeType) -> tuple[str, ...]:
    cells = (name for name in code.co_cellvars if name not in code.co_varnames)
    return *code.co_varnames, *cells, *code.co_freevars


def _slots(frame: FrameType, loops: int = 0) -> list[Any]:
    if (header := _header()) is None:
        raise NotPlain("a frame that cannot be read on this Python")
    addresses = _data(frame, header + len(_slot_names(frame.f_code)) + loops)[header:]
    return [ctypes.cast(one, ctypes.py_object).value if one else UNBOUND for one in addresses]


@cache
def _header() -> int | None:
    """How many words of a frame's data come before its slots, if this very frame is as expected."""
    if sys.implementation.name != "cpython" or sys.version_info >= (3, 15):
        return None
    unbound = outer = inner = None
    del unbound
    count = len(_slot_names(sys._getframe().f_code))
    for _ in (outer := iter([0])):
        for _ in (inner := iter(range(1))):
            data = _data(sys._getframe(), 12 + count + 2)
    for header in range(13):
        if data[header:][:3] + data[header + count :][:2] == [0, *map(id, [outer, inner] * 2)]:
            return header
    return None


def _data(frame: FrameType, count: int) -> list[int]:
    _, address = words(id(frame) + object.__basicsize__, 2)  # after the frame that called it
    return [word & ~_BORROWED for word in words(address, count)]
