import sys
from typing import Any

import click

from teachcert.cli import options
from teachcert.cli.status import UNDECIDED


@click.command()
@options.class_file
@options.teacher
@options.targets
@options.model
@options.limits
@options.symmetry
@click.option("--output", required=True, type=options.OUTPUT, help="Where to write the model.")
def command(target: str | None, without_target: bool, output: str, **rest: Any) -> None:
    """Write the explored game for the Storm model checker.

    The file is in Storm's DRN format, with exact probabilities. Ask it for Pmax=? [F "fail"] and
    Rmax=? [F ("end" | "unexplored")].

    \b
    Example:
      teachcert export examples/warmuth.csv --target b00011 --teacher base --output game.drn
    """
    from teachcert.checks.checker import Checker
    from teachcert.cli import terminal
    from teachcert.cli.invocation import Invocation
    from teachcert.exact.budget import Budget
    from teachcert.exact.explorer.drn import drn_lines
    from teachcert.exact.explorer.exploration import explored
    from teachcert.reference.arithmetic.numbers import short_text
    from teachcert.reference.formats.output import replacing
    from teachcert.usercode.evidence.subject import until_settled

    call = Invocation(rest)
    cls = call.read_class()
    task = cls.task(target, without_target=without_target)
    with terminal.progress() as progress:
        checker = Checker(call.question(), rest["symmetry"])
        game, context = checker.game(task, Budget(call.limits(), progress))
        exploration = until_settled(lambda: explored(game, context.budget))
    call.say_what_was_read()
    if exploration.limit:
        terminal.say(f"Nothing was written: {exploration.limit}.")
        sys.exit(UNDECIDED)
    with replacing(output) as draft, draft.open("w", encoding="ascii") as file:
        file.writelines(f"{line}\n" for line in drn_lines(exploration))
    terminal.say(f"Wrote {terminal.counted(exploration.states, 'state')} to {output}.")
    if exploration.epsilon:
        epsilon = short_text(exploration.epsilon)
        terminal.say(f'Runs reach the label "unexplored" with probability at most {epsilon}.')
