"""What `compare` prints."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from teachcert.checks import Result, Sample
from teachcert.checks.compare import Comparison
from teachcert.cli.reports.encoding import result_json, sample_json
from teachcert.cli.reports.verdicts import (
    epsilon_of,
    exception_text,
    optimum_text,
    say_if_symmetry_was_assumed,
    say_verdict,
    worst_text,
)
from teachcert.cli.terminal import say, show_table
from teachcert.exact.explorer import ExpectedExamples, Tail
from teachcert.reference.arithmetic.numbers import short_text

HEADER = ["teacher", "how", "learner", "mean", "most", "bound", "P(FAIL)", "its bound", "claims"]


def show_comparisons(comparisons: Sequence[Comparison], verdict: str) -> None:
    alike = Counter(comparison.same_as for comparison in comparisons)
    for comparison in comparisons:
        if comparison.same_as is None:
            _show(comparison, alike[comparison.target])
    say()
    say("Mean, most and bound count examples. An exact figure is the worst over all learners of")
    say(
        "a model, and a sampled one is what one learner got. No teacher could exceed a vacuous "
        "bound."
    )
    rows = [one for c in comparisons if c.same_as is None for one in c.teachers.values()]
    exact = [one for one in rows if isinstance(one, Result)]
    say_if_symmetry_was_assumed(exact)
    exception = exception_text(epsilon_of(exact))
    endings = {"proved": f"{exception}.", "consistent": ". A sample is no proof."}
    say_verdict(verdict, endings.get(verdict, "."), exception)


def _show(comparison: Comparison, alike: int) -> None:
    found = comparison.teachers
    optima = {name: one for result in found.values() for name, one in result.optima.items()}
    sizes = ", ".join(optimum_text(n, optima[n]) for n in ("TS", "TS_k", "CS") if n in optima)
    constants = next(iter(found.values())).constants
    counts = ", ".join(f"{name} = {constants[name]:,}" for name in ("m", "n", "k"))
    say()
    say(f"Target {comparison.target}{f' and {alike:,} alike' if alike else ''}: {counts}; {sizes}.")
    show_table(HEADER, (_row(name, result) for name, result in found.items()))
    for name, result in found.items():
        for claim in result.claims:
            if claim.verdict in ("violated", "unknown"):
                say(f"  {name}: {claim.name} is {claim.verdict}: {claim.statement}.")


def _row(name: str, found: Result | Sample) -> list[str]:
    if isinstance(found, Result):
        how = ["stopped at a limit" if found.limit else "exact", str(found.model)]
        worsts = found.expected_examples, found.max_examples, found.fail_probability
        mean, most, fails = map(worst_text, worsts)
    else:
        counts, failed = found.examples, sum(run.ending == "fail" for run in found.runs)
        how = ["sampled", found.learner]
        mean, most = short_text(Fraction(sum(counts), len(counts))), str(max(counts))
        fails = f"{failed} of {len(counts)}"
    bounds = _bound(found, "examples"), _bound(found, "fail_probability")
    return [name, *how, mean, most, bounds[0], fails, bounds[1], found.verdict]


def _bound(found: Result | Sample, name: str) -> str:
    claim = next((claim for claim in found.claims if claim.name == name), None)
    if claim is None or claim.bound is None:
        return "none"
    quantity, value = claim.bound.quantity, short_text(claim.bound.interval.high)
    if claim.vacuous:
        return f"{short_text(quantity.above) if isinstance(quantity, Tail) else value} vacuous"
    if isinstance(quantity, Tail):
        return f"{short_text(quantity.above)} but for {value}"
    return f"{value} on average" if isinstance(quantity, ExpectedExamples) else value


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    teachers = [
        {"teacher": name, "method": "exact", **result_json(found)}
        if isinstance(found, Result)
        else {"teacher": name, "method": "sampled", **sample_json(found)}
        for name, found in comparison.teachers.items()
    ]
    return {
        "target": comparison.target,
        "same_as": comparison.same_as,
        "verdict": comparison.verdict,
        "ts": next((one["ts"] for one in teachers if one["ts"] is not None), None),
        "teachers": teachers,
    }
