"""`verify_sweep`: the sweep's own plan, with a certificate in place of the explorer."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

from teachcert.checks.certificates.asking import question_of, require_accepted, require_all_proved
from teachcert.checks.certificates.files import ClassProof, SizeProof, SweepCertificate, read
from teachcert.checks.claims.claim import Claim
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.checks.sweeps.assignment import Assignment
from teachcert.checks.sweeps.bounding import Bounding
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.families import MAX_ENUMERATED, task_of
from teachcert.checks.sweeps.findings import Found
from teachcert.checks.sweeps.journal import Journal
from teachcert.checks.sweeps.methods import summed_up, sweep
from teachcert.checks.sweeps.plan import MethodChoice, settle
from teachcert.checks.sweeps.results import Size, Sweep
from teachcert.checks.verifying import any_size, told_where
from teachcert.exact.budget import LimitReached, Limits
from teachcert.exact.kernel import ProofRejected
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker


@dataclass(frozen=True, kw_only=True)
class VerifiedSweep(Sweep):
    question: Question
    """Mostly the file's, so see that it is the one you mean."""
    without_target: bool
    proved_afresh: bool
    """The file is of version 1, so its question was proved again, and its values were not used."""


def verify_sweep(
    certificate: AnyPath,
    teacher: str | TeacherMaker | None = None,
    *,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    conditional: bool = False,
    limits: Limits | None = None,
    executor: Executor | None = None,
    progress: Callable[[str], None] | None = None,
) -> VerifiedSweep:
    """As `verify`, for what `sweep` stored. `limits` are for each class."""
    stored = read(certificate, SweepCertificate)
    code = {"claims_of": claims_of, "like": like, "model": model, "learner": learner}
    asked = stored.asked
    question = question_of(asked, certificate, parameters or {}, claims, teacher=teacher, **code)
    if without_target and not asked.without_target:
        raise ProofRejected("it is about classes with their target")
    if not stored.sizes:
        raise ProofRejected("it covers no class")
    limits, tell = any_size(limits), progress or (lambda text: None)
    if afresh := stored.version == 1:
        only_bounding = all(size.method == "bounding" for size in stored.sizes)
        swept = sweep(
            question,
            len(stored.sizes),
            without_target=asked.without_target,
            method="bounding" if only_bounding else "auto",
            symmetry=asked.symmetry,
            limits=limits,
            executor=executor,
            progress=tell,
        )
        for size in swept.sizes:
            _require_proved(size, swept.limit if size is swept.sizes[-1] else None)
    else:
        assignment = Assignment(question, asked.without_target, limits)
        sweeper = _Verifying(assignment, Journal(None, {}), executor, tell, asked.symmetry)
        swept = summed_up(sweeper, [sweeper.size(*size) for size in enumerate(stored.sizes, 1)])
    require_all_proved(stored.proves, swept.verdicts)
    require_accepted([swept.condition], conditional)
    return VerifiedSweep(
        **vars(swept), question=question, without_target=asked.without_target, proved_afresh=afresh
    )


def _require_proved(size: Size, limit: str | None) -> None:
    if limit:
        raise LimitReached(limit)
    reasons = {size.violated: "it is violated"} if size.violated else size.undecided
    for name, reason in reasons.items():
        raise ProofRejected(f"for m = {size.m}, it does not prove {name}: {reason}")


class _Verifying(Sweeper):
    """The plan chooses the classes, and the file only has a proof for each."""

    def size(self, m: int, stored: SizeProof) -> Size:
        self._stored = defaultdict[object, deque[ClassProof]](deque)
        for one in stored.classes:
            self._stored[one.N, one.error_sets].append(one.proof)
        with told_where(f"for m = {m}"):
            if stored.method == "enumeration" and m > MAX_ENUMERATED:
                raise ProofRejected("it cannot list all classes")
            bounds: MethodChoice = "auto" if m <= MAX_ENUMERATED else "bounding"  # never a search
            size = settle(self, m, bounds if stored.method == "bounding" else "enumeration")
        _require_proved(size, self.limit or self.bounding_limit)
        return replace(size, from_certificate=True)

    def gather(self, jobs: Sequence[Any], *how: Any) -> Found:
        return super().gather([replace(job, proofs=[*self._proofs(job)]) for job in jobs], *how)

    def _proofs(self, job: Any) -> Iterator[ClassProof | None]:
        for task in (task_of(family, job.m) for family in job.families):
            own = self.assignment.question.setting(task)
            left = self._stored[(job.setting if isinstance(job, Bounding) else own).N, task.errors]
            yield left.popleft() if left else None
