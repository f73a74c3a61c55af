"""The non-realizable teacher and its wrapper: Figure 5 and Theorem 4.

It accepts only a hypothesis with the fewest errors, k, within (k+1)·n + 1 rounds. Its weights sum
to at most F = 1 + CS·L(m), and with probability at least 1 − e^(−λF/3) it sends at most 2λF
examples. Told k, it has the same bounds with TS_k for CS. It cannot fail when λ ≥ m.

Departures from the paper: the fractional covering step, which the paper leaves to a citation, is
`cover`. The paper's bound in TS_k needs k to be told, and its bound on failure is false for large k
(errata E5 and E6).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Self

from gmpy2 import mpq

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.models import LearnerModel, WorstCase
from teachcert.reference.protocol import Accept, Chance, Fail, Rational, Send, Setting
from teachcert.reference.teachers.agno import phase_reaching
from teachcert.reference.teachers.parameters import positive, whole
from teachcert.reference.teachers.phases import Phases
from teachcert.reference.weights import Marks, Weights


@dataclass(frozen=True)
class NonRealizable:
    m: int
    rate: Fraction
    told_k: int | None = None
    sent: Marks = Marks()
    W: Weights = Weights(mpq(0))

    learner_model: ClassVar[LearnerModel] = WorstCase()

    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Fail | Send:
        # The fewest errors on what was sent never falls, so the figure's maximum is this one.
        unsent = wrong - self.sent.among(wrong)
        kappa = len(wrong) - len(unsent)
        if not unsent or (self.told_k is not None and len(wrong) <= self.told_k):
            return Accept({"weight": 0})
        before = self.W.of(wrong)
        W = cover(before, kappa + 1, self.m)
        D = {e: W[e] - before[e] for e in wrong}
        figures = {"weight": sum(D.values())}

        rate = mpq(self.rate)
        new = frozenset(e for e in unsent if chance.coin(min(1, rate * D[e])))
        if not new:
            return Fail(figures)
        return Send(new, replace(self, sent=self.sent.plus(new), W=self.W.updated(W)), figures)

    def renamed(self, new: Sequence[int]) -> Self:
        return replace(self, sent=self.sent.renamed(new), W=self.W.renamed(new))


def cover(W: dict[int, Rational], demand: int, m: int) -> dict[int, Rational]:
    """Raise each w to min(1, max(1/m, 2w)) until they sum to `demand`."""
    least, one = mpq(1, m), mpq(1)
    while sum(W.values()) < demand:
        W = {e: min(one, 2 * w) if w else least for e, w in W.items()}
    return W


@dataclass(frozen=True)
class NonRealizableAgno(Phases):
    def next_teacher(self) -> NonRealizable:
        inner: NonRealizable = self.inner
        return replace(inner, rate=2 * inner.rate, W=Weights(mpq(0)))


def nonrealizable(
    setting: Setting, rate: Fraction | int | None = None, k: int | None = None
) -> NonRealizable:
    """Figure 5 with λ = `rate`, by default clg((N·m)¹⁰). Give `k` for the form that is told it."""
    if rate is None:
        rate = paper_rate(setting)
    return NonRealizable(setting.m, positive("rate", rate), k if k is None else whole("k", k, 0))


def nonrealizable_agno(
    setting: Setting, rate: Fraction | int | None = None, k: int | None = None
) -> NonRealizableAgno:
    """Theorem 4's teacher: λ starts at `rate`, or 10·2^clg(clg(4m)), and doubles on FAIL."""
    i = phase_reaching(4 * setting.m)
    return NonRealizableAgno(i, nonrealizable(setting, 10 << i if rate is None else rate, k))


def paper_rate(setting: Setting) -> int:
    """The figure's λ = 10·lg(N·m), rounded up."""
    return max(1, clg((setting.N * setting.m) ** 10))
