"""`audit`: runs that some other program recorded, judged as `run` judges its own."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, NoReturn

from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context
from teachcert.checks.findings import ClassOrPath, Report, as_class, reported
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.sampled.evidence import DEFAULT_LEVEL, checked_level, refuse_unjudgeable
from teachcert.checks.sampled.recorded import Resolver
from teachcert.checks.sampled.running import Sample, findings_of
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, Limits
from teachcert.exact.optima import SetReport, describe_set
from teachcert.reference import InputError, Setting, Task
from teachcert.reference.formats.log import Header, Log, LoggedRun, read_log
from teachcert.reference.formats.names import quoted
from teachcert.reference.formats.records import Record
from teachcert.usercode.loading import is_file_reference


@dataclass(frozen=True)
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
        budget = Budget(Limits(seconds=seconds or Limits.seconds))
        context = question.context(task, None, budget)
        audits.append(_audit(question, Resolver(cls, context), logged, read, level))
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


def _audit(
    question: Question,
    resolver: Resolver,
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
    findings = findings_of(question, context, runs, level, sum(log.missing for log in logs))
    described = cache(lambda sent: _described(context, sent))
    return Audit(
        **vars(findings),
        runs=runs,
        learner="recorded",
        level=level,
        limit=next(iter(limits), None),
        teacher=question.teacher if isinstance(question.teacher, str) else None,
        places=places,
        sets=[described(run.sent) for run in runs],
    )


def _described(context: Context, sent: frozenset[int]) -> SetReport:
    task, best = context.task, context.teaching_optimum()
    if task.k and context.ts_name == "TS":  # every hypothesis is to be ruled out (Theorem 8)
        task = Task(task.target, task.examples, [*task.names, task.target], (*task.errors, ()))
    return describe_set(task, sent, optimum=best)
