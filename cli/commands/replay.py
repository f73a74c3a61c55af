from typing import Any

import click

from teachcert.cli import options


@click.command()
@click.argument("path", type=options.INPUT, metavar="FILE")
@options.stored_teacher
@click.option("--claims-of", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option("--like", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option("--model", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option("--learner", metavar="FILE.py:NAME", help="If the file names yours.")
@options.fresh
@options.limits
@options.exports
@options.as_json
def command(path: str, **rest: Any) -> None:
    """Try a saved counterexample on the teacher as it is now.

    The exit status is 1 while a claim fails on the saved class, and 0 once all are proved there.
    Code is loaded only from the options, never because the file names it.

    \b
    Example:
      teachcert replay bug.json --teacher examples/doubler_mended.py:Doubler
    """
    from teachcert.checks.counterexamples import replay
    from teachcert.cli.exports import Exports, summary_json
    from teachcert.cli.invocation import Invocation
    from teachcert.cli.reports.check import show_replay

    call, exports = Invocation(rest), Exports.from_options(rest)
    limits = call.limits()
    with call.working():
        again = replay(path, limits=limits, **rest)
        exports.write(again.counterexample)
    call.finish(
        again, lambda: show_replay(path, again, exports), **summary_json(again.counterexample)
    )
