"""The reference teachers by name, each with its claims."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from teachcert.checks.claims.claim import Claim
from teachcert.checks.paper.agnostic import AGNO, ERR
from teachcert.checks.paper.batches import RAND
from teachcert.checks.paper.nonrealizable import NONREALIZABLE, NONREALIZABLE_AGNO
from teachcert.checks.paper.residual import RESIDUAL
from teachcert.checks.paper.smooth import CLOSE, CLOSE_AGNO
from teachcert.checks.paper.weights import BASE, THRESHOLD
from teachcert.reference import InputError, Setting
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.teachers.agno import agno
from teachcert.reference.teachers.base import base
from teachcert.reference.teachers.close import close, close_agno
from teachcert.reference.teachers.err import err
from teachcert.reference.teachers.nonrealizable import nonrealizable, nonrealizable_agno
from teachcert.reference.teachers.rand import rand
from teachcert.reference.teachers.residual import residual
from teachcert.reference.teachers.threshold import threshold


@dataclass(frozen=True)
class Entry:
    maker: TeacherMaker
    claims: Sequence[Claim]
    least_N: int = 1
    """N defaults to the larger of this and n."""
    possible_runs: Callable[[Any, int], Hashable] = lambda teacher, m: teacher
    """Equal for two starts on m examples that have the same runs, with other probabilities."""


def _with_at_most_m_draws(teacher: Any, m: int) -> Any:
    """From m draws on, more draws make no new set possible."""
    return replace(teacher, r=min(teacher.r, m))


def _with_any_q(teacher: Any, m: int) -> Hashable:
    """Every q between 0 and 1 allows every set."""
    return (teacher.omega, teacher.W) if 0 < teacher.q < 1 else teacher


TEACHERS = {
    "base": Entry(base, BASE, possible_runs=_with_at_most_m_draws),
    "agno": Entry(agno, AGNO),
    "err": Entry(err, ERR),
    "nonrealizable": Entry(nonrealizable, NONREALIZABLE, least_N=4),
    "nonrealizable-agno": Entry(nonrealizable_agno, NONREALIZABLE_AGNO),
    "close": Entry(close, CLOSE),
    "close-agno": Entry(close_agno, CLOSE_AGNO),
    "rand": Entry(rand, RAND),
    "threshold": Entry(threshold, THRESHOLD, least_N=2, possible_runs=_with_any_q),
    "residual": Entry(residual, RESIDUAL),
}


def entry_named(name: str) -> Entry:
    if name.lower() not in TEACHERS:
        raise InputError(
            f"there is no teacher named {name!r}: choose from {', '.join(TEACHERS)}, "
            "or give your own teacher as FILE.py:NAME"
        )
    return TEACHERS[name.lower()]


def entry_made_by(maker: object) -> Entry | None:
    return next((entry for entry in TEACHERS.values() if entry.maker is maker), None)


def entry_of(teacher: object) -> Entry | None:
    """The reference teacher that this is a state of."""
    return _by_kind().get(type(teacher))


@cache
def _by_kind() -> dict[type, Entry]:
    return {type(entry.maker(Setting(2, 2))): entry for entry in TEACHERS.values()}


def constants_of(teacher: Any) -> dict[str, Any]:
    """The constants that a reference teacher has derived from its parameters, for reports."""
    fields = vars(getattr(teacher, "inner", teacher))
    names = {"omega": "ω", "r": "r", "q": "q", "alpha": "α", "rate": "λ", "told_k": "told k"}
    return {shown: fields[name] for name, shown in names.items() if fields.get(name) is not None}
