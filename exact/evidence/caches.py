"""A `functools.cache` is no memory as long as it holds plain data, under keys that hide nothing."""

import dataclasses
import gc
from collections.abc import Container
from typing import Any

from teachcert.exact.evidence.plain import NotPlain, Reader


def fault_in_cache(cache: Any, watched: Container[int]) -> str | None:
    """What it holds that could carry one run's doings into another."""
    own = cache.__wrapped__, vars(cache)
    parts = [part for part in gc.get_referents(cache) if not any(part is x for x in own)]
    tables = [part for part in parts if type(part) is dict]
    if len(tables) != 1:
        return "a dict"
    # A bounded cache keeps links in its table, and its results beside them.
    bounded = cache.cache_info().maxsize is not None
    results = [p for p in parts if p is not tables[0]] if bounded else tables[0].values()
    keys, reader = Reader(watched), Reader(watched)
    try:
        arguments = (x for key in tables[0] for x in (key if type(key) is tuple else [key]))
        keys.key(tuple(x for x in arguments if type(x) is not type))  # `typed` adds their types
        reader.key(tuple(result for result in results if not isinstance(result, type)))
    except NotPlain as found:
        return str(found)
    for kind in keys.kinds:
        if not _compares_all(kind):
            return f"keys of type {kind.__name__}, whose == may not see all that they hold"
    return None


def _compares_all(kind: type) -> bool:
    code = getattr(kind.__eq__, "__code__", None)
    if code is None or kind.__eq__.__module__ in ("fractions", "teachcert.reference.weights"):
        return True
    generated = code.co_qualname.startswith("__create_fn__")
    owner: Any = next(base for base in kind.__mro__ if "__eq__" in vars(base))
    compared = {f.name for f in dataclasses.fields(owner) if f.compare} if generated else None
    return generated and compared == {f.name for f in dataclasses.fields(kind)}
