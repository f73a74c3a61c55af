"""What every job of a sweep is told, on whichever machine it runs."""

import re
import threading
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any
from uuid import uuid4

from teachcert.checks.checker import Checker
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula
from teachcert.checks.claims.verdicts import title_of
from teachcert.checks.conformance import like_title
from teachcert.checks.learner_models import is_model_name
from teachcert.checks.question import Question, name_of
from teachcert.checks.sweeps.families import MAX_ENUMERATED, task_of
from teachcert.checks.sweeps.fingerprint import NoFingerprint, fingerprint
from teachcert.checks.sweeps.unread import never_reads_N
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import InputError, Setting
from teachcert.usercode.evidence.subject import Subject

FEW_N = 4
"""So few values of N are quicker explored than shown to be alike."""

Span = tuple[int, int]
"""The integers from the first to the second, both included."""

_last = threading.local()


@dataclass(frozen=True)
class Assignment:
    question: Question
    without_target: bool = False
    limits: Limits = field(default_factory=Limits)
    """For each class."""
    deadline: float = inf
    """By the wall clock, which other machines have too."""
    certify: bool = False
    """Whether each finding is to come with its proofs."""
    objective: Formula | None = None
    """The expression to maximize."""
    identity: str = field(default_factory=lambda: uuid4().hex)

    def budget(self, branches: float = inf) -> Budget:
        """For a class. The kernel gets at most so many `branches`, unless it is to take all."""
        seconds = max(0, min(self.limits.seconds, self.deadline - time.time()))
        branches = inf if self.limits.branches == inf else min(branches, self.limits.branches)
        return Budget(replace(self.limits, seconds=seconds, branches=branches))

    def checker(self, m: int, N: int, symmetry: SymmetryUse) -> Checker:
        """The last job's, if this one will ask the teacher much the same and so need no replies."""
        key = self.identity, m, symmetry, N if m > MAX_ENUMERATED else None
        if getattr(_last, "key", None) != key:
            forget_checker()
            _last.key, _last.checker = key, Checker(self.question, symmetry, self.certify)
        checker: Checker = _last.checker
        return checker

    @property
    def titles(self) -> list[tuple[str, str, str]]:
        """The name, statement and source of each claim."""
        like = [like_title(name_of(self.question.like))] if self.question.like else []
        return [*map(title_of, self.question.all_claims), *like]

    @property
    def N_is_set(self) -> bool:
        return "N" in self.question.parameters

    @cached_property
    def least_N(self) -> int:
        """The N of a class of one hypothesis."""
        return self.question.setting(task_of((0,), 1)).N

    def started(self, m: int, N: int) -> tuple[Subject, Context]:
        """The teacher for this N, and the context of its claims on a class of one hypothesis."""
        teacher = self.question.subject(setting := Setting(m, N))
        task = task_of((int(self.without_target),), m)
        return teacher, self.question.context(task, teacher, self.budget(), setting)

    def spans_of_N(self, m: int) -> list[Span]:
        """The values of N that classes on m examples get, in runs that give equal teachers."""
        question, least = self.question, self.least_N
        most = least if self.N_is_set else max(least, (1 << m) - self.without_target)
        spans: list[Span] = []
        before: tuple[list[Subject], object] = [], None
        teacher, context = self.started(m, least)
        blind = (
            most - least >= FEW_N
            and not (teacher.is_ours or self.without_target)
            and never_reads_N(question, Setting(m, least), context.model, self.budget())
        )
        for N in range(least, most + 1):
            teacher, context = self.started(m, N)
            liked = [question.subject(Setting(m, N), question.liked)] if question.liked else []
            now = (liked if blind else [teacher, *liked]), (context.reference, context.model)
            if now[1] == before[1] and all(map(Subject.starts_like, now[0], before[0])):
                spans[-1] = spans[-1][0], N
            else:
                spans.append((N, N))
            before = now
        return spans

    def to_resume(self) -> tuple[dict[str, Any], str | NoFingerprint]:
        """All that a job's finding depends on besides the job: the question, and the code."""
        question = self.question
        code = question.teacher, question.claims_of, question.like, question.learner
        ours = question.model is None or is_model_name(str(question.model))
        named = (*code, *question.claims, None if ours else question.model)
        if not all(part is None or isinstance(part, str) for part in named):
            raise InputError("to resume, name all code as FILE.py:NAME, and give claims as text")
        self.started(1, self.least_N)  # a teacher that cannot start leaves no file
        asked = {
            "teacher": question.teacher,
            "parameters": {  # an address would make the same call another sweep
                name: re.sub(r" at 0x\w+>", ">", repr(value))
                for name, value in question.parameters.items()
            },
            "claims": [*question.claims],
            "borrowed_claims": question.claims_of,
            "reference_to_conform_to": question.like,
            "learner_model": question.model and str(question.model),
            "learner": question.learner,
            "use_of_the_target": not self.without_target,
            "freshness": question.fresh or None,
            "expression_to_maximize": self.objective and self.objective.text,
        }
        try:
            loaded = fingerprint(question.loaded_code(), question.parameters)
        except NoFingerprint as doubt:
            return asked, doubt
        return asked, "".join(program.digest() for program in question.programs.values()) + loaded


def forget_checker() -> None:
    if checker := getattr(_last, "checker", None):
        checker.forget()
    _last.key = _last.checker = None


@dataclass
class Finding:
    """What any job gives back."""

    limit: str | None = field(default=None, repr=False)
    by_history: str | None = field(default=None, repr=False)

    @property
    def final(self) -> bool:
        """Whether wider limits could not change it, so that it is worth keeping for resuming."""
        return self.limit is None
