"""`check`: exact worst cases over every learner, and a verdict on each claim."""

import time
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, takewhile, tee
from typing import Any

from teachcert.checks.certificates.asking import asked_of
from teachcert.checks.certificates.files import write_check
from teachcert.checks.checker import Checker, unfinished
from teachcert.checks.claims.claim import Claim
from teachcert.checks.findings import Report, Result, reported
from teachcert.checks.parallel import in_order
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, Confirm, Limits
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import Task, WorstCase
from teachcert.reference.formats.files import ClassOrPath, as_class
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker

SECONDS_FOR_SHAPES = 0.25
"""After a limit, how long to go on looking for targets that share a result already found."""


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
    fresh: bool = False,
    certificate: AnyPath | None = None,
    executor: Executor | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report[Result]:
    """Play a teacher against every learner and every coin, for one target or each in turn.

    Once a target reaches a limit, those that would need an exploration of their own are not tried.
    If all is proved, the proof is written to `certificate`, for `verify`.
    An `executor` shares out the targets and changes no value, but keeps no `strategy`.
    """
    question = Question.of(
        teacher, parameters or {}, claims, claims_of, like, model, learner, fresh=fresh
    )
    cls = as_class(cls)
    asked = None if certificate is None else asked_of(question, symmetry, without_target)
    checker = Checker(question, symmetry, asked is not None)
    budget = Budget((limits or Limits()).confirming(confirm))
    names = cls.targets if target is None else [target]
    results: list[Result] = []
    by_shape: dict[Hashable, Result] = {}
    untried: Result | None = None
    task_for = partial(cls.task, without_target=without_target)
    task = task_for(names[0])
    with budget.last_resort():  # the teacher starts here
        first = checker.game(task, budget)[1]
    numbers: dict[Hashable, int] = {}  # a shape can be as large as the class
    shaping_ends = time.monotonic() + budget.seconds_left + SECONDS_FOR_SHAPES

    @cache
    def shape(name: str) -> Hashable:
        """It costs a pass over the class, so it is found only when it is needed."""
        if time.monotonic() > shaping_ends:
            return name
        return numbers.setdefault(question.shape_of(cls, name, first.model), len(numbers))

    firsts: dict[Hashable, str] = {}
    in_time = takewhile(lambda _: budget.seconds_left, names)
    tasks = (task_for(name) for name in in_time if firsts.setdefault(shape(name), name) == name)
    with closing(_from_workers(executor, checker, tasks, budget)) as ahead:
        for number, name in enumerate(names, 1):
            alike = by_shape.get(shape(name))
            if alike and alike.verdict != "violated":  # a violation is told in its target's names
                results.append(replace(alike, target=name))
            elif untried:
                results.append(replace(untried, target=name))
            else:
                if progress:
                    budget.progress = partial(_tell, progress, f"target {number}/{len(names)}")
                try:
                    result = None if alike else next(ahead, None)
                except BrokenExecutor as lost:
                    result = unfinished(question, first.model, first.m, name, str(lost))
                results.append(result := result or checker.check(task_for(name), budget))
                by_shape[shape(name)] = result
                if result.limit:
                    why = f"not tried, because {name} had reached a limit"
                    untried = unfinished(question, first.model, first.m, name, why)
                    shaping_ends = time.monotonic() + SECONDS_FOR_SHAPES
    report = reported(question, results, "proved")
    if certificate is not None and asked and report.verdict == "proved":
        proves = dict.fromkeys(claim.name for result in results for claim in result.claims)
        write_check(certificate, asked, list(proves), {one.target: one.proof for one in results})
    return report


def _from_workers(
    executor: Executor | None, checker: Checker, tasks: Iterator[Task], budget: Budget
) -> Generator[Result | None, None, None]:
    """The result for each task, or None where it is to be found here, with its learners."""
    if executor is None or len(first_two := list(islice(tasks, 2))) < 2:
        return
    tasks, copies = tee(chain(first_two, tasks))
    deadline = time.time() + budget.seconds_left  # by the clock that other machines have too
    asked = checker.question, checker.symmetry, bool(checker.verifier)
    work = partial(_check_one, *asked, budget.limits, deadline)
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
