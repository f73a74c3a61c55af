"""What a claim's bound may depend on: the task, the parameters and the optima."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.optimum import Optimum
from teachcert.reference import InputError, Setting, Task
from teachcert.reference.errors import noted
from teachcert.reference.models import LearnerModel

Problem = Literal["ts", "cs", "opt"] | Sequence[Collection[int]]
"""One of the task's, or the smallest set that meets each of these."""


@dataclass
class Context:
    task: Task
    model: LearnerModel
    setting: Setting
    parameters: Mapping[str, Any]
    reference: Any
    """The reference teacher whose claims are made, started with the same parameters."""
    budget: Budget
    seconds_to_certify: float = 20
    optima: dict[str, Optimum] = field(default_factory=dict)
    """Those that were needed so far, by name."""
    dimensions: dict[str, int] = field(default_factory=dict)
    """Likewise. They rest on the solver's word."""
    rows_named: dict[str, set[frozenset[int]]] = field(default_factory=dict)

    @property
    def m(self) -> int:
        return self.task.m

    @property
    def rivals(self) -> list[tuple[int, ...]]:
        """The distinct error sets that are not empty. A claim may use this list up."""
        return [errors for errors in dict.fromkeys(self.task.errors) if errors]

    @cached_property
    def most_errors(self) -> int:
        return max(map(len, self.task.errors))

    @property
    def ts_name(self) -> str:
        """`TS_k` where the learner may return to a hypothesis that an example contradicts."""
        return "TS" if self.task.k == 0 or self.model.rests_on.only_consistent else "TS_k"

    def teaching_optimum(self) -> Optimum:
        """TS or TS_k, as far as it was found in time."""
        if self.ts_name == "TS":
            return self._optimum("TS", self.rivals)
        return self._optimum("TS_k", "ts")

    @property
    def TS(self) -> int:
        return self._size(self.ts_name, self.teaching_optimum())

    @property
    def TS_k(self) -> int:
        if self.task.k == 0:
            return self.TS
        return self._size("TS_k", self._optimum("TS_k", "ts"))

    @property
    def CS(self) -> int:
        if self.task.k == 0:
            return self.TS
        return self._size("CS", self._optimum("CS", "cs"))

    @property
    def OPT(self) -> int:
        if self.task.k == 0:
            return self.TS
        return self._size("OPT", self._optimum("OPT", "opt"))

    def TS_of(self, name: str, rows: Sequence[Collection[int]]) -> int:
        """The size of a smallest set that meets some of the error sets."""
        rows = [tuple(row) for row in rows]
        asked = {*map(frozenset, rows)}
        if name in ("TS", "TS_k", "CS", "OPT") or self.rows_named.setdefault(name, asked) != asked:
            raise InputError(f"{name} is the name of another optimum: give these rows their own")
        return self._size(name, self._optimum(name, rows))

    def dimension(self, name: str) -> int:
        """TD, TS_min, RTD, VCD or NCTD of the hypotheses that the learner has."""
        from teachcert.exact.dimensions.of_task import dimension_of

        if name not in self.dimensions:
            seconds = max(1, self.budget.seconds_left)
            try:
                self.dimensions[name] = dimension_of(self.task, name, seconds)
            except LimitReached as reached:
                raise noted(reached) from None
        return self.dimensions[name]

    def solved(self, name: str, problem: Problem) -> Optimum:
        """A verifier overrides this, and so loads no solver."""
        from teachcert.exact.optima import (
            certifying_size,
            optimal_size,
            smallest_cover,
            teaching_size,
        )

        if isinstance(problem, str):
            solvers = {"ts": teaching_size, "cs": certifying_size, "opt": optimal_size}
            solve = partial(solvers[problem], self.task)
        else:
            solve = partial(smallest_cover, problem)
        seconds = max(1, min(self.seconds_to_certify, self.budget.seconds_left))
        optimum = solve(time_limit=seconds, certify=True)
        if not optimum.optimal and self.budget.seconds_left > seconds:
            return solve(time_limit=self.budget.seconds_left)
        return optimum

    def _optimum(self, name: str, problem: Problem) -> Optimum:
        if name not in self.optima:
            try:
                self.optima[name] = self.solved(name, problem)
            except BaseException as error:
                noted(error)
                raise
        return self.optima[name]

    @staticmethod
    def _size(name: str, optimum: Optimum) -> int:
        if not optimum.optimal:
            between = f"between {optimum.lower_bound} and {optimum.size}"
            raise noted(LimitReached(f"time ran out with {name} {between}"))
        return optimum.size
