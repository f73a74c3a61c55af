"""All that a user's code can reach, read in full and watched for any change. Nothing is written.

The walk knows a closed list of types. Whatever else it meets is listed as unreadable.
"""

import argparse
import functools
import gc
import io
import logging
import pickle
import random
import re
import sys
import types
from abc import ABCMeta
from collections import Counter, OrderedDict, abc, defaultdict, deque, namedtuple
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from enum import Enum, EnumMeta, Flag, IntEnum, IntFlag, ReprEnum, StrEnum
from fractions import Fraction
from importlib.machinery import ExtensionFileLoader
from itertools import repeat, zip_longest
from operator import attrgetter, is_, itemgetter, methodcaller
from pathlib import PurePath
from typing import Any, Protocol, get_args, get_origin

import numpy as np

from teachcert.reference import Task, TeacherError
from teachcert.usercode.evidence import origins
from teachcert.usercode.evidence.caches import Cache
from teachcert.usercode.evidence.numeric import SETTERS
from teachcert.usercode.evidence.outside import loaded
from teachcert.usercode.evidence.plain import ATOMS, EMPTY_BASES, attributes, slots_of
from teachcert.usercode.evidence.uses import is_generated, uses_of

Look = Callable[[], Sequence[Any]]
CACHE = type(functools.cache(abs))

_ABSENT, _UNSET = object(), object()
_NO_ITEMS = {
    *EMPTY_BASES,
    *(int, float, str, bytes, Fraction, Decimal, Enum, Flag, IntEnum, IntFlag, StrEnum, ReprEnum),
    *(types.SimpleNamespace, argparse.Namespace, *argparse.Namespace.__bases__),
    *(BaseException, Exception),
    *(kind for kind in vars(abc).values() if isinstance(kind, ABCMeta)),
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
    *(types.WrapperDescriptorType, types.ClassMethodDescriptorType, types.CodeType),
    *(types.EllipsisType, types.NotImplementedType),
    type(vars(namedtuple("Any", "field"))["field"]),
}
_HINTS = types.GenericAlias, types.UnionType
_HOLD_A_FUNCTION = {functools.cached_property: "func", np.vectorize: "pyfunc"}
_PICKLED = "numpy", "pandas", "scipy", "sklearn"
"""Their objects hold no more than what they pickle."""
_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__", "attrgetter", "getmembers"}
_METACLASSES = type, ABCMeta, EnumMeta, type(Protocol)
_BOOKKEEPING = {
    *("__dataclass_fields__", "__dataclass_params__", "__slotnames__", "__annotations__"),
    *("__annotations_cache__", "__orig_bases__", "__parameters__", "__type_params__", "_abc_impl"),
    *("__protocol_attrs__", "__abstractmethods__", "_value2member_map_", "_inverted_"),
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__"),
    *("__annotate__", "__annotate_func__", "__conditional_annotations__", "__classdictcell__"),
}
"""What Python's own library keeps, and may fill in late, in classes, enums and modules."""


class Memory:
    """What `roots` lead to, apart from the objects `beside`, which another memory watches."""

    def __init__(self, roots: dict[str, Any], beside: Container[int] = ()) -> None:
        self._beside = beside
        self.objects: dict[int, Any] = {}
        self.unreadable: list[str] = []
        """Each says where, and what it is."""
        self.escapes: list[str] = []
        """The unreadable that loading the code again would not renew."""
        self.generators: list[str] = []
        self.caches: list[Cache] = []
        self.namespaces: list[dict[str, Any]] = []
        """The globals of the user's modules."""
        self.functions: list[types.FunctionType] = []
        """The user's own."""
        self.by_identity = False
        self._places: list[tuple[str, Look, Sequence[Any], bool]] = []
        self.buffers: list[tuple[str, Callable[[], object], object]] = []
        self._words = {"__getattr__"}
        self._in_modules: list[tuple[str, str, Any]] = []
        self._imports: deque[tuple[Any, tuple[str, Any, int]]] = deque()
        self._named: list[tuple[Any, Any]] = []
        self._todo = deque(roots.items())
        while not self.escapes and (self._todo or self._find_more()):
            self._visit(*self._todo.popleft())
        self._last = self._look()

    def change(self) -> str | None:
        """The name of something that is no longer as it was."""
        if not _same(now := self._look(), self._last):
            for name, look, saved, named in self._places:
                if named and (key := _first_key_apart(saved, look())) is not None:
                    return f"{name}{key}"
                if not named and not _same(look(), saved):
                    return name
            self._last = now  # only bookkeeping has changed
        return next((name for name, look, saved in self.buffers if look() != saved), None)

    def doubt(self) -> str | None:
        """Why a change could go unseen."""
        if self.unreadable:
            return f"it can reach {self.unreadable[0]}, which cannot be watched"
        for cache in self.caches:
            if fault := cache.fault():
                return f"the cache of `{cache.name}` holds {fault}"
        return None

    def named(self) -> Iterator[tuple[str, Any]]:
        """The globals, attributes, keywords and defaults that were met, each with its value."""
        keyed = (pair for one in self.objects.values() if type(one) is dict for pair in one.items())
        pairs = *self._named, *keyed
        return ((name, value) for name, value in pairs if type(name) is str and value is not _UNSET)

    def _visit(self, name: str, value: Any) -> None:
        if id(value) not in self.objects and id(value) not in self._beside:
            self.objects[id(value)] = value
            if type(value) not in ATOMS and type(value) not in _STATELESS:
                self._read(name, value)

    def _find_more(self) -> bool:
        """What the code names of a module that it holds, and then what it imports as it runs."""
        waiting, self._in_modules = self._in_modules, []
        for module, name, value in waiting:
            if name in self._words or self._words & _ANY_ATTRIBUTE:
                self._named.append((name, value))
                self._todo.append((f"{module}.{name}", value))
            else:
                self._in_modules.append((module, name, value))
        while self._imports and not self._todo:
            function, (name, names, level) = self._imports.popleft()
            load = function.__builtins__["__import__"]
            try:
                run = functools.partial(load, name, function.__globals__, None, names, level)
                self._follow(name, [loaded(run, name, again=False)])
            except TeacherError:
                raise
            except Exception:  # it will fail in the same way when it runs
                continue
        return bool(self._todo)

    def _look(self) -> list[Any]:
        found: list[Any] = []
        for _, look, _, _ in self._places:
            found += look()
            found.append(_ABSENT)  # so that nothing can move between neighbours unseen
        return found

    def _follow(self, name: str, values: Iterable[Any]) -> None:
        self._todo.extend((name, value) for value in values)

    def _watch(self, name: str, look: Look) -> None:
        self._places.append((name, look, saved := look(), False))
        self._follow(name, saved)

    def _watch_entries(self, prefix: str, look: Look) -> None:
        """It gives some names and then their values, each of which is told apart in a report."""
        self._places.append((prefix, look, saved := look(), True))
        self._named += _entries(saved)
        self._todo.extend((f"{prefix}{key}", value) for key, value in _entries(saved))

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
            if kind is not random.SystemRandom:  # which has no state, and asks the system
                look = functools.partial(pickle.dumps, value)
                self.buffers.append((name, look, look()))
        elif kind is CACHE:
            if not origins.is_library_name(value):
                self.caches.append(Cache(name, value, self.objects))
                self._watch_entries(f"{name}.", lambda: _flat(vars(value)))
        elif kind in _HOLD_A_FUNCTION:  # what they keep is in the instance, or makes no difference
            self._follow(name, [getattr(value, _HOLD_A_FUNCTION[kind])])
        elif kind in (types.MappingProxyType, itemgetter, attrgetter, methodcaller):
            self._follow(name, gc.get_referents(value))
        elif kind.__module__ in ("typing", "annotationlib") or kind in _HINTS:
            self._follow(name, [get_origin(value), *get_args(value)])
        elif _is_from_cython(value) and origins.is_library_name(value):
            return
        elif all(base in _KNOWN or _is_written_here(base) for base in kind.__mro__):
            self._read_instance(name, value)
        elif not (_is_a_librarys(value) or self._read_pickled(name, value)):
            self.unreadable.append(f"`{name}`, a {kind.__name__}")

    def _read_pickled(self, name: str, value: Any) -> bool:
        parts: list[Any] = []
        if type(value).__module__.partition(".")[0] not in _PICKLED:
            return False
        if not origins.is_library_class(type(value)) or not (saved := _pickled(value, parts)):
            return False
        self.buffers.append((name, lambda: _pickled(value, []), saved))
        self._follow(name, parts)
        return True

    def _read_module(self, module: types.ModuleType) -> None:
        if origins.is_library_module(module):
            return
        if _is_compiled(module):
            self._escape(f"`{module.__name__}`, a compiled module of no known library")
            return
        self.namespaces.append(vars(module))
        look = functools.partial(_flat, vars(module))
        self._places.append((f"{module.__name__}.", look, saved := look(), True))
        self._in_modules += [(module.__name__, *entry) for entry in _entries(saved)]

    def _read_class(self, name: str, kind: type) -> None:
        if origins.is_library_class(kind):
            return
        if type(kind) not in _METACLASSES or not kind.__flags__ & origins.HEAP_TYPE:
            self.unreadable.append(f"`{name}`, a class that is not made in the usual way")
        self._follow(name, [*kind.__bases__, *_compiled_home(kind)])
        fields = vars(kind).get("__dataclass_fields__", {}).values()
        self._follow(name, [field.metadata for field in fields if field.metadata])
        self._watch_entries(f"{kind.__name__}.", functools.partial(_flat, vars(kind)))

    def _read_function(self, function: types.FunctionType) -> None:
        namespace, code, name = function.__globals__, function.__code__, function.__name__
        is_users = not origins.is_library_namespace(namespace)
        if not is_users and origins.is_library_name(function):
            return
        if not is_users and code.co_qualname == "singledispatch.<locals>.wrapper":
            return self._follow(name, [vars(function)["registry"]])  # the rest only caches that
        held: list[tuple[str, Look]]
        held = [(f"a default or an attribute of {name}", functools.partial(_parts, function))]
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            held.append((variable, functools.partial(gc.get_referents, cell)))
            self._named += [(variable, value) for value in gc.get_referents(cell)]
        parameters = reversed(code.co_varnames[: code.co_argcount])
        defaults = () if is_generated(code) else function.__defaults__ or ()
        self._named += zip(parameters, reversed(defaults), strict=False)
        for part, look in held:
            if is_generated(code):  # it changes none of them, and nothing else knows of them
                self._follow(part, look())
            else:
                self._watch(part, look)
        # A library's only wraps what its closure holds.
        if not is_users or is_generated(code):
            return
        uses = uses_of(code)
        self.functions.append(function)
        self.namespaces.append(namespace)
        self.by_identity |= uses.by_identity
        self._words |= uses.words
        self._follow(name, uses.constants)
        if uses.reflects:
            self._escape(f"what `{name}` looks up with `{uses.reflects}`")
        if unwatched := uses.words & (_BOOKKEEPING | SETTERS) | uses.unwatched:
            self.unreadable.append(f"`{min(unwatched)}`, in `{name}`")
        if uses.words & {"globals", "__globals__"}:
            self._watch_entries("", functools.partial(_flat, namespace))
        elif names := sorted(uses.names):
            self._watch_entries("", lambda: [*names, *map(namespace.get, names, repeat(_UNSET))])
        self._imports += [(function, statement) for statement in uses.imports]

    def _read_instance(self, name: str, value: Any) -> None:
        kind = type(value)
        self._follow(name, [kind, *_compiled_home(value)])
        if kind is Task:  # it fills these in late
            _ = value.n, value.k, value.masks, value.wrong_on
        slots = slots_of(kind) if kind not in _KNOWN else ()
        if (slots or kind.__dictoffset__) and kind is not types.MethodType:
            self._watch_entries(f"{name}.", lambda: _flat(attributes(value, slots)))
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
            self.buffers.append((name, look, look()))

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


def _is_compiled(module: object) -> bool:
    return isinstance(getattr(module, "__loader__", None), ExtensionFileLoader)


def _is_from_cython(value: object) -> bool:
    return type(value).__name__ in ("cython_function_or_method", "fused_cython_function")


def _compiled_home(value: Any) -> list[Any]:
    """A class or function from C can look as if it were written in Python."""
    is_code = isinstance(value, type) or _is_from_cython(value)
    return list(filter(_is_compiled, [sys.modules.get(value.__module__)] if is_code else []))


def _pickled(value: Any, parts: list[Any]) -> bytes | None:
    """Code, generators and users' objects in it are only named, and are added to `parts`."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            kind = type(part)
            is_data = kind.__module__.partition(".")[0] in origins.KNOWN and kind not in _GENERATORS
            if is_data and not isinstance(part, type | types.FunctionType):
                return None
            parts.append(part)
            return id(part)

    pickler = Pickler(stream := io.BytesIO())
    pickler.fast = True  # with no memo, which shows how many references there are
    try:
        pickler.dump(value)
    except Exception:
        return None
    return stream.getvalue()


def _part_of(value: Any, part: str) -> list[Any]:
    return [getattr(value, part)]


def _bytes_of(value: Any) -> object:
    array = np.asarray(value)
    return array.shape, array.dtype, array.tobytes()


def _parts(function: types.FunctionType) -> tuple[Any, ...]:
    own = function.__dict__
    return function.__code__, function.__defaults__, function.__kwdefaults__, *own, *own.values()


def _flat(entries: Mapping[str, Any]) -> list[Any]:
    return [*entries, *entries.values()]


def _entries(flat: Sequence[Any]) -> list[tuple[Any, Any]]:
    pairs = zip(flat, flat[len(flat) // 2 :], strict=False)
    return [pair for pair in pairs if pair[0] not in _BOOKKEEPING]


def _same(one: Sequence[Any], other: Sequence[Any]) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))


def _first_key_apart(saved: Sequence[Any], now: Sequence[Any]) -> object:
    pairs = zip_longest(_entries(now), _entries(saved), fillvalue=(None, _ABSENT))
    apart = (new[0] or old[0] for new, old in pairs if new[0] != old[0] or new[1] is not old[1])
    return next((str(key) for key in apart), None)
