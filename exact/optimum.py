"""An optimum as a value, for those who hold one and need no solver."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Optimum:
    """The best set found, and a bound below which there is none."""

    examples: tuple[int, ...]
    lower_bound: int
    certified: bool
    """Whether a proof of optimality was built, and the verifier accepted it."""
    engine: str = ""
    """Where the lower bound came from. Unless `certified`, it rests on that engine's word."""
    proofs: Any = field(default=None, repr=False, compare=False)
    """What the verifier accepted, for `teachcert.exact.certificate` to write."""

    def record(self) -> dict[str, int]:
        return {"size": self.size, "lower_bound": self.lower_bound, "certified": self.certified}

    @property
    def size(self) -> int:
        return len(self.examples)

    @property
    def optimal(self) -> bool:
        return self.lower_bound == len(self.examples)
