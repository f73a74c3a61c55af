"""What a function's code can reach by name, and whether it can tell equal objects apart.

That is read from its syntax tree. Code with no source is taken to do whatever it might.
"""

import ast
import dis
from collections.abc import Iterator
from functools import lru_cache
from inspect import CO_OPTIMIZED
from types import CodeType
from typing import Any, NamedTuple

from teachcert.usercode.syntax import statement_of

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_ANY_MODULE = {
    *("modules", "import_module", "__import__", "getmodule"),
    *("f_globals", "f_locals", "get_objects", "get_referrers"),
}
_INNARDS = {"cache_info", "cache_clear", "__subclasses__"}


class Uses(NamedTuple):
    names: frozenset[str]
    """The globals that it may name."""
    words: frozenset[str]
    """Those, the attributes, and text that could name one."""
    unwatched: frozenset[str]
    """The words with which it reads or sets what Python itself keeps for an object."""
    imports: list[tuple[str, Any, int]]
    """The module, the names from it and the level of each import statement."""
    constants: list[Any]
    reflects: str | None
    """The word with which it can reach what it does not name, in any module."""
    by_identity: bool


@lru_cache(maxsize=4096)
def uses_of(code: CodeType) -> Uses:
    parts = list(nested(code))
    words = frozenset(word for part in parts for word in _words(part))
    names = {word for part in parts for word in _words(part) if word not in part.co_varnames}
    constants = [constant for part in parts for constant in part.co_consts]
    imports: list[tuple[str, Any, int]] = []
    if nodes := [node for one in definitions_of(code) for node in ast.walk(one)]:
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        variables = {node.id for node in nodes if isinstance(node, ast.Name)}
        names -= {node.attr for node in attributes} - variables
        stored = [node.attr for node in attributes if not isinstance(node.ctx, ast.Load)]
        compares = any(map(_tells_objects_apart, nodes))
        for node in nodes:
            if isinstance(node, ast.Import):
                imports += [
                    (alias.name, fromlist, 0) for alias in node.names for fromlist in ((), ["_"])
                ]
            elif isinstance(node, ast.ImportFrom):
                imports.append((node.module or "", [one.name for one in node.names], node.level))
    else:
        stored = operands(code, "STORE_ATTR")
        compares = bool(operands(code, "IS_OP")) and not is_generated(code)
        imports = [(name, sorted(words), 0) for name in operands(code, "IMPORT_NAME")]
    words |= {text for text in constants if type(text) is str and text.isidentifier()}
    return Uses(
        frozenset(names),
        words,
        words & _INNARDS | {name for name in stored if name[:2] == name[-2:] == "__"},
        imports,
        constants,
        min(words & _ANY_MODULE | names & {"eval", "exec"}, default=None),
        compares or bool(names & {"id"} | words & {"is_", "is_not"}),
    )


def definitions_of(code: CodeType, tree: ast.AST | None = None) -> list[Definition]:
    """Its own, and any other that starts on the same line. There are none without source."""
    tree = tree or statement_of(code)
    return [
        node
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, Definition)
        and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    ]


def operands(code: CodeType, instruction: str) -> list[Any]:
    """For code with no source. Each Python has the few instructions that are asked for."""
    steps = (step for part in nested(code) for step in dis.get_instructions(part))
    return [step.argval for step in steps if step.opname == instruction]


def is_generated(code: CodeType) -> bool:
    """Whether `dataclass` wrote it. It uses `is` only to compare classes."""
    return code.co_qualname.startswith("__create_fn__")


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _words(code: CodeType) -> set[str]:
    """A class body names its annotations and its own cell only to fill them in."""
    own = "__annotations__", "__annotate_func__", "__classdictcell__"
    return set(code.co_names).difference(() if code.co_flags & CO_OPTIMIZED else own)


def _tells_objects_apart(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and any(
        isinstance(op, ast.Is | ast.IsNot)
        and not (isinstance(right, ast.Constant) and type(right.value) in (bool, type(None)))
        for op, right in zip(node.ops, node.comparators, strict=True)
    )
