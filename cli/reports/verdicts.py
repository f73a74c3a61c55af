"""Verdicts for people: the parts that several commands print alike."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain

from teachcert.checks import Result, Verdict
from teachcert.checks.checking import Findings
from teachcert.checks.claims.judging import digits_apart, value_text
from teachcert.checks.counterexamples.counterexample import abridged
from teachcert.cli.terminal import VERDICT_STYLES, counted, say, show_table
from teachcert.exact.explorer import Worst
from teachcert.exact.optima import Optimum
from teachcert.reference.arithmetic.numbers import short_text


def worst_text(worst: Worst) -> str:
    """A worst case, marked if only one end is known to the digits shown."""
    low = value_text(worst.low)
    if worst.exact or 10**6 * (worst.high - worst.low) < worst.low:
        return low
    return f"≤ {value_text(worst.high)}" if worst.low == 0 and worst.high < 1 else f"≥ {low}"


def optimum_text(name: str, optimum: Optimum) -> str:
    if not optimum.optimal:
        return f"{name} is between {optimum.lower_bound} and {optimum.size}"
    backing = "certified" if optimum.certified else "on a solver's word"
    return f"{name} = {optimum.size} ({backing})"


def ts_text(findings: Findings) -> str:
    return "?" if findings.ts is None else str(findings.ts)


def say_constants(findings: Findings) -> None:
    constants = ", ".join(f"{name} = {value}" for name, value in findings.constants.items())
    optima = ", ".join(optimum_text(*named) for named in findings.optima.items())
    say(f"Target {findings.target}: {constants}; {optima}.")


def say_certification(results: Sequence[Findings]) -> None:
    optima = [optimum for result in results for optimum in result.optima.values()]
    if taken := sum(optimum.optimal and not optimum.certified for optimum in optima):
        proved = sum(optimum.certified for optimum in optima)
        say(f"Of {len(optima):,} optima, {taken:,} rest on a solver's word; {proved:,} certified.")
    elif all(optimum.optimal for optimum in optima):
        say("Every optimum is certified.")


def show_claims(results: Sequence[Findings], value_title: str) -> None:
    """A row for each claim, from the target on which it does worst, and the notes on them."""
    by_name: dict[str, list[tuple[str, Verdict]]] = {}
    for result in results:
        for verdict in result.claims:
            by_name.setdefault(verdict.name, []).append((result.target, verdict))
    several = len(results) > 1
    rows, shown = [], []
    for name, verdicts in by_name.items():
        target, verdict = max(verdicts, key=lambda pair: severity(pair[1]))
        shown.append(verdict)
        bound, slack = verdict.bound, verdict.slack
        vacuous = sum(one.vacuous for _, one in verdicts)
        note = "vacuous" if verdict.vacuous else f"vacuous for {vacuous}" if vacuous else ""
        rows.append(
            [
                name,
                verdict.verdict,
                "" if verdict.worst is None else worst_text(verdict.worst),
                "" if bound is None else short_text(bound.interval.low),
                "" if slack is None or verdict.verdict == "unknown" else value_text(slack),
                *([target] if several else []),
                note,
            ]
        )
    header = ["claim", "verdict", value_title, "bound", "slack", *(["at"] if several else []), ""]
    show_table(header, rows)
    say()
    for verdict in shown:
        if verdict.statement != verdict.name:
            say(f"  {verdict.name}: {verdict.statement} ({verdict.source}){_reading(verdict)}")
        elif verdict.detail:
            say(f"  {verdict.name}")
        if verdict.detail and verdict.verdict != "violated":
            say(f"    {verdict.detail}")
    for name, reason in dict(chain.from_iterable(result.left_out for result in results)).items():
        count = sum(name in dict(result.left_out) for result in results)
        where = f" for {counted(count, 'target')}" if count < len(results) else ""
        say(f"  {name} is left out{where}: {reason}.")
    if any(verdict.vacuous for verdict in shown):
        say("A vacuous claim is one that no teacher could violate here, so it is no evidence.")


def severity(verdict: Verdict) -> tuple[bool, bool, bool, object]:
    outcome = verdict.verdict
    return outcome == "violated", outcome == "unknown", not verdict.vacuous, verdict.tightness


def say_violations(results: Iterable[Findings]) -> None:
    """Each violated claim once, with its shortest run."""
    found: dict[str, tuple[str, Verdict]] = {}
    violations = [(r.target, v) for r in results for v in r.claims if v.verdict == "violated"]
    for target, verdict in sorted(violations, key=lambda p: len(p[1].run.steps) if p[1].run else 0):
        found.setdefault(verdict.name, (target, verdict))
    for target, verdict in found.values():
        say()
        say(f"{verdict.name} is violated with target {target}{_by_how_much(verdict)}", "bold red")
        if verdict.run:
            say_story(verdict.run.story())
        if verdict.detail:
            say(f"  {verdict.detail}")


def say_story(lines: Sequence[str]) -> None:
    for line in abridged(lines):
        say(f"  {line}")


def say_if_little_was_asked(claims: Iterable[str]) -> None:
    """A newcomer's first "proved" could be taken for more than it is."""
    if set(claims) == {"correct", "terminates"}:
        say(
            "Only these two were asked, and a teacher that always fails meets them. "
            'Add --claims-of base, or a claim such as --claim "max_examples <= 2*TS".'
        )


def say_if_symmetry_was_assumed(results: Iterable[Result]) -> None:
    if tests := [r.symmetry_tests for r in results if r.symmetry_tests is not None]:
        say(f"Assumed: the teacher's declared symmetry, tested at {counted(sum(tests), 'state')}.")


def epsilon_of(results: Iterable[Result]) -> Fraction:
    """The greatest probability that any of their claims excepts."""
    return max((c.epsilon for result in results for c in result.claims), default=Fraction(0))


def exception_text(epsilon: Fraction) -> str:
    """What must follow "proved" if chains of `Again` were cut off."""
    return f", except with probability {short_text(epsilon)}" if epsilon else ""


def say_verdict(verdict: str, rest: str, exception: str = "") -> None:
    """The last line. Only after "proved" does `rest` hold the `exception` already."""
    if exception and verdict != "proved":
        say(f"What is proved above holds{exception}.")
    say()
    say(f"Verdict: {verdict}{rest}", VERDICT_STYLES[verdict])


def _reading(verdict: Verdict) -> str:
    """The numbers of a tail, and the err₁ of a bound that has one."""
    if verdict.bound is None:
        return ""
    quantity = verdict.bound.quantity
    parts = [str(quantity)] if hasattr(quantity, "above") else []
    parts += [] if quantity.opening is None else [f"err₁ = {quantity.opening}"]
    return f"; here {' at '.join(parts)}" if parts else ""


def _by_how_much(verdict: Verdict) -> str:
    if verdict.bound is None or verdict.worst is None:
        return ":"
    value, bound = verdict.worst.low, verdict.bound.interval.high
    digits = digits_apart(value, bound)
    return (
        f": {verdict.bound.quantity} is {value_text(value, digits)}, "
        f"and the bound is {value_text(bound, digits)}."
    )
