"""Evidence that a set of draws is only tested for emptiness and sent whole.

Each use must be on the closed list here. That the set is not kept for a later round needs no
evidence: it would be part of the state, so two sets would never lead to the same one.
"""

import ast
from functools import lru_cache
from types import FrameType
from typing import Any

import numpy as np

from teachcert.usercode.draws.callers import value_of
from teachcert.usercode.draws.equipment import SampleLearner
from teachcert.usercode.syntax import parent, scope_of

_EMPTINESS = {(ast.Eq, 0), (ast.NotEq, 0), (ast.Gt, 0), (ast.LtE, 0), (ast.GtE, 1), (ast.Lt, 1)}


def is_only_sent(node: ast.AST, frame: FrameType) -> bool:
    """Of the set that `node` will make of a sample, in that frame."""
    call: Any = node.left if isinstance(node, ast.BinOp) else node
    return _gives(node, value_of(frame, call.func), frame, frozenset())


def _gives(node: ast.AST, maker: object, frame: FrameType, names: frozenset[str]) -> bool:
    """Follow the value of `node`, which `maker` has made. It has been in the variables `names`."""
    if maker is SampleLearner.send:
        return True
    user: Any = parent(node)
    match user:
        case ast.Assign([ast.Name(name)]) | ast.NamedExpr(ast.Name(name)) if name not in names:
            code, function, names = frame.f_code, scope_of(node), names | {name}
            is_private = name in code.co_varnames and name not in code.co_cellvars
            if not (is_private and isinstance(function, ast.FunctionDef)):
                return False
            reads = [*_reads(function, name), *[user] * isinstance(user, ast.NamedExpr)]
            return all(_gives(read, maker, frame, names) for read in reads)
        case ast.If() | ast.While() | ast.UnaryOp(ast.Not()):
            return maker is not np.unique  # an array's truth is that of its item
        case ast.Compare(_, [relation], [ast.Constant(bound)]):
            return maker is len and (type(relation), bound) in _EMPTINESS
        case ast.Attribute(attr="size") if maker is np.unique:
            return _gives(user, len, frame, names)
        case ast.Attribute(attr="tolist") if maker is np.unique:
            call = parent(user)
            return (
                isinstance(call, ast.Call)
                and call.func is user
                and _gives(call, list, frame, names)
            )
        case ast.Call(callee, [_], []) if maker is not len and _is_fixed(callee):
            known = SampleLearner.send, len, sorted, list, tuple, set, frozenset
            found = value_of(frame, callee)
            return any(found is one for one in known) and _gives(user, found, frame, names)
    return False


@lru_cache(maxsize=256)
def _reads(function: ast.AST, name: str) -> list[ast.AST]:
    """All but plain assignments."""
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
    stores = ast.Assign, ast.NamedExpr
    return [n for n in names if not (type(n.ctx) is ast.Store and isinstance(parent(n), stores))]


@lru_cache(maxsize=256)
def _is_fixed(function: ast.expr) -> bool:
    """Whether no name in it is assigned to in the code around it."""
    around: Any = scope_of(function)
    names = [node for node in ast.walk(around) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    return stored.isdisjoint(node.id for node in ast.walk(function) if isinstance(node, ast.Name))
