"""`sweep`: settling each number of examples in turn, and summing up."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, get_args

from teachcert.checks.certificates.asking import asked_of
from teachcert.checks.certificates.files import SizeProof, write_sweep
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.verdicts import Outcome, overall, require_own_claims_judged
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath
from teachcert.checks.sweeps.assignment import Assignment, forget_checker
from teachcert.checks.sweeps.dispatch import Sweeper
from teachcert.checks.sweeps.families import MAX_ENUMERATED, task_of
from teachcert.checks.sweeps.findings import Found, tallies_for
from teachcert.checks.sweeps.journal import Journal
from teachcert.checks.sweeps.maxima import parse_objective
from teachcert.checks.sweeps.plan import MethodChoice, settle
from teachcert.checks.sweeps.results import Size, Sweep
from teachcert.exact.budget import Confirm, Limits
from teachcert.exact.dimension_names import DIMENSIONS
from teachcert.exact.terms.game import SymmetryUse
from teachcert.reference import InputError
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker

if TYPE_CHECKING:  # `verify` uses this package too, and loads no explorer
    from teachcert.checks.counterexamples import Counterexample

QUICKLY_ENUMERATED = 3
"""Up to here enumeration costs about as little as bounding, and its figures are exact."""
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
    fresh: bool = False,
    maximize: str | None = None,
    method: MethodChoice = "auto",
    confirm: Confirm = "auto",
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
    proved, the proof is written to `certificate`, for `verify_sweep`. With an expression to
    `maximize`, the result has its `maxima` too.
    """
    question = Question.of(
        teacher, parameters or {}, claims, claims_of, like, model, learner, fresh=fresh
    )
    _require_sense(examples, method, samples)
    for source in question.learner_sources:
        if source.mentions("names"):
            raise InputError(
                f"the {source.role} may read the hypotheses' `names`, and a sweep cannot try all "
                "names: let it go by their errors or their numbers"
            )
    if maximize is not None and certificate is not None:
        raise InputError("a certificate proves no maximum: give the bound that you find as a claim")
    objective = None
    if maximize is not None:
        if method == "bounding":
            raise InputError("bounding alone finds no class with the greatest value: use auto")
        objective = question.unambiguous(parse_objective(maximize, frozenset(question.parameters)))
    deadline = inf if seconds is None else time.time() + seconds
    limits = (limits or Limits()).confirming(confirm)
    assignment = Assignment(
        question, without_target, limits, deadline, certificate is not None, objective
    )
    identity = assignment.to_resume() if resume else ({}, "")
    journal = Journal(resume, *identity, partial(_suffices, assignment))
    use: SymmetryUse = symmetry if isinstance(symmetry, str) else "auto" if symmetry else "off"
    asked = asked_of(question, use, without_target) if assignment.certify else None
    tell = progress or (lambda text: None)
    sweeper = Sweeper(assignment, journal, executor, tell, use)
    sweeper.notes += filter(None, [journal.note])
    formulas = filter(None, [*question.all_claims, objective])
    if any(one.taken_names.intersection(DIMENSIONS) for one in formulas):
        sweeper.notes.append("A claim that names a dimension is swept on binary classes only.")
    if method == "auto" and examples <= QUICKLY_ENUMERATED:
        method = "enumeration"
    sizes: list[Size] = []
    try:
        for m in range(1, examples + 1):
            sizes.append(size := settle(sweeper, m, method, samples, seed))
            if (sweeper.limit or size.undecided) and not size.violation and time.time() >= deadline:
                sweeper.limit = f"the time limit of {seconds:g} s was reached"
            if size.violation or sweeper.limit:
                break
    finally:
        journal.save()
        forget_checker()
    if sweeper.limit:
        sizes[-1].undecided = {name: sweeper.limit for name, _, _ in assignment.titles}
    elif sizes[-1].violation:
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


def _suffices(assignment: Assignment, finding: object) -> bool:
    """Whether what an earlier sitting found is all that this one asks for."""
    if not isinstance(finding, Found):
        return True
    unconfirmed = assignment.limits.branches == inf and finding.confirmed not in ("whole", None)
    return not unconfirmed and (bool(finding.proofs) or not assignment.certify)


def summed_up(sweeper: Sweeper, sizes: Sequence[Size]) -> Sweep:
    assignment = sweeper.assignment
    tallies = (total := Found(tallies=tallies_for(assignment))).tallies
    for size in sizes:
        total.add(size)
    counterexample = _counterexample(sweeper, sizes[-1])
    verdicts: dict[str, Outcome] = {}
    for name, tally in tallies.items():
        if counterexample:  # the sweep stopped short of proving any other
            verdicts[name] = "violated" if name == counterexample.claim else "unknown"
        elif name in total.undecided:
            verdicts[name] = "unknown"
        elif tally.judged:
            verdicts[name] = "proved"
    if not counterexample and not sweeper.limit:
        if assignment.objective and (total.best is None or total.best.unreported):
            why = total.best.unreported if total.best else "it has a value on no class"
            raise InputError(f"cannot maximize {assignment.objective.text!r}: {why}")
        require_own_claims_judged(
            assignment.question.all_claims,
            (name for name, tally in tallies.items() if tally.judged),
            (tally.why for tally in tallies.values() if tally.left_out),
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
        assignment.question.has_python_claims and any(s.enumerated or s.sampled for s in sizes),
        assignment.question.fresh,
        assignment.objective.text if assignment.objective else None,
    )


def _counterexample(sweeper: Sweeper, size: Size) -> "Counterexample | None":
    """Found again here, since a worker or a file only names the class."""
    if size.violation is None:
        return None
    from teachcert.checks.counterexamples.shrinking import shrunk, violation_on

    assignment, task = sweeper.assignment, task_of(size.violation.family, size.m)
    found = violation_on(
        assignment.question, task, size.violation.claim, assignment.limits, sweeper.symmetry
    )
    if found is None:
        raise InputError(
            f"a violation of {size.violation.claim} did not come again on a second look: the "
            "teacher has hidden state, or the limits are too tight"
        )
    return found if size.method == "enumeration" else shrunk(found, symmetry=sweeper.symmetry)
