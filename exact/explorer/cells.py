"""The reduction to cells, for wide classes.

A cell holds the examples that the very same hypotheses get wrong. For a consistent learner, one
example of a cell rules out all that any would. So a position needs one row of `Weights` for each
cell, as long as every reply is seen to write each cell's examples alike. Where one does not, each
example becomes a cell of its own.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import repeat
from operator import or_

import numpy as np

from teachcert.reference import Task
from teachcert.reference.task import mask_of, members
from teachcert.usercode.lending import Change, Row


class Unlike(BaseException):
    """The examples of a cell no longer have one row."""


class Cells:
    def __init__(self, task: Task, single: bool, poll: Callable[[], None]) -> None:
        self.single = single
        self.of: Sequence[int] = range(task.m)
        self.first: Sequence[int] = range(task.m)
        """An example of each cell."""
        self.masks: Sequence[int] = task.masks if single else self._group(task, poll)
        """For each hypothesis, the cells that it gets wrong."""
        self.count = len(self.first)
        wrong_on: list[list[int]] = [[] for _ in range(self.count)]
        for h, errors in enumerate(task.errors):
            for cell in errors if single else members(self.masks[h]):
                wrong_on[cell].append(h)
        self.columns = [mask_of(hypotheses) if hypotheses else 0 for hypotheses in wrong_on]
        """For each cell, the hypotheses that get it wrong."""

    def mask(self, examples: Iterable[int]) -> int:
        return mask_of(examples if self.single else map(self.of.__getitem__, examples))

    def wrong_on(self, cells: Iterable[int]) -> int:
        """The hypotheses that get any of them wrong."""
        return reduce(or_, map(self.columns.__getitem__, cells), 0)

    def rows_after(self, change: Change, rows: dict[int, Row], errors: Sequence[int]) -> list[Row]:
        """Of these cells, which make up the errors."""
        for written in () if self.single else filter(None, change.writes):
            numbers = map(written.get, errors, repeat(None))
            if len(set(zip(map(self.of.__getitem__, errors), numbers, strict=True))) > len(rows):
                raise Unlike
        return [change.applied(row, self.first[cell]) for cell, row in rows.items()]

    def _group(self, task: Task, poll: Callable[[], None]) -> list[int]:
        labels, used = np.zeros(task.m, np.intp), 1
        error_sets = [np.array(errors, np.intp) for errors in task.errors]
        for errors in error_sets:  # each hypothesis splits the cells that it meets
            poll()
            met, parts = np.unique(labels[errors], return_inverse=True)
            labels[errors], used = used + parts, used + len(met)
        _, first, cells = np.unique(labels, return_index=True, return_inverse=True)
        order = first.argsort()
        cells = order.argsort()[cells]
        self.of, self.first = cells.tolist(), first[order].tolist()
        return [mask_of(np.unique(cells[errors]).tolist()) for errors in error_sets]
