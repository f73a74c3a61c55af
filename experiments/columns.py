"""Columns as numbers or as categories, encoded for a classifier as Appendix G encodes them.

The whole table decides whether `1.050` has decimals or thousands. A word among measurements is
refused, unless it stands for a missing number.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from teachcert.reference import InputError
from teachcert.reference.formats.names import heads_names, is_unnamed

MAX_CELLS = 250_000_000
"""Rows times encoded features: 2 GB, and five times MNIST."""
MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "null", "none", "-")
"""What stands for a missing number. Among text, only an empty cell is missing."""
FEW_VALUES = 20
"""A column with no more distinct values than this can pass for categories, whatever they are."""
# pandas 2.3 crashes the process on a long exponent, as in the ID 81e3104049863b72.
_PLAIN = r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?|[iI]nf(inity)?|INF)"
_NUMBERLIKE = r"[-+−(']?[$€£]? ?\d[\d.,'’ \xa0\u202f]*[%$€£)]?"
_DATE = r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d{1,2}|[A-Za-z]{3,9}),?[-/. ]\d{2,4}([ T]\d\d?:.*)?"
_SPACING = "[ \u202f'’]"
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}(([{other}]\d{{3}})+|({_SPACING}\d{{3}})+))"
        rf"([{mark}]\d+)?([eE][-+]?\d+)?"
    )
    for mark, other in ((".", ","), (",", "."))
}
_MARKS = {".": "points", ",": "commas"}


@dataclass(frozen=True, eq=False)
class Encoding:
    """A table as a matrix: the numeric columns, then the others one-hot."""

    features: NDArray[np.float64]
    numeric: Sequence[str]
    categorical: Sequence[str]
    notes: Sequence[str]


def encode(table: Any, categorical: Collection[str] = ()) -> Encoding:
    """Columns of text, and those in `categorical`, are one-hot encoded."""
    notes: list[str] = []
    free = [name for name in table if name not in categorical]
    texts = {c: text_of(table[c]) for c in free if not pd.api.types.is_numeric_dtype(table[c])}
    marks = {name: _fitting_marks(text) for name, text in texts.items()}
    # 2,07 settles the decimal mark, and 2,070 does not.
    settled = {fitting[0] for fitting in marks.values() if len(fitting) == 1}
    numbers = {}
    for name in free:
        if name not in texts:
            numbers[name] = table[name].to_numpy(np.float64, na_value=np.nan)
        elif (parsed := _numbers(texts[name], marks[name], settled, notes)) is not None:
            numbers[name] = parsed
    for name, column in numbers.items():
        if (huge := np.abs(column) > np.finfo(np.float32).max).any():  # trees use single precision
            place = place_of(table, int(huge.argmax()))
            raise InputError(f"{place}: {name!r} is infinite or too large; empty the cell")
    groups = {name: categories(table[name]) for name in table if name not in numbers}
    check_size(len(table), len(numbers), {name: len(v) for name, (_, v) in groups.items()})
    if missing := sum(int(np.isnan(column).sum()) for column in numbers.values()):
        notes.append(f"Missing numbers: {missing:,}.")
    for name, (_, values) in groups.items():
        if len(values) > max(FEW_VALUES, 0.9 * len(table)):
            notes.append(f"Nearly every value of {name!r} is different; if an ID, ignore it.")
        if alike := lookalikes(values):
            notes.append(f"In column {name!r}, {alike}, and are two categories.")
    for name, column in numbers.items():
        if len(column) > FEW_VALUES and (np.diff(column) == 1).all():
            notes.append(f"Column {name!r} counts the rows; if it is an index, ignore it.")
    indicators = [at[:, None] == np.arange(len(values)) for at, values in groups.values()]
    features = np.column_stack([*numbers.values(), *indicators]).astype(np.float64, copy=False)
    return Encoding(features, list(numbers), list(groups), notes)


def is_index(column: Any) -> bool:
    """Whether it only names the rows. In a sorted table, it would give the label away."""
    if not heads_names(column.name):
        return False
    text = text_of(column)
    if (_parsed(text) % 1 > 0).any():  # a price index, say
        return False
    return bool(text.is_unique or (is_unnamed(column.name) and text.nunique() > FEW_VALUES))


def categories(column: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's position among the sorted values, where 1, 1.0 and 1e0 are one value."""
    text = text_of(column)
    if text.drop_duplicates().str.fullmatch(_PLAIN).all():
        numbers = pd.to_numeric(text.astype(object), errors="coerce")
        _, first, codes = np.unique(numbers, return_index=True, return_inverse=True)
        return codes, text.iloc[first].tolist()
    codes, values = pd.factorize(text, sort=True)
    return codes, values.tolist()


def lookalikes(values: Iterable[str]) -> str | None:
    """Names two values that are probably one, typed in two ways."""
    spelling: dict[str, str] = {}
    for value in values:
        plain = unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
        if (other := spelling.setdefault(plain, value)) != value:
            return f"{other!r} and {value!r} differ only in case, width or a final dot"
    return None


def check_size(rows: int, numeric: int, sizes: dict[str, int]) -> None:
    """Refuse a matrix that is too large, given the number of categories in each other column."""
    width = numeric + sum(sizes.values())
    if rows * width > MAX_CELLS:
        widest = max(sizes, key=sizes.__getitem__, default=None)
        cause = f"; {widest!r} alone has {sizes[widest]:,} categories" if widest else ""
        raise InputError(
            f"{rows:,} rows of {width:,} features are past the limit of {MAX_CELLS:,} cells{cause}"
        )


def place_of(rows: Any, position: int) -> str:
    return f"{rows.index.name or 'row'} {rows.index[position]}"


def text_of(column: Any) -> Any:
    text = column.astype("string[python]")  # pyarrow's patterns are not Python's
    return text.fillna("").str.strip().str.replace("\xa0", " ").str.normalize("NFC")


def _parsed(text: Any) -> NDArray[np.float64]:
    """Each cell as a number, or NaN."""
    plain = text.astype(object).where(text.str.fullmatch(_PLAIN))
    return np.asarray(pd.to_numeric(plain, errors="coerce"), np.float64)


def _fitting_marks(text: Any) -> list[str]:
    """The decimal marks with which all cells are numbers. The other mark may group thousands."""
    cells = [cell for cell in text.unique() if cell.lower() not in MISSING]
    return [mark for mark, number in _WITH_MARK.items() if all(map(number.fullmatch, cells))]


def _numbers(
    text: Any, marks: list[str], settled: set[str], notes: list[str]
) -> NDArray[np.float64] | None:
    """The column as numbers, or None if it holds categories. `settled` is the table's marks."""
    cells, name = text.drop_duplicates(), text.name
    if len(marks) == 2 and (marked := cells[cells.str.contains("[.,]")]).size:
        doubt = f"{place_of(marked, 0)}: {marked.iloc[0]!r} in column {name!r} may have thousands"
        if len(settled) == 2:
            raise InputError(
                f"{doubt} or decimals, as other columns have both decimal points and decimal "
                "commas: use one of them throughout"
            )
        marks = list(settled)
        if not marks and "." in marked.iloc[0] and cells.str.fullmatch("-?[0-9]{3}").any():
            notes.append(f"At {doubt}, but the point was read as a decimal point.")
    if marks and cells.str.contains(_SPACING).any():
        notes.append(f"Spaces or apostrophes in column {name!r} were read as grouping thousands.")
        text = text.str.replace(_SPACING, "", regex=True)
    for mark in marks:
        grouping = "." if mark == "," else ","
        for sign, role in (grouping, "grouping thousands"), (mark, "decimal points"):
            if (sign, mark) != (".", ".") and cells.str.contains(sign, regex=False).any():
                notes.append(f"The {_MARKS[sign]} in column {name!r} were read as {role}.")
                text = text.str.replace(sign, "." if sign == mark else "")
    values = _parsed(text)
    if (odd := np.isnan(values) & ~text.str.lower().isin(MISSING).to_numpy()).any():
        _doubt_categories(text, int(odd.argmax()), notes)
        return None
    return values


def _doubt_categories(text: Any, position: int, notes: list[str]) -> None:
    """Encoding a column of measurements as categories would quietly give wrong figures."""
    distinct = text.drop_duplicates()
    if distinct.str.fullmatch(_DATE).mean() > 0.5:
        notes.append(f"Column {text.name!r} seems to hold dates, which are categories in no order.")
    elif distinct.str.fullmatch(_NUMBERLIKE).mean() > 0.5:
        cause = (
            f"{place_of(text, position)}: {text.iloc[position]!r} in column {text.name!r} is not "
            "a plain number such as -1234.5"
        )
        if len(distinct) > FEW_VALUES:
            raise InputError(f"{cause}; mend it, or name the column in --categorical or --ignore")
        notes.append(f"At {cause}, so the column was read as categories.")
