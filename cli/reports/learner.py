"""The learner that attains a worst case, for `check --worst`."""

from dataclasses import dataclass

from teachcert.checks import Report, Result
from teachcert.checks.counterexamples.words import learner_lines
from teachcert.cli.reports.verdicts import say_story, worst_text
from teachcert.cli.terminal import counted, say
from teachcert.exact.explorer import Worst
from teachcert.reference import InputError
from teachcert.reference.formats.records import Record, step_record
from teachcert.reference.task import members

MAX_LINES = 60


@dataclass(frozen=True)
class WorstLearner:
    quantity: str
    target: str
    worst: Worst

    @property
    def title(self) -> str:
        value = worst_text(self.worst)
        return f"With target {self.target}, a learner that attains {self.quantity} = {value}"

    def record(self) -> Record:
        strategy = self.worst.strategy
        situations = [
            {
                "sent": [strategy.task.examples[e] for e in members(situation.sent)],
                "outcomes": [
                    {**step_record(strategy.task, step), "probability": probability, "then": then}
                    for probability, step, then in situation.outcomes
                ],
            }
            for situation in strategy.situations
        ]
        told = {"situations": situations, "lumps": strategy.lumps, "run": strategy.run()}
        return {"quantity": self.quantity, "target": self.target, "value": self.worst, **told}


def worst_learner(report: Report[Result], quantity: str) -> WorstLearner | None:
    """On the first target where the quantity is greatest. None if a limit came before any."""
    worsts = [(result, _worsts(result)) for result in report.results]
    found = [WorstLearner(quantity, r.target, w[quantity]) for r, w in worsts if quantity in w]
    if not found and not any(result.limit for result in report.results):
        known = dict.fromkeys(name for _, names in worsts for name in names)
        raise InputError(f"--worst knows {', '.join(known)}, but not {quantity!r}")
    best = max(found, key=lambda one: one.worst.low, default=None)
    return best if best and (best.worst.exact or best.worst.low) else None


def say_learner(learner: WorstLearner) -> None:
    strategy = learner.worst.strategy
    say()
    say(f"{learner.title}, in {counted(len(strategy.situations), 'situation')}:")
    for line in learner_lines(strategy, MAX_LINES // 3 if strategy.lumps else MAX_LINES):
        say(f"  {line}")
    say("One of its runs:")
    say_story(strategy.run().story())


def _worsts(result: Result) -> dict[str, Worst]:
    return {
        **result.worsts,
        **{f"max_{name}": worst for name, worst in result.figures.items()},
        **{claim.name: claim.worst for claim in result.claims if claim.worst},
    }
