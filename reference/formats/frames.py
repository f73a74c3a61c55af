"""Results as a table: a DataFrame, a CSV file, or what a notebook shows."""

import csv
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from html import escape
from math import inf
from typing import Any, NamedTuple

from teachcert.reference.arithmetic.numbers import exact_text, short_text
from teachcert.reference.errors import InputError
from teachcert.reference.formats.cells import guard_cell
from teachcert.reference.formats.output import opener, replacing
from teachcert.reference.formats.records import Record, fields_of, plain

MOST_ROWS_SHOWN = 60
LONGEST_REPR = 400

Number = int | Fraction | float
"""The only float is infinity."""


class Figure(NamedTuple):
    """A number that lies from `low` to `high`. It fills a plain column and an exact one."""

    shown: Number | None
    """The end that a report would print, or None if that alone would mislead."""
    low: Number | None
    high: Number | None

    @staticmethod
    def of(value: Number | None) -> "Figure":
        return Figure(value, value, value)

    @property
    def exact(self) -> str | None:
        if self.low is None or self.high is None:
            return None
        return "..".join(map(_exact, dict.fromkeys([self.low, self.high])))


Row = Mapping[str, str | int | Figure | None]


class Tabular(ABC):
    """A result that can leave the terminal. It gives `rows` and `summary`, and gets the rest."""

    @abstractmethod
    def rows(self) -> Sequence[Row]:
        """All with the same keys. A column holds a `Figure` in every row or in none."""

    @abstractmethod
    def summary(self) -> str:
        """One line."""

    def record(self) -> Record:
        """The keys of its JSON, with their values as they are."""
        return fields_of(self)

    def to_dict(self) -> Record:
        """As `--json` prints it."""
        return dict(plain(self))

    def to_frame(self, exact: bool = True) -> Any:
        """A pandas DataFrame. With `exact`, each column of floats has a twin of exact text."""
        try:
            import pandas
        except ImportError as error:
            raise InputError("to_frame needs pandas: pip install pandas") from error
        records = self._records(exact)
        frame = pandas.DataFrame(records)
        for name in frame:  # pandas would make floats of integers with a gap
            if {type(record[name]) for record in records} == {int, type(None)}:
                frame[name] = frame[name].astype("Int64")
        return frame

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """The same table as a file, for which pandas is not needed."""
        write_records(path, self._records(exact=True))

    def _records(self, exact: bool) -> list[dict[str, Any]]:
        rows, records = self.rows(), []
        counts = (
            {name: all(_is_count(row[name]) for row in rows) for name in rows[0]} if rows else {}
        )
        for row in rows:
            figures = {name: cell for name, cell in row.items() if isinstance(cell, Figure)}
            shown = {name: _shown(cell.shown, counts[name]) for name, cell in figures.items()}
            texts = {f"{name}_exact": cell.exact for name, cell in figures.items() if exact}
            records.append({**row, **shown, **texts})
        return records

    def _repr_html_(self) -> str:
        rows = self.rows()
        lines = [_html_row("th", rows[0])] if rows else []
        lines += (_html_row("td", map(_text, row.values())) for row in rows[:MOST_ROWS_SHOWN])
        more = len(rows) - MOST_ROWS_SHOWN
        rest = f"<p>to_frame() has {more:,} more rows.</p>" if more > 0 else ""
        # The class keeps Jupyter from reading a user's dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self.summary())}</p>'
            f"<table>{''.join(lines)}</table>{rest}</div>"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()[:LONGEST_REPR]}>"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        setattr(cls, "__repr__", Tabular.__repr__)  # noqa: B010, or `dataclass` adds its long one


def write_records(path: str | os.PathLike[str], records: Sequence[Mapping[str, Any]]) -> None:
    """Write records with the same keys as CSV, whole or not at all, gzipped if named `.gz`."""
    lines: list[Iterable[Any]] = [*records[:1], *(record.values() for record in records)]
    with replacing(path) as draft, opener(path)(draft, "wt", encoding="utf-8", newline="") as file:
        # The default CRLF line ends are what makes it quote a lone CR.
        csv.writer(file).writerows(
            (guard_cell(cell) if isinstance(cell, str) else cell for cell in line) for line in lines
        )


def _is_count(cell: str | int | Figure | None) -> bool:
    shown = cell.shown if isinstance(cell, Figure) else None
    return shown is None or (-(2**63) < shown < 2**63 and shown % 1 == 0)


def _shown(value: Number | None, count: bool) -> int | float | None:
    if value is None or count:
        return None if value is None else int(value)
    try:
        return float(value)
    except OverflowError:
        return inf if value > 0 else -inf


def _exact(value: Number) -> str:
    return str(value) if isinstance(value, float) else exact_text(value).removesuffix("/1")


def _text(cell: object) -> str:
    if not isinstance(cell, Figure):
        return "" if cell is None else str(cell)
    if cell.low is None or cell.high is None:
        return ""
    ends = (
        str(end) if isinstance(end, float) else short_text(end)
        for end in cell[1:]
        if end is not None
    )
    return " to ".join(dict.fromkeys(ends))


def _html_row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
