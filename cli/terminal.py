"""Printing. Text is never read as markup, and pipes get no colour and no progress."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from teachcert.cli.failures import is_closed_pipe
from teachcert.reference import InputError
from teachcert.reference.formats.names import printable
from teachcert.reference.formats.records import plain

VERDICT_STYLES = {
    "proved": "green",
    "consistent": "cyan",
    "violated": "bold red",
    "unknown": "yellow",
}


@contextmanager
def printing() -> Iterator[None]:
    """Write to standard output. Once `head` has had enough, the rest is dropped.

    The command goes on, so that its files are written and its exit status is still the verdict.
    """
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Later writes would fail too, and so would Python's own flush on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not is_closed_pipe(error):
            raise InputError(f"cannot write to standard output: {error.strerror}") from error


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means "violated"


def _console() -> Console:
    return _Console(highlight=False, width=None if sys.stdout.isatty() else 200)


def say(line: str = "", style: str = "") -> None:
    """Print one line."""
    with printing():
        _console().print(Text(printable(line), style), soft_wrap=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, with verdicts in colour."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in header:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        cells = (printable(str(cell)) for cell in row)
        table.add_row(*(Text(cell, VERDICT_STYLES.get(cell, "")) for cell in cells))
    console = _console()
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        with printing():
            console.print(line)


def show_json(value: object) -> None:
    """Print the one object that `--json` promises."""
    with printing():
        print(msgspec.json.format(json.dumps(plain(value))))  # json's own indenting is slow


def counted(count: int, one: str, many: str = "") -> str:
    """`1 example`, `2 examples`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first few names."""
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def joined(words: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def targets_text(names: Sequence[str], total: int) -> str:
    """For a row that several targets share, out of `total`."""
    if len(names) == 1:
        return names[0]
    return f"all {total:,}" if len(names) == total else f"{names[0]} and {len(names) - 1:,} more"


def source_name(path: str) -> str:
    """What to call an input file."""
    return "standard input" if path == "-" else path


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Give a function that shows its text beside a spinner and a clock, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as display:
        line = display.add_task("", total=None)
        yield lambda text: display.update(line, description=printable(text))
