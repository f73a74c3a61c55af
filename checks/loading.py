"""Loading a user's teacher or learner from `FILE.py:NAME`. Only an argument ever names code."""

import sys
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from teachcert.reference import InputError
from teachcert.reference.replies import own_traceback

_shipped: dict[str, bytes] = {}


def is_file_reference(text: str) -> bool:
    return ":" in text or text.endswith(".py")


def source_of(reference: str) -> bytes:
    """The text of the file in `FILE.py:NAME`."""
    path, _, name = reference.rpartition(":")
    if not path or not name.isidentifier():
        raise InputError(f"write FILE.py:NAME, with the name to use from it, not {reference!r}")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        if reference in _shipped:
            return _shipped[reference]
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def ship(reference: str, source: bytes) -> None:
    """Give a worker the text of a file that is on another machine."""
    _shipped[reference] = source
    if source_of(reference) != source:
        raise InputError(f"{reference} changed during the work, or a worker has another version")


def load(reference: str) -> Any:
    """The object NAME of the file, which is run once for each text that it has."""
    path, _, name = reference.rpartition(":")
    module = _module(source_of(reference), str(Path(path).resolve()))
    if not hasattr(module, name):
        code = ((n, x) for n, x in vars(module).items() if callable(x))
        own = [n for n, x in code if getattr(x, "__module__", None) == module.__name__]
        defined = ", ".join(own) or "none"
        raise InputError(f"{path} has no class or function {name}; it defines {defined}")
    if not callable(found := getattr(module, name)):
        raise InputError(
            f"{name} in {path} is an instance of {type(found).__name__}: name a class or a function"
        )
    return found


@lru_cache(maxsize=64)
def _module(source: bytes, path: str) -> ModuleType:
    module = ModuleType(f"{Path(path).stem}_{sha256(source).hexdigest()[:12]}".replace(".", "_"))
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses look their module up
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} could not be loaded:\n{own_traceback(error)}") from error
    return module
