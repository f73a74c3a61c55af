"""Showing that code does not turn on the hash seed, which orders each set that holds text.

Text is followed through the syntax trees, from the constants and the data that the code can reach.
Wherever it may get into a set, the order of that set must not be looked at.
"""

import ast
import dis
from collections import Counter, deque
from dataclasses import fields
from functools import lru_cache
from itertools import pairwise
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np

from teachcert.usercode.evidence.makers import by_file, makers_of
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.origins import is_library_class, is_library_module, is_library_name
from teachcert.usercode.evidence.plain import attributes, is_frozen_dataclass, slots_of
from teachcert.usercode.evidence.text_flow import (
    NONE,
    NUMBERS,
    SETS,
    TABLES,
    TEXT,
    Flow,
    Seeds,
    level_of_constant,
    list_of,
    set_of,
)
from teachcert.usercode.evidence.uses import Definition, definitions_of, nested, operands, uses_of
from teachcert.usercode.syntax import statement_of, tree_of

_NUMERIC_LIBRARIES = {
    *("builtins", "math", "cmath", "fractions", "decimal", "numbers", "statistics", "random"),
    *("itertools", "functools", "operator", "collections", "heapq", "bisect", "copy", "typing"),
    *("dataclasses", "numpy", "scipy", "pandas", "sklearn", "networkx", "gmpy2", "teachcert"),
}
"""From numbers they make only numbers, but for the functions whose names speak of text."""


def seed_dependence(memories: list[Memory]) -> str | None:
    """The place where the hash seed may matter."""
    codes, seeds, held = set[CodeType](), set[Any](), set[str]()
    for memory in memories:
        codes.update(function.__code__ for function in memory.functions)
        for kind in memory.objects.values():
            if issubclass(type(kind), type) and not is_library_class(kind):
                held.update(getattr(kind, "__match_args__", ()))
                seeds.add(("self", TEXT * (kind.__hash__ is object.__hash__)))
        for name, value in memory.named():
            seeds.add((name, _level_of(value, set())))
            if _makes_sets(value):
                seeds.add((f"{name}()", SETS))
            if type(value) is FunctionType:
                seeds.add((name, value.__code__))
            elif isinstance(value, type):
                seeds.add((name, tuple(getattr(value, "__match_args__", ()))))
                seeds.add((name, getattr(cast(Any, value).__init__, "__code__", NUMBERS)))
    seeds.add(("self", tuple(sorted(held))))
    words = {word for code in codes for word in uses_of(code).words}
    met = (one for m in memories for one in (*m.objects.values(), *dict(m.named()).values()))
    seeds.add((TABLES, int("pandas" in words or any(map(_is_about_tables, met)))))
    homes = by_file(one for memory in memories for one in memory.namespaces)
    for function in (one for memory in memories for one in memory.functions):
        if statement_of(function.__code__):  # a notebook's cell is no module's file
            homes[function.__code__.co_filename] = function.__globals__
    makers = makers_of(words, homes)
    files = frozenset((code, code.co_filename) for code in codes)
    return _first_doubt(files, frozenset(makers.items()), frozenset(seeds))


def _makes_sets(value: Any) -> bool:
    """Any part of NetworkX may give sets of nodes, or go through one."""
    is_kind = isinstance(value, type) and issubclass(value, set | frozenset)
    return is_kind or _library_of(value) == "networkx"


def _is_about_tables(value: Any) -> bool:
    has_fields = issubclass(type(value), np.ndarray) and value.dtype.names
    return bool(has_fields) or _library_of(value) in ("pandas", "pyarrow")


def _library_of(value: Any) -> str:
    home = getattr(value if callable(value) else type(value), "__module__", "")
    return str(value.__name__ if type(value) is ModuleType else home).partition(".")[0].lstrip("_")


def _level_of(value: Any, seen: set[int]) -> int:
    kind = type(value)
    if value is None:
        return level_of_constant(value)
    is_librarys = is_library_module(value) or (callable(value) and is_library_name(value))
    if is_librarys and _library_of(value) not in _NUMERIC_LIBRARIES:
        return TEXT
    if id(value) in seen or issubclass(kind, (Number, np.generic, range, ModuleType)):
        return TEXT if issubclass(kind, str | bytes) else NUMBERS
    if kind.__module__.startswith("teachcert."):  # what it holds has names of its own
        return NUMBERS
    seen.add(id(value))
    if issubclass(kind, np.ndarray):
        return TEXT * (value.dtype.kind in "OSUTV")
    if issubclass(kind, type):
        if is_library_class(value):
            return TEXT * (
                value in (str, bytes, object) or value.__module__ in ("datetime", "pathlib")
            )
        by_parts = is_frozen_dataclass(value) or issubclass(value, tuple | set | frozenset)
        defaults = [one.default for one in fields(value)] if is_frozen_dataclass(value) else []
        by_parts &= not any(map(level_of_constant, defaults))
        return TEXT * (not by_parts or cast(Any, value).__hash__ is object.__hash__)
    if is_frozen_dataclass(kind) and cast(Any, kind).__hash__ is not object.__hash__:
        parts = list(attributes(value, slots_of(kind)).values())
    elif issubclass(kind, (tuple, list, deque, set, frozenset, dict)):
        parts = [*value, *(value.values() if issubclass(kind, dict) else ())]
    else:
        return TEXT * (not callable(value))
    level = max((_level_of(part, seen) for part in parts), default=NUMBERS)
    if issubclass(kind, set | frozenset):
        return set_of(level or any(map(callable, parts)))
    return level if issubclass(kind, dict) else list_of(level)


@lru_cache(maxsize=256)
def _first_doubt(
    codes: frozenset[tuple[CodeType, str]], makers: frozenset[tuple[ast.AST, str]], seeds: Seeds
) -> str | None:
    trees = {code: _trees_of(code) for code, _ in codes}
    roots = dict([*makers, *((one, file) for code, file in codes for one in trees[code])])
    flow = Flow(trees, roots, seeds)
    doubts = [
        f"line {node.lineno} of {file}"
        for node, file in flow.nodes.items()
        if isinstance(node, ast.expr) and flow.shows_order(node)
    ]
    unread = [code for code in trees if not trees[code]]
    if any(_has_text(code, flow) for code in unread):
        doubts += [f"`{code.co_name}`, which has no source" for code in filter(_has_sets, unread)]
    return min(doubts, default=None)


def _trees_of(code: CodeType) -> list[Definition]:
    """Pytest rewrites only the `assert` statements, so there the file tells what is needed."""
    is_rewritten = "@pytest_ar" in uses_of(code).names
    return definitions_of(code, tree_of(code.co_filename) if is_rewritten else None)


def _has_text(code: CodeType, flow: Flow) -> bool:
    """Not counting text that is only compared, or that may be the name of a figure."""
    steps = [step for part in nested(code) for step in dis.get_instructions(part)]
    has_figures = bool(operands(code, "BUILD_MAP"))
    return any(flow.levels.get(word, 0) > NONE for word in uses_of(code).words) or any(
        step.opname.startswith("FORMAT_")
        or (
            step.opname == "LOAD_CONST"
            and _level_of(step.argval, set()) > NONE
            and type(step.argval) is not CodeType
            and not any(word in after.opname for word in ("COMPARE", "CONTAINS", "KW", "KEY"))
            and not (has_figures and str(step.argval).isidentifier())
        )
        for step, after in pairwise(steps)
    )


def _has_sets(code: CodeType) -> bool:
    """Other than `frozenset({one})`."""
    sizes, named = Counter(operands(code, "BUILD_SET")), Counter(operands(code, "LOAD_GLOBAL"))
    return sizes.total() > sizes[1] or named["frozenset"] > sizes[1] or bool(named["set"])
