"""All that a user's code can reach, read in full and watched for any change. Nothing is written.

The walk knows a closed list of types. Whatever else it meets is listed as unreadable.
"""

import argparse
import functools
import gc
import io
import logging
import random
import re
import sys
import types
from abc import ABCMeta
from collections import Counter, OrderedDict, abc, defaultdict, deque, namedtuple
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from decimal import Decimal
from enum import Enum, EnumMeta, Flag, IntEnum, IntFlag, ReprEnum, StrEnum
from fractions import Fraction
from importlib.machinery import ExtensionFileLoader
from operator import is_
from pathlib import PurePath
from typing import Any, Protocol, get_args, get_origin

import numpy as np

from teachcert.exact.evidence import origins
from teachcert.exact.evidence.bytecode import uses_of
from teachcert.exact.evidence.plain import ATOMS, EMPTY_BASES, attributes, slots_of
from teachcert.reference import Task

Look = Callable[[], Collection[Any]]
CACHE = type(functools.cache(abs))

_ABSENT = object()
_NO_ITEMS = {
    *EMPTY_BASES,
    *(int, float, str, bytes, Fraction, Decimal, Enum, Flag, IntEnum, IntFlag, StrEnum, ReprEnum),
    *(types.SimpleNamespace, argparse.Namespace, *argparse.Namespace.__bases__),
    *(
        BaseException,
        Exception,
        *(kind for kind in vars(abc).values() if isinstance(kind, ABCMeta)),
    ),
}
_SEQUENCES = tuple, frozenset, list, set, deque
_MAPPINGS = OrderedDict, defaultdict, Counter, dict
_WRAPPERS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__func__", "__self__"),
    types.BuiltinMethodType: ("__self__",),
    types.MethodWrapperType: ("__self__",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    functools.partial: ("func", "args", "keywords"),
    slice: ("start", "stop", "step"),
    np.ndarray: ("base",),
}
_SETTABLE: dict[type, tuple[str, ...]] = {
    defaultdict: ("default_factory",),
    BaseException: ("args", "__cause__", "__context__", "__traceback__"),
}
_KNOWN = {*_NO_ITEMS, *_SEQUENCES, *_MAPPINGS, *_WRAPPERS, bytearray}
_GENERATORS = random.Random, random.SystemRandom, np.random.Generator, np.random.RandomState
_ENVIRONMENT = io.TextIOWrapper, io.BufferedWriter, logging.Logger, PurePath, re.Pattern
_STATELESS = {
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.MethodDescriptorType),
    *(types.WrapperDescriptorType, types.ClassMethodDescriptorType, types.CodeType, np.ufunc),
    *(
        types.EllipsisType,
        types.NotImplementedType,
        type(vars(namedtuple("Any", "field"))["field"]),
    ),
}
_METACLASSES = type, ABCMeta, EnumMeta, type(Protocol)
_BOOKKEEPING = {
    *("__dataclass_fields__", "__dataclass_params__", "__slotnames__", "__annotations__"),
    *("__annotations_cache__", "__orig_bases__", "__parameters__", "__type_params__", "_abc_impl"),
    *("__protocol_attrs__", "__abstractmethods__", "_value2member_map_", "_inverted_"),
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__"),
}
"""What Python's own library keeps, and may fill in late, in classes, enums and modules."""


class Memory:
    """What `roots` lead to, apart from the objects `beside`, which another memory watches."""

    def __init__(self, roots: dict[str, Any], beside: Container[int] = ()) -> None:
        self.objects: dict[int, Any] = {}
        self.unreadable: list[str] = []
        """Each says where, and what it is."""
        self.escapes: list[str] = []
        """The unreadable that loading the code again would not renew."""
        self.generators: list[str] = []
        self.caches: list[tuple[str, Any]] = []
        self.namespaces: list[dict[str, Any]] = []
        """The globals of the user's modules."""
        self.functions: list[types.FunctionType] = []
        """The user's own."""
        self.by_identity = False
        self._places: list[tuple[str, Look, Collection[Any]]] = []
        self._buffers: list[tuple[str, Callable[[], object], object]] = []
        self._todo = deque(roots.items())
        while self._todo:
            name, value = self._todo.popleft()
            if id(value) not in self.objects and id(value) not in beside:
                self.objects[id(value)] = value
                if type(value) not in ATOMS and type(value) not in _STATELESS:
                    self._read(name, value)

    def change(self) -> str | None:
        """The name of something that is no longer as it was."""
        for name, look, saved in self._places:
            now = look()
            if len(now) != len(saved) or not all(map(is_, now, saved)):
                return name.format(_first_key_apart(saved, now))
        return next((name for name, look, saved in self._buffers if look() != saved), None)

    def _follow(self, name: str, values: Iterable[Any]) -> None:
        self._todo.extend((name, value) for value in values)

    def _watch(self, name: str, look: Look) -> None:
        self._places.append((_literal(name), look, saved := look()))
        self._follow(name, saved)

    def _watch_entries(self, prefix: str, entries: Callable[[], Any]) -> None:
        """A mapping from names, each of which is told apart in a report."""

        def look() -> list[Any]:
            return [x for pair in entries().items() if pair[0] not in _BOOKKEEPING for x in pair]

        self._places.append((_literal(prefix) + "{}", look, saved := look()))
        self._todo.extend(zip((f"{prefix}{key}" for key in saved[::2]), saved[1::2], strict=True))

    def _read(self, name: str, value: Any) -> None:
        kind = type(value)
        if kind is types.ModuleType:
            self._read_module(value)
        elif issubclass(kind, type):
            self._read_class(name, value)
        elif kind is types.FunctionType:
            self._read_function(value)
        elif kind in _GENERATORS:
            self.generators.append(name)
        elif kind is CACHE:
            if not origins.is_library_name(value):
                self.caches.append((name, value))
                self._watch_entries(f"{name}.", lambda: vars(value))
        elif kind is functools.cached_property:  # what it keeps is in the instance
            self._follow(name, [value.func])
        elif kind is types.MappingProxyType:
            self._follow(name, gc.get_referents(value))
        elif kind.__module__ == "typing" or kind in (types.GenericAlias, types.UnionType):
            self._follow(name, [get_origin(value), *get_args(value)])
        elif all(base in _KNOWN or _is_written_here(base) for base in kind.__mro__):
            self._read_instance(name, value)
        elif not _is_a_librarys(value):
            self.unreadable.append(f"`{name}`, a {kind.__name__}")

    def _read_module(self, module: types.ModuleType) -> None:
        if isinstance(getattr(module, "__loader__", None), ExtensionFileLoader):
            if not origins.is_library_module(module):
                self._escape(f"`{module.__name__}`, a compiled module that is not installed")
        elif not origins.is_library_module(module):
            self.namespaces.append(vars(module))
            self._watch_entries(f"{module.__name__}.", lambda: vars(module))

    def _read_class(self, name: str, kind: type) -> None:
        if origins.is_library_class(kind):
            return
        if type(kind) not in _METACLASSES or not kind.__flags__ & origins.HEAP_TYPE:
            self.unreadable.append(f"`{name}`, a class that is not made in the usual way")
        self._follow(name, kind.__bases__)
        fields = vars(kind).get("__dataclass_fields__", {}).values()
        self._follow(name, [field.metadata for field in fields if field.metadata])
        self._watch_entries(f"{kind.__name__}.", lambda: vars(kind))

    def _read_function(self, function: types.FunctionType) -> None:
        namespace, code, name = function.__globals__, function.__code__, function.__name__
        is_users = not origins.is_library_namespace(namespace)
        if not is_users and origins.is_library_name(function):
            return
        self._watch(
            f"a default argument of {name}",
            lambda: (function.__code__, function.__defaults__, function.__kwdefaults__),
        )
        self._watch_entries(f"{name}.", lambda: function.__dict__)
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._watch(variable, functools.partial(gc.get_referents, cell))
        if not is_users:  # a library's wrapper, around what its closure holds
            return
        uses = uses_of(code)
        self.functions.append(function)
        self.namespaces.append(namespace)
        self.by_identity |= uses.by_identity
        self._follow(name, uses.constants)
        if uses.reflects:
            self._escape(f"what `{name}` looks up with `{uses.reflects}`")
        if unwatched := uses.words & _BOOKKEEPING | uses.unwatched:
            self.unreadable.append(f"`{min(unwatched)}`, in `{name}`")
        if uses.any_global:
            self._watch_entries("", lambda: namespace)
        elif names := sorted(uses.names):
            self._watch_entries("", lambda: {n: namespace.get(n, _ABSENT) for n in names})
        self._follow(name, _imported(function, uses.imports))

    def _read_instance(self, name: str, value: Any) -> None:
        kind = type(value)
        self._follow(name, [kind])
        if kind is Task:  # it fills these in late
            _ = value.n, value.k, value.masks, value.wrong_on
        slots = slots_of(kind) if kind not in _KNOWN else ()
        if (slots or kind.__dictoffset__) and kind is not types.MethodType:
            self._watch_entries(f"{name}.", lambda: attributes(value, slots))
        for base in kind.__mro__:
            self._follow(name, [getattr(value, part) for part in _WRAPPERS.get(base, ())])
            for part in _SETTABLE.get(base, ()):
                self._watch(f"{name}.{part}", functools.partial(_part_of, value, part))
        if sequence := next((base for base in _SEQUENCES if base in kind.__mro__), None):
            items: Any = sequence.__iter__
            if sequence in (tuple, frozenset):
                self._follow(name, items(value))
            else:
                self._watch(name, lambda: list(items(value)))
        elif isinstance(value, dict):
            keys = OrderedDict.keys if isinstance(value, OrderedDict) else dict.keys
            self._watch(name, lambda: [*keys(value), *dict.values(value)])  # type: ignore[arg-type]
        elif isinstance(value, np.ndarray) and value.dtype.hasobject:
            self._watch(name, lambda: list(np.asarray(value).flat))
        elif isinstance(value, np.ndarray | bytearray):
            look = functools.partial(_bytes_of, value)
            self._buffers.append((name, look, look()))

    def _escape(self, what: str) -> None:
        self.unreadable.append(what)
        self.escapes.append(what)


def _is_written_here(kind: type) -> bool:
    """By the user or by us, in Python, so that its instances hold attributes and nothing else."""
    ours = origins.is_our_class(kind)
    return bool(kind.__flags__ & origins.HEAP_TYPE) and (ours or not origins.is_library_class(kind))


def _is_a_librarys(value: Any) -> bool:
    """A library's own object, or a handle on the environment. Both are taken to answer alike."""
    kind = type(value)
    if origins.is_library_class(kind) and isinstance(value, (*_ENVIRONMENT, np.dtype)):
        return True
    home = sys.modules.get(kind.__module__)
    in_home = origins.is_library_module(home) and any(value is x for x in vars(home).values())
    return in_home or origins.is_library_name(value)


def _imported(function: Any, imports: Iterable[tuple[str, Any, int]]) -> Iterator[Any]:
    """The modules of a function's import statements, loaded now so that they are watched too."""
    load = function.__builtins__.get("__import__")
    for name, names, level in imports:
        try:
            yield load(name, function.__globals__, None, names, level)
        except Exception:  # it will fail in the same way when it runs
            continue


def _part_of(value: Any, part: str) -> list[Any]:
    return [getattr(value, part)]


def _bytes_of(value: Any) -> object:
    array = np.asarray(value)
    return array.shape, array.dtype, array.tobytes()


def _literal(name: str) -> str:
    return name.replace("{", "{{").replace("}", "}}")


def _first_key_apart(saved: Collection[Any], now: Collection[Any]) -> object:
    """Of two lists of keys and values in turn."""
    pairs = [
        [(id(k), id(v), k) for k, v in zip(i, i, strict=False)] for i in map(iter, (saved, now))
    ]
    kept = {pair[:2] for pair in pairs[0]} & {pair[:2] for pair in pairs[1]}
    return next((pair[2] for pair in pairs[1] + pairs[0] if pair[:2] not in kept), "")
