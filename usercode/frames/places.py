"""Where a frame stands, and what it holds there that no variable shows."""

import ast
from collections.abc import Iterator
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from types import FrameType
from typing import NamedTuple

from teachcert.usercode.evidence.plain import NotPlain
from teachcert.usercode.frames.liveness import Function, free_names, live_after
from teachcert.usercode.syntax import READ_VARIABLES, parent, running, scope_of, statement_of


class Place(NamedTuple):
    call: ast.Call
    live: frozenset[str]
    loops: int
    """How many `for` loops it is inside."""
    methods: list[ast.Attribute]
    """Those that it has looked up, and is yet to call."""


def place_of(frame: FrameType) -> Place:
    """Raises `NotPlain` unless its variables and its loops' iterators tell all that it holds."""
    call, code = running(frame), frame.f_code
    if (top := statement_of(code)) is None:
        raise NotPlain("code whose source is missing, or has changed")
    resumable = code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)
    function = call and scope_of(call)
    if resumable or not (isinstance(call, ast.Call) and isinstance(function, Function)):
        raise NotPlain("a comprehension, generator or operator that is half done")
    if call not in live_after(function) or ast.Starred in map(type, call.args):
        raise NotPlain("a `with`, `except`, `finally`, `match` or expression that is half done")
    if words := {*READ_VARIABLES, "super"}.intersection(code.co_names):
        raise NotPlain(f"variables that `{min(words)}` may read")
    steps = list(_steps_out(call, function))
    waiting = [value for inner, outer in steps for value in _evaluated(outer, inner)]
    methods = [v for v in waiting if type(v) is ast.Attribute and type(v.value) is ast.Name]
    if other := [
        v for v in waiting if v not in methods and type(v) not in (ast.Name, ast.Constant)
    ]:
        raise NotPlain(
            f"the value of `{ast.unparse(other[0])}`, in an expression that is half done"
        )
    statement = next((outer for _, outer in steps if isinstance(outer, ast.stmt)), function)
    rebound = {name for n in ast.walk(top) if isinstance(n, ast.Nonlocal) for name in n.names}
    rebound |= {n.target.id for n in ast.walk(statement) if isinstance(n, ast.NamedExpr)}
    if changing := rebound & free_names(call.func, *waiting):
        raise NotPlain(f"an earlier value of `{min(changing)}`")
    loops = sum(isinstance(outer, ast.For) and inner in outer.body for inner, outer in steps)
    return Place(call, live_after(function)[call] | free_names(*waiting), loops, methods)


def _steps_out(node: ast.AST, function: Function) -> Iterator[tuple[ast.AST, ast.AST]]:
    while (outer := parent(node)) and outer is not function:
        yield node, outer
        node = outer


def _evaluated(outer: ast.AST, inner: ast.AST) -> list[ast.expr]:
    """The parts of `outer` whose values wait while `inner` is evaluated."""
    match outer:
        case ast.Call() | ast.BinOp() | ast.Compare() | ast.Subscript() | ast.Tuple() | ast.List():
            parts = list(ast.iter_child_nodes(outer))
            values = (p.value if type(p) is ast.keyword else p for p in parts[: parts.index(inner)])
            if not any(type(part) is ast.keyword and not part.arg for part in parts):
                return [value for value in values if isinstance(value, ast.expr)]
        case ast.AugAssign(target=ast.Name() as target):
            return [target]
        case ast.Assign() | ast.AnnAssign() | ast.Return() | ast.Expr() if inner is outer.value:
            return []
        case ast.For() if inner is not outer.target:
            return []
        case ast.If() | ast.While() | ast.Try() | ast.IfExp() | ast.BoolOp() | ast.UnaryOp():
            return []
        case ast.NamedExpr() | ast.Attribute() | ast.keyword():
            return []
    raise NotPlain("an expression that is half done")
