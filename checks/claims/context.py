"""What a claim's bound may depend on: the task, the parameters and the optima."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.optima import (
    Optimum,
    certifying_size,
    optimal_size,
    smallest_cover,
    teaching_size,
)
from teachcert.reference import Setting, Task
from teachcert.reference.models import LearnerModel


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

    @property
    def m(self) -> int:
        return self.task.m

    @cached_property
    def rivals(self) -> list[tuple[int, ...]]:
        """The distinct error sets that are not empty."""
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
            return self._optimum("TS", partial(smallest_cover, self.rivals))
        return self._optimum("TS_k", partial(teaching_size, self.task))

    @property
    def TS(self) -> int:
        return self._size(self.ts_name, self.teaching_optimum())

    @property
    def TS_k(self) -> int:
        if self.task.k == 0:
            return self.TS
        return self._size("TS_k", self._optimum("TS_k", partial(teaching_size, self.task)))

    @property
    def CS(self) -> int:
        if self.task.k == 0:
            return self.TS
        return self._size("CS", self._optimum("CS", partial(certifying_size, self.task)))

    @property
    def OPT(self) -> int:
        if self.task.k == 0:
            return self.TS
        return self._size("OPT", self._optimum("OPT", partial(optimal_size, self.task)))

    def TS_of(self, name: str, rows: Sequence[Collection[int]]) -> int:
        """The size of a smallest set that meets some of the error sets."""
        return self._size(name, self._optimum(name, partial(smallest_cover, rows)))

    def _optimum(self, name: str, solve: Callable[..., Optimum]) -> Optimum:
        if name not in self.optima:
            seconds = max(1, min(self.seconds_to_certify, self.budget.seconds_left))
            optimum = solve(time_limit=seconds, certify=True)
            if not optimum.optimal and self.budget.seconds_left > seconds:
                optimum = solve(time_limit=self.budget.seconds_left)
            self.optima[name] = optimum
        return self.optima[name]

    @staticmethod
    def _size(name: str, optimum: Optimum) -> int:
        if not optimum.optimal:
            raise LimitReached(
                f"time ran out with {name} between {optimum.lower_bound} and {optimum.size}"
            )
        return optimum.size
