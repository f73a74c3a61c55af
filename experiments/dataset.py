"""A labelled table, encoded for a classifier as Appendix G encodes it."""

import hashlib
import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachcert.reference import InputError
from teachcert.reference.formats.files import lines_of, reading
from teachcert.reference.formats.grid import read_grid

MAX_CELLS = 250_000_000
"""Rows times encoded features: 2 GB, and five times MNIST."""
MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "null", "none", "-")
"""What stands for a missing number. Among text, only an empty cell is missing."""
FEW_VALUES = 20
"""A column with no more distinct values than this can pass for categories, whatever they are."""
_NUMBERLIKE = r"[-+−(']?[$€£]? ?\d[\d.,'’ \xa0\u202f]*[%$€£)]?"
_DATE = r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d{1,2}|[A-Za-z]{3,9}),?[-/. ]\d{2,4}([ T]\d\d?:.*)?"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows of numeric features, each with a label."""

    features: NDArray[np.float64]
    labels: NDArray[np.intp]
    """Positions in `classes`."""
    classes: Sequence[str]
    label: str
    table: Any
    """The same rows as they were given, in a DataFrame."""
    categorical: Sequence[str]
    """The columns that were one-hot encoded."""
    notes: Sequence[str]

    def __len__(self) -> int:
        return len(self.labels)

    def digest(self) -> str:
        """Equal for two data sets exactly when a learner would see the same thing."""
        digest = hashlib.sha256(repr(self.features.shape).encode())
        digest.update(self.features.astype("<f8").tobytes())
        digest.update(self.labels.astype("<i8").tobytes())
        return digest.hexdigest()

    @staticmethod
    def from_arrays(features: Any, labels: Any) -> "Dataset":
        """A data set from scikit-learn's `X` and `y`."""
        dense = features.toarray() if hasattr(features, "toarray") else features
        if np.ndim(dense) != 2 or np.shape(labels) != (len(dense),):
            raise InputError("give a matrix of features, and one label for each of its rows")
        table = pd.DataFrame(dense).copy()
        name = "label"
        while name in table.columns:
            name += "_"
        table[name] = np.asarray(labels)
        return Dataset.from_frame(table)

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

        Columns of text, and those in `categorical`, are one-hot encoded.
        """
        table = table.rename(columns=str)
        label, columns = _roles(list(table.columns), label, ignore, categorical)
        notes = list(notes)
        labelled = (_text(table[label]) != "").to_numpy()
        if not labelled.all():
            first = _place(table, int(labelled.argmin()))
            notes.append(f"Rows with no label left out: {np.sum(~labelled):,}, first at {first}.")
            table = table[labelled]
        codes, classes = _classes(table[label])
        numbers = {c: None if c in categorical else _numbers(table[c], notes) for c in columns}
        numeric = [values for values in numbers.values() if values is not None]
        categories = {c: _categories(table[c]) for c in columns if numbers[c] is None}
        _check_size(len(table), len(numeric), {c: len(v) for c, (_, v) in categories.items()})
        if missing := sum(int(np.isnan(values).sum()) for values in numeric):
            notes.append(f"Missing numbers: {missing:,}.")
        for name, (_, values) in categories.items():
            if len(values) > max(FEW_VALUES, 0.9 * len(table)):
                notes.append(f"Nearly every value of {name!r} is different; if an ID, ignore it.")
            if alike := _lookalikes(values):
                notes.append(f"In column {name!r}, {alike}, and are two categories.")
        indicators = [at[:, None] == np.arange(len(values)) for at, values in categories.values()]
        features = np.column_stack([*numeric, *indicators]).astype(np.float64, copy=False)
        return Dataset(features, codes, classes, label, table, list(categories), notes)


def read_dataset(
    path: str | os.PathLike[str],
    label: str | None = None,
    *,
    ignore: Collection[str] = (),
    categorical: Collection[str] = (),
    first_rows: int | None = None,
) -> Dataset:
    """The table in a file, or on standard input if `path` is `-`. Its `notes` say what was skipped.

    The label is the column named `label`, or else the last.
    """
    with reading(path) as text:
        grid = read_grid(lines_of(text), data_set=True)
        header = grid.header or [str(at + 1) for at in range(len(grid.columns))]
        names = [name or f"column {at + 1}" for at, name in enumerate(header)]
        cells = np.array(grid.texts, object)[grid.cells[:first_rows]]
        table = pd.DataFrame(cells, pd.Index(grid.lines[:first_rows], name="line"), names)
        notes = grid.notes
        if len(table) < len(grid.lines):
            notes.append(f"Only the first {len(table):,} of {len(grid.lines):,} rows are used.")
        if not header[0] and table.iloc[:, 0].is_unique:
            notes.append("The first column has no name, and was skipped as an index.")
            table = table.iloc[:, 1:]
        return Dataset.from_frame(table, label, ignore=ignore, categorical=categorical, notes=notes)


def _roles(
    names: list[str], label: str | None, ignore: Collection[str], categorical: Collection[str]
) -> tuple[str, list[str]]:
    """The label's column and the features' columns."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}")
    for name in [*([] if label is None else [label]), *ignore, *categorical]:
        if name not in names:
            shown = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
            raise InputError(f"no column is named {name!r}; the columns are {shown}")
    used = [name for name in names if name not in ignore or name == label]
    if len(used) < 2:
        raise InputError("a data set needs a label column and at least one other")
    label = used[-1] if label is None else label
    return label, [name for name in used if name != label]


def _place(rows: Any, position: int) -> str:
    return f"{rows.index.name or 'row'} {rows.index[position]}"


def _text(column: Any) -> Any:
    return column.astype("string").fillna("").str.strip().str.normalize("NFC")


def _parsed(text: Any) -> NDArray[np.float64]:
    """Each cell as a number, or NaN."""
    return np.asarray(pd.to_numeric(text.astype(object), errors="coerce"), np.float64)


def _numbers(column: Any, notes: list[str]) -> NDArray[np.float64] | None:
    """The column as numbers, or None if it holds categories."""
    values: NDArray[np.float64]
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        text = _text(column)
        given = ~text.str.lower().isin(MISSING).to_numpy()
        if _has_decimal_commas(text[given].drop_duplicates()):
            notes.append(f"The commas in column {column.name!r} were read as decimal points.")
            text = text.str.replace(",", ".")
        values = _parsed(text)
        if (odd := np.isnan(values) & given).any():
            _doubt_categories(text, int(odd.argmax()), notes)
            return None
    # Trees work in single precision.
    if (huge := np.abs(values) > np.finfo(np.float32).max).any():
        place = _place(column, int(huge.argmax()))
        raise InputError(f"{place}: {column.name!r} is infinite or too large; empty the cell")
    return values


def _has_decimal_commas(cells: Any) -> bool:
    """Whether all are numbers like 2,07, and one at least cannot be thousands, as 2,070 can."""
    if not cells.str.fullmatch(r"[-+]?[0-9]+(,[0-9]+)?([eE][-+]?[0-9]+)?").all():
        return False
    thousands = cells.str.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
    return bool((cells.str.contains(",") & ~thousands).any())


def _doubt_categories(text: Any, position: int, notes: list[str]) -> None:
    """Encoding a column of measurements as categories would quietly give wrong figures."""
    distinct = text.drop_duplicates()
    if distinct.str.fullmatch(_DATE).mean() > 0.5:
        notes.append(f"Column {text.name!r} seems to hold dates: categories in no order.")
    elif distinct.str.fullmatch(_NUMBERLIKE).mean() > 0.5:
        cause = (
            f"{_place(text, position)}: {text.iloc[position]!r} in column {text.name!r} is not a "
            "plain number such as -1234.5"
        )
        if len(distinct) > FEW_VALUES:
            raise InputError(f"{cause}; mend it, or name the column in --categorical or --ignore")
        notes.append(f"At {cause}, so the column was read as categories.")


def _categories(column: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's position among the sorted values, where 1, 1.0 and 1e0 are one value."""
    text = _text(column)
    if not np.isnan(_parsed(text)).any():
        _, first, codes = np.unique(
            pd.to_numeric(text.astype(object)), return_index=True, return_inverse=True
        )
        return codes, text.iloc[first].tolist()
    codes, values = pd.factorize(text, sort=True)
    return codes, values.tolist()


def _classes(column: Any) -> tuple[NDArray[np.intp], list[str]]:
    codes, classes = _categories(column)
    if not classes:
        raise InputError("the table has no labelled rows")
    if len(classes) == 1 or len(classes) > max(FEW_VALUES, len(column) // 2):
        found = "one value" if len(classes) == 1 else f"{len(classes):,} different values"
        raise InputError(
            f"the label column {column.name!r} has {found} in {len(column):,} rows, so there "
            "is no classification to teach; name the right column with --label"
        )
    if alike := _lookalikes(classes):
        raise InputError(f"the labels {alike}; spell them alike, or clearly apart")
    return codes, classes


def _lookalikes(values: Sequence[str]) -> str | None:
    """Names two values that are probably one, typed in two ways."""
    spelling: dict[str, str] = {}
    for value in values:
        plain = unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
        if (other := spelling.setdefault(plain, value)) != value:
            return f"{other!r} and {value!r} differ only in case, width or a final dot"
    return None


def _check_size(rows: int, numeric: int, categories: dict[str, int]) -> None:
    width = numeric + sum(categories.values())
    if rows * width > MAX_CELLS:
        widest = max(categories, key=categories.__getitem__, default=None)
        cause = f"; {widest!r} alone has {categories[widest]:,} categories" if widest else ""
        raise InputError(
            f"{rows:,} rows of {width:,} features are past the limit of {MAX_CELLS:,} cells{cause}"
        )
