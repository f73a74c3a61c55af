"""`audit`: runs that some other program recorded, judged as `run` judges its own.

A log goes by names, and a run by the numbers of a task.
"""

import inspect
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any, NoReturn

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.findings import ClassOrPath, Report, as_class, reported
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.sampled.evidence import DEFAULT_LEVEL, checked_level, refuse_unjudgeable
from teachcert.checks.sampled.running import Sample, judged
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.optima import SetReport, describe_set
from teachcert.reference import HypothesisClass, InputError, LearnerError, Run, Setting, Task
from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.classes import ErrorSets
from teachcert.reference.formats.log import Header, Log, LoggedRun, LoggedStep, log_lines, read_log
from teachcert.reference.formats.names import quoted
from teachcert.reference.formats.output import write_text
from teachcert.reference.formats.records import Record
from teachcert.reference.play import Classroom
from teachcert.reference.runs import Step
from teachcert.usercode.loading import is_file_reference


@dataclass(frozen=True, kw_only=True)
class Audit(Sample):
    teacher: str | None
    """The reference teacher whose claims were judged."""
    places: Sequence[str] = field(repr=False)
    """For each run, the file and line where it starts."""
    sets: Sequence[SetReport]
    """For each run, whether what it sent is a teaching set, a minimal one and a minimum one."""

    def record(self) -> Record:
        task = self.runs[0].task
        sets = [
            {
                "place": place,
                "teaching": one.teaching,
                "minimal": one.minimal,
                "minimum": one.minimum,
                "rival": None if one.rival is None else task.names[one.rival],
                "redundant": None if one.redundant is None else task.examples[one.redundant],
            }
            for place, one in zip(self.places, self.sets, strict=True)
        ]
        return super().record() | {"sets": sets}


def audit(
    cls: ClassOrPath,
    *logs: AnyPath,
    teacher: str | None = None,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    model: AnyModel | None = None,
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
    if model is None and is_file_reference(header.model):
        raise InputError(
            f"the log names the learner model {quoted(str(header.model))}. A stored file never "
            "chooses code to run: name it with --model FILE.py:NAME."
        )
    parameters = {**header.parameters, **(parameters or {})}
    question = Question(
        teacher or _Elsewhere, parameters, claims, model=model or header.model, sampled=True
    )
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
        context = question.context(task, None, Budget())
        resolver = _Resolver(cls, context)
        runs = [resolver.run(source, run) for source, run in logged]
        missing = sum(log.missing for log in read)
        found = judged(question, context, runs, level, missing, seconds or Limits.seconds)
        places = [f"{s}: line {r.steps[0].line if r.steps else r.last_line}" for s, r in logged]
        sets = list(map(cache(partial(_described, context)), (run.sent for run in runs)))
        found = replace(found, limit=next(_gaps(runs, places, read), None))
        audits.append(Audit(**vars(found), teacher=teacher, places=places, sets=sets))
    return reported(question, audits, "consistent")


class _Elsewhere:
    """Stands for a teacher of which only the logs are known."""

    def __init__(self, setting: Setting, /, **parameters: object) -> None:
        pass

    def respond(self, wrong: object, chance: object) -> NoReturn:
        raise NotImplementedError("a recorded teacher cannot be asked")


def _read(paths: Sequence[AnyPath]) -> list[Log]:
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


def _gaps(runs: Sequence[Run], places: Sequence[str], logs: Sequence[Log]) -> Iterator[str]:
    for place, run in zip(places, runs, strict=True):
        if run.ending == "unfinished":
            yield f"the run at {place} has no end, so the log may have been cut short"
    yield from (f"{log.source} lacks {log.missing:,} of its runs" for log in logs if log.missing)


def _described(context: Context, sent: frozenset[int]) -> SetReport:
    task, best = context.task, context.teaching_optimum()
    if task.k and context.ts_name == "TS":  # every hypothesis is to be ruled out (Theorem 8)
        task = Task(task.target, task.examples, [*task.names, task.target], (*task.errors, ()))
    return describe_set(task, sent, optimum=best)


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
        lesson, steps = Classroom(task, model), list[Step]()
        line = logged.last_line
        try:
            for one in logged.steps:
                line, step = one.line, self._step(one)
                if not steps or steps[-1].reply != "again":
                    self._require_allowed(step, one, lesson.allowed())
                    lesson.give(list(map(lesson.offer_of, step.offered)))
                elif step.offered != steps[-1].offered:
                    raise InputError('after "again", the same hypothesis must be "offered"')
                steps.append(step)
                lesson.hear(step)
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


def write_log(
    path: AnyPath, report: Report[Sample], question: Question, planned: int | None = None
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
