from functools import partial
from typing import Any

import click

from teachcert.cli import options


@click.command()
@options.class_file
@options.teacher
@click.option(
    "--learner",
    metavar="NAME",
    help="uniform, first, closest, stubborn, adversary, or your own as FILE.py:NAME.  "
    "[default: one of the teacher's model]",
)
@click.option(
    "--runs", type=int, default=100, show_default=True, help="For each target, up to a million."
)
@options.seed
@options.targets
@options.claims
@options.level
@click.option(
    "--time-limit",
    "seconds",
    type=options.SECONDS,
    help="For each run, and for the optima.  [default: 300]",
)
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    default=100_000,
    show_default=True,
    help="Stop a run after this many replies.",
)
@click.option("--log", metavar="FILE", help="Record the runs as JSON Lines, which `audit` reads.")
@options.workers
@options.csv
@options.plot("the spread of examples sent, beside TS")
@options.as_json
def command(
    path: str,
    transpose: bool,
    level: str,
    log: str | None,
    csv: str | None,
    plot: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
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
    from teachcert.checks.claims.expressions import parse_number
    from teachcert.checks.parallel import workers
    from teachcert.checks.plots import check_format, plot_runs
    from teachcert.cli import terminal
    from teachcert.cli.outputs import require_writable, source_file
    from teachcert.cli.questions import question_from
    from teachcert.cli.reports.run import show_samples
    from teachcert.reference import read_class

    require_writable(
        [log, csv, plot], [path, source_file(rest["teacher"]), source_file(rest["learner"])]
    )
    if plot is not None:
        check_format(plot)
    cls = read_class(path, transpose=transpose)
    with terminal.prints_aside():
        question = question_from(rest, sampled=True)
        pool = workers(rest.pop("jobs"), rest.pop("scheduler"))
        with pool as executor, terminal.progress() as progress:
            rest["executor"] = executor
            report = run(question, cls, level=parse_number(level), progress=progress, **rest)
    if log is not None:
        write_log(log, report, question, rest["runs"] * len(report.results))
    title = f"{question.teacher_name} against the learner {report.results[0].learner}"
    if plot is not None:
        plot_runs(report, plot, title)
    show = partial(show_samples, report, question.teacher_name, rest["seed"])
    terminal.finish(report, show, as_json, read=(path, cls), csv=csv)
