"""Reading a class from a file, and any file within a limit of size."""

import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teachcert.reference.classes import HypothesisClass
from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.array_files import Arrays, arrays_in, skipped, take_matrix
from teachcert.reference.formats.hgr import looks_like_hgr, parse_hgr
from teachcert.reference.formats.output import opener
from teachcert.reference.formats.tables import parse_table

_NOT_TEXT = "this is not UTF-8 text; save it as 'CSV UTF-8', and end its name in .gz if gzipped"
_WORKBOOKS = "xlsx", "xlsm", "xlsb", "xls", "ods", "numbers"


ClassOrPath = HypothesisClass | str | os.PathLike[str] | ArrayLike


def as_class(cls: ClassOrPath) -> HypothesisClass:
    """A class as it is, or from a file, or from a matrix with a row for each hypothesis."""
    if isinstance(cls, str | os.PathLike):
        return read_class(cls)
    return cls if isinstance(cls, HypothesisClass) else HypothesisClass.from_array(cls)


def read_class(path: str | os.PathLike[str], *, transpose: bool = False) -> HypothesisClass:
    """Read a table, an `.hgr` file or a stored array, or standard input if `path` is `-`.

    `transpose` is for a table with a hypothesis in each column. The class's `notes` say what was
    skipped, and what was decided where the file could be read in two ways.
    """
    with naming(path):
        if isinstance(content := content_of(path), str):
            return parse_class(content, transpose=transpose, hgr=extension_of(path) == "hgr")
        matrix = take_matrix(content, "the class")
        cls = HypothesisClass.from_array(matrix)
        if transpose and hasattr(matrix, "iloc"):  # its first column may have held the names
            codes = np.ascontiguousarray(cls.codes.T)
            cls = replace(cls, names=cls.examples, examples=cls.names, codes=codes)
        elif transpose:
            cls = HypothesisClass.from_array(matrix.T)
        return replace(cls, notes=[*cls.notes, *skipped(content)])


def parse_class(text: str, *, transpose: bool = False, hgr: bool = False) -> HypothesisClass:
    """The class in a file's text. Unless `hgr` is set, the text itself tells its format."""
    limits.LINES.check(max(text.count("\n"), text.count("\r")))
    lines = lines_of(text)
    if not hgr and not looks_like_hgr(lines):
        return parse_table(lines, transpose=transpose)
    if transpose:
        raise InputError("only a table can be transposed, and this is an .hgr file")
    return parse_hgr(lines)


def content_of(path: str | os.PathLike[str]) -> str | Arrays:
    """The text or the arrays of a class or a data set, as its extension says."""
    if extension_of(path) in _WORKBOOKS:
        raise InputError(
            "a workbook cannot be read: save the sheet as 'CSV UTF-8' (File > Save As), "
            "with commas or semicolons"
        )
    data = read_bytes(os.fspath(path), limits.BYTES, opener(path))
    arrays = arrays_in(data, extension_of(path))
    return decoded(data, _NOT_TEXT) if arrays is None else arrays


def extension_of(path: str | os.PathLike[str]) -> str:
    """In lower case, and without a `.gz` after it."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1][1:]


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[str]:
    """For a block that reads a file: give its name, and put that before any refusal."""
    source = "standard input" if path == "-" else os.fspath(path)
    try:
        yield source
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {source}: {cause}") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def lines_of(text: str) -> list[str]:
    """The lines, each with its line end."""
    if not text or text.isspace():
        raise InputError("the file is empty")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line} holds a NUL byte, so {_NOT_TEXT}")
    return io.StringIO(text, newline="").readlines()


def read_bytes(path: str, limit: limits.Limit, open_file: Callable[..., Any] = open) -> bytearray:
    """A file, or standard input if `path` is `-`. Reading stops as soon as `limit` is passed."""
    if path != "-":
        limit.check(os.stat(path).st_size)
    elif sys.stdin is None:
        raise InputError("it is closed")
    data = bytearray()
    with nullcontext(sys.stdin.buffer) if path == "-" else open_file(path, "rb") as file:
        while block := file.read(2**20):  # a pipe's size is known only by reading it
            data += block
            limit.check(len(data))
    return data


def decoded(data: bytearray, complaint: str) -> str:
    """UTF-8 text. Other bytes are refused with their line and the `complaint`."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: {complaint}") from error
