"""The entry point: it finds the commands, and runs one."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from teachcert.cli import commands
from teachcert.cli.failures import failures_reported
from teachcert.cli.supervisor import supervised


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

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """With no arguments it is the installed command, whose process is ours."""
        return self.main(*args, **kwargs) if args or kwargs else supervised(self.main)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal has ≤ and ω
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with failures_reported():  # --help imports every command, and prints
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with failures_reported():
            return super().invoke(ctx)


SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}


@click.group(cls=Commands, context_settings=SETTINGS)
@click.version_option(package_name="teachcert", prog_name="teachcert")
def main() -> None:
    """Say, with proof, how well a teaching algorithm does.

    \b
    Example:
      teachcert make powerset 4 | teachcert check - --teacher base

    \b
    Exit status: 0 nothing violated, 1 a claim violated or a certificate rejected,
    2 bad input, 3 undecided because a limit was reached or a process lost,
    4 an internal error.
    """
