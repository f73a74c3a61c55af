import sys
from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.status import status_of


@click.command()
@options.class_file
@options.teacher
@options.targets
@options.claims
@options.like
@options.limits
@click.option(
    "--symmetry",
    type=click.Choice(["auto", "on", "off"]),
    default="auto",
    show_default=True,
    help="Whether to rely on a symmetry that the teacher declares.",
)
@options.as_json
def command(path: str, transpose: bool, as_json: bool, **rest: Any) -> None:
    """Find a teacher's exact worst cases, and judge its claims.

    The teacher is played against every learner and every outcome of its coins.

    \b
    Example:
      teachcert check examples/warmuth.csv --teacher base
    """
    from teachcert.checks import check
    from teachcert.cli import terminal
    from teachcert.cli.check_report import show_check
    from teachcert.cli.encoding import result_json
    from teachcert.cli.questions import limits_from, question_from
    from teachcert.reference import read_class

    cls = read_class(path, transpose=transpose)
    with terminal.prints_aside():
        question, limits = question_from(rest), limits_from(rest)
        with terminal.progress() as progress:
            report = check(question, cls, limits=limits, progress=progress, **rest)
    if as_json:
        results = list(map(result_json, report.results))
        terminal.show_json(
            {"class": terminal.what_was_read(cls), "verdict": report.verdict, "results": results}
        )
    else:
        terminal.say_what_was_read(path, cls)
        show_check(question.teacher_name, report)
    sys.exit(status_of(report.verdict))
