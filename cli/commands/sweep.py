from dataclasses import replace
from functools import partial
from typing import Any

import click

from teachcert.cli import options


@click.command()
@options.teacher
@click.option(
    "--examples", type=int, required=True, metavar="M", help="The most examples of a class."
)
@options.without_target
@options.claims
@options.like
@options.fresh
@click.option(
    "--maximize",
    metavar="EXPRESSION",
    help="For each m, find the greatest value of, say, expected_examples/TS, and a class with it.",
)
@click.option(
    "--method",
    type=click.Choice(["auto", "enumeration", "bounding", "random"]),
    default="auto",
    help="Check classes one by one, all at once, or by a search that proves nothing.",
)
@options.symmetry
@options.confirm
@click.option("--samples", type=int, default=100, help="Random classes for each m.")
@options.seed
@options.limits_for(
    " on one class", 200_000, "Give up after this long in all.  [default: 300 for each class]"
)
@options.workers
@options.resume
@options.certificate
@options.exports
@options.csv
@options.plot("each claim's tightest class, and the maximum, against m")
@options.as_json
def command(plot: str | None, **rest: Any) -> None:
    """Check a teacher on every class with at most M examples.

    It stops at the smallest class that breaks a claim. Where it can, a few bounding classes settle
    all the others at once. What they leave open is checked class by class up to 4 examples, and
    searched at random beyond.

    The paper's Theorems 1 to 7 are about the teachers base, agno, err, nonrealizable-agno (with
    --without-target), close, close-agno and rand, in that order.

    \b
    Example:
      teachcert sweep --teacher base --examples 3
      teachcert sweep --teacher examples/doubler.py:Doubler --claims-of base --examples 3 --pytest
      teachcert sweep --teacher base --examples 3 --maximize expected_examples/TS
    """
    from teachcert.checks.counterexamples.graphviz import strategy_dot
    from teachcert.checks.sweeps import sweep
    from teachcert.checks.sweeps.plots import plot_sweep
    from teachcert.cli.exports import Exports, summary_json
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.sweep import learners_json, show_sweep, worst_learner
    from teachcert.reference.formats.output import write_text

    call, exports, seconds = Invocation(rest), Exports.from_options(rest), rest["time_limit"]
    question, limits = call.question(), call.limits()
    with call.working() as keywords:
        swept = sweep(question, limits=limits, seconds=seconds, **keywords)
        exports.write(swept.counterexample)
        if exports.graph and not swept.counterexample and (learner := worst_learner(swept)):
            write_text(exports.graph, strategy_dot(learner.worst.strategy, learner.title))
            exports = replace(exports, graph=None)
    if plot is not None:
        plot_sweep(swept, plot, f"{question.teacher_name} against every {swept.model} learner")
    show = partial(show_sweep, question.teacher_name, swept, exports, rest)
    call.finish(swept, show, **summary_json(swept.counterexample), **learners_json(swept))
