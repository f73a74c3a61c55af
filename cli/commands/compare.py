"""`teachcert compare`."""

from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.options import COUNT


@click.command("compare")
@options.class_file
@click.option(
    "--teacher",
    "teachers",
    multiple=True,
    metavar="NAME",
    help="A reference teacher or FILE.py:NAME. Repeat it.  [default: the reference teachers]",
)
@options.assignments("A parameter, for each teacher that takes it.")
@options.targets
@click.option(
    "--model",
    metavar="NAME",
    help="One learner model for all: worst-case, consistent, uniform, smooth or smooth:ALPHA.  "
    "[default: each teacher's own]",
)
@click.option(
    "--max-states",
    type=COUNT,
    default=2_000,
    show_default=True,
    help="Sample a teacher that has more states.",
)
@click.option(
    "--time-limit",
    type=options.SECONDS,
    default=5,
    show_default=True,
    help="Sample a teacher whose check of one target takes longer.",
)
@click.option("--runs", type=COUNT, default=100, show_default=True, help="For a sampled teacher.")
@options.seed
@options.csv
@options.as_json
def command(
    path: str,
    transpose: bool,
    assignments: tuple[str, ...],
    max_states: int,
    time_limit: float,
    csv: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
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
    from teachcert.exact.explorer import Limits
    from teachcert.reference import read_class

    require_writable([csv], [path, *map(source_file, rest["teachers"])])
    cls = read_class(path, transpose=transpose)
    limits, parameters = Limits(max_states, time_limit), parse_parameters(assignments)
    with terminal.prints_aside(), terminal.progress() as progress:
        found = compare(cls, parameters=parameters, limits=limits, progress=progress, **rest)
    terminal.finish(found, lambda: show_comparisons(found), as_json, read=(path, cls), csv=csv)
