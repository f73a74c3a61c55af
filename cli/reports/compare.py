"""What `compare` prints."""

from collections.abc import Iterator, Sequence

from teachcert.checks import Result, Sample
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.compare import Comparison, Comparisons, why_not_compared
from teachcert.checks.growth import Growth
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
    worst_text,
)
from teachcert.cli.terminal import say, show_table
from teachcert.reference.arithmetic.numbers import short_text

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
    found = [one for c in comparisons if c.same_as is None for one in c.teachers.values()]
    say_how_to_read(comparisons, found, "k")


def say_how_to_read(
    report: Comparisons | Growth, found: Sequence[Result | Sample], *more: str
) -> None:
    """What goes under a table of these findings, which has `more` symbols of its own."""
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
    notes = tuple(note for named in reversed(found.items()) for note in notes_on(*named))
    return f"{counts}; {sizes}", tuple(cells(*named) for named in found.items()), notes


def notes_on(name: str, found: Result | Sample) -> Iterator[str]:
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


def cells(name: str, found: Result | Sample) -> tuple[str, ...]:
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


def _on_fail(found: Result | Sample) -> str:
    claim = next((claim for claim in found.claims if claim.name == "fail_probability"), None)
    if claim is None or claim.bound is None:
        return "none"
    return short_text(claim.bound.interval.high) + " (vacuous)" * claim.vacuous
