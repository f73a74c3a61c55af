"""Checking one task: explore it, judge the claims, and have the kernel confirm them."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
import time
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import repeat, tee
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from teachcert.checks.certificates.asking import asked_of
from teachcert.checks.certificates.files import ClassProof, write_check
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula
from teachcert.checks.claims.judging import judge, judge_claims, require_confirmed, with_witness
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import (
    LeftOut,
    Outcome,
    Verdict,
    overall,
    require_own_claims_judged,
    title_of,
)
from teachcert.checks.conformance import conformance
from teachcert.checks.frames import claim_rows, worst_figure
from teachcert.checks.paper.catalog import constants_of
from teachcert.checks.parallel import in_order
from teachcert.checks.question import AnyModel, Question, name_of
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.evidence.source import Source
from teachcert.exact.evidence.subject import StartOver, Subject, until_settled
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.optimum import Optimum
from teachcert.exact.rules.game import Game, SymmetryUse
from teachcert.exact.rules.oracle import Oracle
from teachcert.exact.rules.quantities import (
    ExpectedExamples,
    Most,
    Probability,
    Quantity,
    ceiling_of,
)
from teachcert.exact.rules.repeats import require_no_carry_over, require_repeatable
from teachcert.exact.rules.worst import Worst
from teachcert.reference import HypothesisClass, Setting, Task, WorstCase, read_class
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.learners import Learner
from teachcert.reference.models import LearnerModel
from teachcert.reference.protocol import TeacherMaker

from teachcert.checks.findings import ClassOrPath, Findings, Found, IF_SYMMETRIC, Report, Result, as_class, constants, reported
if TYPE_CHECKING:  # `verify` uses this module too, and loads no explorer
    from teachcert.exact.explorer import Exploration

Value = TypeVar("Value")


class Checker:
    """Checks task after task, and remembers the teacher's replies from one to the next."""

    def __init__(
        self, question: Question, symmetry: SymmetryUse = "auto", certify: bool = False
    ) -> None:
        from teachcert.checks.certificates.verifying import Verifier

        self.question, self.symmetry = question, symmetry
        self.verifier = Verifier(question, symmetry) if certify else None
        """With it, each result that is proved comes with its proof."""
        self._subjects: dict[tuple[Setting, Source], Subject] = {}

    def subject(self, setting: Setting, source: Source | None = None) -> Subject:
        key = setting, source or self.question.source
        if key not in self._subjects:
            self._subjects[key] = self.question.subject(*key)
        return self._subjects[key]

    def liked(self, setting: Setting) -> Subject | None:
        return self.subject(setting, self.question.liked) if self.question.liked else None

    def game(
        self, task: Task, budget: Budget, setting: Setting | None = None
    ) -> tuple[Game, Context]:
        teacher = self.subject(setting := setting or self.question.setting(task))
        context = self.question.context(task, teacher, budget, setting)
        return Game.of(teacher, task, context.model, self.symmetry), context

    def _unknown(quantity: Quantity, m: int) -> Worst:
    ceiling = ceiling_of(quantity, m)
    return Worst(Fraction(0), float("inf") if ceiling is None else ceiling)




def unfinished(question: Question, model: LearnerModel, m: int, target: str, limit: str) -> Result:
    """The result for a target that was not explored."""
    claims = [Verdict(*title_of(claim), "unknown", detail=limit) for claim in question.all_claims]
    fail, mean, examples, rounds = (_unknown(quantity, m) for quantity in _HEADLINE)
    return Result(
        target,
        "unknown",
        claims,
        [],
        {},
        model,
        {"m": m},
        fail,
        mean,
        examples,
        rounds,
        {},
        0,
        Fraction(0),
        limit,
    )
