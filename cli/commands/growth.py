"""`teachcert growth`."""

import re
from functools import partial
from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.commands.compare import contest
from teachcert.cli.commands.make import sized

outputs = options.together(
    options.csv, options.plot("the examples sent against the size"), options.as_json
)


def _file_in(family: str) -> str:
    cover = family.startswith("lower-bound")
    return family.removeprefix("lower-bound").strip() if cover else family.rpartition(":")[0]


@click.command("growth")
@click.argument("family", type=options.File(file_in=_file_in))
@click.option("--sizes", required=True, metavar="16,64,256", help="The sizes of the class.")
@contest(
    "A reference teacher or FILE.py:NAME. Repeat it.  [default: base]",
    states=20_000,
    seconds=60,
    time="Sample a teacher whose check takes longer.",
)
@click.option("--target", metavar="NAME", help="The target.  [default: the costliest]")
@options.without_target
@options.claims
@click.option("--learner", type=options.CODE, help="Play only this learner, as `run` names it.")
@outputs
def command(family: str, sizes: str, **rest: Any) -> None:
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
      teachcert growth chain --sizes 128,1024,4096 --teacher base --teacher threshold
    """
    from teachcert.reference import InputError
    from teachcert.usercode.loading import is_file_reference

    words = sizes.replace(",", " ").split()
    if not all(re.fullmatch("[1-9][0-9]{0,17}", word) for word in words):
        raise InputError("--sizes takes whole numbers from 1, such as 16,64,256")
    rest["teachers"] = rest["teachers"] or ["base"]
    as_named = is_file_reference(family) or family.startswith("lower-bound") or not family.strip()
    rest |= {"family": family if as_named else sized(family), "sizes": map(int, words)}
    report(f"Family {family}.", **rest)


def report(title: str, plot: str | None, **rest: Any) -> None:
    """Carry out `growth` with these arguments, and end the command."""
    from teachcert.checks.growth import growth
    from teachcert.checks.plots import plot_growth
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.compare import show_growth

    call = Invocation(rest)
    limits = call.limits()
    with call.working() as keywords:
        found = growth(limits=limits, **keywords)
    if plot is not None:
        plot_growth(found, plot)
    call.finish(found, partial(show_growth, title, found))
