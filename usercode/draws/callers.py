"""Which function a sample is being handed to, read from the bytecode of the user's line.

`set(sample)` and `list(sample)` look the same from inside `sample`, yet only the second can see its
order. Whatever is not recognised here gives None, and the caller then draws the whole order.
"""

import dis
from bisect import bisect_right
from functools import lru_cache
from inspect import getattr_static
from types import CodeType, FrameType

Operations = list[dis.Instruction]

_PADDING = "PRECALL", "PUSH_NULL", "KW_NAMES", "EXTENDED_ARG"
_NAMES = "LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST", "LOAD_FAST_BORROW"
_ATTRIBUTES = "LOAD_ATTR", "LOAD_METHOD"


def receiver_of_result(frame: FrameType, method: str) -> object:
    """The f for which `frame` is inside the call of `method` in `f(x.method(...))`."""
    return _value(frame, _outer_callee(frame.f_code, frame.f_lasti, method))


def receiver_of(frame: FrameType, argument: object) -> object:
    """The f for which `frame` is inside `f(name)`, where the name means `argument`."""
    callee, given = _running_unary(frame.f_code, frame.f_lasti)
    return _value(frame, callee) if _value(frame, given) is argument else None


@lru_cache(maxsize=256)
def _outer_callee(code: CodeType, offset: int, method: str) -> Operations:
    operations, at = _place(code, offset)
    if method == "__getitem__":
        direct = operations[at].opname.startswith("BINARY_")
    else:
        callee, _ = _call(operations, at)
        direct = bool(callee) and callee[-1].opname in _ATTRIBUTES and callee[-1].argval == method
    return _unary(operations, at + 1)[0] if direct else []


@lru_cache(maxsize=256)
def _running_unary(code: CodeType, offset: int) -> tuple[Operations, Operations]:
    return _unary(*_place(code, offset))


def _place(code: CodeType, offset: int) -> tuple[Operations, int]:
    everything = list(dis.get_instructions(code))
    running = bisect_right(everything, offset, key=lambda op: op.offset) - 1
    # Python 3.11 may make a call from the PRECALL that comes before it.
    before = [op for op in everything[:running] if op.opname not in _PADDING]
    return before + [op for op in everything[running:] if op.opname not in _PADDING], len(before)


def _unary(operations: Operations, at: int) -> tuple[Operations, Operations]:
    is_unary = (operations[at].opname, operations[at].arg) == ("CALL", 1)
    return _call(operations, at) if is_unary else ([], [])


def _call(operations: Operations, at: int) -> tuple[Operations, Operations]:
    """Those that give a call's function, which start where the call does, and its arguments."""
    span = _span(operations[at])
    if not span or not operations[at].opname.startswith("CALL"):
        return [], []
    first, split = at, None
    while (inner := _span(operations[first - 1])) and span[0] <= inner[0] <= inner[1] < span[1]:
        first -= 1
        if split is None and inner[0] == span[0]:
            split = first + 1
    return (operations[first:split], operations[split:at]) if split else ([], [])


def _span(op: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]] | None:
    match op.positions:
        case (int(line), int(end_line), int(column), int(end_column)):
            return (line, column), (end_line, end_column)
    return None


def _value(frame: FrameType, operations: Operations) -> object:
    """What a name with attributes means. No code of the user's runs."""
    if not operations or operations[0].opname not in _NAMES:
        return None
    name, *attributes = operations
    scopes = [frame.f_locals, frame.f_globals, frame.f_builtins][name.opname == "LOAD_GLOBAL" :]
    value = next((scope[name.argval] for scope in scopes if name.argval in scope), None)
    for op in attributes:
        value = getattr_static(value, op.argval, None) if op.opname in _ATTRIBUTES else None
    return value
