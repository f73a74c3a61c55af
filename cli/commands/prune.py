"""`teachcert prune`: Section 4."""

from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.status import status_of


@click.command()
@options.class_file
@options.targets
@click.option(
    "--examples",
    metavar="NAME,...",
    help="The set to prune, in the order to try it.  [default: every example]",
)
@click.option("--sent-by", metavar="TEACHER", help="Prune what this teacher sends in one run.")
@options.seed
@click.option("--pruner", metavar="FILE.py:NAME", help="Your own.  [default: the paper's]")
@options.limits
@options.as_json
def command(examples: str | None, sent_by: str | None, pruner: str | None, **rest: Any) -> None:
    """Drop the examples that a teaching set does not need.

    The pruner only asks a memoryless learner. It is tried against every answer that such a learner
    may give. What it keeps is minimal, which need not be minimum, so TS is shown beside it.

    \b
    Example:
      teachcert prune examples/thresholds_8.csv --sent-by agno
    """
    from teachcert.checks.claims.verdicts import overall
    from teachcert.checks.pruning import check_pruning, examples_sent
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports import prune as prune_report
    from teachcert.exact.budget import Budget
    from teachcert.exact.optima import teaching_size
    from teachcert.reference.pruning import Prune
    from teachcert.usercode.evidence.source import Source
    from teachcert.usercode.loading import Program

    if examples is not None and sent_by:
        raise click.UsageError("give either --examples or --sent-by")
    call = Invocation(rest)
    cls, target, without_target = call.read_class(), rest["target"], rest["without_target"]
    given = None if examples is None else options.names_in(examples)
    targets = cls.targets if target is None else [target]
    results: list[prune_report.Result] = []
    with call.working() as keywords:
        maker = Source("pruner", loader=Program(pruner)) if pruner else Prune
        budget = Budget(call.limits(), keywords["progress"])
        for name in targets:
            if results and not budget.seconds_left:
                break
            budget.doing = f"target {name}"
            task = cls.task(name, without_target=without_target)
            start = examples_sent(sent_by, task, rest["seed"]) if sent_by else given
            report = check_pruning(
                cls, name, start, pruner=maker, without_target=without_target, budget=budget
            )
            # TS only stands beside the verdict, so it may not use up the time.
            seconds = max(0.01, min(10, budget.seconds_left / (2 * len(targets))))
            results.append((report, None if task.k else teaching_size(task, time_limit=seconds)))
    skipped = len(targets) - len(results)
    verdict = overall((r.verdict for r, _ in results), "unknown" if skipped else "proved")
    found = [prune_report.result_json(*result) for result in results]
    call.finish(
        {"verdict": verdict, "targets_not_reached": skipped, "results": found},
        lambda: prune_report.show_prunings(results, skipped, verdict),
        status_of(verdict),
    )
