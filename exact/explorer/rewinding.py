"""Putting a teacher's globals back as they were, to tell a cache from a memory of other runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from concurrent.futures import Executor
from contextlib import suppress
from enum import Enum
from functools import partial
from io import IOBase
from itertools import chain
from logging import Handler, Logger, LoggerAdapter
from operator import is_
from threading import Thread
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from teachcert.exact.explorer.snapshots import Code, globals_in, reachable

MAX_ARRAY_BYTES = 1 << 20
"""A larger array is taken for data, and is not copied."""

_ABSENT = object()
_LEAVES = {int, float, str, bool, frozenset, type(None)}
_RESOURCES = IOBase, Logger, LoggerAdapter, Handler, Thread, Executor, ModuleType
"""A name that was given one keeps it. Opening it again would truncate a file, or double a log."""

Rewind = Callable[[], str | None]
"""Puts one place back, and gives its name if it had changed."""


def rewinds_of(kinds: Set[Code]) -> list[Rewind]:
    """For what the code in the modules of these and their bases names. Libraries are left alone."""
    bases = (base for kind in kinds for base in getattr(kind, "__mro__", [kind]))
    modules = {base.__module__ for base in bases} - {"builtins"}
    rewinds: list[Rewind] = []
    seen: set[int] = set()
    for owner, values in reachable(kinds):
        # A Flag keeps each union that was made, and tells unions apart by identity.
        if owner.__module__ not in modules or (isinstance(owner, type) and issubclass(owner, Enum)):
            continue
        if isinstance(owner, FunctionType):
            rewinds += _of_function(owner)
            values.append((owner.__name__, vars(owner)))
        else:
            rewinds.append(partial(_rewind_class, owner, _class_attributes(owner)))
        for name, value in values:  # grows meanwhile
            if id(value) in seen:
                continue
            seen.add(id(value))
            if isinstance(value, dict | list | set | deque | bytearray):
                rewinds.append(partial(_rewind_container, name, value, _items(value)))
            elif type(value) is np.ndarray and value.nbytes <= MAX_ARRAY_BYTES:
                rewinds.append(partial(_rewind_array, name, value, value.copy()))
            if isinstance(value, dict | list | tuple | deque):
                values += [(name, item) for item in _items(value) if type(item) not in _LEAVES]
            elif type(value).__module__ in modules or type(value) is SimpleNamespace:
                values.append((name, getattr(value, "__dict__", None)))
    return rewinds


def _of_function(function: FunctionType) -> Iterator[Rewind]:
    namespace, code = function.__globals__, function.__code__
    for name in globals_in(code):
        yield partial(_rewind_global, name, namespace, namespace.get(name, _ABSENT))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            yield partial(_rewind_cell, name, cell, cell.cell_contents)


def _may_stay(now: object, saved: object) -> bool:
    return now is saved or isinstance(now, _RESOURCES)


def _rewind_global(name: str, namespace: dict[str, Any], saved: object) -> str | None:
    if _may_stay(namespace.get(name, _ABSENT), saved):
        return None
    if saved is _ABSENT:
        del namespace[name]
    else:
        namespace[name] = saved
    return name


def _rewind_cell(name: str, cell: CellType, saved: object) -> str | None:
    if _may_stay(cell.cell_contents, saved):
        return None
    cell.cell_contents = saved
    return name


def _class_attributes(kind: type) -> dict[str, Any]:
    return {name: x for name, x in vars(kind).items() if not name.startswith(("__", "_abc"))}


def _rewind_class(kind: type, saved: dict[str, Any]) -> str | None:
    now = _class_attributes(kind)
    changed = [n for n in saved | now if not _may_stay(now.get(n, _ABSENT), saved.get(n, _ABSENT))]
    for name in changed:
        if name in saved:
            setattr(kind, name, saved[name])
        else:
            delattr(kind, name)
    return f"{kind.__name__}.{changed[0]}" if changed else None


def _rewind_array(name: str, array: Any, saved: Any) -> str | None:
    if array.tobytes() == saved.tobytes():
        return None
    array[...] = saved
    return name


def _items(container: Iterable[Any]) -> list[Any]:
    """Of a dictionary, keys and values in turn."""
    return list(
        chain.from_iterable(container.items()) if isinstance(container, dict) else container
    )


def _rewind_container(name: str, container: Any, saved: list[Any]) -> str | None:
    now = _items(container)
    if len(now) == len(saved) and all(map(is_, now, saved)):
        return None
    if isinstance(container, dict):
        opened = {key: x for key, x in container.items() if isinstance(x, _RESOURCES)}
        container.clear()
        container.update(dict(zip(saved[::2], saved[1::2], strict=True)) | opened)
    else:
        container.clear()
        (container.update if isinstance(container, set) else container.extend)(saved)
    return name
