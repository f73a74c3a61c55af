"""`teachcert make`: write a named class. A family's command is read off its function."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from teachcert.cli import options

EXAMPLES = {
    "addressing": "8",
    "appendix-f": "500 --alpha 0.1 --beta 0.5 --output f.hgr",
    "boolean-thresholds": "2",
    "chain": "1024 --output chain.hgr",
    "conjunctions": "14 300 --output conjunctions.csv",
    "intervals": "8",
    "lower-bound": "cover.hgr --leaf 2",
    "monomials": "3",
    "parities": "4",
    "planted": "200000 --output wide.hgr",
    "powerset": "4",
    "random": "20 8 --labels 3 --seed 1",
    "rectangles": "4 4",
    "singletons": "6 --with-empty",
    "subsets": "6 2",
    "sunflower": "6 1000 --output sunflower.hgr",
    "thresholds": "8",
    "warmuth": "",
}
OPTIONS = {
    "alpha": "The share of the examples that is difficult.",
    "beta": "The share of each hypothesis's errors that falls among those.",
    "depth": "Pad to 2^DEPTH items.  [default: the least]",
    "errors": "Errors of each hypothesis.",
    "group": "Hypotheses in each group.",
    "hypotheses": "How many, besides the target.",
    "labels": "How many labels to draw from.",
    "leaf": "The leaf's node; the root is 1.  [default: the first]",
    "monotone": "Negate no variable.",
    "seed": "Fixes every coin.",
    "ts": "The size of the smallest teaching set.",
    "with_contradiction": "Add the hypothesis that is 0 everywhere.",
    "with_empty": "Add the empty set.",
}


class Families(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(EXAMPLES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(name) if (name := cmd_name.replace("_", "-")) in EXAMPLES else None


@click.group(cls=Families, subcommand_metavar="FAMILY [ARGS]...")
def command() -> None:
    """Write a named class, to standard output or to --output FILE.

    Each command below is a family, with a --help of its own.

    \b
    Examples:
      teachcert make powerset 4
      teachcert make random 20 8 --labels 3 --seed 1 --output random.csv
      teachcert make planted 200000 --output wide.hgr
    """


def sized(text: str) -> Callable[[int], Any]:
    """A family's words as a function of their SIZE, which by default is each of its arguments."""
    from teachcert.reference import InputError, families

    name, *words = text.split()
    make = families.named(name)
    parser = click.Command(name, params=_parameters(make), add_help_option=False)
    if "SIZE" not in text:
        words = ["SIZE" for one in parser.params if isinstance(one, click.Argument)] + words

    def of_size(size: int) -> Any:
        given = [word.replace("SIZE", str(size)) for word in words or ["SIZE"]]
        try:
            return make(**parser.make_context(name, given).params)
        except click.UsageError as error:
            hint = 'Write SIZE where the size goes, as in "sunflower 6 SIZE".'
            raise InputError(f"{text}: {error.format_message().rstrip('.')}. {hint}") from error

    return of_size


def _command(name: str) -> click.Command:
    from teachcert.reference import families

    make = families.named(name)
    about = inspect.cleandoc(make.__doc__ or "")
    text = f"{about}\n\n\b\nExample:\n  teachcert make {name} {EXAMPLES[name]}"
    output = options.together(
        click.option(
            "-o", "--output", default="-", type=options.OUTPUT_OR_DASH, help="Write to this file."
        ),
        click.option(
            "--format",
            type=click.Choice(["csv", "tsv", "hgr"]),
            help="[default: that of FILE's extension, or else the family's own]",
        ),
    )
    build = click.command(
        name, params=_parameters(make), help=text, short_help=about.split("\n")[0].split(". ")[0]
    )
    return build(output(partial(_write, make)))


def _parameters(make: Callable[..., Any]) -> list[click.Parameter]:
    """The first, and any without a default, is an argument. The others are options."""
    found: list[click.Parameter] = []
    for name, one in inspect.signature(make).parameters.items():
        if not found or one.default is one.empty:
            found.append(click.Argument([name], type=options.INPUT if name == "cover" else int))
            continue
        kind = int if one.default is None else type(one.default)
        how: dict[str, Any] = {"default": one.default, "show_default": True, "help": OPTIONS[name]}
        flag = f"--{name.replace('_', '-')}"
        found.append(click.Option([flag], type=kind, is_flag=kind is bool or None, **how))
    return found


def _write(make: Callable[..., Any], output: str, format: str | None, **arguments: Any) -> None:
    from teachcert.cli.terminal import printing
    from teachcert.reference.writing import print_class, write_class

    if output == "-":
        cls = make(**arguments)
        with printing():
            print_class(cls, sys.stdout, format=format)
    else:
        write_class(make(**arguments), output, format=format)
