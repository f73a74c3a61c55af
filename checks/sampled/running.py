"""`run`: seeded runs against one learner, judged against the same claims as `check`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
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
from teachcert.checks.sampled.learner_choice import is_ours, model_played
from teachcert.checks.sampled.playing import (
    Match,
    require_repeatable_learner,
    require_repeatable_teacher,
)
from teachcert.exact.budget import Budget, Limits
from teachcert.reference import (
    InputError,
    Run,
)
from teachcert.reference.formats.frames import Figure, Row
from teachcert.reference.learners import Learner
from teachcert.reference.models import Custom, is_within
from teachcert.reference.play import MAX_STEPS
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.replies import takes_batches

MAX_RUNS = 1_000_000
SECONDS_TO_CERTIFY = 3
SHARED = 20_000
"""How many recent steps and runs are looked through for an equal one."""


@dataclass(frozen=True)
class Sample(Findings):
    runs: Sequence[Run]
    learner: str
    level: Fraction
    limit: str | None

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

    def columns(self) -> Row:
        counts = self.observed
        return {
            **super().columns(),
            "runs": len(counts),
            "failed": self.failed,
            "least_examples": min(counts, default=None),
            "mean_examples": Figure.of(Fraction(sum(counts), len(counts)) if counts else None),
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
    question = Question.of(teacher, parameters or {}, claims, claims_of, None, model)
    if question.like:
        raise InputError("sampled runs cannot judge conformance: use check")
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"the number of runs must be from 1 to {MAX_RUNS:,}")
    level = checked_level(level)
    refuse_unjudgeable(question.all_claims)
    cls = as_class(cls)
    names = cls.targets if target is None else [target]
    limits = Limits(seconds=seconds or Limits.seconds)
    samples = []
    for number, name in enumerate(names, 1):
        task = cls.task(name, without_target=without_target)
        subject = question.subject(question.setting(task))
        context = question.context(task, subject, Budget(limits))
        chosen = learner or context.model.demanding_learner
        function, forced = question.learner_source(chosen).maker, question.model is not None
        own_model = model_played(
            function, context.model, task, forced, takes_batches(subject.first)
        )
        if not is_within(own_model, context.model, task):
            context.model = own_model
        kept = None if isinstance(own_model, Custom) else own_model
        match = Match(question, task, chosen, kept, seed, max_steps, limits)
        played: list[Run] = []
        try:
            for one in _sharing(match.runs(runs, executor)):
                played.append(one)
                if progress:
                    progress(f"target {number}/{len(names)}: {len(played):,} of {runs:,} runs")
            limit = _limit_reached(played, max_steps)
        except BrokenExecutor as lost:
            played.append(Run(task, (), "unfinished"))
            limit = str(lost)
        if not subject.is_ours:
            require_repeatable_teacher(subject, played)
        if not limit and not (is_ours(function) and kept):
            require_repeatable_learner(match, played)
        findings = findings_of(question, context, played, level, runs - len(played))
        learner_name = name_of(chosen)
        samples.append(
            Sample(**vars(findings), runs=played, learner=learner_name, level=level, limit=limit)
        )
    return reported(question, samples, "consistent")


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


def _sharing(runs: Iterable[Run]) -> Iterator[Run]:
    """The same runs in less memory: steps that came before are kept once, and so are whole runs."""
    step_once, steps_once = (lru_cache(SHARED)(lambda value: value) for _ in range(2))
    for one in runs:
        yield Run(one.task, steps_once(tuple(map(step_once, one.steps))), one.ending)


def _limit_reached(runs: Sequence[Run], max_steps: int) -> str | None:
    if runs[-1].ending != "unfinished":
        return None
    steps = len(runs[-1].steps)
    cause = "steps" if steps >= max_steps else "time or memory"
    return f"run {len(runs):,} reached the limit on {cause} at step {steps:,}"
