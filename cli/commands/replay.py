import sys
from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.status import status_of


@click.command()
@click.argument("path", metavar="FILE")
@click.option(
    "--teacher",
    metavar="NAME",
    help="Your own as FILE.py:NAME, or a reference teacher.  "
    "[default: the reference teacher that the file names]",
)
@click.option("--claims-of", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option("--like", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option("--model", metavar="FILE.py:NAME", help="If the file names yours.")
@click.option("--learner", metavar="FILE.py:NAME", help="If the file names yours.")
@options.fresh
@options.limits
@options.exports
@options.as_json
def command(path: str, as_json: bool, **rest: Any) -> None:
    """Try a saved counterexample on the teacher as it is now.

    The exit status is 1 while a claim fails on the saved class, and 0 once all are proved there.
    Code is loaded only from the options, never because the file names it.

    \b
    Example:
      teachcert replay bug.json --teacher examples/doubler_mended.py:Doubler
    """
    from teachcert.checks.claims.summary import claims_summary, standings
    from teachcert.checks.counterexamples import replay
    from teachcert.cli import terminal
    from teachcert.cli.exports import Exports, say_counterexample, summary_json
    from teachcert.cli.questions import limits_from
    from teachcert.cli.reports.verdicts import (
        epsilon_of,
        exception_text,
        learners_text,
        say_constants,
        say_symbols,
        say_verdict,
        show_claims,
    )

    exports = Exports.from_options(rest, path)
    with terminal.prints_aside():
        code = {
            name: rest[name]
            for name in ("teacher", "claims_of", "like", "model", "learner", "fresh")
        }
        again = replay(path, **code, limits=limits_from(rest))
        exports.write(found := again.counterexample)
    claim, result = again.stored.claim, again.result
    if as_json:
        terminal.show_json(
            {
                "verdict": again.verdict,
                "claim": claim,
                "reproduced": again.reproduced,
                "departure": again.departure,
                "results": [result],
                **summary_json(found),
            }
        )
        sys.exit(status_of(again.verdict))
    terminal.say(f"Read {terminal.source_name(path)}: {again.stored.teacher} violated {claim}.")
    terminal.say(f"Teacher {again.question.teacher_name}, against {learners_text(result.model)}.")
    if again.departure:
        terminal.say(f"It leaves the recorded run: {again.departure}")
    elif again.stored.run and claim != "like":
        terminal.say("With the same coins, it gives the recorded replies.")
    say_constants([result])
    terminal.say()
    show_claims([result], "worst")
    say_symbols([result])
    if found:
        say_counterexample(f"{found.claim} is violated with", found)
    if exports.files or exports.pytest:
        exports.say_outcome(found)
    exception = exception_text(epsilon_of([result]))
    ending = {
        "proved": f" on this class{exception}: {claim} no longer fails.",
        "violated": ", as recorded." if again.reproduced else f", though not by {claim}.",
        "unknown": f": {result.limit}." if result.limit else ".",
    }
    say_verdict(
        again.verdict, ending[again.verdict], exception, claims_summary(standings([result]))
    )
    sys.exit(status_of(again.verdict))
