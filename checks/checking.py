"""`check`: exact worst cases over every learner, and a verdict on each claim."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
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
from teachcert.reference import HypothesisClass, Setting, Task, read_class
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.learners import Learner
from teachcert.reference.models import LearnerModel
from teachcert.reference.protocol import TeacherMaker

if TYPE_CHECKING:  # `verify` uses this module too, and loads no explorer
    from teachcert.exact.explorer import Exploration

IF_SYMMETRIC = "if the teacher is as symmetric as it declares"

ClassOrPath = HypothesisClass | str | os.PathLike[str]


@dataclass(frozen=True)
class Findings(Tabular):
    """What `check` and `run` both say about one target."""

    target: str
    verdict: Outcome
    claims: Sequence[Verdict]
    left_out: Sequence[LeftOut]
    optima: Mapping[str, Optimum]
    """TS or TS_k first, then the others that a claim needed."""
    model: LearnerModel
    constants: Mapping[str, Any]
    """m, n, k, N, what the reference teacher derives from them, and a claim's dimensions."""

    @property
    def ts(self) -> int | None:
        """TS, or TS_k. None if it was not found in time."""
        optimum = next(iter(self.optima.values()), None)
        return optimum.size if optimum and optimum.optimal else None

    def claim(self, name: str) -> Verdict:
        return {verdict.name: verdict for verdict in self.claims}[name]

    def rows(self) -> list[Row]:
        columns = self.columns()
        return [{**columns, **row} for row in self._claim_rows()]

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "observed")

    def columns(self) -> Row:
        """What its rows say of the target."""
        sizes = {name: self.constants.get(name) for name in ("m", "n", "k", "N")}
        return {"target": self.target, **sizes, "ts": self.ts}

    def summary(self) -> str:
        return f"{self._headline} for target {self.target}. {claims_summary(standings([self]))}"

    @property
    def _headline(self) -> str:
        condition = self.verdict == "proved" and getattr(self, "condition", None)
        return f"proved, {condition}," if condition else self.verdict


@dataclass(frozen=True)
class Result(Findings):
    fail_probability: Worst
    expected_examples: Worst
    max_examples: Worst
    max_rounds: Worst
    figures: Mapping[str, Worst]
    """The greatest total of each figure that the teacher reports."""
    states: int
    epsilon: Fraction
    limit: str | None
    symmetry_tests: int | None = None
    """If the teacher's symmetry was taken on its word, at how many states it was tried."""
    by_history: str | None = None
    """Why states could not be merged by value, if they could not."""
    proof: ClassProof | None = field(default=None, repr=False, compare=False)
    """If it is proved and a certificate was asked for."""

    @property
    def condition(self) -> str | None:
        """What "proved" is conditional on."""
        return None if self.symmetry_tests is None else IF_SYMMETRIC

    def columns(self) -> Row:
        names = "fail_probability", "expected_examples", "max_examples", "max_rounds"
        worsts = {name: worst_figure(getattr(self, name), bool(self.limit)) for name in names}
        return {**super().columns(), **worsts}

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "worst", bool(self.limit))


Value = TypeVar("Value")
Found = TypeVar("Found", bound=Findings, covariant=True)


@dataclass(frozen=True)
class Report(Tabular, Generic[Found]):
    verdict: Outcome
    results: Sequence[Found]
    """One for each target."""

    def rows(self) -> list[Row]:
        return [row for result in self.results for row in result.rows()]

    def summary(self) -> str:
        if len(self.results) == 1:
            return self.results[0].summary()
        count = sum(result.verdict == self.verdict for result in self.results)
        claims = claims_summary(standings(self.results))
        headline = max((r._headline for r in self.results if r.verdict == self.verdict), key=len)
        return f"{headline} for {count:,} of {len(self.results):,} targets. {claims}"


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

    def check(self, task: Task, budget: Budget | None = None) -> Result:
        return self.examine(task, budget or Budget())[0]

    def examine(
        self, task: Task, budget: Budget, *, for_violations: bool = False
    ) -> tuple[Result, "Exploration"]:
        """A look `for_violations` spares the kernel, and so proves nothing."""
        from teachcert.checks.certificates.recording import Grounds, with_proof
        from teachcert.exact.explorer.exploration import explored

        game, context = self.game(task, budget)

        def attempt() -> tuple[Result, "Exploration"]:
            context.budget = budget
            exploration = explored(game, budget)
            result = self._judge(exploration, context, for_violations)
            if self.verifier and result.verdict == "proved":
                found = Grounds(exploration, self.liked(context.setting), context.optima)
                result = with_proof(result, found, self.verifier)
            return result, exploration

        return self.settled(attempt, budget)

    def settled(self, work: Callable[[], Value], budget: Budget) -> Value:
        """The work, in the quickest way that the evidence bears out."""
        try:
            return until_settled(work)
        except ProofRejected:  # our fault, unless the teacher told the kernel something else
            for subject in self._subjects.values():
                for oracle in [one for one in subject.found.values() if isinstance(one, Oracle)]:
                    with suppress(LimitReached, StartOver):
                        require_repeatable(oracle, budget.poll, everything=True)
            raise

    def likeness(self, game: Game, context: Context) -> Verdict:
        """The verdict on `like`."""
        liked = self.subject(context.setting, self.question.liked)
        return conformance(game, liked, name_of(self.question.like), context.budget)

    def _judge(self, exploration: "Exploration", context: Context, for_violations: bool) -> Result:
        game, claims, limit = exploration.game, self.question.all_claims, exploration.limit
        if limit:  # the two teachers may still differ early on
            context.budget = exploration.budget.overtime()
        like = [self.likeness(game, context)] if self.question.like else []
        if limit:
            context.budget = exploration.budget.overtime()
        context.teaching_optimum()
        if limit:
            exploration = replace(exploration, budget=exploration.budget.overtime())
        judged = [(claim, *judge_claims(exploration, [claim], context)) for claim in claims]
        found = [(claim, with_witness(one)) for claim, some, _ in judged for one in some]
        verdicts = [verdict for _, verdict in found]
        left_out = [one for _, _, some in judged for one in some]

        def worst(quantity: Quantity) -> Worst:
            nonlocal limit
            try:
                return exploration.worst(quantity)
            except LimitReached as reached:
                limit = limit or str(reached)
                return _unknown(quantity, context.m)

        fail, mean, examples, rounds = map(worst, _HEADLINE)
        figures = {name: worst(Most(name)) for name in exploration.figures}
        unconfirmed = "the kernel was not asked" if for_violations else None
        try:
            if not unconfirmed and any(verdict.verdict == "proved" for verdict in verdicts):
                _confirm(exploration, found, context)
        except LimitReached as reached:
            unconfirmed = limit = f"{reached} before the kernel had confirmed the proof"
        if unconfirmed:
            verdicts = [
                replace(one, verdict="unknown", detail=unconfirmed)
                if one.verdict == "proved"
                else one
                for one in verdicts
            ]
        verdicts += like
        return Result(
            context.task.target,
            overall([*(claim.verdict for claim in verdicts), "unknown" if limit else "proved"]),
            verdicts,
            left_out,
            context.optima,
            context.model,
            constants(context),
            fail,
            mean,
            examples,
            rounds,
            figures,
            exploration.states,
            exploration.epsilon,
            limit,
            exploration.symmetry_tests,
            why_by_history(game),
        )


def why_by_history(game: Game) -> str | None:
    slow = (subject for subject in game.subjects if not subject.by_value)
    return next((f"for the {subject.role}, {subject.reason}" for subject in slow), None)


def _confirm(
    exploration: "Exploration",
    found: Sequence[tuple[Claim | Formula, Verdict]],
    context: Context,
) -> None:
    """Judge what was proved once more, from the kernel's values alone."""
    if all(verdict.verdict != "violated" for _, verdict in found):
        require_no_carry_over(exploration.arena.oracle, exploration.budget.poll)
    kernel = exploration.kernel()
    for claim, verdict in found:
        if verdict.verdict == "proved":
            require_confirmed(verdict, judge(kernel, context, claim))


_HEADLINE: list[Quantity] = [
    Probability("fail"),
    ExpectedExamples(),
    Most("examples"),
    Most("rounds"),
]


def check(
    teacher: str | TeacherMaker | Question,
    cls: ClassOrPath,
    *,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    limits: Limits | None = None,
    symmetry: SymmetryUse = "auto",
    certificate: AnyPath | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report[Result]:
    """Play a teacher against every learner and every coin, for one target or each in turn.

    Once a target reaches a limit, those that would need an exploration of their own are not tried.
    If all is proved, the proof is written to `certificate`, for `verify`.
    """
    question = Question.of(teacher, parameters or {}, claims, claims_of, like, model, learner)
    cls = as_class(cls)
    asked = None if certificate is None else asked_of(question, symmetry, without_target)
    checker, budget = Checker(question, symmetry, asked is not None), Budget(limits)
    names = cls.targets if target is None else [target]
    results: list[Result] = []
    by_shape: dict[Hashable, Result] = {}
    stopped: Result | None = None
    for number, name in enumerate(names, 1):
        twin = by_shape.get(shape := cls.shape_from(name))
        if twin and stands_for_its_shape(twin, question):
            results.append(replace(twin, target=name))
        elif stopped:
            results.append(_not_tried(question, stopped, name))
        else:
            if progress:
                budget.progress = partial(_tell, progress, f"target {number}/{len(names)}")
            result = checker.check(cls.task(name, without_target=without_target), budget)
            results.append(result)
            by_shape[shape] = result
            stopped = result if result.limit else None
    report = reported(question, results, "proved")
    if certificate is not None and asked and report.verdict == "proved":
        proves = dict.fromkeys(claim.name for result in results for claim in result.claims)
        write_check(certificate, asked, list(proves), {one.target: one.proof for one in results})
    return report


def stands_for_its_shape(found: Findings, question: Question) -> bool:
    """Whether the targets that see the same error sets, in any order, have the same findings.

    A violation is told in its own target's names.
    """
    return not (found.verdict == "violated" or found.model.sees_order or question.has_python_claims)


def as_class(cls: ClassOrPath) -> HypothesisClass:
    return cls if isinstance(cls, HypothesisClass) else read_class(cls)


def reported(question: Question, results: Sequence[Found], best: Outcome) -> Report[Found]:
    require_own_claims_judged(
        question.all_claims,
        (c.name for r in results for c in r.claims if c.name not in dict(r.left_out)),
        (claim for result in results for claim in result.left_out),
    )
    return Report(overall((result.verdict for result in results), best), results)


def constants(context: Context) -> dict[str, Any]:
    task = context.task
    derived = constants_of(context.reference) if context.reference else {}
    sizes = {"m": task.m, "n": task.n, "k": task.k, "N": context.setting.N}
    return {**sizes, **derived, **context.dimensions}


def _tell(progress: Callable[[str], None], target: str, doing: str) -> None:
    progress(f"{target}: {doing}")


def _unknown(quantity: Quantity, m: int) -> Worst:
    ceiling = ceiling_of(quantity, m)
    return Worst(Fraction(0), float("inf") if ceiling is None else ceiling)


def _not_tried(question: Question, stopped: Result, target: str) -> Result:
    limit = f"not tried, because {stopped.target} had reached a limit"
    claims = [Verdict(*title_of(claim), "unknown", detail=limit) for claim in question.all_claims]
    m = stopped.constants["m"]
    fail, mean, examples, rounds = (_unknown(quantity, m) for quantity in _HEADLINE)
    return Result(
        target,
        "unknown",
        claims,
        [],
        {},
        stopped.model,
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
