"""What `teachcert prune` prints."""

from collections.abc import Sequence
from typing import Any

from teachcert.checks.claims.verdicts import overall
from teachcert.checks.pruning import PruningReport
from teachcert.cli.reports.key import say_key
from teachcert.cli.terminal import VERDICT_STYLES, counted, say, show_table
from teachcert.exact.optima import Optimum
from teachcert.reference.formats.names import first_few
from teachcert.reference.formats.records import fields_of

MOST_ROWS, MOST_NAMES = 40, 12

Result = tuple[PruningReport, Optimum | None]
"""With TS, unless the target is out of the class."""


def result_json(report: PruningReport, optimum: Optimum | None) -> dict[str, Any]:
    """`ts` and `lower_bound` are the ends of what is known of TS, or null without the target."""
    ends = {"ts": optimum and optimum.size, "lower_bound": optimum and optimum.lower_bound}
    return fields_of(report, "verdict") | ends


def show_prunings(results: Sequence[Result], skipped: int, verdict: str) -> None:
    """What was kept for each target, then the claims over all targets."""
    reports = [report for report, _ in results]
    say()
    show_table(
        ["target", "given", "kept", "TS", "queries", "kept examples"],
        (_row(*result) for result in results[:MOST_ROWS]),
    )
    if len(results) > MOST_ROWS:
        say(f"... and {counted(len(results) - MOST_ROWS, 'more target')}; --json has them all.")
    if any(len(report.kept) > 1 for report in reports):
        say("What is kept depends on the learner. The largest set is shown.")
    if untaught := [report for report in reports if report.rival is not None]:
        say(
            f"The given set is no teaching set for {counted(len(untaught), 'target')}: "
            f"with target {untaught[0].target}, it leaves {untaught[0].rival} consistent."
        )
    say()
    rows = []
    for claims in zip(*(report.claims for report in reports), strict=True):
        vacuous = sum(claim.vacuous for claim in claims)
        note = "vacuous" if vacuous == len(claims) else f"vacuous for {vacuous}" * bool(vacuous)
        worst = overall((claim.verdict for claim in claims), "unknown" if skipped else "proved")
        rows.append([claims[0].name, worst, claims[0].statement, note])
    show_table(["claim", "verdict", "statement", ""], rows)
    if any(row[-1] for row in rows):
        say("A vacuous claim is one that no pruner could violate here, so it is no evidence.")
    say_key(
        ["TS"],
        X="the examples given",
        Y="the labels",
        queries="the most questions put to a learner",
    )
    _say_faults(reports)
    for limit in dict.fromkeys(filter(None, (report.limit for report in reports))):
        say(f"Not every answer was tried: {limit}.")
    if skipped:
        say(f"Time ran out with {counted(skipped, 'target')} not reached.")
    say()
    scope = " against every memoryless learner" if verdict == "proved" else ""
    say(f"Verdict: {verdict}{scope}.", VERDICT_STYLES[verdict])


def _row(report: PruningReport, optimum: Optimum | None) -> list[object]:
    ts: object = "-"
    if optimum:
        ts = optimum.size if optimum.optimal else f"{optimum.lower_bound} to {optimum.size}"
    queries = f"{'≥ ' * bool(report.limit)}{report.max_queries}"
    return [
        report.target,
        len(report.given),
        len(report.kept[0]) if report.kept else "?",
        ts,
        "endless" if report.max_queries is None else queries,
        first_few(report.kept[0], MOST_NAMES) if report.kept else "",
    ]


def _say_faults(reports: Sequence[PruningReport]) -> None:
    """Each violated claim once."""
    said = set()
    for report in reports:
        for claim in report.claims:
            if claim.fault and claim.name not in said:
                said.add(claim.name)
                say()
                say(f"{claim.name} is violated with target {report.target}:", "bold red")
                if claim.answers:
                    say(f"  The learner answers {first_few(claim.answers, MOST_NAMES)}.")
                say(f"  Then {claim.fault}.")
