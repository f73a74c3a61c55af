"""`verify_sweep`: the sweep's own plan, with a certificate in place of the explorer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from teachcert.checks.certificates.asking import question_of, require_accepted, require_all_proved
from teachcert.checks.certificates.files import ClassProof, SizeProof, SweepCertificate, read
from teachcert.checks.certificates.verifying import any_size, told_where
from teachcert.checks.claims.claim import Claim
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.checks.sweeps.assignment import Assignment
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.families import MAX_ENUMERATED
from teachcert.checks.sweeps.findings import Found
from teachcert.checks.sweeps.journal import Journal
from teachcert.checks.sweeps.methods import summed_up
from teachcert.checks.sweeps.plan import settle
from teachcert.checks.sweeps.results import Size, Sweep
from teachcert.exact.budget import LimitReached, Limits
from teachcert.exact.kernel import ProofRejected
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker


@dataclass(frozen=True, kw_only=True)
class VerifiedSweep(Sweep):
    question: Question
    """Mostly the file's, so see that it is the one you mean."""
    without_target: bool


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
    assignment = Assignment(question, asked.without_target, any_size(limits))
    tell = progress or (lambda text: None)
    sweeper = _Verifying(assignment, Journal(None, {}), executor, tell, asked.symmetry)
    swept = summed_up(sweeper, [sweeper.size(*size) for size in enumerate(stored.sizes, 1)])
    require_all_proved(stored.proves, swept.verdicts)
    require_accepted([swept.condition], conditional)
    return VerifiedSweep(**vars(swept), question=question, without_target=asked.without_target)


class _Verifying(Sweeper):
    """The plan chooses the classes. The file only has a proof for each, in their order."""

    _proofs: Iterator[ClassProof | None]

    def size(self, m: int, stored: SizeProof) -> Size:
        self._proofs = iter(stored.classes)
        with told_where(f"for m = {m}"):
            if stored.method == "enumeration" and m > MAX_ENUMERATED:
                raise ProofRejected("it cannot list all classes")
            bounds: Any = "auto" if m <= MAX_ENUMERATED else "bounding"  # never a search
            size = settle(self, m, bounds if stored.method == "bounding" else "enumeration")
            if self.limit:
                raise LimitReached(self.limit)
            for name, reason in size.undecided.items():
                raise ProofRejected(f"it does not prove {name}: {reason}")
        return replace(size, from_certificate=True)

    def gather(self, jobs: Sequence[Any], *how: Any) -> Found:
        return super().gather([replace(job, proofs=self._next(job)) for job in jobs], *how)

    def _next(self, job: Any) -> list[ClassProof | None]:
        if len(proofs := list(islice(self._proofs, len(job.families)))) < len(job.families):
            raise ProofRejected("it has proofs for too few classes")
        return proofs
