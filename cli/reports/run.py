"""What `run` prints for people."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median_low

from teachcert.checks import Report, Sample, Verdict
from teachcert.cli.reports.verdicts import (
    say_certification,
    say_constants,
    say_verdict,
    say_violations,
    show_claims,
    ts_text,
)
from teachcert.cli.terminal import counted, say, show_table
from teachcert.exact.explorer import Tail
from teachcert.reference import Run
from teachcert.reference.arithmetic.numbers import short_text


def show_samples(report: Report[Sample]) -> None:
    show_spread(report.results)
    numbers = {id(run): n for sample in report.results for n, run in enumerate(sample.runs, 1)}
    show_findings(report, lambda run: f"run number {numbers[id(run)]:,}")


def show_spread(samples: Sequence[Sample]) -> None:
    if len(samples) == 1:
        say_constants(samples[0])
    else:
        say_certification(samples)
    say()
    say("Examples sent:")
    ts = next(iter(samples[0].optima))
    header = ["target", ts, "least", "median", "mean", "most", "bound", "runs", "failed", ""]
    show_table(header, map(_spread, samples))
    say()


def show_findings(report: Report[Sample], which: Callable[[Run], str]) -> None:
    """The claims and the verdict. `which` names a run, so that it can be found."""
    samples = report.results
    show_claims(samples, "observed")
    say(f"Each test refutes a true claim with probability ≤ {short_text(samples[0].level)}.")
    say_violations([replace(s, claims=[_placed(v, which) for v in s.claims]) for s in samples])
    stopped = next((sample.limit for sample in samples if sample.limit), None)
    endings = {
        "consistent": f" with {counted(sum(len(s.runs) for s in samples), 'run')}. "
        "A sample is no proof.",
        "unknown": f": {stopped}." if stopped else ".",
    }
    say_verdict(report.verdict, endings.get(report.verdict, "."))


def _placed(verdict: Verdict, which: Callable[[Run], str]) -> Verdict:
    if verdict.run is None:
        return verdict
    return replace(verdict, detail=f"This is {which(verdict.run)}. {verdict.detail}".strip())


def _spread(sample: Sample) -> list[object]:
    counts = sample.examples
    bound = next((claim.bound for claim in sample.claims if claim.name == "examples"), None)
    most = None
    if bound:
        most = bound.quantity.above if isinstance(bound.quantity, Tail) else bound.interval.low
    return [
        sample.target,
        ts_text(sample),
        min(counts),
        median_low(counts),
        short_text(Fraction(sum(counts), len(counts))),
        max(counts),
        "" if most is None else short_text(most),
        len(counts),
        sum(run.ending == "fail" for run in sample.runs),
        sample.verdict,
    ]
