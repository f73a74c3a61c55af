"""For users' test suites: assertions that fail with a story, and Hypothesis strategies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from teachcert.checks.checking import check
from teachcert.checks.claims.claim import Claim
from teachcert.checks.claims.verdicts import title_of
from teachcert.checks.counterexamples import (
    Counterexample,
    counterexample_in,
    pytest_source,
    shrunk,
)
from teachcert.checks.findings import ClassOrPath, Report, Result, as_class
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.sweeps import Sweep, sweep
from teachcert.reference import HypothesisClass, InputError, SeededChance, View
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["ScriptedLearner", "assert_proved", "assert_sweep_proved", "classes", "learners"]


def assert_proved(
    teacher: str | TeacherMaker | Question,
    cls: ClassOrPath,
    *,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    fresh: bool = False,
    focus: str | None = None,
    **options: Any,
) -> Report[Result]:
    """`check`, which must prove every claim. `options` are its other keywords.

    It fails on "unknown" too, and when all that was asked for is vacuous: the claim named `focus`,
    or else those of `claims`, `claims_of` and `like`.
    """
    __tracebackhide__ = True
    question = Question.of(
        teacher, parameters or {}, claims, claims_of, like, model, learner, fresh=fresh
    )
    cls = as_class(cls)
    report = check(question, cls, **options)
    if found := counterexample_in(report, question, cls, options.get("without_target", False)):
        raise AssertionError(_told(shrunk(found, symmetry=options.get("symmetry", "auto"))))
    verdicts = [verdict for result in report.results for verdict in result.claims]
    if report.verdict != "proved":
        limits = (result.limit for result in report.results)
        details = (f"{v.name}: {v.detail}" for v in verdicts if v.verdict == "unknown")
        raise AssertionError(f"unknown, not proved: {next(filter(None, [*limits, *details]))}")
    _require_evidence(question, focus, (v.name for v in verdicts if not v.vacuous))
    return report


def assert_sweep_proved(
    teacher: str | TeacherMaker | Question,
    examples: int,
    *,
    parameters: Mapping[str, Any] | None = None,
    claims: Sequence[str | Claim] = (),
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    fresh: bool = False,
    focus: str | None = None,
    **options: Any,
) -> Sweep:
    """As `assert_proved`, for `sweep`. A failure also prints a test for the one class."""
    __tracebackhide__ = True
    question = Question.of(
        teacher, parameters or {}, claims, claims_of, like, model, learner, fresh=fresh
    )
    swept = sweep(question, examples, **options)
    if found := swept.counterexample:
        raise AssertionError(f"{_told(found)}\n\nAs a test:\n\n{pytest_source(found)}")
    for size in swept.sizes:
        for name, reason in size.undecided.items():
            raise AssertionError(f"unknown, not proved: {name} for m = {size.m}: {reason}")
    _require_evidence(question, focus, (n for n, t in swept.tallies.items() if not t.vacuous))
    return swept


def classes(
    max_examples: int = 4, max_hypotheses: int = 8, *, min_rivals: int = 1
) -> "SearchStrategy[HypothesisClass]":
    """Binary classes with one target. They shrink to fewer examples, hypotheses and errors."""
    from hypothesis import strategies as st

    if not 0 <= min_rivals < min(max_hypotheses, 2**max_examples) or max_examples < 1:
        raise InputError("no class within these sizes has that many rivals besides its target")

    def build(rivals: list[frozenset[int]], unused: int) -> HypothesisClass:
        # m follows from the errors, so that shrinking one never invalidates the other.
        m = 1 + max((e for errors in rivals for e in errors), default=0)
        return HypothesisClass.from_error_sets(rivals, min(m + unused, max_examples))

    errors = st.frozensets(st.integers(0, max_examples - 1), min_size=1)
    rivals = st.lists(errors, min_size=min_rivals, max_size=max_hypotheses - 1, unique=True)
    return st.builds(build, rivals, st.integers(0, max_examples - 1))


def learners(max_choices: int = 20) -> "SearchStrategy[ScriptedLearner]":
    """Learners for `play` and `run`, legal in any model. They shrink to fewer, earlier choices."""
    from hypothesis import strategies as st

    choices = st.lists(st.integers(0, 255), max_size=max_choices)
    return st.builds(ScriptedLearner, choices.map(tuple))


@dataclass(frozen=True)
class ScriptedLearner:
    """In round i, it gives legal answer number `choices[i]`, counted round from the most wrong.

    After its last choice, it gives the legal answer with the fewest errors.
    """

    choices: tuple[int, ...]

    def __call__(self, view: View, chance: SeededChance) -> int:
        answers = sorted(view.allowed, key=lambda h: -len(view.task.errors[h]))
        done = sum(step.reply != "again" for step in view.steps)
        return answers[self.choices[done] % len(answers) if done < len(self.choices) else -1]


def _told(found: Counterexample) -> str:
    headline = f"{found.question.teacher_name} violates {found.claim}."
    return "\n".join([headline, *found.story()])


def _require_evidence(question: Question, focus: str | None, biting: Iterable[str]) -> None:
    __tracebackhide__ = True
    asked = [claim if isinstance(claim, str) else claim.name for claim in question.claims]
    if question.claims_of:
        asked += [title_of(claim)[0] for claim in question.borrowed_claims]
    asked = [focus] if focus else asked + ["like"] * bool(question.like)
    if asked and set(asked).isdisjoint(biting):
        raise AssertionError(
            f"this test cannot fail: every claim asked for ({', '.join(asked)}) is vacuous or "
            "left out here. Use a larger class or a tighter bound."
        )
