"""The statements that made a user's globals while their files were loaded."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

from teachcert.usercode.evidence.origins import is_installed
from teachcert.usercode.syntax import ancestors, parent, scope_of, tree_of

Namespace = dict[str, Any]


def makers_of(words: set[str], files: dict[str, Namespace]) -> dict[ast.AST, str]:
    """Of all that is so named, directly or not, in these files or their imports. With the file."""
    found: dict[ast.AST, str] = {}
    wanted, before = {"*", *words}, None
    while before != (before := len(found)):
        for file, namespace in list(files.items()):
            made = _made_in(tree_of(file), namespace.get("__name__") == "__main__")
            for new in {one for name in wanted & made.keys() for one in made[name]} - {*found}:
                found[new] = file
                wanted |= _named_in(new)[0]
                files = files | by_file(_imported(new, namespace))
    return found


def by_file(modules: Iterable[Namespace]) -> dict[str, Namespace]:
    return {one["__file__"]: one for one in modules if str(one.get("__file__")).endswith(".py")}


@lru_cache(maxsize=64)
def _made_in(module: ast.Module, is_main: bool) -> dict[str, set[ast.stmt]]:
    """For each name, the statements that may bind it or change its value."""
    made, changed, statements = defaultdict(set), defaultdict(set), list(module.body)
    for statement in statements:  # which grows meanwhile
        if (
            isinstance(statement, ast.If)
            and ast.unparse(statement.test) == "__name__ == '__main__'"
        ):
            statements += statement.body if is_main else statement.orelse
            continue
        for node in ast.walk(statement):
            if not scope_of(node) and type(getattr(node, "ctx", None)) is not ast.Load:
                name = getattr(node, "asname", None) or getattr(node, "name", None)
                made[getattr(node, "id", name or "").partition(".")[0]].add(statement)
            for name in node.names if isinstance(node, ast.Global) else ():
                made[name].add(statement)
            if isinstance(node, ast.Name) and _may_change(node):
                changed[node.id].add(statement)
    return {name: made[name] | changed[name] for name in made}


def _may_change(node: ast.Name) -> bool:
    """As in `x[0] = 1`, `x.append(1)` or `fill(x)`. A function's own variable does not count."""
    parts = ast.Attribute | ast.Subscript
    path = [node, *takewhile(lambda one: isinstance(one, parts), ancestors(node))]
    if not (scope := scope_of(node)) and path[1:]:
        return True
    if scope and node.id in _assigned_in(scope):
        return False
    call = parent(path[-1])
    is_for_effect = isinstance(call, ast.Call) and isinstance(parent(call), ast.Expr)
    is_stored = type(getattr(path[-1], "ctx", None)) is not ast.Load
    return is_stored or (is_for_effect and getattr(call, "func", None) is not node)


@lru_cache(maxsize=1024)
def _assigned_in(scope: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(scope) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}


@lru_cache(maxsize=1024)
def _named_in(statement: ast.AST) -> tuple[set[str], list[str]]:
    """Its variables and attributes, and the parts of the names of all that it imports."""
    nodes = list(ast.walk(statement))
    paths = [one.name for one in nodes if isinstance(one, ast.alias)]
    paths += [one.module or "" for one in nodes if isinstance(one, ast.ImportFrom)]
    imported = [part for path in paths for part in path.split(".")]
    names = {getattr(one, "id", None) or getattr(one, "attr", "") for one in nodes}
    return {*names, *imported} - {""}, imported


def _imported(statement: ast.AST, namespace: Namespace) -> Iterator[Namespace]:
    """The user's modules that it may have imported. A load of a file has its own."""
    own = namespace.get("__builtins__")
    load = getattr(own.get("__import__"), "__self__", None) if type(own) is dict else None
    modules, parts = getattr(load, "modules", {}), _named_in(statement)[1]
    package = str(namespace.get("__package__")).split(".")
    names = [""]
    for above in names:  # which grows meanwhile
        for name in {above + part for part in (*parts, *package)} if parts else ():
            found = getattr(modules.get(name) or sys.modules.get(name), "__dict__", None)
            if found and not is_installed(found):
                names.append(f"{name}.")
                yield found
