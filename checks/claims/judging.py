"""Judging claims against an exploration."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, between
from teachcert.checks.claims.vacuity import is_vacuous
from teachcert.checks.claims.verdicts import Outcome, Verdict, title_of
from teachcert.exact.explorer import Exploration, Most, Worst
from teachcert.exact.explorer.quantities import Quantity
from teachcert.reference.arithmetic.numbers import short_text

TOO_CLOSE = "the value and the bound agree to more digits than were computed"


def judge_bounds(exploration: Exploration, claim: Claim, bounds: Sequence[Bound]) -> Verdict:
    """The verdict on the bound that does worst. A violation is real even at a limit."""
    m = exploration.arena.task.m
    vacuous = all(bound.is_vacuous(m) for bound in bounds)
    verdicts = []
    for bound in bounds:
        worst = exploration.worst(bound.quantity)
        outcome: Outcome = "proved"
        detail, epsilon = "", Fraction(0)
        if bound.excludes(worst.low):
            outcome = "violated"
        elif exploration.limit or not bound.admits_but_for_cut(worst):
            outcome, detail = "unknown", exploration.limit or TOO_CLOSE
        elif not bound.admits(worst.high):
            epsilon = exploration.epsilon
        verdicts.append(Verdict(*title_of(claim), outcome, vacuous, bound, worst, epsilon, detail))
    ranks = ["proved", "unknown", "violated"]
    verdict = max(
        verdicts,
        key=lambda v: (
            ranks.index(v.verdict),
            v.epsilon,
            v.bound is not None and not v.bound.is_vacuous(m),
            v.tightness,
        ),
    )
    return _with_witness(verdict, verdict.worst)


def judge_formula(exploration: Exploration, context: Context, formula: Formula) -> Verdict:
    quantities = formula.quantities(context)
    worsts = {quantity: exploration.worst(quantity) for quantity in quantities}

    def holds(ends: dict[Quantity, tuple[Fraction | float, Fraction | float]]) -> bool | None:
        return formula.holds(context, lambda quantity: between(*ends[quantity]))

    answer = holds({q: (worst.low, worst.high) for q, worst in worsts.items()})
    epsilon = Fraction(0)
    if answer is None and exploration.epsilon:
        # The greatest totals are read off the runs that were not cut.
        ends = {q: (w.low, w.low if isinstance(q, Most) else w.high) for q, w in worsts.items()}
        answer, epsilon = holds(ends) or None, exploration.epsilon
    outcome: Outcome = "proved" if answer else "unknown" if answer is None else "violated"
    if exploration.limit and answer:
        outcome = "unknown"
    values = (f"{q} {'=' if w.exact else '≥'} {value_text(w.low)}" for q, w in worsts.items())
    verdict = Verdict(
        *title_of(formula),
        outcome,
        is_vacuous(formula, context),
        epsilon=epsilon if outcome == "proved" else Fraction(0),
        detail=", ".join(values),
    )
    return _with_witness(verdict, next(iter(worsts.values()), None))


def value_text(value: Fraction | float, digits: int = 2) -> str:
    """A worst case for people."""
    if isinstance(value, float):
        return "unbounded" if value > 0 else "-∞"
    return short_text(value, digits)


def digits_apart(value: Fraction | float, bound: Fraction) -> int:
    """How many digits `value_text` needs to show that the two differ."""
    return next((d for d in range(2, 40) if value_text(value, d) != value_text(bound, d)), 2)


def _with_witness(verdict: Verdict, worst: Worst | None) -> Verdict:
    if verdict.verdict != "violated" or worst is None:
        return verdict
    return replace(verdict, run=worst.strategy.run(), strategy=worst.strategy)
