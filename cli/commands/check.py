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
def command(worst: str | None, no_shrink: bool, **rest: Any) -> None:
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
    from teachcert.cli.exports import Exports, say_certificate, say_counterexample, summary_json
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.check import show_check
    from teachcert.cli.reports.learner import say_learner, worst_learner
    from teachcert.cli.terminal import say
    from teachcert.reference.formats.output import write_text

    call, exports, graph = Invocation(rest), Exports.from_options(rest), None
    if worst is not None:
        exports, graph = replace(exports, graph=None), exports.graph
    cls, limits = call.read_class(), call.limits()
    question = call.question(limits)
    with call.working() as keywords:
        if worst is not None:
            keywords["executor"] = None  # a worker keeps its learners
        report = check(question, cls, limits=limits, **keywords)
    with call.working() as keywords:
        found = small = counterexample_in(report, question, cls, rest["without_target"])
        if found and not no_shrink:
            keywords["progress"]("shrinking the counterexample")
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
            say(f"A limit was reached before a learner for {worst} was found.")
        if learner and graph:
            say(f"Wrote {graph}.")

    keys: Any = summary_json(small) | ({"worst_learner": learner} if learner else {})
    call.finish(report, partial(show_check, question.teacher_name, report, say_more), **keys)
