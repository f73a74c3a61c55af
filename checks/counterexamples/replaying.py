"""`replay`: a stored counterexample against a teacher as it is now."""

from dataclasses import dataclass

from teachcert.checks.checking import Checker, Result
from teachcert.checks.claims.verdicts import Outcome
from teachcert.checks.counterexamples.counterexample import Counterexample, one_line
from teachcert.checks.counterexamples.files import Stored, read_counterexample
from teachcert.checks.counterexamples.shrinking import briefest
from teachcert.checks.paper.catalog import TEACHERS
from teachcert.checks.question import Question
from teachcert.checks.stored import AnyPath
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.reference import InputError, Run
from teachcert.reference.chance.scripted import replayed
from teachcert.reference.protocol import TeacherMaker


@dataclass(frozen=True)
class Replay:
    stored: Stored
    question: Question
    result: Result
    """Of checking the stored class afresh. The verdict rests on this alone."""
    departure: str | None
    """Where the teacher leaves the recorded run, if it does."""
    counterexample: Counterexample | None
    """For the stored claim if that still fails, or else for another that does."""

    @property
    def verdict(self) -> Outcome:
        return self.result.verdict

    @property
    def reproduced(self) -> bool:
        """Whether the stored claim still fails."""
        return self.counterexample is not None and self.counterexample.claim == self.stored.claim


def replay(
    path: AnyPath, teacher: str | TeacherMaker | None = None, *, limits: Limits | None = None
) -> Replay:
    """Check the stored class again, and play the recorded run with the coins falling as they did.

    Without `teacher`, the file must name a reference teacher.
    """
    stored = read_counterexample(path)
    reference = stored.teacher.lower() if stored.teacher.lower() in TEACHERS else None
    if teacher is None and reference is None:
        raise InputError(
            f"{path} was made with the teacher {one_line(stored.teacher[:200])}. A stored file "
            "never chooses code to run: name the teacher with --teacher FILE.py:NAME."
        )
    question = Question(
        str(reference) if teacher is None else teacher,
        stored.parameters,
        stored.claims,
        stored.claims_of or reference,
        stored.like,
        stored.model,
    )
    checker = Checker(question)
    exploration, context = checker.explore(stored.task, Budget(limits))
    result = checker.judge(exploration, context)
    if stored.claim not in {verdict.name for verdict in result.claims}:
        reason = dict(result.left_out).get(stored.claim, "the file asks for no such claim")
        raise InputError(f"cannot judge the stored claim {stored.claim!r}: {reason}")
    violated = [verdict for verdict in result.claims if verdict.verdict == "violated"]
    counterexample = None
    if violated:
        verdict = min(violated, key=lambda verdict: verdict.name != stored.claim)
        counterexample = Counterexample(question, stored.task, briefest(exploration, verdict))
    departure = None
    if stored.run and stored.claim != "like":  # that history has no coins in it
        departure = _departure(question, stored.run, Budget(limits).overtime())
    return Replay(stored, question, result, departure, counterexample)


def _departure(question: Question, run: Run, budget: Budget) -> str | None:
    states: list[object] = [question.start(question.setting(run.task))]
    try:
        with budget.alarm():
            steps = replayed(question.start(question.setting(run.task)), run.task, run.steps)
            for recorded, (step, state) in zip(run.steps, steps, strict=False):
                if step != recorded:
                    now = Run(run.task, (step,), "unfinished").story()[-1].strip()
                    return f"reply {len(states)} now reads: {now}"
                states.append(state)
    except (InputError, LimitReached) as error:
        return f"at reply {len(states)}, {str(error).splitlines()[0].rstrip(':')}."
    if len(states) <= len(run.steps):
        return f"it stops after reply {len(states) - 1}."
    if run.loop_start is not None and states[-1] != states[run.loop_start]:
        return "it gives the same replies, but its state no longer loops."
    return None
