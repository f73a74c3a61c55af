"""A `functools.cache` is no memory as long as what it gives never depends on who came first.

It takes 1 and 1.0, or two equal sets that iterate differently, for one key. So each call that a
proof rests on starts with the cache empty, and equal keys must always have had the same result.
A list, a dict or an array that it gives must still be as the function makes it.
"""

import dataclasses
import gc
from collections.abc import Container
from contextlib import suppress
from typing import Any

import numpy as np

from teachcert.usercode.evidence.plain import Key, NotPlain, Reader
from teachcert.usercode.evidence.uses import is_generated


class _Contents(Reader):
    mutable = False

    def _itself(self, value: Any) -> Key:
        if id(value) in self.watched or type(value) not in (list, dict, np.ndarray):
            return super()._itself(value)
        self.mutable, is_array = True, type(value) is np.ndarray
        items = value.flat if is_array else value.items() if type(value) is dict else value
        return self._items(items), is_array and (value.dtype, value.shape)


class Cache:
    def __init__(self, name: str, function: Any, watched: Container[int]) -> None:
        self.name, self._function, self._watched = name, function, watched
        self._results: dict[Any, Key] = {}
        self._fault: str | None = None
        self.gives_mutable = False
        """Then no state may outlast a call unless it is plain data."""

    def fault(self) -> str | None:
        """What it holds, or has held, that could carry one run's doings into another."""
        if not self._fault and self._function.cache_info().currsize:
            try:
                self._read()
            except NotPlain as found:
                self._fault = str(found)
        return self._fault

    def empty(self) -> None:
        if not self.fault():
            self._function.cache_clear()

    def _read(self) -> None:
        keys, reader = _Contents(self._watched), _Contents(self._watched)
        for key, result in self._entries():
            arguments = key if type(key) is tuple else [key]
            keys.key(tuple(x for x in arguments if type(x) is not type))  # `typed` adds their types
            for kind in keys.kinds:
                if not _compares_all(kind):
                    raise NotPlain(f"keys of type {kind.__name__}, whose == may miss a difference")
            found = result if isinstance(result, type) else reader.key(result)
            self.gives_mutable |= reader.mutable
            if reader.mutable and key not in self._results:
                if object in keys.kinds or self._function.cache_parameters()["typed"]:
                    raise NotPlain("a list, a dict or an array, under keywords or types")
                self._function.cache_clear()
                with suppress(Exception):  # a call that now fails matches nothing
                    self._results[key] = None
                    self._results[key] = reader.key(self._function(*arguments))
            if self._results.setdefault(key, found) != found:
                raise NotPlain("different results for equal arguments, or one that was changed")

    def _entries(self) -> list[tuple[Any, Any]]:
        function = self._function
        own = function.__wrapped__, vars(function)
        parts = [part for part in gc.get_referents(function) if not any(part is x for x in own)]
        tables = [part for part in parts if type(part) is dict]
        if len(tables) != 1:
            raise NotPlain("a dict")
        if function.cache_info().maxsize is None:
            return list(tables[0].items())
        # A bounded cache keeps links in its table. Each shows its key, its result and its type.
        end = 1 + 3 * len(tables[0])
        if set(map(id, parts[1:end:3])) != set(map(id, tables[0])):
            raise NotPlain("entries that cannot be read")
        return list(zip(parts[1:end:3], parts[2:end:3], strict=True))


def _compares_all(kind: type) -> bool:
    code = getattr(kind.__eq__, "__code__", None)
    if code is None or kind.__eq__.__module__ in ("fractions", "teachcert.reference.weights"):
        return True
    generated = is_generated(code)
    owner: Any = next(base for base in kind.__mro__ if "__eq__" in vars(base))
    compared = {f.name for f in dataclasses.fields(owner) if f.compare} if generated else None
    return generated and compared == {f.name for f in dataclasses.fields(kind)}
