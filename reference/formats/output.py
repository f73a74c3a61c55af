"""Writing files whole or not at all."""

import gzip
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from teachcert.reference.errors import InputError


def opener(path: str | os.PathLike[str]) -> Callable[..., Any]:
    """What opens a table: it is gzipped if its name ends in `.gz`."""
    return gzip.open if os.fspath(path).lower().endswith(".gz") else open


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft path to write to, which becomes `path` only if the block succeeds."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)  # a device or a pipe cannot be replaced
            return
        final = Path(path).resolve()
        with TemporaryDirectory(dir=final.parent, prefix=".teachcert-") as folder:
            draft = Path(folder, final.name)
            yield draft
            if final.exists():
                shutil.copymode(final, draft)  # a private file stays private
            draft.replace(final)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text to `path`, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
