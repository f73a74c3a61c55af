"""A_err: Figure 4 and Theorem 3.

Each bucket of error counts has an A_agno of its own. With probability at least 4/5, the examples
sent are at most the sum of A_agno's bound over the buckets that are not empty.

Departure from the figure: ℓ is the least integer with 2^(2^ℓ) > m, so that a hypothesis which is
wrong everywhere has a bucket too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from teachcert.reference.models import Consistent, LearnerModel
from teachcert.reference.protocol import Accept, Again, Chance, Send, Setting
from teachcert.reference.teachers.agno import Agno, agno, phase_reaching


@dataclass(frozen=True)
class Err:
    buckets: tuple[Agno, ...]

    learner_model: ClassVar[LearnerModel] = Consistent()

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Send | Again:
        i = bucket_of(len(wrong))
        reply = self.buckets[i].respond(wrong, chance)
        if isinstance(reply, Accept):
            return reply
        buckets = (*self.buckets[:i], reply.then, *self.buckets[i + 1 :])
        return replace(reply, then=replace(self, buckets=buckets))

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, buckets=tuple(bucket.renamed(new) for bucket in self.buckets))


def err(setting: Setting) -> Err:
    """A_err. It does not look at N."""
    buckets = range(bucket_of(setting.m) + 1)
    return Err(tuple(agno(setting, first_guess(i, setting.m), omega=2**2**i) for i in buckets))


def bucket_of(errors: int) -> int:
    """The least i ≥ 0 with errors < 2^(2^i)."""
    return phase_reaching(errors + 1)


def first_guess(i: int, m: int) -> int:
    """N⁰ of bucket i."""
    return 10 * (bucket_of(m) - i + 1) ** 2
