"""Whether a user's formula holds for every teacher. A sweep takes a yes as a proof."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, Undecided, UndefinedClaim, compare
from teachcert.exact.terms.quantities import ExpectedExamples, Most, Quantity, Tail, ceiling_of
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.arithmetic.numbers import Exact


def is_vacuous(formula: Formula, context: Context) -> bool:
    """Whether each of its comparisons plainly holds for every teacher. A no promises nothing."""
    sides = formula.tree.left, *formula.tree.comparators
    try:
        return all(map(_AnyTeacher(formula, context).meets, sides, formula.tree.ops, sides[1:]))
    except (UndefinedClaim, Undecided):
        return False


@dataclass
class _AnyTeacher:
    formula: Formula
    context: Context

    def meets(self, small: ast.expr, op: ast.cmpop, large: ast.expr) -> bool:
        if isinstance(op, ast.Gt | ast.GtE):
            return self.meets(large, ast.Lt() if isinstance(op, ast.Gt) else ast.LtE(), small)
        if not self.is_bounded(small):
            return False
        if not (self.grows(large) if isinstance(op, ast.Lt | ast.LtE) else self.is_bounded(large)):
            return False
        if compare(self.span(small), op, self.span(large)):
            return True
        gap = ast.BinOp(large, ast.Sub(), small)
        is_simple = self.is_bounded(gap) and self.is_linear(gap)
        return is_simple and bool(compare(Interval.of(0), op, self.linear_span(gap)))

    def quantities(self, node: ast.expr) -> set[Quantity]:
        return {self.formula.quantity(leaf, self.context) for leaf in self.formula.leaves(node)}

    def is_bounded(self, node: ast.expr) -> bool:
        return all(ceiling_of(q, self.context.m) is not None for q in self.quantities(node))

    def span(self, node: ast.expr) -> Interval:
        """Its values, with each worst case anywhere in its range, or at its least if unbounded."""

        def values(quantity: Quantity) -> Interval:
            least, most = Fraction(quantity == Most("rounds")), ceiling_of(quantity, self.context.m)
            return Interval(least, least if most is None else most)

        return self.formula.value(node, self.context, values)

    def grows(self, node: ast.expr) -> bool:
        """Whether it never falls as an unbounded worst case rises."""
        if self.is_bounded(node) or isinstance(node, ast.Name):
            return True
        match node:
            case ast.Call(args=arguments):  # every function is increasing
                return all(map(self.grows, arguments))
            case ast.BinOp(a, ast.Add(), b):
                return self.grows(a) and self.grows(b)
            case ast.BinOp(a, ast.Sub(), b):
                return self.grows(a) and self.is_bounded(b)
            case ast.BinOp(a, ast.Mult(), b):
                return all(self.grows(x) and self.span(x).low >= 0 for x in (a, b))
            case ast.BinOp(a, ast.Div() | ast.FloorDiv(), b):
                return self.grows(a) and self.is_bounded(b) and self.span(b).low > 0
        return False

    def is_linear(self, node: ast.expr) -> bool:
        match node:
            case ast.UnaryOp(operand=a):
                return self.is_linear(a)
            case ast.BinOp(a, ast.Add() | ast.Sub(), b):
                return self.is_linear(a) and self.is_linear(b)
            case ast.BinOp(a, ast.Mult() | ast.Div(), b) if not self.quantities(b):
                return self.is_linear(a)
            case ast.BinOp(a, ast.Mult(), b) if not self.quantities(a):
                return self.is_linear(b)
        return all(leaf is node for leaf in self.formula.leaves(node))

    def linear_span(self, node: ast.expr) -> Interval:
        """Its values, given which worst cases never exceed which.

        The extremes are at corners: in each chain, the first few at their ceilings and the rest 0.
        """

        def at(raised: Collection[Quantity]) -> Interval:
            def values(quantity: Quantity) -> Interval:
                most = ceiling_of(quantity, self.context.m) or 0
                return Interval.of(most if quantity in raised else 0)

            return self.formula.value(node, self.context, values)

        total = origin = at(())
        for chain in _chains(self.quantities(node)):
            moves = [at(chain[: i + 1]) - origin for i in range(len(chain))]
            ends = [Fraction(0), *(end for move in moves for end in (move.low, move.high))]
            total += Interval(min(ends), max(ends))
        return total


def _chains(quantities: Iterable[Quantity]) -> list[list[Quantity]]:
    """Groups in which no worst case exceeds the one before it, whatever the teacher."""
    chains: defaultdict[object, list[Quantity]] = defaultdict(list)
    for quantity in sorted(quantities, key=_rank):
        match quantity:
            case Tail(amount):
                chains["tail", amount].append(quantity)
            case Most("examples") | ExpectedExamples():
                chains["examples"].append(quantity)
            case _:
                chains[quantity].append(quantity)
    return list(chains.values())


def _rank(quantity: Quantity) -> tuple[Exact, bool]:
    if isinstance(quantity, Tail):
        return quantity.above, not quantity.or_equal
    return 0, isinstance(quantity, ExpectedExamples)
