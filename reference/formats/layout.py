"""Whether a table's first row and first column hold names or labels.

The evidence is what each holds, compared with the labels in the rest. A reading that the file
does not settle gets a note that says so, and one with nothing in its favour is refused.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from teachcert.reference.errors import InputError
from teachcert.reference.formats.labels import is_number, label_of
from teachcert.reference.formats.names import heads_names, quoted

SETTLE = "a header that starts with 'hypothesis', over a column of names, settles it"
SEPARATE = "separate cells with commas, semicolons, tabs or spaces"
NO_LABELS = f"each row is a single cell: {SEPARATE}"

_NUMBERED = re.compile(r"#?(\D+)\d+")


@dataclass(frozen=True)
class Reading:
    """What a row or column was taken for."""

    names: bool
    could_be_either: bool = False


NAMES, LABELS = Reading(True), Reading(False)
LIKELY_NAMES, LIKELY_LABELS = Reading(True, True), Reading(False, True)


def is_corner(cell: str) -> bool:
    """Whether a row that starts with `cell` can only be a header over a column of names."""
    return not cell or heads_names(cell)


def lacks_corner(row: Sequence[str], column: Sequence[str]) -> bool:
    """Whether `row`, which is one cell short, is a header to the right of a `column` of names."""
    if is_corner(row[0]) or (stem(row[1:]) and not stem(row) and len(row) > 2):
        return False
    return _distinct(row) and _distinct(column) and not any(map(is_number, row))


def missing_cells(row: Sequence[str]) -> list[int]:
    """The empty cells of a class's first row, but for the corner of a header."""
    has_corner = _distinct(row) or not all(map(is_number, row[1:]))
    return [at for at, cell in enumerate(row) if not cell and (at or not has_corner)]


def first_record(row: Sequence[str], found_below: Sequence[bool]) -> Reading:
    """Is a data set's first row a header? Each column has its own values to compare with."""
    if (counts(row) and len(row) > 2) or (not row[0] and counts(row[1:])):
        return NAMES
    cells = zip(row, found_below, strict=True)
    like_data = sum(found or is_number(cell.replace(",", ".")) for cell, found in cells)
    return Reading(like_data < len(row) and not (found_below[-1] and 2 * like_data > len(row)))


def first_row(row: Sequence[str], line: int, below: set[str], inner: set[str]) -> Reading:
    """Is it a header? The labels `below` it are `inner` once the first column is left out."""
    corner, rest = row[0], row[1:]
    if is_corner(corner) or any(heads_names(cell) and cell not in below for cell in rest):
        return NAMES
    if not _unseen(row, below):
        return Reading(False, counts(row))
    if all(map(is_number, row)):
        if counts(row) and below:
            return LIKELY_NAMES
        if not _distinct(row) or not below or not rest:
            return LABELS
        return Reading(len(below) <= 2 and len(_unseen(row, below)) == len(row) > 2, True)
    if not rest:
        if all(map(is_number, below)) or stem(row):
            return NAMES
        raise InputError(NO_LABELS)

    # From here on the corner may be a hypothesis's name, so the other cells decide.
    unseen = _unseen(rest, inner)
    if not unseen:
        return Reading(False, counts(rest))
    if all(map(is_number, rest)):
        if not _distinct(rest) or not below:
            return LABELS
        return LIKELY_NAMES if counts(rest) or len(unseen) == len(rest) > 1 else LIKELY_LABELS
    if len(unseen) == len(rest):
        if len(set(row)) == 1:
            return LABELS
        return Reading(True, not all(map(is_number, inner)) and not stem(rest))
    if not _distinct(rest):
        return LABELS
    raise InputError(
        f"line {line} could be either a header or a hypothesis, since {quoted(unseen[0])} is "
        f"not found below it but other cells are: {SETTLE}"
    )


def first_column(column: Sequence[str], header: Sequence[str] | None, inner: set[str]) -> Reading:
    """Does it hold names? `inner` is the labels to its right."""
    if header and is_corner(header[0]):
        return NAMES
    if not inner:
        return LABELS
    unseen = _unseen(column, inner)
    if all(map(is_number, inner)) and not any(map(is_number, column)):
        return NAMES
    if header and stem(header):  # x1, x2, x3: the first is an example like the others
        return Reading(False, len(unseen) == len(column) and _distinct(column))
    if not unseen:
        if header and (counts(column) or len(column) == 1):
            return Reading(bool(stem(header[1:])), True)
        return Reading(False, _distinct(column) and bool(header or counts(column)))
    mostly_new = 2 * len(unseen) > len(column)
    if header:
        if stem(header[1:]):
            return NAMES
        return Reading(mostly_new or _distinct(column), True)
    if all(map(is_number, column)):
        # A bare matrix is read whole, unless this looks just like an index.
        return Reading(counts(column) and len(unseen) > 1, _distinct(column))
    return Reading(mostly_new, mostly_new or _distinct(column))


def counts(cells: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …, as pandas numbers rows and columns."""
    if len(cells) < 2 or cells[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def _unseen(cells: Sequence[str], labels: set[str]) -> list[str]:
    """The cells that are none of the labels. 0 and 1 pass for labels in any table of numbers."""
    known = labels | {"0", "1"} if all(map(is_number, labels)) else labels
    return [cell for cell in cells if label_of(cell) not in known]


def _distinct(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def stem(cells: Sequence[str]) -> str:
    """The `x` of x1, x2, …; empty if the cells are not numbered in that way."""
    stems = {match[1] if (match := _NUMBERED.fullmatch(cell)) else "" for cell in cells}
    return stems.pop() if len(stems) == 1 else ""
