"""Hypothesis classes: a table of labels, or error sets against one target."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.arrays import named, pool_parts, predicted, table_parts
from teachcert.reference.formats.names import Numbered, quoted, tidy
from teachcert.reference.task import Task

TARGET = "target"
"""The name of the hypothesis that error sets are measured against."""


class HypothesisClass(ABC):
    """Named hypotheses that label named examples. Repeats are kept here, and merged in a `Task`."""

    names: Sequence[str]
    examples: Sequence[str]
    labels: Sequence[str]
    notes: Sequence[str]
    """What a report should say about how the file was read."""

    @staticmethod
    def from_array(
        array: Any, names: Iterable[object] | None = None, examples: Iterable[object] | None = None
    ) -> "Table":
        """A class from a matrix with a row of labels for each hypothesis.

        It may be a NumPy array, nested lists, or a DataFrame, whose index and columns give the
        names. Labels are compared as in a file, and a missing one is refused.
        """
        return Table(*table_parts(array, names, examples))

    @staticmethod
    def from_predictions(predictions: Any, y: Any) -> "Table":
        """A class of models, with the true labels `y` as its target. Examples are positions in `y`.

        `predictions` is a row of labels for each model, a dict of such rows by name, or a
        DataFrame with a column for each model.
        """
        return Table(*pool_parts(named(predictions), y, TARGET), target=TARGET)

    @staticmethod
    def from_models(models: Any, X: Any, y: Any) -> "Table":
        """The same from fitted models, in a list or a dict, each of which predicts `X` once."""
        return Table(*pool_parts(predicted(named(models), X), y, TARGET), target=TARGET)

    @staticmethod
    def from_error_sets(error_sets: Iterable[Iterable[int]], m: int) -> "ErrorSets":
        """A binary class from error sets over examples 0 to m − 1, the target added if absent."""
        try:
            m = index(m)
            errors = [tuple(sorted(set(map(index, wrong)))) for wrong in error_sets]
        except TypeError as error:
            raise InputError(f"expected sets of example numbers, and m: {error}") from error
        if m < 0:
            raise InputError("m, the number of examples, is negative")
        limits.EXAMPLES.check(m)
        limits.HYPOTHESES.check(len(errors))
        limits.ERRORS.check(sum(map(len, errors)))
        for h, wrong in enumerate(errors):
            if wrong and (wrong[0] < 0 or wrong[-1] >= m):
                raise InputError(f"error set {h} has an example outside 0 to {m - 1}")
        names = [f"h{i + 1}" for i in range(len(errors))]
        if () in errors:
            names[errors.index(())] = TARGET
        else:
            names, errors = [*names, TARGET], [*errors, ()]
        return ErrorSets(names, Numbered("x", range(m)), tuple(errors))

    @property
    @abstractmethod
    def targets(self) -> Sequence[str]:
        """The hypotheses that are the target in turn when none is named."""

    @property
    @abstractmethod
    def duplicates(self) -> int:
        """How many hypotheses repeat an earlier one."""

    @abstractmethod
    def matrix(self) -> NDArray[np.integer[Any]]:
        """A row for each hypothesis, holding positions in `labels`."""

    @abstractmethod
    def label(self, name: str, example: int) -> str:
        """What the hypothesis of that name says of one example."""

    @abstractmethod
    def task(self, target: str | None = None, *, without_target: bool = False) -> Task:
        """The class seen from `target`, which may be left out if there is only one."""

    @abstractmethod
    def shape_from(self, target: str) -> Hashable:
        """A cheap key, equal for two targets only if their tasks differ just in names and order."""

    def record(self) -> dict[str, Any]:
        """What was read, which JSON has under the key `class`."""
        sizes = {"hypotheses": len(self.names), "examples": len(self.examples)}
        return sizes | {name: getattr(self, name) for name in ("labels", "duplicates", "notes")}

    def _row_of(self, target: str | None) -> int:
        if target is None:
            if len(self.targets) > 1:
                raise InputError(f"name the target, for example {self.targets[0]!r}")
            target = self.targets[0]
        row = self._rows.get(tidy(str(target)))
        if row is None:
            some = ", ".join(map(quoted, self.names[:3])) + (", ..." if self.names[3:4] else "")
            raise InputError(f"no hypothesis is named {target!r}; the class has {some}")
        return row

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def _task(
        self,
        row: int,
        errors: Sequence[tuple[int, ...]],
        wrong_labels: Sequence[tuple[int, ...]] | None,
        without_target: bool,
    ) -> Task:
        first: dict[Hashable, int] = {}
        for h, wrong in enumerate(errors):
            if wrong or not without_target:
                first.setdefault((wrong, wrong_labels and wrong_labels[h]), h)
        if not first:
            raise InputError("without the target, the class has no hypothesis left")
        return Task(
            self.names[row],
            self.examples,
            [self.names[h if errors[h] else row] for h in first.values()],
            tuple(errors[h] for h in first.values()),
            tuple(wrong_labels[h] for h in first.values()) if wrong_labels else None,
        )


@dataclass(frozen=True, eq=False)
class Table(HypothesisClass):
    """A class given by every label of every hypothesis."""

    names: Sequence[str]
    examples: Sequence[str]
    labels: Sequence[str]
    codes: NDArray[np.integer[Any]]
    notes: Sequence[str] = ()
    target: str | None = None
    """The one hypothesis that is meant as the target, if there is one."""

    @property
    def targets(self) -> Sequence[str]:
        return self.names if self.target is None else [self.target]

    @cached_property
    def duplicates(self) -> int:
        return len(self.names) - len({row.tobytes() for row in self.codes})

    def matrix(self) -> NDArray[np.integer[Any]]:
        return self.codes

    def label(self, name: str, example: int) -> str:
        return self.labels[int(self.codes[self._row_of(name), example])]

    def task(self, target: str | None = None, *, without_target: bool = False) -> Task:
        row = self._row_of(target)
        differs = self.codes != self.codes[row]
        errors = [tuple(wrong.nonzero()[0].tolist()) for wrong in differs]
        wrong_labels = None
        if len(self.labels) > 2:
            wrong_labels = [tuple(h[d].tolist()) for h, d in zip(self.codes, differs, strict=True)]
        return self._task(row, errors, wrong_labels, without_target)

    def shape_from(self, target: str) -> Hashable:
        if len(self.labels) > 2:
            return target
        rows = self._packed ^ self._packed[self._row_of(target)]
        kind = f"{'u' if rows.shape[1] <= 8 else 'S'}{rows.shape[1]}"
        return np.sort(rows.view(kind), axis=None).tobytes()

    @cached_property
    def _packed(self) -> NDArray[np.uint8]:
        """Up to 64 examples, a row is padded to an integer, which sorts far faster than text."""
        packed = np.packbits(self.codes != 0, axis=1)
        padding = next((size - packed.shape[1] for size in (2, 4, 8) if size >= packed.shape[1]), 0)
        return np.ascontiguousarray(np.pad(packed, [(0, 0), (0, padding)]))


@dataclass(frozen=True, eq=False)
class ErrorSets(HypothesisClass):
    """A binary class given sparsely, by where each hypothesis differs from the target."""

    names: Sequence[str]
    examples: Sequence[str]
    errors: tuple[tuple[int, ...], ...]
    """Sorted and without repeats. The target is so named, or else is the first empty one."""
    notes: Sequence[str] = ()
    labels: Sequence[str] = ("0", "1")

    @property
    def targets(self) -> Sequence[str]:
        return [TARGET if TARGET in self.names else self.names[self.errors.index(())]]

    @cached_property
    def duplicates(self) -> int:
        return len(self.errors) - len(set(self.errors))

    def matrix(self) -> NDArray[np.integer[Any]]:
        limits.MATRIX.check(len(self.errors) * len(self.examples))
        matrix = np.zeros((len(self.errors), len(self.examples)), np.uint8)
        for row, wrong in zip(matrix, self.errors, strict=True):
            row[list(wrong)] = 1
        return matrix

    def label(self, name: str, example: int) -> str:
        return self.labels[example in self.errors[self._row_of(name)]]

    def task(self, target: str | None = None, *, without_target: bool = False) -> Task:
        row = self._row_of(target)
        errors = self.errors
        if shift := set(errors[row]):
            errors = tuple(tuple(sorted(shift.symmetric_difference(h))) for h in errors)
        return self._task(row, errors, None, without_target)

    def shape_from(self, target: str) -> Hashable:
        return target
