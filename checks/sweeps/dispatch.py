"""What the methods of a sweep share: its workers, its journal, and what it knows of the teacher."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from teachcert.checks.paper.catalog import entry_made_by
from teachcert.checks.parallel import Item, in_order
from teachcert.checks.sweeps.assignment import Assignment, Span
from teachcert.checks.sweeps.families import Family
from teachcert.checks.sweeps.findings import Found
from teachcert.checks.sweeps.journal import Journal, Kind
from teachcert.checks.sweeps.renaming import Compared, SymmetryTest
from teachcert.checks.sweeps.results import Renaming
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import Setting
from teachcert.reference.models import LearnerModel
from teachcert.reference.replies import takes_batches
from teachcert.usercode.states import declares_symmetry

REPLIES_TO_COMPARE = 200_000
"""For each m and each of two renamings. Past that, a declared symmetry is not verified."""

Job = Any
"""It has `run(assignment)`, it pickles, and its `repr` tells it from any other."""


@dataclass
class Sweeper:
    assignment: Assignment
    journal: Journal
    executor: Executor | None
    progress: Callable[[str], None]
    symmetry: SymmetryUse
    """It turns off once the teacher's declaration is found false."""
    notes: list[str] = field(default_factory=list)
    limit: str | None = None
    """Why the sweep has to stop."""
    bounding_limit: str | None = None
    """Why bounding has to stop. A search may go on."""
    last_best: Family | None = None
    """The class on which the expression was greatest, with one example fewer."""
    renamings: dict[int, Renaming] = field(default_factory=dict)
    _spans: dict[int, list[Span]] = field(default_factory=dict)

    def renaming(self, m: int) -> Renaming:
        """Whether one class may stand for all its renamings."""
        if m not in self.renamings:
            self.renamings[m] = "unused" if self.symmetry == "off" else self._test_symmetry(m)
        return self.renamings[m]

    @cached_property
    def model(self) -> LearnerModel:
        return self.assignment.started(1, self.assignment.least_N)[1].model

    def models(self, m: int) -> Iterator[LearnerModel]:
        """A teacher may name another for each N."""
        return (self.assignment.started(m, N)[1].model for N, _ in self.spans_of_N(m))

    def _test_symmetry(self, m: int) -> Renaming:
        question, spans = self.assignment.question, self.spans_of_N(m)
        teachers = (self.assignment.started(m, N)[0] for N, _ in spans)
        if (
            question.has_python_claims
            or (question.liked and not entry_made_by(question.liked.maker))
            or not all(model.symmetric for model in self.models(m))
            or not all(one.by_value and _declares(one.first) for one in teachers)
            or (question.liked and not _declares(question.liked(Setting(m, spans[0][0]))))
        ):
            return "unused"
        # A user's function may start one of our teachers with weights that are not all alike.
        if question.own_entry:
            return "reference"
        tests = [SymmetryTest(m, N, REPLIES_TO_COMPARE // len(spans)) for N, _ in spans]
        with closing(self._do(tests, Compared, f"m = {m}, symmetry")) as findings:
            for found in findings:
                if found.fault or (self.symmetry != "on" and not found.complete):
                    self.symmetry = "off"
                    why = found.fault or found.limit or "it has too many states to verify"
                    self.notes.append(f"The declared symmetry is not used from m = {m} on: {why}.")
                    return "unused"
                if not found.complete:
                    return "assumed"
        return "verified"

    def spans_of_N(self, m: int) -> list[Span]:
        if m not in self._spans:
            self._spans[m] = self.assignment.spans_of_N(m)
        return self._spans[m]

    def gather(
        self,
        jobs: Sequence[Job],
        doing: str,
        enough: Callable[[Found], bool] = lambda so_far: False,
    ) -> Found:
        """The findings of the jobs in their order, until a limit is reached or they are enough."""
        total = Found()
        with closing(self._do(jobs, Found, doing)) as findings:
            for found in findings:
                total.add(found)
                if total.limit or enough(total):
                    break
        return total

    def _do(self, jobs: Sequence[Job], kind: type[Kind], doing: str) -> Generator[Kind, None, None]:
        work, tell = partial(_run, self.assignment), lambda done: self.progress(f"{doing}: {done}")
        try:
            yield from dispatch(jobs, kind, work, self.journal, self.executor, tell)
        except BrokenExecutor as lost:
            self.limit = str(lost)
            yield kind(limit=self.limit)


def dispatch(
    jobs: Sequence[Item],
    kind: type[Kind],
    work: Callable[[Item], Kind],
    journal: Journal,
    executor: Executor | None,
    progress: Callable[[str], None],
) -> Generator[Kind, None, None]:
    """The finding of each job, from the journal or else from a worker, who may get lost."""
    known = [journal.recall(job, kind) for job in jobs]
    todo = [job for job, found in zip(jobs, known, strict=True) if found is None]
    with closing(in_order(executor, work, todo, journal.keep)) as fresh:
        for number, (job, found) in enumerate(zip(jobs, known, strict=True)):
            progress(f"{number:,} of {len(jobs):,} jobs")
            if found is None:
                journal.keep(job, found := next(fresh))
            yield found


def _declares(teacher: object) -> bool:
    return declares_symmetry(teacher) and not takes_batches(teacher)


def _run(assignment: Assignment, job: Job) -> Any:
    return job.run(assignment)
