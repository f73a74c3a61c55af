"""Making a certificate: the verifier is run on what the explorer found, and all that it asks for
is kept. So no value is written that has not been verified, and none that is not needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from teachcert.checks.certificates.files import ClassProof, StoredOptimum, Submission, digest_of
from teachcert.checks.certificates.games import Recording
from teachcert.checks.certificates.verifier import Verifier
from teachcert.checks.claims.formulas import Formula
from teachcert.checks.claims.judging import require_confirmed
from teachcert.checks.conformance import explored_comparison
from teachcert.checks.findings import Result
from teachcert.checks.question import Question
from teachcert.exact.budget import LimitReached
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.optimum import Optimum
from teachcert.usercode.evidence.subject import Subject

if TYPE_CHECKING:  # `verify` loads no explorer
    from teachcert.exact.explorer import Exploration


class Grounds(NamedTuple):
    """What the explorer and the solver have on one class."""

    exploration: "Exploration"
    liked: Subject | None
    """The teacher that it was proved to be like."""
    optima: Mapping[str, Optimum] = {}


def with_proof(result: Result, found: Grounds, verifier: Verifier) -> Result:
    """For a result that is proved."""
    exploration = found.exploration

    def verify(submissions: Sequence[Submission]) -> None:
        again = verifier.verified(exploration.task, submissions[0], exploration.budget)
        for pair in zip(result.claims, again.claims, strict=True):
            require_confirmed(*pair)

    try:
        proof = recorded([found], verifier.question, verify)[0]
    except LimitReached as reached:
        limit = f"a certificate needs the kernel to take the whole game, but {reached}"
        return replace(result, verdict="unknown", limit=limit)
    return replace(result, proof=proof, confirmed="whole")


def recorded(
    found: Sequence[Grounds], question: Question, verify: Callable[[Sequence[Submission]], None]
) -> list[ClassProof]:
    """With short numbers, unless `verify` rejects them or a claim needs values from both sides."""
    likenesses = list(map(_likeness, found))

    def attempt(short: bool) -> list[ClassProof]:
        drafts = [_draft(one, like, short) for one, like in zip(found, likenesses, strict=True)]
        verify([submission for submission, _ in drafts])
        return [finish() for _, finish in drafts]

    try:
        return attempt(not any(isinstance(c, Formula) for c in question.all_claims))
    except ProofRejected:
        return attempt(False)


def _likeness(found: Grounds) -> "Exploration | None":
    if found.liked is None:
        return None
    exploration = explored_comparison(found.exploration.game, found.liked, found.exploration.budget)
    if exploration.limit:
        raise LimitReached(exploration.limit)
    return exploration


def _draft(
    found: Grounds, likeness: "Exploration | None", short: bool
) -> tuple[Submission, Callable[[], ClassProof]]:
    """A submission that records, and then the proof that it has recorded."""
    played = found.exploration.game
    game = Recording(found.exploration.proof(short=short))
    like = (likeness.game, Recording(likeness.proof(short=short))) if likeness else None
    subjects = {"teacher": played.teacher, "model": played.learner, "like": found.liked}
    ways: dict[str, Any] = {role: one.way.name.lower() for role, one in subjects.items() if one}
    optima = {
        name: StoredOptimum(list(map(int, one.examples)), one.proofs if one.certified else None)
        for name, one in found.optima.items()
        if one.optimal
    }
    digest = digest_of(played.task)
    submission = Submission(
        digest, ways, lambda _: (played, game), (lambda _: like) if like else None, optima
    )
    return submission, lambda: ClassProof(
        digest, ways, game.stored(), like[1].stored() if like else None, optima
    )
