"""`teachcert solve`."""

from collections.abc import Sequence
from functools import partial
from time import monotonic
from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, UNDECIDED

ENGINES = "auto", "search", "lp", "simplex", "maxsat", "ilp", "smt"
ALIASES = {"bitset": "search", "pysat": "maxsat", "highs": "ilp", "z3": "smt"}


@click.command()
@options.class_file
@options.targets
@click.option(
    "--engine",
    type=click.Choice([*ENGINES, *ALIASES], case_sensitive=False),
    default="auto",
    metavar="NAME",
    help="search (bit sets), lp or simplex (our branch and bound), maxsat (PySAT), ilp (HiGHS) or"
    " smt (z3). auto runs several in turns.",
)
@options.time_limit("Stop after this long in all, with bounds.")
@click.option(
    "--certificate", type=options.OUTPUT, help="Write a proof of each optimum, for `verify`."
)
@click.option(
    "--vipr", type=options.OUTPUT, help="Write the proof of one target's TS in VIPR format."
)
@click.option("--test", metavar="X,Y,...", help="Is this set teaching, minimal and minimum?")
@click.option("--all-sets", is_flag=True, help="List every minimum teaching set.")
@click.option(
    "--max-sets",
    type=click.IntRange(1, 10**9),
    default=10_000,
    metavar="N",
    help="The most that --all-sets lists for a target.",
)
@options.csv
@options.as_json
def command(certificate: str | None, vipr: str | None, test: str | None, **rest: Any) -> None:
    """Find a smallest teaching set for each target.

    Gives TS, or TS_k, CS and OPT with --without-target. Each optimum is marked as certified, or
    as resting on an engine's word.

    \b
    Example:
      teachcert make warmuth | teachcert solve - --certificate proof.json
    """
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.solve import show_solved
    from teachcert.exact.certificate import write_certificate
    from teachcert.exact.solving import solve_class
    from teachcert.exact.vipr import write_vipr
    from teachcert.reference import InputError

    started, call = monotonic(), Invocation(rest)
    cls = call.read_class()
    if vipr is not None and rest["target"] is None and len(cls.targets) > 1:
        raise InputError("a VIPR file holds one problem: name its target with --target")
    outputs = [file for file in (certificate, vipr) if file is not None]
    rest["given"] = None if test is None else _numbers(test, cls.examples)
    rest["engine"] = ALIASES.get(rest["engine"], rest["engine"])
    rest["most_sets"] = rest.pop("max_sets") * rest.pop("all_sets")
    rest["time_limit"] = rest["time_limit"] and rest["time_limit"] - (monotonic() - started)
    with call.working() as keywords:
        found = solve_class(cls, certify=bool(outputs) or "if cheap", **keywords)

    written = outputs if found.complete else []
    if certificate is not None and written:
        write_certificate(certificate, found.statements)
    if vipr is not None and written:
        task = cls.task(rest["target"], without_target=rest["without_target"])
        write_vipr(vipr, task, found.results[0].optima["ts"])
    listed = all(one.listing in (None, "complete") for one in found.results)
    status = DONE if found.complete and listed else UNDECIDED
    call.finish(found, partial(show_solved, found, outputs), status, written=written)


def _numbers(text: str, examples: Sequence[str]) -> list[int]:
    from teachcert.reference import InputError

    number = {name: e for e, name in enumerate(examples)}
    names = options.names_in(text)
    if unknown := [name for name in names if name not in number]:
        raise InputError(f"--test: no example is named {unknown[0]!r}")
    return [number[name] for name in names]
