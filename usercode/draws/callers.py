"""Which functions a sample is handed to, read from the syntax tree of the user's code.

`set(sample)` and `list(sample)` look the same from inside `sample`, yet only the second can see its
order. Whatever is not recognised here gives nothing, and the caller then draws the whole order.
"""

import ast
import operator
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from inspect import getattr_static
from types import FrameType
from typing import Any, NamedTuple

from teachcert.reference.protocol import Setting
from teachcert.usercode.syntax import READ_VARIABLES, parent, running, scope_of, words_in

_RELATIONS: dict[type, Any] = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.NotEq: operator.ne}
_RELATIONS |= {ast.Gt: operator.gt, ast.GtE: operator.ge}


class Use(NamedTuple):
    """`outer(function(x))`, perhaps with a filter as in `x[x >= 0]` or `set(x) - {-1}`."""

    function: object
    outer: object = None
    filters: Sequence[tuple[Any, int]] = ()
    node: ast.AST | None = None
    """The one whose value is the set."""

    def keeps(self, item: int) -> bool:
        return all(relation(item, bound) for relation, bound in self.filters)


def uses_of_result() -> list[Use]:
    """All that is ever done with the result of the method that the user's code is calling."""
    frame, method = sys._getframe(), ""
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        name = frame.f_code.co_name  # the wrapper of NumPy's methods knows which one it is
        frame, method = frame.f_back, frame.f_locals["name"] if name == "call" else name
    uses = []
    for node, test in _occurrences(drawing := running(frame), method):
        whole: ast.AST | None
        whole = call = _call_on(node)
        tests = [(_RELATIONS[type(test.ops[0])], test.comparators[0])] if test else []
        match call and parent(call):
            case ast.BinOp(left, ast.Sub(), ast.Set(dropped)) if left is call:
                whole = parent(left)
                tests += [(operator.ne, item) for item in dropped]
        filters = [(relation, value_of(frame, bound)) for relation, bound in tests]
        if node is not drawing and not all(_stays(frame, bound) for _, bound in tests):
            return []
        if call is None or any(type(bound) is not int for _, bound in filters):
            return []
        outer = (around := _call_on(call)) and value_of(frame, around.func)
        uses.append(Use(value_of(frame, call.func), outer, filters, whole))
    return uses


def receiver_of(frame: FrameType, argument: object) -> object:
    """The f for which `frame` is inside `f(name)`, where the name means `argument`."""
    match running(frame):
        case ast.Call(function, [ast.Name() as name], []) if value_of(frame, name) is argument:
            return value_of(frame, function)
    return None


@lru_cache(maxsize=256)
def _occurrences(node: ast.AST | None, method: str) -> list[tuple[ast.AST, Any]]:
    """Where the result of a node turns up, each time with the test that has filtered it."""
    called = getattr(node.func, "attr", None) if isinstance(node, ast.Call) else "__getitem__"
    if not isinstance(node, ast.Call | ast.Subscript) or called != method:
        return []
    match parent(node), scope_of(node):
        case ast.Assign([ast.Name(name)]), ast.FunctionDef() as function:
            return _reads(function, name)
    return [(node, None)]


def _reads(function: ast.FunctionDef, name: str) -> list[tuple[ast.AST, Any]]:
    """Of a local variable. There are none if the calls around them could change their meaning."""
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    shared = any(isinstance(node, ast.Global | ast.Nonlocal) for node in nodes)
    if shared or READ_VARIABLES & words_in(function):
        return []
    bindings = Counter(node.arg for node in nodes if isinstance(node, ast.arg))
    for node in names:
        if not isinstance(node.ctx, ast.Load):  # inside a loop, it may be bound many times
            bindings[node.id] += 1 if _is_plain(node) and parent(node) in function.body else 2
    reads: dict[ast.AST, Any] = {}
    for node in names:
        if node.id != name or _is_plain(node):
            continue
        around = parent(node)
        match parent(around) if isinstance(around, ast.Compare) else around:
            case ast.Subscript(
                ast.Name(first), ast.Compare(ast.Name(second), [relation]) as test
            ) as part if first == second == name and type(relation) in _RELATIONS:
                reads[part] = test
            case _:
                reads[node] = None
    for read in reads:
        call = _call_on(read) or read
        within = ast.walk(outer if isinstance(outer := parent(call), ast.expr) else call)
        others = {node.id for node in within if isinstance(node, ast.Name)} - {name}
        if scope_of(read) is not function or any(bindings[other] > 1 for other in others):
            return []
    return list(reads.items())


def _is_plain(target: ast.Name) -> bool:
    return isinstance(target.ctx, ast.Store) and isinstance(parent(target), ast.Assign)


def _call_on(node: ast.AST) -> ast.Call | None:
    """The call whose one argument is the node, or the node's `tolist()`."""
    match parent(node):
        case ast.Attribute(attr="tolist") as method:
            match parent(method):
                case ast.Call(args=[], keywords=[]) as call:
                    return _call_on(call)
        case ast.Call(args=[argument], keywords=[]) as call if argument is node:
            return call
    return None


def _stays(frame: FrameType, node: ast.AST) -> bool:
    """Between a draw and its use, other code may change a field or an outer function's variable."""
    if isinstance(node, ast.Attribute):
        return type(value_of(frame, node.value)) is Setting
    return getattr(node, "id", None) not in frame.f_code.co_freevars


def value_of(frame: FrameType, node: ast.AST) -> Any:
    """What a number, or a name with attributes, means. No code of the user's runs."""
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
        case ast.Attribute(owner, name):
            return getattr_static(value_of(frame, owner), name, None)
        case ast.Name(name):
            code = frame.f_code
            if name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
                return frame.f_locals.get(name)
            scopes = frame.f_locals, frame.f_globals, frame.f_builtins
            return next((scope[name] for scope in scopes if name in scope), None)
    return None
