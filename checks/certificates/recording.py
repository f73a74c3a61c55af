"""Making a certificate: the verifier is run on what the explorer found, and all that it asks for
is kept. So nothing is written that has not been verified, and nothing that is not needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from teachcert.checks.certificates.files import (
    ClassProof,
    GameProof,
    StoredNumbers,
    StoredOptimum,
    Submission,
    digest_of,
    name_of_fact,
)
from teachcert.checks.certificates.verifying import Verifier
from teachcert.checks.claims.formulas import Formula
from teachcert.checks.claims.judging import require_confirmed
from teachcert.checks.conformance import comparison
from teachcert.checks.findings import Result
from teachcert.checks.question import Question
from teachcert.exact.budget import LimitReached
from teachcert.exact.explorer.exploration import Exploration, explored
from teachcert.exact.explorer.shortening import shortened
from teachcert.exact.kernel import Fact, Numbers, ProofRejected
from teachcert.exact.optimum import Optimum
from teachcert.reference import InputError
from teachcert.usercode.evidence.subject import Subject


class Grounds(NamedTuple):
    """What the explorer and the solver have on one class."""

    exploration: Exploration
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
        return replace(result, proof=recorded([found], verifier.question, verify)[0])
    except LimitReached as reached:
        return replace(result, verdict="unknown", limit=f"{reached} before the proof was stored")


def recorded(
    found: Sequence[Grounds], question: Question, verify: Callable[[Sequence[Submission]], None]
) -> list[ClassProof]:
    """With short numbers, unless `verify` rejects them or a claim needs values from both sides."""
    likenesses = list(map(_likeness, found))

    def attempt(short: bool) -> list[ClassProof]:
        drafts = [_draft(one, like, short) for one, like in zip(found, likenesses, strict=True)]
        verify([submission for _, submission in drafts])
        return [proof for proof, _ in drafts]

    try:
        return attempt(not any(isinstance(c, Formula) for c in question.all_claims))
    except ProofRejected:
        return attempt(False)


class _Recording:
    """A `Proof` whose numbers are stored as they are asked for, and given as they are read back."""

    def __init__(self, exploration: Exploration, short: bool) -> None:
        self.exploration, self.short = exploration, short
        self.order, self.size = list(exploration.order), exploration.size
        self.stored = GameProof(self.size - 1, self.order, {})

    def numbers(self, fact: Fact) -> Numbers:
        exploration, name = self.exploration, name_of_fact(fact)
        numbers = exploration.numbers(fact)
        if self.short and not fact.from_below:
            numbers = shortened(exploration.goal(fact), numbers, exploration.budget.poll)
        if self.stored.facts.setdefault(name, new := StoredNumbers.of(numbers)) != new:
            raise InputError(f"two different measures are named alike in {name}: rename one")
        return self.stored.numbers(fact)


def _likeness(found: Grounds) -> Exploration | None:
    game, budget = found.exploration.game, found.exploration.budget
    if found.liked is None:
        return None
    exploration = explored(comparison(game, found.liked, "explorer", budget), budget)
    if exploration.limit:
        raise LimitReached(exploration.limit)
    return exploration


def _draft(
    found: Grounds, likeness: Exploration | None, short: bool
) -> tuple[ClassProof, Submission]:
    """A proof with no facts yet, and the submission that fills them in."""
    game = _Recording(found.exploration, short)
    like = _Recording(likeness, short) if likeness else None
    played = found.exploration.game
    subjects = {"teacher": played.teacher, "model": played.learner, "like": found.liked}
    ways: dict[str, Any] = {role: one.way.name.lower() for role, one in subjects.items() if one}
    optima = {
        name: StoredOptimum(list(map(int, one.examples)), one.proofs if one.certified else None)
        for name, one in found.optima.items()
        if one.optimal
    }
    proof = ClassProof(
        digest_of(played.task), ways, game.stored, like.stored if like else None, optima
    )
    return proof, proof.submission()._replace(game=game, like=like)
