"""Keys for mutable values. They show what each object holds, and which objects are one.

The types are a closed list. Any other raises `NotPlain`.
"""

from argparse import Namespace
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Container
from types import BuiltinMethodType, CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from teachcert.reference.procedures.loop import Loop
from teachcert.reference.procedures.teacher import Learner
from teachcert.usercode.evidence import origins
from teachcert.usercode.evidence.plain import (
    ATOMS,
    EMPTY_BASES,
    Key,
    NotPlain,
    attributes,
    slots_of,
)
from teachcert.usercode.evidence.set_layout import layout_of
from teachcert.usercode.frames.slots import UNBOUND, set_history

Parts = Callable[[Any], tuple[Any, Any]]
"""Gives what is particular to an object, and the objects that it holds."""


def _array(array: Any) -> tuple[Any, Any]:
    """A view is a place in its base."""
    array, base = np.ndarray.view(array, np.ndarray), np.ndarray.base.__get__(array)  # type: ignore[attr-defined]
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
    return (layout, set_history(items)), items


def _function(f: FunctionType) -> tuple[Any, Any]:
    held = f.__closure__, f.__defaults__, f.__kwdefaults__, vars(f)
    return (id(f.__code__), id(f.__globals__), f.__name__, f.__doc__), held


def _cell(cell: CellType) -> tuple[Any, Any]:
    try:
        return None, [cell.cell_contents]
    except ValueError:
        return None, []


_ITERATORS = [iter([]), iter(()), iter(range(0)), iter(np.empty(0)), reversed([]), reversed(())]
_PARTS: dict[type, Parts] = {
    **dict.fromkeys([list, tuple], lambda items: (None, items)),
    **dict.fromkeys([set, frozenset], _set),
    **dict.fromkeys([dict, Counter, OrderedDict], lambda d: (None, [*d, *d.values()])),
    **dict.fromkeys([SimpleNamespace, Namespace], lambda _: (None, ())),
    **dict.fromkeys(
        [*map(type, _ITERATORS), enumerate, zip], lambda it: (None, it.__reduce__()[1:])
    ),
    defaultdict: lambda d: (None, [d.default_factory, *d, *d.values()]),
    deque: lambda items: (items.maxlen, items),
    slice: lambda part: (None, [part.start, part.stop, part.step]),
    np.ndarray: _array,
    FunctionType: _function,
    CellType: _cell,
    MethodType: lambda method: (None, [method.__func__, method.__self__]),
    BuiltinMethodType: lambda method: (method.__name__, [method.__self__]),
}


class Values:
    """Reads one state. Objects whose ids are `watched` never change, and stand for themselves.

    `by_identity` is for code that uses `is`, and so can tell equal numbers or tuples apart.
    """

    def __init__(self, watched: Container[int], by_identity: bool, kinds: dict[type, Parts]):
        self._watched, self._by_identity, self._kinds = watched, by_identity, kinds
        self._met: dict[int, tuple[int, Any]] = {}  # it keeps each alive, so no id is used again

    def number(self, value: object) -> int | None:
        """Which of the objects that were read it is."""
        return self._met.get(id(value), (None,))[0]

    def key(self, value: Any) -> Key:
        kind, where = type(value), id(value)
        if kind in ATOMS and not self._by_identity:
            return ATOMS[kind](value)
        if value is UNBOUND or where in self._watched:
            return "itself", where
        if where in self._met:
            return "again", self._met[where][0]
        if kind not in (tuple, frozenset) or self._by_identity:
            self._met[where] = len(self._met), value
        if kind in ATOMS:
            return ATOMS[kind](value)
        if callable(value) and origins.is_library_name(value):
            return "itself", where
        if kind not in self._kinds:
            self._kinds[kind] = self._parts_of(kind)
        own, held = self._kinds[kind](value)
        return kind, own, *map(self.key, held)

    def _parts_of(self, kind: type) -> Parts:
        if issubclass(kind, Loop):
            return lambda loop: (None, ())
        stand_in = kind.__module__.startswith("teachcert.usercode") and origins.is_our_class(kind)
        bases = [b for b in kind.__mro__ if b not in EMPTY_BASES and not self._is_users(b)]
        if stand_in or issubclass(kind, Learner):
            bases = [base for base in bases if base is np.ndarray]
        elif kind in _PARTS:
            bases = [kind]
        elif bases not in ([], [tuple], [list]) or hasattr(kind, "__del__"):
            return _librarys_own
        inner = _PARTS[bases[0]] if bases else lambda _: (None, ())
        if kind in _PARTS and (not kind.__dictoffset__ or kind is FunctionType):
            return inner
        slots = () if kind in _PARTS else slots_of(kind)

        def parts(value: Any) -> tuple[Any, Any]:
            (own, held), fields = inner(value), attributes(value, slots)
            if bases in ([tuple], [list]):  # past any `__iter__` of the user's
                held = bases[0].__iter__(value)  # type: ignore[attr-defined]
            if isinstance(value, Learner):  # its figures leave with the reply
                fields = {name: field for name, field in fields.items() if name != "_figures"}
            return own, [fields, *held]

        return parts

    def _is_users(self, kind: type) -> bool:
        return id(kind) in self._watched and not origins.is_library_class(kind)


def _librarys_own(value: Any) -> tuple[Any, Any]:
    if origins.is_library_module(value) or (isinstance(value, np.dtype) and value.isbuiltin == 1):
        return id(value), ()
    raise NotPlain(f"a value of type {type(value).__name__}")
