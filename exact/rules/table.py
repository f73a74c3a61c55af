"""The entries of a teacher's `Weights` as one integer, with a row of bits for each example."""

from collections.abc import Iterable, Sequence

from teachcert.exact.rules.lending import MAX_COLUMNS, Change
from teachcert.usercode.evidence.subject import Subject, Way

ENTRY_BITS = 12
ROW_BITS = MAX_COLUMNS * ENTRY_BITS
ENTRY, ROW = (1 << ENTRY_BITS) - 1, (1 << ROW_BITS) - 1

Edit = tuple[int, list[tuple[int, int, int]]]
"""The bits that stay and, for each example written, which bits of its row are set to what."""


class Codes:
    """Values are numbered anew in each game, as they are first written. 0 is the initial one."""

    def __init__(self, subject: Subject, m: int, lends: bool) -> None:
        self._subject, self._m = subject, m
        self._values, self._codes = [0], {0: 0}
        self._rows: dict[int, tuple[int, ...]] = {}
        self._ones = rows_of(range(m)) // ROW if lends else 0

    def entries(self, row: int) -> tuple[int, ...]:
        """The oracle's numbers of the values in a row."""
        if row not in self._rows:
            codes = (row >> shift & ENTRY for shift in range(0, ROW_BITS, ENTRY_BITS))
            self._rows[row] = tuple(map(self._values.__getitem__, codes))
        return self._rows[row]

    def edit(self, change: Change) -> Edit:
        if not change.kept and not change.writes:
            return 0, []
        written: dict[int, tuple[int, int]] = {}
        for e, column, value in change.writes:
            if value not in self._codes:
                self._values.append(value)
                self._codes[value] = len(self._values) - 1
            if not 0 <= e < self._m or self._codes[value] > ENTRY:
                self._subject.fall_back(Way.VALUE)
            (bits, to), shift = written.get(e, (0, 0)), column * ENTRY_BITS
            written[e] = bits | ENTRY << shift, to | self._codes[value] << shift
        kept = sum(ENTRY << column * ENTRY_BITS for column in change.kept)
        return kept * self._ones, [(e, *w) for e, w in written.items()]


def applied(edit: Edit, names: Sequence[int]) -> tuple[int, int]:
    """The bits of a table to keep and those to set, if the edit's example e is names[e]."""
    keep, written = edit
    put = 0
    for e, bits, to in written:
        start = names[e] * ROW_BITS
        keep, put = keep & ~(bits << start), put | to << start
    return keep, put


def rows_of(examples: Iterable[int]) -> int:
    return sum([ROW << e * ROW_BITS for e in examples])


def starts_of(examples: Iterable[int]) -> list[int]:
    return [e * ROW_BITS for e in examples]
