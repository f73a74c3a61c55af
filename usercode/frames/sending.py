"""Evidence that a set of draws is only tested for emptiness and sent whole.

The empty set needs none. For any other, the statements after the draw are followed to the call of
`learner.send`, and each must be on the closed list here.
"""

import ast
import operator
from collections.abc import Collection
from typing import Any

import numpy as np

from teachcert.reference.procedures.teacher import Learner
from teachcert.usercode.evidence.plain import NotPlain
from teachcert.usercode.frames.liveness import live_after
from teachcert.usercode.frames.places import dotted
from teachcert.usercode.frames.stack import Frame
from teachcert.usercode.syntax import parent, scope_of

_RELATIONS = {
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Eq: operator.eq},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge, ast.NotEq: operator.ne},
}
_TESTS_OF_A_SIZE = {
    **dict.fromkeys([(ast.Gt, 0), (ast.NotEq, 0), (ast.GtE, 1)], True),
    **dict.fromkeys([(ast.LtE, 0), (ast.Eq, 0), (ast.Lt, 1)], False),
}
"""Their answers for every size but 0."""
_COLLECTING = np.unique, set, frozenset, sorted, list, tuple


def is_only_sent(frame: Frame, items: Collection[int]) -> bool:
    """For the call that `frame` is making, which gives some of the `items`."""
    try:
        return _Flow(frame, items).ends_in_send()
    except NotPlain:
        return False


class _Flow:
    def __init__(self, frame: Frame, items: Collection[int]) -> None:
        self._frame, self._items = frame, items
        self._holders: dict[str, Any] = {}
        """The variables that hold the set, each with the function that made its value."""

    def ends_in_send(self) -> bool:
        frame, code = self._frame, self._frame.frame.f_code
        private = set(code.co_varnames).difference(code.co_cellvars)
        statement: Any = frame.place.call
        while not isinstance(statement, ast.stmt):
            statement = parent(statement)
        if not self._holds(getattr(statement, "value", None)) and not self._sends(statement):
            return False
        while not self._sends(statement):
            match statement:
                case ast.Assign([ast.Name(id=name)], value) if name in private:
                    if not (maker := self._holds(value)):
                        return False
                    self._holders[name] = maker
                case ast.If(test, body, orelse) if (truth := self._truth(test)) is not None:
                    if taken := body if truth else orelse:
                        statement = taken[0]
                        continue
                case _:
                    return False
            statement = _next(statement)
        function: Any = scope_of(statement)
        return live_after(function)[statement.value].isdisjoint(self._holders)

    def _sends(self, statement: ast.AST | None) -> bool:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(learner, "send"), [sent], [])):
                return isinstance(self._meaning(learner), Learner) and bool(self._holds(sent))
        return False

    def _holds(self, node: ast.AST | None) -> Any:
        """What made the value, if that has just the items of the set."""
        match node:
            case ast.Call() if node is self._frame.place.call:
                return np.unique
            case ast.Name(id=name):
                return self._holders.get(name)
            case ast.Call(ast.Attribute(array, "tolist"), [], []):
                return self._holds(array) is np.unique and list
            case ast.Call(function, [given], []) if self._holds(given):
                return next((f for f in _COLLECTING if f is self._meaning(function)), None)
            case ast.Subscript(ast.Name(name), ast.Compare(ast.Name(same), [relation], [bound])):
                test, limit = _RELATIONS.get(type(relation)), _integer(bound)
                if name == same and test and self._holders.get(name) is np.unique:
                    return all(test(item, limit) for item in self._items) and np.unique
            case ast.BinOp(whole, ast.Sub(), ast.Set(dropped)) if self._holds(whole) is set:
                return not any(_integer(one) in self._items for one in dropped) and set
        return None

    def _truth(self, test: ast.expr) -> bool | None:
        """For a set that is not empty, if that is all that the test asks."""
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return None if (truth := self._truth(inner)) is None else not truth
            case ast.Compare(size, [relation], [bound]) if self._is_size(size):
                return _TESTS_OF_A_SIZE.get((type(relation), _integer(bound)))
        is_container = (maker := self._holds(test)) and maker is not np.unique
        return True if is_container or self._is_size(test) else None

    def _is_size(self, node: ast.expr) -> bool:
        match node:
            case ast.Attribute(array, "size"):
                return self._holds(array) is np.unique
            case ast.Call(function, [given], []):
                return self._meaning(function) is len and bool(self._holds(given))
        return False

    def _meaning(self, node: ast.expr) -> Any:
        name = dotted(node)
        return self._frame.meaning(name) if name and name[0] not in self._holders else None


def _next(statement: Any) -> ast.AST | None:
    """The statement that follows, unless a loop or a function ends there."""
    outer = parent(statement)
    for block in (getattr(outer, part, ()) for part in ("body", "orelse")):
        if statement in block[:-1]:
            return block[block.index(statement) + 1]  # type: ignore[no-any-return]
    return _next(outer) if isinstance(outer, ast.If) else None


def _integer(node: ast.expr) -> int:
    match node:
        case ast.Constant(int() as value):
            return value
        case ast.UnaryOp(ast.USub(), inner):
            return -_integer(inner)
    raise NotPlain("no integer")
