"""Exact worst cases and certified optima for machine teaching.

Each name is imported when it is first used. `__init__.pyi` lists them, for type checkers too.
"""

import os
from importlib import import_module

with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as _stub:
    _HOMES = {line.split()[-1]: line.split()[1] for line in _stub if line.startswith("from ")}

__all__ = [name for name in _HOMES if "experiments" not in _HOMES[name]]  # they need an extra


def __getattr__(name: str) -> object:
    if name in ("reference", "exact", "checks", "experiments"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(__import__(_HOMES[name], fromlist=[name]), name)
    return value


def __dir__() -> list[str]:
    return list(_HOMES)
