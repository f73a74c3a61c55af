"""Mutation testing of the kernel: each small change to it must fail tests/exact/test_kernel.py.

    python benchmarks/kernel_mutants.py [FUNCTION ...]

Each mutant replaces one function's code in a fork of this process, so it needs a POSIX system.
The exit status is 1 if one survives that is not listed in kernel_mutants.tsv, with its reason.
"""

import ast
import copy
import gc
import importlib
import os
import signal
import sys
import time
from functools import partial, reduce
from pathlib import Path
from types import CodeType

import pytest

HERE = Path(__file__).parent
MODULES = "teachcert.exact.kernel", "teachcert.exact.rules.graph", "teachcert.exact.terms.worst"
NOT_CHECKS = "__repr__", "__reduce__", "strategy"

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
    "weights": "most",
    "most": "weights",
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
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.For():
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


def mutants(module):
    """The name of a function, what was changed in it, and its code after that."""
    for top in ast.parse(Path(module.__file__).read_text(encoding="utf-8")).body:
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            if not isinstance(function, ast.FunctionDef) or function.name in NOT_CHECKS:
                continue
            name = function.name if function is top else f"{top.name}.{function.name}"
            lines = ast.unparse(function).splitlines()
            for node, put in list(places(function)):
                for new in replacements(node):
                    put(copy.deepcopy(new))
                    source = ast.unparse(ast.fix_missing_locations(function))
                    put(node)
                    was, now = next(
                        p for p in zip(lines, source.splitlines(), strict=False) if p[0] != p[1]
                    )
                    constants = compile(source, module.__file__, "exec").co_consts
                    code = [one for one in constants if isinstance(one, CodeType)][-1]
                    was, now = was.strip(), now.strip()
                    is_terse = now in ("pass", "if True:", "if False:")
                    yield name, f"{now} for {was}" if is_terse else now, code


def survives(module, name, code, tests, seconds):
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            function = reduce(getattr, name.split("."), module)
            (getattr(function, "func", None) or getattr(function, "fget", function)).__code__ = code
            for test in tests:
                test()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


class Collector(list):
    """The tests take no fixtures, so they can be called without pytest, which is much quicker."""

    def pytest_collection_finish(self, session):
        for item in sorted(session.items, key=lambda item: "forgery" in item.name):  # slowest last
            self.append(partial(item.obj, **getattr(getattr(item, "callspec", None), "params", {})))


if __name__ == "__main__":
    with (HERE / "kernel_mutants.tsv").open(encoding="utf-8") as file:
        harmless = {tuple(line.split("\t")[:2]) for line in file}
    path = HERE.parent / "tests" / "exact" / "test_kernel.py"
    pytest.main([str(path), "-qqq", "--assert=plain", "--collect-only"], [tests := Collector()])
    gc.freeze()  # or each fork would copy all that the collector visits
    for _ in range(2):  # the first pass imports
        start = time.process_time()
        for test in tests:
            test()
    seconds = 5 * (time.process_time() - start)  # some mutants never end
    count, survivors = 0, []
    for module in map(importlib.import_module, MODULES):
        for name, change, code in mutants(module):
            if name in sys.argv[1:] or not sys.argv[1:]:
                count += 1
                survivors += [(name, change)] * survives(module, name, code, tests, seconds)
    unexplained = [survivor for survivor in survivors if survivor not in harmless]
    for survivor in unexplained:
        print(*survivor, sep="\t")
    print(f"{count} mutants, {len(survivors)} survive, {len(unexplained)} unexplained")
    sys.exit(bool(unexplained) or not count)
