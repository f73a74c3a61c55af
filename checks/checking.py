"""`check`: exact worst cases over every learner, and a verdict on each claim."""

import time
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import repeat, tee
from typing import Any

from teachcert.checks.certificates.asking import asked_of
from teachcert.checks.certificates.files import write_check
from teachcert.checks.checker import Checker, unfinished
from teachcert.checks.claims.claim import Claim
from teachcert.checks.findings import (
    ClassOrPath,
    Report,
    Result,
    as_class,
    reported,
)
from teachcert.checks.parallel import in_order
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, Confirm, Limits
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import Task, WorstCase
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker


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
    confirm: Confirm = "auto",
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
    checker = Checker(question, symmetry, asked is not None)
    budget = Budget((limits or Limits()).confirming(confirm))
    names = cls.targets if target is None else [target]
    results: list[Result] = []
    by_shape: dict[Hashable, Result] = {}
    stopped: Result | None = None
    task_for = partial(cls.task, without_target=without_target)
    first = checker.game(task_for(names[0]), budget)[1]
    numbers: dict[Hashable, int] = {}  # a shape can be as large as the class
    shapes = {
        name: numbers.setdefault(question.shape_of(cls, name, first.model), len(numbers))
        for name in names
    }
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
    work = partial(
        _check_one,
        checker.question,
        checker.symmetry,
        bool(checker.verifier),
        budget.limits,
        deadline,
    )
    with closing(in_order(executor, work, tasks)) as results:
        for task, result in zip(copies, results, strict=True):
            yield result and replace(result, model=checker.game(task, budget)[1].model)


def _check_one(
    question: Question,
    symmetry: SymmetryUse,
    certify: bool,
    limits: Limits,
    deadline: float,
    task: Task,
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
