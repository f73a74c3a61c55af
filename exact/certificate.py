"""Certificate files: writing them from optima, and handing them to the verifier."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachcert.exact import verify
from teachcert.exact.optimum import Optimum
from teachcert.reference import HypothesisClass, InputError, Task
from teachcert.reference.classes import ErrorSets
from teachcert.reference.formats.files import ClassOrPath, as_class, naming, read_bytes
from teachcert.reference.formats.limits import Limit
from teachcert.reference.formats.output import write_text

OF_OPTIMA = "teachcert-certificate"
OF_A_CHECK, OF_A_SWEEP = "teachcert-check-certificate", "teachcert-sweep-certificate"
"""The proofs of verdicts, which `teachcert.checks` reads."""

BYTES = Limit(2**28, "bytes in a certificate")
# Parsed, a file of `[],[],...` takes twenty times its size, so these are counted beforehand.
LISTS = Limit(2**22, "lists and objects in a certificate")
STRINGS = Limit(2**23, "strings in a certificate")
VALUES = Limit(2**25, "values in a certificate")


@dataclass(frozen=True)
class Statement:
    """For this target, the optimum of `problem` ("ts", "cs" or "opt") is `size`."""

    target: str
    without_target: bool
    problem: str
    size: int


def statement_of(
    cls: HypothesisClass, task: Task, optimum: Optimum, problem: str = "ts"
) -> dict[str, Any]:
    """A certified optimum of a task of `cls`, as it stands in a certificate."""
    from teachcert.exact.cover.trees import renumbered  # verifying loads no solver

    if not optimum.certified:
        raise InputError("only an optimum found with certify=True, in time, has a certificate")
    # A task merges equal hypotheses, but a certificate counts the rows of the class as given.
    without_target = task.k > 0
    left_out = _copies(cls, task.target) if without_target else set()
    kept = (name for row, name in enumerate(cls.names) if row not in left_out)
    number = {name: row for row, name in enumerate(kept)}
    rows = [number[name] for name in task.names]
    return {
        "target": task.target,
        "without_target": without_target,
        "problem": problem,
        "size": optimum.size,
        "examples": list(optimum.examples),
        "proofs": [renumbered(lemmas, rows) for lemmas in optimum.proofs],
    }


def write_certificate(path: str | os.PathLike[str], statements: Iterable[dict[str, Any]]) -> None:
    """Write the statements, one on each line, whole or not at all."""
    lines = ",\n".join(json.dumps(statement, separators=(",", ":")) for statement in statements)
    text = f'{{"format":"{OF_OPTIMA}","version":1,"statements":[\n{lines}\n]}}\n'
    check_size(text.encode())
    write_text(path, text)


def verify_certificate(cls: ClassOrPath, path: str | os.PathLike[str]) -> Iterator[Statement]:
    """Yield each statement of the file once it is checked, or raise `Rejected` with the reason."""
    for statement in verify.verify(_labels(as_class(cls)), _load(path)):
        yield Statement(**statement)


def format_named_in(path: str | os.PathLike[str]) -> str | None:
    """What a file's first lines say. A pipe cannot be read twice, so it says nothing."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        found = re.search(rb'"format"\s*:\s*"([a-z-]+)"', file.read(1 << 16))
    return found[1].decode() if found else None


def check_size(data: bytes | bytearray) -> None:
    """Refuse a certificate that would take too long, or too much memory, to parse."""
    BYTES.check(len(data))
    LISTS.check(data.count(b"[") + data.count(b"{"))
    STRINGS.check(data.count(b'"') // 2)
    VALUES.check(data.count(b","))


def read_certificate(path: str | os.PathLike[str]) -> bytearray:
    """Its bytes, whichever kind it is."""
    with naming(path):
        data = read_bytes(os.fspath(path), BYTES)
        check_size(data)
    return data


def _load(path: str | os.PathLike[str]) -> Any:
    data = read_certificate(path)
    try:
        return json.loads(data)
    except RecursionError:
        raise verify.Rejected("the file is nested too deeply to be a certificate") from None
    except ValueError as error:
        raise verify.Rejected(f"the file is not JSON, or is cut short ({error})") from None


def _copies(cls: HypothesisClass, target: str) -> set[int]:
    row = cls.names.index(target)
    if isinstance(cls, ErrorSets):
        return {h for h, wrong in enumerate(cls.errors) if wrong == cls.errors[row]}
    matrix = cls.matrix()
    return set(np.flatnonzero((matrix == matrix[row]).all(1)).tolist())


def _labels(cls: HypothesisClass) -> dict[str, set[tuple[int, Any]]]:
    """Each hypothesis as (example, label) pairs, less those shared with one fixed labelling."""
    if isinstance(cls, ErrorSets):
        return {
            name: {(e, 1) for e in wrong} for name, wrong in zip(cls.names, cls.errors, strict=True)
        }
    matrix = cls.matrix()
    pairs = {}
    for name, row in zip(cls.names, matrix, strict=True):
        differs = np.flatnonzero(row != matrix[0])
        pairs[name] = set(zip(differs.tolist(), row[differs].tolist(), strict=True))
    return pairs
