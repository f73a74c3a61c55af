"""Loading `FILE.py:NAME` or `package.module:NAME`. Only an argument ever names code.

Each load runs the file, and every module of the user's that it imports, anew and for itself.
"""

import builtins
import linecache
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from hashlib import sha256
from importlib import invalidate_caches
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from teachcert.reference import InputError
from teachcert.reference.chance.seeded import seeded_globals
from teachcert.reference.errors import Blame
from teachcert.usercode.evidence.origins import is_installed, is_library_path
from teachcert.usercode.evidence.outside import loaded

_importing = threading.RLock()
_shared: set[str] = {"__main__", "teachcert"}
"""The names of the modules that all loads share."""
_adopted: set[str] = set()
"""The installed packages that were seen to have a memory, and so are run anew like a file."""


def is_file_reference(text: object) -> bool:
    """Whether it is text with a name after a colon, or with `.py`. `smooth:1/4` is none."""
    if not isinstance(text, str):
        return False
    return (":" in text and text.rpartition(":")[2].isidentifier()) or ".py" in text


class _Text(NamedTuple):
    path: str | None
    """None for a folder with no `__init__.py`."""
    source: bytes
    folders: list[str] | None


class Program:
    """A file and what it imports, each read once. It pickles with them, for workers elsewhere."""

    def __init__(self, reference: str, *, sampled: bool = False) -> None:
        self.path, _, self.name = reference.rpartition(":")
        if not self.path or not self.name.isidentifier():
            raise InputError(f"write FILE.py:NAME or package.module:NAME, not {reference!r}")
        path, parts = Path(self.path), self.path.split(".")
        self._is_module = all(map(str.isidentifier, parts)) and parts[-1] != "py"
        self._is_module &= not path.is_file()
        try:  # a module is imported by a file of one line, as if that were in the working folder
            source = f"import {path} as module".encode() if self._is_module else path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from error
        self.main = _Text(str(path.resolve()), source, None)
        self.imported: dict[str, _Text] = {}
        self._sampled, self._seen = sampled, False
        invalidate_caches()

    def _run(self) -> ModuleType:
        module = _Load(self).run()
        return module.module if self._is_module else module

    def value(self) -> Any:
        """The object NAME, from a new load."""
        if self._sampled:  # a file that draws as it is loaded is then the same on every worker
            with seeded_globals("load"):
                module = self._run()
        else:
            module = loaded(self._run, None if self._seen else self.path)
        self._seen = True
        if not hasattr(module, self.name):
            code = ((n, x) for n, x in vars(module).items() if callable(x))
            own = [n for n, x in code if getattr(x, "__module__", None) == module.__name__]
            raise InputError(
                f"{self.path} has no class or function {self.name}; it defines "
                f"{', '.join(own) or 'none'}"
            )
        return getattr(module, self.name)

    def load(self) -> Any:
        """The same, where it must be a class or a function."""
        if not callable(found := self.value()):
            raise InputError(
                f"{self.name} in {self.path} is an instance of {type(found).__name__}: name a "
                "class or a function"
            )
        return found

    def owns(self, namespace: dict[str, Any]) -> bool:
        """Whether these are the globals of a module that each load runs anew."""
        own = namespace.get("__builtins__")
        load = getattr(own.get("__import__"), "__self__", None) if type(own) is dict else None
        return isinstance(load, _Load) and load.program is self

    def adopt(self, package: str) -> None:
        """Run this installed package anew too, from now on."""
        if package not in _adopted:
            _adopted.add(package)
            _shared.difference_update([name for name in _shared if _is_adopted(name)])

    def digest(self) -> str:
        """Of all its modules that were loaded so far."""
        texts = [self.main.source, *((n, t.source) for n, t in sorted(self.imported.items()))]
        return sha256(repr(texts).encode()).hexdigest()[:32]


class _Load:
    """One set of a program's modules. They are in `sys.modules` only while one is imported."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.builtins = {**vars(builtins), "__import__": self._import}
        self.modules: dict[str, ModuleType] = {}
        self._path = [str(Path(str(program.main.path)).parent), *sys.path]
        self._imports: dict[Any, Any] = {}
        self._active = False

    def run(self) -> ModuleType:
        path, source, _ = self.program.main
        name = f"{Path(str(path)).stem}_{sha256(source).hexdigest()[:12]}".replace(".", "_")
        module = self.modules[name] = ModuleType(name)
        vars(module).update(__file__=path, __builtins__=self.builtins)
        with self._entered(), Blame(f"{self.program.path} could not be loaded", InputError):
            exec(_compiled(source, path), vars(module))
        sys.modules[name] = module  # a dataclass that is made later looks its module up
        return module

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None) -> Any:
        """As a finder, it hands out the user's modules from the text that was first read."""
        if name not in self.program.imported:
            others = (finder for finder in sys.meta_path if not isinstance(finder, _Load))
            found = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
            if found is None or not _is_users_python(name, found):
                return found
            source = Path(found.origin).read_bytes() if found.origin else b""
            folders = found.submodule_search_locations
            self.program.imported[name] = _Text(found.origin, source, folders and list(folders))
        file, source, folders = self.program.imported[name]
        if file is None:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = list(folders or ())
            return spec
        loader = _Pinned(name, file, source, self.builtins)
        return spec_from_file_location(
            name, file, loader=loader, submodule_search_locations=folders
        )

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level and name in _shared:
            return builtins.__import__(name, globals, locals, fromlist, level)
        key = name, tuple(fromlist or ()), level, level and globals["__name__"]
        if key not in self._imports:
            with self._entered():
                self._imports[key] = builtins.__import__(name, globals, locals, fromlist, level)
        return self._imports[key]

    @contextmanager
    def _entered(self) -> Iterator[None]:
        with _importing:
            if self._active:
                yield
                return
            others, path, self._active = _take_users_modules(), sys.path[:], True
            sys.modules.update(self.modules)
            sys.path[:] = self._path
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self.modules, self._path, self._active = _take_users_modules(), sys.path[:], False
                sys.modules.update(others)
                sys.path[:] = path


class _Pinned(SourceFileLoader):
    def __init__(self, name: str, path: str, source: bytes, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._source, self._builtins = source, own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(_compiled(self._source, self.path), vars(module))


@lru_cache(maxsize=256)
def _compiled(source: bytes, path: str) -> CodeType:
    linecache.checkcache(path)  # the evidence reads the text from there
    return compile(source, path, "exec", dont_inherit=True)


def _is_users_python(name: str, spec: ModuleSpec) -> bool:
    places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
    in_python = spec.origin is None or spec.origin.endswith(".py")
    return (
        in_python
        and name.partition(".")[0] != "teachcert"
        and (_is_adopted(name) or not all(map(is_library_path, places)))
    )


def _is_adopted(name: str) -> bool:
    return name.partition(".")[0] in _adopted


def _take_users_modules() -> dict[str, ModuleType]:
    """Out of `sys.modules`. One that is compiled, or that has no file, cannot be run again."""
    for name in sys.modules.keys() - _shared:
        found = getattr(sys.modules[name], "__dict__", {})
        from_files = found.get("__file__") or "__path__" in found
        compiled = isinstance(found.get("__loader__"), ExtensionFileLoader)
        if compiled or not from_files or (is_installed(found) and not _is_adopted(name)):
            _shared.add(name)
    return {name: sys.modules.pop(name) for name in sys.modules.keys() - _shared}
