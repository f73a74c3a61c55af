"""The claims of A_close and its wrapper. Each run is held to the bound for its own err₁."""

from fractions import Fraction
from itertools import permutations
from math import floor

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import Given, L, never_fails, target_in_class
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.quantities import Measure, Most, Peak, Tail
from teachcert.reference import Smooth
from teachcert.reference.arithmetic.intervals import exp
from teachcert.reference.models import is_within
from teachcert.reference.teachers.agno import phase_reaching
from teachcert.reference.teachers.close import draws_in_phase

ERRORS = Measure("errors of an answer", lambda event: event.answer and event.answer.errors)
GROWTH = Measure("errors / err₁", lambda event: event.amount("growth"), figure="growth")
MAX_PAIRED = 64


def _alpha(c: Context) -> Fraction:
    return Fraction(c.reference.learner_model.alpha)


def _smooth_learner(c: Context) -> str | None:
    if is_within(c.model, Smooth(_alpha(c)), c.task):
        return None
    return f"it needs a {Smooth(_alpha(c))} learner, not a {c.model} one"


def _openings(c: Context) -> list[int]:
    return sorted({len(errors) for errors in c.task.errors})


def _overlap(c: Context) -> list[Bound]:
    alpha = _alpha(c)

    def excess(errors: int, shared: int, last_errors: int) -> Fraction:
        return errors - 2 * shared - alpha * last_errors

    def of(event: Event) -> Fraction | None:
        answer = event.answer
        if answer is None or answer.last_errors is None or answer.shared_errors is None:
            return None
        return excess(answer.errors, answer.shared_errors, answer.last_errors)

    ceiling = None
    if len(c.rivals) <= MAX_PAIRED:
        pairs = permutations(map(frozenset, c.rivals), 2)
        ceiling = max((excess(len(new), len(new & old), len(old)) for old, new in pairs), default=0)
    return [Bound(Peak(Measure("|B′| − 2·|B′∩B| − α·|B|", of)), 0, ceiling=ceiling)]


def _each_run(amount: str, statement: str, source: str) -> Claim:
    def bounds(c: Context) -> list[Bound]:
        draws = c.reference.r if amount == "examples" else 1
        return [Bound(Most(amount, opening=e), draws * c.TS * L(e)) for e in _openings(c)]

    return given.claim(amount, statement, source, bounds)


def _over_phases(amount: str, statement: str) -> Claim:
    def bounds(c: Context) -> list[Bound]:
        alpha, i0 = _alpha(c), c.reference.phase
        phases = range(i0, max(i0, phase_reaching(c.task.n)) + 1)
        probability = Fraction(1, c.task.n)
        if amount == "restarts":
            return [Bound(Tail(amount, len(phases) - 1), probability)]

        def total(err1: int) -> int:
            return sum(
                (draws_in_phase(i, alpha) if amount == "examples" else 1)
                * c.TS
                * L(min(c.most_errors, floor((4 + 2 * alpha) ** (i - i0) * err1)))
                for i in phases
            )

        return [Bound(Tail(amount, total(e), opening=e), probability) for e in _openings(c)]

    return given.claim(amount, f"{statement}, with probability ≥ 1 − 1/n", "Theorem 6", bounds)


given = Given(target_in_class, _smooth_learner)
OVERLAP = given.claim(
    "overlap",
    "|B′| ≤ 2·|B′∩B| + α·|B| for successive answers, which is a fact about the learner and tests "
    "no teacher",
    "Lemma 4 (a)",
    _overlap,
)

CLOSE = (
    OVERLAP,
    given.claim(
        "growth",
        "no answer has more than (4+2α)·err₁ errors",
        "Lemma 4 (b)",
        lambda c: [
            Bound(Peak(ERRORS, opening=err1), (4 + 2 * _alpha(c)) * err1, ceiling=c.most_errors)
            for err1 in _openings(c)
            if err1 or not c.rivals
        ],
    ),
    _each_run("doublings", "doublings ≤ TS·L(err₁) on every run", "Lemma 1"),
    _each_run("weight", "weight added ≤ TS·L(err₁) on every run", "Lemma 1"),
    _each_run("examples", "examples ≤ r·TS·L(err₁) on every run", "Theorem 5"),
    given.fails(
        "P(FAIL) ≤ (n−1)·e^(−r·(1−2α)/4)",
        "Theorem 5",
        lambda c: len(c.rivals) * exp(-c.reference.r * (1 - 2 * _alpha(c)) / 4),
    ),
)
CLOSE_AGNO = (
    OVERLAP,
    given.claim(
        "growth",
        "no answer has more than (4+2α) times the errors that opened its phase",
        "Lemma 4 (b)",
        lambda c: [Bound(Peak(GROWTH), 4 + 2 * _alpha(c))],
    ),
    _over_phases("restarts", "it stops by phase j"),
    _over_phases("doublings", "doublings ≤ the sum of Lemma 1's bound up to phase j"),
    _over_phases("examples", "examples ≤ the sum of Theorem 5's bound up to phase j"),
    never_fails("Theorem 6"),
)
