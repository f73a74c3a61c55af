"""`sweep`: choosing a method for each number of examples, and summing up."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from math import inf
from typing import TYPE_CHECKING, Any, Literal, get_args

from teachcert.checks.certificates.asking import asked_of
from teachcert.checks.certificates.files import SizeProof, write_sweep
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.verdicts import LeftOut, Outcome, overall, require_own_claims_judged
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.checks.sweeps.assignment import Assignment
from teachcert.checks.sweeps.bounding.plan import bound
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.enumeration.plan import enumerate_classes, search
from teachcert.checks.sweeps.families import MAX_ENUMERATED, task_of
from teachcert.checks.sweeps.journal import Journal
from teachcert.checks.sweeps.results import Size, Sweep, add_tallies
from teachcert.exact.budget import Limits
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import InputError
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker

if TYPE_CHECKING:  # `verify` uses this package too, and loads no explorer
    from teachcert.checks.counterexamples import Counterexample

MethodChoice = Literal["auto", "enumeration", "bounding", "random"]

MAX_EXAMPLES = 64
MAX_SAMPLES = 1_000_000


def sweep(
    teacher: str | TeacherMaker | Question,
    examples: int,
    *,
    without_target: bool = False,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    method: MethodChoice = "auto",
    symmetry: bool | SymmetryUse = True,
    samples: int = 100,
    seed: int = 0,
    limits: Limits | None = None,
    seconds: float | None = None,
    executor: Executor | None = None,
    resume: AnyPath | None = None,
    certificate: AnyPath | None = None,
    progress: Callable[[str], None] | None = None,
) -> Sweep:
    """`check` on every class with at most that many examples, smallest first.

    It stops at the first violation, and at the first class that reaches a limit. `limits` are for
    each class and `seconds` for all. Neither `executor` nor `resume` changes a result. If all is
    proved, the proof is written to `certificate`, for `verify_sweep`.
    """
    question = Question.of(teacher, parameters or {}, claims, claims_of, like, model, learner)
    _require_sense(examples, method, samples)
    deadline = inf if seconds is None else time.time() + seconds
    assignment = Assignment(
        question, without_target, limits or Limits(), deadline, certificate is not None
    )
    journal = Journal(resume, *(assignment.to_resume() if resume else ({}, "")), assignment.certify)
    use: SymmetryUse = symmetry if isinstance(symmetry, str) else "auto" if symmetry else "off"
    asked = asked_of(question, use, without_target) if assignment.certify else None
    tell = progress or (lambda text: None)
    sweeper = Sweeper(assignment, journal, executor, tell, use)
    sweeper.notes += filter(None, [journal.note])
    if any(claim.taken_names.intersection(DIMENSIONS) for claim in question.all_claims):
        sweeper.notes.append("A claim that names a dimension is swept on binary classes only.")
    if method == "auto" and examples <= MAX_ENUMERATED:
        method = "enumeration"
    sizes: list[Size] = []
    try:
        while len(sizes) < examples and not (sweeper.violation or sweeper.limit):
            sizes.append(_size(sweeper, len(sizes) + 1, method, samples, seed))
            unfinished = sweeper.limit or sizes[-1].undecided
            if unfinished and not sweeper.violation and time.time() >= deadline:
                sweeper.limit = f"the time limit of {seconds:g} s was reached"
    finally:
        journal.save()
    if sweeper.limit:
        sizes[-1].undecided = dict.fromkeys(assignment.tallies(), sweeper.limit)
    if sweeper.violation:
        tell("shrinking the counterexample")
    swept = summed_up(sweeper, sizes)
    if certificate is not None and asked and swept.verdict == "proved":
        proofs = [SizeProof(size.method, size.proofs) for size in sizes]  # type: ignore[arg-type]
        write_sweep(certificate, asked, list(swept.verdicts), proofs)
    return swept


def _require_sense(examples: int, method: MethodChoice, samples: int) -> None:
    if not isinstance(examples, int) or not 1 <= examples <= MAX_EXAMPLES:
        raise InputError(f"the number of examples must be from 1 to {MAX_EXAMPLES}")
    if not 1 <= samples <= MAX_SAMPLES:
        raise InputError(f"the number of samples must be from 1 to {MAX_SAMPLES:,}")
    if method not in get_args(MethodChoice):
        raise InputError(
            f"the method is one of {', '.join(get_args(MethodChoice))}, not {method!r}"
        )
    if method == "enumeration" and examples > MAX_ENUMERATED:
        raise InputError(f"enumeration goes up to {MAX_ENUMERATED} examples: 5 have 2^31 classes")


def _size(sweeper: Sweeper, m: int, method: MethodChoice, samples: int, seed: int) -> Size:
    if method == "enumeration":
        return enumerate_classes(sweeper, m)
    if method == "random":
        reasons = dict.fromkeys(sweeper.assignment.tallies(), "only a random search was asked for")
        size = Size(m, "random", undecided=reasons)
    else:
        size = bound(sweeper, m)
        if not size.undecided or method == "bounding" or time.time() >= sweeper.assignment.deadline:
            return size
        if m <= MAX_ENUMERATED:
            return enumerate_classes(sweeper, m)
    search(sweeper, size, samples, seed)
    return size


def summed_up(sweeper: Sweeper, sizes: Sequence[Size]) -> Sweep:
    assignment = sweeper.assignment
    tallies = assignment.tallies()
    for size in sizes:
        add_tallies(tallies, size.tallies.values())
    counterexample = _counterexample(sweeper, sizes[-1])
    verdicts: dict[str, Outcome] = {}
    for name, tally in tallies.items():
        if counterexample:  # the sweep stopped short of proving any other
            verdicts[name] = "violated" if name == counterexample.claim else "unknown"
        elif any(name in size.undecided for size in sizes):
            verdicts[name] = "unknown"
        elif tally.judged:
            verdicts[name] = "proved"
    if not counterexample and not sweeper.limit:
        require_own_claims_judged(
            assignment.question.all_claims,
            (name for name, tally in tallies.items() if tally.judged),
            (LeftOut(name, tally.reason) for name, tally in tallies.items() if tally.left_out),
        )
    return Sweep(
        overall(size.verdict for size in sizes),
        sizes,
        tallies,
        verdicts,
        counterexample,
        sweeper.limit,
        sweeper.notes,
        sweeper.model,
        None if assignment.N_is_set else assignment.least_N,
        sweeper.by_history,
        sweeper.assignment.question.has_python_claims,
    )


def _counterexample(sweeper: Sweeper, size: Size) -> "Counterexample | None":
    """Found again here, since a worker or a file only names the class."""
    if sweeper.violation is None:
        return None
    from teachcert.checks.counterexamples.shrinking import shrunk, violation_on

    assignment, task = sweeper.assignment, task_of(sweeper.violation.family, size.m)
    found = violation_on(
        assignment.question, task, sweeper.violation.claim, assignment.limits, sweeper.symmetry
    )
    if found is None:
        raise InputError(
            f"a violation of {sweeper.violation.claim} did not come again on a second look: the "
            "teacher has hidden state, or the limits are too tight"
        )
    return found if size.method == "enumeration" else shrunk(found, symmetry=sweeper.symmetry)
