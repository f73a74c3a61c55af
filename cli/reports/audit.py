"""What `audit` prints for people."""

from collections import Counter

from teachcert.checks import Report
from teachcert.checks.audit import Audit
from teachcert.cli.reports.run import show_findings, show_spread
from teachcert.cli.terminal import counted, say, show_table
from teachcert.exact.optima import SetReport
from teachcert.reference import Run

MAX_ROWS = 12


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
    show_spread(audits)
    if len(rows) <= MAX_ROWS:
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
    show_findings(report, lambda run: f"the run at {places[id(run)]}")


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
