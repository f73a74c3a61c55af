"""The one reader of tables: from lines to a rectangle of cells under its header, if it has one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from teachcert.reference.errors import InputError
from teachcert.reference.formats import layout
from teachcert.reference.formats.cells import Row, Sheet, split
from teachcert.reference.formats.labels import Codes, is_number, label_of, used
from teachcert.reference.formats.names import first_few, heads_names, tidy

MOST_TITLE_ROWS = 20


@dataclass
class Grid:
    """A rectangle of cells, each a position in `texts`. Position 0 is the empty cell."""

    texts: list[str]
    cells: Codes
    lines: list[int]
    columns: list[int]
    """The file's own numbers for the lines and columns that are left."""
    header: list[str] | None = None
    header_line: int = 0
    bare: bool = False
    """The header was a comment that may be mere words, so it promises no column of names."""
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

    def explain(self, what: str, reading: layout.Reading, otherwise: str) -> None:
        """Note any reading but the usual one, in which `what` surely holds names."""
        if reading.could_be_either:
            self.in_doubt = True
            taken = "names" if reading.names else "labels"
            self.notes.append(f"{what} could be either names or labels, and was read as {taken}.")
        elif not reading.names:
            self.notes.append(f"{what} was read as {otherwise}.")


def read_grid(lines: Sequence[str], *, data_set: bool = False) -> Grid:
    """The table in some lines. A class has few labels, and a data set any values in each column."""
    sheet = split(lines, limited=not data_set)
    titles = _take_titles(sheet)
    _mend_short_header(sheet)
    grid = _rectangle(sheet)
    _take_header(grid, sheet, data_set)
    skipped = _skipped(titles, "a title") + _skipped(list(sheet.comments), "a comment")
    grid.notes[:0] = sheet.notes + skipped
    return grid


def _take_titles(sheet: Sheet) -> list[int]:
    """Remove the rows above the table, and give their lines."""
    top = [sheet.read(row) for row in sheet.rows[: MOST_TITLE_ROWS + 2]]

    def is_title(row: Sequence[str]) -> bool:
        return not any(row[:-1]) and len(row) < max(2, len(top[-1])) and not is_number(row[-1])

    def is_header(at: int) -> bool:
        row, below = top[at], set(chain(*top[at + 1 :]))
        return bool(below) and below.isdisjoint(row) and not any(map(is_number, row))

    start = next((at for at, row in enumerate(top) if not is_title(row)), 0)
    # A longer title might be a ragged row of the table, unless a sure header comes after it.
    for at in range(start, len(top) - 1):
        if len(top[at]) == len(top[at + 1]) > 1 and all(top[at][1:]):
            if layout.is_corner(top[at][0]):
                start = at
            elif heads_names(top[at + 1][0]) and is_header(at + 1):
                start = at + 1
            elif is_header(at):
                start = at
            break
    titles = [row.line for row in sheet.rows[:start]]
    del sheet.rows[:start]
    return titles


def _mend_short_header(sheet: Sheet) -> None:
    """R's write.table leaves out the cell above the names of the rows."""
    if not sheet.rows:
        raise InputError("there is no table: every line is blank or a comment")
    first, *rest = sheet.rows
    if rest and all(row.written == first.written + 1 for row in rest):
        names = [sheet.texts[row.cells[0]] for row in rest]
        if layout.lacks_corner(sheet.read(first), names):
            first.cells.insert(0, 0)
            first.written += 1
            sheet.notes.append(
                f"Line {first.line} is one cell short, as R writes a header over names of rows."
            )


def _rectangle(sheet: Sheet) -> Grid:
    rows, first = sheet.rows, sheet.rows[0]
    width = max(len(row.cells) for row in rows)
    for row in rows:
        if row.written < width <= first.written or len(row.cells) > first.written:
            raise _ragged(row, rows)
    padded = (row.cells.tobytes().ljust(width * row.cells.itemsize, b"\0") for row in rows)
    cells = np.frombuffer(b"".join(padded), np.intc).reshape(-1, width)
    filled = cells.any(axis=0)
    columns = (np.flatnonzero(filled) + 1).tolist()
    grid = Grid(sheet.texts, cells.compress(filled, axis=1), [row.line for row in rows], columns)
    grid.notes += _skipped((np.flatnonzero(~filled) + 1).tolist(), "empty", "Column")
    if all(row.written > width for row in rows):
        grid.notes.append(f"The table ends with column {width}: all after it is empty.")
    return grid


def _ragged(row: Row, rows: Sequence[Row]) -> InputError:
    first, advice = rows[0], ""
    if row is rows[-1] and row.written < first.written:
        advice = "; is the file cut short? A note below the table can start with '# '"
    elif len({len(other.cells) for other in rows[1:]}) == 1:
        advice = "; a header needs a cell above each column, and a title can start with '# '"
    return InputError(
        f"line {row.line} has {row.written:,} cell{'s' * (row.written > 1)}, "
        f"but line {first.line} has {first.written:,}{advice}"
    )


def _take_header(grid: Grid, sheet: Sheet, data_set: bool) -> None:
    row, line = grid.read(grid.cells[0]), grid.lines[0]
    same = grid.cells[1:] == grid.cells[0]
    repeats = same.all(axis=1)
    if data_set:
        reading = layout.first_record(row, same[~repeats].any(axis=0).tolist())
    elif empty := layout.missing_cells(row):
        raise InputError(f"{grid.place(0, empty[0])}: the cell is empty")
    else:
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
    content = "data, so columns are called 1, 2, …" if data_set else "labels"
    grid.explain(f"Line {line}", reading, f"{content}: there is no header")
    if reading.names:
        grid.header, grid.header_line = row, grid.lines.pop(0)
        grid.cells = grid.cells[1:]
        if not grid.lines:
            raise InputError(f"there is no table: line {line} is a header, with no rows below it")
        if repeats.any() and not set(row[1:]) <= {"0", "1"}:
            again = grid.lines[repeats.argmax()]
            raise InputError(f"line {again} repeats the header from line {line}; remove it")


def _skipped(numbers: Sequence[int], reason: str, what: str = "Line") -> list[str]:
    if len(numbers) < 2:
        return [f"{what} {number} was skipped as {reason}." for number in numbers]
    return [f"{what}s {first_few(list(map(str, numbers)), 5)} were skipped, each as {reason}."]
