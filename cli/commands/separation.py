"""`teachcert separation`."""

from pathlib import Path

import click

from teachcert.cli import options


@click.command("separation")
@click.argument("path", metavar="[COVER.hgr]", required=False)
@click.option(
    "--depth", type=options.COUNT, default=10, show_default=True, help="The deepest tree."
)
@click.option(
    "--runs", type=click.IntRange(2, 10**6), default=100, show_default=True, help="For each depth."
)
@options.seed
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Draw the ratios against depth (.png, .svg, .pdf).",
)
@options.as_json
def command(
    path: str | None, depth: int, runs: int, seed: int, plot: Path | None, as_json: bool
) -> None:
    """Sample examples / TS as Appendix D's tree deepens.

    The default instance has two items and a set for each. This needs the extra:
    pip install ".[experiments]"

    \b
    Example:
      teachcert separation --depth 10 --plot separation.png
    """
    from dataclasses import asdict

    from teachcert.checks.plots import check_format
    from teachcert.cli.outputs import require_writable
    from teachcert.cli.terminal import progress, say, show_json, show_table
    from teachcert.experiments.separation import PAIRS, TWO_SETS, plot_separation, separation
    from teachcert.reference import read_class
    from teachcert.reference.arithmetic.numbers import exact_text
    from teachcert.reference.tree import Tree

    require_writable([plot], [path])
    if plot:
        check_format(plot)
    tree = TWO_SETS if path is None else Tree.from_cover(read_class(path))
    with progress() as show:
        levels = separation(tree, depth, runs=runs, seed=seed, progress=show)

    if as_json:
        rows = [
            {
                **{name: getattr(level, name) for name in ("depth", "m", "n", "ts")},
                "best": exact_text(level.best),
                "sampled": [
                    {"teacher": teacher, "learner": learner, **asdict(ratio)}
                    for (teacher, learner), ratio in level.ratios.items()
                ],
            }
            for level in levels
        ]
        show_json({"runs": runs, "seed": seed, "depths": rows})
    else:
        say(
            f"Examples / TS, with TS = {levels[0].ts}: means of {runs:,} runs, each on a uniform "
            "leaf."
        )
        show_table(
            ["depth", "m", "best/ordered", *("/".join(pair) for pair in PAIRS)],
            (
                [level.depth, f"{level.m:,}", f"{float(level.best):.2f}"]
                + [f"{ratio.mean:.2f}" for ratio in level.ratios.values()]
                for level in levels
            ),
        )
        ratios = [ratio for level in levels for ratio in level.ratios.values()]
        say()
        say(
            "A column is teacher/learner. The best teacher's is a closed form; the rest are "
            "sampled."
        )
        say("The smooth learner opens one error from the target (near), or at the root (far).")
        say("A ratio is below 1 when the learner offers the target early.")
        say(
            f"The largest standard error is {max(ratio.standard_error for ratio in ratios):.2f}. "
            f"Runs that failed, and are counted all the same: {sum(r.failed for r in ratios):,}."
        )
    if plot:
        plot_separation(levels, plot)
