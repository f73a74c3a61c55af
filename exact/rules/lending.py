"""A teacher's `Weights`, kept by the checker and lent for one reply at a time.

A state is split into a skeleton and a table of entries, with a column for each `Weights` in it. A
reply may read and write the entries of the errors offered, and so depends on those alone. If it
touches anything else, the teacher is explored whole.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from teachcert.reference.weights import Weights
from teachcert.usercode.evidence.plain import ATOMS, attributes, is_frozen_dataclass, slots_of
from teachcert.usercode.evidence.subject import Subject, Way

MAX_COLUMNS = 4

Entries = Mapping[int, Sequence[int]]
"""For each example, the number of its value in each column. 0 stands for the initial one."""


class Change(NamedTuple):
    """What a reply does to the table."""

    kept: tuple[int, ...]
    """The columns that stay. The others start afresh."""
    writes: tuple[tuple[int, int, int], ...]
    """An example, a column, and the number of its new value."""


class Lender:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._reader = subject, subject.reader()
        self._reader.on_weights = self._column
        self._columns: list[Weights] = []
        self._numbers: dict[Hashable, int] = {}
        self.values: list[Any] = [None]
        self.entries: Entries = {}
        """Those that are lent now, which is only while the teacher replies."""
        self.refused = False

    def split(self, teacher: Any) -> tuple[Hashable, Change]:
        """The key of a state's skeleton, and how its table differs from the one that was lent."""
        if self.refused:  # the teacher caught that and went on
            self.refuse()
        self._columns = []
        key = self._subject.key(teacher, self._reader)
        if len(self._columns) > MAX_COLUMNS:
            self.refuse()
        kept, writes = [], []
        for column, weights in enumerate(self._columns):
            listed: Any = weights._listed
            if type(listed) is _Loan:
                if listed.column != column or listed.lender is not self:
                    self.refuse()
                kept.append(column)
                listed = listed.written
            initial = self._number(weights._initial)
            for e, value in listed.items():
                number = self._number(value)
                writes.append((e, column, 0 if number == initial else number))
        return key, Change(tuple(kept), tuple(sorted(writes)))

    def skeleton(self, teacher: Any) -> Any:
        """The state that was last split, with every column on loan."""
        if not self._columns:
            return teacher
        lent = [Weights(weights._initial) for weights in self._columns]
        for column, weights in enumerate(lent):
            weights._listed = _Loan(self, column, {})  # type: ignore[assignment]
        key = self.split(teacher)[0]
        rebuilt = _with_columns(teacher, lent[::-1])
        if self.split(rebuilt) != (key, Change(tuple(range(len(lent))), ())):
            self.refuse()
        return rebuilt

    def refuse(self) -> NoReturn:
        self.refused = True
        self._subject.fall_back(Way.VALUE)

    def _column(self, weights: Weights) -> Hashable:
        self._columns.append(weights)
        return Weights, self._number(weights._initial)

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
        if example not in lender.entries:
            lender.refuse()
        number = lender.entries[example][self.column]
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
