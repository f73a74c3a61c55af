"""Which variables a function may still read, found by going backwards through its syntax tree.

Only the kinds of node that are named here are followed inside. Any other reads every name in it,
and overwrites none.
"""

import ast
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

Names = frozenset[str]
Function = ast.FunctionDef | ast.Lambda

_IN_ORDER = (
    *(ast.Call, ast.keyword, ast.BinOp, ast.UnaryOp),
    *(ast.Attribute, ast.Subscript, ast.Tuple, ast.List),
)
"""They evaluate all their parts, in the order of their fields."""


class _Jumps(NamedTuple):
    """What is live where a `break`, a `continue` and an exception or a `return` lead."""

    broken: Names = frozenset()
    continued: Names = frozenset()
    left: Names = frozenset()


@lru_cache(maxsize=256)
def live_after(function: Function) -> dict[ast.AST, Names]:
    """For each expression that is followed, the names that may be read once it has its value."""
    after: dict[ast.AST, Names] = {}

    def block(nodes: Iterable[ast.AST], live: Names, jumps: _Jumps) -> Names:
        for node in reversed(list(nodes)):
            after[node] = live = live | jumps.left
            live = before(node, live, jumps)
        return live | jumps.left

    def before(node: ast.AST, live: Names, jumps: _Jumps) -> Names:
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                return live - {name}
            case ast.Assign(value=value, targets=targets):
                return block([value, *targets], live, jumps)
            case ast.NamedExpr(target, value) | ast.AnnAssign(target, _, ast.expr() as value):
                return block([value, target], live, jumps)
            case ast.AugAssign(target=target, value=value):
                return block([value], live | free_names(target), jumps)
            case ast.BoolOp() | ast.Compare():  # any part may be the last that is evaluated
                rest = live
                for part in reversed(list(_parts(node))):
                    rest = block([part], rest | live, jumps)
                return rest
            case ast.IfExp(test, body, orelse):
                return block(
                    [test], block([body], live, jumps) | block([orelse], live, jumps), jumps
                )
            case ast.If(test, body, orelse):
                return block([test], block(body, live, jumps) | block(orelse, live, jumps), jumps)
            case ast.While() | ast.For():
                return before_loop(node, live, jumps)
            case ast.Try(body, handlers, orelse, finalbody):
                rest = free_names(*handlers, *orelse, *finalbody).union(live, *jumps)
                return block(body, rest, jumps._replace(left=rest))
            case ast.Break():
                return jumps.broken
            case ast.Continue():
                return jumps.continued
            case ast.Return() | ast.Raise():
                return block(_parts(node), jumps.left, jumps)
            case _ if isinstance(node, (ast.Expr, *_IN_ORDER)):
                return block(_parts(node), live, jumps)
            case ast.With() | ast.Match() | ast.TryStar():
                return free_names(node).union(live, *jumps)
        return live | free_names(node)

    def before_loop(loop: ast.While | ast.For, live: Names, jumps: _Jumps) -> Names:
        ended, head = block(loop.orelse, live, jumps), None
        again: Names = frozenset()
        while again != head:
            head = again
            body = block(loop.body, head, _Jumps(live, head, jumps.left))
            if isinstance(loop, ast.For):
                again = block([loop.target], body, jumps) | ended
            else:
                endless = isinstance(loop.test, ast.Constant) and loop.test.value
                again = block([loop.test], body if endless else body | ended, jumps)
        return block([loop.iter], again, jumps) if isinstance(loop, ast.For) else again

    block(function.body if isinstance(function.body, list) else [function.body], Names(), _Jumps())
    return after


def free_names(*nodes: ast.AST) -> Names:
    """All names in the nodes, but for the parameters and loop variables of scopes inside them."""
    names: set[str] = set()
    for node in nodes:
        inner = free_names(*ast.iter_child_nodes(node))
        match node:
            case ast.Name(id=name):
                inner = frozenset([name])
            case ast.Lambda(args=given) | ast.FunctionDef(args=given):
                own = {one.arg for one in (*given.posonlyargs, *given.args, *given.kwonlyargs)}
                inner = inner - own | free_names(given, *getattr(node, "decorator_list", ()))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                targets = (part for one in node.generators for part in ast.walk(one.target))
                stored = (
                    n for n in targets if isinstance(n, ast.Name) and type(n.ctx) is ast.Store
                )
                inner = inner - free_names(*stored) | free_names(node.generators[0].iter)
        names |= inner
    return frozenset(names)


def _parts(node: ast.AST) -> Iterable[ast.AST]:
    return (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr | ast.keyword))
