"""The syntax tree of running code. Unlike bytecode, it reads alike on every version of Python.

A tree is given only if it compiles to the very code that runs, so a file that was edited since it
was loaded, or code that a tool has rewritten, has none.
"""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType

_SCOPES = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef),
    *(ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp),
)
READ_VARIABLES = {
    *("locals", "vars", "dir", "eval", "exec", "currentframe", "_getframe"),
    *("evaluate", "query", "bmat"),
}
"""Functions of Python, NumExpr, pandas and NumPy that look into their caller's frame."""


def words_in(tree: ast.AST) -> set[str]:
    """Its names and attributes."""
    return {getattr(one, "id", getattr(one, "attr", "")) for one in ast.walk(tree)}


def statement_of(code: CodeType) -> ast.stmt | None:
    """The statement at the top of its file that holds a function's code, with parents linked."""
    return _statement_of(code, code.co_filename)  # equal code may come from another file


def tree_of(path: str) -> ast.Module:
    """Of a file as it is now, which need not be what runs."""
    return _parsed("".join(linecache.getlines(path)))[0]


def running(frame: FrameType) -> ast.AST | None:
    """The node, such as a call, that a frame is in the middle of."""
    return _node_at(frame.f_code, frame.f_code.co_filename, frame.f_lasti)


def parent(node: ast.AST) -> ast.AST | None:
    found: ast.AST | None = vars(node).get("parent")
    return found


def scope_of(node: ast.AST) -> ast.AST | None:
    """The innermost function, class or comprehension around a node."""
    return next((one for one in ancestors(node) if isinstance(one, _SCOPES)), None)


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    while above := parent(node):
        yield (node := above)


@lru_cache(maxsize=4096)
def _node_at(code: CodeType, path: str, offset: int) -> ast.AST | None:
    span, statement = next(islice(code.co_positions(), offset // 2, None)), statement_of(code)
    if statement is None:
        return None
    line, end_line, column, end_column = span
    # A method's call is placed from its name on, if that stands on a later line than its object.
    ending = [
        node
        for node in ast.walk(statement)
        if isinstance(node, ast.expr | ast.stmt)
        and (node.end_lineno, node.end_col_offset) == (end_line, end_column)
        and (node.lineno, node.col_offset) <= (line or 0, column or 0)
    ]
    return ending[-1] if ending else None


@lru_cache(maxsize=4096)
def _statement_of(code: CodeType, path: str) -> ast.stmt | None:
    try:
        module, compiled = _parsed("".join(linecache.getlines(path)))
    except (SyntaxError, ValueError):
        return None
    for statement in module.body:
        if (statement.end_lineno or 0) >= code.co_firstlineno:
            # A notebook compiles each statement alone, which can give other instructions.
            alone = ast.Module([statement], [])
            return statement if code in compiled or code in _compiled(alone) else None
    return None


@lru_cache(maxsize=64)
def _parsed(source: str) -> tuple[ast.Module, set[CodeType]]:
    module = ast.parse(source)
    for statement in module.body:
        for node in ast.walk(statement):
            for child in ast.iter_child_nodes(node):
                vars(child)["parent"] = node
    return module, _compiled(module)


def _compiled(module: ast.Module) -> set[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        return set(_nested(compile(module, "", "exec", dont_inherit=True)))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
