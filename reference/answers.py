"""Asking a learner's mind for its answers, and holding them to the protocol."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from numbers import Integral
from typing import Any

from teachcert.reference.arithmetic.numbers import fraction, is_exact
from teachcert.reference.errors import Blame, InputError, LearnerError
from teachcert.reference.models import Custom, LearnerModel, Lottery, Offer
from teachcert.reference.task import Task

Choice = Sequence[tuple[Offer, Fraction | int]]
"""What a learner can decide on: offers with their probabilities, or one for certain."""

_MODELS_FAULT = Blame("the learner model raised", LearnerError)


def first_mind(model: Callable[[Task], Any], task: Task) -> Any:
    """The mind before any example."""
    with _MODELS_FAULT:
        return _as_mind(model(task))


def told(mind: Any, examples: frozenset[int]) -> Any:
    """The mind after these examples."""
    with _MODELS_FAULT:
        return _as_mind(mind.told(examples))


def choices_of(model: LearnerModel, mind: Any, task: Task) -> list[Choice]:
    """Its answers. Anything unlawful is a `LearnerError`."""
    if not isinstance(model, Custom):
        return [
            [(one, 1)] if type(one) is Offer else [pair for pair in one.items() if pair[1]]
            for one in mind.answers()
        ]
    with _MODELS_FAULT:
        answers = mind.answers()
    if not isinstance(answers, list | tuple) or isinstance(answers, Offer):
        raise LearnerError(f"the learner model's answers() returned {answers!r}, not a list")
    if not answers and not model.rests_on.only_consistent:
        raise LearnerError("the learner model offers nothing: answers() needs at least one Offer")
    return [
        _lottery(a, task) if isinstance(a, Mapping) else [(_offer(a, task), 1)] for a in answers
    ]


def no_batches(model: LearnerModel, size: int) -> InputError:
    return InputError(
        f"a {model} learner gives one hypothesis a round, so it cannot give a batch of {size}: "
        "choose another learner model"
    )


def _as_mind(mind: Any) -> Any:
    if isinstance(mind, type) or not (hasattr(mind, "told") and hasattr(mind, "answers")):
        raise LearnerError(f"{mind!r} is no learner model: that has the methods told and answers")
    return mind


def _offer(offer: object, task: Task) -> Offer:
    if type(offer) is not Offer:
        raise LearnerError(f"the learner model answers {offer!r}, which is no Offer and no lottery")
    h: object = offer.hypothesis
    if isinstance(h, bool) or not isinstance(h, Integral) or not 0 <= int(h) < len(task.errors):
        raise LearnerError(
            f"the learner model offers {h!r}, which is no hypothesis: those are the integers from "
            f"0 to {len(task.errors) - 1}"
        )
    return Offer(int(h), _as_mind(offer.then))


def _lottery(lottery: Lottery, task: Task) -> Choice:
    for p in lottery.values():
        if not is_exact(p) or p < 0:
            raise LearnerError(
                f"the learner model's lottery is no law: it holds {p!r}, and needs integers or "
                "Fractions from 0 up"
            )
    if (total := sum(map(fraction, lottery.values()))) != 1:
        raise LearnerError(f"the learner model's lottery is no law: it sums to {total}, not 1")
    return [(_offer(offer, task), fraction(p)) for offer, p in lottery.items() if p]
