"""`teachcert dimensions`."""

import sys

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
    show_default=True,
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
    from teachcert.cli.reports.dimensions import dimensions_json, show_dimensions
    from teachcert.exact.dimension_names import dimensions_named
    from teachcert.exact.dimensions import dimensions
    from teachcert.reference import read_class

    names = dimensions_named(options.names_in(only))
    cls = read_class(path, transpose=transpose)
    if not as_json:
        terminal.say_what_was_read(path, cls)
    with terminal.progress() as show:
        found = dimensions(
            cls,
            only=names,
            time_limit=time_limit or LIMIT,
            nctd_time_limit=time_limit or NCTD_LIMIT,
            progress=show,
        )
    known = all(found[name].value is not None for name in names)
    if as_json:
        head = {"class": terminal.what_was_read(cls), "status": "optimal" if known else "bounded"}
        terminal.show_json({**head, **dimensions_json(cls, found, names)})
    else:
        show_dimensions(cls, found, names, witnesses, transpose)
        if not known:
            terminal.say("Undecided: time ran out. A longer --time-limit may help.", "yellow")
    sys.exit(DONE if known else UNDECIDED)
