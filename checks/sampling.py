"""`run`: seeded runs against one learner, judged against the same claims as `check`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from teachcert.checks import loading
from teachcert.checks.checking import ClassOrPath, Findings, Report, as_class, constants, reported
from teachcert.checks.claims import Claim
from teachcert.checks.evidence import DEFAULT_LEVEL, checked_level, judge_runs, refuse_unjudgeable
from teachcert.checks.question import Question
from teachcert.checks.verdicts import overall
from teachcert.exact.explorer import Limits
from teachcert.exact.explorer.branching import NOT_REPEATABLE
from teachcert.exact.explorer.limits import Budget, LimitReached
from teachcert.exact.explorer.purity import StateTable, is_reference, repeating
from teachcert.reference import (
    Consistent,
    InputError,
    LearnerError,
    Run,
    Smooth,
    Task,
    TeacherError,
    Uniform,
    WorstCase,
)
from teachcert.reference.learners import LEARNERS, Learner
from teachcert.reference.models import LearnerModel, is_within
from teachcert.reference.play import MAX_STEPS, play
from teachcert.reference.protocol import AnyTeacher, TeacherMaker
from teachcert.reference.runs import Ending, Step
from teachcert.reference.scripted import OffScript, replayed

MAX_RUNS = 1_000_000
REPEATED_STEPS = 300
SECONDS_TO_CERTIFY = 3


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
    claims_of: str | None = None,
    model: LearnerModel | str | None = None,
    seconds: float | None = None,
    max_steps: int = MAX_STEPS,
    executor: Executor | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report[Sample]:
    """Play seeded runs for one target or each in turn. The best verdict is "consistent".

    The learner defaults to a demanding one of the teacher's model. An `executor` changes no result.
    """
    question = teacher
    if not isinstance(question, Question):
        question = Question(question, parameters or {}, claims, claims_of, None, model)
    if question.like:
        raise InputError("sampled runs cannot judge conformance: use check")
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"the number of runs must be from 1 to {MAX_RUNS:,}")
    level = checked_level(level)
    refuse_unjudgeable(question.all_claims)
    cls = as_class(cls)
    names = cls.targets if target is None else [target]
    samples = []
    for number, name in enumerate(names, 1):
        task = cls.task(name, without_target=without_target)
        budget = Budget(Limits(seconds=seconds or Limits.seconds))
        start = question.start(question.setting(task))
        context = question.context(task, start, budget)
        chosen = learner or _default_learner(context.model)
        own_model = _model_of(chosen, context.model, task, question.model is not None)
        if not is_within(own_model, context.model, task):
            context.model = own_model
        job = _Job(question, task, chosen, _source_of(chosen), own_model, seed, max_steps, seconds)
        played: list[Run] = []
        limit = None
        for steps, ending in _outcomes(job, runs, executor):
            played.append(Run(task, steps, ending))
            if progress:
                progress(f"target {number}/{len(names)}: {len(played):,} of {runs:,} runs")
            if ending == "unfinished":
                cause = "steps" if len(steps) >= max_steps else "time or memory"
                limit = f"run {len(played):,} reached the limit on {cause} at step {len(steps):,}"
                break
        if not is_reference(start):
            _require_repeatable(question, start, played)
        if not limit and all(_learner(chosen) is not known for known, _ in LEARNERS.values()):
            _require_repeatable_learner(job, played)
        context.budget = Budget(budget.limits)
        context.seconds_to_certify = SECONDS_TO_CERTIFY
        context.teaching_optimum()
        verdicts, left_out = judge_runs(
            question.all_claims, context, played, level, runs - len(played)
        )
        samples.append(
            Sample(
                task.target,
                overall((verdict.verdict for verdict in verdicts), "consistent"),
                verdicts,
                left_out,
                context.optima,
                context.model,
                constants(context),
                played,
                str(getattr(chosen, "__name__", chosen)),
                level,
                limit,
            )
        )
    return reported(question, samples, "consistent")


@dataclass(frozen=True)
class _Job:
    question: Question
    task: Task
    learner: str | Learner
    learner_source: bytes | None
    model: LearnerModel
    seed: int
    max_steps: int
    seconds: float | None

    def play(self, numbers: range) -> Iterator[tuple[tuple[Step, ...], Ending]]:
        if self.learner_source is not None:
            loading.ship(str(self.learner), self.learner_source)
        teacher = self.question.start(self.question.setting(self.task))
        learner = _learner(self.learner)
        for number in numbers:
            budget = Budget(Limits(seconds=self.seconds or Limits.seconds))
            steps: list[Step] = []
            try:
                with budget.alarm():
                    seed = f"{self.seed} {number}"
                    one = play(
                        teacher,
                        self.task,
                        learner,
                        seed,
                        model=self.model,
                        max_steps=self.max_steps,
                        on_step=partial(_note, steps, budget),
                    )
            except LimitReached:
                one = Run(self.task, tuple(steps), "unfinished")
            yield one.steps, one.ending
            if one.ending == "unfinished":
                return

    def play_all(self, numbers: range) -> list[tuple[tuple[Step, ...], Ending]]:
        return list(self.play(numbers))


def _note(steps: list[Step], budget: Budget, step: Step) -> None:
    steps.append(step)
    if not budget.seconds_left:  # the alarm rings in the main thread only
        budget.poll()


def _outcomes(
    job: _Job, runs: int, executor: Executor | None
) -> Iterator[tuple[tuple[Step, ...], Ending]]:
    if executor is None:
        yield from job.play(range(runs))
        return
    size = -(-runs // 16)
    chunks = [range(start, min(runs, start + size)) for start in range(0, runs, size)]
    for outcomes in executor.map(job.play_all, chunks):
        yield from outcomes


def _default_learner(model: LearnerModel) -> str:
    return {Uniform: "uniform", Smooth: "closest"}.get(type(model), "stubborn")


def _source_of(learner: str | Learner) -> bytes | None:
    in_file = isinstance(learner, str) and loading.is_file_reference(learner)
    return loading.source_of(str(learner)) if in_file else None


def _learner(learner: str | Learner) -> Learner:
    if not isinstance(learner, str):
        return learner
    if loading.is_file_reference(learner):
        loaded: Learner = loading.load(learner)
        return loaded
    if learner.lower() not in LEARNERS:
        raise InputError(
            f"there is no learner named {learner!r}: choose from {', '.join(LEARNERS)}, "
            "or give your own learner as FILE.py:NAME"
        )
    return LEARNERS[learner.lower()][0]


def _model_of(
    learner: str | Learner, wanted: LearnerModel, task: Task, forced: bool
) -> LearnerModel:
    """The model that the learner plays by. No run can show that a learner is uniform."""
    function = _learner(learner)
    own = next((model for known, model in LEARNERS.values() if known is function), None)
    own = own or getattr(function, "learner_model", None)
    any_learner = Consistent() if task.k else WorstCase()
    if isinstance(wanted, Uniform) and own != wanted:
        if forced:
            raise InputError("only a learner that is uniform can play under the uniform model")
        return own if isinstance(own, Smooth) else any_learner
    if own is None or forced or not isinstance(wanted, Smooth) or is_within(own, wanted, task):
        return wanted
    return own if isinstance(own, Consistent) else any_learner


def _require_repeatable(question: Question, start: AnyTeacher, runs: Sequence[Run]) -> None:
    """Play the first steps again from a new teacher, with the coins falling as they did."""
    table, left = StateTable(), REPEATED_STEPS
    held = [table.hold(start)]
    with repeating(set(table.kinds)):
        for one in runs:
            steps = one.steps[:left]
            try:
                again = list(replayed(question.start(question.setting(one.task)), one.task, steps))
            except OffScript as error:
                raise TeacherError(NOT_REPEATABLE) from error
            if tuple(step for step, _ in again) != steps:
                raise TeacherError(NOT_REPEATABLE)
            held += [table.hold(state) for _, state in again[:20] if state is not None]
            if (left := left - len(steps)) <= 0:
                break
    if table.hold(question.start(question.setting(runs[0].task))) is not held[0]:
        raise TeacherError(NOT_REPEATABLE)


def _require_repeatable_learner(job: _Job, runs: Sequence[Run]) -> None:
    """Play the first runs again, since a seed is worth nothing if they then go another way."""
    left = REPEATED_STEPS
    for one, (steps, ending) in zip(runs, job.play(range(len(runs))), strict=False):
        offers = [step.offered for step in steps]
        if ending != "unfinished" and offers != [step.offered for step in one.steps]:
            raise LearnerError(
                "the learner is at fault: with the same seed it gave other answers. Take its "
                "randomness from `chance`, and its memory from `view.steps`."
            )
        if (left := left - max(len(steps), REPEATED_STEPS // 10)) <= 0:
            break
