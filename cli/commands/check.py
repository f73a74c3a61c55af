from functools import partial
from typing import Any

import click

from teachcert.cli import options


@click.command()
@options.class_file
@options.teacher
@options.targets
@options.claims
@options.like
@options.limits
@options.symmetry
@options.confirm
@options.fresh
@options.workers
@click.option("--no-shrink", is_flag=True, help="Keep a counterexample on the whole class.")
@options.certificate
@options.exports
@click.option(
    "--worst",
    metavar="QUANTITY",
    help="Show the learner that attains this, such as fail_probability or a claim's worst case. "
    "--graph then draws that learner.",
)
@options.csv
@options.as_json
def command(path: str, worst: str | None, csv: str | None, as_json: bool, **rest: Any) -> None:
    """Find a teacher's exact worst cases, and judge its claims.

    The teacher is played against every learner and every outcome of its coins.

    \b
    Example:
      teachcert check examples/warmuth.csv --teacher base
    """
    from dataclasses import replace

    from teachcert.checks import check
    from teachcert.checks.counterexamples import counterexample_in, shrunk, strategy_dot
    from teachcert.checks.counterexamples.shrinking import SECONDS
    from teachcert.checks.parallel import workers
    from teachcert.cli import terminal
    from teachcert.cli.exports import Exports, say_certificate, say_counterexample, summary_json
    from teachcert.cli.questions import limits_from, question_from
    from teachcert.cli.reports.check import show_check
    from teachcert.cli.reports.learner import learner_json, say_learner, worst_learner
    from teachcert.exact.budget import Budget
    from teachcert.reference import read_class
    from teachcert.reference.formats.output import write_text

    exports, graph = Exports.from_options(rest, path, others=[csv, rest["certificate"]]), None
    if worst is not None:
        exports, graph = replace(exports, graph=None), exports.graph
    cls = read_class(path, transpose=rest.pop("transpose"))
    pool, shrink = workers(rest.pop("jobs"), rest.pop("scheduler")), not rest.pop("no_shrink")
    with terminal.prints_aside():
        with Budget(limits := limits_from(rest)).last_resort():  # the user's file is run
            question = question_from(rest)
        with terminal.progress() as progress:
            with pool as executor:
                shared = executor if worst is None else None  # a worker keeps its learners
                report = check(
                    question, cls, limits=limits, executor=shared, progress=progress, **rest
                )
            found = small = counterexample_in(report, question, cls, rest["without_target"])
            if found and shrink:
                progress("shrinking the counterexample")
                small = shrunk(found, min(SECONDS, limits.seconds), rest["symmetry"])
        exports.write(small)
        learner = None if worst is None else worst_learner(report, worst)
        if learner and learner.worst.strategy.situations and graph:
            write_text(graph, strategy_dot(learner.worst.strategy, learner.title))

    def say_more() -> None:
        if found and small and small.size < found.size:
            say_counterexample("Shrunk to", small)
        exports.say_outcome(small)
        say_certificate(rest["certificate"], report.verdict)
        if learner:
            say_learner(learner)
        elif worst is not None:
            terminal.say(f"A limit was reached before a learner for {worst} was found.")
        if learner and graph:
            terminal.say(f"Wrote {graph}.")

    keys = summary_json(small)
    if learner:
        keys["worst_learner"] = learner_json(learner)
    show = partial(show_check, question.teacher_name, report, say_more)
    terminal.finish(report, show, as_json, read=(path, cls), csv=csv, **keys)
