"""Keys for mutable values. They show what each object holds, and which objects are one.

The types are a closed list. Any other raises `NotPlain`.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import cache
from types import BuiltinMethodType, CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from teachcert.reference.procedures.loop import Loop
from teachcert.usercode.evidence import origins
from teachcert.usercode.evidence.plain import (
    ATOMS,
    EMPTY_BASES,
    Key,
    NotPlain,
    Reader,
    attributes,
    slots_of,
)
from teachcert.usercode.evidence.set_layout import layout_of

UNBOUND = object()
Parts = Callable[[Any], tuple[Any, Any]]
"""Gives what is particular to an object, and the objects that it holds."""


def _array(array: Any) -> tuple[Any, Any]:
    """A view is a place in its base."""
    array, base = np.ndarray.view(array, np.ndarray), np.ndarray.base.__get__(array)
    if array.dtype.kind not in "biufcUSO" or array.dtype.metadata:
        raise NotPlain(f"an array of {array.dtype}")
    form = array.dtype.str, array.shape, array.strides, array.flags.writeable
    if base is None:
        return (form, array.flat) if array.dtype.hasobject else ((form, array.tobytes()), ())
    if not issubclass(type(base), np.ndarray):
        raise NotPlain("an array on memory that is no array's")
    return (form, array.ctypes.data - np.asarray(base).ctypes.data), [base]


def _set(items: Any) -> tuple[Any, Any]:
    if (layout := layout_of(items)) is None:
        raise NotPlain("a set whose layout cannot be read")
    return layout, items


def _function(f: FunctionType) -> tuple[Any, Any]:
    held = f.__closure__, f.__defaults__, f.__kwdefaults__
    return (id(f.__code__), id(f.__globals__), f.__name__, f.__doc__), held


def contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return UNBOUND


def _nothing(_: Any) -> tuple[Any, Any]:
    return None, ()


_ITERATORS = [iter([]), iter(()), iter(range(0)), iter(np.empty(0)), reversed([]), reversed(())]
_PARTS: dict[type, Parts] = {
    **dict.fromkeys([list, tuple], lambda items: (None, items)),
    **dict.fromkeys([set, frozenset], _set),
    **dict.fromkeys([dict, Counter, OrderedDict], lambda d: (None, [*d, *d.values()])),
    SimpleNamespace: _nothing,
    **dict.fromkeys(
        [*map(type, _ITERATORS), enumerate, zip], lambda it: (None, it.__reduce__()[1:])
    ),
    defaultdict: lambda d: (None, [d.default_factory, *d, *d.values()]),
    deque: lambda items: (items.maxlen, items),
    slice: lambda part: (None, [part.start, part.stop, part.step]),
    np.ndarray: _array,
    FunctionType: _function,
    CellType: lambda cell: (None, [contents(cell)]),
    MethodType: lambda method: (None, [method.__func__, method.__self__]),
    BuiltinMethodType: lambda method: (method.__name__, [method.__self__]),
}


class Values:
    """Reads one state in each `with`. What the `reader` watches stands for itself."""

    def __init__(self, reader: Reader) -> None:
        self._watched, self._by_identity = reader.watched, reader.by_identity
        self._met: dict[int, tuple[int, Any]] = {}  # it keeps each alive, so no id is used again
        self._parts: Callable[[Any], Parts] = cache(self._parts_of)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._met.clear()

    def number(self, value: object) -> int | None:
        """Which of the objects that were read it is."""
        return self._met.get(id(value), (None,))[0]

    def key(self, value: Any) -> Key:
        kind, where = type(value), id(value)
        if kind in ATOMS and not self._by_identity:
            return ATOMS[kind](value)
        if where in self._met:
            return "again", self._met[where][0]
        if value is UNBOUND or where in self._watched:
            return "itself", where
        if kind not in (tuple, frozenset) or self._by_identity:
            self._met[where] = len(self._met), value
        if kind in ATOMS:
            return ATOMS[kind](value)
        if callable(value) and origins.is_library_name(value):
            return "itself", where
        own, held = self._parts(kind)(value)
        return kind, own, *map(self.key, held)

    def _parts_of(self, kind: type) -> Parts:
        if issubclass(kind, Loop):
            return _nothing
        users = [
            b for b in kind.__mro__ if id(b) in self._watched and not origins.is_library_class(b)
        ]
        bases = [base for base in kind.__mro__ if base not in (*users, *EMPTY_BASES)]
        inner: Parts
        if kind.__module__.startswith("teachcert.usercode.draws."):
            inner = _array if np.ndarray in bases else _nothing
        elif kind in _PARTS:
            inner = _PARTS[kind]
        elif bases in ([], [tuple]) and not hasattr(kind, "__del__"):
            inner = (lambda items: (None, tuple.__iter__(items))) if bases else _nothing
        else:
            return _librarys_own
        slots = () if kind in _PARTS else slots_of(kind)

        def with_attributes(value: Any) -> tuple[Any, Any]:
            (own, held), found = inner(value), attributes(value, slots)
            return (own, *found), [*held, *(found.values() if slots else [found])]

        return with_attributes if slots or kind.__dictoffset__ else inner


def _librarys_own(value: Any) -> tuple[Any, Any]:
    if origins.is_library_module(value) or (isinstance(value, np.dtype) and value.isbuiltin == 1):
        return id(value), ()
    raise NotPlain(f"a value of type {type(value).__name__}")
