"""From the shared options to the values that the library takes. Each pops what it uses."""

from typing import Any

from teachcert.checks import Question
from teachcert.checks.question import parse_parameters
from teachcert.exact.budget import Limits


def question_from(options: dict[str, Any], *, sampled: bool = False) -> Question:
    return Question(
        options.pop("teacher"),
        parse_parameters(options.pop("assignments")),
        options.pop("claims", ()),
        options.pop("claims_of", None),
        options.pop("like", None),
        options.pop("model", None),
        options.pop("one_learner", None),
        fresh=options.pop("fresh", False),
        sampled=sampled,
    )


def limits_from(options: dict[str, Any]) -> Limits:
    return Limits(
        options.pop("max_states") or Limits.states,
        options.pop("time_limit") or Limits.seconds,
        options.pop("max_memory") or Limits.megabytes,
    )
