"""What `compare` prints."""

from fractions import Fraction
from typing import Any

from teachcert.checks import Result, Sample
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.compare import Comparison, Comparisons, why_not_compared
from teachcert.cli.reports.encoding import result_json, sample_json
from teachcert.cli.reports.key import say_key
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
    exact = [one for one in found if isinstance(one, Result)]
    say()
    say("Mean, most and bound count examples, in runs that fail too, so read them beside P(FAIL).")
    if exact:
        say("An exact figure is the worst over all learners of the kind named.")
    if len(exact) < len(found):
        say("A sampled figure is what one learner got.")
    learners = {str(one.model) if isinstance(one, Result) else one.learner for one in found}
    if len(learners) > 1:
        say("Rows with different learners do not rank the teachers. --model gives all the same.")
    if any("vacuous" in cell for _, rows, _ in groups for row in rows for cell in row[5:]):
        say("No teacher could exceed a vacuous bound here, so it is no evidence.")
    if cut := [one.epsilon for one in exact if is_cut(one)]:
        say(cut_note(max(cut)))
    bounds = (row[HEADER.index("bound")] for _, rows, _ in groups for row in rows)
    say_key(["FAIL", *bounds, *(sizes for sizes, _, _ in groups)], learners=learners)
    say_how_explored((result.by_history for result in exact), ours=True)
    verdict, exception = comparisons.verdict, exception_text(epsilon_of(exact))
    endings = {"proved": f"{exception}.", "consistent": ". A sample is no proof."}
    say_verdict(verdict, endings.get(verdict, "."), exception, comparisons.claims_summary())


def _table(comparison: Comparison) -> Table:
    found = dict(
        sorted(comparison.teachers.items(), key=lambda pair: bool(why_not_compared(pair[1])))
    )
    optima = {name: one for result in found.values() for name, one in result.optima.items()}
    sizes = ", ".join(optimum_text(n, optima[n]) for n in ("TS", "TS_k", "CS") if n in optima)
    constants = next(iter(found.values())).constants
    counts = ", ".join(f"{name} = {constants[name]:,}" for name in ("m", "n", "k"))
    notes = []
    for name, result in found.items():
        if reason := why_not_compared(result):
            notes.append(f"{name} is not compared, since it does not always teach: {reason}.")
        for claim in result.claims:
            if claim.verdict in ("violated", "unknown"):
                notes.append(f"{name}: {claim.name} is {claim.verdict}.{_demand(claim)}")
    return f"{counts}; {sizes}", tuple(_row(*named) for named in found.items()), tuple(notes)


def _demand(claim: Verdict) -> str:
    return f" The claim is “{claim.statement}”." * (claim.statement != claim.name)


def _row(name: str, found: Result | Sample) -> tuple[str, ...]:
    if isinstance(found, Result):
        how = ["stopped at a limit" if found.limit else "exact", str(found.model)]
        worsts = found.expected_examples, found.max_examples, found.fail_probability
        mean, most, fails = (worst_text(worst, is_cut(found)) for worst in worsts)
    else:
        counts, how = found.examples, ["sampled", found.learner]
        mean, most = short_text(Fraction(sum(counts), len(counts))), str(max(counts))
        fails = f"{found.failed} of {len(counts)}"
    if why_not_compared(found):
        mean = most = NO_COUNT
    return name, *how, mean, most, examples_bound_text(found), fails, _on_fail(found), found.verdict


def _on_fail(found: Result | Sample) -> str:
    claim = next((claim for claim in found.claims if claim.name == "fail_probability"), None)
    if claim is None or claim.bound is None:
        return "none"
    return short_text(claim.bound.interval.high) + " (vacuous)" * claim.vacuous


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    teachers = [
        {"teacher": name, "method": "exact", **result_json(found)}
        if isinstance(found, Result)
        else {"teacher": name, "method": "sampled", **sample_json(found)}
        for name, found in comparison.teachers.items()
    ]
    for one, found in zip(teachers, comparison.teachers.values(), strict=True):
        one["not_compared"] = why_not_compared(found)
    return {
        "target": comparison.target,
        "same_as": comparison.same_as,
        "verdict": comparison.verdict,
        "ts": next((one["ts"] for one in teachers if one["ts"] is not None), None),
        "teachers": teachers,
    }
