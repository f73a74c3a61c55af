"""`teachcert dimensions`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from teachcert.cli import options
from teachcert.cli.status import DONE, UNDECIDED

if TYPE_CHECKING:
    from teachcert.exact.dimensions import Dimensions
    from teachcert.reference import HypothesisClass

KEYS = "td", "rtd", "vcd", "nctd"
LIMIT, NCTD_LIMIT = 300, 10


@click.command()
@options.class_file
@click.option("--witnesses", is_flag=True, help="Print each hypothesis's sets too.")
@click.option(
    "--time-limit",
    type=options.SECONDS,
    help=f"Stop after this long, with bounds.  [default: {LIMIT}, of which {NCTD_LIMIT} for NCTD]",
)
@options.as_json
def command(
    path: str, transpose: bool, witnesses: bool, time_limit: float | None, as_json: bool
) -> None:
    """Find the TD, RTD, VCD and NCTD of a class.

    These are the teaching, recursive teaching, Vapnik-Chervonenkis and no-clash teaching
    dimensions. Each comes with a witness.

    \b
    Example:
      teachcert make warmuth | teachcert dimensions - --witnesses
    """
    from teachcert.cli import terminal
    from teachcert.exact.dimensions import dimensions
    from teachcert.reference import read_class

    cls = read_class(path, transpose=transpose)
    if not as_json:
        terminal.say_what_was_read(path, cls)
    with terminal.progress() as show:
        found = dimensions(
            cls,
            time_limit=time_limit or LIMIT,
            nctd_time_limit=time_limit or NCTD_LIMIT,
            progress=show,
        )
    known = all(getattr(found, key).value is not None for key in KEYS)
    if as_json:
        status = "optimal" if known else "bounded"
        terminal.show_json(
            {"class": terminal.what_was_read(cls), "status": status, **_json(cls, found)}
        )
    else:
        _report(cls, found, witnesses)
        _say_orientation(cls, transpose)
        if not known:
            terminal.say("Undecided: time ran out. A longer --time-limit may help.", "yellow")
    sys.exit(DONE if known else UNDECIDED)


def _say_orientation(cls: "HypothesisClass", transpose: bool) -> None:
    """A matrix read the wrong way round has dimensions too, and nothing in them looks wrong."""
    from teachcert.cli.terminal import listed, say
    from teachcert.reference.classes import Table

    if isinstance(cls, Table):
        lines, other = ("columns", "Drop") if transpose else ("rows", "Add")
        say(
            f"The hypotheses are the {lines} ({listed(cls.names, 3)}). "
            f"{other} --transpose if those are the examples."
        )


def _json(cls: "HypothesisClass", found: "Dimensions") -> dict[str, Any]:
    def named(sets: dict[str, tuple[int, ...]]) -> dict[str, list[str]]:
        return {name: [cls.examples[e] for e in examples] for name, examples in sets.items()}

    ranges = {key: getattr(found, key) for key in KEYS}
    return {
        **{key: bounds.value for key, bounds in ranges.items()},
        "bounds": {key: {"low": r.low, "high": r.high} for key, r in ranges.items()},
        "certified": False,
        "teaching_sets": named(found.teaching_sets),
        "teaching_plan": [named(stage) for stage in found.plan],
        "shattered_set": [cls.examples[e] for e in found.shattered],
        "assignment": named(found.assignment),
    }


def _report(cls: "HypothesisClass", found: "Dimensions", witnesses: bool) -> None:
    from teachcert.cli.terminal import counted, say, show_table

    def braces(examples: Iterable[int]) -> str:
        return "{" + ", ".join(cls.examples[e] for e in examples) + "}"

    hardest = max(found.teaching_sets, key=lambda name: len(found.teaching_sets[name]))
    shown = found.teaching_sets[hardest]
    evidence = [
        f"{hardest} is taught by {braces(shown) if len(shown) <= 20 else f'{len(shown)} examples'}",
        f"a teaching plan of {counted(len(found.plan), 'stage')}",
        f"{braces(found.shattered)} is shattered",
        f"sets of at most {counted(found.nctd.high, 'example')} that never clash",
    ]
    ranges = [getattr(found, key) for key in KEYS]
    values = [f"{r.low} to {r.high}" if r.value is None else r.value for r in ranges]
    say()
    show_table(
        ["dimension", "value", "witness"], zip(map(str.upper, KEYS), values, evidence, strict=True)
    )
    if witnesses:
        say()
        show_table(
            ["hypothesis", "teaching set", "stage", "set in the plan", "no-clash set"],
            (
                [h, braces(found.teaching_sets[h]), at, braces(own), braces(found.assignment[h])]
                for at, stage in enumerate(found.plan, 1)
                for h, own in stage.items()
            ),
        )
    say()
    if len(cls.labels) > 2:
        say("A shattered set takes every pattern of all the labels that tell hypotheses apart.")
    say("These values rest on the solver's word. `teachcert solve` certifies each TS, and so TD.")
