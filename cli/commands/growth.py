"""`teachcert growth`."""

import re
from functools import partial
from typing import Any

import click

from teachcert.cli import options

shared = options.together(
    click.option(
        "--runs", type=options.COUNT, default=100, show_default=True, help="For a sampled row."
    ),
    options.seed,
    options.csv,
    options.plot("the examples sent against the size"),
    options.as_json,
)


@click.command("growth")
@click.argument("family")
@click.option("--sizes", required=True, metavar="16,64,256", help="The sizes of the class.")
@click.option(
    "--teacher",
    "teachers",
    multiple=True,
    default=["base"],
    metavar="NAME",
    help="A reference teacher or FILE.py:NAME. Repeat it.  [default: base]",
)
@options.assignments("A parameter, for each teacher that takes it.")
@click.option("--target", metavar="NAME", help="The target.  [default: the costliest]")
@options.without_target
@options.claims
@click.option("--learner", metavar="NAME", help="Play only this learner, as `run` names it.")
@click.option(
    "--max-states",
    type=options.COUNT,
    default=20_000,
    show_default=True,
    help="Sample a teacher from the size at which it has more states.",
)
@click.option(
    "--time-limit",
    type=options.SECONDS,
    default=60,
    show_default=True,
    help="Likewise if one check takes longer.",
)
@shared
def command(
    family: str,
    sizes: str,
    assignments: tuple[str, ...],
    max_states: int,
    time_limit: float,
    **rest: Any,
) -> None:
    """Show how many examples teachers send as a class grows.

    A row is exact where `check` reaches, and otherwise sampled.

    \b
    FAMILY is one of:
      chain                 a family of `make`, with the size for each argument
      "sunflower 6 SIZE"    the same with arguments and options of your choice
      lower-bound           Appendix D's tree by depth, or "lower-bound COVER.hgr"
      FILE.py:NAME          your function from a size to a class

    \b
    Example:
      teachcert growth chain --sizes 4,8 --teacher base --teacher rand --model worst-case
    """
    from teachcert.checks.question import parse_parameters
    from teachcert.cli.commands.make import family_from
    from teachcert.exact.budget import Limits
    from teachcert.reference import InputError

    words = sizes.replace(",", " ").split()
    if not all(re.fullmatch("[1-9][0-9]{0,17}", word) for word in words):
        raise InputError("--sizes takes whole numbers from 1, such as 16,64,256")
    rest |= {"parameters": parse_parameters(assignments), "limits": Limits(max_states, time_limit)}
    chosen, source = family_from(family)
    report(f"Family {family}.", [source], family=chosen, sizes=map(int, words), **rest)


def report(
    title: str,
    inputs: list[str | None],
    csv: str | None,
    plot: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
    """Carry out `growth` with these arguments, and end the command."""
    from teachcert.checks.growth import growth
    from teachcert.checks.plots import check_format, plot_growth
    from teachcert.cli import terminal
    from teachcert.cli.outputs import require_writable, source_file
    from teachcert.cli.reports.growth import show_growth

    code = [*rest["teachers"], *map(rest.get, ("learner", "model", "claims_of"))]
    require_writable([csv, plot], [*inputs, *map(source_file, code)])
    if plot is not None:
        check_format(plot)
    with terminal.prints_aside(), terminal.progress() as progress:
        found = growth(progress=progress, **rest)
    if plot is not None:
        plot_growth(found, plot)
    terminal.finish(found, partial(show_growth, title, found), as_json, csv=csv)
