"""A teacher's `Weights`, kept by the checker and lent for one reply at a time.

A state is split into a skeleton and a table of entries, with a column for each `Weights` in it. A
reply may read and write the entries of the errors offered, and so depends on those alone. If it
touches anything else, the teacher is explored whole.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from operator import index
from typing import Any, NamedTuple, NoReturn, SupportsIndex

from teachcert.exact.evidence.plain import ATOMS, attributes, is_frozen_dataclass, slots_of
from teachcert.exact.evidence.subject import Subject, Way
from teachcert.reference.weights import Weights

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
        """Those that are lent now."""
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
            if type(weights) is _Lent:
                if weights._column != column or weights._lender is not self:
                    self.refuse()
                kept.append(column)
            initial = self._number(weights._initial)
            for e, value in weights._listed.items():
                number = self._number(value)
                writes.append((e, column, 0 if number == initial else number))
        return key, Change(tuple(kept), tuple(sorted(writes)))

    def skeleton(self, teacher: Any) -> Any:
        """The state that was last split, with every column on loan."""
        if not self._columns:
            return teacher
        lent = [_Lent(self, i, weights._initial, {}) for i, weights in enumerate(self._columns)]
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


class _Lent(Weights):
    """What was written in this reply, over a column of the table."""

    __slots__ = ("_column", "_lender")

    def __init__(self, lender: Lender, column: int, initial: Any, listed: dict[int, Any]) -> None:
        self._lender, self._column, self._initial, self._listed = lender, column, initial, listed

    def __getitem__(self, example: SupportsIndex) -> Any:
        e, lender = index(example), self._lender
        if e in self._listed:
            return self._listed[e]
        if e not in lender.entries:
            lender.refuse()
        number = lender.entries[e][self._column]
        return lender.values[number] if number else self._initial

    def of(self, examples: Iterable[SupportsIndex]) -> dict[int, Any]:
        get = self.__getitem__
        return {e: get(e) for e in map(index, examples)}

    def updated(self, entries: Mapping[Any, Any]) -> Weights:
        listed = self._listed | dict(zip(map(index, entries), entries.values(), strict=True))
        return _Lent(self._lender, self._column, self._initial, listed)

    def _whole(self, *_: object) -> NoReturn:
        self._lender.refuse()

    renamed = _value = __reduce_ex__ = _whole  # type: ignore[assignment]


def _with_columns(value: Any, columns: list[_Lent]) -> Any:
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
