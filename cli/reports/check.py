"""What `check` prints for people."""

from collections.abc import Callable, Sequence

from teachcert.checks import Report, Result
from teachcert.cli.reports.verdicts import (
    epsilon_of,
    exception_text,
    say_certification,
    say_constants,
    say_if_little_was_asked,
    say_if_symmetry_was_assumed,
    say_verdict,
    say_violations,
    show_claims,
    ts_text,
    worst_text,
)
from teachcert.cli.terminal import counted, say, show_table


def show_check(
    teacher: str, report: Report[Result], say_more: Callable[[], None] = lambda: None
) -> None:
    results = report.results
    say(f"Teacher {teacher}, against every {results[0].model} learner and every coin.")
    alike = _alike(results)
    if len(results) == 1:
        say_constants(results[0])
    else:
        say_certification(results)
    say()
    _show_worst_cases(alike)
    say()
    show_claims([result for result, _ in alike], "worst")
    if report.verdict == "proved":
        say_if_little_was_asked(claim.name for result in results for claim in result.claims)
    say_violations(result for result, _ in alike)
    say_more()
    say_if_symmetry_was_assumed(result for result, _ in alike)
    exception = exception_text(epsilon_of(results))
    say_verdict(report.verdict, _conclusion(report, exception), exception)


def _alike(results: Sequence[Result]) -> list[tuple[Result, int]]:
    """One result for each set of targets that share an exploration, with their number."""
    groups: dict[object, list[Result]] = {}
    for result in results:
        groups.setdefault(id(result.claims) if result.states else None, []).append(result)
    return [(group[0], len(group)) for group in groups.values()]


def _show_worst_cases(alike: Sequence[tuple[Result, int]]) -> None:
    figures = sorted({name for result, _ in alike for name in result.figures})
    ts = next(iter(alike[0][0].optima))
    header = ["target", ts, "P(FAIL)", "E[examples]", "examples", "rounds", *figures, "states", ""]
    rows = [
        [
            result.target + (f" +{count - 1} alike" if count > 1 else ""),
            ts_text(result),
            *map(
                worst_text,
                [
                    result.fail_probability,
                    result.expected_examples,
                    result.max_examples,
                    result.max_rounds,
                ],
            ),
            *(worst_text(result.figures[n]) if n in result.figures else "" for n in figures),
            f"{result.states:,}",
            result.verdict,
        ]
        for result, count in alike
        if result.states
    ]
    say("Worst cases, each over all learners:")
    show_table(header, rows)


def _conclusion(report: Report[Result], exception: str) -> str:
    results = report.results
    targets = f"all {len(results):,} targets" if len(results) > 1 else f"target {results[0].target}"
    if report.verdict == "proved":
        return f" for {targets}{exception}."
    count = sum(result.verdict == report.verdict for result in results)
    where = f" for {count:,} of {len(results):,} targets" if len(results) > 1 else ""
    stopped = next((result for result in results if result.limit), None)
    if report.verdict == "violated" or stopped is None:
        return f"{where}."
    untried = sum(not result.states for result in results)
    limit, states = str(stopped.limit), counted(stopped.states, "state")
    return (
        f"{where}. {limit[0].upper()}{limit[1:]}"
        + ("" if states in limit else f", after {states}")
        + (f", with target {stopped.target}. " if len(results) > 1 else ". ")
        + (f"{counted(untried, 'target')} after it went untried. " if untried else "")
        + "`teachcert run` samples classes of any size."
    )
