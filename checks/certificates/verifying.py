"""`verify`: the judge and the kernel, with a certificate in place of explorer and solver."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any

from teachcert.checks.certificates.asking import question_of, require_accepted, require_all_proved
from teachcert.checks.certificates.files import (
    CheckCertificate,
    StoredOptimum,
    Submission,
    WayName,
    digest_of,
    read,
)
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.context import Context, Problem
from teachcert.checks.claims.judging import digits_apart, judge_claims, value_text
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.conformance import (
    comparison,
    judge_likeness,
    like_title,
    require_both_repeatable,
)
from teachcert.checks.findings import (
    IF_SYMMETRIC,
    ClassOrPath,
    Findings,
    Report,
    as_class,
    constants,
    reported,
)
from teachcert.checks.frames import claim_rows
from teachcert.checks.question import AnyModel, Question, name_of
from teachcert.checks.stored import AnyPath
from teachcert.exact import verify as optima
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.exact.kernel import Kernel, Proof, ProofRejected
from teachcert.exact.optimum import Optimum
from teachcert.exact.rules.repeats import require_no_carry_over, require_repeatable
from teachcert.exact.terms.game import Game, SymmetryUse
from teachcert.reference import Setting, Task
from teachcert.reference.errors import noted
from teachcert.reference.formats.frames import Row
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker
from teachcert.usercode.evidence.source import Source
from teachcert.usercode.evidence.subject import StartOver, Subject, Way

MAX_EPSILON = Fraction(1, 10**13)
"""`check` cuts off no more. With a large ε, a certificate would be true of any teacher."""


@dataclass(frozen=True)
class Verified(Findings):
    """What a certificate proves of one target. Each claim's `worst.high` is its upper bound."""

    states: int
    condition: str | None
    """What "proved" is conditional on."""

    def _claim_rows(self) -> list[Row]:
        return claim_rows(self.claims, self.left_out, "worst")


@dataclass(frozen=True)
class Verification(Report[Verified]):
    question: Question
    """Mostly the file's, so see that it is the one you mean."""
    without_target: bool


class Verifier:
    """It gathers the evidence on a user's code itself. A submission only picks a slower way."""

    def __init__(self, question: Question, symmetry: SymmetryUse) -> None:
        self.question, self.symmetry = question, symmetry
        self._subjects: dict[tuple[Setting, Source, WayName | None], Subject] = {}

    def verified(self, task: Task, submission: Submission, budget: Budget) -> Verified:
        game, context = self.game(task, submission, budget, self.question.setting(task))
        kernel = self.kernel(game, submission, budget)
        if (stated := submission.optima.get(context.ts_name)) and stated.proofs is not None:
            context.teaching_optimum()
        verdicts, left_out = judge_claims(kernel, self.question.all_claims, context)
        verdicts += [self.likeness(game, context, submission)] if self.question.like else []
        for verdict in verdicts:
            _require_proved(verdict, verdict.name in dict(left_out))
        words = [
            f"if {n} = {o.size}, as a solver says"
            for n, o in context.optima.items()
            if not o.certified
        ]
        condition = ", and ".join([IF_SYMMETRIC] * game.conditional + words) or None
        found = verdicts, left_out, context.optima, context.model, constants(context)
        return Verified(task.target, "proved", *found, submission.game.size - 1, condition)

    def game(
        self, task: Task, submission: Submission, budget: Budget, setting: Setting
    ) -> tuple[Game, Context]:
        if submission.digest != digest_of(task):
            raise ProofRejected("it was made for another class, or another order of its rows")
        teacher = self._subject(setting, self.question.source, submission.ways.get("teacher"))
        known = self.question.context(task, teacher, budget, setting)
        parts = {one.name: getattr(known, one.name) for one in fields(known)}
        game = Game.of(teacher, task, known.model, self.symmetry)
        if game.learner:
            _send_on_its_way(game.learner, submission.ways.get("model"))
        return game, _Stated(**parts, stated=submission.optima)

    def kernel(self, game: Game, submission: Submission, budget: Budget) -> Kernel:
        with _no_other_way(game.subjects):
            kernel = _kernel(game, submission.game, budget)
            with game.watched(budget):
                require_repeatable(kernel.oracle, budget.poll)
            require_no_carry_over(kernel.oracle, budget.poll)
        return kernel

    def likeness(self, game: Game, context: Context, submission: Submission) -> Verdict:
        name, budget = name_of(self.question.like), context.budget
        if submission.like is None or self.question.liked is None:
            return Verdict(*like_title(name), "violated")
        liked = self._subject(context.setting, self.question.liked, submission.ways.get("like"))
        with _no_other_way([*game.subjects, liked]):
            kernel = _kernel(
                both := comparison(game, liked, "kernel", budget), submission.like, budget
            )
            require_both_repeatable(both, budget)
        return judge_likeness(kernel, game.task.m, name)

    def _subject(self, setting: Setting, source: Source, way: WayName | None) -> Subject:
        if (key := (setting, source, way)) not in self._subjects:
            _send_on_its_way(subject := self.question.subject(setting, source), way)
            self._subjects[key] = subject
        return self._subjects[key]


@dataclass
class _Stated(Context):
    stated: Mapping[str, StoredOptimum] = field(default_factory=dict)

    def dimension(self, name: str) -> int:
        raise noted(ProofRejected(f"no certificate proves {name}"))

    def solved(self, name: str, problem: Problem) -> Optimum:
        if name not in self.stated:
            raise ProofRejected(f"it does not state {name}")
        examples, proofs = self.stated[name].examples, self.stated[name].proofs
        options: Any = (
            optima.covers(self.task.errors, problem)
            if isinstance(problem, str)
            else [[(set(row), 1) for row in problem]]
        )
        try:
            if proofs is not None:
                optima.check_optimum(options, examples, proofs)
        except optima.Rejected as flaw:
            raise ProofRejected(f"in the proof of {name}, {flaw}") from flaw
        except (LookupError, TypeError, ValueError) as error:
            raise ProofRejected(f"the proof of {name} is malformed") from error
        return Optimum(tuple(examples), len(examples), proofs is not None, proofs=proofs)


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
                found[name] = verifier.verified(task, proof.submission(), budget)
                by_shape[question.shape_of(cls, name, found[name].model)] = found[name]
            elif twin := by_shape.get(cls.shape_from(name)):
                found[name] = replace(twin, target=name)
            else:
                raise ProofRejected("it has no proof")
    results = [found[name] for name in stored.targets]
    require_all_proved(stored.proves, (claim.name for one in results for claim in one.claims))
    require_accepted((one.condition for one in results), conditional)
    verdict = reported(question, results, "proved").verdict
    return Verification(verdict, results, question, asked.without_target)


def any_size(limits: Limits | None) -> Limits:
    """A proof states its own number of positions, and the kernel holds it to that."""
    return replace(limits or Limits(), states=1 << 53)


@contextmanager
def told_where(where: str) -> Iterator[None]:
    try:
        yield
    except ProofRejected as flaw:
        raise ProofRejected(f"{where}, {flaw}" if where else str(flaw)) from flaw


def _kernel(game: Game, proof: Proof, budget: Budget) -> Kernel:
    kernel = Kernel(game, proof, budget)
    if kernel.epsilon > MAX_EPSILON:
        raise ProofRejected(f"it leaves out runs of probability {value_text(kernel.epsilon)}")
    return kernel


def _send_on_its_way(subject: Subject, name: WayName | None) -> None:
    way = Way[(name or "local").upper()]
    if subject.way < way:
        with suppress(StartOver):
            subject.fall_back(way, "the certificate says so")
    if subject.way != way:
        raise _needs_another_way(subject)


@contextmanager
def _no_other_way(subjects: Sequence[Subject]) -> Iterator[None]:
    ways = [subject.way for subject in subjects]
    try:
        yield
    except StartOver:
        slower = (one for one, way in zip(subjects, ways, strict=True) if one.way != way)
        raise _needs_another_way(next(slower, subjects[0])) from None


def _needs_another_way(subject: Subject) -> ProofRejected:
    reason = subject.reason or "it touches more than the errors offered"
    return ProofRejected(f"it takes a shortcut that this {subject.role} does not allow: {reason}")


def _require_proved(verdict: Verdict, left_out: bool) -> None:
    bound, worst = verdict.bound, verdict.worst
    if verdict.verdict == "proved":
        return
    if bound and worst:
        limit = bound.interval.low
        high, most = (value_text(x, digits_apart(worst.high, limit)) for x in (worst.high, limit))
        why = f": it bounds {bound.quantity} by {high}, and the claim's bound is {most}"
    elif verdict.detail and not (left_out or verdict.shown_by):
        raise LimitReached(verdict.detail)
    else:
        why = f": {verdict.detail}" if verdict.detail else ""
    raise ProofRejected(f"it does not prove {verdict.name}{why}")
