"""What `compare` and `growth` print."""

from collections.abc import Iterator
from fractions import Fraction

from teachcert.checks import Result, Sample
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.compare import Comparison, Comparisons, Costs, Found, why_not_compared
from teachcert.checks.growth import MOST_TARGETS, Growth, Point
from teachcert.checks.sampled.statistics import Estimate
from teachcert.cli.reports.key import say_key
from teachcert.cli.reports.run import ERRORS_NOTE
from teachcert.cli.reports.verdicts import (
    cut_note,
    epsilon_of,
    examples_bound_text,
    exception_text,
    is_cut,
    optimum_text,
    say_how_explored,
    say_verdict,
    ts_text,
    worst_text,
)
from teachcert.cli.terminal import say, show_table
from teachcert.reference.arithmetic.numbers import short_text
from teachcert.reference.classes import TARGET

HEADER = ["teacher", "how", "learner", "mean", "most", "bound", "P(FAIL)", "its bound", "claims"]
Table = tuple[str, tuple[tuple[str, ...], ...], tuple[str, ...]]
"""What is printed for a target: its sizes, its rows, and notes on them."""
NO_COUNT = "–"


def show_comparisons(comparisons: Comparisons) -> None:
    tables = {one.target: _table(one) for one in comparisons if one.same_as is None}
    groups: dict[Table, list[str]] = {}
    for one in comparisons:
        groups.setdefault(tables[one.same_as or one.target], []).append(one.target)
    for (sizes, rows, notes), targets in groups.items():
        alike = f" and {len(targets) - 1:,} alike" if targets[1:] else ""
        say()
        say(f"Target {targets[0]}{alike}: {sizes}.")
        show_table(HEADER, rows)
        for note in notes:
            say(f"  {note}")
    _say_how_to_read(comparisons, "k")


def _say_how_to_read(report: Costs, *more: str) -> None:
    """What goes under its table, which has `more` symbols of its own."""
    found = [one for each in report.by_teacher.values() for one in each]
    exact = [one for one in found if isinstance(one, Result)]
    say()
    say("Mean, most and bound count examples, in runs that fail too, so read them beside P(FAIL).")
    if exact:
        say("An exact figure is the worst over all learners of the kind named.")
    if len(exact) < len(found):
        say("A sampled figure is what one learner got, so the worst case may be higher.")
        say(ERRORS_NOTE)
    learners = {str(one.model) if isinstance(one, Result) else one.learner for one in found}
    if len({str(one.model) for one in found}) > 1:
        say("Rows with different learners do not rank the teachers. --model gives all the same.")
    if any("vacuous" in examples_bound_text(one) + _on_fail(one) for one in found):
        say("No teacher could exceed a vacuous bound here, so it is no evidence.")
    if cut := [one.epsilon for one in exact if is_cut(one)]:
        say(cut_note(max(cut)))
    sizes = {name for one in found for name in one.optima}
    say_key(["FAIL m n", *sizes, *map(examples_bound_text, found), *more], learners=learners)
    say_how_explored((result.by_history for result in exact), ours=True)
    verdict, exception = report.verdict, exception_text(epsilon_of(exact))
    endings = {"proved": f"{exception}.", "consistent": ". A sample is no proof."}
    say_verdict(verdict, endings.get(verdict, "."), exception, report.claims_summary())


def _table(comparison: Comparison) -> Table:
    found = dict(
        sorted(comparison.teachers.items(), key=lambda pair: bool(why_not_compared(pair[1])))
    )
    optima = {name: one for result in found.values() for name, one in result.optima.items()}
    sizes = ", ".join(optimum_text(n, optima[n]) for n in ("TS", "TS_k", "CS") if n in optima)
    constants = next(iter(found.values())).constants
    counts = ", ".join(f"{name} = {constants[name]:,}" for name in ("m", "n", "k"))
    notes = tuple(note for named in reversed(found.items()) for note in _notes(*named))
    return f"{counts}; {sizes}", tuple(_cells(*named) for named in found.items()), notes


def _notes(name: str, found: Found) -> Iterator[str]:
    if reason := why_not_compared(found):
        yield f"{name} is not compared, since it does not always teach: {reason}."
    for claim in found.claims:
        if claim.verdict in ("violated", "unknown"):
            yield f"{name}: {claim.name} is {claim.verdict}.{_demand(claim)}"
    if isinstance(found, Sample):
        yield f"{name} is sampled: {str(found.why_sampled).rstrip('.')}."
        if not found.repeatable:
            yield f"{name} has memory or a generator of its own, so the seed may not fix a run."


def _demand(claim: Verdict) -> str:
    return f" The claim is “{claim.statement}”." * (claim.statement != claim.name)


def _cells(name: str, found: Found) -> tuple[str, ...]:
    if isinstance(found, Result):
        how = ["stopped at a limit" if found.limit else "exact", str(found.model)]
        worsts = found.expected_examples, found.max_examples, found.fail_probability
        mean, most, fails = (worst_text(worst, is_cut(found)) for worst in worsts)
    else:
        counts, how = found.examples, ["sampled", found.learner]
        mean, most = str(found.mean_examples or "?"), str(max(counts))
        fails = f"{found.failed} of {len(counts)}"
    if why_not_compared(found):
        mean = most = NO_COUNT
    return name, *how, mean, most, examples_bound_text(found), fails, _on_fail(found), found.verdict


def _on_fail(found: Found) -> str:
    claim = next((claim for claim in found.claims if claim.name == "fail_probability"), None)
    if claim is None or claim.bound is None:
        return "none"
    return short_text(claim.bound.interval.high) + " (vacuous)" * claim.vacuous


def show_growth(title: str, growth: Growth) -> None:
    points = growth.points
    rows = [_growth_row(point) for each in growth.series.values() for point in each]
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    say(title)
    say()
    show_table(header, ([row[name] for name in header] for row in rows))
    first_at: dict[str, int] = {}
    for point in points:
        for note in _notes(point.teacher, point.found):
            first_at.setdefault(note, point.size)
    for note, size in first_at.items():
        say(f"  At size {size:,}, {note}")
    if "target" in header:
        say(f"A row is about one target: by default the costliest of up to {MOST_TARGETS}.")
    if "best" in header:
        say("Means are over a uniform leaf. A claim must hold on each leaf, and not on average.")
        say("Best is the least mean of any teacher that always teaches.")
    _say_how_to_read(growth)


def _growth_row(point: Point) -> dict[str, str]:
    found, best = point.found, point.best_expected
    row = dict(zip(HEADER, _cells(point.teacher, found), strict=True))
    ratio = NO_COUNT
    if found.ts and not found.limit and not why_not_compared(found):
        if isinstance(found, Result):
            ratio = short_text(Fraction(found.expected_examples.low) / found.ts)
        elif mean := found.mean_examples:
            ratio = str(Estimate(mean.mean / found.ts, mean.error / found.ts))
    return {
        "teacher": row["teacher"],
        "size": f"{point.size:,}",
        **{name: f"{found.constants[name]:,}" for name in ("m", "n")},
        "target": "" if found.target == TARGET else found.target,
        "TS": ts_text(found),
        "best": "" if best is None else short_text(best),
        **{name: row[name] for name in ("how", "learner", "mean")},
        "mean/TS": "" if found.ts == 1 else ratio,
        **{name: row[name] for name in ("most", "bound", "P(FAIL)", "claims")},
    }
