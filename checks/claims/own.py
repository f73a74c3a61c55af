"""A claim that a user has written in Python. Nothing is assumed of what its functions do."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import UndefinedClaim
from teachcert.reference import InputError
from teachcert.reference.errors import Blame, NoEvidence, none_swallowed
from teachcert.usercode.evidence import numeric
from teachcert.usercode.evidence.hashing import seed_dependence
from teachcert.usercode.evidence.outside import Alone
from teachcert.usercode.evidence.source import Source


def guarded(claim: Claim, *, watched: bool = True) -> Claim:
    """The same claim, whose faults are bad input. A `watched` one is unknown if it has a memory."""
    if not isinstance(claim, Claim):
        raise InputError(f"a claim is text or a Claim, not {claim!r}")
    if not isinstance(claim.preconditions, Iterable):
        raise InputError(f"the claim {claim.name} needs a list of preconditions")
    preconditions = list(claim.preconditions)
    source = Source("claim", (claim.bounds, *preconditions)) if watched else None
    return replace(
        claim,
        is_users=True,
        bounds=partial(_bounds, claim, source),
        preconditions=[partial(_reason, claim, source, holds) for holds in preconditions],
    )


def _bounds(claim: Claim, source: Source | None, context: Context) -> list[Bound]:
    def listed(context: Context) -> list[Any]:
        given: Any = claim.bounds(context)
        return list(given) if isinstance(given, Iterable) else [given]

    bounds: list[Bound] = _called(claim, source, listed, context)
    if strays := [bound for bound in bounds if type(bound) is not Bound]:
        raise InputError(f"the claim {claim.name} gives {strays[0]!r}, which is no Bound")
    if not bounds:
        raise UndefinedClaim("it gives no bound")
    return bounds


def _reason(
    claim: Claim, source: Source | None, holds: Callable[[Context], Any], context: Context
) -> str | None:
    reason = _called(claim, source, holds, context)
    if reason is not None and not isinstance(reason, str):
        raise InputError(
            f"a precondition of the claim {claim.name} gives {reason!r}. It must give None where "
            "the claim applies, and otherwise the reason as text."
        )
    return reason


def _called(
    claim: Claim, source: Source | None, function: Callable[[Context], Any], context: Context
) -> Any:
    blame = Blame(f"the claim {claim.name} raised", InputError)
    with _remembering_nothing(source), none_swallowed(), blame:
        return function(context)


@contextmanager
def _remembering_nothing(source: Source | None) -> Iterator[None]:
    if source is None or not source.memory.functions:
        yield
        return
    before = numeric.settings()
    for cache in source.memory.caches:
        cache.empty()
    with Alone("claim"):
        yield
    if numeric.settings() != before:
        numeric.put_in_force(before)
        source.lasting = "it changes the settings of decimal, gmpy2 or NumPy"
    if reason := source.keeps():
        raise NoEvidence(f"the claim may remember one call in the next: {reason}")
    if place := seed_dependence([source.memory]):
        raise NoEvidence(f"the claim may turn on Python's hash seed, at {place}")
