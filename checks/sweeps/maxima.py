"""`sweep --maximize`: from the best class that the jobs found to what is known of all classes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from teachcert.checks.claims.formulas import KNOWN_NAMES
from teachcert.checks.claims.verdicts import unreported
from teachcert.checks.sweeps.assignment import Assignment
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.families import task_of
from teachcert.checks.sweeps.objective import Objective
from teachcert.checks.sweeps.results import Maximum, Size
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.terms.worst import Worst
from teachcert.reference import InputError


def maximum_of(objective: Objective, sweeper: Sweeper, size: Size) -> Maximum:
    if size.best is None:
        return Maximum(size.m, None, None, False, size.undefined)
    goals = [goal for goal in size.open if goal.claim is None and not goal.undefined]
    ceilings = [inf if goal.ceiling is None else goal.ceiling for goal in goals]
    high = inf if size.all_open else max([size.best.high, *ceilings])
    assignment, task = sweeper.assignment, task_of(size.best.family, size.m)
    sweeper.last_best = size.best.family
    error_sets = sorted(map(list, task.errors), key=lambda errors: (len(errors), errors))
    smallest = bool(size.enumerated) and not size.all_open
    found = Maximum(size.m, Worst(size.best.low, high), error_sets, smallest, size.undefined)
    # A worker or a file only names the class, so its worst learner is found again here.
    checker = assignment.checker(size.m, assignment.question.setting(task).N, sweeper.symmetry)
    with suppress(LimitReached):
        result, exploration = checker.examine(task, budget := assignment.budget())
        for quantity in objective.formula.quantities(checker.game(task, budget)[1])[:1]:
            if not result.limit:
                return replace(found, quantity=str(quantity), worst=exploration.worst(quantity))
    return found


def require_judged(objective: Objective, assignment: Assignment, sizes: Sequence[Size]) -> None:
    """An expression with a misspelt name, or with no value anywhere, is a mistake."""
    best = next((size for size in sizes if size.best), None)
    if best is None or best.best is None:
        raise InputError(f"cannot maximize {objective.text!r}: it has a value on no class")
    task = task_of(best.best.family, best.m)
    context = assignment.checker(best.m, 0, "off").game(task, Budget())[1]
    figures = set().union(*(size.figures for size in sizes))
    if reason := unreported(objective.formula.quantities(context), figures.__contains__):
        raise InputError(f"cannot maximize {objective.text!r}: {reason}. It may use {KNOWN_NAMES}.")
