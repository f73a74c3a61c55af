"""Judging claims against played or recorded runs, which can refute a claim but never prove it."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from teachcert.checks.claims.claim import SUCCEEDS, Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, refuse_hidden_figures
from teachcert.checks.claims.verdicts import LeftOut, Verdict, judge_all, title_of
from teachcert.checks.sampled.statistics import critical_count, detectable_rate, mean_is_refuted
from teachcert.exact.terms.events import Event, events_of
from teachcert.exact.terms.quantities import (
    Cut,
    ExpectedExamples,
    Most,
    Peak,
    Probability,
    Quantity,
    Tail,
    amount_of,
)
from teachcert.exact.terms.worst import Worst
from teachcert.reference import InputError, Run
from teachcert.reference.arithmetic.intervals import exp, ln
from teachcert.reference.arithmetic.numbers import short_text

DEFAULT_LEVEL = Fraction(1, 10**6)


def judge_runs(
    claims: Sequence[Claim | Formula],
    context: Context,
    runs: Sequence[Run],
    level: Fraction = DEFAULT_LEVEL,
    missing: int = 0,
) -> tuple[list[Verdict], list[LeftOut]]:
    """Each test of a probability or a mean wrongly says "violated" with probability ≤ `level`.

    `missing` runs were planned but are not there. They count as good ones, because where a sample
    stops may depend on how it went.
    """
    level = checked_level(level)
    once = cache(lambda event: event)  # many runs have few distinct events
    played = [(run, tuple(map(once, events_of(run)))) for run in runs]
    figures = {name for run in runs for step in run.steps for name, _ in step.figures}
    refuse_hidden_figures(claims, figures)
    judge = partial(_judge, played, missing, context, level)
    return judge_all(claims, context, figures.__contains__, judge, _refuse)


def checked_level(level: Fraction | float) -> Fraction:
    """The level of a test. By way of its text, the float 0.01 means one hundredth."""
    if not 0 < level < 1:
        raise InputError(f"the level must lie between 0 and 1, not {level}")
    return Fraction(str(level)) if isinstance(level, float) else level


def refuse_unjudgeable(claims: Sequence[Claim | Formula]) -> None:
    """Refuse, before any run is played, a claim that no sample could bear on."""
    for claim in claims:
        if isinstance(claim, Formula):
            _refuse(claim)


def value_on(quantity: Quantity, events: Sequence[Event], k: int) -> Fraction:
    """A quantity on one run. For a probability, it is 1 if the event happened."""
    match quantity:
        case Probability():
            return Fraction(any(quantity.happens(event, k) for event in events))
        case Tail(amount):
            return Fraction(quantity.exceeded_by(sum(amount_of(e, amount) for e in events)))
        case Most(name):
            return Fraction(sum(amount_of(event, name) for event in events))
        case ExpectedExamples():
            return Fraction(sum(event.new for event in events))
        case Cut():
            return Fraction(0)
        case Peak(measure):
            return Fraction(max((x for x in map(measure.of, events) if x is not None), default=0))


def _judge(
    played: Sequence[tuple[Run, Sequence[Event]]],
    missing: int,
    context: Context,
    level: Fraction,
    claim: Claim,
    bounds: Sequence[Bound],
) -> Verdict:
    by_opening = {bound.quantity.opening: bound for bound in bounds}
    if len(bounds) > (1 if None in by_opening else len(by_opening)):
        raise InputError(f"sampled runs cannot judge {claim.name!r}: give each bound its own claim")
    seen = []
    for run, events in played:
        opening = events[0].answer.errors if events and events[0].answer else None
        if bound := by_opening.get(None) or by_opening.get(opening):
            seen.append((value_on(bound.quantity, events, context.task.k), bound, run))
    vacuous = all(bound.is_vacuous(context.m) for _, bound, _ in seen)
    verdict = Verdict(*title_of(claim), "consistent", vacuous)
    if missing or any(run.ending == "unfinished" for run, _ in played):
        verdict = replace(verdict, verdict="unknown", detail="not every run reached its end")
    if not seen:
        return verdict
    value, bound, run = max(seen, key=lambda one: one[0] - one[1].interval.high)
    values, limit = [one[0] for one in seen], bound.interval.high
    count = len(values)
    if isinstance(bound.quantity, Most | Peak):
        refuted, detail = bound.excludes(value), _could_miss(count, 1)
    elif isinstance(bound.quantity, ExpectedExamples):
        value = sum(values, Fraction(0)) / count
        refuted = mean_is_refuted(list(map(int, values)), limit, level)
        passing = limit * (2 * exp(ln(1 / level) / count).low - 1)
        detail = f"a mean below {short_text(passing)} would be missed"
    else:
        value = sum(values, Fraction(0)) / count
        critical = critical_count(count + missing, limit, level)
        refuted = critical is not None and sum(values) >= critical
        detail = _could_miss(count + missing, critical)
        if refuted:
            enough = "one refutes" if critical == 1 else f"{critical:,} refute"
            detail = f"Bad runs: {int(sum(values)):,} of {count:,}, and {enough} the bound."
    verdict = replace(verdict, bound=bound, worst=Worst(value, value))
    if claim is SUCCEEDS:  # no sample refutes it, and one run that does not fail bears it out
        if all(run.ending in ("fail", "unfinished") for _, _, run in seen):
            return replace(verdict, verdict="unknown", detail="no run ended without FAIL")
        return verdict
    if refuted or (bound.excludes(0) and not isinstance(bound.quantity, Peak)):
        counted = refuted and isinstance(bound.quantity, Probability | Tail)
        return replace(verdict, verdict="violated", run=run, detail=detail if counted else "")
    return verdict if vacuous or verdict.detail else replace(verdict, detail=detail)


def _could_miss(runs: int, critical: int | None) -> str:
    if critical is None:
        return f"{runs:,} runs could not have refuted it at this level"
    return f"a rate of bad runs below {short_text(detectable_rate(runs, critical))} could be missed"


def _refuse(formula: Formula) -> Verdict:
    raise InputError(
        f"sampled runs cannot judge {formula.text!r}: put one quantity alone on the smaller side, "
        "as in max_examples <= 2*TS"
    )
