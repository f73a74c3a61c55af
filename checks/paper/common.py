"""What the claims of several teachers share."""

from teachcert.checks.claims.claim import Bound, Claim
from teachcert.checks.claims.context import Context
from teachcert.exact.terms.quantities import Probability
from teachcert.reference import Consistent, clg
from teachcert.reference.models import is_within


def L(omega: int) -> int:
    """How often a weight of 1/(2ω) can double while it is below 1."""
    return 1 + clg(omega)


def never_fails(source: str) -> Claim:
    return Claim(
        "fail_probability", "it never fails", source, lambda c: [Bound(Probability("fail"), 0)]
    )


def consistent_learner(c: Context) -> str | None:
    if is_within(c.model, Consistent(), c.task):
        return None
    return "without the target, it needs a learner that offers only consistent hypotheses"


def target_in_class(c: Context) -> str | None:
    return None if c.task.k == 0 else "it needs the target in the class"


def errors_within(omega: int, c: Context) -> str | None:
    if c.most_errors <= omega:
        return None
    return f"a hypothesis has {c.most_errors} errors, more than ω = {omega}"


def large_enough_N(c: Context, least: int = 0) -> str | None:
    least = max(least, c.task.n)
    return None if least <= c.setting.N else f"it needs N ≥ {least}, and N is {c.setting.N}"
