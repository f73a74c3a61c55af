"""Cases: sets of realizable classes and values of N, on which a claim has one and the same bound.

Nothing is assumed of how a bound depends on the class. It is evaluated on a stand-in for all the
classes of a case. When it reads a number in which they differ, the case is split by that number.
When it does anything else with the stand-in, the argument does not apply. Code can still tell a
stand-in by its type, so a user's bound must also be reached in the same way on
real classes of the case.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from math import comb
from types import FrameType
from typing import Any, NoReturn, Self, TypeVar, cast

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import UndefinedClaim
from teachcert.checks.sweeps.argument import bounding_family
from teachcert.checks.sweeps.assignment import Span
from teachcert.checks.sweeps.families import Family, small_TS, task_of
from teachcert.reference import Setting, Task
from teachcert.reference.errors import noted
from teachcert.reference.task import mask_of
from teachcert.usercode.tracing import traced_by

Value = TypeVar("Value")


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

    def with_default_N(self, least_N: int) -> Self | None:
        """Its part in which a class has the N that `check` would give it."""
        if not self.n_within_N or self.N[0] <= least_N:
            return self
        return replace(self, n=(max(self.n[0], self.N[0]), self.n[1])).narrowed()

    def holds(self, family: Family) -> bool:
        def within(span: Span, value: int) -> bool:
            return span[0] <= value <= span[1]

        return (
            within(self.n, len(family))
            and within(self.most_errors, max(map(int.bit_count, family)))
            and within(self.TS, small_TS(family))
        )

    def members(self, step: int) -> Iterator[tuple[Family, int]]:
        """A class and an N for each choice of its numbers, from the least or, with -1, greatest."""
        for name in "n", "TS", "most_errors", "N":
            if len(set(getattr(self, name))) > 1:
                for part in self.split(name)[::step]:
                    yield from part.members(step)
                return
        m, n, t, w = self.m, self.n[0], self.TS[0], self.most_errors[0]
        widest = mask_of([0, *range(m - w + 1, m)]) if t else 0
        singles = (1 << e for e in reversed(range(t)))
        sets = dict.fromkeys([0, widest, *singles, *bounding_family(m, range(t), w)])
        if n > t + 1 or t + w <= m + 1:  # t rivals alone need t examples only if they are disjoint
            yield tuple(sorted(islice(sets, n))), self.N[0]

    def __str__(self) -> str:
        def told(name: str, low: int, high: int) -> str:
            return f"{name} = {low}" if low == high else f"{name} = {low}..{high}"

        return ", ".join([told("n", *self.n), told("TS", *self.TS), told("N", *self.N)])


@cache
def _most_hypotheses(m: int, TS: int, most_errors: int) -> int:
    return 1 + sum(comb(m, size) - comb(m - TS, size) for size in range(1, most_errors + 1))


class LooksCloser(BaseException):
    """A claim depends on more of the class than a case tells."""


class _Differs(BaseException):
    pass


def by_case(case: Case, context: Context, read: Callable[[Case, Context], Value]) -> list[Value]:
    """What `read` gives on each part of `case`. `context` is any class's, with one of its N."""
    try:
        return [read(case, _any_context(case, context))]
    except _Differs as differs:
        parts = case.split(differs.args[0])
    return [value for part in parts for value in by_case(part, context, read)]


def require_same_on_classes(claim: Claim, case: Case, context: Context) -> None:
    """Raises `LooksCloser` unless the claim takes the same steps, to the same bounds, on the
    case's least and greatest class as on the stand-in."""

    def stated(context: Context) -> object:
        try:
            return claim.reason_to_leave_out(context) or claim.bounds(context)
        except UndefinedClaim as undefined:
            return str(undefined)

    for_all = _traced(partial(stated, _any_context(case, context)))
    for family, N in (one for step in (1, -1) for one in islice(case.members(step), 1)):
        task, setting = task_of(family, case.m), Setting(case.m, N)
        stated(real := replace(context, task=task, setting=setting, optima={}))  # it solves for TS
        if _traced(partial(stated, real)) != for_all:
            raise LooksCloser


def _traced(work: Callable[[], object]) -> tuple[object, list[object]]:
    """Its result, and each step that it took outside teachcert and the standard library."""
    steps: list[object] = []

    def trace(frame: FrameType, *_: object) -> Any:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "teachcert" or package in sys.stdlib_module_names:
            return None
        frame.f_trace_opcodes = True  # a line can hold a branch
        steps.append((frame.f_code, frame.f_lasti))
        return trace

    with traced_by(trace):
        return work(), steps


def _any_context(case: Case, context: Context) -> Context:
    def number(name: str) -> int:
        low, high = getattr(case, name)
        if low != high:
            raise noted(_Differs(name))
        return int(low)

    task = _StandIn(Task, m=lambda: case.m, n=partial(number, "n"), k=lambda: 0)
    rivals = _StandIn(list, _length=lambda: number("n") - 1)
    anything = _StandIn(
        Context,
        **{name: partial(getattr, context, name) for name in ("model", "reference", "parameters")},
        **dict.fromkeys(["TS", "TS_k", "CS", "OPT"], partial(number, "TS")),
        m=lambda: case.m,
        most_errors=partial(number, "most_errors"),
        setting=lambda: Setting(case.m, number("N")),
        task=lambda: task,
        rivals=lambda: rivals,
    )
    return cast(Context, anything)


class _StandIn:
    """To `isinstance` it is of that `kind`. It has no attributes but the `known` ones."""

    def __init__(self, kind: type, **known: Callable[[], Any]) -> None:
        object.__setattr__(self, "known", known | {"__class__": lambda: kind})

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, "known").get(name, _refuse)()

    def __len__(self) -> int:
        return int(self._length)


def _refuse(*_: object) -> NoReturn:
    raise noted(LooksCloser())


for _name in {*dir(list), "__radd__"} - {*vars(_StandIn), "__class__", "__new__"}:
    setattr(_StandIn, _name, _refuse)  # operators do not go through `__getattribute__`
