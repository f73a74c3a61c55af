"""A dimension of the hypotheses that a task has, for a teacher's claim."""

from functools import lru_cache
from hashlib import sha256

import numpy as np

from teachcert.exact.budget import LimitReached
from teachcert.exact.dimensions import Range, dimensions
from teachcert.reference import InputError, Task
from teachcert.reference.classes import Table
from teachcert.reference.formats import limits
from teachcert.reference.formats.names import Numbered


def dimension_of(task: Task, name: str, seconds: float) -> int:
    """A target that was taken out is not in the class. Raises `LimitReached` if time runs out."""
    if name == "VCD" and task.wrong_labels is not None:
        raise InputError(
            "VCD can stand in a claim only on a class with two labels: write the value that "
            "`teachcert dimensions` gives in its place"
        )
    table = _table(task)
    tried = _tried(table.codes.shape, sha256(table.codes.tobytes()).digest())
    given, found = tried.get(name, (0, None))
    if found is None or (found.value is None and seconds > 2 * given):
        found = dimensions(table, only=name, time_limit=seconds)[name]
        tried[name] = seconds, found
    if found.value is None:
        raise LimitReached(f"time ran out with {name} between {found.low} and {found.high}")
    return found.value


@lru_cache(maxsize=4)
def _tried(shape: tuple[int, ...], digest: bytes) -> dict[str, tuple[float, Range]]:
    """The seconds given to each dimension of one matrix, and the result. Targets share them."""
    return {}


def _table(task: Task) -> Table:
    """Labels are numbered in each column as they appear, so that the target leaves no trace."""
    n, examples = len(task.errors), sorted(task.wrong_on)
    if n * len(examples) > limits.CELLS.most:
        raise LimitReached(f"a dimension is found for at most {limits.CELLS.most:,} cells")
    codes = np.zeros((n, max(1, len(examples))), np.uint32 if task.wrong_labels else np.uint8)
    for h, errors in enumerate(task.errors):
        wrong = np.add(task.wrong_labels[h], 1) if task.wrong_labels else 1
        codes[h, np.searchsorted(examples, errors)] = wrong
    if task.wrong_labels is None:
        codes ^= codes[0].copy()
    else:
        for column in codes.T:
            _, firsts, labels = np.unique(column, return_index=True, return_inverse=True)
            column[:] = firsts.argsort().argsort()[labels]
    label_names = Numbered("", range(int(codes.max()) + 1))
    return Table(Numbered("h", range(n)), Numbered("x", range(codes.shape[1])), label_names, codes)
