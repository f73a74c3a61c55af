"""A labelled table, from a file, a DataFrame or scikit-learn's X and y."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing, column_or_1d, indexable

from teachcert.experiments import columns
from teachcert.reference import InputError
from teachcert.reference.formats.array_files import Arrays, skipped, take, take_matrix
from teachcert.reference.formats.files import content_of, lines_of, naming
from teachcert.reference.formats.grid import read_grid

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Examples:
    """scikit-learn's X and y. X stays an array, a DataFrame, a sparse matrix or a list of texts."""

    X: Any
    y: NDArray[Any]

    @staticmethod
    def of(X: Any, y: Any) -> "Examples":
        """Only a sparse matrix is converted, to CSR, since other formats have no rows to take."""
        try:
            return Examples(*indexable(X, column_or_1d(y)))
        except (TypeError, ValueError) as error:
            raise InputError(f"give rows of features, and one label for each: {error}") from error

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Rows) -> "Examples":
        return Examples(_safe_indexing(self.X, rows), self.y[rows])

    def against(self, rows: Rows) -> "Examples":
        """For a kernel or distances: only the columns that stand for these training rows."""
        X = self.X if hasattr(self.X, "shape") else np.asarray(self.X)
        return Examples(_safe_indexing(X, rows, axis=1), self.y)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows, both as they were given and as a matrix of numbers."""

    given: Examples
    labels: NDArray[np.intp]
    """Positions in `classes`."""
    classes: Sequence[str]
    label: str
    notes: Sequence[str]
    table: Any = None
    """The DataFrame that the rows came in, if any, with its label and its ignored columns."""
    encoded: columns.Encoding | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def encoding(self) -> columns.Encoding:
        """For arrays it is made only when a learner needs it, since a sparse X may be huge."""
        return self.encoded or columns.encode(_frame(self.given.X))

    @property
    def features(self) -> NDArray[np.float64]:
        return self.encoding.features

    @property
    def matrix(self) -> Examples:
        """What the paper's learners are given."""
        return Examples(self.features, self.labels)

    def record(self) -> dict[str, Any]:
        sizes = {"rows": len(self), "features": self.features.shape[1]}
        told = {"label": self.label, "classes": self.classes, "notes": self.notes}
        return sizes | told | {"categorical": self.encoding.categorical}

    def digest(self) -> str:
        """Equal for two data sets exactly when the paper's learners would see the same thing."""
        digest = hashlib.sha256(repr(self.features.shape).encode())
        digest.update(self.features.astype("<f8").tobytes())
        digest.update(self.labels.astype("<i8").tobytes())
        return digest.hexdigest()

    def frame(self, rows: Rows) -> Any:
        """Some rows with their labels, as they were given."""
        if self.table is not None:
            return self.table.iloc[rows]
        part = self.given.take(rows)
        frame = _frame(part.X).assign(**{self.label: part.y})
        return frame if hasattr(part.X, "iloc") else frame.set_axis(rows)

    @staticmethod
    def from_arrays(features: Any, labels: Any) -> "Dataset":
        """A data set from scikit-learn's `X` and `y`."""
        given, name = Examples.of(features, labels), "label"
        while name in getattr(features, "columns", ()):
            name += "_"
        notes: list[str] = []
        column = pd.Series(given.y, name=name)
        rows = _labelled(column, notes)
        y, codes, classes = _classes(column.iloc[rows])
        X = given.X if len(rows) == len(given) else given.take(rows).X
        return Dataset(Examples(X, y), codes, classes, name, notes)

    @staticmethod
    def from_frame(
        table: Any,
        label: str | None = None,
        *,
        ignore: Collection[str] = (),
        categorical: Collection[str] = (),
        notes: Sequence[str] = (),
    ) -> "Dataset":
        """A data set from a DataFrame whose label is the column `label`, or else the last one.

        With `categorical`, every learner gets those columns and all text one-hot encoded.
        """
        headings, table, notes = table.columns, table.rename(columns=str), list(notes)
        label, used = _roles(list(table.columns), label, ignore, categorical)
        table = table.iloc[_labelled(table[label], notes)]
        y, codes, classes = _classes(table[label])
        for name in list(used):
            if len(used) > 1 and name not in categorical and columns.is_index(table[name]):
                notes.append(f"Column {name!r} only names the rows, and was skipped as an index.")
                used.remove(name)
        encoded = columns.encode(table[used], categorical)
        X = table[used].set_axis(headings[table.columns.isin(used)], axis=1)
        given = Examples(encoded.features if categorical else X, y)
        return Dataset(given, codes, classes, label, [*notes, *encoded.notes], table, encoded)


def read_dataset(
    path: str | os.PathLike[str],
    label: str | None = None,
    *,
    ignore: Collection[str] = (),
    categorical: Collection[str] = (),
    first_rows: int | None = None,
) -> Dataset:
    """The table in a file, or on standard input if `path` is `-`. Its `notes` say what was skipped.

    The label is the column named `label`, or else the last, or the array beside the matrix.
    """
    with naming(path):
        content = content_of(path)
        whole, notes = _text_table(content) if isinstance(content, str) else _joined(content, label)
        if len(table := whole.iloc[:first_rows]) < len(whole):
            notes.append(f"Only the first {len(table):,} of {len(whole):,} rows are used.")
        data = Dataset.from_frame(table, label, ignore=ignore, categorical=categorical, notes=notes)
    X = data.features
    if not categorical:
        X = pd.DataFrame(dict(data.given.X) | dict(zip(data.encoding.numeric, X.T, strict=False)))
    return replace(data, given=Examples(X, data.labels))


def _text_table(text: str) -> tuple[Any, list[str]]:
    grid = read_grid(lines_of(text), data_set=True)
    header = grid.header or [str(at + 1) for at in range(len(grid.columns))]
    names = [name or f"column {at + 1}" for at, name in enumerate(header)]
    if not header[0]:  # as pandas calls it
        names[0] = "Unnamed: 0" + ".1" * sum(name.startswith("Unnamed: 0") for name in names)
    cells = np.array(grid.texts, object)[grid.cells]
    return pd.DataFrame(cells, pd.Index(grid.lines, name="line"), names), grid.notes


def _joined(arrays: Arrays, label: str | None) -> tuple[Any, list[str]]:
    """One table, of a matrix and any vector of labels. Columns with no names count from 1."""
    table = _frame(matrix := take_matrix(arrays, "the features"))
    if not (hasattr(matrix, "iloc") or matrix.dtype.names):
        table.columns = [str(at + 1) for at in range(table.shape[1])]

    def fits(array: Any) -> bool:
        return isinstance(array, np.ndarray) and array.size == len(table) in array.shape

    if arrays and label not in table:
        name, labels = take(arrays, label or "y", fits, f"a label for each of {len(table):,} rows")
        if not fits(labels):
            raise InputError(f"{name!r} has shape {labels.shape}, but X has {len(table):,} rows")
        # MATLAB's cells are arrays of their own.
        table[name] = np.hstack(list(labels.flat)) if labels.dtype == object else labels.ravel()
    return table, skipped(arrays)


def _frame(X: Any) -> Any:
    if hasattr(X, "toarray"):
        columns.check_size(X.shape[0], X.shape[1], {})
        X = X.toarray()
    if np.ndim(X) not in (1, 2):
        raise InputError("give a matrix of features, and one label for each of its rows")
    frame = pd.DataFrame(X).rename(columns=str)
    _refuse_repeats(list(frame.columns))
    return frame


def _refuse_repeats(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}")


def _roles(
    names: list[str], label: str | None, ignore: Collection[str], categorical: Collection[str]
) -> tuple[str, list[str]]:
    """The label's column and the features' columns."""
    _refuse_repeats(names)
    for name in [*([] if label is None else [label]), *ignore, *categorical]:
        if name not in names:
            shown = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
            raise InputError(f"no column is named {name!r}; the columns are {shown}")
    used = [name for name in names if name not in ignore or name == label]
    if len(used) < 2:
        raise InputError("a data set needs a label column and at least one other")
    label = used[-1] if label is None else label
    return label, [name for name in used if name != label]


def _labelled(column: Any, notes: list[str]) -> Rows:
    given = (columns.text_of(column) != "").to_numpy()
    if not given.all():
        first = columns.place_of(column, int(given.argmin()))
        notes.append(f"Rows with no label left out: {np.sum(~given):,}, first at {first}.")
    return np.flatnonzero(given)


def _classes(column: Any) -> tuple[NDArray[Any], NDArray[np.intp], list[str]]:
    """The labels, each in its first spelling; their positions among the classes; the classes."""
    codes, classes = columns.categories(column)
    if not classes:
        raise InputError("the table has no labelled rows")
    if len(classes) == 1 or len(classes) > max(columns.FEW_VALUES, len(column) // 2):
        found = "one value" if len(classes) == 1 else f"{len(classes):,} different values"
        raise InputError(
            f"the label column {column.name!r} has {found} in {len(column):,} rows, so there "
            "is no classification to teach; name the right column with --label"
        )
    if alike := columns.lookalikes(classes):
        raise InputError(f"the labels {alike}; spell them alike, or clearly apart")
    first = np.unique(codes, return_index=True)[1]
    return column.to_numpy()[first[codes]], codes, classes
