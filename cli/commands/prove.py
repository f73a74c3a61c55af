"""`teachcert prove`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from teachcert.cli import options
from teachcert.cli.status import status_of

if TYPE_CHECKING:
    from teachcert.checks.proofs import Proof


@click.command("prove")
@click.argument("names", nargs=-1, metavar="[OBLIGATION]...")
@click.option("--smtlib", metavar="FOLDER", help="Also write each question there, as SMT-LIB.")
@options.time_limit("For each question.", default=30)
@options.as_json
def command(names: tuple[str, ...], smtlib: str | None, time_limit: float, as_json: bool) -> None:
    """Prove steps of the paper's proofs for all sizes, with z3.

    An obligation is proved only if its goal follows, its assumptions can hold, and a slightly
    false twin of it has a counterexample. Name obligations to see their formulas. With no name,
    it also lists which results are proved in Lean, which are false, and which are on paper.

    \b
    Example:
      teachcert prove lemma-4a --smtlib obligations
    """
    import z3

    from teachcert.checks.claims.verdicts import overall
    from teachcert.checks.proofs import ARGUMENTS, OBLIGATIONS, prove
    from teachcert.checks.proofs.results import RESULTS
    from teachcert.cli.terminal import counted, say, show_json, show_table
    from teachcert.reference import InputError
    from teachcert.reference.formats.output import write_text

    for name in names:
        if name not in OBLIGATIONS:
            raise InputError(f"no obligation is named {name!r}; there are {', '.join(OBLIGATIONS)}")
    chosen = {name: OBLIGATIONS[name] for name in names} or OBLIGATIONS
    scripts = {file: text for one in chosen.values() for file, text in one.smtlib().items()}
    if smtlib is not None:
        try:
            Path(smtlib).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {smtlib}: {error.strerror}") from error
        for file, text in scripts.items():
            write_text(Path(smtlib, file), text)
    proofs = {name: prove(obligation, time_limit) for name, obligation in chosen.items()}
    verdicts = [proof.verdict for proof in proofs.values()]
    verdict, version = overall(verdicts), z3.get_version_string()
    groups = [
        (argument, found)
        for argument in ARGUMENTS
        if (found := [proofs[one.name] for one in argument.obligations if one.name in proofs])
    ]

    if as_json:
        arguments = [
            {"title": one.title, "obligations": found, "on_paper": one.on_paper}
            for one, found in groups
        ]
        show_json({"verdict": verdict, "z3": version, "arguments": arguments, "results": RESULTS})
    else:
        for argument, found in groups:
            say(argument.title, "bold")
            for proof in found:
                _show(proof, formulas=bool(names))
            say(f"  Still on paper: {argument.on_paper}")
            say()
        if not names:
            rows = [(one.result, one.how, ", ".join(one.lean)) for one in RESULTS]
            show_table(["result", "proof for all sizes", "statements in Lean"], rows)
            say(
                "z3 proves only steps. Lean's proofs are whole, and not run here: see docs/lean.md."
            )
            say()
        say(
            f"z3 {version} proved {verdicts.count('proved')} of "
            f"{counted(len(verdicts), 'obligation')}, for all sizes. What is marked as still on "
            "paper is not machine-checked."
        )
        if smtlib is not None:
            say(f"Wrote {counted(len(scripts), 'SMT-LIB file')} to {smtlib}.")
    sys.exit(status_of(verdict))


def _show(proof: "Proof", formulas: bool) -> None:
    from teachcert.cli.terminal import VERDICT_STYLES, say

    def listed(values: dict[str, Any] | None) -> str:
        return ", ".join(f"{name} = {value}" for name, value in (values or {}).items())

    obligation = proof.obligation
    say(f"  {proof.verdict}: {obligation.name}", VERDICT_STYLES[proof.verdict])
    say(f"    {obligation.statement}")
    if formulas:
        for formula in obligation.assumptions:
            say(f"    Assume: {' '.join(str(formula).split())}")
        say(f"    Goal: {' '.join(str(obligation.goal).split())}")
        if proof.example:
            say(f"    The assumptions hold at {listed(proof.example)}.")
    if proof.verdict == "proved":
        say(f"    False twin ({obligation.twin.change}) refuted at {listed(proof.counterexample)}.")
    else:
        at = f", at {listed(proof.counterexample)}" if proof.verdict == "violated" else ""
        say(f"    Not proved: {proof.problem}{at if proof.counterexample else ''}.")
