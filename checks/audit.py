"""`audit`: runs that some other program recorded, judged as `run` judges its own."""

import inspect
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any, NoReturn

from teachcert.checks.catalog import TEACHERS
from teachcert.checks.checking import ClassOrPath, Report, as_class, constants, reported
from teachcert.checks.claims import Claim
from teachcert.checks.context import Context
from teachcert.checks.evidence import DEFAULT_LEVEL, checked_level, judge_runs, refuse_unjudgeable
from teachcert.checks.question import Question
from teachcert.checks.sampling import SECONDS_TO_CERTIFY, Sample
from teachcert.checks.verdicts import overall
from teachcert.exact.explorer.limits import Budget, Limits
from teachcert.exact.optima import SetReport, describe_set
from teachcert.reference import HypothesisClass, InputError, LearnerError, Run, Setting, Task
from teachcert.reference.classes import ErrorSets
from teachcert.reference.log import Header, Log, LoggedRun, LoggedStep, log_lines, read_log
from teachcert.reference.models import LearnerModel
from teachcert.reference.names import quoted
from teachcert.reference.numbers import fraction, is_exact
from teachcert.reference.output import write_text
from teachcert.reference.play import Lesson
from teachcert.reference.runs import Step

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Audit(Sample):
    teacher: str | None
    """The reference teacher whose claims were judged."""
    places: Sequence[str]
    """For each run, the file and line where it starts."""
    sets: Sequence[SetReport]
    """For each run, whether what it sent is a teaching set, a minimal one and a minimum one."""


def audit(
    cls: ClassOrPath,
    *logs: Path,
    teacher: str | None = None,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    model: LearnerModel | str | None = None,
    level: Fraction = DEFAULT_LEVEL,
    seconds: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report[Audit]:
    """Check that the learner of each logged run was legal, and judge the runs against the claims.

    `teacher` names the reference teacher whose claims apply. Without it, the logs' header may name
    one, with its parameters and model. `target` is for runs whose log names none.
    """
    cls, level, read = as_class(cls), checked_level(level), _read(logs)
    header = read[0].header if teacher is None else Header(read[0].header.without_target)
    teacher = teacher or header.teacher
    if teacher is not None and teacher.lower() not in TEACHERS:
        raise InputError(
            f"there is no reference teacher named {quoted(teacher)}: "
            f"choose from {', '.join(TEACHERS)}"
        )
    parameters = {**header.parameters, **(parameters or {})}
    question = Question(teacher or _Elsewhere, parameters, claims, model=model or header.model)
    refuse_unjudgeable(question.all_claims)

    by_target: dict[str | None, list[tuple[str, LoggedRun]]] = defaultdict(list)
    for log in read:
        for run in log.runs:
            if target is not None and run.target not in (None, target):
                raise InputError(f"{log.source} has a run with target {run.target}, not {target}")
            only = cls.targets[0] if len(cls.targets) == 1 else None
            by_target[run.target or target or only].append((log.source, run))
    if None in by_target:
        raise InputError(f"{by_target[None][0][0]} does not name its target: give --target")

    audits = []
    for number, (name, logged) in enumerate(by_target.items(), 1):
        if progress:
            progress(f"target {number}/{len(by_target)}")
        task = cls.task(name, without_target=without_target or header.without_target)
        budget = Budget(Limits(seconds=seconds or Limits.seconds))
        context = question.context(task, question.start(question.setting(task)), budget)
        audits.append(_audit(question, _Resolver(cls, context), logged, read, level))
    return reported(question, audits, "consistent")


def write_log(
    path: Path, report: Report[Sample], question: Question, planned: int | None = None
) -> None:
    """Record the runs of `run`, with what `audit` needs in order to judge them alike."""
    runs = [run for sample in report.results for run in sample.runs]
    entry = question.borrowed
    taken = {"N", *(inspect.signature(entry.maker).parameters if entry else question.parameters)}
    header = Header(
        runs[0].task.k > 0,
        next((name for name, known in TEACHERS.items() if known is entry), None),
        {
            name: fraction(value)
            for name, value in question.parameters.items()
            if name in taken and is_exact(value) and value >= 0
        },
        str(report.results[0].model),
    )
    write_text(path, "".join(log_lines(header, runs, planned)))


class _Elsewhere:
    """Stands for a teacher of which only the logs are known."""

    def __init__(self, setting: Setting, /, **parameters: object) -> None:
        pass

    def respond(self, wrong: object, chance: object) -> NoReturn:
        raise NotImplementedError("a recorded teacher cannot be asked")


def _read(paths: Sequence[Path]) -> list[Log]:
    if not paths:
        raise InputError("give at least one log")
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError("a log is given twice, and its runs would count twice")
    logs = [read_log(os.fspath(path)) for path in paths]
    for log in logs:
        if not log.runs:
            raise InputError(f"{log.source} holds no run")
        if log.header != logs[0].header:
            raise InputError(
                f"the headers of {logs[0].source} and {log.source} disagree: audit them apart"
            )
    return logs


def _audit(
    question: Question,
    resolver: "_Resolver",
    logged: Sequence[tuple[str, LoggedRun]],
    logs: Sequence[Log],
    level: Fraction,
) -> Audit:
    context = resolver.context
    runs = [resolver.run(source, run) for source, run in logged]
    places = [f"{s}: line {run.steps[0].line if run.steps else run.last_line}" for s, run in logged]
    limits = [
        *(
            f"the run at {place} has no end, so the log may have been cut short"
            for place, run in zip(places, runs, strict=True)
            if run.ending == "unfinished"
        ),
        *(f"{log.source} lacks {log.missing:,} of its runs" for log in logs if log.missing),
    ]
    context.budget = Budget(context.budget.limits)
    context.seconds_to_certify = SECONDS_TO_CERTIFY
    context.teaching_optimum()
    missing = sum(log.missing for log in logs)
    verdicts, left_out = judge_runs(question.all_claims, context, runs, level, missing)
    described = cache(lambda sent: _described(context, sent))
    return Audit(
        context.task.target,
        overall((verdict.verdict for verdict in verdicts), "consistent"),
        verdicts,
        left_out,
        context.optima,
        context.model,
        constants(context),
        runs,
        "recorded",
        level,
        next(iter(limits), None),
        question.teacher if isinstance(question.teacher, str) else None,
        places,
        [described(run.sent) for run in runs],
    )


def _described(context: Context, sent: frozenset[int]) -> SetReport:
    task, best = context.task, context.teaching_optimum()
    if task.k and context.ts_name == "TS":  # every hypothesis is to be ruled out (Theorem 8)
        task = Task(task.target, task.examples, [*task.names, task.target], (*task.errors, ()))
    report = describe_set(task, sent, time_limit=0)  # the optimum is known already
    if not report.minimal:
        return report
    minimum = False if best.size < len(sent) else best.lower_bound == len(sent) or None
    return replace(report, minimum=minimum, optimum=best)


class _Resolver:
    """Turns a log's names into a task's numbers, and holds its learner to the model."""

    def __init__(self, cls: HypothesisClass, context: Context) -> None:
        self.context = context
        task = context.task
        rows: Sequence[Hashable]
        rows = cls.errors if isinstance(cls, ErrorSets) else [r.tobytes() for r in cls.matrix()]
        row_of = dict(zip(cls.names, rows, strict=True))
        # A task keeps one of several equal hypotheses, and a log may name any of them.
        numbers = {row_of[name]: h for h, name in enumerate(task.names)}
        self._hypotheses = {name: numbers.get(row) for name, row in row_of.items()}
        self._examples = {name: e for e, name in enumerate(task.examples)}

    def run(self, source: str, logged: LoggedRun) -> Run:
        task, model = self.context.task, self.context.model
        lesson, steps = Lesson(task, model), list[Step]()
        line = logged.last_line
        try:
            for one in logged.steps:
                line, step = one.line, self._step(one)
                if not steps or steps[-1].reply != "again":
                    self._require_allowed(step, one, lesson.allowed())
                elif step.offered != steps[-1].offered:
                    raise InputError('after "again", the same hypothesis must be "offered"')
                steps.append(step)
                lesson.add(step)
            line = logged.last_line
            if logged.ending == "exhausted" and (allowed := lesson.allowed()):
                raise LearnerError(
                    f"the learner is at fault: it stopped, but a {model} learner could still "
                    f"offer {task.names[allowed[0]]}"
                )
        except InputError as error:
            raise type(error)(f"{source}: line {line}: {error}") from None
        return Run(task, tuple(steps), logged.ending)

    def _step(self, logged: LoggedStep) -> Step:
        task = self.context.task
        offered = []
        for name in logged.offered:
            if name not in self._hypotheses:
                raise _unknown("hypothesis", name, task.names)
            if (h := self._hypotheses[name]) is None:
                raise LearnerError(
                    f"the learner is at fault: it offered {name}, but the class lacks the target"
                )
            offered.append(h)
        for name in logged.sent:
            if name not in self._examples:
                raise _unknown("example", name, task.examples)
        examples = tuple(sorted({self._examples[name] for name in logged.sent}))
        batch = tuple(sorted(offered, key=lambda h: (task.errors[h], h)))
        return Step(batch, logged.reply, examples, logged.figures)

    def _require_allowed(self, step: Step, logged: LoggedStep, allowed: Sequence[int]) -> None:
        if illegal := set(step.offered).difference(allowed):
            name = next(name for name in logged.offered if self._hypotheses[name] in illegal)
            names = self.context.task.names
            instead = f"could have offered {names[allowed[0]]}" if allowed else "had to stop"
            raise LearnerError(
                f"the learner is at fault: it offered {name}, which a {self.context.model} learner "
                f"may not. It {instead}."
            )


def _unknown(kind: str, name: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"the class has no {kind} named {quoted(name)}: its names run from {quoted(names[0])} "
        f"to {quoted(names[-1])}"
    )
