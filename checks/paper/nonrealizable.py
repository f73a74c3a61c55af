"""The claims of the non-realizable teacher and its wrapper."""

from fractions import Fraction

from teachcert.checks.claims.claim import Bound
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import Given, L, never_fails
from teachcert.exact.terms.quantities import Measure, Peak, Tail
from teachcert.reference import WorstCase, clg
from teachcert.reference.arithmetic.intervals import exp
from teachcert.reference.models import is_within
from teachcert.reference.teachers.agno import phase_reaching
from teachcert.reference.teachers.nonrealizable import paper_rate

KAPPA = Measure("κ", lambda event: event.answer and event.answer.errors_sent)


def _fewest_errors_learner(c: Context) -> str | None:
    if is_within(c.model, WorstCase(), c.task):
        return None
    return "it needs a learner that offers a hypothesis with the fewest errors on what was sent"


def _F(c: Context) -> int:
    """The bound on the weights. Only a teacher that is told k gets TS_k (erratum E5)."""
    told_k = getattr(c.reference, "inner", c.reference).told_k
    told = told_k is not None and told_k >= c.task.k
    return 1 + (c.TS if told else c.CS) * L(c.m)


def _papers_rate(c: Context) -> str | None:
    if c.reference.rate >= c.m:
        return None
    if c.reference.rate < paper_rate(c.setting):
        return f"λ = {c.reference.rate} is below both m and the paper's {paper_rate(c.setting)}"
    least = max(4, c.task.n)
    return None if least <= c.setting.N else f"it needs N ≥ {least}, and N is {c.setting.N}"


def _examples(c: Context) -> list[Bound]:
    mean = c.reference.rate * _F(c)
    return [Bound(Tail("examples", 2 * mean), exp(-mean / 3))]


def _restarts(c: Context) -> int:
    """Once λ ≥ m every coin is certain, and the phase cannot fail."""
    return clg(c.m / c.reference.inner.rate)


def _examples_over_phases(c: Context) -> list[Bound]:
    first = c.reference.inner.rate
    phases = 1 + clg((10 << phase_reaching(max(c.task.n, 4) * c.m)) / first)
    return [Bound(Tail("examples", 2 * first * (2**phases - 1) * _F(c)), Fraction(1, c.m))]


given = Given(_fewest_errors_learner)
LEMMA_7 = (
    given.claim(
        "kappa",
        "κ ≤ k on every run, which is a fact about the learner and tests no teacher",
        "Lemma 7",
        lambda c: [Bound(Peak(KAPPA), c.task.k, ceiling=c.most_errors)],
    ),
    given.always(
        "rounds",
        "rounds ≤ (k+1)·n + 1 on every run",
        "Lemma 7",
        lambda c: (c.task.k + 1) * c.task.n + 1,
    ),
)
NONREALIZABLE = (
    *LEMMA_7,
    given.always(
        "weight",
        "weight ≤ F = 1 + CS·L(m) on every run, with TS_k for CS if it is told k",
        "Lemma 8",
        _F,
    ),
    given.claim(
        "examples", "examples ≤ 2λF, with probability ≥ 1 − e^(−λF/3)", "Lemma 8", _examples
    ),
    given.fails(
        "P(FAIL) ≤ 1/(2m), which is false for some classes with k near λ (erratum E6)",
        "Lemma 9",
        lambda c: Fraction(1, 2 * c.m),
        _papers_rate,
    ),
)
NONREALIZABLE_AGNO = (
    *LEMMA_7,
    given.always("restarts", "it stops by the first phase with λ ≥ m", "Theorem 4", _restarts),
    given.always(
        "weight",
        "weight ≤ F for each of those phases, on every run",
        "Lemma 8",
        lambda c: (1 + _restarts(c)) * _F(c),
    ),
    given.claim(
        "examples",
        "examples ≤ the sum of 2λF up to the phase for n·m, with probability ≥ 1 − 1/m, "
        "which rests on Lemma 9 (erratum E6)",
        "Theorem 4",
        _examples_over_phases,
    ),
    never_fails("Theorem 4"),
)
