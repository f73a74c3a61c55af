"""`verify`: the judge and the kernel, with a certificate in place of explorer and solver."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from teachcert.checks.certificates.asking import question_of, require_accepted, require_all_proved
from teachcert.checks.certificates.files import CheckCertificate, ClassProof, digest_of, read
from teachcert.checks.certificates.verifier import Verified, Verifier
from teachcert.checks.checker import Checker
from teachcert.checks.claims.claim import Claim
from teachcert.checks.findings import ClassOrPath, Report, as_class, reported
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.kernel import ProofRejected
from teachcert.reference import Task
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker


@dataclass(frozen=True)
class Verification(Report[Verified]):
    question: Question
    """Mostly the file's, so see that it is the one you mean."""
    without_target: bool
    proved_afresh: bool = False
    """The file is of version 1, so its question was proved again, and its values were not used."""


def verify(
    cls: ClassOrPath,
    certificate: AnyPath,
    teacher: str | TeacherMaker | None = None,
    *,
    target: str | None = None,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    conditional: bool = False,
    limits: Limits | None = None,
    progress: Callable[[str], None] | None = None,
) -> Verification:
    """Check what `check` stored against a teacher's code, or raise `ProofRejected`.

    The file gives all that is not given here, except code of a user's. `conditional` accepts a
    proof that takes a teacher's symmetry or a solver's optimum on its word.
    """
    cls, stored = as_class(cls), read(certificate, CheckCertificate)
    code = {"claims_of": claims_of, "like": like, "model": model, "learner": learner}
    asked = stored.asked
    question = question_of(asked, certificate, parameters or {}, claims, teacher=teacher, **code)
    if without_target != asked.without_target and (without_target or target is not None):
        raise ProofRejected(
            f"it is about the class {'with' if without_target else 'without'} its target"
        )
    if not stored.targets or not stored.targets.keys() <= set(cls.names):
        raise ProofRejected("it was made for another class, whose targets have other names")
    if target is not None and cls.task(target).target not in stored.targets:
        raise ProofRejected(f"it says nothing of the target {target}")
    verifier, budget = Verifier(question, asked.symmetry), Budget(any_size(limits))
    found: dict[str, Verified] = {}
    by_shape: dict[Hashable, Verified] = {}
    for name, proof in sorted(stored.targets.items(), key=lambda item: item[1] is None):
        if progress:
            progress(f"target {len(found) + 1}/{len(stored.targets)}")
        with told_where(f"for the target {name}" if len(stored.targets) > 1 else ""):
            if proof is not None:
                task = cls.task(name, without_target=asked.without_target)
                if stored.version == 1:
                    proof = _afresh(Checker(question, asked.symmetry, True), task, proof, budget)
                found[name] = verifier.verified(task, proof.submission(), budget)
                by_shape[question.shape_of(cls, name, found[name].model)] = found[name]
            elif twin := by_shape.get(cls.shape_from(name)):
                found[name] = replace(twin, target=name)
            else:
                raise ProofRejected("it has no proof")
    results = [found[name] for name in stored.targets]
    require_all_proved(stored.proves, (claim.name for one in results for claim in one.claims))
    require_accepted((one.condition for one in results), conditional)
    report = reported(question, results, "proved")
    afresh = stored.version == 1
    return Verification(report.verdict, report.results, question, asked.without_target, afresh)


def _afresh(checker: Checker, task: Task, earlier: ClassProof, budget: Budget) -> ClassProof:
    if earlier.digest != digest_of(task):
        return earlier  # which the verifier rejects
    result = checker.check(task, budget)
    if violated := [claim.name for claim in result.claims if claim.verdict == "violated"]:
        raise ProofRejected(f"it does not prove {violated[0]}, which is violated")
    if result.proof is None:
        raise LimitReached(result.limit or next(one.detail for one in result.claims if one.detail))
    proof: ClassProof = result.proof
    return proof


def any_size(limits: Limits | None) -> Limits:
    """A proof names its own positions, and the kernel takes them all."""
    return replace(limits or Limits(), states=1 << 53).confirming("whole")


@contextmanager
def told_where(where: str) -> Iterator[None]:
    try:
        yield
    except ProofRejected as flaw:
        raise ProofRejected(f"{where}, {flaw}" if where else str(flaw)) from flaw
