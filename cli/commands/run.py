from functools import partial
from typing import Any

import click

from teachcert.cli import options


@click.command()
@options.class_file
@options.teacher
@click.option(
    "--learner",
    type=options.CODE,
    help="uniform, first, closest, stubborn, adversary, or your own as FILE.py:NAME.  "
    "[default: one of the teacher's model]",
)
@click.option("--runs", type=int, default=100, help="For each target, up to a million.")
@options.seed
@options.targets
@options.claims
@options.level
@options.time_limit("For each run, and for the optima.  [default: 300]", "seconds")
@click.option(
    "--max-steps",
    type=options.COUNT,
    default=100_000,
    help="Stop a run after this many replies.",
)
@click.option(
    "--log", type=options.OUTPUT, help="Record the runs as JSON Lines, which `audit` reads."
)
@options.workers
@options.csv
@options.plot("the spread of examples sent, beside TS")
@options.as_json
def command(log: str | None, plot: str | None, **rest: Any) -> None:
    """Play seeded runs, and judge them against the claims.

    This works on any code, and on classes of any size. It can refute a claim, but never
    prove one.

    \b
    Our learners offer:
      stubborn   a random legal hypothesis, but a best one only when nothing else is left
      closest    a random rival, then one nearest to its last answer (default for smooth)
      uniform    a uniformly random legal hypothesis (default for uniform)
      first      the first legal hypothesis in the file (default for ordered)
      adversary  the rival that goes worst in a rehearsal, which need not be the worst case

    \b
    Example:
      teachcert run examples/warmuth.csv --teacher base --learner stubborn --runs 200 --seed 1
    """
    from teachcert.checks import run
    from teachcert.checks.audit import write_log
    from teachcert.checks.plots import plot_runs
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.run import show_samples

    call = Invocation(rest)
    cls, question = call.read_class(), call.question(sampled=True)
    with call.working() as keywords:
        report = run(question, cls, **keywords)
    if log is not None:
        write_log(log, report, question, rest["runs"] * len(report.results))
    title = f"{question.teacher_name} against the learner {report.results[0].learner}"
    if plot is not None:
        plot_runs(report, plot, title)
    call.finish(report, partial(show_samples, report, question.teacher_name, rest["seed"]))
