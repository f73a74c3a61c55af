"""`run`: seeded runs against one learner, judged against the same claims as `check`."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.verdicts import overall
from teachcert.checks.findings import ClassOrPath, Findings, Report, as_class, constants, reported
from teachcert.checks.question import AnyModel, Question, name_of
from teachcert.checks.sampled.evidence import (
    DEFAULT_LEVEL,
    checked_level,
    judge_runs,
    refuse_unjudgeable,
)
from teachcert.checks.sampled.learner_choice import model_played
from teachcert.checks.sampled.playing import Match
from teachcert.checks.sampled.statistics import Estimate
from teachcert.exact.budget import Budget, Limits
from teachcert.reference import InputError, Run, Task
from teachcert.reference.chance.seeded import seeded_globals
from teachcert.reference.formats.frames import Figure, Row
from teachcert.reference.formats.records import Record
from teachcert.reference.learners import Learner
from teachcert.reference.models import Custom, is_within
from teachcert.reference.play import MAX_STEPS
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.replies import takes_batches
from teachcert.reference.tree import Tree
from teachcert.usercode.evidence.memory import Memory

MAX_RUNS = 1_000_000
SECONDS_TO_CERTIFY = 3
SHARED = 20_000
"""How many recent steps and runs are looked through for an equal one."""


@dataclass(frozen=True)
class Plan:
    """How a sample is taken. The limits are for each run."""

    runs: int = 100
    seed: int = 0
    level: Fraction = DEFAULT_LEVEL
    seconds: float | None = None
    max_steps: int = MAX_STEPS

    def __post_init__(self) -> None:
        if not 1 <= self.runs <= MAX_RUNS:
            raise InputError(f"the number of runs must be from 1 to {MAX_RUNS:,}")
        checked_level(self.level)


@dataclass(frozen=True)
class Sample(Findings):
    runs: Sequence[Run] = field(repr=False)
    learner: str
    level: Fraction
    limit: str | None
    repeatable: bool = field(default=True, kw_only=True)
    """False if the code was seen to remember, or a run went another way with the same seed."""
    why_sampled: str | None = field(default=None, kw_only=True)
    """What stopped `check`, if that was tried first."""

    @property
    def examples(self) -> list[int]:
        """How many each run sent."""
        return [len(run.sent) for run in self.runs]

    @property
    def observed(self) -> list[int]:
        """The same without a run that was stopped before its first step, which shows nothing."""
        return [len(run.sent) for run in self.runs if run.steps or run.ending != "unfinished"]

    @property
    def failed(self) -> int:
        """How many runs ended in FAIL."""
        return sum(run.ending == "fail" for run in self.runs)

    @cached_property
    def mean_examples(self) -> Estimate | None:
        return Estimate.of(self.observed, self.constants["m"]) if self.observed else None

    def record(self) -> Record:
        counts = {"examples": self.examples, "mean_examples": self.mean_examples}
        return super().record() | counts | {"endings": [run.ending for run in self.runs]}

    def columns(self) -> Row:
        counts, mean = self.observed, self.mean_examples
        return {
            **super().columns(),
            "runs": len(counts),
            "failed": self.failed,
            "least_examples": min(counts, default=None),
            "mean_examples": Figure.of(mean.mean if mean else None),
            "mean_error": Figure.of(mean.error if mean else None),
            "most_examples": max(counts, default=None),
        }


def run(
    teacher: str | TeacherMaker | Question,
    cls: ClassOrPath,
    *,
    learner: str | Learner | None = None,
    runs: int = 100,
    seed: int = 0,
    level: Fraction = DEFAULT_LEVEL,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    seconds: float | None = None,
    max_steps: int = MAX_STEPS,
    executor: Executor | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report[Sample]:
    """Play seeded runs for one target or each in turn. The best verdict is "consistent".

    The learner defaults to a demanding one of the teacher's model. An `executor` changes no result.
    """
    question = Question.of(teacher, parameters or {}, claims, claims_of, None, model, sampled=True)
    if question.like:
        raise InputError("sampled runs cannot judge conformance: use check")
    cls = as_class(cls)
    names = cls.targets if target is None else [target]
    plan, samples = Plan(runs, seed, level, seconds, max_steps), list[Sample]()

    def tell(doing: str) -> None:
        if progress:
            progress(f"target {len(samples) + 1}/{len(names)}: {doing}")

    for name in names:
        task = cls.task(name, without_target=without_target)
        samples.append(sample(question, task, learner, plan, executor, tell))
    return reported(question, samples, "consistent")


def sample(
    question: Question,
    where: Task | Tree,
    learner: str | Learner | None,
    plan: Plan,
    executor: Executor | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Sample:
    """The runs on one task, or each on a uniform leaf of a tree, and their verdicts."""
    refuse_unjudgeable(question.all_claims)
    task = where if isinstance(where, Task) else where.leaf_task(where.leaves[0])
    limits = Limits(seconds=plan.seconds or Limits.seconds)
    with seeded_globals(plan.seed):
        context = question.context(task, None, Budget(limits))
        batches = takes_batches(question.start(context.setting))
    learner = learner or context.model.demanding_learner
    function, forced = question.learner_source(learner).maker, question.model is not None
    own_model = model_played(function, context.model, task, forced, batches)
    if not is_within(own_model, context.model, task):
        context.model = own_model
    kept = None if isinstance(own_model, Custom) else own_model
    match = Match(question, where, learner, kept, plan.seed, plan.max_steps, limits)

    memory = Memory({"the teacher": question.source.maker, "the learner": function})
    played, limit = _played(match, plan.runs, executor, progress)
    repeatable = (bool(limit) or match.repeats(played)) and not memory.change()
    if executor and not repeatable:  # each worker would start from the same memory, coins and all
        played, limit = _played(
            replace(match, question=replace(question)), plan.runs, None, progress
        )
    level = checked_level(plan.level)
    findings = findings_of(question, context, played, level, plan.runs - len(played))
    how: dict[str, Any] = {"learner": name_of(learner), "level": level, "limit": limit}
    return Sample(**vars(findings), **how, runs=played, repeatable=repeatable)


def _played(
    match: Match, count: int, executor: Executor | None, progress: Callable[[str], None]
) -> tuple[list[Run], str | None]:
    """The runs, and the limit that stopped them. Equal steps and runs are kept once."""
    step_once, steps_once = (lru_cache(SHARED)(lambda value: value) for _ in range(2))
    runs: list[Run] = []
    try:
        for one in match.runs(count, executor):
            runs.append(Run(one.task, steps_once(tuple(map(step_once, one.steps))), one.ending))
            progress(f"{len(runs):,} of {count:,} runs")
    except BrokenExecutor as lost:
        return [*runs, Run(match.task_of(len(runs)), (), "unfinished")], str(lost)
    if runs[-1].ending != "unfinished":
        return runs, None
    steps = len(runs[-1].steps)
    cause = "steps" if steps >= match.max_steps else "time or memory"
    return runs, f"run {len(runs):,} reached the limit on {cause} at step {steps:,}"


def findings_of(
    question: Question, context: Context, runs: Sequence[Run], level: Fraction, missing: int
) -> Findings:
    """The verdicts on played or recorded runs. The optima get a time limit of their own."""
    context.budget = Budget(context.budget.limits)
    context.seconds_to_certify = SECONDS_TO_CERTIFY
    context.teaching_optimum()
    verdicts, left_out = judge_runs(question.all_claims, context, runs, level, missing)
    return Findings(
        context.task.target,
        overall((verdict.verdict for verdict in verdicts), "consistent"),
        verdicts,
        left_out,
        context.optima,
        context.model,
        constants(context),
    )
