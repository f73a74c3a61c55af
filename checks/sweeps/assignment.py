"""What every piece of a sweep is told, on whichever machine it runs."""

import time
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import inf
from typing import Protocol, TypeVar
from uuid import uuid4

from teachcert.checks.claims.context import Context
from teachcert.checks.claims.verdicts import title_of
from teachcert.checks.question import Question
from teachcert.checks.sweeps.families import task_of
from teachcert.checks.sweeps.results import Tallies, Tally
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.explorer.snapshots import code_in, shared_state, snapshot
from teachcert.reference import Setting
from teachcert.reference.protocol import AnyTeacher

Span = tuple[int, int]
"""The integers from the first to the second, both included."""


@dataclass(frozen=True)
class Assignment:
    question: Question
    without_target: bool = False
    limits: Limits = field(default_factory=Limits)
    """For each class."""
    deadline: float = inf
    """By the wall clock, which other machines have too."""
    identity: str = field(default_factory=lambda: uuid4().hex)

    def budget(self) -> Budget:
        seconds = max(0, min(self.limits.seconds, self.deadline - time.time()))
        return Budget(replace(self.limits, seconds=seconds))

    def tallies(self) -> Tallies:
        """An empty tally for each claim."""
        titles = list(map(title_of, self.question.all_claims))
        if like := self.question.like:
            titles.append(("like", f"it has the law of replies of {like}", "conformance"))
        return {title[0]: Tally(*title) for title in titles}

    @property
    def N_is_set(self) -> bool:
        return "N" in self.question.parameters

    @property
    def least_N(self) -> int:
        """The N of a class of one hypothesis."""
        return self.question.setting(task_of((0,), 1)).N

    def started(self, m: int, N: int) -> tuple[AnyTeacher, Context]:
        """The teacher for this N, and the context of its claims on a class of one hypothesis."""
        question = replace(self.question, parameters={**self.question.parameters, "N": N})
        teacher = question.start(Setting(m, N))
        task = task_of((int(self.without_target),), m)
        return teacher, question.context(task, teacher, self.budget())

    def spans_of_N(self, m: int) -> list[Span]:
        """The values of N that classes on m examples get, in runs that give equal teachers."""
        question, least = self.question, self.least_N
        most = least if self.N_is_set else max(least, (1 << m) - self.without_target)

        def teachers(N: int) -> object:
            teacher, context = self.started(m, N)
            liked = question.liked and question.start(Setting(m, N), question.liked)
            # A teacher may have put N in a global or a class attribute.
            outside = tuple(sorted(shared_state(code_in(teacher)).items()))
            return snapshot(teacher), outside, context.reference, liked

        runs = (list(run) for _, run in groupby(range(least, most + 1), teachers))
        return [(run[0], run[-1]) for run in runs]


@dataclass
class Finding:
    limit: str | None = None

    @property
    def final(self) -> bool:
        """Whether wider limits could not change it, so that it is worth keeping for resuming."""
        return self.limit is None


Found = TypeVar("Found", bound=Finding, covariant=True)


class Piece(Protocol[Found]):
    """Work that pickles, and whose `repr` tells it from any other."""

    def run(self, assignment: Assignment) -> Found: ...
