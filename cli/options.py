"""Arguments and options that several commands share."""

import os
from collections.abc import Callable
from dataclasses import dataclass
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


@dataclass(frozen=True)
class File(click.types.StringParamType):
    """A file that the command uses. A bad output is refused before the work, so that a slip costs
    neither the work nor an input."""

    name: str = "file"
    written: bool = False
    file_in: Callable[[str], str] = str
    """From the option's text. It gives nothing if that names no file."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if ctx is None or (not (path := self.file_in(value)) and value):
            return value
        final = os.path.realpath(path)
        users = ctx.meta.setdefault("files", {}).setdefault(final, {})
        users[param] = self.written
        if self.written and path == "-":
            fault = "it needs a file, as the report is on standard output"
        elif self.written and (os.path.isdir(final) or not os.path.isdir(os.path.dirname(final))):
            fault = "name a file in a folder that exists"
        elif len(users) > 1 and any(users.values()):
            fault = "this command uses that file for something else"
        else:
            return value
        raise click.ClickException(f"cannot write {path}: {fault}")


def _picture(path: str) -> str:
    from teachcert.checks.drawing import check_format

    check_format(path)
    return path


def _parameters(ctx: click.Context, _: click.Parameter, assignments: tuple[str, ...]) -> Any:
    if not assignments:
        return {}  # without the import, which `verify` may not need
    from teachcert.checks.question import parse_parameters

    return parse_parameters(assignments)


def _number(ctx: click.Context, _: click.Parameter, text: str) -> Any:
    from teachcert.checks.claims.expressions import parse_number

    return parse_number(text)


SECONDS = Seconds(min=0, min_open=True)
COUNT = click.IntRange(min=1)
INPUT, OUTPUT, PICTURE = File(), File(written=True), File(written=True, file_in=_picture)
OUTPUT_OR_DASH = File(written=True, file_in=lambda path: "" if path == "-" else path)
CODE = File("name", file_in=lambda name: name.rpartition(":")[0])
"""A built-in name, or `FILE.py:NAME`."""


def assignments(help: str) -> Decorator:
    """The option `--set`."""
    return click.option(
        "--set", "parameters", multiple=True, callback=_parameters, metavar="NAME=VALUE", help=help
    )


def time_limit(help: str, name: str = "time_limit", default: int | None = None) -> Decorator:
    """The option `--time-limit`."""
    return click.option("--time-limit", name, type=SECONDS, default=default, help=help)


def limits_for(where: str, states: int, time: str) -> Decorator:
    """The limits of an exploration. `where` they apply ends two helps, and `time` is the third."""
    past = f"Give up past this many states{where}.  [default: {states}]"
    grown = f"Give up after growing by this much{where}.  [default: 3500]"
    return together(
        click.option("--max-states", type=COUNT, help=past),
        time_limit(time),
        click.option("--max-memory", type=COUNT, metavar="MB", help=grown),
    )


def plot(what: str) -> Decorator:
    """The option `--plot`."""
    return click.option("--plot", type=PICTURE, help=f"Draw {what} (.png, .svg or .pdf).")


class_file = together(
    click.argument("path", type=INPUT, metavar="CLASS"),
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
csv = click.option("--csv", type=OUTPUT, help="Write the results as a table, with exact values.")
seed = click.option("--seed", type=int, default=0, help="Fixes every coin.")
teacher = together(
    click.option(
        "--teacher",
        required=True,
        type=CODE,
        help="base, agno, err, nonrealizable, nonrealizable-agno, close, close-agno, rand, "
        "threshold, residual, or your own as FILE.py:NAME.",
    ),
    assignments("A parameter of the teacher, such as N=16 or alpha=1/4."),
)
stored_teacher = click.option(
    "--teacher",
    type=CODE,
    help="Your own as FILE.py:NAME, or a reference teacher.  "
    "[default: the reference teacher that the file names]",
)
model = click.option(
    "--model",
    type=CODE,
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
    callback=_number,
    metavar="P",
    help="How often a test of a true claim may say violated.",
)
claims = together(
    claim,
    click.option(
        "--claims-of",
        type=CODE,
        help="Borrow a reference teacher's claims, or those of FILE.py:NAME.",
    ),
    model,
)
like = together(
    click.option(
        "--like",
        type=CODE,
        help="Require the law of replies of a reference teacher, or of FILE.py:NAME.",
    ),
    click.option(
        "--learner",
        "one_learner",
        type=CODE,
        help="Play only this deterministic learner: first, or your own as FILE.py:NAME.",
    ),
)
limits = limits_for("", 3_000_000, "Give up after this long.  [default: 300]")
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
    "--certificate", type=OUTPUT, help="If all is proved, store the proof, for `verify`."
)
resume = click.option(
    "--resume", type=OUTPUT, help="Keep finished work in this file, and go on from what it has."
)
exports = together(
    click.option("--save", type=OUTPUT, help="Save a counterexample as JSON, for `replay`."),
    click.option(
        "--pytest",
        is_flag=False,
        flag_value="-",
        type=OUTPUT_OR_DASH,
        metavar="[FILE]",
        help="Print a counterexample as a pytest function, or write that to a new file.",
    ),
    click.option("--graph", type=OUTPUT, help="Write the learner's strategy for Graphviz."),
)
