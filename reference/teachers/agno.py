"""A_agno: Figure 3, Theorems 2 and 9.

Phase i runs A_base(2^(2^i), ω). Let i₀ be the first phase and j the first with 2^(2^j) ≥ n̄, where
n̄ = max(n, N⁰). If no hypothesis has more than ω errors, then with probability at least 1 − 1/n̄ it
stops by phase j, having sent at most 4·(2^(j+1) − 2^i₀)·TS·L(ω) examples.

Departure from the figure: a hypothesis with 2ω errors or more would fail in every phase, so it is
refused.
"""

from dataclasses import dataclass

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.errors import InputError
from teachcert.reference.protocol import Accept, Again, Chance, Send, Setting
from teachcert.reference.teachers.base import Base, initial_weights
from teachcert.reference.teachers.parameters import whole
from teachcert.reference.teachers.phases import Phases


@dataclass(frozen=True)
class Agno(Phases):
    def respond(self, wrong: frozenset[int], chance: Chance) -> Accept | Send | Again:
        if len(wrong) >= 2 * self.inner.omega:
            raise InputError(
                f"a hypothesis with {len(wrong)} errors would fail in every phase of A_agno with "
                f"omega = {self.inner.omega}: omega must be more than half of its errors"
            )
        return super().respond(wrong, chance)

    def next_teacher(self) -> Base:
        return _teacher_of(self.phase + 1, self.inner.omega)


def agno(setting: Setting, N0: int = 4, omega: int | None = None) -> Agno:
    """A_agno(N⁰, ω), with ω = m unless given. It does not look at N."""
    i = phase_reaching(whole("N0", N0))
    return Agno(i, _teacher_of(i, whole("omega", setting.m if omega is None else omega)))


def phase_reaching(N: int) -> int:
    """The least i ≥ 0 with 2^(2^i) ≥ N."""
    return clg(clg(N))


def _teacher_of(phase: int, omega: int) -> Base:
    r = 4 * 2**phase  # 4·lg N for N = 2^(2^phase)
    return Base(omega, r, initial_weights(omega))
