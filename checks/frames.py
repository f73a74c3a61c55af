"""The columns that the tables of `check`, `run`, `sweep` and `compare` share.

`check` and `run` have a row for each target and claim, and `compare` for each target and teacher.
`sweep` has one for each m and claim, on the class where its worst case is nearest its bound.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from teachcert.checks.claims.claim import Bound
from teachcert.checks.claims.verdicts import LeftOut, Verdict
from teachcert.exact.terms.quantities import ExpectedExamples, Most, Tail
from teachcert.exact.terms.worst import Worst
from teachcert.reference.formats.frames import Figure, Row

NO_FIGURE = Figure.of(None)


def worst_figure(worst: Worst | None, stopped: bool = False) -> Figure:
    """After a limit, the worst that was found is no worst case, so only the range is given."""
    if worst is None:
        return NO_FIGURE
    return Figure(None if stopped and not worst.exact else worst.low, worst.low, worst.high)


def claim_rows(
    verdicts: Sequence[Verdict], left_out: Sequence[LeftOut], value: str, stopped: bool = False
) -> list[Row]:
    """A row for each claim. `value` heads the column of what was held to the bound."""

    def row(name: str, verdict: Verdict | None) -> Row:
        bound = verdict and verdict.bound
        ends = bound and bound.interval
        return {
            "claim": name,
            "verdict": verdict.verdict if verdict else "left out",
            "vacuous": bool(verdict and verdict.vacuous),
            "quantity": str(bound.quantity) if bound else None,
            value: worst_figure(verdict.worst if verdict else None, stopped),
            "bound": Figure(ends.low, ends.low, ends.high) if ends else NO_FIGURE,
            "epsilon": Figure.of(verdict.epsilon if verdict else None),
        }

    judged = {verdict.name: verdict for verdict in verdicts}
    names = dict.fromkeys([*judged, *dict(left_out)])
    return [row(name, judged.get(name)) for name in names]


def examples_allowed(bound: Bound) -> Fraction | None:
    """The number of examples that a bound speaks of, on every run, on average or on most runs."""
    match bound.quantity:
        case Tail("examples", above):
            return Fraction(above)
        case Most("examples") | ExpectedExamples():
            return bound.interval.low
    return None


def examples_claim(verdicts: Iterable[Verdict]) -> tuple[Verdict, Fraction] | None:
    """The tightest claim about the number of examples, with that number."""
    found = [(one, examples_allowed(one.bound)) for one in verdicts if one.bound]
    return min(((one, n) for one, n in found if n is not None), key=lambda p: p[1], default=None)
