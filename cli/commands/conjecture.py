"""`teachcert conjecture`."""

from typing import Any

import click

from teachcert.cli import options


@click.command()
@click.argument("claim")
@click.option(
    "--examples",
    type=int,
    required=True,
    metavar="M",
    help="The most examples of a class: up to 5 for a proof, and up to 12 for a search.",
)
@click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help='Only the classes that meet it, such as "VCD == 2 and n <= 10".',
)
@click.option("--all", "list_all", is_flag=True, help="List every counterexample.")
@click.option("--table", is_flag=True, help="Count the classes by the dimensions that are named.")
@click.option("--by", metavar="NAMES", help="Count them by these instead, such as RTD,VCD.")
@click.option("--save", type=options.OUTPUT, help="Save the counterexample as a class.")
@click.option(
    "--samples",
    type=int,
    default=4000,
    help="Classes for each of the two searches, for each m past 5.",
)
@options.seed
@options.time_limit("Give up after this long.", "seconds")
@options.workers
@options.resume
@options.csv
@options.as_json
def command(by: str | None, save: str | None, **rest: Any) -> None:
    """Settle a claim on every binary class with at most M examples.

    The claim may use TD, TS_min (the least TS), RTD, VCD, NCTD, m (the number of examples) and n
    (the number of hypotheses). It stops at the smallest class that violates it. Past 5 examples,
    classes are only searched, and the verdict is violated or unknown.

    \b
    Example:
      teachcert conjecture "RTD <= VCD" --examples 5 --all
      teachcert conjecture "TD <= 4" --where "VCD == 1" --examples 5 --table
    """
    from teachcert.checks.conjectures import conjecture
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.conjecture import show_conjecture
    from teachcert.reference import InputError

    if save and save.lower().removesuffix(".gz").endswith(".hgr"):
        raise InputError("an .hgr file has no place for names and labels: save the class as CSV")
    rest["table"] = rest["table"] if by is None else options.names_in(by)
    call = Invocation(rest)
    with call.working() as keywords:
        result = conjecture(**keywords)
    if save is not None and result.counterexample:
        result.counterexample.save(save)
    call.finish(result, lambda: show_conjecture(result, save, rest["seed"]))
