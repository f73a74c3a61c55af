"""`check`: exact worst cases over every learner, and a verdict on each claim."""

from teachcert.checks.findings import ClassOrPath, Findings, Found, IF_SYMMETRIC, Report, Result, as_class, constants, reported
from teachcert.checks.checker import Checker, unfinished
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
    executor: Executor | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report[Result]:
    """Play a teacher against every learner and every coin, for one target or each in turn.

    Once a target reaches a limit, those that would need an exploration of their own are not tried.
    If all is proved, the proof is written to `certificate`, for `verify`.
    An `executor` shares out the targets and changes no value, but keeps no `strategy`.
    """
    question = Question.of(teacher, parameters or {}, claims, claims_of, like, model, learner)
    cls = as_class(cls)
    asked = None if certificate is None else asked_of(question, symmetry, without_target)
    checker, budget = Checker(question, symmetry, asked is not None), Budget(limits)
    names = cls.targets if target is None else [target]
    results: list[Result] = []
    by_shape: dict[Hashable, Result] = {}
    stopped: Result | None = None
    task_for = partial(cls.task, without_target=without_target)
    shapes = {name: cls.shape_from(name) for name in names}
    first = checker.game(task_for(names[0]), budget)[1]
    if first.model.sees_order or question.has_python_claims:  # they can tell such targets apart
        shapes = {name: name for name in names}
    distinct = {shape: name for name, shape in reversed(shapes.items())}
    tasks = (task_for(name) for name in names if distinct[shapes[name]] == name)
    executor = executor if len(distinct) > 1 else None
    with closing(_from_workers(executor, checker, tasks, budget)) as ahead:
        for number, name in enumerate(names, 1):
            twin = by_shape.get(shapes[name])
            if twin and twin.verdict != "violated":  # a violation is told in its target's names
                results.append(replace(twin, target=name))
            elif stopped:
                results.append(_not_tried(question, stopped, name))
            else:
                if progress:
                    budget.progress = partial(_tell, progress, f"target {number}/{len(names)}")
                try:
                    result = None if twin else next(ahead)
                except BrokenExecutor as lost:
                    result = unfinished(question, first.model, first.m, name, str(lost))
                results.append(result := result or checker.check(task_for(name), budget))
                by_shape[shapes[name]] = result
                stopped = result if result.limit else None
    report = reported(question, results, "proved")
    if certificate is not None and asked and report.verdict == "proved":
        proves = dict.fromkeys(claim.name for result in results for claim in result.claims)
        write_check(certificate, asked, list(proves), {one.target: one.proof for one in results})
    return report


def _from_workers(
    executor: Executor | None, checker: Checker, tasks: Iterator[Task], budget: Budget
) -> Generator[Result | None, None, None]:
    """The result for each task, or None where it is to be found here, with its learners."""
    if executor is None:
        yield from repeat(None)
    tasks, copies = tee(tasks)
    deadline = time.time() + budget.seconds_left  # by the clock that other machines have too
    work = partial(_check_one, checker.question, checker.symmetry, bool(checker.verifier), budget.limits, deadline)
    with closing(in_order(executor, work, tasks)) as results:
        for task, result in zip(copies, results, strict=True):
            yield result and replace(result, model=checker.game(task, budget)[1].model)


def _check_one(
    question: Question, symmetry: SymmetryUse, certify: bool, limits: Limits, deadline: float, task: Task
) -> Result | None:
    budget = Budget(limits)
    budget.spend(limits.seconds - (deadline - time.time()))
    result = Checker(question, symmetry, certify).check(task, budget)
    return None if result.verdict == "violated" else replace(result, model=WorstCase())


def _tell(progress: Callable[[str], None], target: str, doing: str) -> None:
    progress(f"{target}: {doing}")


def _not_tried(question: Question, stopped: Result, target: str) -> Result:
    limit = f"not tried, because {stopped.target} had reached a limit"
    return unfinished(question, stopped.model, stopped.constants["m"], target, limit)


