"""`teachcert dimensions`."""

from functools import partial

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, UNDECIDED

USUAL = "TD,RTD,VCD,NCTD"
LIMIT, NCTD_LIMIT = 300, 10


@click.command()
@options.class_file
@click.option(
    "--only",
    default=USUAL,
    metavar="NAMES",
    help="The dimensions to find. TS_min, the least TS, can be named too.",
)
@click.option("--witnesses", is_flag=True, help="Print each hypothesis's sets too.")
@click.option(
    "--time-limit",
    type=options.SECONDS,
    help=f"Stop after this long, with bounds.  [default: {LIMIT}, of which {NCTD_LIMIT} for NCTD]",
)
@options.as_json
def command(
    path: str, transpose: bool, only: str, witnesses: bool, time_limit: float | None, as_json: bool
) -> None:
    """Find the TD, RTD, VCD and NCTD of a class.

    These are the teaching, recursive teaching, Vapnik-Chervonenkis and no-clash teaching
    dimensions. Each comes with a witness.

    \b
    Example:
      teachcert make warmuth | teachcert dimensions - --witnesses
    """
    from teachcert.cli import terminal
    from teachcert.cli.reports.dimensions import show_dimensions
    from teachcert.exact.dimension_names import dimensions_named
    from teachcert.exact.dimensions import dimensions
    from teachcert.reference import read_class

    names = dimensions_named(options.names_in(only))
    cls = read_class(path, transpose=transpose)
    with terminal.progress() as progress:
        found = dimensions(
            cls,
            only=names,
            time_limit=time_limit or LIMIT,
            nctd_time_limit=time_limit or NCTD_LIMIT,
            progress=progress,
        )
    show = partial(show_dimensions, cls, found, witnesses, transpose)
    status = DONE if found.settled else UNDECIDED
    terminal.finish(found, show, as_json, read=(path, cls), exit_status=status)
