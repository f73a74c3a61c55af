"""Putting a teacher's globals back as they were, to tell a cache from a memory of other runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import is_
from types import CellType, FunctionType, SimpleNamespace
from typing import Any

from teachcert.exact.explorer.snapshots import names_in, reachable

_ABSENT = object()

Rewind = Callable[[], str | None]
"""Puts one place back, and gives its name if it had changed."""


def rewinds_of(kind: type) -> list[Rewind]:
    """For what the code in the modules of a class and its bases names. Libraries are left alone."""
    modules = {base.__module__ for base in kind.__mro__} - {"builtins"}
    rewinds: list[Rewind] = []
    seen: set[int] = set()
    for owner, values in reachable({kind}):
        if owner.__module__ not in modules:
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
            if isinstance(value, dict | list | set | deque):
                rewinds.append(partial(_rewind_container, name, value, _items(value)))
            if isinstance(value, dict | list | tuple | deque):
                values += ((name, item) for item in _items(value))
            elif type(value).__module__ in modules or type(value) is SimpleNamespace:
                values.append((name, getattr(value, "__dict__", None)))
    return rewinds


def _of_function(function: FunctionType) -> Iterator[Rewind]:
    namespace, code = function.__globals__, function.__code__
    for name in set(names_in(code)):
        yield partial(_rewind_global, name, namespace, namespace.get(name, _ABSENT))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            yield partial(_rewind_cell, name, cell, cell.cell_contents)


def _rewind_global(name: str, namespace: dict[str, Any], saved: object) -> str | None:
    if namespace.get(name, _ABSENT) is saved:
        return None
    if saved is _ABSENT:
        del namespace[name]
    else:
        namespace[name] = saved
    return name


def _rewind_cell(name: str, cell: CellType, saved: object) -> str | None:
    now, cell.cell_contents = cell.cell_contents, saved
    return None if now is saved else name


def _class_attributes(kind: type) -> dict[str, Any]:
    return {name: x for name, x in vars(kind).items() if not name.startswith(("__", "_abc"))}


def _rewind_class(kind: type, saved: dict[str, Any]) -> str | None:
    now = _class_attributes(kind)
    changed = [n for n in saved | now if now.get(n, _ABSENT) is not saved.get(n, _ABSENT)]
    for name in changed:
        if name in saved:
            setattr(kind, name, saved[name])
        else:
            delattr(kind, name)
    return f"{kind.__name__}.{changed[0]}" if changed else None


def _items(container: Iterable[Any]) -> list[Any]:
    """Of a dictionary, keys and values in turn."""
    return list(
        chain.from_iterable(container.items()) if isinstance(container, dict) else container
    )


def _rewind_container(name: str, container: Any, saved: list[Any]) -> str | None:
    now = _items(container)
    if len(now) == len(saved) and all(map(is_, now, saved)):
        return None
    container.clear()
    if isinstance(container, dict):
        container.update(dict(zip(saved[::2], saved[1::2], strict=True)))
    else:
        (container.update if isinstance(container, set) else container.extend)(saved)
    return name
