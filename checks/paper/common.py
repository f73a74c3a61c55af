"""What the claims of several teachers share."""

from collections.abc import Callable

from teachcert.checks.claims.claim import Bound, Claim, Precondition
from teachcert.checks.claims.context import Context
from teachcert.exact.terms.quantities import Most, Probability
from teachcert.reference import Consistent, clg
from teachcert.reference.arithmetic.intervals import Real
from teachcert.reference.models import is_within

Bounds = Callable[[Context], list[Bound]]
Value = Callable[[Context], Real]


def L(omega: int) -> int:
    """How often a weight of 1/(2ω) can double while it is below 1."""
    return 1 + clg(omega)


class Given:
    """Makes claims that share their preconditions."""

    def __init__(self, *needs: Precondition) -> None:
        self.needs = needs

    def claim(self, name: str, statement: str, source: str, bounds: Bounds) -> Claim:
        return Claim(name, statement, source, bounds, self.needs)

    def always(self, amount: str, statement: str, source: str, most: Value) -> Claim:
        """That on no run does `amount`, which is examples, rounds or a figure, exceed `most`."""
        return self.claim(amount, statement, source, lambda c: [Bound(Most(amount), most(c))])

    def fails(self, statement: str, source: str, most: Value, *more: Precondition) -> Claim:
        """That the probability of FAIL is at most `most`, under `more` preconditions."""
        return Given(*self.needs, *more).claim(
            "fail_probability", statement, source, lambda c: [Bound(Probability("fail"), most(c))]
        )


def never_fails(source: str) -> Claim:
    return Given().fails("it never fails", source, lambda c: 0)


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
