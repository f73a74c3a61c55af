"""`teachcert lower-bound`."""

from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.options import COUNT


@click.command("lower-bound")
@click.argument("path", metavar="COVER.hgr")
@click.option("--depth", type=COUNT, help="Pad to 2^DEPTH items.  [default: the least]")
@click.option(
    "--teacher", "own", multiple=True, metavar="FILE.py:NAME", help="Count your teacher too."
)
@click.option("--no-reference", is_flag=True, help="Leave the reference teachers out.")
@options.assignments("A parameter, for each teacher that takes it.")
@click.option(
    "--max-states",
    type=COUNT,
    default=20_000,
    show_default=True,
    help="Sample a teacher that has more states, on all leaves together.",
)
@click.option("--runs", type=COUNT, default=100, show_default=True, help="For a sampled teacher.")
@options.seed
@click.option(
    "--time-limit",
    type=options.SECONDS,
    default=10,
    show_default=True,
    help="For each of: the cover, TS, the game, a teacher's exact count, and all samples.",
)
@options.as_json
def command(
    path: str,
    depth: int | None,
    own: tuple[str, ...],
    no_reference: bool,
    assignments: tuple[str, ...],
    as_json: bool,
    **rest: Any,
) -> None:
    """Find the best possible teacher on Appendix D's classes.

    Each line of COVER.hgr lists the sets that hold one item. The learner holds the class of one
    leaf of a tree, and the teacher knows everything but the leaf.

    \b
    Example:
      teachcert lower-bound examples/cover.hgr --depth 4
    """
    from teachcert.checks.lower_bound import lower_bound
    from teachcert.checks.paper.catalog import TEACHERS
    from teachcert.checks.question import parse_parameters
    from teachcert.cli import terminal
    from teachcert.cli.reports.lower_bound import show_lower_bound
    from teachcert.reference import read_class
    from teachcert.reference.tree import Tree

    tree = Tree.from_cover(read_class(path), depth)
    teachers = [*(() if no_reference else TEACHERS), *own]
    with terminal.prints_aside(), terminal.progress() as progress:
        parameters = parse_parameters(assignments)
        found = lower_bound(tree, teachers, parameters=parameters, progress=progress, **rest)
    terminal.finish(found, lambda: show_lower_bound(path, found), as_json)
