"""Whose code something is. A user's is any that is neither ours nor a known library's."""

import builtins
import sys
import sysconfig
from functools import cache, cached_property, partial
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

_STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
_BUILT_IN = Path(sys.base_prefix, "DLLs").resolve()  # the standard extensions, on Windows
_INSTALLED = {"site-packages", "dist-packages"}
KNOWN = {
    *sys.stdlib_module_names,
    *("numpy", "scipy", "pandas", "sklearn", "networkx", "gmpy2", "typing_extensions", "greenlet"),
    *("joblib", "pyarrow", "teachcert", "pytest", "_pytest"),
}
"""The libraries that are taken to answer alike each time."""
HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8


@cache
def is_library_path(path: str) -> bool:
    """Whether a file or folder belongs to the standard library or to an installed package."""
    real = Path(path).resolve()
    standard = real.is_relative_to(_STANDARD) or real.is_relative_to(_BUILT_IN)
    if standard or not _INSTALLED.isdisjoint(real.parts):
        return True
    return any(one.name in _installed_in(one.parent) for one in (real, *real.parents))


@cache
def _installed_in(folder: Path) -> set[str]:
    """What an installer has put there, as `pip install --target` does."""
    records = (one.read_text("utf-8") for one in folder.glob("*.dist-info/RECORD"))
    return {line.split(",")[0].split("/")[0] for text in records for line in text.splitlines()}


def is_library_namespace(namespace: dict[str, Any]) -> bool:
    """Whether these are the globals of a known library's module. Ours count as one."""
    return str(namespace.get("__name__")).partition(".")[0] in KNOWN and is_installed(namespace)


def is_installed(namespace: dict[str, Any]) -> bool:
    """Whether these are the globals of a module that came with Python or with any package."""
    name, spec = namespace.get("__name__"), namespace.get("__spec__")
    if name in ("collections.abc", "decimal", "io"):  # as `_io` and the like call themselves
        name = getattr(spec, "name", name)
    if not isinstance(name, str) or getattr(sys.modules.get(name), "__dict__", 0) is not namespace:
        return False
    if name.partition(".")[0] == "teachcert":
        return True
    own_builtins = namespace.get("__builtins__", builtins)
    if name == "__main__" or not (own_builtins is builtins or own_builtins is vars(builtins)):
        return False  # a notebook's, or a file that was named, wherever that lies
    if getattr(spec, "origin", None) in ("built-in", "frozen"):
        return True
    if isinstance(file := namespace.get("__file__"), str):
        return is_library_path(file)
    if "." in name:  # a bare folder in a package, or a module that an extension has made
        return is_installed(getattr(sys.modules.get(name.rpartition(".")[0]), "__dict__", {}))
    return "__path__" in namespace and all(map(is_library_path, namespace["__path__"]))


def is_library_module(module: object) -> bool:
    return isinstance(module, ModuleType) and is_library_namespace(vars(module))


def is_library_name(value: Any) -> bool:
    """Whether a library's module has this very class or function under its own name."""
    home, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    found: Any = sys.modules.get(home) if isinstance(home, str) else None
    if not isinstance(name, str) or not is_library_module(found):
        return False
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is value


def is_library_class(kind: type) -> bool:
    written_in_c = not kind.__flags__ & HEAP_TYPE or kind.__flags__ & _IMMUTABLE_TYPE
    return is_library_name(kind) or (
        bool(written_in_c) and is_library_module(sys.modules.get(kind.__module__))
    )


def is_our_class(kind: type) -> bool:
    return kind.__module__.startswith("teachcert.") and is_library_name(kind)


def replaced_part_of_ours() -> str | None:
    """A function, method or class of `reference`, if a user has put code in its place."""
    for home in [name for name in sys.modules if name.startswith("teachcert.reference")]:
        for name, value in list(vars(sys.modules[home]).items()):
            if _is_users_code(value):
                return f"{home}.{name}"
            if isinstance(value, type) and value.__module__ == home:
                for part, member in vars(value).items():
                    if part != "__new__" and _is_users_code(member):  # a NamedTuple's is generated
                        return f"{name}.{part}"
    return None


def _is_users_code(value: Any) -> bool:
    if type(value) in (property, staticmethod, classmethod, cached_property, partial, MethodType):
        parts = (getattr(value, part, None) for part in ("fget", "__func__", "func"))
        return any(map(_is_users_code, parts))
    if type(value) is FunctionType:
        return not is_library_namespace(value.__globals__)
    return callable(value) and not is_library_class(
        value if isinstance(value, type) else type(value)
    )
