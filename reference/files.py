"""Reading a class from a file."""

import csv
import os
from pathlib import Path

from teachcert.reference.classes import ErrorSets, HypothesisClass


def read_class(path: str | os.PathLike[str], *, transpose: bool = False) -> HypothesisClass:
    """Read a CSV, TSV or `.hgr` file."""
    lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    if str(path).endswith(".hgr"):
        header, *sets = (line.split() for line in lines if not line.startswith("c"))
        errors = [tuple(sorted({int(e) - 1 for e in wrong})) for wrong in sets]
        names = [f"h{i + 1}" for i in range(len(errors))]
        examples = [str(e + 1) for e in range(int(header[2]))]
        return ErrorSets([*names, "target"], examples, (*errors, ()))
    header, *rows = csv.reader(lines)
    return HypothesisClass.from_array([r[1:] for r in rows], [r[0] for r in rows], header[1:])
