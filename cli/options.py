"""Arguments and options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    """Several options as one, in the order given."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


class Seconds(click.FloatRange):
    """A positive time. Click's own range lets NaN through."""

    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return seconds if seconds > 0 else self.fail(f"{value} is not a time.", param, ctx)


SECONDS = Seconds(min=0, min_open=True)

class_file = together(
    click.argument("path", metavar="CLASS"),
    click.option("--transpose", is_flag=True, help="The file has a hypothesis in each column."),
)
without_target = click.option(
    "--without-target", is_flag=True, help="Take the target out of the class."
)
targets = together(
    click.option("--target", metavar="NAME", help="The target.  [default: each in turn]"),
    without_target,
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed = click.option("--seed", type=int, default=0, show_default=True, help="Fixes every coin.")
