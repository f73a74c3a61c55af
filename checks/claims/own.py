"""A claim that a user has written in Python. Nothing is assumed of what its functions do."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import UndefinedClaim
from teachcert.reference import InputError
from teachcert.reference.errors import Blame, none_swallowed


def guarded(claim: Claim) -> Claim:
    """The same claim, whose faults are bad input."""
    if not isinstance(claim, Claim):
        raise InputError(f"a claim is text or a Claim, not {claim!r}")
    if not isinstance(claim.preconditions, Iterable):
        raise InputError(f"the claim {claim.name} needs a list of preconditions")
    return replace(
        claim,
        is_users=True,
        bounds=partial(_bounds, claim),
        preconditions=[partial(_reason, claim, holds) for holds in claim.preconditions],
    )


def _bounds(claim: Claim, context: Context) -> list[Bound]:
    def listed(context: Context) -> list[Any]:
        given: Any = claim.bounds(context)
        return list(given) if isinstance(given, Iterable) else [given]

    bounds: list[Bound] = _called(claim, listed, context)
    if strays := [bound for bound in bounds if type(bound) is not Bound]:
        raise InputError(f"the claim {claim.name} gives {strays[0]!r}, which is no Bound")
    if not bounds:
        raise UndefinedClaim("it gives no bound")
    return bounds


def _reason(claim: Claim, holds: Callable[[Context], Any], context: Context) -> str | None:
    reason = _called(claim, holds, context)
    if reason is not None and not isinstance(reason, str):
        raise InputError(
            f"a precondition of the claim {claim.name} gives {reason!r}. It must give None where "
            "the claim applies, and otherwise the reason as text."
        )
    return reason


def _called(claim: Claim, function: Callable[[Context], Any], context: Context) -> Any:
    with none_swallowed(), Blame(f"the claim {claim.name} raised", InputError):
        return function(context)
