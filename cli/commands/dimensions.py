"""`teachcert dimensions`."""

from functools import partial
from typing import Any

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
@options.time_limit(
    f"Stop after this long, with bounds.  [default: {LIMIT}, of which {NCTD_LIMIT} for NCTD]"
)
@options.as_json
def command(only: str, witnesses: bool, time_limit: float | None, **rest: Any) -> None:
    """Find the TD, RTD, VCD and NCTD of a class.

    These are the teaching, recursive teaching, Vapnik-Chervonenkis and no-clash teaching
    dimensions. Each comes with a witness.

    \b
    Example:
      teachcert make warmuth | teachcert dimensions - --witnesses
    """
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.dimensions import show_dimensions
    from teachcert.exact.dimension_names import dimensions_named
    from teachcert.exact.dimensions import dimensions

    names = dimensions_named(options.names_in(only))
    transpose, call = rest["transpose"], Invocation(rest)
    cls = call.read_class()
    limits: Any = {"time_limit": time_limit or LIMIT, "nctd_time_limit": time_limit or NCTD_LIMIT}
    with call.working() as keywords:
        found = dimensions(cls, only=names, **limits, **keywords)
    show = partial(show_dimensions, cls, found, witnesses, transpose)
    call.finish(found, show, DONE if found.settled else UNDECIDED)
