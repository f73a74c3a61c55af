"""Cases: sets of realizable classes and values of N, on which a claim has one and the same bound.

Nothing is assumed of how a bound depends on the class. It is evaluated on a stand-in for all the
classes of a case. When it reads a number in which they differ, the case is split by that number.
When it reads anything else, the argument does not apply.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import comb
from typing import Any, NoReturn, Self, cast

from teachcert.checks.claims.context import Context
from teachcert.checks.sweeps.assignment import Span
from teachcert.reference import Setting
from teachcert.reference.errors import noted


@dataclass(frozen=True)
class Case:
    m: int
    n: Span
    TS: Span
    most_errors: Span
    N: Span
    n_within_N: bool
    """False if the user has set N, which then holds for larger classes too."""

    @staticmethod
    def of_all(m: int, N: Span, n_within_N: bool) -> "Case":
        case = Case(m, (1, 1 << m), (0, m), (0, m), N, n_within_N).narrowed()
        assert case is not None
        return case

    def split(self, name: str) -> list[Self]:
        low, high = getattr(self, name)
        spans: list[dict[str, Any]] = [{name: (value, value)} for value in range(low, high + 1)]
        return [case for span in spans if (case := replace(self, **span).narrowed())]

    def narrowed(self) -> Self | None:
        """Without values that no class has, or None if none is left."""
        (n, most_n), (t, most_t), (w, most_w) = self.n, self.TS, self.most_errors
        N, most_N = self.N
        if n > 1 or t or w:  # there is a rival, and each example of a least teaching set has one
            n, t, w = max(n, t + 1, 2), max(t, 1), max(w, 1)
        most_n = min(most_n, _most_hypotheses(self.m, most_t, most_w))
        if self.n_within_N:
            most_n, N = min(most_n, most_N), max(N, n)
        most_t, most_w = min(most_t, most_n - 1), most_w if most_n > 1 else 0
        spans = (n, most_n), (t, most_t), (w, most_w), (N, most_N)
        if any(low > high for low, high in spans):
            return None
        return type(self)(self.m, *spans, self.n_within_N)

    def has_default_N(self, least_N: int) -> bool:
        """Whether it holds a class with the N that `check` would give that class."""
        low, high = (max(n, least_N) for n in self.n)
        return not self.n_within_N or (low <= self.N[1] and self.N[0] <= high)

    def __str__(self) -> str:
        def told(name: str, low: int, high: int) -> str:
            return f"{name} = {low}" if low == high else f"{name} = {low}..{high}"

        return ", ".join([told("n", *self.n), told("TS", *self.TS), told("N", *self.N)])


@cache
def _most_hypotheses(m: int, TS: int, most_errors: int) -> int:
    return 1 + sum(comb(m, size) - comb(m - TS, size) for size in range(1, most_errors + 1))


class LooksCloser(BaseException):
    """A claim has read more of the class than a case tells."""


class _Differs(BaseException):
    pass


def by_case(
    case: Case,
    context: Context,
    parameters: Mapping[str, Any],
    judge: Callable[[Case, Context], None],
) -> None:
    """`judge` each part of `case`. `context` is that of any class with one of its N."""
    try:
        judge(case, cast(Context, _AnyContext(case, context, parameters)))
    except _Differs as differs:
        parts = case.split(differs.args[0])
    else:
        return
    for part in parts:
        by_case(part, context, parameters, judge)


class _StandIn:
    def __init__(self, case: Case) -> None:
        self._case, self.m = case, case.m

    def _read(self, name: str) -> int:
        span: Span = getattr(self._case, name)
        if span[0] != span[1]:
            raise noted(_Differs(name))
        return span[0]

    def __getattr__(self, name: str) -> NoReturn:
        raise noted(LooksCloser())


class _AnyTask(_StandIn):
    k = 0
    n = property(lambda self: self._read("n"))


class _AnyRivals(_StandIn):
    def __len__(self) -> int:
        return self._read("n") - 1

    def _look(self, *_: object) -> NoReturn:
        raise noted(LooksCloser())

    __iter__ = __getitem__ = __eq__ = _look


class _AnyContext(_StandIn):
    def __init__(self, case: Case, context: Context, parameters: Mapping[str, Any]) -> None:
        super().__init__(case)
        self.model, self.reference, self.parameters = context.model, context.reference, parameters

    task = property(lambda self: _AnyTask(self._case))
    rivals = property(lambda self: _AnyRivals(self._case))
    setting = property(lambda self: Setting(self.m, self._read("N")))
    most_errors = property(lambda self: self._read("most_errors"))
    TS = TS_k = CS = OPT = property(lambda self: self._read("TS"))
