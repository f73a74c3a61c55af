"""`teachcert lower-bound`."""

from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.commands.compare import contest


@click.command("lower-bound")
@click.argument("path", metavar="COVER.hgr")
@click.option("--depth", type=options.COUNT, help="Pad to 2^DEPTH items.  [default: the least]")
@contest(
    "Count your own teacher too, as FILE.py:NAME.",
    states=20_000,
    seconds=10,
    time="For each of: the cover, TS, the game, a teacher's exact count, and all samples.",
)
@click.option("--no-reference", is_flag=True, help="Leave the reference teachers out.")
@options.as_json
def command(path: str, depth: int | None, no_reference: bool, **rest: Any) -> None:
    """Find the best possible teacher on Appendix D's classes.

    Each line of COVER.hgr lists the sets that hold one item. The learner holds the class of one
    leaf of a tree, and the teacher knows everything but the leaf.

    \b
    Example:
      teachcert lower-bound examples/cover.hgr --depth 4
    """
    from teachcert.checks.lower_bound import lower_bound
    from teachcert.checks.paper.catalog import TEACHERS
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.lower_bound import show_lower_bound
    from teachcert.reference import read_class
    from teachcert.reference.tree import Tree

    call, tree = Invocation(rest), Tree.from_cover(read_class(path), depth)
    teachers = [*(() if no_reference else TEACHERS), *rest.pop("teachers")]
    with call.working() as keywords:
        found = lower_bound(tree, teachers, **keywords)
    call.finish(found, lambda: show_lower_bound(path, found))
