"""`run`: seeded runs against one learner, judged against the same claims as `check`.

The code is played as it is, here or on workers. Nothing is assumed of it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.verdicts import overall
from teachcert.checks.findings import ClassOrPath, Findings, Report, as_class, constants, reported
from teachcert.checks.parallel import in_order
from teachcert.checks.question import AnyModel, Question, name_of
from teachcert.checks.sampled.evidence import (
    DEFAULT_LEVEL,
    checked_level,
    judge_runs,
    refuse_unjudgeable,
)
from teachcert.checks.sampled.statistics import Estimate
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.reference import Consistent, InputError, Run, SeededChance, Task, WorstCase
from teachcert.reference.chance.seeded import seeded_globals
from teachcert.reference.formats.frames import Figure, Row
from teachcert.reference.formats.records import Record
from teachcert.reference.learners import LEARNERS, Learner
from teachcert.reference.models import Custom, LearnerModel, as_model, is_within
from teachcert.reference.play import MAX_STEPS, play
from teachcert.reference.protocol import TeacherMaker
from teachcert.reference.replies import takes_batches
from teachcert.reference.runs import Ending, Step
from teachcert.reference.tree import Tree
from teachcert.usercode.evidence.memory import Memory

MAX_RUNS = 1_000_000
SECONDS_TO_CERTIFY = 3
PIECES = 16
"""Each takes a copy of the class to its worker, so there are few."""
REPEATED_STEPS = 300
SHARED = 20_000
"""How many recent steps and runs are looked through for an equal one."""

Played = tuple[tuple[Step, ...], Ending]
"""A run without its task, which a worker need not send back."""


@dataclass(frozen=True)
class Sample(Findings):
    runs: Sequence[Run] = field(repr=False)
    level: Fraction
    learner: str = "recorded"
    limit: str | None = None
    repeatable: bool = True
    """False if the code was seen to remember, or a run went another way with the same seed."""
    why_sampled: str | None = None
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
    cls, level, samples = as_class(cls), checked_level(level), list[Sample]()
    names = cls.targets if target is None else [target]
    limits: dict[str, Any] = {"seconds": seconds or Limits.seconds, "max_steps": max_steps}

    def tell(doing: str) -> None:
        if progress:
            progress(f"target {len(samples) + 1}/{len(names)}: {doing}")

    for name in names:
        task = cls.task(name, without_target=without_target)
        samples.append(sample(question, task, learner, runs, seed, level, executor, tell, **limits))
    return reported(question, samples, "consistent")


def sample(
    question: Question,
    where: Task | Tree,
    learner: str | Learner | None,
    runs: int,
    seed: int,
    level: Fraction = DEFAULT_LEVEL,
    executor: Executor | None = None,
    progress: Callable[[str], None] = lambda text: None,
    **limits: Any,
) -> Sample:
    """The runs on one task, or each on a uniform leaf of a tree, with the `limits` of a `Match`."""
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"the number of runs must be from 1 to {MAX_RUNS:,}")
    refuse_unjudgeable(question.all_claims)
    task = where if isinstance(where, Task) else where.leaf_task(where.leaves[0])
    with seeded_globals(seed):
        context = question.context(task, None, Budget())
        batches = takes_batches(question.start(context.setting))
    learner = learner or context.model.demanding_learner
    function, forced = question.learner_source(learner).maker, question.model is not None
    own_model = _model_played(function, context.model, task, forced, batches)
    if not is_within(own_model, context.model, task):
        context.model = own_model
    kept = None if isinstance(own_model, Custom) else own_model
    match = Match(question, where, learner, seed, model=kept, **limits)

    memory = Memory({"the teacher": question.source.maker, "the learner": function})
    played, limit = _played(match, runs, executor, progress)
    repeatable = (bool(limit) or match.repeats(played)) and not memory.change()
    if executor and not repeatable:  # each worker would start from the same memory, coins and all
        played, limit = _played(replace(match, question=replace(question)), runs, None, progress)
    found = judged(question, context, played, level, runs - len(played), match.seconds)
    return replace(found, learner=name_of(learner), limit=limit, repeatable=repeatable)


def _played(
    match: "Match", count: int, executor: Executor | None, progress: Callable[[str], None]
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


def judged(
    question: Question,
    context: Context,
    runs: Sequence[Run],
    level: Fraction,
    missing: int,
    seconds: float,
) -> Sample:
    """The verdicts on played or recorded runs. The optima get `seconds` of their own."""
    context.budget, context.seconds_to_certify = Budget(Limits(seconds=seconds)), SECONDS_TO_CERTIFY
    context.teaching_optimum()
    verdicts, left_out = judge_runs(question.all_claims, context, runs, level, missing)
    verdict = overall((one.verdict for one in verdicts), "consistent")
    about = context.optima, context.model, constants(context)
    return Sample(context.task.target, verdict, verdicts, left_out, *about, runs, level)


@dataclass(frozen=True)
class Match:
    """A teacher and a learner on one task. A run's coins depend on the seed and its number."""

    question: Question
    task: Task | Tree
    """Of a tree, each run draws a leaf."""
    learner: str | Learner
    seed: int = 0
    seconds: float = Limits.seconds
    max_steps: int = MAX_STEPS
    """Both limits are for each run."""
    model: LearnerModel | None = None
    """By default the question's. A user's cannot travel to a worker in any other way."""

    def runs(self, count: int, executor: Executor | None = None) -> Iterator[Run]:
        """That many, or up to the first that reaches a limit and so is unfinished."""
        if executor is None:
            yield from self._play(range(count))
            return
        size = -(-count // PIECES)
        pieces = [range(start, min(count, start + size)) for start in range(0, count, size)]
        with closing(in_order(executor, self.on_worker, pieces)) as results:
            for numbers, piece in zip(pieces, results, strict=True):
                for number, played in zip(numbers, piece, strict=False):
                    yield Run(self.task_of(number), *played)
                if piece[-1][1] == "unfinished":
                    return

    def on_worker(self, numbers: range) -> list[Played]:
        return [(one.steps, one.ending) for one in self._play(numbers)]

    def repeats(self, runs: Sequence[Run]) -> bool:
        """Whether the last run and the first few go the same way when they are played again."""
        numbers, left = [len(runs) - 1, *range(len(runs) - 1)], REPEATED_STEPS
        for number, again in zip(numbers, self._play(numbers), strict=False):
            if again.ending != "unfinished" and _replies(again) != _replies(runs[number]):
                return False
            if (left := left - max(len(again.steps), REPEATED_STEPS // 10)) <= 0:
                break
        return True

    def task_of(self, number: int) -> Task:
        if isinstance(self.task, Task):
            return self.task
        leaves, chance = self.task.leaves, SeededChance(f"leaf {self.seed} {number}")
        return self.task.leaf_task(leaves[chance.below(len(leaves))])

    def _play(self, numbers: Sequence[int]) -> Iterator[Run]:
        question, learner = self.question, self.question.learner_source(self.learner).maker
        for number in numbers:
            task, seed = self.task_of(number), f"{self.seed} {number}"
            budget, steps = Budget(Limits(seconds=self.seconds)), list[Step]()
            try:
                with seeded_globals(seed), budget.alarm():
                    one = play(
                        question.start(question.setting(task)),
                        task,
                        learner,
                        seed,
                        model=self.model or question.context(task, None, budget).model,
                        max_steps=self.max_steps,
                        on_step=partial(_note, steps, budget),
                    )
            except LimitReached:
                one = Run(task, tuple(steps), "unfinished")
            yield one
            if one.ending == "unfinished":
                return


def _note(steps: list[Step], budget: Budget, step: Step) -> None:
    steps.append(step)
    if not budget.seconds_left:  # the alarm rings only twice a second
        budget.poll()


def _replies(run: Run) -> list[object]:
    """Without the tosses, whose items are the teacher's own and need not compare equal."""
    return [(step.offered, step.reply, step.examples, step.figures) for step in run.steps]


def _model_played(
    learner: Learner, wanted: LearnerModel, task: Task, forced: bool, batches: bool
) -> LearnerModel:
    """The model that the learner plays by. No run can show that a learner is uniform."""
    own = next((model for known, model in LEARNERS.values() if known is learner), None)
    if own is None and hasattr(learner, "learner_model"):
        own = as_model(learner.learner_model)
    any_learner = Consistent() if task.k else WorstCase()
    if wanted.drawn_by_learner and own != wanted:
        if forced:
            raise InputError("only a learner that is uniform can play under the uniform model")
        return own if own and own.remembers_answers and not batches else any_learner
    if own is None or forced or not wanted.remembers_answers or is_within(own, wanted, task):
        return wanted
    return own if own.only_consistent else any_learner
