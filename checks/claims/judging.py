"""The one judge of exact verdicts. It reads worst cases from the explorer, from the kernel or from
bounding classes, and "proved" is said only once it has said so from the kernel's."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Protocol

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, between, refuse_hidden_figures
from teachcert.checks.claims.vacuity import is_vacuous
from teachcert.checks.claims.verdicts import LeftOut, Outcome, Verdict, judge_all, title_of
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.quantities import Most, Quantity, Tail
from teachcert.exact.terms.worst import Value, Worst
from teachcert.reference.arithmetic.numbers import short_text

TOO_CLOSE = "the value and the bound agree to more digits than were computed"
ONLY_BOUNDED = "on so wide a class, a tail is only bounded from above, and that bound is too high"


class Values(Protocol):
    """A teacher's worst cases, as far as they are known."""

    @property
    def epsilon(self) -> Fraction: ...
    @property
    def limit(self) -> str | None: ...
    @property
    def figures(self) -> Collection[str]: ...

    def worst(self, quantity: Quantity, *, from_below: bool) -> Worst:
        """Its low end may be 0 unless it is wanted `from_below` too."""


def judge_claims(
    values: Values, claims: Sequence[Claim | Formula], context: Context
) -> tuple[list[Verdict], list[LeftOut]]:
    """The verdicts on the claims that apply, and why the others do not."""
    refuse_hidden_figures(claims, values.figures)
    return judge_all(
        claims,
        context,
        lambda figure: figure in values.figures or bool(values.limit),
        partial(judge_bounds, values, context.m),
        partial(judge_formula, values, context),
    )


def judge(values: Values, context: Context, claim: Claim | Formula) -> Verdict:
    """The verdict on a claim that applies. A violation is real even at a limit."""
    if isinstance(claim, Formula):
        return judge_formula(values, context, claim)
    return judge_bounds(values, context.m, claim, claim.bounds(context))


def require_confirmed(found: Verdict, by_kernel: Verdict) -> None:
    if by_kernel.verdict != "proved" or by_kernel.epsilon > found.epsilon:
        raise ProofRejected(f"the kernel's values do not prove {found.name}")


def judge_bounds(values: Values, m: int, claim: Claim, bounds: Sequence[Bound]) -> Verdict:
    """The verdict on the bound that does worst."""
    vacuous = all(bound.is_vacuous(m) for bound in bounds)
    verdicts = []
    for bound in bounds:
        worst = values.worst(bound.quantity, from_below=False)
        outcome: Outcome = "proved"
        detail, epsilon = "", Fraction(0)
        if bound.excludes(worst.low):
            outcome = "violated"
        elif values.limit or not bound.admits_but_for_cut(worst):
            is_open = isinstance(bound.quantity, Tail) and worst.low == 0 < worst.uncut
            outcome, detail = "unknown", values.limit or (ONLY_BOUNDED if is_open else TOO_CLOSE)
        elif not bound.admits(worst.high):
            epsilon = values.epsilon
        verdicts.append(Verdict(*title_of(claim), outcome, vacuous, bound, worst, epsilon, detail))
    if len(verdicts) == 1:
        return verdicts[0]
    ranks = ["proved", "unknown", "violated"]
    return max(
        verdicts,
        key=lambda v: (
            ranks.index(v.verdict),
            v.epsilon,
            v.bound is not None and not v.bound.is_vacuous(m),
            v.tightness,
        ),
    )


def judge_formula(values: Values, context: Context, formula: Formula) -> Verdict:
    vacuous = is_vacuous(formula, context)
    worsts = {q: values.worst(q, from_below=not vacuous) for q in formula.quantities(context)}

    def holds(ends: dict[Quantity, tuple[Value, Value]]) -> bool | None:
        return formula.holds(context, lambda quantity: between(*ends[quantity]))

    answer = holds({q: (worst.low, worst.high) for q, worst in worsts.items()})
    epsilon = Fraction(0)
    if answer is None and vacuous:
        answer = True
    elif answer is None and values.epsilon and formula.only_orders:
        # The greatest totals are read off the runs that were not cut, which fixes no exact value.
        ends = {q: (w.low, w.uncut if isinstance(q, Most) else w.high) for q, w in worsts.items()}
        answer, epsilon = holds(ends) or None, values.epsilon
    outcome: Outcome = "proved" if answer else "unknown" if answer is None else "violated"
    if values.limit and answer:
        outcome = "unknown"
    told = (f"{q} {'=' if w.exact else '≥'} {value_text(w.low)}" for q, w in worsts.items())
    return Verdict(
        *title_of(formula),
        outcome,
        vacuous,
        epsilon=epsilon if outcome == "proved" else Fraction(0),
        detail=", ".join(told),
        shown_by=next(iter(worsts.values()), None),
    )


def with_witness(verdict: Verdict) -> Verdict:
    """With a run that shows it, if it is a violation that the explorer found."""
    worst = verdict.worst or verdict.shown_by
    if verdict.verdict != "violated" or worst is None:
        return verdict
    return replace(verdict, run=worst.strategy.run(), strategy=worst.strategy)


def value_text(value: Fraction | float, digits: int = 2) -> str:
    """A worst case for people."""
    if isinstance(value, float):
        return "unbounded" if value > 0 else "-∞"
    return short_text(value, digits)


def digits_apart(value: Fraction | float, bound: Fraction) -> int:
    """How many digits `value_text` needs to show that the two differ."""
    return next((d for d in range(2, 40) if value_text(value, d) != value_text(bound, d)), 2)
