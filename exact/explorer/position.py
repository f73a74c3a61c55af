"""Where a run stands: all that its future depends on."""

from typing import NamedTuple

from teachcert.exact.explorer.oracle import State


class Position(NamedTuple):
    state: State
    sent: int
    """A bit set."""
    last: int | None = None
    """The learner's last answer, kept only if its model depends on it."""
    pending: tuple[int, ...] | None = None
    """After an `Again`, the answer that the teacher takes up again."""
