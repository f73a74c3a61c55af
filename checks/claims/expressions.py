"""Arithmetic in users' claims: parsed with `ast`, never run, and evaluated in exact intervals."""

import ast
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import ceil, floor
from typing import Any

from teachcert.reference import InputError, clg
from teachcert.reference.arithmetic import intervals
from teachcert.reference.arithmetic.intervals import Interval

EXAMPLE = "max_examples <= 2*TS"
MAX_LENGTH = 400
MAX_BITS = 1 << 20
MAX_EXPONENT = 10_000

_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "·": "*", "×": "*", "−": "-", "^": "**"})
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: lambda a, b: _FUNCTIONS["floor"](a / b),
    ast.Pow: lambda a, b: _power(a, b),
}

Leaf = Callable[[ast.expr], Interval]
"""Gives the value of a name or of a tail `P(...)`."""


def _at_both_ends(function: Callable[..., Any]) -> Callable[..., Interval]:
    return lambda *xs: Interval(
        Fraction(function(*(x.low for x in xs))), Fraction(function(*(x.high for x in xs)))
    )


def _exp(x: Interval) -> Interval:
    if x.high > MAX_EXPONENT:
        raise OverflowError
    return intervals.exp(x)


_FUNCTIONS: dict[str, Callable[..., Interval]] = {
    "clg": _at_both_ends(clg),
    "floor": _at_both_ends(floor),
    "ceil": _at_both_ends(ceil),
    "lg": intervals.lg,
    "log2": intervals.lg,
    "ln": intervals.ln,
    "exp": _exp,
    "sqrt": intervals.sqrt,
    "min": lambda *xs: reduce(_at_both_ends(min), xs),
    "max": lambda *xs: reduce(_at_both_ends(max), xs),
}


def parse(text: str, example: str = EXAMPLE) -> ast.expr:
    """The tree of an expression that holds only what `evaluate` knows, with exact numbers."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a claim may have at most {MAX_LENGTH} characters")
    source = " ".join(text.translate(_SIGNS).split())
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"cannot read the claim {text!r}: write it like {example}") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = parse_number(ast.get_source_segment(source, node) or "")  # type: ignore[assignment]
        elif isinstance(node, ast.Call):
            _check_call(node)
        elif isinstance(node, ast.expr) and not _is_plain(node):
            raise InputError(f"a claim cannot hold {ast.get_source_segment(source, node)!r}")
    return tree


def parse_number(text: str) -> Fraction:
    """`3`, `1/4`, `0.25` or `1e-6`, exactly."""
    try:
        if abs(int(text.lower().partition("e")[2] or 0)) > MAX_EXPONENT:
            raise ValueError
        return Fraction(text)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(
            f"{text!r} is not a number such as 3, 1/4 or 1e-6, or too large"
        ) from error


def is_tail(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "P"


def evaluate(node: ast.expr, leaf: Leaf) -> Interval:
    """Raises `ArithmeticError` or `ValueError` where the value is undefined or too large."""
    match node:
        case ast.Constant(value=number):
            value = Interval.of(number)  # type: ignore[arg-type]
        case ast.UnaryOp(op=sign, operand=operand):
            value = evaluate(operand, leaf) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=op, right=right):
            value = _applied(_OPERATORS[type(op)], evaluate(left, leaf), evaluate(right, leaf))
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in _FUNCTIONS:
            value = _applied(
                _FUNCTIONS[name], *(evaluate(argument, leaf) for argument in arguments)
            )
        case ast.Compare():
            raise ValueError("a comparison stands where a number should")
        case _:
            return leaf(node)
    if _bits(value) > 8 * MAX_BITS:
        raise OverflowError
    return value


class MayHaveValue(ArithmeticError):
    """An enclosure reaches outside a function's domain, though the number itself may not."""


def _applied(function: Callable[..., Interval], *arguments: Interval) -> Interval:
    try:
        return function(*arguments)
    except (ZeroDivisionError, ValueError) as error:
        last = arguments[-1]
        by_zero = isinstance(error, ZeroDivisionError) and last.low == last.high == 0
        negative = len(arguments) == 1 and last.high < 0
        if by_zero or negative or all(argument.exact for argument in arguments):
            raise
        raise MayHaveValue("it is too close to where it has no value to tell") from error


def _is_plain(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(op=op):
            return type(op) in _OPERATORS
        case ast.UnaryOp(op=op):
            return isinstance(op, ast.USub | ast.UAdd)
    return isinstance(node, ast.Name | ast.Compare)


def _check_call(node: ast.Call) -> None:
    name = node.func.id if isinstance(node.func, ast.Name) else "that"
    if name != "P" and name not in _FUNCTIONS:
        raise InputError(f"a claim cannot call {name}: it knows P, {', '.join(_FUNCTIONS)}")
    if node.keywords or not node.args or (len(node.args) > 1 and name not in ("min", "max")):
        raise InputError(f"{name} is given the wrong arguments")


def _bits(x: Interval) -> int:
    return max(part.bit_length() for end in (x.low, x.high) for part in end.as_integer_ratio())


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.low == base.high == 0 < exponent.low:
        return base
    if not exponent.exact or exponent.low.denominator != 1:
        return _exp(exponent * intervals.ln(base))
    power = int(exponent.low)
    if _bits(base) * abs(power) > MAX_BITS:
        raise OverflowError
    ends = [base.low ** abs(power), base.high ** abs(power)]
    if power and base.low < 0 < base.high:
        ends.append(Fraction(0))
    value = Interval(min(ends), max(ends))
    return value if power >= 0 else Interval.of(1) / value
