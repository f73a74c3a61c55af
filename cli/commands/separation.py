"""`teachcert separation`: a preset of `growth`."""

from typing import TYPE_CHECKING, Any

import click

from teachcert.cli import options
from teachcert.cli.commands.compare import runs
from teachcert.cli.commands.growth import outputs, report

if TYPE_CHECKING:
    from teachcert.reference import SeededChance, View


def far(view: "View", chance: "SeededChance") -> int:
    """Opens with the root's first hypothesis, far from the target, and then is `first`."""
    return view.allowed[0 if view.steps else 1]


LEARNERS: dict[str, dict[str, Any]] = {
    "ordered": {"model": "ordered"},
    "near": {"model": "smooth", "learner": "first"},
    "far": {"model": "smooth", "learner": far},
    "uniform": {"model": "uniform"},
}
PAIRS = "base/ordered rand/ordered close/near base/near close/far rand/uniform base/uniform"
"""Each of the paper's pairs of teacher and learner, and others that tell their shares apart."""


@click.command("separation")
@click.argument("path", type=options.INPUT, metavar="[COVER.hgr]", required=False)
@click.option("--depth", type=options.COUNT, default=10, help="The deepest tree.")
@runs
@outputs
def command(path: str | None, depth: int, **rest: Any) -> None:
    """Show examples / TS as Appendix D's tree deepens.

    This is `growth lower-bound` for seven pairs of teacher and learner. The default instance has
    two items and a set for each.

    \b
    Example:
      teachcert separation --depth 5 --plot separation.png
    """
    from teachcert.checks import Question
    from teachcert.checks.growth import TWO_SETS
    from teachcert.reference import read_class
    from teachcert.reference.tree import Tree

    tree = TWO_SETS if path is None else Tree.from_cover(read_class(path))
    pairs = {pair: pair.split("/") for pair in PAIRS.split()}
    report(
        "Teacher/learner. The smooth learner opens one error from the target (near), or at the "
        "root (far).",
        family=tree.at_depth,
        sizes=range(tree.depth, tree.at_depth(depth).depth + 1),
        teachers={k: Question(t, **LEARNERS[one], sampled=True) for k, (t, one) in pairs.items()},
        max_states=3_500,
        **rest,
    )
