"""The judge and the kernel on one class, with a certificate in place of explorer and solver."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from teachcert.checks.certificates.files import StoredOptimum, Submission, WayName, digest_of
from teachcert.checks.claims.context import Context, Problem
from teachcert.checks.claims.judging import digits_apart, judge_claims, value_text
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.conformance import (
    comparison,
    judge_likeness,
    like_title,
    require_both_repeatable,
)
from teachcert.checks.findings import IF_SYMMETRIC, Findings, constants
from teachcert.checks.frames import claim_rows
from teachcert.checks.question import Question, name_of
from teachcert.exact import verify as optima
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.kernel import Kernel, ProofRejected
from teachcert.exact.optimum import Optimum
from teachcert.exact.terms.game import Game, SymmetryUse
from teachcert.exact.terms.proof import Proof
from teachcert.reference import Setting, Task
from teachcert.reference.errors import noted
from teachcert.reference.formats.frames import Row
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import StartOver, Subject, Way

MAX_EPSILON = Fraction(1, 10**13)
"""`check` cuts off no more. With a large ε, a certificate would be true of any teacher."""


@dataclass(frozen=True)
class Verified(Findings):
    """What a certificate proves of one target. Each claim's `worst.high` is its upper bound."""

    states: int
    condition: str | None
    """What "proved" is conditional on."""
    confirmed: str = "whole"

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "worst")


class Verifier:
    """It gathers the evidence on a user's code itself. A submission only picks a slower way."""

    def __init__(self, question: Question, symmetry: SymmetryUse) -> None:
        self.question, self.symmetry = question, symmetry
        self._subjects: dict[tuple[Setting, Source, WayName | None], Subject] = {}

    def verified(self, task: Task, submission: Submission, budget: Budget) -> Verified:
        game, context = self.game(task, submission, budget, self.question.setting(task))
        kernel = self.kernel(game, submission, budget)
        if (stated := submission.optima.get(context.ts_name)) and stated.proofs is not None:
            context.teaching_optimum()
        verdicts, left_out = judge_claims(kernel, self.question.all_claims, context)
        verdicts += [self.likeness(game, context, submission)] if self.question.like else []
        for verdict in verdicts:
            _require_proved(verdict, verdict.name in dict(left_out))
        words = [
            f"if {n} = {o.size}, as a solver says"
            for n, o in context.optima.items()
            if not o.certified
        ]
        condition = ", and ".join([IF_SYMMETRIC] * game.conditional + words) or None
        found = verdicts, left_out, context.optima, context.model, constants(context)
        return Verified(task.target, "proved", *found, kernel.positions, condition)

    def game(
        self, task: Task, submission: Submission, budget: Budget, setting: Setting
    ) -> tuple[Game, Context]:
        if submission.digest != digest_of(task):
            raise ProofRejected("it was made for another class, or another order of its rows")
        teacher = self._subject(setting, self.question.source, submission.ways.get("teacher"))
        known = self.question.context(task, teacher, budget, setting)
        parts = {one.name: getattr(known, one.name) for one in fields(known)}
        game = Game.of(teacher, task, known.model, self.symmetry)
        if game.learner:
            _send_on_its_way(game.learner, submission.ways.get("model"))
        return game, _Stated(**parts, stated=submission.optima)

    def kernel(self, game: Game, submission: Submission, budget: Budget) -> Kernel:
        with _no_other_way(game.subjects):
            game, proof = submission.game(game)
            kernel = _kernel(game, proof, budget)
            with game.watched(budget):
                game.states.repeat(budget.poll)
        return kernel

    def likeness(self, game: Game, context: Context, submission: Submission) -> Verdict:
        name, budget = name_of(self.question.like), context.budget
        if submission.like is None or self.question.liked is None:
            return Verdict(*like_title(name), "violated")
        liked = self._subject(context.setting, self.question.liked, submission.ways.get("like"))
        with _no_other_way([*game.subjects, liked]):
            both, proof = submission.like(comparison(game, liked, budget))
            kernel = _kernel(both, proof, budget)
            require_both_repeatable(both, budget)
        return judge_likeness(kernel, game.task.m, name)

    def _subject(self, setting: Setting, source: Source, way: WayName | None) -> Subject:
        if (key := (setting, source, way)) not in self._subjects:
            _send_on_its_way(subject := self.question.subject(setting, source), way)
            self._subjects[key] = subject
        return self._subjects[key]


@dataclass
class _Stated(Context):
    stated: Mapping[str, StoredOptimum] = field(default_factory=dict)

    def dimension(self, name: str) -> int:
        raise noted(ProofRejected(f"no certificate proves {name}"))

    def solved(self, name: str, problem: Problem) -> Optimum:
        if name not in self.stated:
            raise ProofRejected(f"it does not state {name}")
        examples, proofs = self.stated[name].examples, self.stated[name].proofs
        options: Any = (
            optima.covers(self.task.errors, problem)
            if isinstance(problem, str)
            else [[(set(row), 1) for row in problem]]
        )
        try:
            if proofs is not None:
                optima.check_optimum(options, examples, proofs)
        except optima.Rejected as flaw:
            raise ProofRejected(f"in the proof of {name}, {flaw}") from flaw
        except (LookupError, TypeError, ValueError) as error:
            raise ProofRejected(f"the proof of {name} is malformed") from error
        return Optimum(tuple(examples), len(examples), proofs is not None, proofs=proofs)


def _kernel(game: Game, proof: Proof, budget: Budget) -> Kernel:
    kernel = Kernel.of(game, proof, budget)
    if kernel.epsilon > MAX_EPSILON:
        raise ProofRejected(f"it leaves out runs of probability {value_text(kernel.epsilon)}")
    return kernel


def _send_on_its_way(subject: Subject, name: WayName | None) -> None:
    way = Way[(name or "local").upper()]
    if subject.way < way:
        with suppress(StartOver):
            subject.fall_back(way, "the certificate says so")
    if subject.way != way:
        raise _needs_another_way(subject)


@contextmanager
def _no_other_way(subjects: Sequence[Subject]) -> Iterator[None]:
    ways = [subject.way for subject in subjects]
    try:
        yield
    except StartOver:
        slower = (one for one, way in zip(subjects, ways, strict=True) if one.way != way)
        raise _needs_another_way(next(slower, subjects[0])) from None


def _needs_another_way(subject: Subject) -> ProofRejected:
    reason = subject.reason or "it touches more than the errors offered"
    return ProofRejected(f"it takes a shortcut that this {subject.role} does not allow: {reason}")


def _require_proved(verdict: Verdict, left_out: bool) -> None:
    bound, worst = verdict.bound, verdict.worst
    if verdict.verdict == "proved":
        return
    if bound and worst:
        limit = bound.interval.low
        high, most = (value_text(x, digits_apart(worst.high, limit)) for x in (worst.high, limit))
        why = f": it bounds {bound.quantity} by {high}, and the claim's bound is {most}"
    elif verdict.detail and not (left_out or verdict.shown_by):
        raise LimitReached(verdict.detail)
    else:
        why = f": {verdict.detail}" if verdict.detail else ""
    raise ProofRejected(f"it does not prove {verdict.name}{why}")
