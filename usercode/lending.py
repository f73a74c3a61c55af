"""A teacher's `Weights`, kept by the checker and lent for one reply at a time.

A state is split into a skeleton and a table of entries, with a column for each `Weights` in it. A
reply may read and write the entries of the errors offered, and so depends on those alone. If it
touches anything else, the teacher is explored whole.
"""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import chain, groupby, repeat
from typing import Any, NamedTuple, NoReturn

from gmpy2 import mpq

from teachcert.reference.weights import Weights
from teachcert.usercode.evidence.plain import ATOMS, attributes, is_frozen_dataclass, slots_of
from teachcert.usercode.evidence.subject import Subject, Way

Row = tuple[int, ...]
"""An example's entries: the number of its value in each column. 0 stands for the initial value,
and is left off the end."""

_TOLD_BY_EQUALITY = {int}, {bool}, {mpq}, {Fraction}


class Change(NamedTuple):
    """What a reply does to the table."""

    kept: tuple[int, ...] = ()
    """The columns that stay. The others start afresh."""
    writes: tuple[dict[int, int], ...] = ()
    """For each column, the number of each example's new value."""

    def applied(self, row: Row, example: int = -1) -> Row:
        """The row of that example afterwards, or of one that is not written."""
        after = [
            written.get(example, row[column] if column < len(row) and column in self.kept else 0)
            for column, written in enumerate(self.writes)
        ]
        while after and not after[-1]:
            after.pop()
        return tuple(after)


class Lender:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._reader = subject, subject.reader()
        self._reader.on_weights = self._column
        self._columns: list[Weights] = []
        self._numbers: dict[Hashable, int] = {}
        self.values: list[Any] = [None]
        self.entries: Mapping[int, Row] = {}
        """Those that are lent now, which is only while the teacher replies."""
        self.refused = False

    def split(self, teacher: Any) -> tuple[Hashable, Change]:
        """The key of a state's skeleton, and how its table differs from the one that was lent."""
        if self.refused:  # the teacher caught that and went on
            self.refuse()
        self._columns = []
        key = self._subject.key(teacher, self._reader)
        kept, writes = [], []
        for column, weights in enumerate(self._columns):
            listed: Any = weights._listed
            if type(listed) is _Loan:
                if listed.column != column or listed.lender is not self:
                    self.refuse()
                kept.append(column)
                listed = listed.written
            writes.append(self._numbered(listed, weights._initial) if listed else {})
        return key, Change(tuple(kept), tuple(writes))

    def skeleton(self, teacher: Any) -> Any:
        """The state that was last split, with every column on loan."""
        if not self._columns:
            return teacher
        lent = [Weights(weights._initial) for weights in self._columns]
        for column, weights in enumerate(lent):
            weights._listed = _Loan(self, column, {})  # type: ignore[assignment]
        key = self.split(teacher)[0]
        rebuilt = _with_columns(teacher, lent[::-1])
        if self.split(rebuilt) != (key, Change(tuple(range(len(lent))), ({},) * len(lent))):
            self.refuse()
        return rebuilt

    def refuse(self) -> NoReturn:
        self.refused = True
        self._subject.fall_back(Way.VALUE)

    def _column(self, weights: Weights) -> Hashable:
        self._columns.append(weights)
        return Weights, self._number(weights._initial)

    def _numbered(self, entries: dict[int, Any], initial: Any) -> dict[int, int]:
        zero, values = self._number(initial), entries.values()
        runs: Any = zip(values, repeat(1))
        if set(map(type, values)) in _TOLD_BY_EQUALITY:  # a wide class has long runs of one value
            runs = [(value, len(list(run))) for value, run in groupby(values)]
        numbers = [repeat(0 if (n := self._number(v)) == zero else n, times) for v, times in runs]
        return dict(zip(entries, chain.from_iterable(numbers), strict=True))

    def _number(self, value: Any) -> int:
        if type(value) not in ATOMS or value != value:
            self.refuse()
        if (number := self._numbers.get(key := ATOMS[type(value)](value))) is None:
            self.values.append(value)
            number = self._numbers[key] = len(self.values) - 1
        return number


class _Loan:
    """In place of a `Weights`'s dict: what this reply wrote, over a column of the table."""

    __slots__ = ("column", "lender", "written")

    def __init__(self, lender: Lender, column: int, written: dict[int, Any]) -> None:
        self.lender, self.column, self.written = lender, column, written

    def get(self, example: int, initial: Any) -> Any:
        if example in self.written:
            return self.written[example]
        lender = self.lender
        if (row := lender.entries.get(example)) is None:
            lender.refuse()
        number = self.column < len(row) and row[self.column]
        return lender.values[number] if number else initial

    def __or__(self, entries: dict[int, Any]) -> "_Loan":
        return _Loan(self.lender, self.column, self.written | entries)

    def items(self, *_: object) -> NoReturn:
        self.lender.refuse()

    __reduce_ex__ = __iter__ = __len__ = __getattr__ = items


def _with_columns(value: Any, columns: list[Weights]) -> Any:
    """In the order in which `Reader` meets them. The caller checks what comes of it."""
    kind = type(value)
    if isinstance(value, Weights):
        return columns.pop() if columns else value
    if isinstance(value, tuple):
        return tuple.__new__(kind, [_with_columns(item, columns) for item in value])
    if is_frozen_dataclass(kind):
        fields, value = attributes(value, slots_of(kind)), object.__new__(kind)
        for name, field in list(fields.items()):
            object.__setattr__(value, name, _with_columns(field, columns))
    return value
