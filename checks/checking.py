"""`check`: exact worst cases over every learner, and a verdict on each claim."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Generic, TypeVar

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import refuse_hidden_figures
from teachcert.checks.claims.judging import judge_bounds, judge_formula
from teachcert.checks.claims.summary import claims_summary, standings
from teachcert.checks.claims.verdicts import (
    LeftOut,
    Outcome,
    Verdict,
    judge_all,
    overall,
    require_own_claims_judged,
    title_of,
)
from teachcert.checks.conformance import conformance
from teachcert.checks.frames import claim_rows, worst_figure
from teachcert.checks.paper.catalog import Entry, constants_of
from teachcert.checks.question import Question
from teachcert.exact.budget import Budget, LimitReached
from teachcert.exact.explorer import (
    ExpectedExamples,
    Exploration,
    Limits,
    Most,
    Probability,
    Worst,
    explore,
)
from teachcert.exact.explorer.exploration import SymmetryUse
from teachcert.exact.explorer.oracle import Oracle
from teachcert.exact.explorer.quantities import Quantity, ceiling_of
from teachcert.exact.optima import Optimum
from teachcert.reference import HypothesisClass, Setting, Task, read_class
from teachcert.reference.formats.frames import Row, Tabular
from teachcert.reference.models import LearnerModel
from teachcert.reference.protocol import TeacherMaker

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
    """m, n, k, N, and what the reference teacher derives from them."""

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
        return f"{self.verdict} for target {self.target}. {claims_summary(standings([self]))}"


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
    symmetry_tests: int | None
    """If the teacher's declared symmetry was relied on, at how many states it was tested."""

    def columns(self) -> Row:
        names = "fail_probability", "expected_examples", "max_examples", "max_rounds"
        worsts = {name: worst_figure(getattr(self, name), bool(self.limit)) for name in names}
        return {**super().columns(), **worsts}

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "worst", bool(self.limit))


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
        return f"{self.verdict} for {count:,} of {len(self.results):,} targets. {claims}"


class Checker:
    """Checks task after task, and remembers the teacher's replies from one to the next."""

    def __init__(self, question: Question, symmetry: SymmetryUse = "auto") -> None:
        self.question, self.symmetry = question, symmetry
        self._oracles: dict[tuple[Setting, bool], Oracle] = {}
        self._started: Setting | None = None

    def oracle(self, setting: Setting, entry: Entry | None = None) -> Oracle:
        key = setting, entry is None
        if key not in self._oracles:
            self._oracles[key] = Oracle.starting(
                lambda: self.question.start(setting, entry), setting.m
            )
        elif entry is None and setting != self._started:
            self.question.start(setting)  # a start may put its N in a global
        if entry is None:
            self._started = setting
        return self._oracles[key]

    def explore(self, task: Task, budget: Budget) -> tuple[Exploration, Context]:
        oracle = self.oracle(self.question.setting(task))
        context = self.question.context(task, oracle.teacher(oracle.start), budget)
        return explore(oracle, task, context.model, limits=budget, symmetry=self.symmetry), context

    def check(self, task: Task, budget: Budget | None = None) -> Result:
        return self.judge(*self.explore(task, budget or Budget()))

    def judge(self, exploration: Exploration, context: Context) -> Result:
        question, task, oracle = self.question, context.task, exploration.arena.oracle
        refuse_hidden_figures(question.all_claims, exploration.figures)
        like = []
        if question.liked:
            reference = self.oracle(context.setting, question.liked)
            if exploration.limit:  # the two may still differ early on
                context.budget = exploration.budget.overtime()
            like.append(conformance(oracle, reference, str(question.like), context))
        if exploration.limit:
            context.budget = exploration.budget.overtime()
        context.teaching_optimum()
        if exploration.limit:
            exploration = replace(exploration, budget=exploration.budget.overtime())

        def reports(figure: str) -> bool:
            return figure in exploration.figures or bool(exploration.limit)

        verdicts, left_out = judge_all(
            question.all_claims,
            context,
            reports,
            partial(judge_bounds, exploration),
            partial(judge_formula, exploration, context),
        )
        limit = exploration.limit

        def worst(quantity: Quantity) -> Worst:
            nonlocal limit
            try:
                return exploration.worst(quantity)
            except LimitReached as reached:
                limit = limit or str(reached)
                return _unknown(quantity, task.m)

        fail, mean, examples, rounds = map(worst, _HEADLINE)
        figures = {name: worst(Most(name)) for name in exploration.figures if name != "growth"}
        claims = [*verdicts, *like]
        return Result(
            task.target,
            overall([*(claim.verdict for claim in claims), "unknown" if limit else "proved"]),
            claims,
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
        )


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
    claims_of: str | None = None,
    like: str | None = None,
    model: LearnerModel | str | None = None,
    limits: Limits | None = None,
    symmetry: SymmetryUse = "auto",
    progress: Callable[[str], None] | None = None,
) -> Report[Result]:
    """Play a teacher against every learner and every coin, for one target or each in turn.

    Once a target reaches a limit, those that would need an exploration of their own are not tried.
    """
    question = Question.of(teacher, parameters or {}, claims, claims_of, like, model)
    cls = as_class(cls)
    checker, budget = Checker(question, symmetry), Budget(limits)
    names = cls.targets if target is None else [target]
    results: list[Result] = []
    by_shape: dict[Hashable, Result] = {}
    stopped: Result | None = None
    for number, name in enumerate(names, 1):
        twin = by_shape.get(shape := cls.shape_from(name))
        if twin and twin.verdict != "violated":  # a violation is told in its own target's names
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
    return reported(question, results, "proved")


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
    return {"m": task.m, "n": task.n, "k": task.k, "N": context.setting.N, **derived}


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
        None,
    )
