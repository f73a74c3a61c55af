"""Where a frame stands, and what it holds there that no variable shows."""

import ast
from collections.abc import Iterator
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from types import FrameType
from typing import NamedTuple

from teachcert.usercode.evidence.plain import NotPlain
from teachcert.usercode.frames.liveness import Function, live_after
from teachcert.usercode.frames.slots import slot_names
from teachcert.usercode.syntax import parent, running, scope_of, statement_of

Dotted = tuple[str, ...]
"""A name and its attributes, such as `np.random.choice`."""

_READ_VARIABLES = {"locals", "vars", "dir", "super", "eval", "evaluate", "query", "bmat"}
"""Functions of Python, pandas, NumExpr and NumPy that look into their caller's frame."""


class Place(NamedTuple):
    call: ast.Call
    names: tuple[str, ...]
    """Of its slots."""
    live: frozenset[str]
    loops: int
    """How many `for` loops it is inside."""
    callee: Dotted
    waiting: list[Dotted]
    """What it has evaluated, and is yet to use. No name in it can have been bound again since."""


def place_of(frame: FrameType) -> Place:
    """Raises `NotPlain` unless the frame's slots tell all that it holds."""
    node, code = running(frame), frame.f_code
    if (top := statement_of(code)) is None:
        raise NotPlain("code whose source is missing, or has changed")
    if code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR):
        raise NotPlain("a generator that is running")
    if not isinstance(node, ast.Call) or not isinstance(function := scope_of(node), Function):
        raise NotPlain("a comprehension, generator or operator that is half done")
    if node not in (after := live_after(function)):
        raise NotPlain("a `with`, `except`, `finally`, `match` or expression that is half done")
    if words := _READ_VARIABLES.intersection(code.co_names):
        raise NotPlain(f"variables that `{min(words)}` may read")
    steps = list(_steps_out(node, function))
    waiting = [dotted(one) for inner, outer in steps for one in _evaluated(outer, inner)]
    if any(isinstance(one, ast.Starred) for one in node.args):  # unpacking may call a function too
        raise NotPlain("a call with `*`")
    callee = dotted(node.func)
    statement = next((outer for _, outer in steps if isinstance(outer, ast.stmt)), function)
    rebound = {name for n in ast.walk(top) if isinstance(n, ast.Nonlocal) for name in n.names}
    rebound |= {n.target.id for n in ast.walk(statement) if isinstance(n, ast.NamedExpr)}
    if changing := rebound.intersection(one[0] for one in (callee, *waiting) if one):
        raise NotPlain(f"an earlier value of `{min(changing)}`")
    names = slot_names(code)
    renamed = (name for name in names if "__" in name)  # as a class does with private names
    live = after[node].union(renamed, (one[0] for one in waiting if one))
    loops = sum(isinstance(outer, ast.For) and inner in outer.body for inner, outer in steps)
    return Place(node, names, live, loops, callee, [one for one in waiting if one])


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


def dotted(node: ast.expr) -> Dotted:
    match node:
        case ast.Constant():
            return ()
        case ast.Name(id=name):
            return (name,)
        case ast.Attribute(value=ast.Name() | ast.Attribute() as value, attr=attribute):
            return *dotted(value), attribute
    raise NotPlain(f"the value of `{ast.unparse(node)}`, in an expression that is half done")
