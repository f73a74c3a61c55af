"""What the methods of a sweep share: its findings so far, its workers and its journal."""

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.parallel import in_order
from teachcert.checks.sweeps.assignment import Assignment, Found, Piece, Span
from teachcert.checks.sweeps.enumeration.piece import Violation
from teachcert.checks.sweeps.families import Family
from teachcert.checks.sweeps.journal import Journal
from teachcert.checks.sweeps.renaming import Compared, SymmetryTest
from teachcert.checks.sweeps.results import Renaming
from teachcert.exact.explorer.exploration import SymmetryUse
from teachcert.exact.explorer.symmetry import declares_symmetry
from teachcert.reference import Setting
from teachcert.reference.replies import takes_batches

REPLIES_TO_COMPARE = 200_000
"""For each m and each of two renamings. Past that, a declared symmetry is assumed."""


@dataclass
class Sweeper:
    assignment: Assignment
    journal: Journal
    executor: Executor | None
    progress: Callable[[str], None]
    symmetry: SymmetryUse
    """It turns off once the teacher's declaration is found false."""
    notes: list[str] = field(default_factory=list)
    violation: Violation | None = None
    limit: str | None = None
    """Why the sweep has to stop."""
    bounding_limit: str | None = None
    """Why bounding has to stop. A search may go on."""
    suspects: dict[int, list[Family]] = field(default_factory=lambda: defaultdict(list))
    """For each m, the classes that bounding suggests to a search."""
    _spans: dict[int, list[Span]] = field(default_factory=dict)
    _renamings: dict[int, Renaming] = field(default_factory=dict)

    def renaming(self, m: int) -> Renaming:
        """Whether one class may stand for all its renamings."""
        if m not in self._renamings:
            self._renamings[m] = "unused" if self.symmetry == "off" else self._test_symmetry(m)
        return self._renamings[m]

    def _test_symmetry(self, m: int) -> Renaming:
        question, spans = self.assignment.question, self.spans_of_N(m)
        teachers = [self.assignment.started(m, N)[0] for N, _ in spans]
        liked = [question.start(Setting(m, spans[0][0]), question.liked)] if question.liked else []
        if not all(declares_symmetry(one) and not takes_batches(one) for one in teachers + liked):
            return "unused"
        if not all(isinstance(claim, str) for claim in question.claims):
            return "unused"  # a claim written in Python can tell examples apart
        # A user's function may start one of our teachers with weights that are not all alike.
        if any(question.maker is entry.maker for entry in TEACHERS.values()):
            return "reference"
        tests = [SymmetryTest(m, N, REPLIES_TO_COMPARE // len(spans)) for N, _ in spans]
        complete = True
        with closing(self.do(tests, Compared, f"m = {m}, symmetry")) as findings:
            for found in findings:
                if found.fault or found.limit:
                    self.symmetry = "off"
                    self.notes.append(
                        f"The declared symmetry is not used from m = {m} on: "
                        f"{found.fault or found.limit}."
                    )
                    return "unused"
                complete &= found.complete
        return "verified" if complete else "assumed"

    def spans_of_N(self, m: int) -> list[Span]:
        if m not in self._spans:
            self._spans[m] = self.assignment.spans_of_N(m)
        return self._spans[m]

    def do(
        self, pieces: Sequence[Piece[Found]], kind: type[Found], doing: str
    ) -> Generator[Found, None, None]:
        """The finding of each piece, from the journal or else from a worker."""
        known = [self.journal.recall(piece, kind) for piece in pieces]
        todo = [piece for piece, found in zip(pieces, known, strict=True) if found is None]
        work = partial(_run, self.assignment)
        with closing(in_order(self.executor, work, todo, self.journal.keep)) as fresh:
            for number, (piece, found) in enumerate(zip(pieces, known, strict=True)):
                self.progress(f"{doing}: {number:,} of {len(pieces):,} pieces")
                if found is None:
                    try:
                        self.journal.keep(piece, found := next(fresh))
                    except BrokenExecutor as lost:
                        self.limit = str(lost)
                        found = kind(limit=self.limit)
                yield found


def _run(assignment: Assignment, piece: Piece[Found]) -> Found:
    return piece.run(assignment)
