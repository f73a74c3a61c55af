"""`teachcert verify`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, VIOLATED

if TYPE_CHECKING:
    from teachcert.cli.invocation import Invocation
    from teachcert.reference import HypothesisClass

Verified = tuple[dict[str, Any], Callable[[], object]]
"""The keys of its JSON, and what prints it for people."""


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
def command(paths: tuple[str, ...], target: str | None, without_target: bool, **rest: Any) -> None:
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
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.terminal import say, source_name
    from teachcert.exact.certificate import OF_A_CHECK, OF_A_SWEEP, format_named_in
    from teachcert.exact.verify import Rejected
    from teachcert.reference import InputError

    if len(paths) not in (1, 2):
        raise click.UsageError("Give a CLASS and a FILE, or only the FILE of a sweep.")
    if paths == ("-", "-"):
        raise InputError("the class and the certificate cannot both come from standard input")
    named, path, call, cls = format_named_in(paths[-1]), paths[-1], Invocation(rest), None
    if len(paths) == 1:
        if rest.pop("transpose") or target is not None:
            raise click.UsageError("Give the CLASS too.")
        rest |= {"jobs": rest["jobs"] or 1, "scheduler": None}
    elif rest.pop("jobs"):
        raise click.UsageError("--jobs is for the certificate of a sweep, which needs no CLASS.")
    else:
        rest["path"] = paths[0]
        cls = call.read_class()
        call.say_what_was_read()
    try:
        if cls is None or named in (OF_A_CHECK, OF_A_SWEEP) or any(rest.values()):
            keys, show = _verify_verdict(call, cls, path, target, without_target)
        else:
            keys, show = _verify_optima(cls, path, target, without_target)
    except Rejected as flaw:
        tell = partial(say, f"Rejected {source_name(path)}: {flaw}.", "bold red")
        call.finish({"verdict": "rejected", "reason": str(flaw), "results": []}, tell, VIOLATED)
    call.finish({"verdict": "verified", "reason": None, **keys}, show, DONE)


def _verify_verdict(
    call: "Invocation", cls: "HypothesisClass | None", path: str, target: str | None, without: bool
) -> Verified:
    from teachcert.checks import ProofRejected, verify
    from teachcert.checks.sweeps import verify_sweep
    from teachcert.cli.reports.verify import as_json, show
    from teachcert.exact.verify import Rejected

    limits = call.limits()
    verifier: Any = verify_sweep if cls is None else partial(verify, cls, target=target)
    try:
        with call.working() as keywords:
            found = verifier(path, without_target=without, limits=limits, **keywords)
    except ProofRejected as flaw:
        raise Rejected(str(flaw)) from flaw
    return as_json(found), partial(show, found, 0 if cls is None else len(cls.targets))


def _verify_optima(
    cls: "HypothesisClass", path: str, target: str | None, without_target: bool
) -> Verified:
    from teachcert.cli.terminal import counted, progress, say, show_table
    from teachcert.exact.certificate import verify_certificate
    from teachcert.exact.verify import Rejected

    target, statements = None if target is None else cls.task(target).target, []
    try:
        with progress() as tell:
            for statement in verify_certificate(cls, path):
                statements.append(statement)
                tell(f"{len(statements):,} verified")
    except Rejected as error:
        where = f"statement {len(statements) + 1}: " if statements else ""
        raise Rejected(f"{where}{error}") from error
    wanted = "ts", without_target
    taught = {s.target for s in statements if (s.problem, s.without_target) == wanted}
    if target not in taught if target else without_target and not taught:
        what = "TS_k without the target" if without_target else "TS with the target in the class"
        raise Rejected(f"it does not state {what}" + f" for {target}" * bool(target))

    def show() -> None:
        rows = []
        for s in statements:
            name = "TS_k" if s.without_target and s.problem == "ts" else s.problem.upper()
            side = "without the target" if s.without_target else "with the target"
            rows.append([s.target, side, f"{name} = {s.size}"])
        say()
        show_table(["target", "class", "optimum"], rows)
        covered = len({s.target for s in statements}.intersection(cls.targets))
        scope = f"covering {covered:,} of {counted(len(cls.targets), 'target')}"
        say()
        say(f"Verified {counted(len(statements), 'statement')}, {scope}.", "green")

    return {"results": statements}, show
