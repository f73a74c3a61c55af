"""A user's own claim, such as `max_examples <= 4*TS*clg(N)`."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil, floor, inf, isfinite
from operator import methodcaller

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.expressions import EXAMPLE, MayHaveValue, evaluate, is_tail, parse
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.exact.terms.quantities import ExpectedExamples, Most, Probability, Quantity, Tail
from teachcert.reference import InputError
from teachcert.reference.arithmetic.intervals import Interval
from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.errors import LimitReached

SOURCE = "yours"
CONSTANTS: dict[str, Callable[[Context], int]] = {
    "m": lambda c: c.m,
    "n": lambda c: c.task.n,
    "N": lambda c: c.setting.N,
    "k": lambda c: c.task.k,
    "TS": lambda c: c.TS,
    "TS_k": lambda c: c.TS_k,
    "CS": lambda c: c.CS,
    "OPT": lambda c: c.OPT,
    **{name: methodcaller("dimension", name) for name in DIMENSIONS},
}
WORST_CASES = "fail_probability", "expected_examples", "max_examples", "max_rounds"
KNOWN_NAMES = (
    f"{', '.join(WORST_CASES)}, P(examples > ...), "
    f"{', '.join(CONSTANTS)}, a parameter that was set, and a figure that the teacher reports"
)
_RELATIONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)

Values = Callable[[Quantity], Interval]


@dataclass(frozen=True, eq=False)
class Formula:
    """A comparison of expressions in worst cases. Each worst case is its own maximum."""

    text: str
    tree: ast.Compare
    parameters: frozenset[str]

    @cached_property
    def taken_names(self) -> frozenset[str]:
        """The names in it that do not stand for a figure of that very name."""
        names = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}
        taken = {*CONSTANTS, *WORST_CASES, *self.parameters}
        return frozenset(name for name in names if name in taken or name.startswith("max_"))

    def quantities(self, context: Context) -> list[Quantity]:
        return [self.quantity(leaf, context) for leaf in self.leaves(self.tree)]

    @property
    def only_orders(self) -> bool:
        """Whether it has neither == nor !=."""
        return all(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in self.tree.ops)

    def holds(self, context: Context, values: Values) -> bool | None:
        """None if the intervals do not decide it."""
        nodes = self.tree.left, *self.tree.comparators
        try:
            sides = [self.value(node, context, values) for node in nodes]
        except Undecided:
            return None
        return compare_all(sides, self.tree.ops)

    def leaves(self, node: ast.AST) -> Iterator[ast.expr]:
        """The names and tails that stand for worst cases."""
        if isinstance(node, ast.Name):
            if node.id not in CONSTANTS and node.id not in self.parameters:
                yield node
        elif isinstance(node, ast.Call) and is_tail(node):
            yield node
        else:
            for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
                yield from self.leaves(child)

    def quantity(self, leaf: ast.expr, context: Context) -> Quantity:
        match leaf:
            case ast.Name(id="fail_probability"):
                return Probability("fail")
            case ast.Name(id="expected_examples"):
                return ExpectedExamples()
            case ast.Name(id=name):
                return Most(name.removeprefix("max_"))
        amount, or_equal, node = self.tail_parts(leaf)
        above = self.value(node, context)
        if above.exact:
            return Tail(amount, above.low, or_equal)
        if amount in ("examples", "rounds") and floor(above.high) < ceil(above.low):
            return Tail(amount, floor(above.low))
        raise InputError(f"in {self.text!r}, put the threshold inside floor() or ceil()")

    def tail_parts(self, leaf: ast.expr) -> tuple[str, bool, ast.expr]:
        match leaf:
            case ast.Call(args=[ast.Compare(ast.Name(name), [ast.Gt() | ast.GtE() as op], [node])]):
                if name not in CONSTANTS and not any(self.leaves(node)):
                    return name.removeprefix("max_"), isinstance(op, ast.GtE), node
        raise InputError(f"in {self.text!r}, write a tail like P(examples > 2*TS)")

    def value(self, node: ast.expr, context: Context, values: Values | None = None) -> Interval:
        inexact = False

        def leaf(node: ast.expr) -> Interval:
            nonlocal inexact
            if isinstance(node, ast.Name) and node.id in CONSTANTS:
                constant = CONSTANTS[node.id](context)
                if node.id in self.parameters and context.parameters[node.id] != constant:
                    raise _ambiguous(self.text, node.id, f"a constant, here {constant}")
                return Interval.of(constant)
            if isinstance(node, ast.Name) and node.id in self.parameters:
                parameter = context.parameters[node.id]
                if isinstance(parameter, float) and isfinite(parameter):
                    return Interval.of(Fraction(parameter))  # the value that the teacher has
                if not is_exact(parameter):
                    raise InputError(f"the parameter {node.id} is not an exact number")
                return Interval.of(fraction(parameter))
            assert values is not None
            value = values(self.quantity(node, context))
            inexact |= not value.exact
            return value

        try:
            return evaluate(node, leaf)
        except InputError:
            raise
        except (ArithmeticError, ValueError) as error:
            if inexact:
                raise Undecided from error
            cannot = f"cannot evaluate the claim {self.text!r}"
            if isinstance(error, MayHaveValue):
                raise LimitReached(f"{cannot}: {error}") from error
            if isinstance(error, OverflowError):  # it has a value, so it may not be left out
                raise InputError(f"{cannot}: a number in it is too large") from error
            raise UndefinedClaim(f"{cannot}: {error}") from error


class UndefinedClaim(InputError):
    """The claim has no value on this class, as when it divides by a TS of 0."""


class Undecided(Exception):
    """The worst cases are not known closely enough to give the claim a value."""


def between(low: Fraction | float, high: Fraction | float) -> Interval:
    """A worst case for `Formula.holds`. One with no upper end leaves the formula undecided."""
    if high == inf:
        raise Undecided
    return Interval(Fraction(low), Fraction(high))


def parse_comparison(text: str, example: str = EXAMPLE) -> ast.Compare:
    tree = parse(text, example)
    if not isinstance(tree, ast.Compare) or not all(isinstance(op, _RELATIONS) for op in tree.ops):
        raise InputError(f"the claim {text!r} is no comparison: write it like {example}")
    return tree


def parse_claim(text: str, parameters: frozenset[str] = frozenset()) -> Claim | Formula:
    """A `Claim` if the text bounds one worst case from above, and otherwise a `Formula`."""
    tree = parse_comparison(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in parameters.intersection(WORST_CASES):
            raise _ambiguous(text, node.id, "a worst case")
    formula = Formula(text, tree, parameters)
    leaves = list(formula.leaves(tree))
    for leaf in filter(is_tail, leaves):
        formula.tail_parts(leaf)
    small, op, large = tree.left, tree.ops[0], tree.comparators[0]
    if isinstance(op, ast.Gt | ast.GtE):
        small, large = large, small
    is_zero = isinstance(large, ast.Constant) and not large.value
    from_above = not isinstance(op, ast.Eq | ast.NotEq) or (isinstance(op, ast.Eq) and is_zero)
    if len(tree.ops) > 1 or leaves != [small] or not from_above:
        return formula
    strict = isinstance(op, ast.Lt | ast.Gt)
    return Claim(
        text,
        text,
        SOURCE,
        lambda c: [Bound(formula.quantity(small, c), formula.value(large, c), strict)],
        taken_names=formula.taken_names,
    )


def refuse_hidden_figures(claims: Iterable[Claim | Formula], figures: Collection[str]) -> None:
    """Refuse a claim in which the name of a figure would be read as something else."""
    for claim in claims:
        if hidden := claim.taken_names.intersection(figures):
            text, name = claim.text if isinstance(claim, Formula) else claim.name, min(hidden)
            raise InputError(
                f"in {text!r}, {name} is both a figure of the teacher's and a constant, parameter "
                f"or worst case: rename the figure, or write max_{name} for it"
            )


def _ambiguous(text: str, name: str, other: str) -> InputError:
    return InputError(f"in {text!r}, {name} is both a parameter and {other}: rename the parameter")


def compare_all(sides: Sequence[Interval], ops: Sequence[ast.cmpop]) -> bool | None:
    """A chain of comparisons. None if the intervals do not decide it."""
    pairs = zip(pairwise(sides), ops, strict=True)
    answers = [compare(left, op, right) for (left, right), op in pairs]
    return False if False in answers else None if None in answers else True


def compare(left: Interval, op: ast.cmpop, right: Interval) -> bool | None:
    """None if the intervals do not decide it."""
    if isinstance(op, ast.Gt | ast.GtE):
        left, right = right, left
    if isinstance(op, ast.Lt | ast.Gt):
        return True if left.high < right.low else False if left.low >= right.high else None
    if isinstance(op, ast.LtE | ast.GtE):
        return True if left.high <= right.low else False if left.low > right.high else None
    if left.high < right.low or right.high < left.low:
        return isinstance(op, ast.NotEq)
    return isinstance(op, ast.Eq) if left.exact and right.exact else None
