"""The job that runs `check` on some classes, one by one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from teachcert.checks.certificates.files import ClassProof, SweptClass
from teachcert.checks.certificates.verifier import Verifier
from teachcert.checks.claims.claim import SUCCEEDS
from teachcert.checks.claims.context import Context
from teachcert.checks.claims.formulas import Formula, Undecided, UndefinedClaim
from teachcert.checks.claims.verdicts import unreported
from teachcert.checks.confirming import kernel_of
from teachcert.checks.findings import Findings
from teachcert.checks.sweeps.assignment import Assignment
from teachcert.checks.sweeps.families import Family, error_sets_text, task_of
from teachcert.checks.sweeps.findings import Best, Extremes, Found, Violation, tallies_for
from teachcert.checks.sweeps.maxima import value_of
from teachcert.checks.verifying import told_where
from teachcert.exact.budget import LimitReached
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import InputError, Task

if TYPE_CHECKING:
    from teachcert.exact.explorer import Exploration


@dataclass(frozen=True)
class Classes:
    m: int
    symmetry: SymmetryUse
    families: tuple[Family, ...]
    proofs: Sequence[ClassProof | None] | None = field(default=None, repr=False)
    """From a certificate, to take the explorer's place."""

    def run(self, assignment: Assignment) -> Found:
        found = Found(tallies=tallies_for(assignment))
        verifier = Verifier(assignment.question, self.symmetry)
        for at, family in enumerate(self.families):
            task = task_of(family, self.m)
            where = f"on the class {error_sets_text(task.errors)} with m = {self.m}"
            try:
                if self.proofs is None:
                    result, more = self._check(assignment, task, family)
                else:
                    with told_where(where):
                        result, more = _verify(verifier, assignment, task, self.proofs[at])
            except InputError as error:
                raise type(error)(f"{error}\nThat was {where}.") from error
            found.add(replace(more, limit=more.limit and f"{where}, {more.limit}"))
            for why in result.left_out:
                found.tallies[why.name].leave_out(why)
            for verdict in result.claims:
                if verdict.verdict == "unknown":
                    found.undecided.setdefault(verdict.name, f"{where}: {verdict.detail}")
                if result.vacuous and verdict.verdict == "proved":
                    verdict = replace(verdict, vacuous=True)
                if verdict.name not in dict(result.left_out):
                    found.tallies[verdict.name].count(verdict, self.m, task.errors)
            if found.limit:
                break
            found.classes += result.verdict != "unknown"
        return found

    def _check(self, assignment: Assignment, task: Task, family: Family) -> tuple[Findings, Found]:
        from teachcert.checks.counterexamples.shrinking import briefest

        N = assignment.question.setting(task).N
        checker = assignment.checker(self.m, N, self.symmetry)
        result, exploration = checker.examine(task, budget := assignment.budget())
        found = Found(
            result.limit,
            result.by_history,
            extremes=Extremes.of(result.fail_probability, result.max_examples, result.epsilon),
            assumed_symmetry=bool(result.condition),
            confirmed=result.confirmed,
            proofs=[SweptClass(N, task.errors, result.proof)] if result.proof else [],
        )
        for verdict in sorted(result.claims, key=lambda one: one.name == SUCCEEDS.name):
            if verdict.verdict == "violated":
                run = briefest(exploration, verdict).run
                violation = Violation(run.rounds if run else 0, verdict.name, family)
                found.add(Found(violation=violation))
        if assignment.objective and not result.limit:
            context = replace(checker.game(task, budget)[1], optima=dict(result.optima))
            found.add(_evaluate(assignment.objective, exploration, context, family))
        return result, found


def _verify(
    verifier: Verifier, assignment: Assignment, task: Task, proof: ClassProof | None
) -> tuple[Findings, Found]:
    """It proves every claim, or raises `ProofRejected`."""
    if proof is None or any(one.proofs is None for one in proof.optima.values()):
        raise ProofRejected("it lacks a proof")
    result = verifier.verified(task, proof.submission(), assignment.budget())
    return result, Found(assumed_symmetry=bool(result.condition), confirmed="whole")


def _evaluate(
    objective: Formula, exploration: "Exploration", context: Context, family: Family
) -> Found:
    try:
        value_of(objective, exploration, context)  # the kernel confirms only what is finite
        value = value_of(objective, kernel_of(exploration), context)
    except UndefinedClaim:
        return Found(undefined=1)
    except Undecided:
        return Found(f"{objective.text} has a worst case that is unbounded or not known closely")
    except LimitReached as reached:
        return Found(str(reached))
    missing = unreported(objective.quantities(context), exploration.figures.__contains__)
    return Found(best=Best(value.low, value.high, family, missing))
