"""A digest of code as it was loaded, with all the data that it can reach.

What is not known to be the same in another sitting, such as a file read during a run, has none.
"""

import logging
import marshal
import re
import sys
import types
from collections import deque, namedtuple
from collections.abc import Iterator, Mapping
from decimal import Decimal, getcontext
from hashlib import sha256
from itertools import count, islice
from typing import Any

import gmpy2
import numpy as np

from teachcert.usercode.evidence import origins
from teachcert.usercode.evidence.bytecode import uses_of
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.plain import ATOMS, NotPlain

_CONTAINERS = tuple, list, dict, set, frozenset
_COMPUTING = {
    *("abc", "bisect", "builtins", "collections", "copy", "dataclasses", "decimal", "enum"),
    *("fractions", "functools", "gmpy2", "heapq", "itertools", "logging", "math", "numbers"),
    *("numpy", "operator", "random", "re", "statistics", "string", "teachcert", "types"),
    *("typing", "warnings", "future"),
}
"""Libraries whose answers depend on their arguments alone, but for the functions in `_READING`."""
_NUMPY_COMPUTING = re.compile(r"numpy(\.(_core|dtypes|linalg|random|typing)\b.*)?")
_READING = {
    "builtins": {"open", "input"},
    "numpy": {"load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "lib"},
    "teachcert": {"read_class", "read_log", "read_bytes", "reading"},
}
_NAMED = (
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.MethodDescriptorType),
    *(types.WrapperDescriptorType, types.ClassMethodDescriptorType, types.MethodWrapperType),
    types.BuiltinFunctionType,
)
_SHOWN_IN_FULL = (
    *(types.EllipsisType, types.NotImplementedType, np.dtype, logging.Logger),
    type(vars(namedtuple("Any", "field"))["field"]),
)


class NoFingerprint(Exception):
    """Says why, as a clause."""


def fingerprint(code: Mapping[str, Any], parameters: Mapping[str, Any]) -> str:
    """Equal in two processes only if the code and the parameters are the very same."""
    for name, value in parameters.items():
        for part in Memory({name: value}).objects.values():
            if type(part) not in (*ATOMS, *_CONTAINERS) and not any(part is c for c in _CONTAINERS):
                raise NoFingerprint(f"the parameter {name} is no plain data")
    reach = _Reach({**code, "parameters": dict(sorted(parameters.items()))})
    if unread := [*reach.unreadable, *(f"`{name}`, a generator" for name in reach.generators)]:
        raise NoFingerprint(f"your code can reach {unread[0]}, which cannot be compared")
    _require_no_reading(reach)
    try:
        return sha256(repr([sys.version, _settings(), *reach.described()]).encode()).hexdigest()[
            :32
        ]
    except (NotPlain, ValueError) as error:  # a NaN, or an integer that is too long to print
        raise NoFingerprint("your code holds a number that cannot be compared") from error


def _settings() -> object:
    """What a file can set in those libraries as it is loaded."""
    context = getcontext()
    decimals = context.prec, context.rounding, context.Emin, context.Emax, dict(context.traps)
    gmp = gmpy2.get_context()
    return decimals, gmp.precision, gmp.round, np.geterr(), np.get_printoptions()


def _require_no_reading(memory: Memory) -> None:
    """Of built-ins, and of what is looked up in a library's module: neither is an object in it."""
    modules = (one for one in memory.objects.values() if type(one) is types.ModuleType)
    readers = {name for one in modules for name in _READING.get(_package(one.__name__), ())}
    for uses in (uses_of(function.__code__) for function in memory.functions):
        if used := uses.names & _READING["builtins"] | uses.words & readers:
            raise _outside(min(used))


class _Reach(Memory):
    """It also keeps what led to what."""

    def __init__(self, roots: dict[str, Any]) -> None:
        self._parts: dict[int, list[tuple[str, Any]]] = {}
        super().__init__({"code": roots})

    def _read(self, name: str, value: Any) -> None:
        before = len(self._todo)
        super()._read(name, value)
        self._parts[id(value)] = [*islice(reversed(self._todo), len(self._todo) - before)]

    def described(self) -> Iterator[object]:
        objects = {key: value for key, value in self.objects.items() if not _is_value(value)}
        numbers = dict(zip(objects, count()))
        for key, value in objects.items():
            parts = [
                (name, numbers[id(part)] if id(part) in numbers else [ATOMS[type(part)](part)])
                for name, part in self._parts.get(key, ())
            ]
            if type(value) in (set, frozenset) and all(type(item) is str for item in value):
                parts.sort(key=repr)  # their order is the process's, and not the code's
            yield _own(value) if parts else _leaf(value), parts


def _is_value(value: Any) -> bool:
    """A bare `object()` is none: only its identity tells it from another."""
    return type(value) in ATOMS and type(value) is not object


def _own(value: Any) -> object:
    """What an object holds besides its parts."""
    if isinstance(value, (type, types.FunctionType, *_NAMED)):
        return type(value).__name__, value.__qualname__
    if isinstance(value, np.ndarray):
        array = np.asarray(value)
        return array.shape, array.dtype, array.dtype.hasobject or sha256(array.tobytes()).digest()
    if isinstance(value, deque):
        return value.maxlen
    bases: Any = int, float, str, bytes, bytearray, Decimal
    return type(value).__name__, [base.__repr__(value) for base in bases if isinstance(value, base)]


def _leaf(value: Any) -> object:
    """Code, or something of a library's, which goes by its name."""
    if type(value) is object:
        return object
    if type(value) is types.CodeType:
        return marshal.dumps(value, 2)  # later versions show which constants are shared
    if isinstance(value, (*_NAMED, *_SHOWN_IN_FULL)):
        return repr(value)
    if isinstance(value, re.Pattern):
        return value.pattern, value.flags
    if isinstance(value, types.ModuleType):
        return _in_library(value.__name__, "")
    if isinstance(value, type) or origins.is_library_name(value):
        return _in_library(value.__module__, value.__qualname__)
    home = type(value).__module__
    for name, known in getattr(sys.modules.get(home), "__dict__", {}).items():
        if known is value:
            return _in_library(home, name)
    raise _outside(type(value).__name__)


def _in_library(module: str, name: str) -> object:
    package = _package(module)
    beyond = package == "numpy" and not _NUMPY_COMPUTING.fullmatch(module)
    if package not in _COMPUTING or beyond or name in _READING.get(package, ()):
        raise _outside(f"{module}.{name}".rstrip("."))
    return module, name, getattr(sys.modules.get(package), "__version__", None)


def _package(module: str) -> str:
    return module.partition(".")[0].strip("_")


def _outside(name: str) -> NoFingerprint:
    return NoFingerprint(f"your code uses `{name}` as it runs, which may answer otherwise now")
