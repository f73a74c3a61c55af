"""`teachcert verify`."""

import sys
from dataclasses import asdict

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, VIOLATED


@click.command()
@options.class_file
@click.argument("certificate", metavar="FILE")
@click.option("--target", metavar="NAME", help="Insist on a statement of this target's TS.")
@click.option("--without-target", is_flag=True, help="Insist on TS_k, with the target taken out.")
@options.as_json
def command(
    path: str,
    transpose: bool,
    certificate: str,
    target: str | None,
    without_target: bool,
    as_json: bool,
) -> None:
    """Check a certificate against a class, with no solver.

    Lists each statement that is proved. One bad statement rejects the file, with exit status 1.

    \b
    Example:
      teachcert solve warmuth.csv --certificate proof.json
      teachcert verify warmuth.csv proof.json
    """
    from teachcert.cli import terminal
    from teachcert.exact.certificate import verify_certificate
    from teachcert.exact.verify import Rejected
    from teachcert.reference import InputError, read_class

    if path == certificate == "-":
        raise InputError("the class and the certificate cannot both come from standard input")
    cls = read_class(path, transpose=transpose)
    target = None if target is None else cls.task(target).target
    if not as_json:
        terminal.say_what_was_read(path, cls)
    statements, reason = [], None
    try:
        with terminal.progress() as show:
            for statement in verify_certificate(cls, certificate):
                statements.append(statement)
                show(f"{len(statements):,} verified")
    except Rejected as error:
        reason = f"statement {len(statements) + 1}: {error}" if statements else str(error)
    taught = {
        s.target for s in statements if (s.problem, s.without_target) == ("ts", without_target)
    }
    if not reason and (target not in taught if target else without_target and not taught):
        wanted = "TS_k without the target" if without_target else "TS with the target in the class"
        reason = f"it does not state {wanted}" + (f" for {target}" if target else "")
    statements = [] if reason else statements

    if as_json:
        terminal.show_json(
            {
                "class": terminal.what_was_read(cls),
                "verdict": "rejected" if reason else "verified",
                "reason": reason,
                "results": list(map(asdict, statements)),
            }
        )
    elif reason:
        terminal.say(f"Rejected {terminal.source_name(certificate)}: {reason}.", "bold red")
    else:
        terminal.say()
        terminal.show_table(
            ["target", "class", "optimum"],
            (
                [
                    s.target,
                    "without the target" if s.without_target else "with the target",
                    f"{'TS_k' if s.without_target and s.problem == 'ts' else s.problem.upper()}"
                    f" = {s.size}",
                ]
                for s in statements
            ),
        )
        covered = len({s.target for s in statements}.intersection(cls.targets))
        terminal.say()
        terminal.say(
            f"Verified {terminal.counted(len(statements), 'statement')}, "
            f"covering {covered:,} of {terminal.counted(len(cls.targets), 'target')}.",
            "green",
        )
    sys.exit(VIOLATED if reason else DONE)
