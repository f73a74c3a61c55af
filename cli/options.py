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


def names_in(text: str) -> list[str]:
    """Names separated by commas or line breaks, and quoted as in CSV where they hold either."""
    import csv
    import io

    from teachcert.reference import InputError
    from teachcert.reference.formats.names import tidy

    rows = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    try:
        return [tidy(name) for row in rows for name in row if name.strip()]
    except csv.Error as error:
        raise InputError(f"cannot read the list of names: {error}") from error


class Seconds(click.FloatRange):
    """A positive time. Click's own range lets NaN through."""

    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return seconds if seconds > 0 else self.fail(f"{value} is not a time.", param, ctx)


SECONDS = Seconds(min=0, min_open=True)
COUNT = click.IntRange(min=1)


def assignments(help: str) -> Decorator:
    """The option `--set`."""
    return click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help=help)


def plot(what: str) -> Decorator:
    """The option `--plot`."""
    return click.option("--plot", metavar="FILE", help=f"Draw {what} (.png, .svg or .pdf).")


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
csv = click.option("--csv", metavar="FILE", help="Write the results as a table, with exact values.")
seed = click.option("--seed", type=int, default=0, help="Fixes every coin.")
teacher = together(
    click.option(
        "--teacher",
        required=True,
        metavar="NAME",
        help="base, agno, err, nonrealizable, nonrealizable-agno, close, close-agno, rand, "
        "threshold, residual, or your own as FILE.py:NAME.",
    ),
    assignments("A parameter of the teacher, such as N=16 or alpha=1/4."),
)
model = click.option(
    "--model",
    metavar="NAME",
    help="The learners: worst-case, consistent, uniform, ordered, smooth, smooth:ALPHA, window:J, "
    "noisy:ETA, or your own model as FILE.py:NAME.  [default: the teacher's own]",
)
claim = click.option(
    "--claim",
    "claims",
    multiple=True,
    metavar="TEXT",
    help='A claim of your own, such as "fail_probability <= 1/N".',
)
level = click.option(
    "--level",
    default="1e-6",
    metavar="P",
    help="How often a test of a true claim may say violated.",
)
claims = together(
    claim,
    click.option(
        "--claims-of",
        metavar="NAME",
        help="Borrow a reference teacher's claims, or those of FILE.py:NAME.",
    ),
    model,
)
like = together(
    click.option(
        "--like",
        metavar="NAME",
        help="Require the law of replies of a reference teacher, or of FILE.py:NAME.",
    ),
    click.option(
        "--learner",
        "one_learner",
        metavar="NAME",
        help="Play only this deterministic learner: first, or your own as FILE.py:NAME.",
    ),
)
limits = together(
    click.option(
        "--max-states", type=COUNT, help="Give up past this many states.  [default: 3000000]"
    ),
    click.option("--time-limit", type=SECONDS, help="Give up after this long.  [default: 300]"),
    click.option(
        "--max-memory",
        type=COUNT,
        metavar="MB",
        help="Give up after growing by this much.  [default: 3500]",
    ),
)
symmetry = click.option(
    "--symmetry",
    type=click.Choice(["auto", "on", "off"]),
    default="auto",
    help="auto uses a symmetry only where it is established. on takes the word of your teacher's "
    "`renamed`, and makes the verdict conditional.",
)
confirm = click.option(
    "--confirm",
    type=click.Choice(["auto", "whole"]),
    default="auto",
    help="auto has the kernel check all of a small game, and a part of a large one.",
)
fresh = click.option(
    "--fresh", is_flag=True, help="Ask only about the first lesson after the code is loaded."
)
workers = together(
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        default=1,
        metavar="COUNT",
        help="Processes to use. The output is the same.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler."),
)
certificate = click.option(
    "--certificate", metavar="FILE", help="If all is proved, store the proof, for `verify`."
)
resume = click.option(
    "--resume", metavar="FILE", help="Keep finished work in this file, and go on from what it has."
)
exports = together(
    click.option("--save", metavar="FILE", help="Save a counterexample as JSON, for `replay`."),
    click.option(
        "--pytest",
        is_flag=False,
        flag_value="-",
        metavar="[FILE]",
        help="Print a counterexample as a pytest function, or write that to a new file.",
    ),
    click.option("--graph", metavar="FILE", help="Write the learner's strategy for Graphviz."),
)
