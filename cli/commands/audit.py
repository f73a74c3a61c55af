from typing import Any

import click

from teachcert.cli import options


@click.command()
@options.class_file
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@click.option(
    "--teacher",
    "--claims-of",
    "teacher",
    metavar="NAME",
    help="The reference teacher whose claims apply.  [default: the one that the log names]",
)
@options.assignments("A parameter of that teacher, such as N=16.")
@click.option("--target", metavar="NAME", help="The target, if the log does not name it.")
@options.without_target
@options.claim
@click.option(
    "--model",
    metavar="NAME",
    help="The learner's rule: worst-case, consistent, uniform, smooth or smooth:ALPHA.  "
    "[default: the log's, or the teacher's]",
)
@options.level
@options.time_limit("For the optima.  [default: 300]", "seconds")
@options.as_json
def command(logs: tuple[str, ...], **rest: Any) -> None:
    """Judge runs that a teacher in any language recorded.

    It checks that the learner was legal, holds the counts to the claims with the exact TS, and says
    whether each set sent is a teaching set, minimal, or minimum. A log is JSON Lines:

    \b
      {"format": "teachcert-log", "version": 1, "target": "t4"}
      {"offered": "t0", "sent": ["x4"]}
      {"offered": "t4", "reply": "accept"}

    \b
    Example:
      teachcert audit examples/thresholds_8.csv examples/thresholds_8.jsonl --teacher base
    """
    from teachcert.checks.audit import audit
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.run import show_audits
    from teachcert.reference import InputError

    if [rest["path"], *logs].count("-") > 1:
        raise InputError("only one file can come from standard input")
    call = Invocation(rest)
    cls = call.read_class()
    with call.working() as keywords:
        report = audit(cls, *logs, **keywords)
    call.finish(report, lambda: show_audits(report))
