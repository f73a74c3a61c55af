"""Showing that code does not turn on the hash seed, which orders each set that holds text.

Text is followed through the syntax trees, from the constants and the data that the code can reach.
Wherever it may get into a set, the order of that set must not be looked at. Variables go by their
function and their name, and attributes by their name alone, so a doubt may be groundless.
"""

import ast
import dis
import re
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import fields
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np

from teachcert.usercode.evidence.makers import by_file, makers_of
from teachcert.usercode.evidence.memory import Memory
from teachcert.usercode.evidence.origins import is_library_class, is_library_module, is_library_name
from teachcert.usercode.evidence.plain import attributes, is_frozen_dataclass, slots_of
from teachcert.usercode.evidence.uses import Definition, definitions_of, nested, operands, uses_of
from teachcert.usercode.syntax import ancestors, parent, statement_of, tree_of

NUMBERS, NONE, TEXT, SETS, NESTED = range(5)
"""What a value may be or hold. Enums, and objects that are hashed by address, count as text.
`NESTED` has sets of text as its items. Those are only partly ordered, so sorting does not help."""

_NUMERIC_LIBRARIES = {
    *("builtins", "math", "cmath", "fractions", "decimal", "numbers", "statistics", "random"),
    *("itertools", "functools", "operator", "collections", "heapq", "bisect", "copy", "typing"),
    *("dataclasses", "numpy", "scipy", "pandas", "sklearn", "networkx", "gmpy2", "teachcert"),
}
"""From numbers they make only numbers, but for the functions whose names speak of text."""
_SPEAKS_OF_TEXT = re.compile(
    r"(^|_|\d|to)(str|strings?|repr|format|bytes|char|json|csv|html|names?|dtypes?)($|_)"
)

_GIVE_TEXT = {
    *("str", "repr", "ascii", "chr", "format", "bin", "hex", "oct", "bytes", "tobytes", "dumps"),
    *("open", "input", "dir", "vars", "object", "datetime", "string", "name", "__name__"),
}
_GIVE_NUMBERS = {
    *("len", "int", "float", "bool", "Fraction", "range", "any", "all", "isinstance", "count"),
    *("index", "argmax", "argmin", "argsort", "flatnonzero", "coin", "errors"),
    *("sum", "abs", "round", "floor", "ceil", "exp", "log", "log2", "sqrt", "mean", "nonzero"),
    *("zeros", "ones", "arange", "integers", "randint", "randrange", "random", "searchsorted"),
}
_MAKE_SETS = {"set", "frozenset", "draws", "union", "symmetric_difference", "intersection"}
_MAY_NAME_SET = (
    *(ast.Attribute, ast.Subscript, ast.BinOp, ast.Compare),
    *(ast.FunctionDef, ast.ClassDef, ast.MatchClass),
)
_DROP_NONE = {"default_rng", "RandomState", "Random", "clip", "min", "max", "sorted"}
_STORE = {"add", "update", "append", "appendleft", "extend", "insert", "setdefault"}
_BLIND = {
    *("set", "frozenset", "len", "bool", "any", "all", "isinstance", "print"),
    *("sorted", "min", "max"),
    *("union", "difference", "intersection", "symmetric_difference", "issubset", "issuperset"),
    *("isdisjoint", "add", "append", "replace", "Send", "Again", "Offer", "Accept", "Fail"),
}
"""Functions whose result does not depend on the order of what they are given, but for a `key`."""

Seeds = frozenset[tuple[str, int | CodeType | tuple[str, ...]]]
"""Names, each with the level of its value, the code of its function or the fields of its class."""


def seed_dependence(memories: list[Memory]) -> str | None:
    """The place where the hash seed may matter."""
    codes, seeds, held = set[CodeType](), set[Any](), set[str]()
    for memory in memories:
        codes.update(function.__code__ for function in memory.functions)
        for kind in memory.objects.values():
            if issubclass(type(kind), type) and not is_library_class(kind):
                held.update(getattr(kind, "__match_args__", ()))
                seeds.add(("self", TEXT * (kind.__hash__ is object.__hash__)))
        for name, value in memory.named():
            seeds.add((name, _level_of(value, set())))
            if _makes_sets(value):
                seeds.add((f"{name}()", SETS))
            if type(value) is FunctionType:
                seeds.add((name, value.__code__))
            elif isinstance(value, type):
                seeds.add((name, tuple(getattr(value, "__match_args__", ()))))
                seeds.add((name, getattr(cast(Any, value).__init__, "__code__", NUMBERS)))
    seeds.add(("self", tuple(sorted(held))))
    words = {word for code in codes for word in uses_of(code).words}
    homes = by_file(one for memory in memories for one in memory.namespaces)
    for function in (one for memory in memories for one in memory.functions):
        if statement_of(function.__code__):  # a notebook's cell is no module's file
            homes[function.__code__.co_filename] = function.__globals__
    makers = makers_of(words, homes)
    files = frozenset((code, code.co_filename) for code in codes)
    return _first_doubt(files, frozenset(makers.items()), frozenset(seeds))


def _makes_sets(value: Any) -> bool:
    """Any part of NetworkX may give sets of nodes, or go through one."""
    home = value.__name__ if type(value) is ModuleType else ""
    home = getattr(value, "__module__", "") if callable(value) else home
    is_kind = isinstance(value, type) and issubclass(value, set | frozenset)
    return is_kind or str(home).startswith("networkx")


def _level_of(value: Any, seen: set[int]) -> int:
    kind = type(value)
    if value is None:
        return _level_of_constant(value)
    if is_library_module(value) or (callable(value) and is_library_name(value)):
        home = value.__name__ if kind is ModuleType else value.__module__
        if home.partition(".")[0].lstrip("_") not in _NUMERIC_LIBRARIES:
            return TEXT
    if id(value) in seen or issubclass(kind, (Number, np.generic, range, ModuleType)):
        return TEXT if issubclass(kind, str | bytes) else NUMBERS
    if kind.__module__.startswith("teachcert."):  # what it holds has names of its own
        return NUMBERS
    seen.add(id(value))
    if issubclass(kind, np.ndarray):
        return TEXT * (value.dtype.kind in "OSUT")
    if issubclass(kind, type):
        if is_library_class(value):
            return TEXT * (
                value in (str, bytes, object) or value.__module__ in ("datetime", "pathlib")
            )
        by_parts = is_frozen_dataclass(value) or issubclass(value, tuple | set | frozenset)
        defaults = [one.default for one in fields(value)] if is_frozen_dataclass(value) else []
        by_parts &= not any(map(_level_of_constant, defaults))
        return TEXT * (not by_parts or cast(Any, value).__hash__ is object.__hash__)
    if is_frozen_dataclass(kind) and cast(Any, kind).__hash__ is not object.__hash__:
        parts = list(attributes(value, slots_of(kind)).values())
    elif issubclass(kind, (tuple, list, deque, set, frozenset, dict)):
        parts = [*value, *(value.values() if issubclass(kind, dict) else ())]
    else:
        return TEXT * (not callable(value))
    level = max((_level_of(part, seen) for part in parts), default=NUMBERS)
    if issubclass(kind, set | frozenset):
        return _set_of(level or any(map(callable, parts)))
    return level if issubclass(kind, dict) else _list_of(level)


def _set_of(items: int) -> int:
    return max(SETS, _list_of(items)) if items else NUMBERS


def _list_of(items: int) -> int:
    return NESTED if items == SETS else items


def _level_of_constant(value: object) -> int:
    if value is None and sys.version_info < (3, 12):  # which hash it by its address
        return NONE
    return TEXT * isinstance(value, str | bytes | Enum)


@lru_cache(maxsize=256)
def _first_doubt(
    codes: frozenset[tuple[CodeType, str]], makers: frozenset[tuple[ast.AST, str]], seeds: Seeds
) -> str | None:
    trees = {code: _trees_of(code) for code, _ in codes}
    roots = dict([*makers, *((one, file) for code, file in codes for one in trees[code])])
    flow = _Flow(trees, roots, seeds)
    doubts = [
        f"line {node.lineno} of {file}"
        for node, file in flow.nodes.items()
        if isinstance(node, ast.expr) and flow.shows_order(node)
    ]
    unread = [code for code in trees if not trees[code]]
    if any(_has_text(code, flow) for code in unread):
        doubts += [f"`{code.co_name}`, which has no source" for code in filter(_has_sets, unread)]
    return min(doubts, default=None)


def _trees_of(code: CodeType) -> list[Definition]:
    """Pytest rewrites only the `assert` statements, so there the file tells what is needed."""
    is_rewritten = "@pytest_ar" in uses_of(code).names
    return definitions_of(code, tree_of(code.co_filename) if is_rewritten else None)


def _has_text(code: CodeType, flow: "_Flow") -> bool:
    """Not counting text that is only compared, or that may be the name of a figure."""
    steps = [step for part in nested(code) for step in dis.get_instructions(part)]
    has_figures = bool(operands(code, "BUILD_MAP"))
    return any(flow.levels.get(word, 0) > NONE for word in uses_of(code).words) or any(
        step.opname.startswith("FORMAT_")
        or (
            step.opname == "LOAD_CONST"
            and _level_of(step.argval, set()) > NONE
            and type(step.argval) is not CodeType
            and not any(word in after.opname for word in ("COMPARE", "CONTAINS", "KW", "KEY"))
            and not (has_figures and str(step.argval).isidentifier())
        )
        for step, after in pairwise(steps)
    )


def _has_sets(code: CodeType) -> bool:
    """Other than `frozenset({one})`."""
    sizes, named = Counter(operands(code, "BUILD_SET")), Counter(operands(code, "LOAD_GLOBAL"))
    return sizes.total() > sizes[1] or named["frozenset"] > sizes[1] or bool(named["set"])


class _Flow:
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
                return _level_of_constant(value)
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
                own = self.levels.get(_key(node), min(SETS, self.level(node.value)))
                return max(own, self.levels.get((None, _key(node)), NUMBERS))  # a module's
            case ast.Compare() | ast.BinOp(op=ast.Div() | ast.Pow()) | ast.UnaryOp():
                return NUMBERS
            case ast.IfExp(_, one, other):
                return self._most([one, other])
            case ast.Set(items):  # a function is hashed by its address
                has_code = any(self._functions.get(getattr(one, "id", "")) for one in items)
                return _set_of(self._most(items) or has_code)
            case ast.SetComp(item):
                return _set_of(self.level(item))
            case ast.List(items):
                return _list_of(self._most(items))
            case ast.ListComp(item) | ast.GeneratorExp(item):
                return _list_of(self.level(item))
            case ast.Lambda(_, item):
                return self.level(item)
            case ast.DictComp(key, value):
                return self._most([key, value])
            case ast.BinOp() if {_callee(node.left), _callee(node.right)} & {"keys", "items"}:
                return SETS * bool(self._most([node.left, node.right]))
            case ast.BinOp(left, ast.Sub()) | ast.Call(ast.Attribute(left, "difference")):
                return self.level(left)
            case ast.Call(ast.Attribute(_, "get"), [ast.Constant(key), *rest]) if (
                key in self.levels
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
        if self._functions.get(name := _callee(call)):
            return self.levels.get(name, NUMBERS)
        keywords = call.keywords if name == "dict" or name in self._fields else []
        if name in _GIVE_NUMBERS and not (name == "sum" and call.args[1:]):  # that may join lists
            return NUMBERS
        level = self._most([call.func, *call.args, *keywords])
        if level == NONE and name in _DROP_NONE:
            return NUMBERS
        level = max(level, TEXT * any(map(_SPEAKS_OF_TEXT.search, _names_in(call.func))))
        if _MAKE_SETS & {getattr(one, "id", "") for one in call.args}:  # as in `map`
            return (NESTED if name == "map" else SETS) * bool(level)
        if name in _MAKE_SETS or (name in ("keys", "items") and self._is_kept(call)):
            return level and max(level, SETS)
        if name == "values":
            return _list_of(level)
        if level and name not in _BLIND and self._may_make_sets(call.func):
            return SETS
        level = max(level, TEXT * (name == "dict" and bool(keywords)))
        return min(level, TEXT) if name in ("sorted", "min", "max", "join") else level

    def _may_make_sets(self, function: ast.expr) -> bool:
        named = any(self.levels.get(f"{name}()") for name in _names_in(function))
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
                is_ours = bool(self._functions.get(name) or self._fields.get(name))
                if name == "join" and any(isinstance(one, ast.Raise) for one in ancestors(node)):
                    return True  # the words of an error
                if name in ("sorted", "min", "max") and self.level(node) == NESTED:
                    return False
                return is_ours or (name in _BLIND and all(one.arg != "key" for one in keywords))
            case ast.comprehension(iter=items) if node is items:
                whole = parent(around)
                is_used = isinstance(parent(whole), ast.Call)  # type: ignore[arg-type]
                return isinstance(whole, ast.SetComp) or (
                    is_used and _callee(parent(whole)) in _BLIND - _STORE and self._is_blind(whole)  # type: ignore[arg-type]
                )
            case ast.Assign(targets):
                is_row = _is_row(node) or self.levels.get((_callee(node), None)) == NUMBERS
                return is_row or not isinstance(targets[0], ast.Tuple | ast.List)
            case ast.Attribute(attr=name):
                return name not in ("pop", "__iter__")
            case ast.For(_, items):
                return node is not items
        return not isinstance(around, ast.Starred | ast.YieldFrom)

    def _follow(self, node: Any) -> None:
        match node:
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr() if node.value:
                for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[union-attr]
                    self._assign(target, node.value)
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
            level = _list_of(level) if name in ("add", "append") else level
            self._bind(call.func.value, max(level, SETS * bool(level and to_a_set)))
        elif name in ("heappush", "insort", "setattr", "__setattr__") and call.args:
            self._bind(call.args[0], self.level(call.args[-1]))
        for field, argument in zip(self._fields.get(name, ()), call.args, strict=False):
            self._raise(field, self.level(argument))
        for function in self._functions.get(name, ()):
            own = [one for one in function.args.args if one.arg not in ("self", "cls")]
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


def _names_in(node: ast.expr) -> list[str]:
    return [getattr(one, "id", getattr(one, "attr", "")) for one in ast.walk(node)]


def _is_row(node: object) -> bool:
    return isinstance(node, ast.Tuple) and ast.Starred not in map(type, node.elts)


def _callee(node: object) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")
