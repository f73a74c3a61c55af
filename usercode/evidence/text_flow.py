"""Following text through a program's syntax trees, to each set whose order is looked at.

Variables go by their function and their name, and attributes by their name alone, so a doubt may be
groundless.
"""

import ast
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from types import CodeType
from typing import Any, cast

from teachcert.usercode.evidence.uses import Definition
from teachcert.usercode.syntax import ancestors, parent, words_in

NUMBERS, NONE, TEXT, SETS, NESTED = range(5)
"""What a value may be or hold. Enums, and objects that are hashed by address, count as text.
`NESTED` has sets of text as its items. Those are only partly ordered, so sorting does not help."""

_SPEAKS_OF_TEXT = re.compile(
    r"(^|_|\d|to)(str|strings?|repr|format|bytes|char|json|csv|html|names?|dtypes?)($|_)"
)

_GIVE_TEXT = {
    *("str", "repr", "ascii", "chr", "format", "bin", "hex", "oct", "bytes", "tobytes", "dumps"),
    *("open", "input", "dir", "vars", "object", "datetime", "string", "name", "__name__"),
}
_GIVE_NUMBERS = {
    *("len", "int", "float", "bool", "Fraction", "range", "isinstance", "index", "flatnonzero"),
    *("zeros", "ones", "arange", "integers", "randint", "randrange", "random", "coin", "errors"),
}
_KEEP_ONLY_LABELS = {
    *("any", "all", "count", "argmax", "argmin", "argsort", "nonzero", "searchsorted", "mean"),
    *("sum", "abs", "round", "floor", "ceil", "exp", "log", "log2", "sqrt"),
}
"""They give numbers, unless the code has tables, whose labels go through all arithmetic."""
TABLES = "has tables"
_FILLED = "fills a set with text"
"""In place, and so perhaps under another name. Then any set that the code makes may be that one."""
_MAKE_SETS = {"set", "frozenset", "draws", "union", "symmetric_difference", "intersection"}
_MAY_NAME_SET = (
    *(ast.Attribute, ast.Subscript, ast.BinOp, ast.Compare),
    *(ast.FunctionDef, ast.ClassDef, ast.MatchClass),
)
_DROP_NONE = {"default_rng", "RandomState", "Random", "clip", "min", "max", "sorted"}
_STORE = {"add", "update", "append", "appendleft", "extend", "insert", "setdefault"}
_ONLY_READ = {
    *("set", "frozenset", "sorted", "min", "max", "tuple", "list", "str", "get", "split"),
    *("lower", "upper", "strip", "startswith", "endswith", "removeprefix"),
}
_BLIND = {
    *("set", "frozenset", "len", "bool", "any", "all", "isinstance", "print"),
    *("sorted", "min", "max"),
    *("union", "difference", "intersection", "symmetric_difference", "issubset", "issuperset"),
    *("isdisjoint", "add", "append", "replace", "Send", "Again", "Offer", "Accept", "Fail"),
}
"""Functions whose result does not depend on the order of what they are given, but for a `key`."""

Seeds = frozenset[tuple[str, int | CodeType | tuple[str, ...]]]
"""Names, each with the level of its value, the code of its function or the fields of its class."""


def set_of(items: int) -> int:
    return max(SETS, list_of(items)) if items else NUMBERS


def list_of(items: int) -> int:
    return NESTED if items == SETS else items


def level_of_constant(value: object) -> int:
    if value is None and sys.version_info < (3, 12):  # which hash it by its address
        return NONE
    return TEXT * isinstance(value, str | bytes | Enum)


class Flow:
    """The level of every name, raised until no statement raises any."""

    def __init__(
        self, trees: dict[CodeType, list[Definition]], roots: dict[Any, str], seeds: Seeds
    ) -> None:
        self.levels: dict[Any, int] = defaultdict(int, dict.fromkeys(_GIVE_TEXT, TEXT))
        self.nodes = {node: file for root, file in roots.items() for node in ast.walk(root)}
        self._hands_set_on = any(map(_hands_set_on, self.nodes))
        self._functions: dict[str, list[Definition]] = defaultdict(list)
        self._fields: dict[str, tuple[str, ...]] = {}
        for name, seed in seeds:
            if isinstance(seed, CodeType):
                self._functions[name] += trees.get(seed, [])
            elif isinstance(seed, tuple):
                self._fields[name] = seed
            else:
                self._raise(name, seed)
        for node in self.nodes:
            if isinstance(node, ast.FunctionDef):
                self._functions[node.name].append(node)
        for node in self.nodes:
            if isinstance(node, ast.alias) and node.asname:
                self._functions[node.asname] += self._functions.get(node.name, [])
        before = None
        while before != (before := dict(self.levels)):
            for node in self.nodes:
                self._follow(node)

    def level(self, node: Any) -> int:
        match node:
            case ast.Constant(value):
                return level_of_constant(value)
            case ast.JoinedStr():
                return TEXT
            case ast.Name("self") if not isinstance(parent(node), ast.Attribute):
                return min(
                    TEXT, max(self.levels.get(one, 0) for one in ("self", *self._fields["self"]))
                )
            case ast.Name(name):  # unless it is assigned, it may be a keyword or a global
                assigned, examples = _variables(_key(node)[0])
                keys = [] if name in assigned or name == "self" else [name, (None, name)]
                level = max(self.levels.get(key, NUMBERS) for key in (_key(node), *keys))
                return NUMBERS if name in examples else level
            case ast.Attribute() | ast.Subscript():
                own = self.levels.get(_key(node), whole := min(SETS, self.level(node.value)))
                if self.levels[TABLES]:  # a column may share its name with anything
                    own = max(own, whole)
                return max(own, self.levels.get((None, _key(node)), NUMBERS))  # a module's
            case ast.UnaryOp(ast.Not()):
                return NUMBERS
            case ast.Compare() | ast.BinOp(op=ast.Div() | ast.Pow()):
                return min(TEXT * self.levels[TABLES], self._most(ast.iter_child_nodes(node)))
            case ast.IfExp(_, one, other):
                return self._most([one, other])
            case ast.Set(items):  # a function is hashed by its address
                has_code = any(self._functions.get(getattr(one, "id", "")) for one in items)
                return set_of(self._most(items) or has_code or self.levels[_FILLED])
            case ast.SetComp(item):
                return set_of(self.level(item) or self.levels[_FILLED])
            case ast.List(items) | ast.Tuple(items):
                return list_of(self._most(items))
            case ast.ListComp(item) | ast.GeneratorExp(item):
                return list_of(self.level(item))
            case ast.Lambda(_, item):
                return self.level(item)
            case ast.DictComp(key, value):
                return self._most([key, value])
            case ast.BinOp() if {_callee(node.left), _callee(node.right)} & {"keys", "items"}:
                return SETS * bool(self._most([node.left, node.right]))
            case ast.BinOp(left, ast.Sub()) | ast.Call(ast.Attribute(left, "difference")):
                return self.level(left)
            case ast.Call(ast.Attribute(_, "get"), [ast.Constant(key), *rest]) if (
                key in self.levels and not self.levels[TABLES]
            ):
                return max(self.levels[key], self._most(rest))
            case ast.Call(ast.Attribute(array, "astype"), [ast.Constant(str(kind))]) if (
                kind.startswith(("int", "uint", "float", "bool"))
            ):
                return self.level(array)
            case ast.Call():
                return self._result(node)
        return self._most(ast.iter_child_nodes(node))

    def _result(self, call: ast.Call) -> int:
        name = _callee(call)
        if self._is_users(call):
            return self.levels.get(name, NUMBERS)
        keywords = call.keywords if name == "dict" or name in self._fields else []
        may_keep = self.levels[TABLES] or (name == "sum" and call.args[1:])  # that joins lists
        if name in _GIVE_NUMBERS or (name in _KEEP_ONLY_LABELS and not may_keep):
            return NUMBERS
        level = self._most([call.func, *call.args, *keywords])
        if isinstance(call.func, ast.Attribute):  # a method's name says nothing of its result
            level = max(level, min(TEXT, self.level(call.func.value)))
        if level == NONE and name in _DROP_NONE:
            return NUMBERS
        level = max(level, TEXT * any(map(_SPEAKS_OF_TEXT.search, words_in(call.func))))
        handed = {getattr(one, "id", "") for one in call.args}
        if "set" in (name, *handed):
            level = level or self.levels[_FILLED]
        if _MAKE_SETS & handed:  # as in `map`
            return (NESTED if name == "map" else SETS) * bool(level)
        level = list_of(level) if name in ("values", "items") else level
        if name in _MAKE_SETS or (name in ("keys", "items") and self._is_kept(call)):
            return level and max(level, SETS)
        if level and name not in _BLIND and self._may_make_sets(call.func):
            return SETS
        level = max(level, TEXT * (name == "dict" and bool(keywords)))
        return min(level, TEXT) if name in ("sorted", "min", "max", "join") else level

    def _is_users(self, call: ast.Call) -> bool:
        """A library's method may share its name with a function of the user's."""
        found = self._functions.get(_callee(call), [])
        if found and isinstance(call.func, ast.Attribute) and self.level(call.func.value):
            return any(isinstance(parent(one), ast.ClassDef) for one in found)
        return bool(found)

    def _may_make_sets(self, function: ast.expr) -> bool:
        named = any(self.levels.get(f"{name}()") for name in words_in(function))
        return self._hands_set_on or named

    def _is_kept(self, view: ast.Call) -> bool:
        """A dict's view is a set to the operators that it may meet later."""
        name = _callee(around := parent(view))
        is_used_up = isinstance(around, ast.For | ast.comprehension | ast.Compare | ast.Starred)
        return bool(self._functions.get(name)) if name else not is_used_up

    def shows_order(self, node: ast.expr) -> bool:
        """Whether it may be a set with text, and stands where the order can matter."""
        name, around = getattr(node, "id", ""), parent(node)
        is_hashed = _callee(around) == "hash" and (name == "self" or self.level(node))
        if is_hashed or (name == "hash" and isinstance(around, ast.keyword)):
            return not any(getattr(one, "name", "") == "__hash__" for one in ancestors(node))
        return self.level(node) >= SETS and not self._is_blind(node)

    def _is_blind(self, node: Any) -> bool:
        match around := parent(node):
            case ast.Call(ast.Attribute(ast.Name("learner"), "send")):
                return True
            case ast.Call(function, _, keywords) if node is not function:
                name = _callee(around)
                is_ours = self._is_users(around) or bool(self._fields.get(name))
                if name == "join" and any(isinstance(one, ast.Raise) for one in ancestors(node)):
                    return True  # the words of an error
                if name in ("sorted", "min", "max") and self.level(node) == NESTED:
                    return False
                return is_ours or (name in _BLIND and all(one.arg != "key" for one in keywords))
            case ast.comprehension(iter=items) if node is items:
                whole: Any = parent(around)
                if any(map(self._may_act, ast.walk(whole.elt if hasattr(whole, "elt") else whole))):
                    return False
                is_used = isinstance(parent(whole), ast.Call)
                return isinstance(whole, ast.SetComp) or (
                    is_used and _callee(parent(whole)) in _BLIND - _STORE and self._is_blind(whole)
                )
            case ast.Assign(targets):
                is_row = _is_row(node) or self.levels.get((_callee(node), None)) == NUMBERS
                is_slice = isinstance(getattr(targets[0], "slice", None), ast.Slice)
                return is_row or not (is_slice or isinstance(targets[0], ast.Tuple | ast.List))
            case ast.AugAssign(op=ast.Add()):
                return False
            case ast.Return():  # nothing calls a special method by its name
                return not any(getattr(one, "name", "")[:2] == "__" for one in ancestors(node))
            case ast.keyword():  # a function of a library may go through it
                name = _callee(parent(around))
                return name in (*_BLIND, "dict", "field", *self._fields) or bool(
                    self._functions.get(name)
                )
            case ast.Attribute(attr=name):
                return name not in ("pop", "__iter__", "explode")
            case ast.For(_, items):
                return node is not items
        return not isinstance(around, ast.Starred | ast.YieldFrom)

    def _may_act(self, node: ast.AST) -> bool:
        """Whether it may send or change something, so that the order of a loop shows."""
        is_known = (name := _callee(node)) in {*_GIVE_NUMBERS, *_KEEP_ONLY_LABELS, *_ONLY_READ}
        acts = isinstance(node, ast.Call) and not (is_known and not self._functions.get(name))
        return acts or isinstance(node, ast.NamedExpr)

    def _follow(self, node: Any) -> None:
        match node:
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr() if node.value:
                for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[union-attr]
                    self._assign(target, node.value)
                if isinstance(node, ast.AugAssign) and self.level(node.value) >= SETS:
                    self._raise(_FILLED, TEXT)
            case ast.For(target, items) | ast.comprehension(target, items):
                counted = _callee(items) == "enumerate" and isinstance(target, ast.Tuple)
                self._bind(target.elts[-1] if counted else target, min(self.level(items), TEXT))  # type: ignore[attr-defined]
            case ast.Return(value) | ast.Yield(value) | ast.YieldFrom(value) | ast.Lambda(_, value):
                own = next(one for one in [node, *ancestors(node)] if isinstance(one, Definition))
                for name in [name for name, some in self._functions.items() if own in some]:
                    self._raise(name, level := self.level(value) if value else NUMBERS)
                    is_row = _is_row(value) and not isinstance(node, ast.Yield)
                    parts = map(self.level, getattr(value, "elts", ()))
                    for place, part in enumerate(parts) if is_row else [(None, level)]:
                        self._raise((name, place), part)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant):
                        self._raise(key.value, self.level(value))
            case ast.alias(name, other):
                self._raise((None, other or name), self.levels[None, name])
                if "networkx" in f"{getattr(parent(node), 'module', '')} {name}":
                    self._raise(f"{other or name}()", SETS)
            case ast.keyword(str(name), value):
                self._raise(name, self.level(value))
            case ast.Call():
                self._pass_arguments(node)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        parts, name = getattr(target, "elts", ()), _callee(value)
        if _is_row(target) and _is_row(value):
            for pair in zip(parts, getattr(value, "elts", ()), strict=False):
                self._assign(*pair)
        elif _is_row(target) and self._functions.get(name):
            for place, part in enumerate(parts):
                self._bind(part, max(self.levels[name, place], self.levels[name, None]))
        else:
            self._bind(target, self.level(value))
            if isinstance(value, ast.Name):  # two names for one object
                self._bind(value, self.level(target))

    def _pass_arguments(self, call: ast.Call) -> None:
        name, level = _callee(call), self._most(call.args)
        if (name in _STORE or name.startswith("add_")) and isinstance(call.func, ast.Attribute):
            to_a_set = name == "add" or (
                name == "update"
                and not all(isinstance(one, ast.Dict | ast.DictComp) for one in call.args)
            )
            self._raise(_FILLED, TEXT * bool(level and to_a_set))
            level = list_of(level) if name in ("add", "append") else level
            self._bind(call.func.value, max(level, SETS * bool(level and to_a_set)))
        elif name in ("heappush", "insort", "setattr", "__setattr__") and call.args:
            self._bind(call.args[0], self.level(call.args[-1]))
        for field, argument in zip(self._fields.get(name, ()), call.args, strict=False):
            self._raise(field, self.level(argument))
        for function in self._functions.get(name, ()):
            own = [one for one in function.args.args if one.arg not in ("self", "cls")]
            for rest in filter(None, (function.args.vararg, function.args.kwarg)):
                self._raise(_key(rest), list_of(self._most([*call.args, *call.keywords])))
            for parameter, argument in zip(own, call.args, strict=False):
                self._raise(_key(parameter), self.level(argument))
                if isinstance(argument, ast.Name | ast.Attribute):  # it may be changed in place
                    self._bind(argument, self.levels[_key(parameter)])
        for given in [*call.args, *(keyword.value for keyword in call.keywords)]:  # as in `map`
            named = self._functions.get(given.id, []) if isinstance(given, ast.Name) else []
            for function in [given] if isinstance(given, ast.Lambda) else named:
                for parameter in function.args.args:
                    self._raise(_key(parameter), min(level, TEXT))

    def _bind(self, target: Any, level: int) -> None:
        if isinstance(target, ast.Subscript):
            self._bind(target.value, max(level, self.level(target.slice)))
        if key := _key(target):
            self._raise(key, level)
        elif not isinstance(target, ast.Subscript | ast.Call):
            for part in ast.iter_child_nodes(target):
                self._bind(part, level)

    def _raise(self, key: Any, level: int) -> None:
        self.levels[key] = max(self.levels[key], level)

    def _most(self, nodes: Iterable[Any]) -> int:
        return max(map(self.level, nodes), default=NUMBERS)


def _key(node: Any) -> Any:
    """A variable's has its outermost function. `x.name` and `x["name"]` share the bare name."""
    match node:
        case ast.Name(name) | ast.arg(name):
            return [None, *(one for one in ancestors(node) if isinstance(one, Definition))][
                -1
            ], name
        case ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))):
            return name
    return None


@lru_cache(maxsize=1024)
def _variables(function: Definition | None) -> tuple[set[str], set[str]]:
    """Those that it assigns, and those that it assigns once and sends: they hold examples."""
    nodes = list(ast.walk(function)) if function else []
    stored = Counter(n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
    own = stored.keys() - {one.arg for one in nodes if isinstance(one, ast.arg)}
    sent = [one for n in nodes if _callee(n) == "Send" for one in cast(ast.Call, n).args[:1]]
    return own, {name for one in sent if stored[name := getattr(one, "id", "")] == 1} & own


def _hands_set_on(node: Any) -> bool:
    """As `make = set` does. Then any call may make a set."""
    if getattr(node, "id", "") not in ("set", "frozenset"):
        return False
    around = next(one for one in ancestors(node) if not isinstance(one, ast.Tuple | ast.keyword))
    is_known = _callee(around) in ("map", "reduce", "defaultdict", "field", "isinstance")
    is_plain = node in (getattr(around, "func", None), getattr(around, "annotation", None))
    return not (is_known or is_plain or isinstance(around, _MAY_NAME_SET))


def _is_row(node: object) -> bool:
    return isinstance(node, ast.Tuple) and ast.Starred not in map(type, node.elts)


def _callee(node: object) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")
