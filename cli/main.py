"""The entry point: finds the commands, and turns errors into a line and an exit status."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from teachcert.cli import commands
from teachcert.cli.status import BAD_INPUT, INTERRUPTED, UNDECIDED


class Commands(click.Group):
    """The modules of `commands`, each imported when it is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal has ≤ and ω
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted: no verdict.", err=True)
            sys.exit(INTERRUPTED)
        except MemoryError:
            click.echo("Out of memory: no verdict.", err=True)
            sys.exit(UNDECIDED)
        except ValueError as error:
            from teachcert.cli.terminal import printable
            from teachcert.reference import InputError

            if not isinstance(error, InputError):
                raise
            click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            sys.exit(BAD_INPUT)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="teachcert", prog_name="teachcert")
def main() -> None:
    """Say, with proof, how well a teaching algorithm does.

    \b
    Example:
      teachcert make powerset 4 | teachcert check - --teacher base

    \b
    Exit status: 0 nothing violated, 1 a claim violated or a certificate rejected,
    2 bad input, 3 undecided because a limit was reached.
    """
