"""Evidence that a teacher cannot tell which examples it drew: it only sends them, or sees that
there are none.

The value of the call is followed through the syntax tree of each running frame, up to the reply.
Every use must be on the closed list below. So no stand-in is needed: the teacher gets a real set.
"""

import ast
import dataclasses
from collections.abc import Iterable
from types import FrameType, ModuleType
from typing import Any

from teachcert.reference import Accept, Again, Fail, Send
from teachcert.usercode.syntax import READ_VARIABLES, ancestors, parent, running, scope_of, words_in

Kind = Any
"""How a value holds the draw: ITEM, SET, REPLY, or a place and a kind, for a tuple's entry."""
ITEM, SET, REPLY = "item", "set", "reply"

_ASKERS = "teachcert.usercode.states", "teachcert.reference.replies", "teachcert.reference.errors"
_COMPREHENSIONS = ast.GeneratorExp, ast.SetComp, ast.ListComp
_REPEATS = ast.For, ast.While, ast.DictComp, *_COMPREHENSIONS


class _Seen(Exception):
    """A use that is not on the list."""


class Sites:
    """The findings for one teacher, whose globals are known not to change."""

    def __init__(self) -> None:
        self._known: dict[Any, bool] = {}

    def only_sent(self, frame: FrameType, method: str) -> bool:
        """Of what the call of `chance.draws` or `chance.pick` in this frame will give."""
        node = running(frame)
        return _calls(node, method) and self._flows(frame, node, ITEM if method == "pick" else SET)

    def tossed_for(self, frame: FrameType, method: str) -> str | None:
        """The name e in `frozenset(e for … if chance.coin(…))`, if that set is only sent."""
        call: Any = running(frame)
        clause = parent(call) if _calls(call, method) else None
        if not isinstance(clause, ast.comprehension) or clause.ifs[-1:] != [call]:
            return None
        node: Any = parent(clause)
        if not isinstance(node, _COMPREHENSIONS) or not isinstance(node.elt, ast.Name):
            return None
        name, outer = node.elt.id, frame
        if frame.f_code.co_name.startswith("<") and frame.f_back:  # not inlined, as 3.12 may
            outer = frame.f_back
            if running(outer) is not (parent(node) if type(node) is ast.GeneratorExp else node):
                return None
        is_repeated = any(isinstance(one, _REPEATS) for one in ancestors(node))
        if clause is not node.generators[-1] or (outer is frame and is_repeated):
            return None
        if isinstance(node, ast.GeneratorExp):  # it must be used up at once
            node = parent(node)
            if not isinstance(node, ast.Call) or _meaning(node.func, outer) not in (frozenset, set):
                return None
        return name if self._flows(outer, node, SET) else None

    def _flows(self, frame: FrameType, node: Any, kind: Kind) -> bool:
        frames = [frame]
        while frames[-1].f_code.co_qualname != "States._reply":
            if frames[-1].f_back is None:
                return False
            frames.append(frames[-1].f_back)
        while frames[-1].f_globals.get("__name__") in _ASKERS:
            frames.pop()
        key = kind, *[(one.f_code, id(one.f_globals), one.f_lasti) for one in frames]
        if key not in self._known:
            self._known[key] = _reaches_only_the_reply(frames, node, kind)
        return self._known[key]


def _reaches_only_the_reply(frames: list[FrameType], node: Any, kind: Kind) -> bool:
    kinds = {kind}
    try:
        for frame, callee in zip(frames, [None, *frames], strict=False):
            if callee and not _calls(node := running(frame), callee.f_code.co_name):
                return False
            if not isinstance(function := scope_of(node), ast.FunctionDef):
                return False
            kinds = _Flow(frame, function).returned(node, kinds)
    except _Seen:
        return False
    return kinds <= {REPLY}


class _Flow:
    def __init__(self, frame: FrameType, function: ast.FunctionDef) -> None:
        self._frame, self._function = frame, function
        self._names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        self._followed: set[tuple[str, Kind]] = set()
        self._returned: set[Kind] = set()

    def returned(self, node: ast.AST, kinds: Iterable[Kind]) -> set[Kind]:
        """How the function's result may hold the draw, if `node` holds it in these ways."""
        if READ_VARIABLES & words_in(self._function):
            raise _Seen
        for kind in kinds:
            self._use(node, kind)
        return self._returned

    def _use(self, node: ast.AST, kind: Kind) -> None:
        user: Any = parent(node)
        match user:
            case ast.Return():
                self._returned.add(kind)
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                self._store(target, kind)
            case ast.NamedExpr(target=target):
                self._store(target, kind)
                self._use(user, kind)
            case ast.If() | ast.While() | ast.IfExp() if node is user.test and kind == SET:
                pass
            case ast.UnaryOp(op=ast.Not()) if kind == SET:
                pass
            case ast.IfExp() if node is not user.test:
                self._use(user, kind)
            case ast.BoolOp() if kind == SET:
                self._use(user, kind)
            case ast.Set(elts=[_]) | ast.List(elts=[_]) | ast.Tuple(elts=[_]) if kind == ITEM:
                self._use(user, SET)
            case ast.Tuple(elts=parts) if not any(isinstance(p, ast.Starred) for p in parts):
                self._use(user, (parts.index(node), kind))  # type: ignore[arg-type]
            case ast.Attribute(attr="then" | "figures", ctx=ast.Load()) if kind == REPLY:
                pass
            case ast.Attribute(attr="examples", ctx=ast.Load()) if kind == REPLY:
                self._use(user, SET)
            case ast.Match(cases=cases) if kind == REPLY:
                for case in cases:
                    self._match(case.pattern)
            case ast.keyword(arg="examples") if kind == SET and self._called(parent(user)) is Send:
                self._use(parent(user), REPLY)  # type: ignore[arg-type]
            case ast.Call(args=[first, *_]) if first is node:
                self._call(user, kind)
            case _:
                raise _Seen

    def _call(self, call: ast.Call, kind: Kind) -> None:
        function = self._called(call)
        if (function, kind) in ((Send, SET), (dataclasses.replace, REPLY)):
            self._use(call, REPLY)
        elif kind == SET and function in (frozenset, set):
            self._use(call, SET)
        elif (function, kind) == (len, SET):
            match parent(call):
                case ast.Compare(ops=[_], comparators=[ast.Constant(value=0)]):
                    pass
                case ast.UnaryOp(op=ast.Not()) | ast.If():
                    pass
                case _:
                    raise _Seen
        elif (function, kind) not in ((bool, SET), (isinstance, REPLY)):
            raise _Seen

    def _match(self, pattern: ast.pattern) -> None:
        match pattern:
            case ast.MatchAs(pattern=None, name=None):
                pass
            case ast.MatchClass(cls=name) if _meaning(name, self._frame) in (Accept, Fail, Again):
                pass
            case ast.MatchClass(
                cls=name, patterns=[ast.MatchAs(None, str(sent)), *_], kwd_attrs=[]
            ):
                if _meaning(name, self._frame) is not Send:
                    raise _Seen
                self._store(ast.Name(sent), SET)
            case _:
                raise _Seen

    def _store(self, target: ast.expr, kind: Kind) -> None:
        match target, kind:
            case ast.Tuple(elts=parts), (place, inner) if place < len(parts):
                if any(isinstance(part, ast.Starred) for part in parts):
                    raise _Seen
                self._store(parts[place], inner)
            case ast.Name(id=name), _ if (name, kind) not in self._followed:
                code = self._frame.f_code
                if name not in code.co_varnames or name in code.co_cellvars:
                    raise _Seen
                self._followed.add((name, kind))
                for node in self._names:
                    is_read = type(node.ctx) is ast.Load or type(parent(node)) is ast.AugAssign
                    if node.id == name and is_read:
                        self._use(node, kind)
            case ast.Name(), _:
                pass
            case _:
                raise _Seen

    def _called(self, call: Any) -> Any:
        return _meaning(call.func, self._frame) if isinstance(call, ast.Call) else None


def _meaning(node: ast.expr, frame: FrameType) -> Any:
    """Of a global's name, or of a name in a module. None if it is anything but plain code."""
    code, found = frame.f_code, None
    own = *code.co_varnames, *code.co_cellvars, *code.co_freevars
    if isinstance(node, ast.Attribute):
        module = _meaning(node.value, frame)
        found = getattr(module, node.attr, None) if type(module) is ModuleType else None
    elif isinstance(node, ast.Name) and node.id not in own:
        found = frame.f_globals.get(node.id, frame.f_builtins.get(node.id))
    return found if type(found) in (type, ModuleType, type(len), type(_calls)) else None


def _calls(node: ast.AST | None, name: str) -> bool:
    """Whether it calls a function of that name, and so no code in C stands between the two."""
    match node:
        case ast.Call(func=ast.Attribute(attr=called) | ast.Name(id=called)):
            return called == name
    return False
