"""Splitting delimited text into rows of cells, and keeping a cell from becoming a formula."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING

from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.labels import is_number
from teachcert.reference.formats.names import heads_names, tidy

if TYPE_CHECKING:
    from _csv import Reader

# In order of preference: a comma is the likeliest to be part of a name or a number.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas"}
_SAMPLE_LINES, _SAMPLE_WIDTH = 30, 100_000
_COMMENT = re.compile("# (?!of )|```")  # "# of rooms" is a heading
# Their lines would split into cells too, with brackets and bars among the labels.
_OTHER_FORMATS = {
    "JSON": r'\{\s*("|$)|\[\s*(\{|$)',
    "JSON or a printed array": r"\w*\(?\[\s*[\[(]|[\[{(]\s*[-\d.]+[,\s][-\d.,\s]+[\]})],?$",
    "a Markdown table": r"\|.*\|$",
    "LaTeX": r"\\begin\{|[^&,;\t]+ & .*\\\\$",
    "ARFF or Matrix Market": "(?i)@relation |%%MatrixMarket",
    "HTML or XML": r"(?i)<(\?xml|!doctype|html|table)",
}
_ACTIVE = re.compile(r"'*[-=+@#`\t\r]")


def guard_cell(text: str) -> str:
    """`text` for a CSV cell, behind an apostrophe if it could pass for a formula or a comment.

    Numbers are left alone, and `read_class` takes the apostrophe off again.
    """
    return f"'{text}" if _ACTIVE.match(text) and not is_number(text) else text


class _Texts(dict[str, int]):
    """Numbers each cell's text as it is met, so that a large table is held as integers."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.texts = [""]

    def __missing__(self, cell: str) -> int:
        text = tidy(cell)
        self[cell] = len(self.texts) if text else 0
        if text:
            self.texts.append(text[1:] if text[0] == "'" and _ACTIVE.match(text) else text)
        return self[cell]


@dataclass(slots=True)
class Row:
    """A row that is not blank."""

    line: int
    cells: "array[int]"
    """Positions in the sheet's texts, without the empty cells at the end."""
    written: int
    """How many cells there were with those."""


@dataclass
class Sheet:
    """The rows of a file, before any of them is known to be a title, a header or neither."""

    texts: list[str]
    """Position 0 is the empty cell, and no other is."""
    rows: list[Row] = field(default_factory=list)
    comments: dict[int, list[str]] = field(default_factory=dict)
    """By line, the cells that follow the mark."""
    notes: list[str] = field(default_factory=list)

    def read(self, row: Row) -> list[str]:
        """The texts of a row."""
        return [self.texts[cell] for cell in row.cells]


def split(lines: Sequence[str], *, limited: bool) -> Sheet:
    """The sheet in some lines, each with its line end, and if `limited` within a class's limits."""
    texts = _Texts()
    sheet = Sheet(texts.texts)
    separator = _separator(lines, sheet.notes)
    gaps = [line.count(separator) for line in lines]
    widest, joined = max(gaps), False
    if limited:
        limits.EXAMPLES.check(widest)
        limits.CELLS.check(sum(gaps) - widest)
    for first, last, cells in _records(lines, separator):
        written = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        if not cells:
            continue
        if last > first and not joined:
            joined = True
            sheet.notes.append(f"Quotes join lines {first} to {last} into one row.")
        if separator == " " and cells[0] == "#":
            sheet.comments[first] = cells[1:]
        elif _COMMENT.match(cells[0]) or cells == ["#"]:
            sheet.comments[first] = [cells[0][1:], *cells[1:]]
        else:
            if limited:  # stop early on measurements, with room to spare for names and titles
                limits.LABELS.check(len(texts) - 3 * (len(sheet.rows) + widest))
            sheet.rows.append(Row(first, array("i", [texts[cell] for cell in cells]), written))
    return sheet


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _records(lines: Sequence[str], separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, last line and cells."""
    # Only a quote that is still open takes in the extra line. The module's strict mode would
    # catch that too, but it also refuses a space after a closing quote.
    reader, last = _reader(chain(lines, ["\n"]), separator), 0
    try:
        for cells in reader:
            if cells and reader.line_num > len(lines):
                raise InputError(
                    f"line {last + 1}: a quote is never closed; is the file cut short?"
                )
            yield last + 1, reader.line_num, cells
            last = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {last + 1}: {error}; is a quote never closed?") from error


def _separator(lines: Sequence[str], notes: list[str]) -> str:
    """The separator that gives the most rows of one length; spaces if none splits the rows."""
    data = (line for line in lines if line.strip() and not _COMMENT.match(line))
    sample = [line[:_SAMPLE_WIDTH] for line in islice(data, _SAMPLE_LINES)]
    for name, start in _OTHER_FORMATS.items():
        if sample and re.match(start, sample[0].strip()):
            raise InputError(f"this looks like {name}, which is not read: save the table as CSV")
    regular = {}
    for separator in _SEPARATORS:
        widths: list[int] = []
        with suppress(csv.Error):  # under the wrong separator, a whole line is one huge cell
            for cells in _reader(sample, separator):
                if not widths and len(cells) > 1 and heads_names(tidy(cells[0])):
                    return separator
                widths.append(len(cells))
        wide = [width for width in widths if width > 1]
        if wide and (widths[-1] > 1 or 2 * len(wide) >= len(widths)):
            regular[separator] = max(Counter(wide).values())
    best = max(regular, key=regular.__getitem__, default=" ")
    if len(regular) > 1:
        others = " and ".join(_SEPARATORS[other] for other in regular if other != best)
        notes.append(
            f"Cells were split at {_SEPARATORS[best]}, though the lines hold {others} too."
        )
    return best
