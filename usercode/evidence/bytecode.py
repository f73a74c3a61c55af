"""What a function's code can reach by name, and whether it can tell equal objects apart."""

import dis
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

_BY_NAME = {
    "LOAD_NAME",
    "LOAD_FROM_DICT_OR_GLOBALS",
    "LOAD_GLOBAL",
    "STORE_GLOBAL",
    "DELETE_GLOBAL",
}
_ANY_MODULE = {
    *("modules", "import_module", "__import__", "getmodule"),
    *("f_globals", "f_locals", "get_objects", "get_referrers"),
}
_ANY_GLOBAL = {"globals", "__globals__"}
_RUNS_TEXT = {"eval", "exec"}
_INNARDS = {"cache_info", "cache_clear", "__subclasses__"}
_IDENTITY = {"id", "is_", "is_not"}


class Uses(NamedTuple):
    names: frozenset[str]
    """The globals that it names."""
    words: frozenset[str]
    """Those, and the attributes."""
    unwatched: frozenset[str]
    """The words with which it reads or sets what Python itself keeps for an object."""
    imports: tuple[tuple[str, Any, int], ...]
    """The module, the names from it and the level of each import statement."""
    constants: tuple[Any, ...]
    any_global: bool
    reflects: str | None
    """The word with which it can reach what it does not name, in any module."""
    by_identity: bool


@lru_cache(maxsize=4096)
def uses_of(code: CodeType) -> Uses:
    parts = list(_nested(code))
    steps = [s for part in parts for s in dis.get_instructions(part) if s.opname != "EXTENDED_ARG"]
    names = frozenset(step.argval for step in steps if step.opname in _BY_NAME)
    constants = tuple(constant for part in parts for constant in part.co_consts)
    words = frozenset(word for part in parts for word in _words(part))
    stored = (step.argval for step in steps if step.opname == "STORE_ATTR")
    imports = tuple(
        (step.argval, steps[i - 1].argval, steps[i - 2].argval)
        for i, step in enumerate(steps)
        if step.opname == "IMPORT_NAME"
    )
    compares = any(
        step.opname == "IS_OP" and not _is_singleton(steps[i - 1]) for i, step in enumerate(steps)
    )
    generated = is_generated(code)  # it uses `is` only to compare classes
    return Uses(
        names,
        words,
        words & _INNARDS | {name for name in stored if name.startswith("__")},
        imports,
        constants,
        not _ANY_GLOBAL.isdisjoint(words | {c for c in constants if type(c) is str}),
        min(words & _ANY_MODULE | names & _RUNS_TEXT, default=None),
        (compares and not generated) or not _IDENTITY.isdisjoint(words),
    )


def is_generated(code: CodeType) -> bool:
    """Whether `dataclass` wrote it."""
    return code.co_qualname.startswith("__create_fn__")


def _words(code: CodeType) -> set[str]:
    """A class body names `__annotations__` only to fill in its own."""
    steps = list(dis.get_instructions(code))
    uses = [step.opname for step in steps if step.argval == "__annotations__"]
    own = set(uses) == {"LOAD_NAME"} and any(s.opname == "SETUP_ANNOTATIONS" for s in steps)
    return set(code.co_names) - ({"__annotations__"} if own else set())


def _is_singleton(step: dis.Instruction) -> bool:
    return step.opname == "LOAD_CONST" and type(step.argval) in (bool, type(None))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
