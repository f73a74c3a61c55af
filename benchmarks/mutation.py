"""Small changes to one function's code, each tried in a fork of this process. It needs POSIX."""

import ast
import inspect
import os
import pickle
import resource
import signal
import sys
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

NOT_MUTATED = "__repr__", "__reduce__", "__float__", "strategy"
MEMORY = 3 << 30

OPERATORS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.FloorDiv: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
NAMES = {
    "min": "max",
    "max": "min",
    "any": "all",
    "sum": "max",
    "add": "mul",
    "mul": "add",
    "ceil": "int",
    "lcm": "min",
    "all": "any",
    "low": "high",
    "high": "low",
    "minimum": "maximum",
    "maximum": "minimum",
}


def changed(node, **parts):
    return type(node)(**{**dict(ast.iter_fields(node)), **parts})


def replacements(node):
    """What may stand in the place of one node."""
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield changed(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
            yield from (ast.Constant(True), ast.Constant(False))
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), ()))
            yield from (left, right)
        case ast.BoolOp(op, values):
            yield changed(node, op=OPERATORS[type(op)][0]())
            for i in range(len(values)):
                rest = values[:i] + values[i + 1 :]
                yield changed(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.If():
            yield from (changed(node, test=ast.Constant(always)) for always in (True, False))
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(id=name, ctx=ast.Load()) if name in NAMES:
            yield changed(node, id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(node, attr=NAMES[name])
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.For() | ast.AugAssign():
            yield ast.Pass()


def places(node):
    """Each node below this one, with a function that replaces it. Not in messages or types."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "args") and not isinstance(node, ast.Call):
            continue
        for i, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and not isinstance(child, ast.JoinedStr):

                def put(new, field=field, value=value, i=i):
                    setattr(node, field, new) if i is None else value.__setitem__(i, new)

                yield child, put
                yield from places(child)


class Mutant(NamedTuple):
    module: Any
    name: str
    """Of the function, with its class."""
    function: ast.FunctionDef
    node: ast.AST
    put: Any
    new: ast.AST

    @property
    def line(self):
        return self.module.__file__, self.node.lineno

    def source(self):
        self.put(self.new)
        source = ast.unparse(ast.fix_missing_locations(self.function))
        self.put(self.node)
        return source

    def __str__(self):
        pairs = zip(ast.unparse(self.function).split("\n"), self.source().split("\n"), strict=False)
        was, now = next(((a.strip(), b.strip()) for a, b in pairs if a != b), ("", "the same"))
        is_terse = now in ("pass", "if True:", "if False:")
        return f"{self.name}\t" + (f"{now} for {was}" if is_terse else now)

    def plant(self):
        function = self.module
        for part in self.name.split("."):
            function = inspect.getattr_static(function, part)
        getattr(function, "cache_clear", list)()
        function = inspect.unwrap(getattr(function, "func", getattr(function, "fget", function)))
        # A function that calls `super()` has the cell `__class__`, which its new code must keep.
        source = self.source() + "\n    __class__" * bool(function.__closure__)
        indented = source.replace("\n", "\n ")
        code = compile(f"class C:\n {indented}", self.module.__file__, "exec")
        for _ in range(2):
            code = [one for one in code.co_consts if isinstance(one, CodeType)][-1]
        function.__code__ = code


def mutants(module):
    for top in ast.parse(Path(module.__file__).read_text(encoding="utf-8")).body:
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(function, ast.FunctionDef) and function.name not in NOT_MUTATED:
                name = function.name if function is top else f"{top.name}.{function.name}"
                for node, put in list(places(function)):
                    for new in replacements(node):
                        yield Mutant(module, name, function, node, put, new)


def lines_run(work, modules):
    """The lines of these modules that the work runs."""
    files, lines = {module.__file__ for module in modules}, set()

    def trace(frame, event, argument):
        if (file := frame.f_code.co_filename) in files:
            lines.add((file, frame.f_lineno))
            return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(None)
    return lines


class TooSlow(BaseException):
    pass


def within(seconds, work):
    """The result of the work. It raises `TooSlow` after so much CPU time."""

    def stop(*_):
        raise TooSlow

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def tried(mutant, work, seconds):
    """What the work gives with the mutant in place, or None if that takes its process down."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        status = 99
        try:
            mutant.plant()
            status = 1
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            os.write(writing, pickle.dumps(work()))
        finally:
            os._exit(status)
    os.close(writing)
    with open(reading, "rb") as pipe:
        result = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 99:
        raise RuntimeError(f"cannot plant {mutant}")
    return pickle.loads(result) if result else None
