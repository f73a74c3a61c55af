"""What `run` and `audit` print for people."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median_low

from teachcert.checks import Report, Sample, Verdict
from teachcert.checks.audit import Audit
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.sampled.statistics import CONFIDENCE, Estimate
from teachcert.cli.reports.verdicts import (
    examples_bound_text,
    say_constants,
    say_symbols,
    say_verdict,
    say_violations,
    show_claims,
    ts_text,
)
from teachcert.cli.terminal import counted, say, show_table
from teachcert.exact.optima import SetReport
from teachcert.reference import Run
from teachcert.reference.arithmetic.numbers import short_text

MOST_RUNS_LISTED = 12
ERRORS_NOTE = f"After ± is half the width of an approximate {CONFIDENCE:.0%} confidence interval."


def show_samples(report: Report[Sample], teacher: str, seed: int) -> None:
    first = report.results[0]
    say(
        f"Teacher {teacher}, against the learner {first.learner} "
        f"(held to the {first.model} model), with seed {seed}."
    )
    if not all(sample.repeatable for sample in report.results):
        say(
            "The code has memory or a generator of its own, so the seed alone may not fix a run. "
            "The runs were played one after another, in one process.",
            "yellow",
        )
    _show_spread(report.results)
    numbers = {id(run): n for sample in report.results for n, run in enumerate(sample.runs, 1)}
    _show_findings(report, lambda run: f"run number {numbers[id(run)]:,}")


def _show_spread(samples: Sequence[Sample]) -> None:
    say_constants(samples)
    say()
    _say_ratios(samples)
    ts = next(iter(samples[0].optima))
    header = ["target", ts, "least", "median", "mean", "most", "bound", "runs", "failed", ""]
    say("Examples sent:")
    show_table(header, map(_spread, samples))
    say(ERRORS_NOTE)
    say()


def _say_ratios(samples: Sequence[Sample]) -> None:
    """Examples sent over TS, beside the bound over TS at the target where the most were sent."""
    known = [(sample, sample.ts) for sample in samples if sample.ts and sample.observed]
    if not known:
        return
    ratios = [Fraction(count, ts) for sample, ts in known for count in sample.observed]
    runs, mean = len(ratios), Estimate.of(ratios, samples[0].constants["m"])
    top, ts = max(known, key=lambda pair: Fraction(max(pair[0].examples), pair[1]))
    name, bound = next(iter(top.optima)), examples_bound_text(top, ts)
    at = f" (target {top.target})" if len(samples) > 1 else ""
    beside = "" if bound == "none" else f", beside a bound over {name} of {bound}"
    say(
        f"Examples sent over {name}: {mean} on average, "
        f"and {short_text(Fraction(max(top.examples), ts))} at most{at}{beside}.",
        "bold",
    )
    if failed := sum(sample.failed for sample, _ in known):
        say(f"That counts the runs that ended in FAIL, {failed:,} of {runs:,}, which may send few.")
    elif mean.mean < 1:
        say(f"A run sends fewer than {name} if the learner offers a best hypothesis early.")
    say()


def _show_findings(report: Report[Sample], which: Callable[[Run], str]) -> None:
    """The claims and the verdict. `which` names a run, so that it can be found."""
    samples = report.results
    show_claims(samples, "observed")
    level = short_text(samples[0].level, up=True)
    say(f"A true claim is wrongly refuted with probability at most {level}.")
    say_symbols(samples, "FAIL")
    say_violations([replace(s, claims=[_placed(v, which) for v in s.claims]) for s in samples])
    stopped = next((sample.limit for sample in samples if sample.limit), None)
    endings = {
        "consistent": f" with {counted(sum(len(s.runs) for s in samples), 'run')}. "
        "A sample is no proof.",
        "unknown": f": {stopped}." if stopped else ".",
    }
    claims = claims_summary(standings(samples))
    say_verdict(report.verdict, endings.get(report.verdict, "."), claims=claims)


def _placed(verdict: Verdict, which: Callable[[Run], str]) -> Verdict:
    if verdict.run is None:
        return verdict
    return replace(verdict, detail=f"This is {which(verdict.run)}. {verdict.detail}".strip())


def _spread(sample: Sample) -> list[object]:
    counts = sample.observed
    if not counts:
        return [sample.target, ts_text(sample), *"?????", 0, 0, sample.verdict]
    return [
        sample.target,
        ts_text(sample),
        min(counts),
        median_low(counts),
        sample.mean_examples,
        max(counts),
        examples_bound_text(sample),
        len(counts),
        sample.failed,
        sample.verdict,
    ]


def show_audits(report: Report[Audit]) -> None:
    audits, first = report.results, report.results[0]
    rows = [row for one in audits for row in zip(one.places, one.runs, one.sets, strict=True)]
    say(f"Read {counted(len(rows), 'run')}. Every answer was legal for a {first.model} learner.")
    if first.model.drawn_by_learner:
        say("No log can show that answers were drawn uniformly: that is taken on trust.")
    if first.teacher:
        say(f"The claims are those of {first.teacher}.")
    else:
        say("No reference teacher is named. To judge the paper's bounds too, give --teacher.")
    _show_spread(audits)
    if len(rows) <= MOST_RUNS_LISTED:
        show_table(
            ["run at", "ending", "sent", "the set sent is"],
            ([at, run.ending, len(run.sent), _kind(s) + _reason(s, run)] for at, run, s in rows),
        )
    else:
        counts = Counter(_kind(one) for _, _, one in rows)
        firsts = {_kind(one): at for at, _, one in reversed(rows)}
        show_table(
            ["the set sent is", "runs", "first at"],
            ([kind, f"{count:,}", firsts[kind]] for kind, count in counts.most_common()),
        )
    if any(run.ending == "accept" and not one.teaching for _, run, one in rows):
        say("A run can rightly end without a teaching set, if a best hypothesis is offered early.")
    say()
    places = {id(run): at for at, run, _ in rows}
    _show_findings(report, lambda run: f"the run at {places[id(run)]}")


def _kind(one: SetReport) -> str:
    if not one.minimal:
        return "a teaching set, but not minimal" if one.teaching else "no teaching set"
    return {
        True: "a minimum teaching set",
        False: "a minimal teaching set, but not minimum",
        None: "a minimal teaching set, and perhaps minimum",
    }[one.minimum]


def _reason(one: SetReport, run: Run) -> str:
    if one.rival is not None:
        return f": {run.task.names[one.rival]} is not ruled out"
    return "" if one.redundant is None else f": {run.task.examples[one.redundant]} is redundant"
