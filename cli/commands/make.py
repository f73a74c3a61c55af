"""`teachcert make`: write a named class."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from teachcert.cli import options

if TYPE_CHECKING:
    from teachcert.reference import HypothesisClass

SIZE = click.IntRange(min=1)
_MAKERS: dict[str, Callable[..., "HypothesisClass"]] = {}


@click.group(
    subcommand_metavar="FAMILY [ARGS]...",
    context_settings={"token_normalize_func": lambda token: token.replace("_", "-")},
)
def command() -> None:
    """Write a named class, to standard output or to --output FILE.

    Each command below is a family, with a --help of its own.

    \b
    Examples:
      teachcert make powerset 4
      teachcert make random 20 8 --labels 3 --seed 1 --output random.csv
      teachcert make planted 200000 --output wide.hgr
    """


def _write(cls: "HypothesisClass", output: str, format: str | None) -> None:
    from teachcert.cli.terminal import printing
    from teachcert.reference.writing import print_class, write_class

    if output != "-":
        write_class(cls, output, format=format)
        return
    with printing():
        print_class(cls, sys.stdout, format=format)


def family_from(text: str) -> tuple[str | Callable[[int], Any], str | None]:
    """For `growth`: a family's words as a function of their SIZE, and the file that they name."""
    from teachcert.checks.growth import TWO_SETS
    from teachcert.cli.outputs import source_file
    from teachcert.reference import InputError, read_class
    from teachcert.reference.tree import Tree
    from teachcert.usercode.loading import is_file_reference

    if is_file_reference(text):
        return text, source_file(text)
    name, _, rest = text.strip().partition(" ")
    if (name := name.replace("_", "-")) == "lower-bound":
        return (Tree.from_cover(read_class(rest)) if rest else TWO_SETS).at_depth, rest
    if name not in _MAKERS:
        raise InputError(f"there is no family {name!r}: choose from {', '.join(_MAKERS)}")
    parser, words = command.commands[name], rest.split()
    if "SIZE" not in rest:
        words = ["SIZE" for one in parser.params if isinstance(one, click.Argument)] + words
    if "SIZE" not in " ".join(words):
        raise InputError(f"the family {name} has only one size")

    def make(size: int) -> "HypothesisClass":
        try:
            given = parser.make_context(name, [w.replace("SIZE", str(size)) for w in words]).params
        except click.UsageError as error:
            hint = 'Write SIZE where the size goes, as in "sunflower 6 SIZE".'
            raise InputError(f"{text}: {error.format_message()} {hint}") from error
        return _MAKERS[name](**{k: v for k, v in given.items() if k not in ("output", "format")})

    return make, None


def _family(
    example: str,
    summary: str,
    *parameters: options.Decorator,
    details: str = "",
    build: str | Callable[..., "HypothesisClass"] = "",
) -> None:
    """Add the family that `example` starts with. `build` defaults to its namesake in `families`."""
    name = example.split()[0]

    def maker(**arguments: Any) -> Any:
        from teachcert.reference import families

        found = build if callable(build) else getattr(families, build or name.replace("-", "_"))
        return found(**arguments)

    _MAKERS[name] = maker

    @command.command(
        name,
        short_help=summary,
        help=f"{summary}\n\n{details}\n\n\b\nExample:\n  teachcert make {example}",
    )
    @options.together(*parameters)
    @click.option("-o", "--output", default="-", metavar="FILE", help="Write to this file.")
    @click.option(
        "--format",
        type=click.Choice(["csv", "tsv", "hgr"]),
        help="[default: that of FILE's extension, or else the family's own]",
    )
    def make(output: str, format: str | None, **arguments: Any) -> None:
        from teachcert.cli.outputs import require_writable

        require_writable([None if output == "-" else output], [arguments.get("cover")])
        _write(maker(**arguments), output, format)


def _size(name: str, default: int | None = None, help: str = "") -> options.Decorator:
    if not name.startswith("--"):
        return click.argument(name, type=SIZE)
    return click.option(name, type=SIZE, default=default, show_default=True, help=help)


def _flag(name: str, help: str) -> options.Decorator:
    return click.option(name, is_flag=True, help=help)


def _share(name: str, default: str, help: str) -> options.Decorator:
    share = click.FloatRange(0, 1)
    return click.option(name, type=share, default=default, show_default=True, help=help)


def _lower_bound(cover: str, leaf: int | None, depth: int | None) -> "HypothesisClass":
    from teachcert.reference import read_class
    from teachcert.reference.tree import Tree

    tree = Tree.from_cover(read_class(cover), depth)
    return tree.leaf_class(tree.leaves[0] if leaf is None else leaf)


_m, _variables = _size("m"), _size("variables")
_with_empty = _flag("--with-empty", "Add the empty set.")

_family("powerset 4", "Every subset of M examples.", _m, details="s1_3 is {x1, x3}.")
_family("singletons 6 --with-empty", "The subsets with one member.", _m, _with_empty)
_family(
    "subsets 6 2",
    "The subsets of M examples with AT_MOST members or fewer.",
    _m,
    click.argument("at_most", type=click.IntRange(min=0)),
)
_family(
    "thresholds 8",
    "Positive on the first 0, 1, ..., M examples.",
    _m,
    details="t3 is positive on the first three.",
)
_family("intervals 8", "The intervals of M points on a line.", _m, _with_empty)
_family(
    "rectangles 4 4",
    "The axis-parallel rectangles of a grid.",
    _size("rows"),
    _size("columns"),
    details="None is empty. The points run row by row.",
)
_family(
    "monomials 3",
    "Conjunctions of literals, on every Boolean input.",
    _variables,
    _flag("--monotone", "Negate no variable."),
    _flag("--with-contradiction", "Add the hypothesis that is 0 everywhere."),
    details="The inputs are in binary counting order. v1_nv3 is v1 and not v3; top is empty.",
)
_family("parities 4", "The linear functions over GF(2).", _variables)
_family(
    "boolean-thresholds 2",
    "The linearly separable labellings of the cube.",
    _variables,
    details="There may be up to 5 variables.",
)
_family("addressing 8", "N singletons, and examples that spell each one's index.", _size("n"))
_family("warmuth", "The rotations of 00011 and 01011.")
_family(
    "random 20 8 --labels 3 --seed 1",
    "Uniform, independent labels on M examples.",
    _size("hypotheses"),
    _m,
    _size("--labels", 2, "How many labels to draw from."),
    options.seed,
    build="random_class",
)
_family(
    "conjunctions 14 300 --output conjunctions.csv",
    "Monotone conjunctions, on M random Boolean inputs.",
    _variables,
    _m,
    options.seed,
    details="None is empty. Long ones often coincide.",
)
_family(
    "planted 200000 --output wide.hgr",
    "A wide class with a small, known TS, as .hgr.",
    _m,
    _size("--hypotheses", 200, "How many, besides the target."),
    _size("--errors", 2_000, "Errors of each hypothesis."),
    _size("--ts", 3, "The size of the smallest teaching set."),
    options.seed,
    details="Each error set holds one of TS planted examples, and TS of the sets are disjoint. "
    "A comment in the file names both.",
)
_family(
    "chain 1024 --output chain.hgr",
    "Nested error sets that halve in size, as .hgr.",
    _m,
    details="The rivals are wrong on the first M examples, the first M/2 rounded down, and so on "
    "down to one. TS is 1.",
)
_family(
    "sunflower 6 1000 --output sunflower.hgr",
    "Error sets that share one example, as .hgr.",
    _size("rivals"),
    _size("petal"),
    details="Each rival is wrong on the first example, and on PETAL examples of its own. TS is 1.",
)
_family(
    "appendix-f 500 --alpha 0.1 --beta 0.5 --output f.hgr",
    "A class of the paper's pruning experiment, as .hgr.",
    _m,
    _share("--alpha", "0", "The share of the examples that is difficult."),
    _share("--beta", "0", "The share of each hypothesis's errors that falls among those."),
    _size("--group", 6_000, "Hypotheses in each group."),
    options.seed,
    details="The target, and five groups that are wrong on 2, 4, 6, 8 and 10% of M examples. "
    "Counts are rounded, halves up.",
)
_family(
    "lower-bound cover.hgr --leaf 2",
    "A leaf's class in the paper's Appendix D, as .hgr.",
    click.argument("cover"),
    click.option("--leaf", type=int, help="The leaf's node; the root is 1.  [default: the first]"),
    click.option("--depth", type=SIZE, help="Pad to 2^DEPTH items.  [default: the least]"),
    details="Each line of COVER, an .hgr file, lists the sets that hold one item. "
    "With --format csv, the class keeps its names.",
    build=_lower_bound,
)
