"""The expression that `sweep --maximize` is given."""

import ast
from dataclasses import dataclass
from functools import cached_property

from teachcert.checks.claims.context import Context
from teachcert.checks.claims.expressions import parse
from teachcert.checks.claims.formulas import Formula, between, parse_claim, refuse_hidden_figures
from teachcert.checks.claims.judging import Values
from teachcert.reference import InputError
from teachcert.reference.arithmetic.intervals import Interval

EXAMPLE = "expected_examples/TS"


@dataclass(frozen=True)
class Objective:
    text: str
    parameters: frozenset[str]

    def __post_init__(self) -> None:
        if isinstance(self.formula.tree.left, ast.Compare):
            raise InputError(f"maximize a number such as {EXAMPLE}, and not a comparison")
        parse_claim(f"0 <= {self.text}", self.parameters)  # it must be fit for a claim

    @cached_property
    def formula(self) -> Formula:
        """With the expression as its only side."""
        return Formula(self.text, ast.Compare(parse(self.text, EXAMPLE), [], []), self.parameters)

    def value(self, values: Values, context: Context) -> Interval:
        """Raises `UndefinedClaim` if it has none, and `Undecided` if `values` do not tell."""
        refuse_hidden_figures([self.formula], values.figures)
        worsts = {q: values.worst(q, from_below=True) for q in self.formula.quantities(context)}
        return self.formula.value(
            self.formula.tree.left, context, lambda q: between(worsts[q].low, worsts[q].high)
        )
