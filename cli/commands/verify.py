"""`teachcert verify`."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any, NoReturn

import click

from teachcert.cli import options
from teachcert.cli.status import VIOLATED

if TYPE_CHECKING:
    from teachcert.reference import HypothesisClass


@click.command()
@click.argument("paths", nargs=-1, metavar="[CLASS] FILE")
@click.option("--transpose", is_flag=True, help="The class has a hypothesis in each column.")
@options.stored_teacher
@click.option("--target", metavar="NAME", help="Insist on a statement about this target.")
@click.option("--without-target", is_flag=True, help="Insist that the target is taken out.")
@options.assignments("Insist on this parameter of the teacher.  [default: as in the file]")
@click.option("--claim", "claims", multiple=True, metavar="TEXT", help="Insist on this claim too.")
@click.option(
    "--claims-of", metavar="NAME", help="Insist on these claims, or name your file again."
)
@click.option("--like", metavar="NAME", help="Insist on this likeness, or name your file again.")
@click.option("--model", metavar="NAME", help="Insist on this model, or name your file again.")
@click.option("--learner", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option(
    "--conditional",
    is_flag=True,
    help="Accept a proof that takes a teacher's symmetry, or a solver's optimum, on its word.",
)
@options.time_limit(
    "Give up on a verdict's proof, or on one class of a sweep, after this long.  [default: 300]"
)
@click.option("--jobs", type=click.IntRange(1, 1024), help="Processes to use, for a sweep.")
@options.as_json
def command(
    paths: tuple[str, ...],
    transpose: bool,
    target: str | None,
    without_target: bool,
    as_json: bool,
    **of_verdicts: Any,
) -> None:
    """Check a certificate, with no solver and no search.

    The FILE comes from `solve`, `check` or `sweep`, and that of a sweep needs no CLASS. What is
    proved is listed. One flaw rejects the file, with exit status 1. Code is loaded only from the
    options, never because the file names it.

    \b
    Example:
      teachcert solve warmuth.csv --certificate optima.json
      teachcert verify warmuth.csv optima.json
      teachcert check warmuth.csv --teacher base --certificate proof.json
      teachcert verify warmuth.csv proof.json --teacher base
    """
    from teachcert.cli import terminal
    from teachcert.exact.certificate import OF_A_CHECK, OF_A_SWEEP, format_named_in
    from teachcert.reference import InputError, read_class

    if len(paths) not in (1, 2):
        raise click.UsageError("Give a CLASS and a FILE, or only the FILE of a sweep.")
    if paths == ("-", "-"):
        raise InputError("the class and the certificate cannot both come from standard input")
    named, is_sweep = format_named_in(paths[-1]), len(paths) == 1
    if is_sweep and (target is not None or transpose):
        raise click.UsageError("Give the CLASS too.")
    if not is_sweep and of_verdicts["jobs"]:
        raise click.UsageError("--jobs is for the certificate of a sweep, which needs no CLASS.")
    cls = None if is_sweep else read_class(paths[0], transpose=transpose)
    if cls is not None and not as_json:
        terminal.say_what_was_read(paths[0], cls)
    if cls is None or named in (OF_A_CHECK, OF_A_SWEEP) or any(of_verdicts.values()):
        _verify_verdict(
            paths[-1], cls, target, as_json, without_target=without_target, **of_verdicts
        )
    else:
        _verify_optima(cls, paths[1], target, without_target, as_json)


def _verify_verdict(
    path: str, cls: "HypothesisClass | None", target: str | None, as_json: bool, **asked: Any
) -> None:
    from teachcert.checks import ProofRejected, verify
    from teachcert.checks.parallel import workers
    from teachcert.checks.sweeps import verify_sweep
    from teachcert.cli import terminal
    from teachcert.cli.reports import verify as report
    from teachcert.exact.budget import Limits

    jobs = asked.pop("jobs") or 1
    asked["limits"] = Limits(seconds=asked.pop("time_limit") or Limits.seconds)
    read = {} if cls is None else {"class": cls}
    try:
        with (
            redirect_stdout(sys.stderr),
            workers(jobs) as executor,
            terminal.progress() as progress,
        ):
            if cls is None:
                found: Any = verify_sweep(path, executor=executor, progress=progress, **asked)
            else:
                found = verify(cls, path, target=target, progress=progress, **asked)
    except ProofRejected as flaw:
        _reject(path, str(flaw), read, as_json)
    if as_json:
        terminal.show_json({**read, "verdict": "verified", "reason": None, **report.as_json(found)})
    else:
        report.show(found, 0 if cls is None else len(cls.targets))


def _reject(path: str, reason: str, read: dict[str, Any], as_json: bool) -> NoReturn:
    from teachcert.cli import terminal

    if as_json:
        terminal.show_json({**read, "verdict": "rejected", "reason": reason, "results": []})
    else:
        terminal.say(f"Rejected {terminal.source_name(path)}: {reason}.", "bold red")
    sys.exit(VIOLATED)


def _verify_optima(
    cls: "HypothesisClass", path: str, target: str | None, without_target: bool, as_json: bool
) -> None:
    from teachcert.cli import terminal
    from teachcert.exact.certificate import verify_certificate
    from teachcert.exact.verify import Rejected

    target = None if target is None else cls.task(target).target
    statements, read = [], {"class": cls}
    try:
        with terminal.progress() as show:
            for statement in verify_certificate(cls, path):
                statements.append(statement)
                show(f"{len(statements):,} verified")
    except Rejected as error:
        where = f"statement {len(statements) + 1}: " if statements else ""
        _reject(path, f"{where}{error}", read, as_json)
    wanted = "ts", without_target
    taught = {s.target for s in statements if (s.problem, s.without_target) == wanted}
    if target not in taught if target else without_target and not taught:
        what = "TS_k without the target" if without_target else "TS with the target in the class"
        _reject(path, f"it does not state {what}" + f" for {target}" * bool(target), read, as_json)
    if as_json:
        terminal.show_json({**read, "verdict": "verified", "reason": None, "results": statements})
        return
    rows = []
    for s in statements:
        name = "TS_k" if s.without_target and s.problem == "ts" else s.problem.upper()
        side = "without the target" if s.without_target else "with the target"
        rows.append([s.target, side, f"{name} = {s.size}"])
    terminal.say()
    terminal.show_table(["target", "class", "optimum"], rows)
    covered = len({s.target for s in statements}.intersection(cls.targets))
    terminal.say()
    terminal.say(
        f"Verified {terminal.counted(len(statements), 'statement')}, "
        f"covering {covered:,} of {terminal.counted(len(cls.targets), 'target')}.",
        "green",
    )
