"""What `verify` prints of a verdict's certificate, for people and as JSON."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from teachcert.checks import Verdict
from teachcert.checks.certificates.verifying import Verification, Verified
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import LeftOut
from teachcert.checks.sweeps import Size, Sweep, Tally
from teachcert.checks.sweeps.certificates import VerifiedSweep
from teachcert.cli.reports.encoding import findings_json, number
from teachcert.cli.reports.verdicts import (
    condition_text,
    exception_text,
    learners_text,
    quantity_text,
    say_constants,
    say_if_little_was_asked,
    say_symbols,
    severity,
)
from teachcert.cli.terminal import counted, say, show_table
from teachcert.reference.arithmetic.numbers import exact_text, short_text


def show(found: Verification | VerifiedSweep, targets: int) -> None:
    model = found.model if isinstance(found, Sweep) else found.results[0].model
    given = (f"{name} = {_parameter(value)}" for name, value in found.question.parameters.items())
    teacher = " with ".join(filter(None, [found.question.teacher_name, ", ".join(given)]))
    without = " The target is taken out of the class." * found.without_target
    say(f"Teacher {teacher}, against {learners_text(model)} and every coin.{without}")
    if isinstance(found, VerifiedSweep):
        _show_sweep(found)
    else:
        _show_targets(found.results, targets)


def as_json(found: Verification | VerifiedSweep) -> dict[str, Any]:
    question = found.question
    asked = {
        "teacher": question.teacher_name,
        "parameters": {name: _parameter(value) for name, value in question.parameters.items()},
        "without_target": found.without_target,
    }
    if isinstance(found, VerifiedSweep):
        return asked | _sweep_json(found)
    results = [
        {**findings_json(one), "states": one.states, "condition": one.condition}
        for one in found.results
    ]
    return {**asked, "results": results}


def _parameter(value: Any) -> str:
    return exact_text(value).removesuffix("/1") if type(value) in (int, Fraction) else str(value)


def _show_targets(results: Sequence[Verified], targets: int) -> None:
    say_constants(results)
    by_name: dict[str, list[tuple[str, Verdict]]] = {}
    for result in results:
        for verdict in result.claims:
            by_name.setdefault(verdict.name, []).append((result.target, verdict))
    shown = [max(pairs, key=lambda pair: severity(pair[1])) for pairs in by_name.values()]
    several = len(results) > 1
    rows = [
        [one.name, *_numbers(one), *[target] * several, "vacuous" * one.vacuous]
        for target, one in shown
    ]
    say()
    show_table(["claim", "quantity", "at most", "bound", *["at"] * several, ""], rows)
    say()
    _say_statements((one for _, one in shown), [one for r in results for one in r.left_out])
    for _, one in shown:
        if one.detail and not one.vacuous:
            say(f"  For {one.name}: {one.detail}.")
    say_if_little_was_asked(by_name)
    say_symbols(results, "FAIL")
    epsilon = max(one.epsilon for result in results for one in result.claims)
    covered = f"{len(results):,} of {counted(targets, 'target')}"
    _say_verified(
        covered if several else f"target {results[0].target}",
        exception_text(epsilon) + condition_text(result.condition for result in results),
        claims_summary(standings(results)),
    )


def _show_sweep(swept: VerifiedSweep) -> None:
    say()
    show_table(["m", "method", "classes"], ([s.m, s.method, _covered(s)] for s in swept.sizes))
    say()
    tallies = [swept.tallies[name] for name in swept.verdicts]
    show_table(["claim", "quantity", "at most", "bound", "at", ""], map(_closest, tallies))
    say()
    left_out = [LeftOut(t.name, t.reason) for t in swept.tallies.values() if t.left_out]
    _say_statements(tallies, left_out)
    say_if_little_was_asked(swept.verdicts)
    binary = "binary " * swept.sees_labels
    scope = f"every {binary}class on up to {counted(len(swept.sizes), 'example')}"
    if swept.sees_order:
        scope += ", in the orders that a sweep tries"
    if swept.least_N is not None:
        N = "n" if swept.least_N == 1 else f"max(n, {swept.least_N})"
        scope += f", and every N from {N} to 2^m" if swept.every_N else f", with N = {N}"
    exception = exception_text(swept.epsilon) + condition_text([swept.condition])
    _say_verified(scope, exception, swept.claims_summary())


def _sweep_json(swept: Sweep) -> dict[str, Any]:
    def claim(tally: Tally) -> dict[str, Any]:
        near = tally.closest
        return {
            "name": tally.name,
            "verdict": "proved",
            "vacuous": tally.vacuous,
            "statement": tally.statement,
            "closest": near
            and {"at_most": number(near.worst), "bound": number(near.bound), "m": near.m},
        }

    return {
        "examples": len(swept.sizes),
        "classes": swept.classes,
        "every_N": swept.every_N,
        "model": str(swept.model),
        "condition": swept.condition,
        "epsilon": number(swept.epsilon),
        "claims": [claim(swept.tallies[name]) for name in swept.verdicts],
    }


def _numbers(verdict: Verdict) -> list[str]:
    bound, worst = verdict.bound, verdict.worst
    if bound is None or worst is None:
        return ["", "", ""]
    value = worst.uncut if verdict.epsilon else worst.high
    return [quantity_text(bound.quantity), *_beside(Fraction(value), bound.interval.low)]


def _closest(tally: Tally) -> list[str]:
    cells = ["", "", "", ""]
    if near := tally.closest or tally.highest:
        where = f"m = {near.m}" + (f": {near.case}" if near.case else "")
        cells = [near.quantity, *_beside(near.worst, near.bound), where * bool(near.worst)]
    return [tally.name, *cells, "vacuous" * tally.vacuous]


def _beside(value: Fraction, bound: Fraction) -> tuple[str, str]:
    """The value is rounded up, so that it stays true, but to no more than the bound shows."""
    texts = ((short_text(value, d, up=True), short_text(bound, d, up=True)) for d in range(2, 9))
    return next((pair for pair in texts if pair[0] != pair[1]), (short_text(value, up=True),) * 2)


def _covered(size: Size) -> str:
    if size.method == "bounding":
        return f"all 2^{(1 << size.m) - 1}"
    return f"{size.classes:,}" + ("" if size.renaming == "unused" else " up to renaming")


def _say_statements(claims: Iterable[Verdict | Tally], left_out: Sequence[LeftOut]) -> None:
    claims = list(claims)
    for claim in claims:
        if claim.statement != claim.name:
            say(f"  {claim.name}: {claim.statement} ({claim.source})")
    for name, reason in dict(left_out).items():
        say(f"  {name} is left out{' in places' * any(c.name == name for c in claims)}: {reason}.")
    if any(claim.vacuous for claim in claims):
        say("A vacuous claim is one that no teacher could violate here, so it is no evidence.")


def _say_verified(scope: str, exception: str, claims: str) -> None:
    say()
    say(f"Verified: proved for {scope}{exception}. {claims}", "green")
