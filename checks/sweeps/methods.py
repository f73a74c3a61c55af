"""The three ways to sweep the classes on m examples: enumeration, bounding and random search."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby
from typing import TypeVar

from teachcert.checks.parallel import in_order
from teachcert.checks.sweeps import families
from teachcert.checks.sweeps.bounding import Bounded, BoundingClass, Goal
from teachcert.checks.sweeps.cases import Case
from teachcert.checks.sweeps.ceilings import possible_runs
from teachcert.checks.sweeps.families import Family
from teachcert.checks.sweeps.journal import Journal
from teachcert.checks.sweeps.one_by_one import Checked, Classes, Violation
from teachcert.checks.sweeps.renaming import Compared, SymmetryTest
from teachcert.checks.sweeps.results import Renaming, Size, add_tallies
from teachcert.checks.sweeps.terms import Found, Piece, Span, Terms
from teachcert.exact.explorer.exploration import SymmetryUse
from teachcert.exact.explorer.purity import is_reference
from teachcert.exact.explorer.symmetry import declares_symmetry
from teachcert.reference import Setting, WorstCase
from teachcert.reference.replies import takes_batches

CLASSES_IN_A_PIECE = 32
REPLIES_TO_COMPARE = 200_000
"""For each m and each of two renamings. Past that, a declared symmetry is assumed."""
MAX_BOUNDED = 13
MAX_SUSPECTS = 40

Item = TypeVar("Item")


@dataclass
class Sweeper:
    terms: Terms
    journal: Journal
    executor: Executor | None
    progress: Callable[[str], None]
    symmetry: SymmetryUse
    """It turns off once the teacher's declaration is found false."""
    notes: list[str] = field(default_factory=list)
    violation: Violation | None = None
    limit: str | None = None
    """Why the sweep has to stop."""
    _bounding_limit: str | None = None
    _suspects: dict[int, list[Family]] = field(default_factory=lambda: defaultdict(list))
    _spans: dict[int, list[Span]] = field(default_factory=dict)
    _renamings: dict[int, Renaming] = field(default_factory=dict)

    def enumerate(self, m: int) -> Size:
        size = Size(m, "enumeration", renaming=self._renaming(m))
        every = families.every_family(
            m, without_target=self.terms.without_target, up_to_renaming=size.renaming != "unused"
        )
        by_n = (list(alike) for _, alike in groupby(every, len))
        chunks = [chunk for alike in by_n for chunk in _chunks(alike, CLASSES_IN_A_PIECE)]
        size.classes = self._check(size, chunks)
        return size

    def search(self, size: Size, samples: int, seed: int) -> None:
        """Look for a violation of the claims that `size` leaves undecided."""
        m, without_target = size.m, self.terms.without_target
        drawn = families.random_families(m, samples, seed, without_target=without_target)
        suspects = sorted(set(self._suspects[m]), key=families.simplicity)[:MAX_SUSPECTS]
        candidates = sorted({*suspects, *drawn}, key=families.simplicity)
        if size.method == "bounding" and not self._obstacle_to_bounding(m):  # real classes too
            candidates += [families.bounding_family(m, range(t + 1), m) for t in range(m)]
        searched = Size(m, "random")
        size.sampled = self._check(searched, _chunks(candidates, 1))
        size.method, size.violated = "random", searched.violated
        if searched.renaming == "assumed":
            size.renaming = "assumed"
        add_tallies(size.tallies, (searched.tallies[name] for name in size.undecided))

    def bound(self, m: int) -> Size:
        terms, names, least_N = self.terms, list(self.terms.tallies()), self.terms.least_N
        if obstacle := self._obstacle_to_bounding(m):
            return Size(m, "bounding", undecided=dict.fromkeys(names, obstacle))
        size = Size(m, "bounding", tallies=terms.tallies())
        if m <= families.MAX_ENUMERATED:
            self._renaming(m)  # a false declaration is best found here, where that is cheap
        cases = [Case.of_all(m, N, not terms.N_is_set) for N in self._spans_of_N(m)]
        all_subsets = partial(BoundingClass, m, (tuple(range(m)),), m, self.symmetry)
        goals = self._settle(size, [all_subsets(tuple(Goal(n, c) for n in names)) for c in cases])
        final = [goal for goal in goals if not _has_smaller_class(goal)]
        lost = {goal.claim for goal in final if goal.case.has_default_N(least_N)}
        retry = [goal for goal in goals if _has_smaller_class(goal) and goal.claim not in lost]
        if retry and not self._bounding_limit:
            final += self._settle(size, self._smaller_classes(size, retry))
        for goal in final:
            if goal.case.has_default_N(least_N):
                size.undecided.setdefault(goal.claim, goal.reason)
        if self._bounding_limit:
            size.undecided = dict.fromkeys(names, self._bounding_limit)
        size.tallies = {n: t for n, t in size.tallies.items() if n not in size.undecided}
        if not size.undecided:
            size.classes, size.every_N = 1 << (1 << m) - 1, not final and not terms.N_is_set
        return size

    def _obstacle_to_bounding(self, m: int) -> str | None:
        if self.terms.without_target:
            return "bounding needs the target in the class"
        if m > MAX_BOUNDED:
            return f"bounding goes up to m = {MAX_BOUNDED}"
        if self._bounding_limit:
            return self._bounding_limit
        for N, _ in self._spans_of_N(m):
            if (model := self.terms.started(m, N)[1].model) != WorstCase():
                return f"bounding needs the worst-case learner, not a {model} one"
        return None

    def _smaller_classes(self, size: Size, goals: Iterable[Goal]) -> list[BoundingClass]:
        """For each goal, the least bounding class that holds its case."""
        m = size.m
        renaming = self._renaming(m)
        if size.renaming != "assumed":
            size.renaming = renaming
        first_N = {N: low for low, high in self._spans_of_N(m) for N in range(low, high + 1)}
        runs_of = cache(lambda N: possible_runs(self.terms.started(m, N)[0], m))
        shared: dict[tuple[int, int, Hashable], list[Goal]] = defaultdict(list)
        for goal in goals:
            N = first_N[goal.case.N[0]]
            shared[*_corner(goal), (goal.on_every_run and runs_of(N)) or N].append(
                replace(goal, reason="")
            )
        return [
            BoundingClass(
                m,
                tuple(families.teaching_sets(m, TS, symmetric=renaming != "unused")),
                most_errors,
                self.symmetry,
                tuple(alike),
            )
            for (TS, most_errors, _), alike in shared.items()
        ]

    def _settle(self, size: Size, pieces: Sequence[BoundingClass]) -> list[Goal]:
        goals = []
        with closing(self._do(pieces, Bounded, f"m = {size.m}, bounding classes")) as findings:
            for found in findings:
                if found.limit:
                    self._bounding_limit = found.limit
                    break
                add_tallies(size.tallies, found.tallies.values())
                goals += found.open
                self._suspects[size.m] += found.suspects
                if found.assumed_symmetry:
                    size.renaming = "assumed"
        return goals

    def _check(self, size: Size, chunks: Sequence[tuple[Family, ...]]) -> int:
        """Check classes in order, to the end of the first n that has a violation."""
        pieces = [Classes(size.m, chunk, self.symmetry) for chunk in chunks]
        total = Checked()
        size.tallies = self.terms.tallies()
        with closing(self._do(pieces, Checked, f"m = {size.m}, {size.method}")) as findings:
            for found, later in zip(findings, [*chunks[1:], None], strict=True):
                add_tallies(size.tallies, found.tallies.values())
                size.undecided = found.undecided | size.undecided
                total.classes += found.classes
                total.note(found.violation)
                if found.assumed_symmetry:
                    size.renaming = "assumed"
                if found.limit and not total.violation:
                    self.limit = found.limit
                if found.limit or (total.violation and not _may_be_briefer(total.violation, later)):
                    break
        self.violation = total.violation
        size.violated = total.violation.claim if total.violation else None
        return total.classes

    def _renaming(self, m: int) -> Renaming:
        """Whether one class may stand for all its renamings."""
        if m not in self._renamings:
            self._renamings[m] = "unused" if self.symmetry == "off" else self._test_symmetry(m)
        return self._renamings[m]

    def _test_symmetry(self, m: int) -> Renaming:
        question, spans = self.terms.question, self._spans_of_N(m)
        teachers = [self.terms.started(m, N)[0] for N, _ in spans]
        liked = [question.start(Setting(m, spans[0][0]), question.liked)] if question.liked else []
        if not all(declares_symmetry(one) and not takes_batches(one) for one in teachers + liked):
            return "unused"
        if not all(isinstance(claim, str) for claim in question.claims):
            return "unused"  # a claim written in Python can tell examples apart
        if all(map(is_reference, teachers)):
            return "reference"
        tests = [SymmetryTest(m, N, REPLIES_TO_COMPARE // len(spans)) for N, _ in spans]
        complete = True
        with closing(self._do(tests, Compared, f"m = {m}, symmetry")) as findings:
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

    def _spans_of_N(self, m: int) -> list[Span]:
        if m not in self._spans:
            self._spans[m] = self.terms.spans_of_N(m)
        return self._spans[m]

    def _do(
        self, pieces: Sequence[Piece[Found]], kind: type[Found], doing: str
    ) -> Generator[Found, None, None]:
        """The finding of each piece, from the journal or else from a worker."""
        known = [self.journal.recall(piece, kind) for piece in pieces]
        todo = [piece for piece, found in zip(pieces, known, strict=True) if found is None]
        with closing(in_order(self.executor, partial(_run, self.terms), todo)) as fresh:
            for number, (piece, found) in enumerate(zip(pieces, known, strict=True)):
                self.progress(f"{doing}: {number:,} of {len(pieces):,} pieces")
                if found is None:
                    self.journal.keep(piece, found := next(fresh))
                yield found


def _run(terms: Terms, piece: Piece[Found]) -> Found:
    return piece.run(terms)


def _corner(goal: Goal) -> tuple[int, int]:
    return goal.case.TS[1], goal.case.most_errors[1]


def _has_smaller_class(goal: Goal) -> bool:
    return not goal.hopeless and min(_corner(goal)) < goal.case.m


def _may_be_briefer(violation: Violation, chunk: tuple[Family, ...] | None) -> bool:
    return violation.rounds > 1 and chunk is not None and len(chunk[0]) == len(violation.family)


def _chunks(items: Sequence[Item], size: int) -> list[tuple[Item, ...]]:
    return [tuple(items[start : start + size]) for start in range(0, len(items), size)]
