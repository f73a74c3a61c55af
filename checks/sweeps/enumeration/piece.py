"""A piece of a sweep that runs `check` on some classes."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from teachcert.checks.certificates.files import Submission
from teachcert.checks.certificates.verifying import Verifier, told_where
from teachcert.checks.checker import Checker
from teachcert.checks.claims.claim import SUCCEEDS
from teachcert.checks.findings import Findings
from teachcert.checks.sweeps.assignment import Assignment, Finding
from teachcert.checks.sweeps.families import MAX_ENUMERATED, Family, task_of
from teachcert.checks.sweeps.results import Extremes, Tallies, greater
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import InputError, Task

_kept = threading.local()


@dataclass(frozen=True)
class Violation:
    rounds: int
    claim: str
    family: Family


@dataclass
class Checked(Finding):
    classes: int = 0
    """How many got a verdict on every claim."""
    tallies: Tallies = field(default_factory=dict)
    undecided: dict[str, str] = field(default_factory=dict)
    violation: Violation | None = None
    """The first of those with the fewest rounds."""
    assumed_symmetry: bool = False
    extremes: Extremes | None = None

    @property
    def final(self) -> bool:
        return super().final and not self.undecided

    def count(self, result: Findings, task: Task) -> None:
        for name, reason in result.left_out:
            self.tallies[name].leave_out(reason)
        for verdict in result.claims:
            if verdict.name not in dict(result.left_out):
                self.tallies[verdict.name].count(verdict, task.m, task.errors)

    def note(self, violation: Violation | None) -> None:
        if violation and (not self.violation or violation.rounds < self.violation.rounds):
            self.violation = violation


@dataclass(frozen=True)
class Classes:
    m: int
    families: tuple[Family, ...]
    symmetry: SymmetryUse

    def run(self, assignment: Assignment) -> Checked:
        from teachcert.checks.counterexamples.shrinking import briefest

        checker, found = self._checker(assignment), Checked(tallies=assignment.tallies())
        for family in self.families:
            task = task_of(family, self.m)
            try:
                result, exploration = checker.examine(task, assignment.budget())
            except InputError as error:
                raise type(error)(f"{error}\nThat was on {class_text(task)}.") from error
            found.assumed_symmetry |= bool(result.condition)
            found.by_history = found.by_history or result.by_history
            here = Extremes.of(result.fail_probability, result.max_examples, result.epsilon)
            found.extremes = greater(found.extremes, here)
            found.count(result, task)
            found.proofs += [result.proof] * assignment.certify
            for verdict in sorted(result.claims, key=lambda one: one.name == SUCCEEDS.name):
                if verdict.verdict == "violated":
                    run = briefest(exploration, verdict).run
                    found.note(Violation(run.rounds if run else 0, verdict.name, family))
                elif verdict.verdict == "unknown":
                    reason = f"on {class_text(task)}: {verdict.detail}"
                    found.undecided.setdefault(verdict.name, reason)
            if result.limit:
                found.limit = f"on {class_text(task)}, {result.limit}"
                break
            found.classes += result.verdict != "unknown"
        return found

    def verify(self, assignment: Assignment, submissions: Sequence[Submission | None]) -> Checked:
        """As `run`, from a certificate. It proves every claim, or raises `ProofRejected`."""
        verifier = Verifier(assignment.question, self.symmetry)
        found = Checked(classes=len(self.families), tallies=assignment.tallies())
        for family, submission in zip(self.families, submissions, strict=True):
            with told_where(f"on {class_text(task := task_of(family, self.m))}"):
                if submission is None or any(
                    one.proofs is None for one in submission.optima.values()
                ):
                    raise ProofRejected("it lacks a proof")
                result = verifier.verified(task, submission, assignment.budget())
            found.assumed_symmetry |= bool(result.condition)
            found.count(result, task)
        return found

    def _checker(self, assignment: Assignment) -> Checker:
        """Small classes of one size share nearly all of the teacher's replies."""
        key = assignment.identity, self.m, len(self.families[0]), self.symmetry
        if getattr(_kept, "key", None) != key or self.m > MAX_ENUMERATED:
            _kept.key, _kept.checker = (
                key,
                Checker(assignment.question, self.symmetry, assignment.certify),
            )
        checker: Checker = _kept.checker
        return checker


def class_text(task: Task) -> str:
    return f"the class {error_sets_text(task.errors)} with m = {task.m}"


def error_sets_text(error_sets: tuple[tuple[int, ...], ...], most: int = 16) -> str:
    ordered = sorted(error_sets, key=lambda errors: (len(errors), errors))
    words = ["{" + ",".join(map(str, errors)) + "}" for errors in ordered[:most]]
    return " ".join(words) + (f" and {len(ordered) - most:,} more" if ordered[most:] else "")
