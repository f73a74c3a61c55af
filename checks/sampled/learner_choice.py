"""Which learner plays in sampled runs, and which model it is held to."""

from teachcert.checks import loading
from teachcert.reference import (
    Consistent,
    InputError,
    Smooth,
    Task,
    Uniform,
    WorstCase,
)
from teachcert.reference.learners import LEARNERS, Learner
from teachcert.reference.models import LearnerModel, is_within


def default_learner(model: LearnerModel) -> str:
    """A demanding learner of that model."""
    return {Uniform: "uniform", Smooth: "closest"}.get(type(model), "stubborn")


def learner_source(learner: str | Learner) -> bytes | None:
    """The text of a user's file, for workers on other machines."""
    in_file = isinstance(learner, str) and loading.is_file_reference(learner)
    return loading.source_of(str(learner)) if in_file else None


def learner_function(learner: str | Learner) -> Learner:
    """The learner of that name, or in `FILE.py:NAME`."""
    if not isinstance(learner, str):
        return learner
    if loading.is_file_reference(learner):
        loaded: Learner = loading.load(learner)
        return loaded
    if learner.lower() not in LEARNERS:
        raise InputError(
            f"there is no learner named {learner!r}: choose from {', '.join(LEARNERS)}, "
            "or give your own learner as FILE.py:NAME"
        )
    return LEARNERS[learner.lower()][0]


def model_played(
    learner: str | Learner, wanted: LearnerModel, task: Task, forced: bool, batches: bool
) -> LearnerModel:
    """The model that the learner plays by. No run can show that a learner is uniform."""
    function = learner_function(learner)
    own = next((model for known, model in LEARNERS.values() if known is function), None)
    own = own or getattr(function, "learner_model", None)
    any_learner = Consistent() if task.k else WorstCase()
    if isinstance(wanted, Uniform) and own != wanted:
        if forced:
            raise InputError("only a learner that is uniform can play under the uniform model")
        return own if isinstance(own, Smooth) and not batches else any_learner
    if own is None or forced or not isinstance(wanted, Smooth) or is_within(own, wanted, task):
        return wanted
    return own if isinstance(own, Consistent) else any_learner
