"""A question into a certificate, and out again with its code named by the one who verifies."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from teachcert.checks.certificates.files import Asked
from teachcert.checks.claims.claim import Claim
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question
from teachcert.checks.stored import (
    AnyPath,
    named_again,
    parameter_from,
    stored_name,
    stored_question,
)
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.exact.kernel import ProofRejected
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import InputError
from teachcert.reference.errors import LimitReached


class OnlyConditional(LimitReached):
    """The proof holds, but takes something on trust that the caller has not agreed to."""


def asked_of(question: Question, symmetry: SymmetryUse, without_target: bool) -> Asked:
    for claim in question.all_claims:
        if named := claim.taken_names.intersection(DIMENSIONS):
            raise InputError(f"no certificate proves {min(named)}, so none can hold a claim on it")
    stored = stored_question(question)
    return Asked(**stored, symmetry=symmetry, without_target=without_target, fresh=question.fresh)


def question_of(
    asked: Asked,
    path: AnyPath,
    parameters: Mapping[str, Any],
    claims: Sequence[str | Claim],
    **code: Any,
) -> Question:
    """What the file asks, with the caller's code, parameters and further claims."""
    made_for, given = (
        asked.teacher.lower(),
        code["teacher"] and stored_name(code["teacher"]).lower(),
    )
    if given != made_for and {given, made_for} <= TEACHERS.keys():
        raise ProofRejected(f"it is about the teacher {made_for}, not {given}")
    if code["model"] and asked.learner and not code["learner"]:
        raise ProofRejected(
            f"it is about the one learner {asked.learner[:200]}, and not about every learner of a "
            "model (to accept that, give --learner too)"
        )
    own = [claims] if isinstance(claims, str) else claims
    return Question(
        parameters={name: parameter_from(value) for name, value in asked.parameters.items()}
        | dict(parameters),
        claims=[*asked.claims, *(claim for claim in own if claim not in asked.claims)],
        fresh=asked.fresh,
        **named_again(asked, path, **code),
    )


def require_all_proved(stated: Iterable[str], proved: Iterable[str]) -> None:
    if missing := set(stated).difference(proved):
        raise ProofRejected(
            f"it states {min(missing)[:200]}, which is left out or not asked here (a claim that is "
            "written in Python must be given again)"
        )


def require_accepted(conditions: Iterable[str | None], conditional: bool) -> None:
    """A file never chooses what is taken on trust."""
    if (condition := next(filter(None, conditions), None)) and not conditional:
        raise OnlyConditional(f"the proof holds only {condition}; --conditional accepts that")
