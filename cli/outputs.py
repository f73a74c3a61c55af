"""Refusing an output file before the work, so that a slip costs neither the work nor an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from teachcert.reference import InputError


def require_writable(outputs: Iterable[str | Path | None], inputs: Iterable[str | None]) -> None:
    """Refuse an output that could not be written, or that would replace a file in use."""
    taken = set(map(os.path.realpath, filter(None, inputs)))
    for path in (os.fspath(path) for path in outputs if path is not None):
        final = os.path.realpath(path)
        if path == "-":
            raise InputError("cannot write -: it needs a file, as the report is on standard output")
        if final in taken:
            raise InputError(f"cannot write {path}: this command uses that file for something else")
        if os.path.isdir(final) or not os.path.isdir(os.path.dirname(final)):
            raise InputError(f"cannot write {path}: name a file in a folder that exists")
        taken.add(final)


def source_file(name: str | None) -> str:
    """The file of `FILE.py:NAME`, and nothing for a built-in name."""
    return (name or "").rpartition(":")[0]
