"""A class on which a claim fails, and its story."""

from dataclasses import dataclass

from teachcert.checks.claims.judging import digits_apart, value_text
from teachcert.checks.claims.verdicts import Verdict
from teachcert.checks.counterexamples.words import abridged, class_lines, mean_lines
from teachcert.checks.question import Question
from teachcert.exact.explorer import Most, Probability
from teachcert.exact.terms.events import events_of
from teachcert.exact.terms.quantities import amount_of
from teachcert.reference import Task
from teachcert.reference.formats.names import printable


@dataclass(frozen=True)
class Counterexample:
    question: Question
    task: Task
    verdict: Verdict
    """It has the exact worst case, a learner that attains it, and one run that breaks the claim."""
    cut_short: bool = False
    """Whether shrinking reached a limit, so that more might be left out."""

    @property
    def claim(self) -> str:
        return self.verdict.name

    @property
    def error_sets(self) -> list[list[int]]:
        """The distinct ones, with the empty set if the target is in the class."""
        return sorted(map(list, set(self.task.errors)), key=lambda errors: (len(errors), errors))

    @property
    def size(self) -> tuple[int, int, int]:
        """Examples, hypotheses and rounds: the order in which one is simpler than another."""
        run = self.verdict.run
        return self.task.m, len(self.task.errors), run.rounds if run else 0

    def story(self) -> list[str]:
        """The class, what the learner offered, how the coins fell, and what broke."""
        run = mean_lines(self.verdict) or (
            abridged(self.verdict.run.story()) if self.verdict.run else []
        )
        return list(map(printable, [*class_lines(self.task), *run, *self._what_broke()]))

    def _what_broke(self) -> list[str]:
        verdict, run = self.verdict, self.verdict.run
        claim = verdict.name + (f" ({verdict.statement})" * (verdict.statement != verdict.name))
        if verdict.bound is None or verdict.worst is None:
            return [verdict.detail, f"That violates {claim}."][not verdict.detail :]
        quantity, worst, bound = verdict.bound.quantity, verdict.worst.low, verdict.bound.interval
        digits = digits_apart(worst, bound.high)
        value, limit = value_text(worst, digits), value_text(bound.high, digits)
        least = "" if verdict.worst.exact else "at least "
        lines = [f"That violates {claim}:"]
        if isinstance(quantity, Most) and run and run.ending != "loop":
            total = sum(amount_of(event, quantity.amount) for event in events_of(run))
            lines.insert(0, f"So far, {quantity.amount} = {value_text(total, digits)}.")
        if quantity in (Probability("wrong"), Probability("endless")):
            return [*lines, f"  a learner can bring this about with probability {least}{value}."]
        allowed = "must be below" if verdict.bound.strict else "may be at most"
        return [*lines, f"  {quantity} is {least}{value}, and {allowed} {limit}."]
