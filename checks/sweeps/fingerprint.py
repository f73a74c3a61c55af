"""A digest of code as it was loaded, with all the data that it can reach.

What is not known to be the same in another sitting, such as a file read during a run, has none.
"""

import marshal
import pickle
import re
import sys
import types
from collections import deque
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np

from teachcert.usercode.evidence import numeric, origins
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.plain import ATOMS
from teachcert.usercode.evidence.uses import uses_of

_COMPUTING = {
    *("abc", "bisect", "builtins", "collections", "copy", "dataclasses", "decimal", "enum"),
    *("fractions", "functools", "gmpy2", "heapq", "itertools", "logging", "math", "numbers"),
    *("numpy", "operator", "random", "re", "statistics", "string", "teachcert", "types"),
    *("typing", "warnings", "future", "reprlib", "thread", "annotationlib"),
}
"""Libraries whose answers depend on their arguments alone, but for the functions in `_READING`."""
_NUMPY_COMPUTING = re.compile(r"numpy(\.(_core|dtypes|linalg|random|typing)\b.*)?")
_READING = {
    "builtins": {"open", "input"},
    "numpy": {"load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "lib"},
    "teachcert": {"read_class", "read_log", "read_bytes", "reading"},
}


class NoFingerprint(Exception):
    """Says why, as a clause."""


def fingerprint(code: Mapping[str, Any], parameters: Mapping[str, Any]) -> str:
    """Equal in two processes only if the code and the parameters are the very same."""
    reach = _Reach({**code, "parameters": dict(sorted(parameters.items()))})
    if unread := [*reach.unreadable, *(f"`{name}`, a generator" for name in reach.generators)]:
        raise NoFingerprint(f"your code can reach {unread[0]}, which cannot be compared")
    # A built-in, or what is looked up in a library's module, is not among the objects reached.
    modules = (one for one in reach.objects.values() if type(one) is types.ModuleType)
    readers = {name for one in modules for name in _READING.get(_package(one.__name__), ())}
    for uses in (uses_of(function.__code__) for function in reach.functions):
        if used := uses.names & _READING["builtins"] | uses.words & readers:
            raise _outside(min(used))
    buffers = [saved for _, _, saved in reach.buffers]
    told = sys.version, numeric.settings(), np.get_printoptions(), reach.steps, buffers
    return sha256(repr(told).encode()).hexdigest()[:32]


class _Reach(Memory):
    """It notes each step of its walk, which tells what each object holds."""

    def __init__(self, roots: dict[str, Any]) -> None:
        self.steps: list[object] = []
        self._numbers: dict[int, int] = {}
        super().__init__({"code": roots})

    def _visit(self, name: str, value: Any) -> None:
        is_new, before = id(value) not in self.objects, len(self._todo)
        super()._visit(name, value)
        if type(value) in (set, frozenset) and is_new and all(type(x) is str for x in value):
            items = [self._todo.pop() for _ in range(len(self._todo) - before - 1)]
            self._todo.extend(sorted(items))  # their order is the process's, and not the code's
        # Only its identity tells a bare `object()` from another.
        is_value = type(value) in ATOMS and type(value) is not object
        number = is_value or self._numbers.setdefault(id(value), len(self._numbers))
        own = (is_new or is_value) and not self.unreadable and _own(value)
        self.steps.append((name, number, own, len(self._todo)))


def _own(value: Any) -> object:
    """What an object holds besides its parts. Something of a library's goes by its name."""
    if type(value) is types.CodeType:
        return marshal.dumps(value, 2)  # later versions show which constants are shared
    if type(value) in ATOMS or isinstance(value, re.Pattern | np.dtype):
        return pickle.dumps(value)
    if origins.is_library_module(value):
        return _in_library(value.__name__, "")
    if origins.is_library_name(value):
        return _in_library(value.__module__, value.__qualname__)
    if origins.is_library_class(kind := type(value)):
        _in_library(kind.__module__, kind.__name__)
        home = vars(sys.modules[kind.__module__])
        if names := [name for name in home if home[name] is value]:
            return _in_library(kind.__module__, names[0])
    bases: Any = [base for base in ATOMS if base is not object and isinstance(value, base)]
    bound = isinstance(value, deque) and value.maxlen
    place = repr(value) if kind.__name__ == "_tuplegetter" else getattr(value, "__qualname__", "")
    return kind.__name__, place, bound, [base.__repr__(value) for base in bases]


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
