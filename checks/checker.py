"""Checking one task: explore it, judge the claims, and have the kernel confirm them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, TypeVar

from teachcert.checks.certificates.recording import Grounds, with_proof
from teachcert.checks.certificates.verifier import Verifier
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula
from teachcert.checks.claims.judging import judge, judge_claims, require_confirmed, with_witness
from teachcert.checks.claims.verdicts import Verdict, overall, title_of
from teachcert.checks.confirming import kernel_of
from teachcert.checks.conformance import conformance
from teachcert.checks.findings import Result, constants
from teachcert.checks.question import Question, name_of
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.kernel import Confirmed, Kernel, ProofRejected
from teachcert.exact.terms.game import Game, SymmetryUse
from teachcert.exact.terms.quantities import (
    ExpectedExamples,
    Most,
    Probability,
    Quantity,
    ceiling_of,
)
from teachcert.exact.terms.worst import Worst
from teachcert.reference import Setting, Task
from teachcert.reference.models import LearnerModel
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import StartOver, Subject, Way, until_settled
from teachcert.usercode.states import States

if TYPE_CHECKING:  # `verify` uses this module too, and loads no explorer
    from teachcert.exact.explorer import Exploration

Value = TypeVar("Value")


class Checker:
    """Checks task after task, and remembers the teacher's replies from one to the next."""

    def __init__(
        self, question: Question, symmetry: SymmetryUse = "auto", certify: bool = False
    ) -> None:
        self.question, self.symmetry = question, symmetry
        self.verifier = Verifier(question, symmetry) if certify else None
        """With it, each result that is proved comes with its proof."""
        self._subjects: dict[tuple[Setting, Source], Subject] = {}

    def subject(self, setting: Setting, source: Source | None = None) -> Subject:
        key = setting, source or self.question.source
        if key not in self._subjects:
            self._subjects[key] = self.question.subject(*key)
        return self._subjects[key]

    def forget(self) -> None:
        """Free the replies now: they are on a cycle, and the collector seldom runs."""
        for subject in self._subjects.values():
            subject.found.clear()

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
        from teachcert.exact.explorer.exploration import explored, no_collection

        game, context = self.game(task, budget)

        def attempt() -> tuple[Result, "Exploration"]:
            context.budget = budget
            with no_collection(game):  # the kernel keeps all that it lists, too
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
                for states in [one for one in subject.found.values() if isinstance(one, States)]:
                    with suppress(LimitReached, StartOver):
                        states.repeat(budget.poll, everything=True)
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
        confirmed: Confirmed = "none"
        try:
            if not unconfirmed and any(verdict.verdict == "proved" for verdict in verdicts):
                confirmed = _confirm(kernel_of(exploration), found, context)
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
            confirmed=confirmed,
            reductions=exploration.reductions,
        )


def why_by_history(game: Game) -> str | None:
    slow = (subject for subject in game.subjects if not (subject.by_value or subject.doubt))
    if (one := next(slow, None)) is None:
        return None
    afresh = ", so each run is on freshly loaded code" * (one.way is Way.RELOADED)
    return f"for the {one.role}, {one.reason}{afresh}"


def _confirm(
    kernel: Kernel, found: Sequence[tuple[Claim | Formula, Verdict]], context: Context
) -> Confirmed:
    """Judge what was proved once more, from the kernel's values alone."""
    for claim, verdict in found:
        if verdict.verdict == "proved":
            require_confirmed(verdict, judge(kernel, context, claim))
    return kernel.confirmed


_HEADLINE: list[Quantity] = [
    Probability("fail"),
    ExpectedExamples(),
    Most("examples"),
    Most("rounds"),
]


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
