"""What `verify` prints of a verdict's certificate."""

from fractions import Fraction
from typing import Any

from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.sweeps import Tally
from teachcert.checks.sweeps.certificates import VerifiedSweep
from teachcert.checks.verifying import Verification
from teachcert.cli.reports import verdicts
from teachcert.cli.terminal import counted, say, show_table
from teachcert.reference.arithmetic.numbers import exact_text


def show(found: Verification | VerifiedSweep, targets: int) -> None:
    model = found.model if isinstance(found, VerifiedSweep) else found.results[0].model
    given = (f"{name} = {_parameter(value)}" for name, value in found.question.parameters.items())
    teacher = " with ".join(filter(None, [found.question.teacher_name, ", ".join(given)]))
    without = " The target is taken out of the class." * found.without_target
    say(f"Teacher {teacher}, against {verdicts.learners_text(model)} and every coin.{without}")
    scope = (
        _show_sweep(found) if isinstance(found, VerifiedSweep) else _show_targets(found, targets)
    )
    if getattr(found, "proved_afresh", False):
        say("The file is of version 1, so its question was proved afresh, without its values.")
    say()
    say(f"Verified: proved for {scope}", "green")


def as_json(found: Verification | VerifiedSweep) -> dict[str, Any]:
    question = found.question
    return {k: v for k, v in found.record().items() if k not in ("verdict", "question")} | {
        "teacher": question.teacher_name,
        "parameters": {name: _parameter(value) for name, value in question.parameters.items()},
        "fresh": question.fresh,
        **({"examples": len(found.sizes)} if isinstance(found, VerifiedSweep) else {}),
    }


def _parameter(value: Any) -> str:
    return exact_text(value).removesuffix("/1") if type(value) in (int, Fraction) else str(value)


def _show_targets(found: Verification, targets: int) -> str:
    """Gives what is proved."""
    results = found.results
    verdicts.say_constants(results)
    say()
    verdicts.show_claims(results, "at most")
    verdicts.say_if_little_was_asked(claim.name for result in results for claim in result.claims)
    verdicts.say_symbols(results, "FAIL")
    some = f"{len(results):,} of {counted(targets, 'target')}"
    scope = some if len(results) > 1 else f"target {results[0].target}"
    return f"{scope}{verdicts.caveats_text(results)}. {claims_summary(standings(results))}"


def _show_sweep(swept: VerifiedSweep) -> str:
    """Gives what is proved."""
    say()
    sizes = ([size.m, size.method, verdicts.covered(size)] for size in swept.sizes)
    show_table(["m", "method", "classes"], sizes)
    say()
    tallies = [swept.tallies[name] for name in swept.verdicts]
    show_table(["claim", "quantity", "at most", "bound", "at", ""], map(_tightest, tallies))
    say()
    for name, tally in swept.tallies.items():
        if tally.judged and tally.statement != name:
            say(f"  {name}: {tally.statement} ({tally.source})")
        if tally.left_out:
            say(f"  {name} is left out{' in places' * bool(tally.judged)}: {tally.reason}.")
    if any(tally.vacuous for tally in tallies):
        say(verdicts.VACUOUS)
    verdicts.say_if_little_was_asked(swept.verdicts)
    binary = "binary " * swept.sees_labels
    scope = f"every {binary}class on up to {counted(len(swept.sizes), 'example')}"
    if swept.sees_order:
        scope += ", in the orders that a sweep tries"
    if swept.least_N is not None:
        N = "n" if swept.least_N == 1 else f"max(n, {swept.least_N})"
        scope += f", and every N from {N} to 2^m" if swept.every_N else f", with N = {N}"
    scope += verdicts.caveats(swept.epsilon, swept.condition, swept.question.fresh)
    return f"{scope}. {swept.claims_summary()}"


def _tightest(tally: Tally) -> list[str]:
    cells = ["", "", "", ""]
    if near := tally.tightest:
        where = f"m = {near.m}" + (f": {near.case}" if near.case else "")
        cells = [near.quantity, *verdicts.beside(near.worst, near.bound), where * bool(near.worst)]
    return [tally.name, *cells, "vacuous" * tally.vacuous]
