"""A claim that a user has written in Python. Nothing is assumed of what its functions do."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import UndefinedClaim
from teachcert.reference import InputError, Task
from teachcert.reference.errors import Blame, none_swallowed
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import Subject, until_settled

Call = Callable[[Callable[[Context], Any], Context], Any]

_TEXTS = dict.fromkeys(("target", "examples", "names", "parameters", "optima", "ts_name"), "")
"""The attributes of a context or its task that hold text, which the hash seed may order."""


class _Copies:
    """A context for one call. What the claim changes in it, nothing else sees."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return Context

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._context, name)
        if type(value) is Task:
            value = replace(value, examples=copy(value.examples), names=copy(value.names))
        vars(self)[name] = dict(value) if type(value) is dict else value
        return vars(self)[name]


def guarded(claim: Claim, *, watched: bool = True) -> Claim:
    """The same claim, whose faults are bad input. A `watched` one is unknown if it has a memory."""
    if not isinstance(claim, Claim):
        raise InputError(f"a claim is text or a Claim, not {claim!r}")
    if not isinstance(claim.preconditions, Iterable):
        raise InputError(f"the claim {claim.name} needs a list of preconditions")
    preconditions = list(claim.preconditions)
    code = claim.bounds, *preconditions
    subject = Subject(Source("claim", code), lambda maker: maker, _TEXTS) if watched else None
    call = partial(_called, Blame(f"the claim {claim.name} raised", InputError), subject)
    return replace(
        claim,
        is_users=True,
        bounds=partial(_bounds, claim, call),
        preconditions=[partial(_reason, claim, call, holds) for holds in preconditions],
    )


def _bounds(claim: Claim, call: Call, context: Context) -> list[Bound]:
    def listed(context: Context) -> list[Any]:
        given: Any = claim.bounds(context)
        return list(given) if isinstance(given, Iterable) else [given]

    bounds: list[Bound] = call(listed, context)
    if strays := [bound for bound in bounds if type(bound) is not Bound]:
        raise InputError(f"the claim {claim.name} gives {strays[0]!r}, which is no Bound")
    if not bounds:
        raise UndefinedClaim("it gives no bound")
    return bounds


def _reason(claim: Claim, call: Call, holds: Any, context: Context) -> str | None:
    reason = call(holds, context)
    if reason is not None and not isinstance(reason, str):
        raise InputError(
            f"a precondition of the claim {claim.name} gives {reason!r}. It must give None where "
            "the claim applies, and otherwise the reason as text."
        )
    return reason


def _called(blame: Blame, subject: Subject | None, function: Any, context: Context) -> Any:
    def attempt() -> Any:
        with subject.closely() if subject else nullcontext(), none_swallowed(), blame:
            result = function(_Copies(context))
        if subject:
            subject.require_unchanged()
        return result

    return until_settled(attempt)
