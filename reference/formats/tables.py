"""A class from a CSV or TSV table. Whatever is not read as labels is a name, or is noted."""

import re
from collections.abc import Sequence

import numpy as np

from teachcert.reference.classes import Table
from teachcert.reference.errors import InputError
from teachcert.reference.formats import layout, limits
from teachcert.reference.formats.grid import MOST_TITLE_ROWS, Grid, read_grid
from teachcert.reference.formats.labels import encode, is_number, label_of, used
from teachcert.reference.formats.names import check_names, heads_names, is_unnamed, numbered, quoted

_BITS = re.compile("[01]+")
_TOTALS = "total", "totals", "grand total", "sum"
_EXAMPLE_HEADINGS = "example", "examples", "instance", "instances"


def parse_table(lines: Sequence[str], *, transpose: bool = False) -> Table:
    """The class in some lines, each with its line end."""
    if not transpose:  # refuse early what `check_table` would
        limits.HYPOTHESES.check(len(lines) - sum(map(str.isspace, lines)) - MOST_TITLE_ROWS)
    grid = read_grid(lines)
    if grid.cells.shape[1] > 2 and not grid.cells[-1, 1:].any():
        raise InputError(
            f"{grid.place(-1, 1)}: the cell is empty; if this line is a note below the table, "
            "remove it or start it with '# '"
        )
    headed, corner = bool(grid.header), grid.header[0] if grid.header else ""
    names = _take_names(grid)
    if corner.casefold() in _EXAMPLE_HEADINGS and names and not transpose:
        grid.notes.append(
            f"The first column is headed {quoted(corner)}, but each row was read as a hypothesis. "
            "If the rows are examples, add --transpose."
        )
    if not lines[-1].endswith(("\n", "\r")) and grid.lines[-1] == len(lines):
        _refuse_cut_label(grid)
    if len(grid.columns) == 1:
        _split_bits(grid, corner)
    _doubt_totals(grid, names)
    labels, codes, doubts = encode(grid.texts, grid.cells, grid.place)
    if len(grid.columns) == 1 and len(labels) > 2:
        _doubt_one_column(grid, len(labels), headed and layout.is_corner(corner))

    examples, notes = grid.header, grid.notes + doubts
    if transpose:
        names, examples, codes = examples, names, np.ascontiguousarray(codes.T)
    limits.check_table(*codes.shape)
    if grid.in_doubt:
        notes.append(f"If that is wrong, {layout.SETTLE}.")
    n, m = codes.shape
    return Table(names or numbered("h", n), examples or numbered("x", m), labels, codes, notes)


def _take_names(grid: Grid) -> list[str] | None:
    while (at := _later_names(grid)) and grid.header and layout.is_corner(grid.header[0]):
        first, later = grid.columns[0], f"column {grid.columns[at]} ({quoted(grid.header[at])})"
        if not layout.counts(grid.take_column(0)):
            raise InputError(f"both column {first} and {later} hold names: remove one")
        grid.notes.append(f"Column {first} only numbers the rows, and was skipped.")
    if at and grid.header:
        heading = quoted(grid.header[at])
        grid.notes.append(f"The names were read from column {grid.columns[at]} ({heading}).")
        reading = layout.NAMES
    else:
        column = grid.read(grid.cells[:, 0])
        inner = grid.labels(grid.cells[:, 1:])
        reading = layout.first_column(column, None if grid.bare else grid.header, inner)
        grid.explain(f"Column {grid.columns[0]}", reading, "labels: there is no column of names")

    names = None
    if reading.names:
        headed = grid.header and layout.is_corner(grid.header[at])
        advice = "" if headed else f"; if this column holds labels, {layout.SETTLE}"
        names = grid.take_column(at)
        check_names(names, lambda row: f"line {grid.lines[row]}", advice)
    if grid.header:
        check_names(grid.header, lambda e: f"line {grid.header_line}, column {grid.columns[e]}")
    if not grid.columns:
        raise InputError(layout.NO_LABELS)
    return names


def _later_names(grid: Grid) -> int:
    """A later column with a heading like `name`, or 0. Read as labels, it would make TS 1."""
    if not grid.header or grid.header[0] == "hypothesis":
        return 0
    for at, heading in enumerate(grid.header):
        if at and heads_names(heading):
            column = grid.read(grid.cells[:, at])
            elsewhere = grid.labels(np.delete(grid.cells, at, axis=1)[:, 1:])
            could_be_labels = elsewhere >= set(map(label_of, column)) and not is_unnamed(heading)
            if len(set(column)) == len(column) and not could_be_labels:
                return at
    return 0


def _refuse_cut_label(grid: Grid) -> None:
    """A file cut inside its last cell still has rows of one length."""
    last = grid.texts[grid.cells[-1, -1]]
    others = [grid.texts[cell] for cell in used(grid.cells.ravel()[:-1])]
    if (
        last
        and label_of(last) not in map(label_of, others)
        and any(t.startswith(last) for t in others)
    ):
        raise InputError(
            f"line {grid.lines[-1]} stops at {quoted(last)}, which is only the start of another "
            "label; is the file cut short? If it is whole, end the line"
        )


def _split_bits(grid: Grid, corner: str) -> None:
    """Rows such as 0110 have a label in each character. As one label each, they would make TS 1."""
    rows = grid.read(grid.cells[:, 0])
    width = len(rows[0])
    if width < 2 or not all(len(row) == width and _BITS.fullmatch(row) for row in rows):
        return
    if corner == "hypothesis" and not any(row[0] == "0" for row in rows):
        return  # numbers, as `write_class` writes them
    limits.check_table(len(rows), width)
    grid.texts, grid.header, grid.columns = ["", "0", "1"], None, grid.columns * width
    grid.cells = np.frombuffer("".join(rows).encode(), np.uint8).reshape(-1, width) - (ord("0") - 1)
    grid.notes.append(f"Each row's {width:,} bits were read as its labels.")


def _doubt_one_column(grid: Grid, labels: int, settled: bool) -> None:
    """Any text at all can be read as one example with many labels."""
    found = f"there is one example, with {labels:,} labels in {len(grid.lines):,} rows"
    cause = "the file is in another format, or its labels lack separators"
    if not settled:
        raise InputError(
            f"{found}, so probably {cause}: {layout.SEPARATE}. If it is meant, {layout.SETTLE}"
        )
    if labels == len(grid.lines):
        grid.notes.append(f"{found.capitalize()}. Perhaps {cause}.")


def _doubt_totals(grid: Grid, row_names: Sequence[str] | None) -> None:
    """A last row or column of sums would pass for labels, and change TS."""
    edges = (
        (f"line {grid.lines[-1]}", "row", row_names, grid.cells),
        (f"column {grid.columns[-1]}", "column", grid.header, grid.cells.T),
    )
    for place, kind, names, cells in edges:
        if len(cells) <= 2:
            continue
        others, last = grid.labels(cells[:-1]), grid.labels(cells[-1])
        if last <= others or not all(map(is_number, last)):
            continue
        if names and names[-1].casefold() in _TOTALS:
            raise InputError(
                f"{place} looks like a {kind} of totals: remove it, or if it holds labels, "
                f"give it another name than {quoted(names[-1])}"
            )
        if others == {"0", "1"}:
            grid.notes.append(
                f"Only {place} has labels other than 0 and 1. If it holds totals, remove it."
            )
