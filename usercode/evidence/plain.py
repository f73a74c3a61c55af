"""Plain data: the closed list of types whose values may be merged, and what they really hold.

A key is equal for two values only if no code can tell them apart. So it tells 1 from 1.0 and True,
0.0 from -0.0, and equal sets that are laid out differently, and it reads attributes that are
no fields.
"""

from abc import ABC
from collections.abc import Callable, Container
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from types import MemberDescriptorType, NoneType
from typing import Any, Generic, Protocol

import gmpy2
import numpy as np

from teachcert.reference.weights import Weights
from teachcert.usercode.evidence.origins import is_library_class, is_our_class
from teachcert.usercode.evidence.set_layout import layout_of
from teachcert.usercode.evidence.uses import is_generated

Key = Any
"""Hashable."""

EMPTY_BASES: tuple[Any, ...] = object, ABC, Generic, Protocol
"""They add nothing to what an instance holds."""


class NotPlain(Exception):
    """Says what was found instead, as in "a list"."""


def _number(value: Any, digits: Key) -> Key:
    """Tuples compare by identity first, so one NaN held twice is unlike two."""
    if value.is_nan() if type(value) is Decimal else value != value:
        raise NotPlain("a NaN, which equals nothing")
    return type(value), digits


def _with_type(value: Any) -> Key:
    return type(value), value


ATOMS: dict[type, Callable[[Any], Key]] = {
    **dict.fromkeys([int, str, bytes, NoneType], lambda value: value),
    **dict.fromkeys([bool, gmpy2.mpq, gmpy2.mpz, object], _with_type),
    **dict.fromkeys([Decimal, range, complex], lambda value: _number(value, repr(value))),
    **{
        np.dtype(code).type: lambda value: _number(value, value.tobytes())
        for code in "?efdFD" + np.typecodes["AllInteger"]
    },
    float: lambda value: _number(value, value.hex()),
    Fraction: lambda value: (Fraction, *map(_with_type, value.as_integer_ratio())),
}
"""Immutable, and with no object inside."""


class Reader:
    """Gives keys. `watched` has the ids of objects that are known not to change: those that are no
    plain data stand for themselves, and so may the classes of those that are.

    With `by_identity`, a key also shows which of its parts are one object, for code that uses `is`.
    A key that is not `ordered` is only a hint, and merges nothing.
    """

    def __init__(
        self, watched: Container[int] = (), *, by_identity: bool = False, ordered: bool = True
    ) -> None:
        self.watched, self.by_identity, self._ordered = watched, by_identity, ordered
        self._numbers: dict[int, int] = {}
        self._readers: dict[type, Callable[[Any], Key]] = {}
        self.kinds: set[type] = set()
        """All that were met."""
        self.held = False
        """Whether something has stood for itself."""
        self.on_weights: Callable[[Any], Key] = self._weights

    def key(self, value: object) -> Key:
        """Raises `NotPlain`."""
        self._numbers.clear()
        try:
            return self._read(value)
        except RecursionError:
            raise NotPlain("values that are nested too deeply") from None

    def _read(self, value: Any) -> Key:
        kind = type(value)
        if kind not in self._readers:
            self.kinds.add(kind)
            read = self._reader(kind)
            by_identity = self.by_identity or _may_show_identity(kind)
            self._readers[kind] = partial(self._identified, read) if by_identity else read
        return self._readers[kind](value)

    def _identified(self, read: Callable[[Any], Key], value: Any) -> Key:
        number = self._numbers.setdefault(id(value), len(self._numbers))
        return read(value), number, id(value) in self.watched and id(value)

    def _reader(self, kind: type) -> Callable[[Any], Key]:
        if kind in ATOMS:
            return ATOMS[kind]
        if kind is tuple:
            return self._items
        if kind is frozenset and not self._ordered:
            return lambda value: frozenset(map(self._read, value))
        if kind is frozenset:
            return self._set
        if issubclass(kind, Weights) and is_our_class(kind):
            return lambda value: self.on_weights(value)
        own = [base for base in kind.__mro__ if base not in EMPTY_BASES]
        known = [base for base in own if self._is_watched_class(base)]
        if issubclass(kind, Enum) and kind in known:  # a union of flags is no member of its class
            return lambda value: (kind, self._read(value._value_))
        if known == own and is_frozen_dataclass(kind):
            return partial(self._fields, slots_of(kind))
        if [*known, tuple] == own:
            return lambda value: (self._items(value), self._fields((), value))
        return self._itself

    def _is_watched_class(self, kind: type) -> bool:
        return is_our_class(kind) or (id(kind) in self.watched and not is_library_class(kind))

    def _itself(self, value: Any) -> Key:
        if id(value) in self.watched:
            self.held = True
            return type(value), id(value)
        kind = type(value)
        raise NotPlain(f"{'an' if kind.__name__[0] in 'AEIOUaeiou' else 'a'} {kind.__name__}")

    def _items(self, value: Any) -> tuple[Key, ...]:
        items = tuple.__iter__(value) if isinstance(value, tuple) else value
        return type(value), *map(self._read, items)

    def _set(self, value: frozenset[Any]) -> Key:
        if (layout := layout_of(value)) is None:
            raise NotPlain("a frozenset whose layout cannot be read")
        return layout, *self._items(value)

    def _fields(self, slots: tuple[Any, ...], value: Any) -> Key:
        found = attributes(value, slots)
        return type(value), tuple(found), *map(self._read, found.values())

    def _weights(self, weights: Weights) -> Key:
        initial = self._read(weights._initial)
        entries = ((e, self._read(w)) for e, w in sorted(weights._listed.items()))
        return Weights, initial, *(entry for entry in entries if entry[1] != initial)


def is_frozen_dataclass(kind: type) -> bool:
    return bool(getattr(getattr(kind, "__dataclass_params__", None), "frozen", False))


def slots_of(kind: type) -> tuple[Any, ...]:
    members = (member for base in kind.__mro__ for member in vars(base).values())
    return tuple(m for m in members if type(m) is MemberDescriptorType and m.__name__[:2] != "__")


def attributes(value: Any, slots: tuple[Any, ...]) -> dict[str, Any]:
    """What an instance holds, past any `__getattr__` or property of its own."""
    found: dict[str, Any] = {}
    if type(value).__dictoffset__:
        found = object.__getattribute__(value, "__dict__")
    for slot in slots:
        try:
            found = found | {slot.__name__: slot.__get__(value)}
        except AttributeError:  # not set
            continue
    return found


def _may_show_identity(kind: Any) -> bool:
    """An == that is not generated may go by identity, or be false of a value and itself."""
    code = getattr(kind.__eq__, "__code__", None)
    generated = code is not None and is_generated(code)
    is_users_tuple = code is not None and issubclass(kind, tuple)
    return (is_frozen_dataclass(kind) or is_users_tuple) and not generated
