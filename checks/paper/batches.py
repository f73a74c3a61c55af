"""The claims of A_rand."""

from fractions import Fraction

from teachcert.checks.claims.claim import Bound
from teachcert.checks.claims.context import Context
from teachcert.checks.paper.common import Given, never_fails, target_in_class
from teachcert.exact.terms.events import Event
from teachcert.exact.terms.quantities import Measure, Tail
from teachcert.reference import Uniform, clg
from teachcert.reference.arithmetic.intervals import ln


def _U(c: Context) -> int:
    """The least power of two from TS·max(12·ln n, 80·ln m) up, where n counts hypotheses."""
    least = c.TS * max((12 * ln(len(c.task.errors))).high, (80 * ln(c.m)).high)
    return 1 << clg(least)


def _batches(c: Context) -> list[Bound]:
    U = _U(c)

    def counted(event: Event) -> int:
        too_large = event.answer is not None and event.answer.batch > U
        return 4 * U + 1 if too_large else event.new

    examples = Measure(f"examples, with a batch above {U} counted as too many", counted)
    return [Bound(Tail(examples, 4 * U), Fraction(2, c.m**3))]


given = Given(
    target_in_class,
    lambda c: (
        None if c.model == Uniform() else f"it needs the uniform learner, not a {c.model} one"
    ),
    lambda c: None if min(c.m, len(c.task.errors)) >= 2 else "it needs m ≥ 2 and n ≥ 2",
)

RAND = (
    given.claim(
        "examples",
        "examples ≤ 4U, with probability ≥ 1 − 2/m³",
        "Theorem 7",
        lambda c: [Bound(Tail("examples", 4 * _U(c)), Fraction(2, c.m**3))],
    ),
    given.claim(
        "batch",
        "examples ≤ 4U and no batch is larger than U, with probability ≥ 1 − 2/m³",
        "Theorem 7",
        _batches,
    ),
    never_fails("Figure 2"),
)
