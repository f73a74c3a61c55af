"""`replay`: a stored counterexample against a teacher as it is now."""

from dataclasses import dataclass
from typing import Any

from teachcert.checks.checker import Checker
from teachcert.checks.claims.verdicts import Outcome
from teachcert.checks.counterexamples.counterexample import Counterexample
from teachcert.checks.counterexamples.files import Stored, read_counterexample
from teachcert.checks.counterexamples.shrinking import briefest
from teachcert.checks.findings import Result
from teachcert.checks.question import AnyModel, Question
from teachcert.checks.stored import AnyPath, named_again
from teachcert.exact.budget import Budget, LimitReached, Limits
from teachcert.reference import InputError, Run
from teachcert.reference.chance.scripted import replayed
from teachcert.reference.formats.records import Record
from teachcert.reference.learners import Learner
from teachcert.reference.protocol import TeacherMaker
from teachcert.usercode.evidence.history import first_state
from teachcert.usercode.evidence.subject import Subject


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

    def record(self) -> Record:
        told = {"verdict": self.verdict, "claim": self.stored.claim, "reproduced": self.reproduced}
        return told | {"departure": self.departure, "results": [self.result]}


def replay(
    path: AnyPath,
    teacher: str | TeacherMaker | None = None,
    *,
    claims_of: str | TeacherMaker | None = None,
    like: str | TeacherMaker | None = None,
    model: AnyModel | None = None,
    learner: str | Learner | None = None,
    fresh: bool = False,
    limits: Limits | None = None,
) -> Replay:
    """Check the stored class again, and play the recorded run with the coins falling as they did.

    Any code of the user's that the file names must be named again here.
    """
    stored = read_counterexample(path)
    given = {"claims_of": claims_of, "like": like, "model": model, "learner": learner}
    code = named_again(stored, path, teacher=teacher, **given)
    question = Question(parameters=stored.parameters, claims=stored.claims, fresh=fresh, **code)
    result, exploration = Checker(question).examine(stored.task, Budget(limits))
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
        departure = _departure(exploration.game.teacher, stored.run, Budget(limits).overtime())
    return Replay(stored, question, result, departure, counterexample)


def _departure(teacher: Subject, run: Run, budget: Budget) -> str | None:
    states: list[Any] = [first_state(teacher, run.task.m)]
    try:
        with budget.alarm():
            steps = replayed(states[0], run.task, run.steps)
            for recorded, (step, state) in zip(run.steps, steps, strict=False):
                if step != recorded:
                    now = Run(run.task, (step,), "unfinished").story()[-1].strip()
                    return f"reply {len(states)} now reads: {now}"
                states.append(state)
    except (InputError, LimitReached) as error:
        return f"at reply {len(states)}, {getattr(error, 'gist', error)}."
    if len(states) <= len(run.steps):
        return f"it stops after reply {len(states) - 1}."
    if run.loop_start is not None and states[-1] != states[run.loop_start]:
        return "it gives the same replies, but its state no longer loops."
    return None
