"""Tables that come from Python: arrays, lists, DataFrames, and the predictions of models."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachcert.reference.errors import InputError
from teachcert.reference.formats import limits
from teachcert.reference.formats.labels import Codes, encode, used
from teachcert.reference.formats.names import check_names, heads_names, numbered, quoted, tidy

Parts = tuple[Sequence[str], Sequence[str], Sequence[str], Codes, Sequence[str]]
Named = list[tuple[str, Any]]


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


def named(pool: Any) -> Named:
    """The members of a dict or the columns of a DataFrame, or else h1, h2, … in order."""
    if hasattr(pool, "items"):
        return [(str(name), member) for name, member in pool.items()]
    if not isinstance(pool, Iterable):
        raise InputError("give a list or a dict, with an entry for each model")
    return [(f"h{at}", member) for at, member in enumerate(pool, 1)]


def predicted(models: Named, X: Any) -> Named:
    for name, model in models:
        if not hasattr(model, "predict"):
            raise InputError(f"the model {quoted(name)} has no `predict`")
    return [(name, model.predict(X)) for name, model in models]


def pool_parts(predictions: Named, y: Any, target: str) -> Parts:
    """The parts of a `Table` whose first row, `target`, is `y`."""
    names = [target, *(name for name, _ in predictions)]
    rows = [np.asarray(y), *(np.asarray(row) for _, row in predictions)]
    if rows[0].ndim != 1 or not predictions:
        raise InputError("give at least one model, and one true label for each example")
    if target in names[1:]:
        raise InputError(f"the name {quoted(target)} is kept for the true labels")
    for name, row in zip(names, rows, strict=True):
        if row.shape != rows[0].shape:
            raise InputError(
                f"the predictions of {quoted(name)} have shape {row.shape}, but there are "
                f"{len(rows[0]):,} true labels: give each model's labels as one row"
            )
    alike = len({row.dtype for row in rows}) == 1
    parts = table_parts(np.array(rows) if alike else rows, names, range(len(rows[0])))
    *_, labels, codes, notes = parts
    true = set(used(codes[0]))
    for name, row in zip(names, codes, strict=True):
        own = set(used(row))
        if other := own - true:
            doubt = f"{quoted(name)} predicts {quoted(labels[min(other)])}, which is no true label"
            if other == own:
                raise InputError(f"{doubt}; does it give probabilities, or number the classes?")
            if not notes:
                notes = [f"The model {doubt}."]
    return *parts[:4], notes
