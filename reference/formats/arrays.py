"""Tables that come from Python: NumPy arrays, nested lists and pandas DataFrames."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.labels import Codes, encode
from teachcert.reference.formats.names import check_names, heads_names, numbered, quoted, tidy

Parts = tuple[Sequence[str], Sequence[str], Sequence[str], Codes, Sequence[str]]


def table_parts(
    array: Any, names: Iterable[object] | None, examples: Iterable[object] | None
) -> Parts:
    """The names, examples, labels, codes and notes of a `Table`."""
    notes = []
    if hasattr(array, "columns") and hasattr(array, "iloc"):
        if names is None and _first_column_is_names(array):
            notes.append(f"The column {quoted(str(array.columns[0]))} was read as names.")
            names, array = array.iloc[:, 0], array.iloc[:, 1:]
        names = array.index if names is None else names
        examples = array.columns if examples is None else examples
        # One common type could round a column of integers to floats.
        matrix = array.to_numpy(None if len(set(array.dtypes)) == 1 else object)
        array = np.ma.masked_array(matrix, array.isna().to_numpy(bool))
    matrix = _matrix(array)
    rows = _names(names, len(matrix), "h", "names")
    columns = _names(examples, matrix.shape[1], "x", "examples")

    def place(row: int, column: int) -> str:
        return f"hypothesis {quoted(rows[row])}, example {quoted(columns[column])}"

    if np.ma.is_masked(array):
        raise InputError(f"{place(*np.argwhere(array.mask)[0])}: the label is missing (NaN)")
    labels, codes, doubts = encode(*_spellings(matrix), place)
    return rows, columns, labels, codes, notes + doubts


def _first_column_is_names(frame: Any) -> bool:
    """As after `pandas.read_csv` without `index_col`. Read as labels, they would make TS 1."""
    if frame.shape[1] < 2 or frame.index.dtype.kind not in "iu":
        return False
    first, *others = (dtype.kind in "biuf" for dtype in frame.dtypes)
    text_beside_numbers = not first and all(others) and frame.iloc[:, 0].is_unique
    return text_beside_numbers or heads_names(str(frame.columns[0]))


def _matrix(array: Any) -> NDArray[Any]:
    if hasattr(array, "toarray"):  # SciPy's sparse matrices
        limits.check_table(*array.shape)
        array = array.toarray()
    if isinstance(array, list | tuple) and all(hasattr(row, "__len__") for row in array):
        for at, row in enumerate(array):
            if len(row) != len(array[0]):
                raise InputError(f"row {at} has length {len(row)}, but row 0 has {len(array[0])}")
    matrix = np.asarray(array, None if hasattr(array, "dtype") else object)
    if matrix.ndim != 2 or matrix.dtype.names:
        raise InputError("expected a matrix, with a row of labels for each hypothesis")
    limits.check_table(*matrix.shape)
    return matrix


def _names(given: Iterable[object] | None, count: int, prefix: str, argument: str) -> Sequence[str]:
    if given is None:
        return numbered(prefix, count)
    names = [tidy(str(name)) for name in given]
    if len(names) != count:
        raise InputError(f"`{argument}` has length {len(names)}, but the matrix needs {count}")
    check_names(names, lambda at: f"{argument}[{at}]")
    return names


def _spellings(matrix: NDArray[Any]) -> tuple[list[str], Codes]:
    """Some texts, and for each cell the position of its own."""
    if matrix.dtype.kind in "biuf":
        values = np.unique(matrix)
        limits.LABELS.check(len(values))
        return list(map(_text, values)), np.searchsorted(values, matrix)
    position: dict[str, int] = {}
    cells = [position.setdefault(_text(value), len(position)) for value in matrix.flat]
    return list(position), np.reshape(cells, matrix.shape)


def _text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    return "" if value is None else tidy(str(value))
