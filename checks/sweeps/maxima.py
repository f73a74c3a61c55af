"""`sweep --maximize`: the expression, and its greatest value over the classes on m examples."""

import ast
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf

from teachcert.checks.checker import Checker
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.expressions import parse
from teachcert.checks.claims.formulas import Formula, between, parse_claim, refuse_hidden_figures
from teachcert.checks.claims.judging import Values
from teachcert.checks.sweeps.families import task_of
from teachcert.checks.sweeps.findings import Found
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.terms.worst import Worst
from teachcert.reference import InputError
from teachcert.reference.arithmetic.intervals import Interval

EXAMPLE = "expected_examples/TS"


@dataclass(frozen=True)
class Maximum:
    m: int
    value: Worst | None
    """None if it has a value on no class. Its `high` is infinite if only a search backs it."""
    error_sets: list[list[int]] | None
    """A class on which it is `value.low`."""
    smallest: bool
    """Whether no class with fewer hypotheses, or as many and fewer errors, attains it."""
    left_out: int
    """On how many of the classes that were checked it has no value."""
    quantity: str | None = None
    """The first worst case that the expression names."""
    worst: Worst | None = field(default=None, repr=False)
    """That worst case on that class. Its `strategy` is the worst learner."""


def parse_objective(text: str, parameters: frozenset[str]) -> Formula:
    """A formula with the expression as its only side."""
    if isinstance(tree := parse(text, EXAMPLE), ast.Compare):
        raise InputError(f"maximize a number such as {EXAMPLE}, and not a comparison")
    parse_claim(f"0 <= {text}", parameters)  # it must be fit for a claim
    return Formula(text, ast.Compare(tree, [], []), parameters)


def value_of(objective: Formula, values: Values, context: Context) -> Interval:
    """Raises `UndefinedClaim` if it has none, and `Undecided` if `values` do not tell."""
    refuse_hidden_figures([objective], values.figures)
    worsts = {q: values.worst(q, from_below=True) for q in objective.quantities(context)}
    return objective.value(
        objective.tree.left, context, lambda q: between(worsts[q].low, worsts[q].high)
    )


def maximum_of(
    objective: Formula, m: int, found: Found, checker: Checker, budget: Budget
) -> Maximum:
    """A job only names the best class, so its worst learner is found again here."""
    if found.best is None:
        return Maximum(m, None, None, False, found.undefined)
    goals = [goal for goal in found.open if goal.claim is None and not goal.undefined]
    ceilings = [inf if goal.ceiling is None else goal.ceiling for goal in goals]
    value = Worst(found.best.low, inf if found.all_open else max([found.best.high, *ceilings]))
    task = task_of(found.best.family, m)
    error_sets = sorted(map(list, task.errors), key=lambda errors: (len(errors), errors))
    top = Maximum(m, value, error_sets, not (found.all_open or found.open), found.undefined)
    with suppress(LimitReached):
        result, exploration = checker.examine(task, budget, for_violations=True)
        if not result.limit and (named := objective.quantities(checker.game(task, budget)[1])):
            return replace(top, quantity=str(named[0]), worst=exploration.worst(named[0]))
    return top
