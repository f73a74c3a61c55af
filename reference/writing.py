"""Writing a class as CSV, TSV or `.hgr`, in the form that `read_class` reads back."""

import csv
import os
from typing import TextIO

from teachcert.reference.classes import ErrorSets, HypothesisClass
from teachcert.reference.errors import InputError
from teachcert.reference.formats import array_files, limits
from teachcert.reference.formats.cells import guard_cell
from teachcert.reference.formats.files import ClassOrPath, as_class, extension_of
from teachcert.reference.formats.output import opener, replacing

FORMATS = ("csv", "tsv", "hgr")


def write_class(
    cls: ClassOrPath, path: str | os.PathLike[str], *, format: str | None = None
) -> None:
    """Write a class whole or not at all. The format defaults to that of the file's extension."""
    cls, suffix = as_class(cls), extension_of(path)
    if suffix in array_files.FORMATS:
        raise InputError(f"cannot write {path}: a class is written as {', '.join(FORMATS)}")
    with replacing(path) as draft:
        with opener(path)(draft, "wt", encoding="utf-8", newline="") as file:
            print_class(cls, file, format=format or (suffix if suffix in FORMATS else None))
        limits.BYTES.check(draft.stat().st_size)


def print_class(cls: HypothesisClass, file: TextIO, *, format: str | None = None) -> None:
    """Write a class to an open file: by default a table as CSV, and error sets as `.hgr`."""
    format = format or ("hgr" if isinstance(cls, ErrorSets) else "csv")
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    if format != "hgr":
        _print_table(cls, file, "\t" if format == "tsv" else ",")
    elif isinstance(cls, ErrorSets):
        _print_hgr(cls, file)
    else:
        raise InputError("an .hgr file has no place for names and labels: write this class as CSV")


def _print_table(cls: HypothesisClass, file: TextIO, separator: str) -> None:
    limits.check_table(len(cls.names), len(cls.examples))
    labels = [guard_cell(label) for label in cls.labels]
    header = ["hypothesis", *map(guard_cell, cls.examples)]
    # The csv module quotes a lone CR only if CR is part of the line end.
    has_cr = any("\r" in text for texts in (header, cls.names, labels) for text in texts)
    writer = csv.writer(file, delimiter=separator, lineterminator="\r\n" if has_cr else "\n")
    writer.writerow(header)
    for name, row in zip(cls.names, cls.matrix(), strict=True):
        writer.writerow([guard_cell(name), *[labels[code] for code in row.tolist()]])


def _print_hgr(cls: ErrorSets, file: TextIO) -> None:
    """The target is left out, since reading adds it. So are its copies: PACE has no empty set."""
    errors = [wrong for wrong in cls.errors if wrong]
    if copies := len(cls.errors) - len(errors) - 1:
        file.write(f"c Copies of the target left out: {copies}.\n")
    for note in cls.notes:
        file.writelines(f"c {line}\n" for line in note.splitlines())
    file.write(f"p hs {len(cls.examples)} {len(errors)}\n")
    for wrong in errors:
        file.write(" ".join([str(example + 1) for example in wrong]) + "\n")
