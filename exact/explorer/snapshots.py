"""What a value really holds, whatever its own `==` says."""

import dis
import random
import sys
from collections import deque
from collections.abc import Collection, Hashable, Iterator, Mapping, Set
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from types import CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

_PLAIN = {int, str, bytes, type(None), type, range}
_NUMBERS = {bool, float, Fraction}
_SEQUENCES = tuple, list, deque, bytearray
_ATOMS = int, float, str, bytes, type, ModuleType
_LIBRARIES = {*sys.stdlib_module_names, "gmpy2", "hypothesis", "numpy", "pytest", "_pytest"}

Code = type | FunctionType


def snapshot(value: Any, ordered: bool = True, inside: tuple[int, ...] = ()) -> Any:
    """A hashable copy of `value`.

    If `ordered`, it shows how its sets and mappings iterate, and tells 0 from False and 0.0.
    """
    kind: Any = type(value)
    if kind in _PLAIN:
        return value
    if kind in _NUMBERS:
        return (kind, value) if ordered else value
    if id(value) in inside:
        return "cycle", inside.index(id(value))
    inside = (*inside, id(value))
    contents = None if _is_record(kind) else _contents(value, ordered, inside)
    if _is_library(kind) or isinstance(value, type | ModuleType):
        return kind, contents
    fields = attributes(value)
    return kind, contents, tuple(fields), _copies(fields.values(), ordered, inside)


def _copies(values: Collection[Any], ordered: bool, inside: tuple[int, ...]) -> tuple[Any, ...]:
    return tuple([v if type(v) in _PLAIN else snapshot(v, ordered, inside) for v in values])


def _contents(value: Any, ordered: bool, inside: tuple[int, ...]) -> Any:
    """What it holds apart from attributes."""
    if isinstance(value, _SEQUENCES):
        return _copies(value, ordered, inside)
    if isinstance(value, Set | Mapping):
        items = _copies(value.items() if isinstance(value, Mapping) else value, ordered, inside)
        return items if ordered else frozenset(items)
    if isinstance(value, FunctionType):
        return value.__code__, snapshot(_captured(value), ordered, inside)
    if isinstance(value, MethodType):
        return value.__func__, snapshot(value.__self__, ordered, inside)
    return value if isinstance(value, _ATOMS) else _library_state(value)


def attributes(value: Any) -> dict[str, Any]:
    """An object's attributes by name, without the results of `cached_property`."""
    kind: Any = type(value)
    slots, cached = _layout(kind)
    found = getattr(value, "__dict__", {})
    if slots:
        found = {name: getattr(value, name, None) for name in slots} | found
    return {name: found[name] for name in sorted(found) if name not in cached}


def code_in(teacher: object) -> set[Code]:
    """Its class, those of teachers in its fields, and what else of their modules these hold."""
    found: set[Code] = {type(teacher)}
    parts, seen = [teacher], set()
    for part in parts:  # grows meanwhile
        if type(part) in _PLAIN or id(part) in seen:
            continue
        seen.add(id(part))
        code: Any = part if isinstance(part, Code) else type(part)
        is_teacher = hasattr(code, "respond") or hasattr(code, "respond_to_batch")
        if is_teacher or any(code.__module__ == kind.__module__ for kind in found):
            found.add(code)
        if isinstance(part, tuple):
            parts += part
        elif isinstance(part, partial):
            parts += part.func, *part.args, *part.keywords.values()
        elif code is not part and _is_record(code):
            parts += attributes(part).values()
    return found


def shared_state(kinds: Set[Code]) -> dict[str, Hashable]:
    """By name, all else that the methods of these classes can reach: globals, class attributes."""
    return {name: snapshot(value) for _, values in reachable(kinds) for name, value in values}


def reachable(kinds: Set[Code]) -> Iterator[tuple[Code, list[tuple[str, Any]]]]:
    """Each class and function of the user's that these lead to, with the data that it names."""
    seen: set[int] = set()
    todo: list[Any] = [base for kind in kinds for base in getattr(kind, "__mro__", [kind])]
    while todo:
        owner = todo.pop()
        if id(owner) in seen or not _is_users(owner):
            continue
        seen.add(id(owner))
        values = []
        for name, value in _reachable_from(owner):
            if isinstance(value, staticmethod | classmethod):
                value = value.__func__
            elif isinstance(value, property | cached_property):
                value = getattr(value, "fget", None) or getattr(value, "func", None) or value
            if callable(value) and not _is_wrapped_at_home(value):
                value = getattr(value, "__wrapped__", value)
            if isinstance(value, Code):
                todo.append(value)
            else:
                values.append((name, value))
                todo.append(type(value))
        yield owner, values


def _is_wrapped_at_home(value: Any) -> bool:
    """Whether it is a wrapper from the module of the function inside, and so the user's own."""
    inner = getattr(value, "__wrapped__", None)
    return isinstance(value, FunctionType) and value.__globals__ is getattr(inner, "__globals__", 0)


def _reachable_from(owner: Code) -> Iterator[tuple[str, Any]]:
    for name, value in vars(owner).items():
        if not name.startswith(("__", "_abc")):
            yield f"{owner.__name__}.{name}", value
    if isinstance(owner, FunctionType):
        for name, value in _captured(owner).items():
            yield f"{name} in {owner.__qualname__}", value
        names = set(_names_in(owner.__code__))
        for name in globals_in(owner.__code__) & owner.__globals__.keys():
            value = owner.__globals__[name]
            yield name, value
            if isinstance(value, ModuleType) and _is_users(value):
                yield from ((f"{name}.{x}", vars(value)[x]) for x in names & vars(value).keys())


@lru_cache(maxsize=4096)
def globals_in(code: CodeType) -> frozenset[str]:
    """Without the names of attributes, which a global of a notebook may well share."""
    steps = (step for part in _nested(code) for step in dis.get_instructions(part))
    return frozenset(s.argval for s in steps if s.opname.endswith(("_GLOBAL", "LOAD_NAME")))


def _names_in(code: CodeType) -> Iterator[str]:
    return (name for part in _nested(code) for name in part.co_names)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _captured(function: FunctionType) -> dict[str, Any]:
    found = {"a default argument": (function.__defaults__, function.__kwdefaults__)}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    return found


def _library_state(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, np.random.Generator):
        return repr(value.bit_generator.state)
    if isinstance(value, np.random.RandomState):
        return snapshot(value.get_state())
    if type(value) is random.Random:
        return value.getstate()
    if isinstance(value, count):
        return repr(value)
    if type(value).__name__ in ("SimpleNamespace", "partial"):
        return snapshot(value.__reduce__()[1:])
    return value if isinstance(value, Hashable) else id(value)


@cache
def _is_record(kind: type) -> bool:
    """Whether attributes are all that its instances hold."""
    return not _is_library(kind) and not issubclass(kind, (*_SEQUENCES, *_ATOMS, Set, Mapping))


@cache
def _is_library(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in _LIBRARIES and not hasattr(
        kind, "__dataclass_fields__"
    )


def _is_users(owner: Any) -> bool:
    module = owner.__name__ if isinstance(owner, ModuleType) else owner.__module__ or ""
    return module.partition(".")[0] not in {*_LIBRARIES, "teachcert", "immutables"}


@cache
def _layout(kind: type) -> tuple[list[str], set[str]]:
    members = {name: member for base in kind.__mro__ for name, member in vars(base).items()}
    slots = [name for name, member in members.items() if isinstance(member, MemberDescriptorType)]
    return slots, {name for name, member in members.items() if isinstance(member, cached_property)}
