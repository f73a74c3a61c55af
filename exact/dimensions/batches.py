"""The dimensions of many small binary classes at once, from the hypotheses in each subcube.

A subcube gives each example the label 0, the label 1, or none, so it is a labelled set of examples
and there are 3^m. Each array has a column for each class.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from teachcert.exact.cover.bitsets import positions, unpacked
from teachcert.reference import HypothesisClass

Batch = NDArray[np.bool_]
"""Row h says which classes have hypothesis h, the bit set of the examples that it labels 1."""
Values = NDArray[np.uint8]

_NONE = np.uint8(128)
"""More than any number of examples."""


def batch_of(codes: Sequence[int] | NDArray[np.uint32], m: int) -> Batch:
    """Bit h of a code says whether the class has hypothesis h."""
    if isinstance(codes, np.ndarray):
        return (codes >> np.arange(1 << m, dtype=np.uint32)[:, None] & 1).astype(bool)
    return np.ascontiguousarray(unpacked(codes, 1 << m).T, bool)


def class_of(code: int, m: int) -> HypothesisClass:
    """The class of a code. Each hypothesis is named by its labels."""
    rows = sorted(unpacked(positions(code), m).tolist())
    return HypothesisClass.from_array(rows, ("b" + "".join(map(str, row)) for row in rows))


def examples_of(batch: Batch) -> int:
    return len(batch).bit_length() - 1


def td(batch: Batch) -> Values:
    sizes: Values = (_teaching_sizes(batch) * batch).max(0)
    return sizes


def ts_min(batch: Batch) -> Values:
    sizes: Values = (_teaching_sizes(batch) | ~batch * _NONE).min(0)
    return sizes


def rtd(batch: Batch) -> Values:
    """A stage takes all that are as easy as an earlier one, since TS only falls as others go."""
    found, active = np.zeros(batch.shape[1], np.uint8), np.arange(batch.shape[1])
    while len(active):
        sizes = _teaching_sizes(batch)
        found[active] = np.maximum(found[active], (sizes | ~batch * _NONE).min(0))
        batch = batch & (sizes > found[active])
        active, batch = active[left := batch.any(0)], batch.compress(left, axis=1)
    return found


def vcd(batch: Batch) -> Values:
    """A set is shattered if every subcube that labels just that set holds a hypothesis."""
    m, held = examples_of(batch), _counts(batch) > 0
    for e in range(m):
        cubes = held.reshape(2**e, 3, -1)
        held = np.stack([cubes[:, 2], cubes[:, 0] & cubes[:, 1]], axis=1)
    set_sizes = np.bitwise_count(np.arange(1 << m))[:, None]
    sizes: Values = (held.reshape(batch.shape) * set_sizes).max(0)
    return sizes


QUICK: dict[str, Callable[[Batch], Values]] = {"TD": td, "TS_min": ts_min, "RTD": rtd, "VCD": vcd}


def _counts(batch: Batch) -> Values:
    """The hypotheses in each subcube, where 2 stands for more too."""
    counts = batch.view(np.uint8)
    for e in reversed(range(examples_of(batch))):
        cubes = counts.reshape(2**e, 2, -1)
        counts = np.empty((2**e, 3, cubes.shape[2]), np.uint8)
        counts[:, :2] = cubes
        np.minimum(cubes[:, 0] + cubes[:, 1], np.uint8(2), out=counts[:, 2])
    return counts.reshape(-1, batch.shape[1])


def _teaching_sizes(batch: Batch) -> Values:
    """For each hypothesis of a class, the fewest labels of a subcube that holds it and no other."""
    m = examples_of(batch)
    sizes = (_counts(batch) > 1) * _NONE | _labelled(m)
    for e in range(m):
        cubes = sizes.reshape(2**e, 3, -1)
        sizes = np.minimum(cubes[:, :2], cubes[:, 2:])
    return sizes.reshape(batch.shape)


@cache
def _labelled(m: int) -> Values:
    """How many examples each subcube labels."""
    counts: Values = (np.indices((3,) * m, np.uint8) < 2).sum(0, dtype=np.uint8).reshape(-1, 1)
    return counts
