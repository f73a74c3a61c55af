"""Python integers as bit sets, to and from lists and arrays."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def bits(mask: int) -> Iterator[int]:
    """The members of a bit set, highest first. Quick when few of them are wanted."""
    while mask:
        top = mask.bit_length() - 1
        yield top
        mask ^= 1 << top


def positions(mask: int) -> list[int]:
    """The members of a bit set in increasing order, in time linear in its width."""
    if mask.bit_count() < 24:
        return [*bits(mask)][::-1]
    found: list[int] = unpacked([mask], mask.bit_length())[0].view(bool).nonzero()[0].tolist()
    return found


def packed(flags: NDArray[Any]) -> list[int]:
    """The rows of a Boolean matrix as bit sets."""
    return as_integers(np.packbits(np.ascontiguousarray(flags), axis=1, bitorder="little"))


def as_integers(octets: NDArray[np.uint8]) -> list[int]:
    data, width = octets.tobytes(), octets.shape[1]
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


def unpacked(masks: Iterable[int], m: int) -> NDArray[np.uint8]:
    """Bit sets as the rows of a matrix of zeros and ones."""
    width = m // 8 + 1
    octets = np.frombuffer(b"".join([mask.to_bytes(width, "little") for mask in masks]), np.uint8)
    return np.unpackbits(octets.reshape(-1, width), axis=1, count=m, bitorder="little")
