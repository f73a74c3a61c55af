"""Reading a data set from a delimited file, plain or gzipped."""

import csv
import gzip
import io
import os
import re
import zlib
from array import array
from collections import Counter
from collections.abc import Collection
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pandas as pd

from teachcert.experiments.dataset import Dataset
from teachcert.reference import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.cells import Row, Texts
from teachcert.reference.formats.files import decoded, read_bytes, refuse_workbook
from teachcert.reference.formats.labels import is_number
from teachcert.reference.formats.layout import counts

BYTES = limits.Limit(2**29, "bytes in a data set, once unpacked")
_QUOTED = re.compile('"[^"]*"')
_NOT_TEXT = "this is not UTF-8 text; save it as 'CSV UTF-8', and end its name in .gz if gzipped"


def read_dataset(
    path: str | os.PathLike[str],
    label: str | None = None,
    *,
    ignore: Collection[str] = (),
    categorical: Collection[str] = (),
    first_rows: int | None = None,
) -> Dataset:
    """The table in a file, or on standard input if `path` is `-`. Its `notes` say what was skipped.

    The label is the column named `label`, or else the last.
    """
    source = "standard input" if path == "-" else path
    try:
        notes: list[str] = []
        table = _table(_lines(os.fspath(path)), notes)
        if first_rows is not None and first_rows < len(table):
            notes.append(f"only the first {first_rows:,} of {len(table):,} rows are used")
            table = table.iloc[:first_rows]
        return Dataset.from_frame(table, label, ignore=ignore, categorical=categorical, notes=notes)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {source}: {cause}") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _lines(path: str) -> list[str]:
    refuse_workbook(path)
    data = read_bytes(path, BYTES, gzip.open if path.lower().endswith(".gz") else open)
    text = decoded(data, _NOT_TEXT)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} holds a NUL byte, so {_NOT_TEXT}")
    if not text or text.isspace():
        raise InputError("the file is empty")
    lines = io.StringIO(text, newline="").readlines()
    if lines[0].startswith("```") and lines[-1].strip() == "```":  # pasted from Markdown
        lines[0] = lines[-1] = "\n"
    return lines


def _rows(lines: list[str], texts: Texts) -> list[Row]:
    """The rows that are not blank. Unlike a class, a data set may hold any number of values."""
    sample = list(islice(filter(str.strip, lines), 50)) or [""]
    separator = max("\t;,", key=lambda mark: _regular_rows(sample, mark))
    if not _regular_rows(sample, separator):
        separator, lines = " ", [line.strip() + "\n" for line in lines]
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for written in reader:
            if written and reader.line_num > len(lines):  # only an open quote takes the extra line
                raise csv.Error
            cells = array("i", [texts[cell] for cell in written])
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(line, cells, len(written)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quote is never closed, or a cell is huge") from error
    return rows


def _regular_rows(sample: list[str], separator: str) -> int:
    """How many lines `separator` cuts into the commonest number of cells, if that is not one."""
    cuts = Counter(_QUOTED.sub("", line).count(separator) for line in sample)
    commonest, lines = cuts.most_common(1)[0]
    return lines if commonest else 0


def _table(text_lines: list[str], notes: list[str]) -> Any:
    """The cells as text, indexed by line."""
    numbering = Texts()
    rows = _without_titles(_rows(text_lines, numbering), numbering.texts, notes)
    cells = np.zeros((len(rows), max(len(row.cells) for row in rows)), np.intc)
    for filled, row in zip(cells, rows, strict=True):
        filled[: len(row.cells)] = row.cells
    cells = cells[:, cells.any(axis=0)]
    texts, lines = np.array(numbering.texts, object), [row.line for row in rows]
    header = texts[cells[0]].tolist()
    if _is_header(header, cells):
        if (repeats := (cells[1:] == cells[0]).all(axis=1)).any():
            raise InputError(f"line {lines[repeats.argmax() + 1]} repeats the header; remove it")
        cells, lines = cells[1:], lines[1:]
    else:
        notes.append(f"line {lines[0]} was read as data, not names, so columns are called 1, 2, …")
        header = [str(at + 1) for at in range(len(header))]
    names = [name or f"column {at + 1}" for at, name in enumerate(header)]
    table = pd.DataFrame(texts[cells], pd.Index(lines, name="line"), names)
    if not header[0] and table.iloc[:, 0].is_unique:
        notes.append("the first column has no name and no value twice, and was skipped as an index")
        table = table.iloc[:, 1:]
    return table


def _without_titles(rows: list[Row], texts: list[str], notes: list[str]) -> list[Row]:
    """The rows from the header on, which must be of one length."""
    [(width, _)] = Counter(len(row.cells) for row in rows).most_common(1) or [(0, 0)]

    def is_title(row: Row) -> bool:
        """A comment, or a short row with one cell filled or under half."""
        sparse = np.count_nonzero(row.cells) <= max(1, width // 2) and len(row.cells) < width
        return bool(sparse) or (texts[row.cells[0]].startswith("# ") and len(row.cells) != width)

    if titles := len(list(takewhile(is_title, rows))):
        notes.append(f"rows skipped as a title: {titles:,}, up to line {rows[titles - 1].line}")
    rows = rows[titles:]
    if len(rows) < 2:
        raise InputError("there is no table: a data set needs rows of features and a label")
    first, *rest = rows
    for row in rest:
        if row.written < len(first.cells) or len(row.cells) > first.written:
            raise InputError(
                f"line {row.line} has {row.written:,} cell{'s' * (row.written > 1)}, "
                f"but line {first.line} has {first.written:,}"
            )
    return rows


def _is_header(first: list[str], cells: Any) -> bool:
    """Names are not numbers, unless they count the columns, and are not found below."""
    if (counts(first) and len(first) > 2) or (not first[0] and counts(first[1:])):
        return True
    same = cells[1:] == cells[0]
    found_below = same[~same.all(axis=1)].any(axis=0)
    like_data = found_below | np.array([is_number(cell.replace(",", ".")) for cell in first])
    return not (like_data.all() or (found_below[-1] and like_data.mean() > 0.5))
