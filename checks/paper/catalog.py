"""The reference teachers by name, each with its claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from teachcert.checks.claims.claim import Claim
from teachcert.checks.paper.agnostic import AGNO, ERR
from teachcert.checks.paper.batches import RAND
from teachcert.checks.paper.nonrealizable import NONREALIZABLE, NONREALIZABLE_AGNO
from teachcert.checks.paper.residual import RESIDUAL
from teachcert.checks.paper.smooth import CLOSE, CLOSE_AGNO
from teachcert.checks.paper.weights import BASE, THRESHOLD
from teachcert.reference import InputError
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


TEACHERS = {
    "base": Entry(base, BASE),
    "agno": Entry(agno, AGNO),
    "err": Entry(err, ERR),
    "nonrealizable": Entry(nonrealizable, NONREALIZABLE, least_N=4),
    "nonrealizable-agno": Entry(nonrealizable_agno, NONREALIZABLE_AGNO),
    "close": Entry(close, CLOSE),
    "close-agno": Entry(close_agno, CLOSE_AGNO),
    "rand": Entry(rand, RAND),
    "threshold": Entry(threshold, THRESHOLD, least_N=2),
    "residual": Entry(residual, RESIDUAL),
}


def entry_named(name: str) -> Entry:
    if name.lower() not in TEACHERS:
        raise InputError(
            f"there is no teacher named {name!r}: choose from {', '.join(TEACHERS)}, "
            "or give your own teacher as FILE.py:NAME"
        )
    return TEACHERS[name.lower()]


def constants_of(teacher: Any) -> dict[str, Any]:
    """The constants that a reference teacher has derived from its parameters, for reports."""
    fields = vars(getattr(teacher, "inner", teacher))
    names = {"omega": "ω", "r": "r", "q": "q", "alpha": "α", "rate": "λ", "told_k": "told k"}
    return {shown: fields[name] for name, shown in names.items() if fields.get(name) is not None}
