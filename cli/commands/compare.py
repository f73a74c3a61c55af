"""`teachcert compare`, and what it shares with the other commands that take several teachers."""

from typing import Any

import click

from teachcert.cli import options

runs = options.together(
    click.option("--runs", type=options.COUNT, default=100, help="For a sampled row."),
    options.seed,
)


def contest(teachers: str, states: int, seconds: int, time: str) -> options.Decorator:
    """The options for several teachers. `teachers` and `time` are the help of two of them."""
    return options.together(
        click.option("--teacher", "teachers", multiple=True, type=options.CODE, help=teachers),
        options.assignments("A parameter, for each teacher that takes it."),
        click.option(
            "--max-states",
            type=options.COUNT,
            default=states,
            help="Sample a teacher that has more states.",
        ),
        options.time_limit(time, default=seconds),
        runs,
    )


@click.command("compare")
@options.class_file
@contest(
    "A reference teacher or FILE.py:NAME. Repeat it.  [default: the reference teachers]",
    states=2_000,
    seconds=5,
    time="Sample a teacher whose check of one target takes longer.",
)
@options.targets
@options.model
@options.csv
@options.as_json
def command(**rest: Any) -> None:
    """Put several teachers side by side on one class.

    Figures are exact worst cases where that is quick, and otherwise marked as sampled.

    \b
    Example:
      teachcert compare examples/powerset_3.csv --teacher base --teacher threshold
    """
    from teachcert.checks.compare import compare
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.compare import show_comparisons

    call = Invocation(rest)
    cls, limits = call.read_class(), call.limits()
    with call.working() as keywords:
        found = compare(cls, limits=limits, **keywords)
    call.finish(found, lambda: show_comparisons(found))
