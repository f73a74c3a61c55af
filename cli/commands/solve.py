"""`teachcert solve`."""

from collections.abc import Sequence
from functools import partial
from time import monotonic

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
    " smt (z3).  [default: auto, which runs several in turns]",
)
@click.option(
    "--time-limit", type=options.SECONDS, help="Stop after this long in all, with bounds."
)
@click.option("--certificate", metavar="FILE", help="Write a proof of each optimum, for `verify`.")
@click.option("--vipr", metavar="FILE", help="Write the proof of one target's TS in VIPR format.")
@click.option("--test", metavar="X,Y,...", help="Is this set teaching, minimal and minimum?")
@click.option("--all-sets", is_flag=True, help="List every minimum teaching set.")
@click.option(
    "--max-sets",
    type=click.IntRange(1, 10**9),
    default=10_000,
    show_default=True,
    metavar="N",
    help="The most that --all-sets lists for a target.",
)
@options.csv
@options.as_json
def command(
    path: str,
    transpose: bool,
    target: str | None,
    without_target: bool,
    engine: str,
    time_limit: float | None,
    certificate: str | None,
    vipr: str | None,
    test: str | None,
    all_sets: bool,
    max_sets: int,
    csv: str | None,
    as_json: bool,
) -> None:
    """Find a smallest teaching set for each target.

    Gives TS, or TS_k, CS and OPT with --without-target. Each optimum is marked as certified, or
    as resting on an engine's word.

    \b
    Example:
      teachcert make warmuth | teachcert solve - --certificate proof.json
    """
    from teachcert.cli import terminal
    from teachcert.cli.outputs import require_writable
    from teachcert.cli.reports.solve import show_solved
    from teachcert.exact.certificate import write_certificate
    from teachcert.exact.solving import solve_class
    from teachcert.exact.vipr import write_vipr
    from teachcert.reference import InputError, read_class

    started = monotonic()
    cls = read_class(path, transpose=transpose)
    targets = cls.targets if target is None else [target]
    if vipr is not None and len(targets) > 1:
        raise InputError("a VIPR file holds one problem: name its target with --target")
    outputs = [file for file in (certificate, vipr) if file is not None]
    require_writable([*outputs, csv], [path])
    given = None if test is None else _numbers(test, cls.examples)
    with terminal.progress() as progress:
        found = solve_class(
            cls,
            targets,
            without_target=without_target,
            engine=ALIASES.get(engine, engine),
            time_limit=time_limit and time_limit - (monotonic() - started),
            certify=bool(outputs) or "if cheap",
            given=given,
            most_sets=max_sets if all_sets else 0,
            progress=progress,
        )

    written = outputs if found.complete else []
    if certificate is not None and written:
        write_certificate(certificate, found.statements)
    if vipr is not None and written:
        task = cls.task(targets[0], without_target=without_target)
        write_vipr(vipr, task, found.results[0].optima["ts"])
    listed = all(one.listing in (None, "complete") for one in found.results)
    status = DONE if found.complete and listed else UNDECIDED
    show, read = partial(show_solved, found, outputs), (path, cls)
    terminal.finish(found, show, as_json, read=read, csv=csv, exit_status=status, written=written)


def _numbers(text: str, examples: Sequence[str]) -> list[int]:
    from teachcert.reference import InputError

    number = {name: e for e, name in enumerate(examples)}
    names = options.names_in(text)
    if unknown := [name for name in names if name not in number]:
        raise InputError(f"--test: no example is named {unknown[0]!r}")
    return [number[name] for name in names]
