"""`teachcert compare`, and what it shares with the other commands that take several teachers."""

from typing import Any

import click

from teachcert.cli import options

runs = options.together(
    click.option(
        "--runs", type=options.COUNT, default=100, show_default=True, help="For a sampled row."
    ),
    options.seed,
)


def contest(teachers: str, states: int, seconds: int, time: str) -> options.Decorator:
    """The options for several teachers. `teachers` and `time` are the help of two of them."""
    return options.together(
        click.option("--teacher", "teachers", multiple=True, metavar="NAME", help=teachers),
        options.assignments("A parameter, for each teacher that takes it."),
        click.option(
            "--max-states",
            type=options.COUNT,
            default=states,
            show_default=True,
            help="Sample a teacher that has more states.",
        ),
        click.option(
            "--time-limit", type=options.SECONDS, default=seconds, show_default=True, help=time
        ),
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
def command(path: str, transpose: bool, csv: str | None, as_json: bool, **rest: Any) -> None:
    """Put several teachers side by side on one class.

    Figures are exact worst cases where that is quick, and otherwise marked as sampled.

    \b
    Example:
      teachcert compare examples/powerset_3.csv --teacher base --teacher threshold
    """
    from teachcert.checks.compare import compare
    from teachcert.checks.question import parse_parameters
    from teachcert.cli import terminal
    from teachcert.cli.outputs import require_writable, source_file
    from teachcert.cli.reports.compare import show_comparisons
    from teachcert.exact.budget import Limits
    from teachcert.reference import read_class

    require_writable([csv], [path, *map(source_file, rest["teachers"])])
    cls = read_class(path, transpose=transpose)
    rest["limits"] = Limits(rest.pop("max_states"), rest.pop("time_limit"))
    rest["parameters"] = parse_parameters(rest.pop("assignments"))
    with terminal.prints_aside(), terminal.progress() as progress:
        found = compare(cls, progress=progress, **rest)
    terminal.finish(found, lambda: show_comparisons(found), as_json, read=(path, cls), csv=csv)
