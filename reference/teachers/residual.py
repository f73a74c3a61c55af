"""A non-realizable teacher that gives no weight to examples already sent. It is not in the paper.

It hands A_base the errors that are still unsent, and starts the weights afresh whenever κ, the
answer's errors on what was sent, has grown. With H_k = 1 + 1/2 + … + 1/k, every run sends at most
r·CS·L(m)·(1 + H_k) examples, and it fails with probability at most (k+1)·n·e^(−r/2), which is at
most 1/(2m) when N ≥ n. Told k, it sends at most r·TS_k·L(m)·H_(k+1). The proof is with its claims.

While κ stands still, a hypothesis that can still be offered keeps the same unsent errors. So each
value of κ is one run of A_base on a fixed class, which is what erratum E6 shows Figure 5 to lack.
Without fresh weights, the errors that are left could still weigh 1, and nothing would be drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.models import LearnerModel, WorstCase
from teachcert.reference.protocol import Accept, Chance, Fail, Send, Setting
from teachcert.reference.teachers.base import Base, initial_weights
from teachcert.reference.teachers.parameters import whole
from teachcert.reference.weights import Marks


@dataclass(frozen=True)
class Residual:
    inner: Base
    told_k: int | None = None
    sent: Marks = Marks()
    kappa: int = 0

    learner_model: ClassVar[LearnerModel] = WorstCase()

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        unsent = wrong - self.sent.among(wrong)
        kappa = len(wrong) - len(unsent)
        if not unsent or (self.told_k is not None and len(wrong) <= self.told_k):
            return Accept({"doublings": 0, "weight": 0})
        inner = self.inner
        if kappa != self.kappa:
            inner = replace(inner, W=initial_weights(inner.omega))
        reply = inner.respond(unsent, chance)
        if not isinstance(reply, Send):
            return reply
        W = reply.then.W.updated(dict.fromkeys(reply.examples, 0))  # they are never weighed again
        inner = replace(inner, W=W)
        then = replace(self, inner=inner, sent=self.sent.plus(reply.examples), kappa=kappa)
        return Send(reply.examples, then, reply.figures)

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, inner=self.inner.renamed(new), sent=self.sent.renamed(new))


def residual(setting: Setting, r: int | None = None, k: int | None = None) -> Residual:
    """With `r` draws a round, by default clg((N·m)⁴). Give `k` for the form that is told it."""
    if r is None:
        r = max(1, clg((max(setting.N, 2) * setting.m) ** 4))
    omega = max(setting.m, 1)
    inner = Base(omega, whole("r", r), initial_weights(omega))
    return Residual(inner, k if k is None else whole("k", k, 0))
