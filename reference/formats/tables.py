"""A class from a CSV or TSV table. Whatever is not read as labels is a name, or is noted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from teachcert.reference.classes import Table
from teachcert.reference.errors import InputError
from teachcert.reference.formats import layout, limits
from teachcert.reference.formats.cells import Row, Sheet, split
from teachcert.reference.formats.labels import EMPTY_CELL, Codes, encode, is_number, label_of, used
from teachcert.reference.formats.names import check_names, heads_names, numbered, quoted, tidy

_MOST_TITLE_ROWS = 20
_TOTALS = "total", "totals", "grand total", "sum"
_EXAMPLE_HEADINGS = "example", "examples", "instance", "instances"


def parse_table(lines: Sequence[str], *, transpose: bool = False) -> Table:
    """The class in some lines, each with its line end."""
    if not transpose:  # refuse early what `check_table` would
        limits.HYPOTHESES.check(len(lines) - sum(map(str.isspace, lines)) - _MOST_TITLE_ROWS)
    sheet = split(lines)
    titles = _take_titles(sheet)
    grid = _grid(sheet)
    _take_header(grid, sheet)
    corner = grid.header[0] if grid.header else ""
    _take_names(grid)
    if corner.casefold() in _EXAMPLE_HEADINGS and grid.names and not transpose:
        grid.notes.append(
            f"The first column is headed {quoted(corner)}, but each row was read as a hypothesis. "
            "If the rows are examples, add --transpose."
        )
    if not lines[-1].endswith(("\n", "\r")) and grid.lines[-1] == len(lines):
        _refuse_cut_label(grid)
    _doubt_totals(grid)
    labels, codes, doubts = encode(grid.texts, grid.cells, grid.place)

    names, examples = grid.names, grid.header
    if transpose:
        names, examples, codes = examples, names, np.ascontiguousarray(codes.T)
    limits.check_table(*codes.shape)
    notes = sheet.notes + _skipped(titles, "a title") + _skipped(list(sheet.comments), "a comment")
    notes += grid.notes + doubts
    if grid.in_doubt:
        notes.append(f"If that is wrong, {layout.SETTLE}.")
    n, m = codes.shape
    return Table(names or numbered("h", n), examples or numbered("x", m), labels, codes, notes)


@dataclass
class _Grid:
    """A rectangle of cells, from which the header and the names are taken in turn."""

    texts: list[str]
    cells: Codes
    lines: list[int]
    columns: list[int]
    """The file's own numbers for the lines and columns that are left."""
    header: list[str] | None = None
    header_line: int = 0
    bare: bool = False
    """The header was a comment that may be mere words, so it promises no column of names."""
    names: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    in_doubt: bool = False

    def place(self, row: int, column: int) -> str:
        return f"line {self.lines[row]}, column {self.columns[column]}"

    def read(self, cells: Codes) -> list[str]:
        return [self.texts[cell] for cell in cells.tolist()]

    def labels(self, cells: Codes) -> set[str]:
        return {label_of(self.texts[cell]) for cell in used(cells) if cell}

    def take_column(self, at: int) -> list[str]:
        column = self.read(self.cells[:, at])
        self.cells = np.delete(self.cells, at, axis=1)
        del self.columns[at]
        if self.header:
            del self.header[at]
        return column

    def explain(self, what: str, reading: layout.Reading, usual: str) -> None:
        """Note any reading but the usual one, in which `what` surely holds names."""
        if reading.could_be_either:
            self.in_doubt = True
            taken = "names" if reading.names else "labels"
            self.notes.append(f"{what} could be either names or labels, and was read as {taken}.")
        elif not reading.names:
            self.notes.append(f"{what} was read as labels: there is no {usual}.")


def _take_titles(sheet: Sheet) -> list[int]:
    """Remove the rows above the table, and give their lines."""
    top = [sheet.read(row) for row in sheet.rows[:_MOST_TITLE_ROWS]]
    start = next((at for at, row in enumerate(top) if len(row) > 1 or is_number(row[0])), 0)
    # A longer title might be a ragged hypothesis, unless a sure header comes after it.
    for at in range(start, len(top) - 1):
        row, below = top[at], top[at + 1]
        if len(row) == len(below) > 1 and all(row[1:]):
            if layout.is_corner(row[0]) or _words_over_numbers(row, below):
                start = at
            elif (
                heads_names(below[0]) and top[at + 2 :] and _words_over_numbers(below, top[at + 2])
            ):
                start = at + 1
            break
    titles = [row.line for row in sheet.rows[:start]]
    del sheet.rows[:start]
    return titles


def _words_over_numbers(row: Sequence[str], below: Sequence[str]) -> bool:
    return not any(map(is_number, row)) and all(map(is_number, below[1:]))


def _grid(sheet: Sheet) -> _Grid:
    if not sheet.rows:
        raise InputError("there is no table: every line is blank or a comment")
    for row in sheet.rows:
        if len(row.cells) != len(sheet.rows[0].cells):
            raise _ragged(row, sheet.rows)
    cells = np.frombuffer(b"".join(row.cells for row in sheet.rows), np.intc)
    cells = cells.reshape(len(sheet.rows), -1)
    margin = int(cells.any(axis=0).argmax())
    columns = list(range(margin + 1, cells.shape[1] + 1))
    grid = _Grid(sheet.texts, cells[:, margin:], [row.line for row in sheet.rows], columns)
    if margin:
        grid.notes.append(f"The table starts in column {margin + 1}: all before it is empty.")
    if all(row.written > len(row.cells) for row in sheet.rows):
        grid.notes.append(f"The table ends with column {columns[-1]}: all after it is empty.")
    return grid


def _ragged(row: Row, rows: Sequence[Row]) -> InputError:
    first = rows[0]
    short, long = sorted((first, row), key=lambda r: len(r.cells))
    padded = short.written >= len(long.cells) and short.written == long.written
    if padded and short is rows[-1] and len(short.cells) == 1:
        return InputError(
            f"line {short.line}, column 2: the cell is empty; if this line is a note below the "
            "table, remove it or start it with '# '"
        )
    if padded:
        return InputError(f"line {short.line}, column {len(short.cells) + 1}: {EMPTY_CELL}")
    advice = ""
    if row is rows[-1] and row is short:
        advice = "; is the file cut short?"
    elif len({len(other.cells) for other in rows[1:]}) == 1:
        advice = "; a header needs a cell above each column, and a title can start with '# '"
    return InputError(
        f"line {row.line} has {len(row.cells):,} cell{'s' * (len(row.cells) > 1)}, "
        f"but line {first.line} has {len(first.cells):,}{advice}"
    )


def _take_header(grid: _Grid, sheet: Sheet) -> None:
    row, line = grid.read(grid.cells[0]), grid.lines[0]
    if "" in row[1:] or (not row[0] and len(set(row)) < len(row) and all(map(is_number, row[1:]))):
        at = row.index("", 1) if "" in row[1:] else 0
        raise InputError(f"{grid.place(0, at)}: the cell is empty")
    inner = grid.labels(grid.cells[1:, 1:])
    reading = layout.first_row(row, line, inner | grid.labels(grid.cells[1:, 0]), inner)

    # numpy.savetxt writes its header as a comment.
    above = max((at for at in sheet.comments if at < line), default=0)
    comment = [tidy(cell) for cell in sheet.comments.get(above, ())]
    headless = not reading.names or all(map(is_number, row))
    if headless and len(set(comment)) == len(comment) == len(row):
        grid.header, grid.header_line = comment, above
        grid.bare = not layout.is_corner(comment[0]) and not layout.stem(comment)
        grid.notes.append(f"The comment on line {above} was read as the header.")
        del sheet.comments[above]
        return
    grid.explain(f"Line {line}", reading, "header")
    if reading.names:
        grid.header, grid.header_line = row, grid.lines.pop(0)
        grid.cells = grid.cells[1:]
        if not grid.lines:
            raise InputError(f"line {line} is a header, with no rows below it")
        corner = sheet.rows[0].cells[grid.columns[0] - 1]
        for at in np.flatnonzero(grid.cells[:, 0] == corner).tolist():
            if row[0] and grid.read(grid.cells[at]) == row and not set(row[1:]) <= {"0", "1"}:
                raise InputError(f"line {grid.lines[at]} repeats the header from line {line}")


def _take_names(grid: _Grid) -> None:
    column = grid.read(grid.cells[:, 0])
    at = _later_names(grid)
    if at and grid.header:
        heading = f"column {grid.columns[at]} ({quoted(grid.header[at])})"
        if layout.is_corner(grid.header[0]):
            if not layout.counts(column):
                raise InputError(f"both the first column and {heading} hold names: remove one")
            grid.notes.append(f"Column {grid.columns[0]} only numbers the rows, and was skipped.")
            grid.take_column(0)
            at -= 1
        grid.notes.append(f"The names were read from {heading}.")
        reading = layout.NAMES
    else:
        inner = grid.labels(grid.cells[:, 1:])
        reading = layout.first_column(column, None if grid.bare else grid.header, inner)
        grid.explain(f"Column {grid.columns[0]}", reading, "column of names")

    if reading.names:
        headed = grid.header and layout.is_corner(grid.header[at])
        advice = "" if headed else f"; if this column holds labels, {layout.SETTLE}"
        grid.names = grid.take_column(at)
        check_names(grid.names, lambda row: f"line {grid.lines[row]}", advice)
    if grid.header:
        check_names(grid.header, lambda e: f"line {grid.header_line}, column {grid.columns[e]}")
    if not grid.columns:
        raise InputError(layout.NO_LABELS)


def _later_names(grid: _Grid) -> int:
    """A later column with a heading like `name`, or 0. Read as labels, it would make TS 1."""
    if not grid.header or grid.header[0] == "hypothesis":
        return 0
    for at, heading in enumerate(grid.header):
        if at and heads_names(heading):
            column = grid.read(grid.cells[:, at])
            elsewhere = grid.labels(np.delete(grid.cells, at, axis=1)[:, 1:])
            if len(set(column)) == len(column) and not elsewhere >= set(map(label_of, column)):
                return at
    return 0


def _refuse_cut_label(grid: _Grid) -> None:
    """A file cut inside its last cell still has rows of one length."""
    last = grid.texts[grid.cells[-1, -1]]
    others = [grid.texts[cell] for cell in used(grid.cells.ravel()[:-1])]
    if label_of(last) not in map(label_of, others) and any(t.startswith(last) for t in others):
        raise InputError(
            f"line {grid.lines[-1]} stops at {quoted(last)}, which is only the start of another "
            "label; is the file cut short? If it is whole, end the line"
        )


def _doubt_totals(grid: _Grid) -> None:
    """A last row or column of sums would pass for labels, and change TS."""
    edges = (
        (f"line {grid.lines[-1]}", "row", grid.names, grid.cells),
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


def _skipped(lines: Sequence[int], reason: str) -> list[str]:
    if not lines:
        return []
    if len(lines) == 1:
        return [f"Line {lines[0]} was skipped as {reason}."]
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return [f"Lines {', '.join(map(str, lines[:5]))}{more} were skipped, each as {reason}."]
