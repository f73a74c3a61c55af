"""Terms that z3 lacks."""

from typing import Any

import z3

Term = Any
"""A z3 expression."""

pow2 = z3.Function("pow2", z3.IntSort(), z3.IntSort())
"""2^x. The solver knows nothing of it but what an obligation assumes."""


def least(a: Term, b: Term) -> Term:
    return z3.If(a <= b, a, b)


def most(a: Term, b: Term) -> Term:
    return z3.If(a >= b, a, b)


def one_if(condition: Term) -> Term:
    return z3.If(condition, 1, 0)


def not_negative(*terms: Term) -> Term:
    return z3.And(*(term >= 0 for term in terms))
