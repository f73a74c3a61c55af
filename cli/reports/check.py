"""What `check` and `replay` print for people."""

from collections.abc import Callable, Sequence

from teachcert.checks import Report, Result
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.counterexamples import Replay
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import FIRST_LESSON
from teachcert.cli.exports import Exports, say_counterexample
from teachcert.cli.reports.verdicts import (
    caveats,
    caveats_text,
    cut_note,
    epsilon_of,
    is_cut,
    learners_text,
    say_constants,
    say_how_confirmed,
    say_how_explored,
    say_if_little_was_asked,
    say_symbols,
    say_verdict,
    say_violations,
    show_claims,
    ts_text,
    worst_text,
)
from teachcert.cli.terminal import counted, say, show_table, source_name, targets_text


def show_check(
    teacher: str, report: Report[Result], say_more: Callable[[], None] = lambda: None
) -> None:
    results = report.results
    say(f"Teacher {teacher}, against {learners_text(results[0].model)} and every coin.")
    unsure = any(result.limit for result in results)  # the evidence may be what stopped it
    say_how_explored(
        (result.by_history for result in results), unsure or teacher.lower() in TEACHERS
    )
    say_constants(results)
    say_how_confirmed(results)
    say()
    _show_worst_cases(results)
    say()
    show_claims(results, "worst")
    if report.verdict == "proved":
        say_if_little_was_asked(claim.name for result in results for claim in result.claims)
    say_symbols(results, "FAIL states", E="the mean, over the coins")
    say_violations(results)
    say_more()
    exception = caveats_text(results)
    claims = claims_summary(standings(results))
    say_verdict(report.verdict, _conclusion(report, exception), exception, claims)


def _show_worst_cases(results: Sequence[Result]) -> None:
    """Targets with the same figures share a row."""
    figures = sorted({name for result in results for name in result.figures})
    groups: dict[tuple[str, ...], list[Result]] = {}
    for result in results:
        if result.states:
            worsts = [*result.worsts.values(), *map(result.figures.get, figures)]
            texts = (worst_text(worst, is_cut(result)) if worst else "" for worst in worsts)
            groups.setdefault((ts_text(result), *texts, result.verdict), []).append(result)
    rows = [
        [
            targets_text([result.target for result in group], len(results)),
            *cells,
            f"{max(result.states for result in group):,}",
            verdict,
        ]
        for (*cells, verdict), group in groups.items()
    ]
    ts = next(iter(results[0].optima), "TS")
    header = ["target", ts, "P(FAIL)", "E[examples]", "examples", "rounds", *figures, "states", ""]
    say("Worst cases, each over all learners:")
    show_table(header, rows)
    if cut := [result.epsilon for result in results if is_cut(result)]:
        say(cut_note(max(cut)))


def _conclusion(report: Report[Result], exception: str) -> str:
    results = report.results
    targets = f"all {len(results):,} targets" if len(results) > 1 else f"target {results[0].target}"
    if report.verdict == "proved" and all(result.vacuous for result in results):
        return f" for {targets}, but vacuous: there is no rival to rule out."
    if report.verdict == "proved":
        return f" for {targets}{exception}."
    count = sum(result.verdict == report.verdict for result in results)
    where = f" for {count:,} of {len(results):,} targets" if len(results) > 1 else ""
    stopped = next((result for result in results if result.limit), None)
    where += f", {FIRST_LESSON}" * report.fresh
    if report.verdict == "violated" or stopped is None:
        return f"{where}."
    untried = sum(not result.states for result in results)
    limit, states = str(stopped.limit), counted(stopped.states, "state")
    return (
        f"{where}. {limit[0].upper()}{limit[1:]}. It stopped after {states}"
        + (f", with target {stopped.target}. " if len(results) > 1 else ". ")
        + (f"{counted(untried, 'target')} after it went untried. " if untried else "")
        + "`teachcert run` samples any teacher, on classes of any size."
    )


def show_replay(path: str, again: Replay, exports: Exports) -> None:
    claim, result, found = again.stored.claim, again.result, again.counterexample
    say(f"Read {source_name(path)}: {again.stored.teacher} violated {claim}.")
    say(f"Teacher {again.question.teacher_name}, against {learners_text(result.model)}.")
    if again.departure:
        say(f"It leaves the recorded run: {again.departure}")
    elif again.stored.run and claim != "like":
        say("With the same coins, it gives the recorded replies.")
    say_constants([result])
    say()
    show_claims([result], "worst")
    say_symbols([result])
    if found:
        say_counterexample(f"{found.claim} is violated with", found)
    if exports.files or exports.pytest:
        exports.say_outcome(found)
    exception = caveats(epsilon_of([result]), result.condition, again.question.fresh)
    ending = {
        "proved": f" on this class{exception}: {claim} no longer fails.",
        "violated": ", as recorded." if again.reproduced else f", though not by {claim}.",
        "unknown": f": {result.limit}." if result.limit else ".",
    }
    say_verdict(
        again.verdict, ending[again.verdict], exception, claims_summary(standings([result]))
    )
