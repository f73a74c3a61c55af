"""The learner that attains a worst case, for `check --worst`."""

from dataclasses import dataclass
from typing import Any

from teachcert.checks import Report, Result
from teachcert.checks.counterexamples.words import learner_lines
from teachcert.cli.reports.verdicts import say_story, worst_text
from teachcert.cli.terminal import counted, say
from teachcert.exact.explorer import Worst
from teachcert.reference import InputError
from teachcert.reference.task import members

MAX_LINES = 60


@dataclass(frozen=True)
class WorstLearner:
    quantity: str
    target: str
    worst: Worst

    @property
    def title(self) -> str:
        return f"With target {self.target}, a learner that attains {self.quantity} = " + worst_text(
            self.worst
        )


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


def learner_json(learner: WorstLearner) -> dict[str, Any]:
    strategy = learner.worst.strategy
    task = strategy.task
    situations = [
        {
            "sent": [task.examples[e] for e in members(situation.sent)],
            "outcomes": [
                {
                    "offered": [task.names[h] for h in step.offered],
                    "probability": probability,
                    "reply": step.reply,
                    "examples": [task.examples[e] for e in step.examples],
                    "then": then,
                }
                for probability, step, then in situation.outcomes
            ],
        }
        for situation in strategy.situations
    ]
    return {
        "quantity": learner.quantity,
        "target": learner.target,
        "value": learner.worst,
        "situations": situations,
        "lumps": strategy.lumps,
        "run": strategy.run(),
    }


def _worsts(result: Result) -> dict[str, Worst]:
    return {
        "fail_probability": result.fail_probability,
        "expected_examples": result.expected_examples,
        "max_examples": result.max_examples,
        "max_rounds": result.max_rounds,
        **{f"max_{name}": worst for name, worst in result.figures.items()},
        **{claim.name: claim.worst for claim in result.claims if claim.worst},
    }
