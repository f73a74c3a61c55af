"""A class without its repeats, as bit sets: what the dimensions are computed on."""

from collections.abc import Iterable

import numpy as np

from teachcert.exact.cover.bitsets import bits, packed
from teachcert.reference import HypothesisClass


class Distinct:
    """The distinct hypotheses, on the distinct examples that are not constant. Firsts are kept."""

    def __init__(self, cls: HypothesisClass) -> None:
        matrix = cls.matrix()
        rows = _firsts(row.tobytes() for row in matrix)
        varied = np.flatnonzero((matrix != matrix[0]).any(0))
        columns = np.ascontiguousarray(matrix[rows].T[varied])
        firsts = _firsts(column.tobytes() for column in columns)
        # A label that only constant examples have, such as a remark, is in no pattern.
        labels = np.unique(columns)
        self.codes = np.searchsorted(labels, columns[firsts].T).astype(matrix.dtype)
        self.n, self.m = self.codes.shape
        self.labels = max(2, len(labels))
        self.names = [cls.names[row] for row in rows]
        self._examples: list[int] = varied[firsts].tolist()
        # One bit set for each binary digit of the labels.
        digits = range((self.labels - 1).bit_length() if self.m else 0)
        self._planes = [packed(self.codes >> digit & 1) for digit in digits]
        self._cells: dict[tuple[int, int], int] = {}

    def differences(self, h: int, others: list[int]) -> list[int]:
        """For each of `others` but h, the examples on which it differs from h."""
        masks: list[int] = []
        for plane in self._planes:
            own = plane[h]
            digit = [own ^ plane[g] for g in others if g != h]
            masks = [a | b for a, b in zip(masks, digit, strict=True)] if masks else digit
        return masks

    def labelling(self, e: int, label: int) -> int:
        """The hypotheses that give example e this label."""
        if (e, label) not in self._cells:
            self._cells[e, label] = packed(self.codes[None, :, e] == label)[0]
        return self._cells[e, label]

    def consistent(self, h: int, examples: int) -> int:
        """The hypotheses that agree with h on `examples`."""
        agreeing: int = (1 << self.n) - 1
        for e in bits(examples):
            agreeing &= self.labelling(e, int(self.codes[h, e]))
        return agreeing

    def original(self, examples: int) -> tuple[int, ...]:
        """A bit set of examples, as the class numbers them."""
        return tuple(sorted(self._examples[e] for e in bits(examples)))


def _firsts(keys: Iterable[bytes]) -> list[int]:
    first: dict[bytes, int] = {}
    for at, key in enumerate(keys):
        first.setdefault(key, at)
    return list(first.values())
